"""The tuned verifier's features: standardised time functions, and three summary values."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.dtw import Series
from sigcap.engine.usable import MAX_GAP_POINTS, kept_points
from sigcap.engine.verifiers.template import thinned
from sigcap.signature import Signature

_SMOOTHING_KERNEL = np.array([1, 3, 3, 1]) / 8
_NEGLIGIBLE_SHARE = 1e-3  # Of the mean speed or the peak pressure. Less is rounding noise.


class Detail(IntEnum):
    """How much a device recorded. Signatures are compared at the lowest level among them."""

    POSITION = 0  # x and y only.
    LIFTS = 1  # Also when the pen was in contact.
    PRESSURE = 2  # Also a pressure that varies.


@dataclass(frozen=True)
class SummaryFeatures:
    """Whole-signature values that standardising the channels removes. None where not recorded."""

    log_duration: float  # In points, with each lift counted as 1 s at most.
    log_pressure: float | None  # Of the mean pressure in contact.
    altitude: float | None  # The mean in contact, in degrees.


class Dynamics:
    """A signature's features. Its DTW series is built on demand, once for each `Detail`."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.detail = _detail(signature)
        self.summary = _summary_features(signature, self.detail)
        self._series: dict[Detail, Series] = {}

    def points(self, detail: Detail) -> Ints:
        """The indices that are compared: the ink alone, where pen lifts are known."""
        signature = self.signature
        compared = kept_points(signature) if detail is Detail.POSITION else signature.contact
        points = np.flatnonzero(compared)
        return points[thinned(len(points))]

    def channels(self, detail: Detail) -> dict[str, Floats]:
        """Each channel at every point of the signature, before it is standardised."""
        signature = self.signature
        x, y = signature.x, signature.y
        if detail is not Detail.POSITION:
            # Replace in-air movement by straight lines, so that hover makes no difference.
            ink, indices = signature.contact.nonzero()[0], np.arange(len(x))
            x, y = np.interp(indices, ink, x[ink]), np.interp(indices, ink, y[ink])
        dx, dy = slope(x), slope(y)
        speed = np.hypot(dx, dy)
        nonzero_speed = speed + (_NEGLIGIBLE_SHARE * speed.sum() / len(speed) or 1.0)
        cos, sin = dx / nonzero_speed, dy / nonzero_speed
        channels = {"dx": dx, "dy": dy, "speed": speed, "cos": cos, "sin": sin}
        channels |= {"tangential": slope(speed), "normal": cos * slope(dy) - sin * slope(dx)}
        if detail is Detail.PRESSURE and signature.pressure is not None:
            channels |= {"pressure": signature.pressure, "pressure_rate": slope(signature.pressure)}
        return channels

    def series(self, detail: Detail) -> Series:
        """The standardised channels at the compared points, ready for DTW."""
        if detail not in self._series:
            table = np.array(list(self.channels(detail).values())).take(self.points(detail), 1)
            self._series[detail] = Series(standardised(table).T, diagonal_weight=2)
        return self._series[detail]


def standardised(channels: Floats) -> Floats:
    """Scale each row of (channels, points) to mean 0 and variance 1 / channels; 0 if constant."""
    count = channels.shape[1]
    centred = channels - channels.sum(axis=1, keepdims=True) / count
    norm = np.sqrt((centred * centred).sum(axis=1, keepdims=True) / count * len(channels))
    constant = norm <= 1e-9 * np.abs(channels).max(axis=1, keepdims=True)
    scaled: Floats = centred / np.where(constant, np.inf, norm)
    return scaled


def slope(values: Floats) -> Floats:
    """The first derivative, per point, smoothed over 40 ms."""
    steps = np.zeros(len(values) + 3)
    np.subtract(values[1:], values[:-1], out=steps[2:-2])
    return np.correlate(steps, _SMOOTHING_KERNEL)


def _detail(signature: Signature) -> Detail:
    if signature.pressure is None:
        return Detail.POSITION if signature.contact.all() else Detail.LIFTS
    pressure = signature.pressure[signature.contact]
    peak = pressure.max()
    return Detail.PRESSURE if peak - pressure.min() > _NEGLIGIBLE_SHARE * peak else Detail.LIFTS


def _summary_features(signature: Signature, detail: Detail) -> SummaryFeatures:
    ink = signature.contact.nonzero()[0]
    pressure = signature.pressure if detail is Detail.PRESSURE else None
    return SummaryFeatures(
        float(np.log(1 + np.minimum(ink[1:] - ink[:-1], MAX_GAP_POINTS).sum())),
        None if pressure is None else float(np.log(pressure[ink].sum() / len(ink))),
        None if signature.altitude is None else float(signature.altitude[ink].sum() / len(ink)),
    )
