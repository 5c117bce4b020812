"""The tuned verifier's features: time functions along the ink, and a few summary values."""

import math
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.dtw import ResidualSeries
from sigcap.engine.usable import MAX_GAP_POINTS, kept_points
from sigcap.engine.verifiers.template import thinned
from sigcap.signature import Signature

# What is read off a warping path, and the columns of `ResidualSeries.residuals` that each adds up.
_RESIDUALS = {
    "cost": ("cost",),
    "warping": ("warping",),
    "position": ("x", "y"),
    "log speed": ("log speed",),
    "acceleration": ("ax", "ay"),
    "tangential": ("tangential",),
    "normal": ("normal",),
    "pressure": ("pressure",),
}
_WARPED = ("dx", "dy", "speed", "cos", "sin", "tangential", "normal", "y", "ay", "pressure")
_CARRIED = ("x", "ax", "log speed")  # Compared along the path, without a say in where it runs.

_SMOOTHING_KERNEL = np.array([1, 3, 3, 1]) / 8
_NEGLIGIBLE_SHARE = 1e-3  # Of the mean speed or a channel's peak. Less is rounding noise.
_SLOW_SHARE = 0.1  # Of the mean speed. Added before taking logs, so that a rest is not infinite.
_TINY = 1e-6  # Keeps a dot's logs finite.


class Detail(IntEnum):
    """How much a device recorded. Signatures are compared at the lowest level among them."""

    POSITION = 0  # x and y only.
    LIFTS = 1  # Also when the pen was in contact.
    PRESSURE = 2  # Also a pressure that varies.
    TILT = 3  # Also the pen's two angles, and they vary.


class Features(NamedTuple):
    """A signature at one level of detail."""

    points: Ints  # The indices that are compared: the ink alone, where pen lifts are known.
    series: ResidualSeries
    summary: dict[str, complex]  # What standardising removes: logs, and the tilt as x + iy.


class Dynamics:
    """A signature's `Features`, built on demand, once for each `Detail`."""

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.detail = _detail(signature)
        self._features: dict[Detail, Features] = {}

    def at(self, detail: Detail) -> Features:
        if detail not in self._features:
            self._features[detail] = _features(self.signature, detail)
        return self._features[detail]

    def residuals(self, others: "list[Dynamics]", detail: Detail) -> Floats:
        """How much each of the others differs once aligned: (others, `residual_names`)."""
        columns = self.at(detail).series.residuals([other.at(detail).series for other in others])
        return columns @ _sums_of_columns(detail)


def residual_names(detail: Detail) -> list[str]:
    return _recorded(tuple(_RESIDUALS), detail)


def _recorded(names: tuple[str, ...], detail: Detail) -> list[str]:
    return [name for name in names if name != "pressure" or detail >= Detail.PRESSURE]


@cache
def _sums_of_columns(detail: Detail) -> Floats:
    columns = _recorded((*_WARPED, *_CARRIED, "cost", "warping"), detail)
    names = residual_names(detail)
    return np.array([[column in _RESIDUALS[name] for name in names] for column in columns], float)


def _features(signature: Signature, detail: Detail) -> Features:
    x, y = signature.x, signature.y
    if detail is Detail.POSITION:
        points = np.flatnonzero(kept_points(signature))
    else:
        # Replace in-air movement by straight lines, so that hover makes no difference.
        points, indices = np.flatnonzero(signature.contact), np.arange(len(x))
        x, y = np.interp(indices, points, x[points]), np.interp(indices, points, y[points])
    channels = _channels(x, y, points)
    length = channels["speed"][points].sum() + _TINY
    jerk = np.hypot(slope(channels["ax"]), slope(channels["ay"]))[points].sum() + _TINY
    summary: dict[str, complex] = {
        "duration": math.log(1 + np.minimum(points[1:] - points[:-1], MAX_GAP_POINTS).sum()),
        "length": math.log(length),
        "jerk": math.log(jerk / length),
    }
    if detail >= Detail.PRESSURE and signature.pressure is not None:
        channels["pressure"] = signature.pressure
        summary["mean pressure"] = math.log(signature.pressure[points].sum() / len(points))
    if detail is Detail.TILT and signature.azimuth is not None and signature.altitude is not None:
        azimuth, altitude = np.radians((signature.azimuth[points], signature.altitude[points]))
        summary["tilt"] = complex(np.cos(altitude) @ np.exp(1j * azimuth)) / len(points)

    points, warped = points[thinned(len(points))], _recorded(_WARPED, detail)
    table = np.array([channels[name] for name in (*warped, *_CARRIED)]).take(points, 1)
    table[:-1] = _standardised(table[:-1])  # Log speed keeps its level: a slow hand must show.
    return Features(points, ResidualSeries(table.T, len(warped)), summary)


def _channels(x: Floats, y: Floats, points: Ints) -> dict[str, Floats]:
    """The pen's movement at every point, with lengths in units of the RMS radius of `points`."""
    x, y = x - x[points].sum() / len(points), y - y[points].sum() / len(points)
    radius = math.sqrt((x * x + y * y)[points].sum() / len(points)) or 1.0
    dx, dy = slope(x) / radius, slope(y) / radius
    ax, ay, speed = slope(dx), slope(dy), np.hypot(dx, dy)
    mean_speed = speed[points].sum() / len(points) + _TINY
    nonzero_speed = speed + _NEGLIGIBLE_SHARE * mean_speed
    cos, sin = dx / nonzero_speed, dy / nonzero_speed
    return (
        {"x": x, "y": y, "dx": dx, "dy": dy, "ax": ax, "ay": ay, "cos": cos, "sin": sin}
        | {"speed": speed, "log speed": np.log(speed + _SLOW_SHARE * mean_speed)}
        | {"tangential": slope(speed), "normal": cos * ay - sin * ax}
    )


def _standardised(channels: Floats) -> Floats:
    """Scale each row of (channels, points) to mean 0 and variance 1; 0 if it is constant."""
    count = channels.shape[1]
    centred = channels - channels.sum(axis=1, keepdims=True) / count
    norm = np.sqrt((centred * centred).sum(axis=1, keepdims=True) / count)
    constant = norm <= 1e-9 * np.abs(channels).max(axis=1, keepdims=True)
    scaled: Floats = centred / np.where(constant, np.inf, norm)
    return scaled


def slope(values: Floats) -> Floats:
    """The first derivative, per point, smoothed over 40 ms."""
    steps = np.zeros(len(values) + 3)
    np.subtract(values[1:], values[:-1], out=steps[2:-2])
    return np.correlate(steps, _SMOOTHING_KERNEL)


def _detail(signature: Signature) -> Detail:
    def varies(channel: Floats | None) -> bool:
        if channel is None:
            return False
        in_contact = channel[signature.contact]
        peak = in_contact.max()
        return bool(peak - in_contact.min() > _NEGLIGIBLE_SHARE * abs(peak))

    if signature.pressure is None and signature.contact.all():
        return Detail.POSITION
    if not varies(signature.pressure):
        return Detail.LIFTS
    has_tilt = varies(signature.altitude) and signature.azimuth is not None
    return Detail.TILT if has_tilt else Detail.PRESSURE
