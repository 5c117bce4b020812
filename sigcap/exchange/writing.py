"""Filling an export's folder with takes, their manifest and the table of signers.

An `Encoder` turns a writer into bytes, perhaps in a worker process. An `ExportFolder` saves them.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Set
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import NamedTuple

from sigcap.capture.samples import Capture
from sigcap.corpus import Take, Writer
from sigcap.exchange import manifest
from sigcap.exchange.layouts import ExportFormat, Layout, placements
from sigcap.exchange.manifest import Placement, checksum, manifest_row
from sigcap.files import FOLDER_MODE, owner_only
from sigcap.formats.tables import write_csv
from sigcap.study.signers import Details

RAW_COLUMNS = ("raw_file", "raw_sha256", "platform", "clock", "mm_per_px_x", "mm_per_px_y")


class EncodedSamples(NamedTuple):
    content: bytes
    cells: list[object]  # In the order of RAW_COLUMNS, after the file's name.


class EncodedTake(NamedTuple):
    session: int
    forger: str | None
    content: bytes
    cells: list[object]  # In the order of manifest.COLUMNS, after the file's name.
    samples: EncodedSamples | None


class EncodedWriter(NamedTuple):
    id: str
    genuine: list[EncodedTake]
    forged: list[EncodedTake]
    without_consent: int  # Takes that may not be published, whether they were encoded or not.


@dataclass(frozen=True)
class Encoder:
    """Encodes a writer's takes. Those by or of an `unpublished` person need `internal`."""

    format: ExportFormat
    captures: Callable[[str], Capture | None] | None  # A take's raw samples, by its id.
    unpublished: Set[str] = frozenset()
    internal: bool = False

    def __call__(self, writer: Writer) -> EncodedWriter:
        public = self._publishable(writer)
        chosen = writer if self.internal else public
        placed = iter(placements(chosen.genuine_takes + chosen.forged_takes, self.format.extent))
        return EncodedWriter(
            writer.id,
            [self._take(writer.id, False, take, next(placed)) for take in chosen.genuine_takes],
            [self._take(writer.id, True, take, next(placed)) for take in chosen.forged_takes],
            len(writer.genuine + writer.forgeries) - len(public.genuine + public.forgeries),
        )

    def _publishable(self, writer: Writer) -> Writer:
        if writer.id in self.unpublished:
            return Writer(writer.id)
        forged = (take for take in writer.forged_takes if take.forger not in self.unpublished)
        return Writer(writer.id, writer.genuine_takes, tuple(forged))

    def _take(self, signer: str, forged: bool, take: Take, placement: Placement) -> EncodedTake:
        content = self.format.write(placement.apply(take.signature))
        cells = manifest_row(content, signer, forged, take, placement)
        capture = self.captures(take.id) if self.captures else None
        samples = _encode_samples(capture) if capture else None
        return EncodedTake(take.session, take.forger, content, cells, samples)


class ExportFolder:
    """Writes the files of one export, readable by their owner alone, and counts them."""

    def __init__(self, path: Path, layout: Layout, with_raw: bool) -> None:
        # Genuine and forged takes for each person written so far, forgers included.
        self.take_counts: dict[str, tuple[int, int]] = {}
        self.raw_files = 0
        self.without_consent = 0
        self._path = path
        self._layout = layout
        self._with_raw = with_raw
        self._folders_made = {""}

    def write_takes(self, writers: Iterable[EncodedWriter]) -> None:
        """Write each take's file, and the manifest that lists them."""
        columns = manifest.COLUMNS + (RAW_COLUMNS if self._with_raw else ())
        rows = (row for writer in writers for row in self._write_writer(writer))
        write_csv(self._path / manifest.MANIFEST, columns, rows)

    def write_signers(
        self, unpublished: Container[str], details: Mapping[str, Details], uids: Mapping[str, str]
    ) -> None:
        detail_columns = (field.name for field in fields(Details))
        columns = ("signer", "genuine", "forgeries", "published", *detail_columns, "uid")
        rows = (
            (
                *(code, *counts, int(code not in unpublished)),
                *(*astuple(details.get(code, Details())), uids.get(code)),
            )
            for code, counts in self.take_counts.items()
        )
        write_csv(self._path / manifest.SIGNERS, columns, rows)

    def write_norms(self, norms: str) -> None:
        self._write_file(manifest.NORMS, norms.encode())

    def _write_writer(self, writer: EncodedWriter) -> Iterator[list[object]]:
        """Write each take, and yield its row of the manifest."""
        self.without_consent += writer.without_consent
        by_session = {take.session for take in writer.genuine + writer.forged} != {1}
        for forged, takes in ((False, writer.genuine), (True, writer.forged)):
            for number, take in enumerate(takes, 1):
                self.take_counts[writer.id] = len(writer.genuine), len(writer.forged)
                if take.forger:
                    self.take_counts.setdefault(take.forger, (0, 0))
                session = take.session if by_session else None
                file = self._layout.file(writer.id, forged, number, session, take.forger)
                self._write_file(file, take.content)
                raw_cells = self._write_samples(file, take) if self._with_raw else []
                yield [file, *take.cells, *raw_cells]

    def _write_samples(self, take_file: str, take: EncodedTake) -> list[object]:
        """Write a take's raw samples if it has any, and return their cells of the manifest."""
        if take.samples is None:
            return [None] * len(RAW_COLUMNS)
        file = f"{manifest.RAW_FOLDER}/{take_file.rpartition('.')[0]}.csv"
        self._write_file(file, take.samples.content)
        self.raw_files += 1
        return [file, *take.samples.cells]

    def _write_file(self, file: str, content: bytes) -> None:
        self._make_folder(file.rpartition("/")[0])
        with open(f"{self._path}/{file}", "xb", opener=owner_only) as stream:
            stream.write(content)

    def _make_folder(self, folder: str) -> None:
        # `mkdir(parents=True)` would give the parents the default mode.
        if folder not in self._folders_made:
            self._make_folder(folder.rpartition("/")[0])
            (self._path / folder).mkdir(FOLDER_MODE)
            self._folders_made.add(folder)


def _encode_samples(capture: Capture) -> EncodedSamples:
    """A recording as CSV, with enough digits to read every value back exactly."""
    samples, calibration = capture.recording.samples, capture.recording.calibration
    names = samples.dtype.names or ()
    formats = ({"<f8": "%r", "<f4": "%.9g"}.get(samples.dtype[name].str, "%d") for name in names)
    row = ",".join(formats) + "\n"
    lines = [",".join(names), "\n", *(row % sample for sample in samples.tolist())]
    content = "".join(lines).encode()
    cells: list[object] = [
        checksum(content),
        capture.recording.device.platform,
        capture.timing.clock,
        calibration.mm_per_px_x if calibration else None,
        calibration.mm_per_px_y if calibration else None,
    ]
    return EncodedSamples(content, cells)
