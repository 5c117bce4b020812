"""Filling a folder with a corpus's takes, their manifest and the table of signers."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import astuple, fields

from sigcap.capture.samples import Capture
from sigcap.corpus import Corpus
from sigcap.exchange import manifest
from sigcap.exchange.destination import Destination
from sigcap.exchange.layouts import Layout, Planned
from sigcap.formats.tables import write_csv
from sigcap.progress import Progress, unreported
from sigcap.study.signers import Details

Captures = Callable[[str], Capture | None]
"""The raw samples of a take, by its id."""

_RAW_COLUMNS = ("raw_file", "raw_sha256", "platform", "clock", "mm_per_px_x", "mm_per_px_y")


class FolderWriter:
    """`people` has the genuine and forged counts of everyone written so far, forgers included."""

    def __init__(self, destination: Destination, format: str, captures: Captures | None) -> None:
        self.people: dict[str, tuple[int, int]] = {}
        self.raw = 0
        self._destination = destination
        self._format = format
        self._captures = captures

    def write_takes(self, corpus: Corpus, progress: Progress = unreported) -> None:
        columns = manifest.COLUMNS + (_RAW_COLUMNS if self._captures else ())
        rows = self._written(corpus, progress)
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

    def _written(self, corpus: Corpus, progress: Progress) -> Iterator[list[object]]:
        """Write each take, and give its row of the manifest."""
        layout = Layout(self._format, list(corpus))
        for done, writer in enumerate(corpus.values(), 1):
            for plan in layout.plan(writer):
                take, placement = plan.take, plan.placement
                self.people[writer.id] = len(writer.genuine_takes), len(writer.forged_takes)
                if take.forger:
                    self.people.setdefault(take.forger, (0, 0))
                content = layout.target.write(placement.apply(take.signature))
                self._destination.write(plan.file, content)
                row = manifest.manifest_row(
                    plan.file, content, writer.id, plan.forged, take, placement
                )
                yield (
                    row + self._raw_samples(plan, self._captures(take.id))
                    if self._captures
                    else row
                )
            progress(done, len(corpus))

    def _raw_samples(self, plan: Planned, capture: Capture | None) -> list[object]:
        """Write a take's pen events if it has any, and give their cells of the manifest."""
        if capture is None:
            return [None] * len(_RAW_COLUMNS)
        file = f"{manifest.RAW_FOLDER}/{plan.file.rpartition('.')[0]}.csv"
        content = _events_as_csv(capture)
        self._destination.write(file, content)
        self.raw += 1
        scale = capture.recording.calibration
        return [
            file,
            manifest.checksum(content),
            capture.recording.device.platform,
            capture.timing.clock,
            scale and scale.mm_per_px_x,
            scale and scale.mm_per_px_y,
        ]


def _events_as_csv(capture: Capture) -> bytes:
    """Every field with all its digits."""
    samples = capture.recording.samples
    names = samples.dtype.names or ()
    formats = ({"<f8": "%r", "<f4": "%.9g"}.get(samples.dtype[name].str, "%d") for name in names)
    row = ",".join(formats) + "\n"
    return "".join([",".join(names), "\n", *(row % event for event in samples.tolist())]).encode()
