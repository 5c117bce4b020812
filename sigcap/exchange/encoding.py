"""Turning a writer into the bytes and cells of an export, perhaps in a worker process."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from sigcap.capture.health import pressure_levels
from sigcap.capture.samples import Capture, Recording
from sigcap.corpus import Take, Writer, may_publish
from sigcap.engine.profile import Profile
from sigcap.exchange.columns import FORGERY, GENUINE, SAMPLE_COLUMNS, Cells
from sigcap.exchange.layouts import ExportFormat, placements
from sigcap.exchange.manifest import checksum, manifest_cells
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
        own = len(chosen.genuine_takes)
        takes = chosen.genuine_takes + chosen.forged_takes
        encoded = self.takes(writer.id, takes, [GENUINE] * own + [FORGERY] * (len(takes) - own))
        profile = self._profile(chosen, is_whole=_count(chosen) == _count(writer))
        without_consent = _count(writer) - _count(public)
        return EncodedWriter(writer.id, encoded[:own], encoded[own:], profile, without_consent)

    def takes(self, signer: str, takes: Sequence[Take], roles: Sequence[str]) -> list[EncodedTake]:
        # Reading every recording would triple an export's time, and the longest tells the most.
        by_length = sorted(takes, key=lambda take: len(take.signature))
        longest = {_setup(take): take for take in by_length}
        captures = {setup: self._capture(take) for setup, take in longest.items()}
        levels = {setup: each and pressure_levels(each) for setup, each in captures.items()}
        encoded = []
        placed = placements(tuple(takes), self.format.extent)
        for take, role, placement in zip(takes, roles, placed, strict=True):
            content = self.format.write(placement.apply(take.signature))
            cells = manifest_cells(content, signer, role, take, placement)
            cells["pressure_levels"] = levels[_setup(take)]
            samples = None
            if self.with_samples and (capture := self._capture(take)):
                samples = samples_as_csv(capture.recording)
                cells |= _sample_cells(capture, samples)
            encoded.append(EncodedTake(content, samples, cells))
        return encoded

    def _capture(self, take: Take) -> Capture | None:
        return self.captures(take.id) if self.captures else None

    def _publishable(self, writer: Writer) -> Writer:
        genuine, forged = (
            tuple(take for take in takes if may_publish(self.unpublished, writer.id, take.forger))
            for takes in (writer.genuine_takes, writer.forged_takes)
        )
        return Writer(writer.id, genuine, forged)

    def _profile(self, writer: Writer, is_whole: bool) -> Profile | None:
        """A known profile rests on all the forgeries, so it serves only if none is left out."""
        if self.profiles is None or not _count(writer):
            return None
        known = self.profiles.get(writer.id) if is_whole else None
        return known or measure(writer, by_forger=False)  # An export lists no RE by forger.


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


def _sample_cells(capture: Capture, content: bytes) -> Cells:
    calibration = capture.recording.calibration
    return {
        "raw_sha256": checksum(content),
        "platform": capture.recording.device.platform,
        "clock": capture.timing.clock,
        "mm_per_px_x": calibration and calibration.mm_per_px_x,
        "mm_per_px_y": calibration and calibration.mm_per_px_y,
    }


def _setup(take: Take) -> tuple[object, ...]:
    """The same for those of a writer's takes that one hand made on one device in one session."""
    return take.forger, take.session, take.device, take.source


def _count(writer: Writer) -> int:
    return len(writer.genuine_takes) + len(writer.forged_takes)
