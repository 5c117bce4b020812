"""All of a stored recording but its samples, as JSON."""

import json
from dataclasses import dataclass, fields
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from sigcap.capture.samples import Calibration, Capture, Device, Frame, Recording, Samples, Timing
from sigcap.signature import Signature

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True, slots=True)
class RecordingSetup:
    __pydantic_config__: ClassVar = {"extra": "forbid"}  # An unknown key is damage.

    layout: list[tuple[str, str]]  # The name and NumPy type of each field of a sample.
    device: Device
    calibration: Calibration | None
    frame: Frame | None
    timing: Timing

    @classmethod
    def of(cls, capture: Capture) -> Self:
        recording = capture.recording
        layout = [(name, code) for name, code, *_ in recording.samples.dtype.descr]
        return cls(layout, recording.device, recording.calibration, recording.frame, capture.timing)

    @staticmethod
    def from_json(text: str | bytes) -> "RecordingSetup":
        """Raises ValueError for anything else than what `to_json` gives."""
        return _adapter().validate_python(json.loads(text))

    def to_json(self) -> str:
        # pydantic's own JSON would store NaN as null.
        return json.dumps(self, default=_plain, separators=(",", ":"))

    def capture(self, samples: Samples, signature: Signature) -> Capture:
        recording = Recording(samples, self.device, self.calibration, self.frame)
        return Capture(recording, signature, self.timing)


def _plain(value: Any) -> object:
    """A NumPy number or a dataclass, for JSON. `asdict` would copy everything first."""
    if isinstance(value, np.generic):
        return value.item()
    return {field.name: getattr(value, field.name) for field in fields(value)}


@cache
def _adapter() -> "TypeAdapter[RecordingSetup]":
    from pydantic import TypeAdapter  # Slow to import, and an analysis reads no recordings.

    return TypeAdapter(RecordingSetup)
