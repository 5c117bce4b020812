"""The readings of the tablet check: what a trial take shows, and how to fix each problem."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from sigcap.capture.samples import Capture, Device, Source
from sigcap.sampling.clock import unwrap

_GOOD_RATE_HZ, _MIN_RATE_HZ = 95, 55
_MAX_LOST_S = 0.05
_MIN_PRESSURE_LEVELS = 64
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
class Reading:
    """One line of the tablet check."""

    topic: str
    value: str
    grade: Grade = Grade.GOOD
    advice: str = ""


def read_device(device: Device) -> Reading:
    if device.source is Source.MOUSE:
        fix = _MOUSE_FIX_BY_PLATFORM.get(device.platform, "install the tablet's driver")
        advice = f"If that was the pen, it arrives as a mouse: {fix}, then start sigcap again."
        return Reading("Device", "Mouse", Grade.FAILED, advice)
    return Reading("Device", device.name or "Pen")


def read_smoothing(command: str) -> Reading:
    """The reading for a driver that smooths samples, given the command that turns that off."""
    advice = f"The driver averages samples. After each login, run: {command}"
    return Reading("Smoothing", "On", Grade.LIMITED, advice)


def read_rate(capture: Capture) -> Reading:
    rate, lost = capture.timing.rate_hz, capture.timing.lost_s
    value = f"{rate:.0f} Hz"
    if lost > _MAX_LOST_S:
        advice = "Use a cable instead of a wireless link, and close other programs."
        return Reading("Rate", f"{value}, {lost * 1000:.0f} ms lost", Grade.FAILED, advice)
    if rate < _GOOD_RATE_HZ:
        advice = "Under 100 Hz, fast strokes lose detail: use a cable and the maker's driver."
        return Reading(
            "Rate", value, Grade.LIMITED if rate > _MIN_RATE_HZ else Grade.FAILED, advice
        )
    return Reading("Rate", value)


def read_clock(capture: Capture) -> Reading:
    """Which clock was used, and its jitter: the standard deviation of the steps within strokes."""
    samples, timing = capture.recording.samples, capture.timing
    moved = (np.diff(samples["x"]) != 0) | (np.diff(samples["y"]) != 0)
    inked = samples["contact"][1:] & samples["contact"][:-1] & moved
    steps = np.diff(unwrap(samples["stamp_ms"] / 1000))[inked]
    value = f"{steps.std() * 1000 if len(steps) else 0:.1f} ms jitter"
    if timing.clock.startswith("precise"):
        return Reading("Clock", "The pen's precise clock")
    if timing.clock.startswith("arrival"):
        advice = "Times then suffer whenever the computer is busy: update the driver."
        return Reading("Clock", "No usable timestamps", Grade.LIMITED, advice)
    if "coarse stamps" in timing.repairs:
        return Reading(
            "Clock", value, advice="Stamps are coarse, so time is rebuilt from the rate."
        )
    return Reading("Clock", value)


def read_position(capture: Capture) -> Reading:
    samples = capture.recording.samples
    if (samples["x"] % 1).any() or (samples["y"] % 1).any():
        return Reading("Position", "Finer than a pixel")
    advice = "Set the driver to pen mode, not mouse mode, and map it to the sharpest monitor."
    return Reading("Position", "Whole pixels only", Grade.LIMITED, advice)


def read_pressure(capture: Capture) -> Reading:
    samples = capture.recording.samples
    pressure = samples["pressure"][samples["contact"]]
    levels = np.unique(pressure)
    if capture.signature.pressure is None or len(levels) < 2:
        advice = "Turn on pressure in the driver, or try another pen."
        return Reading("Pressure", "Does not vary", Grade.FAILED, advice)
    steps = min(round(1 / float(np.diff(levels).min())), 2**16)
    value = f"{levels[0] * 100:.0f} to {levels[-1] * 100:.0f} %, {len(levels)} levels seen"
    for applies, advice in (
        (steps < _MIN_PRESSURE_LEVELS, f"It has only about {steps} steps: update the driver."),
        ((pressure > 0.99).mean() > 0.4, "It reaches its limit early: make the tip feel firmer."),
        (levels[-1] < 0.6, "If you pressed hard, make the tip feel softer in the driver."),
        (levels[0] > 0.3, "Light touches are missed: lower the driver's click threshold."),
    ):
        if applies:
            return Reading("Pressure", value, Grade.LIMITED, advice)
    return Reading("Pressure", value)


def read_tilt(capture: Capture) -> Reading:
    samples = capture.recording.samples
    if capture.signature.altitude is None:
        advice = "Takes will have no pen angles. No measure here needs them."
        return Reading("Tilt", "None", Grade.LIMITED, advice)
    span = max(np.ptp(samples["x_tilt"]), np.ptp(samples["y_tilt"]))
    if span < _MIN_TILT_DEGREES:
        advice = "If you leant the pen, its angles are not real: turn on tilt in the driver."
        return Reading("Tilt", f"Varies by only {span:.0f}°", Grade.LIMITED, advice)
    return Reading("Tilt", f"Varies by {span:.0f}°")


def read_hover(capture: Capture) -> Reading:
    samples = capture.recording.samples
    if len(np.unique(samples[["x", "y"]][~samples["contact"]])) >= _MIN_HOVER_SAMPLES:
        return Reading("Hover", "Followed in the air")
    advice = "If the pen stayed low, the tablet has none: moves in the air become straight lines."
    return Reading("Hover", "Not seen", Grade.LIMITED, advice)
