"""What the tuned verifier sees of a signature: unit-free channels over time, and three habits."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.dtw import Series
from sigcap.engine.usable import LONGEST_GAP, kept_points
from sigcap.engine.verifiers.template import thinned
from sigcap.signature import Signature

_SMOOTHING = np.array([1, 3, 3, 1]) / 8
_STILL = 1e-3  # Of the mean speed or the pressure's range: less is rounding, not the hand.


class Detail(IntEnum):
    """How much a device told. Signatures are compared at the least that any of them has."""

    POSITION = 0
    LIFTS = 1
    PRESSURE = 2


@dataclass(frozen=True)
class Traits:
    """Whole-signature values that standardising the channels removes. None where not recorded."""

    log_duration: float
    log_pressure: float | None
    altitude: float | None


class Dynamics:
    """A signature with its channels, made once for each detail at which it is compared."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.detail = _detail(signature)
        self.habits = _habits(signature, self.detail)
        self._series: dict[Detail, Series] = {}

    def points(self, detail: Detail) -> Ints:
        """The indices that are compared: the ink alone, where pen lifts are known."""
        signature = self.signature
        points = np.flatnonzero(signature.contact if detail else kept_points(signature))
        return points[thinned(len(points))]

    def channels(self, detail: Detail) -> dict[str, Floats]:
        """Each channel at every point of the signature, before it is standardised."""
        signature = self.signature
        x, y = signature.x, signature.y
        if detail:  # Cross the air in a straight line, so that hover or its lack changes nothing.
            ink, every = signature.contact.nonzero()[0], np.arange(len(x))
            x, y = np.interp(every, ink, x[ink]), np.interp(every, ink, y[ink])
        dx, dy = slope(x), slope(y)
        speed = np.hypot(dx, dy)
        moving = speed + (_STILL * speed.sum() / len(speed) or 1.0)
        cos, sin = dx / moving, dy / moving
        channels = {"dx": dx, "dy": dy, "speed": speed, "cos": cos, "sin": sin}
        channels |= {"tangential": slope(speed), "normal": cos * slope(dy) - sin * slope(dx)}
        if detail is Detail.PRESSURE and signature.pressure is not None:
            channels |= {"pressure": signature.pressure, "pressing": slope(signature.pressure)}
        return channels

    def series(self, detail: Detail) -> Series:
        if detail not in self._series:
            table = np.array(list(self.channels(detail).values())).take(self.points(detail), 1)
            self._series[detail] = Series(standardised(table).T, diagonal_weight=2)
        return self._series[detail]


def standardised(channels: Floats) -> Floats:
    """Rows of mean 0 and equal spread, whose squares sum to 1 at the average point."""
    count = channels.shape[1]
    centred = channels - channels.sum(axis=1, keepdims=True) / count
    spread = np.sqrt((centred * centred).sum(axis=1, keepdims=True) / count * len(channels))
    constant = spread <= 1e-9 * np.abs(channels).max(axis=1, keepdims=True)
    scaled: Floats = centred / np.where(constant, np.inf, spread)
    return scaled


def slope(values: Floats) -> Floats:
    """The change from point to point, smoothed over 40 ms."""
    steps = np.zeros(len(values) + 3)
    np.subtract(values[1:], values[:-1], out=steps[2:-2])
    return np.correlate(steps, _SMOOTHING)


def _detail(signature: Signature) -> Detail:
    if signature.pressure is None:
        return Detail.POSITION if signature.contact.all() else Detail.LIFTS
    pressure = signature.pressure[signature.contact]
    most = pressure.max()
    return Detail.PRESSURE if most - pressure.min() > _STILL * most else Detail.LIFTS


def _habits(signature: Signature, detail: Detail) -> Traits:
    ink = signature.contact.nonzero()[0]
    pressure = signature.pressure if detail is Detail.PRESSURE else None
    return Traits(
        float(np.log(1 + np.minimum(ink[1:] - ink[:-1], LONGEST_GAP).sum())),
        None if pressure is None else float(np.log(pressure[ink].sum() / len(ink))),
        None if signature.altitude is None else float(signature.altitude[ink].sum() / len(ink)),
    )
