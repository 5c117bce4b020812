"""A writer's takes as the bytes of their files: the slow half of an export, for any process."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from typing import NamedTuple

from sigcap.capture.samples import Capture
from sigcap.corpus import Take, Writer
from sigcap.exchange.layouts import Target, placements
from sigcap.exchange.manifest import Placement, checksum, manifest_row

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

    target: Target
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
