"""One act of signing under the sigma-lognormal model, defined at every instant.

The pen makes a chain of moves, each a circular arc towards a target with a lognormal speed
profile. Neighbouring moves overlap in time, which rounds the corners and makes the loops.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Bools, Complexes, Floats
from sigcap.signature import RATE_HZ, Signature

_SKEW = 0.22  # The lognormal's sigma.
_PRESSING_S = 0.03  # How fast pressure builds after a landing and fades before a lift.
_HOVER_LIFT_DEGREES = 3.0


class GesturePoints(NamedTuple):
    """What a tablet would report: seconds, mm with y up, pressure 0 in the air, degrees."""

    t: Floats
    x: Floats
    y: Floats
    pressure: Floats
    azimuth: Floats
    altitude: Floats


@dataclass(frozen=True, eq=False, slots=True)
class Gesture:
    """Each array has one value a move. The first move starts at the origin."""

    targets: Complexes  # mm
    bends: Floats  # Radians turned along the move, anticlockwise.
    seconds: Floats
    pressures: Floats
    down: Bools
    overlap: float  # The spread of a move's speed profile, as a share of its time.
    azimuth: float
    altitude: float

    @property
    def duration(self) -> float:
        return float(self.seconds.sum())

    def points(self, rate_hz: float) -> GesturePoints:
        """Sample from first pen-down to last pen-up, hover included."""
        t = np.arange(int(self.duration * rate_hz) + 1) / rate_hz
        ends = np.cumsum(self.seconds)
        middles = ends - self.seconds / 2
        place = self._places(t, middles)
        touching = self.down[np.searchsorted(ends[:-1], t, side="right")]

        edges = np.r_[0, ends[:-1][np.diff(self.down)], ends[-1]]
        from_edge = np.abs(t[:, None] - edges).min(axis=1)
        settled = 1 - 0.75 * np.exp(-from_edge / _PRESSING_S)
        pressure = np.interp(t, middles[self.down], self.pressures[self.down]) * settled

        # The hand rests while the fingers reach, so the pen leans with its place on the page.
        reach = place - place.mean()
        azimuth = (self.azimuth + 0.25 * reach.real - 0.4 * reach.imag) % 360
        altitude = self.altitude - 0.3 * reach.imag + 0.08 * reach.real
        altitude += _HOVER_LIFT_DEGREES * settled * ~touching
        x, y = place.real.copy(), place.imag.copy()
        return GesturePoints(t, x, y, pressure * touching, azimuth, altitude)

    def signature(self) -> Signature:
        _, x, y, pressure, azimuth, altitude = self.points(RATE_HZ)
        contact = pressure > 0
        return Signature(
            x, y, contact, np.zeros_like(contact), pressure, azimuth, altitude, in_mm=True
        )

    def _places(self, t: Floats, middles: Floats) -> Complexes:
        lead = self.overlap * self.seconds / _SKEW  # From a move's onset to its half-way point.
        z = np.log(np.maximum((t[:, None] - middles) / lead + 1, 1e-3)) / _SKEW
        done = (z >= 4).astype(np.complex128)
        when, move = np.nonzero(np.abs(z) < 4)
        z = z[when, move]
        share = 0.5 + 0.5 * np.tanh(z * (0.7979 + 0.0357 * z * z))  # The normal CDF, to 2e-4.
        turn = 1j * np.where(self.bends == 0, 1e-9, self.bends)
        done[when, move] = np.expm1(turn[move] * share) / np.expm1(turn)[move]
        places: Complexes = (done * np.diff(self.targets, prepend=0)).sum(axis=1)
        return places
