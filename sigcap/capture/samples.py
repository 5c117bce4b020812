"""The record of a take: every pen event as it was delivered, and the circumstances."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sigcap.arrays import Floats
from sigcap.signature import Signature

SAMPLE = np.dtype(
    [
        ("stamp_ms", "<i8"),  # The event's own timestamp, wraps and all.
        ("arrival_ns", "<i8"),  # When the app received it.
        ("precise_ns", "<i8"),  # The platform's precise clock; -1 where there is none.
        ("x", "<f8"),  # Logical pixels of the desktop, right.
        ("y", "<f8"),  # Logical pixels, down.
        ("pressure", "<f4"),
        ("x_tilt", "<f4"),
        ("y_tilt", "<f4"),
        ("z", "<f4"),
        ("buttons", "u1"),  # Qt's mouse-button bits.
        ("contact", "?"),
        ("entered", "?"),  # The first sample after the pen came into range.
    ]
)
Samples = NDArray[np.void]


class Sample(NamedTuple):
    """One row of SAMPLE."""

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
    PEN = "pen"
    MOUSE = "mouse"
    SYNTHETIC = "synthetic"
    IMPORTED = "imported"


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    source: Source
    platform: str = ""  # Qt's platform plugin.


@dataclass(frozen=True, slots=True)
class Calibration:
    """The size of a logical pixel on the tablet, valid for one arrangement of screens."""

    mm_per_px_x: float
    mm_per_px_y: float
    method: str
    screens: str


@dataclass(frozen=True, slots=True)
class Frame:
    """The box that the signer was asked to stay in, in the samples' coordinates."""

    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True, eq=False, slots=True)
class Recording:
    samples: Samples
    device: Device
    calibration: Calibration | None = None
    frame: Frame | None = None


@dataclass(frozen=True, slots=True)
class Timing:
    """How a take's time axis was obtained."""

    clock: str
    rate_hz: float
    repairs: dict[str, int] = field(default_factory=dict)  # How often each kind was needed.
    lost_s: float = 0.0  # Time in contact for which samples are missing.


@dataclass(frozen=True, slots=True)
class Capture:
    """A recording with what was derived from it."""

    recording: Recording
    signature: Signature
    timing: Timing


# Between Qt's two tilts and the azimuth and altitude of signature databases, all in degrees.
#
# The x tilt is positive when the top of the pen leans right, the y tilt when it leans towards the
# writer. Each is the pen's angle from upright as projected on one vertical plane.


def pen_angles(x_tilt: ArrayLike, y_tilt: ArrayLike) -> tuple[Floats, Floats]:
    """Azimuth, clockwise from the tablet's top edge, and altitude above its surface."""
    right, down = np.tan(np.radians(np.array([x_tilt, y_tilt], float)))
    azimuth = np.degrees(np.arctan2(right, -down)) % 360
    return azimuth, np.degrees(np.arctan2(1, np.hypot(right, down)))


def pen_tilts(azimuth: ArrayLike, altitude: ArrayLike) -> tuple[Floats, Floats]:
    """The x and y tilt: the inverse of `pen_angles`."""
    around, above = np.radians(np.array([azimuth, altitude], float))
    reach, height = np.cos(above), np.sin(above)
    return (
        np.degrees(np.arctan2(np.sin(around) * reach, height)),
        np.degrees(np.arctan2(-np.cos(around) * reach, height)),
    )
