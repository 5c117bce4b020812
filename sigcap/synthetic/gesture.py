"""One act of signing as continuous movement, under the sigma-lognormal model of handwriting.

The pen makes a chain of moves, each a circular arc towards a target with a lognormal speed
profile. Neighbouring moves overlap in time, which rounds the corners and makes the loops.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Bools, Complexes, Floats
from sigcap.signature import RATE_HZ, Signature

_LOGNORMAL_SIGMA = 0.22
_PRESSURE_RAMP_S = 0.03  # Time constant of pressure after a pen-down and before a lift.
_HOVER_ALTITUDE_RISE_DEGREES = 3.0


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
    """One take as a chain of moves, which can be sampled at any rate.

    Each array has one value a move, and the first move starts at the origin. By time t a move has
    covered the share Phi(ln((t - t0) / m) / sigma) of its arc, where Phi is the normal distribution
    function, t0 the move's onset and m the time from onset to half-way.
    """

    targets: Complexes  # Where the move ends, in mm.
    bends: Floats  # Radians turned along the move, anticlockwise.
    seconds: Floats
    pressures: Floats
    down: Bools  # Whether the pen touches during the move.
    overlap: float  # The spread of a move's speed profile, as a share of its time.
    azimuth: float  # Degrees, at the middle of the signature.
    altitude: float

    @property
    def duration(self) -> float:
        return float(self.seconds.sum())

    def points(self, rate_hz: float) -> GesturePoints:
        """Sample the movement from first pen-down to last pen-up, hover included.

        Parameters
        ----------
        rate_hz : float
            Samples a second.

        Returns
        -------
        GesturePoints
            The arrays t (s), x and y (mm), pressure (0 to 1), azimuth and altitude (degrees).

        Examples
        --------
        >>> from sigcap.synthetic import SyntheticSigner
        >>> SyntheticSigner(1).gesture(0).points(200).t[:3].tolist()
        [0.0, 0.005, 0.01]
        """
        t = np.arange(int(self.duration * rate_hz) + 1) / rate_hz
        ends = np.cumsum(self.seconds)
        middles = ends - self.seconds / 2
        position = self._positions(t, middles)
        touching = self.down[np.searchsorted(ends[:-1], t, side="right")]

        edges = np.r_[0, ends[:-1][np.diff(self.down)], ends[-1]]
        from_edge = np.abs(t[:, None] - edges).min(axis=1)
        ramp = 1 - 0.75 * np.exp(-from_edge / _PRESSURE_RAMP_S)
        pressure = np.interp(t, middles[self.down], self.pressures[self.down]) * ramp

        # The wrist stays put while the fingers move, so the pen's angles follow its position.
        offset = position - position.mean()
        azimuth = (self.azimuth + 0.25 * offset.real - 0.4 * offset.imag) % 360
        altitude = self.altitude - 0.3 * offset.imag + 0.08 * offset.real
        altitude += _HOVER_ALTITUDE_RISE_DEGREES * ramp * ~touching
        x, y = position.real.copy(), position.imag.copy()
        return GesturePoints(t, x, y, pressure * touching, azimuth, altitude)

    def signature(self) -> Signature:
        """The movement sampled at 100 Hz, in millimetres."""
        _, x, y, pressure, azimuth, altitude = self.points(RATE_HZ)
        contact = pressure > 0
        return Signature(
            x, y, contact, np.zeros_like(contact), pressure, azimuth, altitude, in_mm=True
        )

    def _positions(self, t: Floats, middles: Floats) -> Complexes:
        onset_to_middle_s = self.overlap * self.seconds / _LOGNORMAL_SIGMA
        elapsed = (t[:, None] - middles) / onset_to_middle_s + 1  # 0 at the onset, 1 half-way.
        z = np.log(np.maximum(elapsed, 1e-3)) / _LOGNORMAL_SIGMA
        progress = (z >= 4).astype(np.complex128)
        when, move = np.nonzero(np.abs(z) < 4)
        z = z[when, move]
        share = 0.5 + 0.5 * np.tanh(z * (0.7979 + 0.0357 * z * z))  # The normal CDF, to 2e-4.
        turn = 1j * np.where(self.bends == 0, 1e-9, self.bends)
        progress[when, move] = np.expm1(turn[move] * share) / np.expm1(turn)[move]
        positions: Complexes = (progress * np.diff(self.targets, prepend=0)).sum(axis=1)
        return positions
