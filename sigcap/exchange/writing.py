"""Filling a folder with a corpus's takes, their manifest and the table of signers."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Set
from dataclasses import astuple, dataclass, fields
from typing import NamedTuple

from sigcap.capture.samples import Capture
from sigcap.corpus import Take, Writer
from sigcap.exchange import manifest
from sigcap.exchange.destination import Destination
from sigcap.exchange.layouts import ExportFormat, Layout, placements
from sigcap.exchange.manifest import Placement, checksum, manifest_row
from sigcap.formats.tables import write_csv
from sigcap.study.signers import Details

RAW_COLUMNS = ("raw_file", "raw_sha256", "platform", "clock", "mm_per_px_x", "mm_per_px_y")


class Events(NamedTuple):
    content: bytes
    cells: list[object]  # In the order of RAW_COLUMNS, after the file's name.


class EncodedTake(NamedTuple):
    session: int
    forger: str | None
    content: bytes
    cells: list[object]
    events: Events | None


class EncodedWriter(NamedTuple):
    id: str
    genuine: list[EncodedTake]
    forged: list[EncodedTake]
    private: int  # Takes that lack consent to be published, whether they were encoded or not.


@dataclass(frozen=True)
class Encoder:
    """Leaves out what the `unpublished` wrote or had forged, unless the export is `internal`."""

    target: ExportFormat
    captures: Callable[[str], Capture | None] | None  # A take's raw samples, by its id.
    unpublished: Set[str] = frozenset()
    internal: bool = False

    def __call__(self, whole: Writer) -> EncodedWriter:
        public = Writer(whole.id)
        if whole.id not in self.unpublished:
            forged = (take for take in whole.forged_takes if take.forger not in self.unpublished)
            public = Writer(whole.id, whole.genuine_takes, tuple(forged))
        private = len(whole.genuine + whole.forgeries) - len(public.genuine + public.forgeries)
        writer = whole if self.internal else public
        moves = iter(placements(writer.genuine_takes + writer.forged_takes, self.target.reach))
        return EncodedWriter(
            writer.id,
            [self._take(writer.id, False, take, next(moves)) for take in writer.genuine_takes],
            [self._take(writer.id, True, take, next(moves)) for take in writer.forged_takes],
            private,
        )

    def _take(self, signer: str, forged: bool, take: Take, placement: Placement) -> EncodedTake:
        content = self.target.write(placement.apply(take.signature))
        cells = manifest_row(content, signer, forged, take, placement)
        capture = self.captures(take.id) if self.captures else None
        events = _events(capture) if capture else None
        return EncodedTake(take.session, take.forger, content, cells, events)


def _events(capture: Capture) -> Events:
    """Every field with all its digits."""
    samples, scale = capture.recording.samples, capture.recording.calibration
    names = samples.dtype.names or ()
    formats = ({"<f8": "%r", "<f4": "%.9g"}.get(samples.dtype[name].str, "%d") for name in names)
    row = ",".join(formats) + "\n"
    lines = [",".join(names), "\n", *(row % event for event in samples.tolist())]
    content = "".join(lines).encode()
    cells: list[object] = [
        checksum(content),
        capture.recording.device.platform,
        capture.timing.clock,
        scale and scale.mm_per_px_x,
        scale and scale.mm_per_px_y,
    ]
    return Events(content, cells)


class FolderWriter:
    """`people` has the genuine and forged counts of everyone written so far, forgers included."""

    def __init__(self, destination: Destination, layout: Layout, with_raw: bool) -> None:
        self.people: dict[str, tuple[int, int]] = {}
        self.raw = 0
        self.private = 0
        self._destination = destination
        self._layout = layout
        self._with_raw = with_raw

    def write_takes(self, writers: Iterable[EncodedWriter]) -> None:
        columns = manifest.COLUMNS + (RAW_COLUMNS if self._with_raw else ())
        rows = (row for writer in writers for row in self._written(writer))
        write_csv(self._destination.folder / manifest.MANIFEST, columns, rows)

    def write_signers(self, unpublished: Container[str], details: Mapping[str, Details]) -> None:
        columns = (
            "signer",
            "genuine",
            "forgeries",
            "published",
            *(f.name for f in fields(Details)),
        )
        rows = (
            (who, *counts, int(who not in unpublished), *astuple(details.get(who, Details())))
            for who, counts in self.people.items()
        )
        write_csv(self._destination.folder / manifest.SIGNERS, columns, rows)

    def _written(self, writer: EncodedWriter) -> Iterator[list[object]]:
        """Write each take, and give its row of the manifest."""
        self.private += writer.private
        sessions = {take.session for take in writer.genuine + writer.forged} != {1}
        for forged, takes in ((False, writer.genuine), (True, writer.forged)):
            for number, take in enumerate(takes, 1):
                self.people[writer.id] = len(writer.genuine), len(writer.forged)
                if take.forger:
                    self.people.setdefault(take.forger, (0, 0))
                session = take.session if sessions else None
                file = self._layout.file(writer.id, forged, number, session, take.forger)
                self._destination.write(file, take.content)
                yield [file, *take.cells, *(self._raw(file, take) if self._with_raw else ())]

    def _raw(self, beside: str, take: EncodedTake) -> list[object]:
        """Write a take's pen events if it has any, and give their cells of the manifest."""
        if take.events is None:
            return [None] * len(RAW_COLUMNS)
        file = f"{manifest.RAW_FOLDER}/{beside.rpartition('.')[0]}.csv"
        self._destination.write(file, take.events.content)
        self.raw += 1
        return [file, *take.events.cells]
