"""The guided tablet check, and calibration by tapping a printed sheet."""

from collections.abc import Callable
from dataclasses import dataclass
from math import dist

import numpy as np

from sigcap.capture import health
from sigcap.capture.calibration import PenCalibration, from_taps
from sigcap.capture.health import Grade, Reading
from sigcap.capture.samples import Capture, Sample, Source
from sigcap.capture.sheets import CROSSES, Point, Size
from sigcap.errors import SigcapError

_MIN_EXERCISE_S = 1.0
_SAME_TAP_PX = 20
_MAX_STRETCH = 0.03
_CORNERS = ("top left", "top right", "bottom right", "bottom left")


@dataclass(frozen=True, slots=True)
class Exercise:
    instruction: str
    readers: dict[str, Callable[[Capture], Reading]]  # By topic.


EXERCISES = (
    Exercise(
        "Draw circles for three seconds without lifting, then lift the pen.",
        {"Rate": health.read_rate, "Clock": health.read_clock, "Position": health.read_position},
    ),
    Exercise(
        "Draw a slow line: start as lightly as you can and end pressing hard.",
        {"Pressure": health.read_pressure},
    ),
    Exercise(
        "Draw a few strokes, leaning the pen another way each time. Keep it low in between.",
        {"Tilt": health.read_tilt, "Hover": health.read_hover},
    ),
)


class TabletCheck:
    """Takes the trial takes one by one. Those after the last exercise are only measured."""

    def __init__(self) -> None:
        self.step = 0
        self.remark = ""
        self._readings: dict[str, Reading] = {}

    @property
    def done(self) -> bool:
        return self.step == len(EXERCISES)

    @property
    def readings(self) -> list[Reading]:
        return list(self._readings.values())

    @property
    def awaited(self) -> list[str]:
        topics = ["Device", *(topic for exercise in EXERCISES for topic in exercise.readers)]
        return [topic for topic in topics if topic not in self._readings]

    @property
    def grade(self) -> Grade:
        """The worst of the readings."""
        return max(
            (each.grade for each in self.readings), key=list(Grade).index, default=Grade.GOOD
        )

    @property
    def instruction(self) -> str:
        if not self.done:
            return f"Step {self.step + 1} of {len(EXERCISES)}: {EXERCISES[self.step].instruction}"
        return {
            Grade.GOOD: "The pen passed every check.",
            Grade.LIMITED: "The pen can be used, with the limits listed.",
            Grade.FAILED: "Mend what failed before collecting, then check again.",
        }[self.grade]

    def note(self, reading: Reading) -> None:
        self._readings[reading.topic] = reading

    def take(self, capture: Capture) -> None:
        device = capture.recording.device
        self.remark = ""
        if self.done:
            self.remark = _size_of(capture)
            return
        self.note(health.read_device(device))
        if device.source is Source.MOUSE:
            self.remark = "That was a mouse, or a pen that arrives as one. The check needs a pen."
        elif capture.signature.duration < _MIN_EXERCISE_S:
            self.remark = "That was too brief to measure. Once more, for a second or longer."
        else:
            for read in EXERCISES[self.step].readers.values():
                self.note(read(capture))
            self.step += 1


class SheetTaps:
    """Collects a tap on each cross of the calibration sheet."""

    def __init__(self) -> None:
        self._taps: list[Point] = []
        self._touch: list[Point] = []

    @property
    def instruction(self) -> str:
        done = len(self._taps)
        return (
            f"Lay the calibration sheet on the tablet and tap cross {done + 1}, {_CORNERS[done]}."
        )

    def add(self, sample: Sample, device: str, screens: str) -> PenCalibration | None:
        """The calibration, after the last tap. If the taps are refused, it starts over."""
        if sample.contact:
            self._touch.append((sample.x, sample.y))
        elif self._touch:
            tap = tuple(np.median(self._touch, axis=0).tolist())
            self._touch = []
            if not self._taps or dist(tap, self._taps[-1]) > _SAME_TAP_PX:
                self._taps.append(tap)
        if len(self._taps) < len(CROSSES):
            return None
        taps, self._taps = self._taps, []
        return from_taps(taps, device, screens)


def typed_size(width: str, height: str) -> Size:
    try:
        return float(width.replace(",", ".")), float(height.replace(",", "."))
    except ValueError:
        raise SigcapError(
            "Give the width and the height of the active area as numbers, such as 152 and 95."
        ) from None


def describe(setup: PenCalibration) -> str:
    calibration = setup.calibration
    text = (
        f"Calibrated from the {calibration.method}: a pixel is "
        f"{calibration.mm_per_px_x:.4f} × {calibration.mm_per_px_y:.4f} mm."
    )
    if abs(setup.stretch - 1) > _MAX_STRETCH:
        text += " Ink looks stretched on screen, but is stored true."
    return text


def _size_of(capture: Capture) -> str:
    signature = capture.signature
    width, height = (np.ptp(axis[signature.contact]) for axis in (signature.x, signature.y))
    unit = "mm" if signature.in_mm else "pixels"
    return f"That measured {width:.1f} × {height:.1f} {unit} and took {signature.duration:.2f} s."
