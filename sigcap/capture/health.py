"""The readings of the tablet check: what a trial take shows, and how to fix each problem."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from sigcap.capture.samples import Capture, Device, Source
from sigcap.sampling.clock import unwrap

_GOOD_RATE_HZ, _MIN_RATE_HZ = 95, 55
_MAX_LOST_S = 0.05
_MIN_PRESSURE_LEVELS, _MAX_PRESSURE_LEVELS = 64, 2**16
_MAX_OFF_STEP = 0.1  # On average. Pressures without steps give 0.25.
_NEAR_STEPS = 20  # Two pressures this close are a sure number of steps apart.
_MIN_TILT_DEGREES = 10
_MIN_HOVER_SAMPLES = 5
_MOUSE_FIX_BY_PLATFORM = {
    "windows": 'turn on "Use Windows Ink" in the tablet\'s driver',
    "cocoa": "lift the pen away and bring it back, and allow the driver under Privacy & Security",
    "xcb": 'install the Wacom or libinput X driver, and see that "xinput list" shows a stylus',
}


class Grade(StrEnum):
    GOOD = "good"
    LIMITED = "limited"  # Usable, but the data will be poorer.
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class TabletReading:
    """One line of the tablet check."""

    topic: str
    value: str
    grade: Grade = Grade.GOOD
    advice: str = ""


def read_device(device: Device) -> TabletReading:
    if device.source is Source.MOUSE:
        fix = _MOUSE_FIX_BY_PLATFORM.get(device.platform, "install the tablet's driver")
        advice = f"If that was the pen, it arrives as a mouse: {fix}, then start sigcap again."
        return TabletReading("Device", "Mouse", Grade.FAILED, advice)
    return TabletReading("Device", device.name or "Pen")


def read_smoothing(cure: str) -> TabletReading:
    """The reading for a driver that smooths samples, given a sentence on how to turn that off."""
    return TabletReading("Smoothing", "On", Grade.LIMITED, f"The driver averages samples. {cure}")


def read_rate(capture: Capture) -> TabletReading:
    rate, lost = capture.timing.rate_hz, capture.timing.lost_s
    value = f"{rate:.0f} Hz"
    if lost > _MAX_LOST_S:
        advice = "Use a cable instead of a wireless link, and close other programs."
        return TabletReading("Rate", f"{value}, {lost * 1000:.0f} ms lost", Grade.FAILED, advice)
    if rate < _GOOD_RATE_HZ:
        advice = "Under 100 Hz, fast strokes lose detail: use a cable and the maker's driver."
        return TabletReading(
            "Rate", value, Grade.LIMITED if rate > _MIN_RATE_HZ else Grade.FAILED, advice
        )
    return TabletReading("Rate", value)


def read_clock(capture: Capture) -> TabletReading:
    """Which clock was used, and its jitter: the standard deviation of the steps within strokes."""
    samples, timing = capture.recording.samples, capture.timing
    moved = (np.diff(samples["x"]) != 0) | (np.diff(samples["y"]) != 0)
    inked = samples["contact"][1:] & samples["contact"][:-1] & moved
    steps = np.diff(unwrap(samples["stamp_ms"] / 1000))[inked]
    value = f"{steps.std() * 1000 if len(steps) else 0:.1f} ms jitter"
    if timing.clock.startswith("precise"):
        return TabletReading("Clock", "The pen's precise clock")
    if timing.clock.startswith("arrival"):
        advice = "Times then suffer whenever the computer is busy: update the driver."
        return TabletReading("Clock", "No usable timestamps", Grade.LIMITED, advice)
    if "coarse stamps" in timing.repairs:
        return TabletReading(
            "Clock", value, advice="Stamps are coarse, so time is rebuilt from the rate."
        )
    return TabletReading("Clock", value)


def read_position(capture: Capture) -> TabletReading:
    samples = capture.recording.samples
    if (samples["x"] % 1).any() or (samples["y"] % 1).any():
        return TabletReading("Position", "Finer than a pixel")
    advice = "Set the driver to pen mode, not mouse mode, and map it to the sharpest monitor."
    return TabletReading("Position", "Whole pixels only", Grade.LIMITED, advice)


def pressure_levels(capture: Capture) -> int | None:
    """How many levels the device has, by its finest step. None if its steps are not even."""
    samples = capture.recording.samples
    gaps = np.diff(np.unique(samples["pressure"][samples["contact"]]).astype(float))
    if capture.signature.pressure is None or not len(gaps):
        return None
    # The mean of many steps is exact, where one alone has the rounding of 32 bits in it.
    near = gaps[gaps < _NEAR_STEPS * gaps.min()]
    steps = near / gaps.min()
    levels = round(float(np.rint(steps).sum() / near.sum())) + 1
    is_even = np.abs(steps - np.rint(steps)).mean() < _MAX_OFF_STEP
    return levels if is_even and levels <= 1.01 * _MAX_PRESSURE_LEVELS else None


def read_pressure(capture: Capture) -> TabletReading:
    samples = capture.recording.samples
    pressure = samples["pressure"][samples["contact"]]
    levels = np.unique(pressure)
    if capture.signature.pressure is None or len(levels) < 2:
        advice = "Turn on pressure in the driver, or try another pen."
        return TabletReading("Pressure", "Does not vary", Grade.FAILED, advice)
    steps = round(1 / float(np.diff(levels).min()))  # The finest, even if they are uneven.
    value = f"{levels[0] * 100:.0f} to {levels[-1] * 100:.0f} %, {len(levels)} levels seen"
    for applies, advice in (
        (steps < _MIN_PRESSURE_LEVELS, f"It has only about {steps} steps: update the driver."),
        ((pressure > 0.99).mean() > 0.4, "It reaches its limit early: make the tip feel firmer."),
        (levels[-1] < 0.6, "If you pressed hard, make the tip feel softer in the driver."),
        (levels[0] > 0.3, "Light touches are missed: lower the driver's click threshold."),
    ):
        if applies:
            return TabletReading("Pressure", value, Grade.LIMITED, advice)
    return TabletReading("Pressure", value)


def read_tilt(capture: Capture) -> TabletReading:
    samples = capture.recording.samples
    if capture.signature.altitude is None:
        advice = "Takes will have no pen angles. No measure here needs them."
        return TabletReading("Tilt", "None", Grade.LIMITED, advice)
    span = max(np.ptp(samples["x_tilt"]), np.ptp(samples["y_tilt"]))
    if span < _MIN_TILT_DEGREES:
        advice = "If you leant the pen, its angles are not real: turn on tilt in the driver."
        return TabletReading("Tilt", f"Varies by only {span:.0f}°", Grade.LIMITED, advice)
    return TabletReading("Tilt", f"Varies by {span:.0f}°")


def read_hover(capture: Capture) -> TabletReading:
    samples = capture.recording.samples
    if len(np.unique(samples[["x", "y"]][~samples["contact"]])) >= _MIN_HOVER_SAMPLES:
        return TabletReading("Hover", "Followed in the air")
    advice = "If the pen stayed low, the tablet has none: moves in the air become straight lines."
    return TabletReading("Hover", "Not seen", Grade.LIMITED, advice)
