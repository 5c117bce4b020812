"""Turning a writer into the bytes and cells of an export, perhaps in a worker process."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import NamedTuple

from sigcap.capture.health import pressure_levels
from sigcap.capture.samples import Capture, Recording
from sigcap.corpus import Take, Writer
from sigcap.engine.profile import Profile
from sigcap.exchange.columns import FORGERY, GENUINE, SAMPLE_COLUMNS, Cells
from sigcap.exchange.layouts import ExportFormat, placements
from sigcap.exchange.manifest import Placement, checksum, manifest_cells
from sigcap.exchange.measuring import measure


class EncodedTake(NamedTuple):
    content: bytes
    samples: bytes | None
    cells: Cells  # Of the manifest, but for the names of the two files.


class EncodedWriter(NamedTuple):
    id: str
    genuine: list[EncodedTake]
    forged: list[EncodedTake]
    profile: Profile | None  # Of these takes alone.
    without_consent: int  # Takes that may not be published, whether they were encoded or not.


@dataclass(frozen=True)
class Encoder:
    """Encodes a writer's takes. Those by or of an `unpublished` person need `internal`."""

    format: ExportFormat
    captures: Callable[[str], Capture | None] | None  # A take's raw samples, by its id.
    with_samples: bool
    profiles: Mapping[str, Profile] | None = None  # Those that are known. None measures nobody.
    unpublished: Set[str] = frozenset()
    internal: bool = False

    def __call__(self, writer: Writer) -> EncodedWriter:
        public = self._publishable(writer)
        chosen = writer if self.internal else public
        placed = iter(placements(chosen.genuine_takes + chosen.forged_takes, self.format.extent))
        return EncodedWriter(
            writer.id,
            [self.take(writer.id, GENUINE, take, next(placed)) for take in chosen.genuine_takes],
            [self.take(writer.id, FORGERY, take, next(placed)) for take in chosen.forged_takes],
            self._profile(chosen, is_whole=_count(chosen) == _count(writer)),
            _count(writer) - _count(public),
        )

    def take(self, signer: str, role: str, take: Take, placement: Placement) -> EncodedTake:
        content = self.format.write(placement.apply(take.signature))
        cells = manifest_cells(content, signer, role, take, placement)
        capture = self.captures(take.id) if self.captures else None
        if capture is None:
            return EncodedTake(content, None, cells)
        samples = samples_as_csv(capture.recording) if self.with_samples else None
        calibration = capture.recording.calibration
        cells |= {
            "rate_hz": round(capture.timing.rate_hz, 1) or None,
            "pressure_levels": pressure_levels(capture),
            "raw_sha256": samples and checksum(samples),
            "platform": capture.recording.device.platform,
            "clock": capture.timing.clock,
            "mm_per_px_x": calibration and calibration.mm_per_px_x,
            "mm_per_px_y": calibration and calibration.mm_per_px_y,
        }
        return EncodedTake(content, samples, cells)

    def _publishable(self, writer: Writer) -> Writer:
        if writer.id in self.unpublished:
            return Writer(writer.id)
        forged = (take for take in writer.forged_takes if take.forger not in self.unpublished)
        return Writer(writer.id, writer.genuine_takes, tuple(forged))

    def _profile(self, writer: Writer, is_whole: bool) -> Profile | None:
        """A known profile rests on all the forgeries, so it serves only if none is left out."""
        if self.profiles is None or not _count(writer):
            return None
        return (self.profiles.get(writer.id) if is_whole else None) or measure(writer)


def samples_as_csv(recording: Recording) -> bytes:
    """In SAMPLE_COLUMNS, with enough digits to read every value that was delivered back exactly."""
    samples, calibration = recording.samples, recording.calibration
    names = samples.dtype.names or ()
    formats = [{"<f8": "%r", "<f4": "%.9g"}.get(samples.dtype[name].str, "%d") for name in names]
    columns = [samples[name].tolist() for name in names]
    if calibration:
        columns.append((samples["x"] * calibration.mm_per_px_x).tolist())
        columns.append((samples["y"] * -calibration.mm_per_px_y).tolist())
    row = ",".join(formats + ["%.4f" if calibration else ""] * 2) + "\n"
    header = ",".join(column.name for column in SAMPLE_COLUMNS) + "\n"
    return "".join([header, *(row % sample for sample in zip(*columns, strict=True))]).encode()


def _count(writer: Writer) -> int:
    return len(writer.genuine_takes) + len(writer.forged_takes)
