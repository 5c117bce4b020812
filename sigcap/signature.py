"""The value that everything passes around: one signature at 100 Hz."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Bools, Floats, runs
from sigcap.sampling.resampling import MAX_DURATION_S as MAX_DURATION_S
from sigcap.sampling.resampling import RATE_HZ as RATE_HZ
from sigcap.sampling.resampling import checked_points, resample

_FLAGS = ("contact", "bridged")
_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude", *_FLAGS)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Signature:
    """A signature at 100 Hz from first pen-down to last pen-up, in-air points included.

    x runs right and y up, in millimetres if `in_mm`. Pressure is 0..1. Azimuth is in degrees
    clockwise from the tablet's top edge, altitude in degrees above its surface. A channel that
    the device lacks is None. `bridged` marks the points that were interpolated over a gap:
    in the air where the pen was lifted, in contact where it rested or samples were lost.
    """

    x: Floats
    y: Floats
    contact: Bools
    bridged: Bools
    pressure: Floats | None = None
    azimuth: Floats | None = None
    altitude: Floats | None = None
    in_mm: bool = False

    def __post_init__(self) -> None:
        for name in _CHANNELS:
            if (given := getattr(self, name)) is not None:
                own = np.array(given, bool if name in _FLAGS else float)
                own.setflags(write=False)
                object.__setattr__(self, name, own)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        # Through the constructor, since an unpickled array is writeable again.
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    @classmethod
    def from_points(
        cls,
        t: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        pressure: ArrayLike | None = None,
        *,
        contact: ArrayLike | None = None,
        stroke_starts: ArrayLike | None = None,
        azimuth: ArrayLike | None = None,
        altitude: ArrayLike | None = None,
        in_mm: bool = False,
    ) -> Self:
        """Resample points taken at times `t` (seconds, any rate).

        Pressure 0 is in the air, unless `contact` says which points touch. `stroke_starts` is
        true at each point before which the pen was in the air, for sources that record no
        in-air points. Stamps that repeat, step back a little or wrap are repaired.
        """
        points = checked_points(
            t,
            x=x,
            y=y,
            pressure=pressure,
            contact=contact,
            stroke_starts=stroke_starts,
            azimuth=azimuth,
            altitude=altitude,
        )
        return cls(**resample(points).channels, in_mm=in_mm)

    @property
    def t(self) -> Floats:
        """Seconds since the first pen-down."""
        return np.arange(len(self)) / RATE_HZ

    @property
    def duration(self) -> float:
        return (len(self) - 1) / RATE_HZ

    @property
    def radius(self) -> float:
        """Root-mean-square distance of the points from their centroid: the signature's size."""
        return float(np.sqrt(self.x.var() + self.y.var()))

    @property
    def speed(self) -> Floats:
        """Units of position a second, at each point."""
        if len(self) < 2:
            return np.zeros(len(self))
        return np.hypot(np.gradient(self.x), np.gradient(self.y)) * RATE_HZ

    @property
    def strokes(self) -> list[slice]:
        """The runs of points during which the pen touches."""
        return [slice(start, stop) for start, stop in runs(self.contact)]

    def __len__(self) -> int:
        return len(self.x)

    def __repr__(self) -> str:
        return f"<Signature: {self.duration:.2f} s, {len(self.strokes)} strokes>"
