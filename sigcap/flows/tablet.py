"""The guided tablet check (`TabletCheck`), and the two ways to calibrate (`Calibrator`)."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from sigcap.capture import calibration, health
from sigcap.capture.calibration import PenCalibration
from sigcap.capture.health import Grade, TabletReading
from sigcap.capture.samples import Capture, Device, Frame, Sample, Source
from sigcap.capture.sheets import Size
from sigcap.capture.taps import CornerTaps
from sigcap.errors import SigcapError
from sigcap.flows.messages import Message

_MIN_EXERCISE_S = 1.0
_VISIBLE_STRETCH = 0.03  # The relative difference between the scales in x and y.


@dataclass(frozen=True, slots=True)
class Exercise:
    instruction: str
    readers: dict[str, Callable[[Capture], TabletReading]]  # By topic.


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
    """Leads through the exercises. A take after the last one only has its size measured."""

    def __init__(self) -> None:
        self.calibrator = Calibrator()
        self.restart()

    def restart(self) -> None:
        self.step = 0
        self._remark = ""
        self._readings: dict[str, TabletReading] = {}
        self.calibrator.stop_tapping()

    @property
    def done(self) -> bool:
        return self.step == len(EXERCISES)

    @property
    def readings(self) -> list[TabletReading]:
        return list(self._readings.values())

    @property
    def awaited(self) -> list[str]:
        """The topics that have no reading yet."""
        topics = ["Device", *(topic for exercise in EXERCISES for topic in exercise.readers)]
        return [topic for topic in topics if topic not in self._readings]

    @property
    def grade(self) -> Grade:
        """The worst of the readings."""
        return max(
            (reading.grade for reading in self.readings), key=list(Grade).index, default=Grade.GOOD
        )

    @property
    def instruction(self) -> str:
        if self.calibrator.is_tapping:
            return self.calibrator.instruction
        if not self.done:
            return f"Step {self.step + 1} of {len(EXERCISES)}: {EXERCISES[self.step].instruction}"
        return {
            Grade.GOOD: "The pen passed every check.",
            Grade.LIMITED: "The pen can be used, with the limits listed.",
            Grade.FAILED: "Mend what failed before collecting, then check again.",
        }[self.grade]

    @property
    def message(self) -> Message:
        """About the last take."""
        if self.calibrator.is_tapping:
            return Message()
        return Message(self._remark, "plain" if self.done else "warn")

    def device_seen(self, device: Device) -> None:
        if not self.done:
            self._note(health.read_device(device))

    def smoothing_found(self, cure: str) -> None:
        """The driver smooths the pen's path, and `cure` says how to turn that off."""
        self._note(health.read_smoothing(cure))

    def take(self, capture: Capture) -> None:
        device = capture.recording.device
        self._remark = ""
        if self.done:
            self._remark = _size_of(capture)
            return
        self._note(health.read_device(device))
        if device.source is Source.MOUSE:
            self._remark = "That was a mouse, or a pen that arrives as one. The check needs a pen."
        elif capture.signature.duration < _MIN_EXERCISE_S:
            self._remark = "That was too brief to measure. Once more, for a second or longer."
        else:
            for read in EXERCISES[self.step].readers.values():
                self._note(read(capture))
            self.step += 1

    def _note(self, reading: TabletReading) -> None:
        self._readings[reading.topic] = reading


class TapOutcome(Enum):
    NEXT_CROSS = auto()
    CALIBRATED = auto()


class Calibrator:
    """Makes and saves a calibration, from taps on the printed sheet or from a typed size.

    `pen` is the pen's name, or None before one is seen. `screens` names the monitors' layout.
    """

    def __init__(self) -> None:
        self.stop_tapping()

    @property
    def instruction(self) -> str:
        return ask_for_cross(self._taps)

    def status(self, pen: str | None, screens: str) -> str:
        if stored := calibration.stored_calibration(screens, pen):
            return _describe(stored)
        return calibration.why_uncalibrated(screens, pen)

    def start_tapping(self) -> None:
        self.is_tapping = True

    def stop_tapping(self) -> None:
        self.is_tapping = False
        self._taps = CornerTaps()

    def add_sample(self, sample: Sample, pen: str | None, screens: str) -> TapOutcome | None:
        """None unless the sample ends a tap. If the four taps do not fit, raise and start over."""
        if not self.is_tapping or pen is None:
            return None
        if not self._taps.add(sample):
            return None
        if not (corners := self._taps.take_all_four()):
            return TapOutcome.NEXT_CROSS
        self._save(calibration.from_taps(corners, pen, screens))
        return TapOutcome.CALIBRATED

    def use_stated_size(
        self, width: str, height: str, mapped: Frame, pen: str | None, screens: str
    ) -> None:
        """The active area in millimetres as typed, and the part of the desktop that it covers."""
        if not pen:
            raise SigcapError(
                "Touch the tablet with the pen first, so that it is known which it is."
            )
        self._save(calibration.from_stated_size(typed_size(width, height), mapped, pen, screens))

    def _save(self, made: PenCalibration) -> None:
        calibration.save_calibration(made)
        self.stop_tapping()


def typed_size(width: str, height: str) -> Size:
    try:
        return float(width.replace(",", ".")), float(height.replace(",", "."))
    except ValueError:
        raise SigcapError(
            "Give the width and the height of the active area as numbers, such as 152 and 95."
        ) from None


def _describe(stored: PenCalibration) -> str:
    scale = stored.calibration
    text = (
        f"Calibrated from the {scale.method}: a pixel is "
        f"{scale.mm_per_px_x:.4f} × {scale.mm_per_px_y:.4f} mm."
    )
    if abs(stored.stretch - 1) > _VISIBLE_STRETCH:
        text += " Ink looks stretched on screen, but is stored true."
    return text


def _size_of(capture: Capture) -> str:
    signature = capture.signature
    width, height = (np.ptp(axis[signature.contact]) for axis in (signature.x, signature.y))
    unit = "mm" if signature.in_mm else "pixels"
    return f"That measured {width:.1f} × {height:.1f} {unit} and took {signature.duration:.2f} s."


def ask_for_cross(taps: CornerTaps) -> str:
    number, corner = taps.next_corner
    return f"Lay the calibration sheet on the tablet and tap cross {number}, {corner}."
