"""The tuned verifier's features: time functions along the ink, and a few summary values."""

import math
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine import kernels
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

# What standardising removes from the time functions: logs, and the tilt as x + iy.
_SUMMARY = ("duration", "length", "jerk", "mean pressure", "tilt")

_NO_PRESSURE = np.empty(0)
_NO_PRESSURE.setflags(write=False)  # As a signature's arrays are, so that one kernel serves.


class Detail(IntEnum):
    """How much a device recorded. Signatures are compared at the lowest level among them."""

    POSITION = 0  # x and y only.
    LIFTS = 1  # Also when the pen was in contact.
    PRESSURE = 2  # Also a pressure that varies.
    TILT = 3  # Also the pen's two angles, and they vary.


_NEEDS = {"pressure": Detail.PRESSURE, "mean pressure": Detail.PRESSURE, "tilt": Detail.TILT}


class Features(NamedTuple):
    """A signature at one level of detail."""

    points: Ints  # The indices that are compared: the ink alone, where pen lifts are known.
    series: ResidualSeries
    summary: list[complex]  # In the order of `summary_names`.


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


def residuals(first: Sequence[Features], second: Sequence[Features], detail: Detail) -> Floats:
    """How much each pair differs once aligned: shape (first, second, `residual_names`)."""
    others = [each.series for each in second]
    columns: Floats = np.array([each.series.residuals(others) for each in first])
    return columns @ _sums_of_columns(detail)


def mutual_residuals(features: Sequence[Features], detail: Detail) -> Floats:
    """As `residuals` of these against themselves, with zeros on the diagonal."""
    series, sums = [each.series for each in features], _sums_of_columns(detail)
    lower = np.zeros((len(series), len(series), len(sums)))
    for row in range(1, len(series)):
        lower[row, :row] = series[row].residuals(series[:row])
    return (lower + lower.swapaxes(0, 1)) @ sums


def residual_names(detail: Detail) -> list[str]:
    return _recorded(tuple(_RESIDUALS), detail)


def summary_names(detail: Detail) -> list[str]:
    return _recorded(_SUMMARY, detail)


def _recorded(names: tuple[str, ...], detail: Detail) -> list[str]:
    return [name for name in names if detail >= _NEEDS.get(name, Detail.POSITION)]


@cache
def _sums_of_columns(detail: Detail) -> Floats:
    columns = _recorded((*_WARPED, *_CARRIED, "cost", "warping"), detail)
    names = residual_names(detail)
    return np.array([[column in _RESIDUALS[name] for name in names] for column in columns], float)


@cache
def _channel_rows(detail: Detail) -> Ints:
    names = _recorded((*_WARPED, *_CARRIED), detail)
    return np.array([kernels.motion.CHANNELS.index(name) for name in names], np.int64)


def _features(signature: Signature, detail: Detail) -> Features:
    motion, has_lifts = kernels.motion, detail >= Detail.LIFTS
    points = (signature.contact if has_lifts else kept_points(signature)).nonzero()[0]
    pressure = _NO_PRESSURE if signature.pressure is None else signature.pressure
    channels, length, jerk = motion.channels(signature.x, signature.y, pressure, points, has_lifts)
    duration = 1 + np.minimum(points[1:] - points[:-1], MAX_GAP_POINTS).sum()
    summary: list[complex] = [math.log(duration), math.log(length), math.log(jerk / length)]
    if detail >= Detail.PRESSURE:
        summary.append(math.log(pressure[points].sum() / len(points)))
    if detail is Detail.TILT and signature.azimuth is not None and signature.altitude is not None:
        summary.append(motion.mean_tilt(signature.azimuth, signature.altitude, points))

    points, rows = points[thinned(len(points))], _channel_rows(detail)
    # The last, log speed, keeps its level: a slow hand must show.
    table = motion.standardised(channels, rows, points, len(rows) - 1)
    return Features(points, ResidualSeries(table, len(rows) - len(_CARRIED), len(rows)), summary)


def _detail(signature: Signature) -> Detail:
    def varies(channel: Floats | None) -> bool:
        return channel is not None and kernels.motion.varies(channel, signature.contact)

    if signature.pressure is None and signature.contact.all():
        return Detail.POSITION
    if not varies(signature.pressure):
        return Detail.LIFTS
    has_tilt = varies(signature.altitude) and signature.azimuth is not None
    return Detail.TILT if has_tilt else Detail.PRESSURE
