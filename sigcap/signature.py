"""The value that everything passes around: one signature at 100 Hz."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Bools, Floats
from sigcap.errors import SigcapError

RATE_HZ = 100
MAX_DURATION_S = 600
_GAP_S = 0.035


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Signature:
    """A signature at 100 Hz from first pen-down to last pen-up, in-air points included.

    x runs right and y up, in millimetres if `in_mm`. Pressure is 0..1. Azimuth is in degrees
    clockwise from the tablet's top edge, altitude in degrees above its surface. A channel that
    the device lacks is None. `bridged` marks the points that were interpolated over a gap.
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
        channels = self.x, self.y, self.contact, self.bridged
        for channel in (*channels, self.pressure, self.azimuth, self.altitude):
            if channel is not None:
                channel.flags.writeable = False

    @classmethod
    def from_points(
        cls,
        t: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        pressure: ArrayLike | None = None,
        *,
        contact: ArrayLike | None = None,
        azimuth: ArrayLike | None = None,
        altitude: ArrayLike | None = None,
        in_mm: bool = False,
    ) -> Self:
        """Resample points taken at times `t` (seconds, any rate). Pressure 0 is in the air."""
        t = np.maximum.accumulate(np.asarray(t, float))
        if contact is None:
            contact = np.ones(len(t)) if pressure is None else np.asarray(pressure) > 0
        down = np.asarray(contact, bool)
        if not down.any():
            raise SigcapError("The pen never touches the tablet.")
        start, end = t[down][[0, -1]]
        grid = start + np.arange(round((end - start) * RATE_HZ) + 1) / RATE_HZ
        before = np.searchsorted(t, grid + 1e-6, side="right") - 1
        bridged = (np.diff(t, append=t[-1])[before] > _GAP_S) & (grid - t[before] > 1e-6)
        touching = down[before] & ~bridged

        def onto_grid(values: ArrayLike) -> Floats:
            return np.interp(grid, t, np.asarray(values, float))

        return cls(
            onto_grid(x),
            onto_grid(y),
            touching,
            bridged,
            None if pressure is None else onto_grid(pressure) * touching,
            None if azimuth is None else np.asarray(azimuth, float)[before],
            None if altitude is None else onto_grid(altitude),
            in_mm,
        )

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
        edges = np.flatnonzero(np.diff(self.contact, prepend=False, append=False))
        return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]

    def __len__(self) -> int:
        return len(self.x)

    def __repr__(self) -> str:
        return f"<Signature: {self.duration:.2f} s, {len(self.strokes)} strokes>"
