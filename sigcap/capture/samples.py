"""The types that hold a take: its samples, its `Recording`, and the `Capture` derived from that.

Also the conversion between Qt's pen tilts and the azimuth and altitude of signature databases.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sigcap.arrays import Floats
from sigcap.signature import Signature

SAMPLE = np.dtype(
    [
        ("stamp_ms", "<i8"),  # The event's own timestamp, which may wrap.
        ("arrival_ns", "<i8"),  # When the app received it.
        ("precise_ns", "<i8"),  # The platform's precise clock; -1 where there is none.
        ("x", "<f8"),  # Desktop pixels, rightwards.
        ("y", "<f8"),  # Desktop pixels, downwards.
        ("pressure", "<f4"),  # 0 to 1.
        ("x_tilt", "<f4"),  # Degrees: see `pen_angles`.
        ("y_tilt", "<f4"),
        ("z", "<f4"),  # Height above the tablet, without a unit; 0 on most platforms.
        ("buttons", "u1"),  # Qt's mouse-button bits.
        ("contact", "?"),
        ("entered", "?"),  # The first sample after the pen came into range.
    ]
)
Samples = NDArray[np.void]


class Sample(NamedTuple):
    """One pen event: a row of the `SAMPLE` array type."""

    stamp_ms: int
    arrival_ns: int
    precise_ns: int
    x: float
    y: float
    pressure: float = 0.0
    x_tilt: float = 0.0
    y_tilt: float = 0.0
    z: float = 0.0
    buttons: int = 0
    contact: bool = False
    entered: bool = False


class Source(StrEnum):
    """What produced a take."""

    PEN = "pen"
    MOUSE = "mouse"
    SYNTHETIC = "synthetic"
    IMPORTED = "imported"


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    source: Source
    platform: str = ""  # Qt's platform plugin.


class CheckOutcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class CalibrationCheck:
    """What came of measuring a rectangle of known size with a calibration."""

    day: str  # As 2026-05-31.
    outcome: CheckOutcome
    true_mm: tuple[float, float] | None = None
    measured_mm: tuple[float, float] | None = None


@dataclass(frozen=True, slots=True)
class Calibration:
    """The size of a desktop pixel on the tablet, valid for one arrangement of screens."""

    mm_per_px_x: float
    mm_per_px_y: float
    method: str  # How it was measured, such as "sheet" or "stated size".
    screens: str  # The arrangement of monitors.
    confirmed: str = ""  # The day on which it was made or last passed a check, if that is known.
    check: CalibrationCheck | None = None  # The latest.


@dataclass(frozen=True, slots=True)
class Frame:
    """The box that the signer was asked to stay in, in the samples' coordinates."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, eq=False, slots=True)
class Recording:
    """A take's samples as they were delivered, with all that is needed to interpret them."""

    samples: Samples
    device: Device
    calibration: Calibration | None = None
    frame: Frame | None = None


@dataclass(frozen=True, slots=True)
class Timing:
    """How a take's time axis was obtained."""

    clock: str  # "precise", "event" or "arrival", perhaps followed by ", rate fitted".
    rate_hz: float  # The measured sampling rate, or 0 if unknown.
    repairs: dict[str, int] = field(default_factory=dict)  # How often each kind was needed.
    lost_s: float = 0.0  # Time in contact for which samples are missing.


@dataclass(frozen=True, slots=True, eq=False)
class Capture:
    """A recording with the signature and timing derived from it. It equals only itself."""

    recording: Recording
    signature: Signature
    timing: Timing


def pen_angles(x_tilt: ArrayLike, y_tilt: ArrayLike) -> tuple[Floats, Floats]:
    """Azimuth (clockwise from the tablet's top edge) and altitude from Qt's tilts, in degrees.

    The x tilt is positive when the top of the pen leans right, and the y tilt when it leans towards
    the signer. Each is the pen's angle from upright, projected on one vertical plane.
    """
    right, down = np.tan(np.radians(np.array([x_tilt, y_tilt], float)))
    azimuth = np.degrees(np.arctan2(right, -down)) % 360
    return azimuth, np.degrees(np.arctan2(1, np.hypot(right, down)))


def pen_tilts(azimuth: ArrayLike, altitude: ArrayLike) -> tuple[Floats, Floats]:
    """The x and y tilt: the inverse of `pen_angles`."""
    azimuth_rad, altitude_rad = np.radians(np.array([azimuth, altitude], float))
    horizontal, vertical = np.cos(altitude_rad), np.sin(altitude_rad)
    return (
        np.degrees(np.arctan2(np.sin(azimuth_rad) * horizontal, vertical)),
        np.degrees(np.arctan2(-np.cos(azimuth_rad) * horizontal, vertical)),
    )
