"""The density of a state's four Gaussians along a run of points.

A Gaussian is the row (log2 of its weighted peak, mean x, mean y, sharpness in x, sharpness in y),
so that log2 density = peak - sharpness x * dx^2 - sharpness y * dy^2. The library's exp and log
would stop these loops from vectorising, so both are short series, good to 1e-11.
"""

import math
from collections.abc import Callable

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.kernels.jit import kernel

Gaussian = tuple[float, float, float, float, float]

_LEAST_POWER = -800.0


def _series(
    function: Callable[[Floats], Floats], low: float, high: float, degree: int
) -> tuple[float, ...]:
    """The coefficients, highest first, of the polynomial through `function` at Chebyshev nodes."""
    angles = (np.arange(degree + 1) + 0.5) * np.pi / (degree + 1)
    nodes = low + (high - low) * (1 + np.cos(angles)) / 2
    return tuple(np.linalg.solve(np.vander(nodes), function(nodes)).tolist())


_EXP2_SERIES = _series(np.exp2, -0.5, 0.5, 8)
# log2(v / 2) = r * f(r^2), where r = (v - 2) / (v + 2).
_LOG2_SERIES = _series(lambda r2: 2 * np.arctanh(r2**0.5) / r2**0.5 / math.log(2), 0, 1 / 9, 6)


@kernel
def exp2(power: float) -> float:
    """2 ** power, and never less than 2 ** -800."""
    power = power if power > _LEAST_POWER else _LEAST_POWER
    whole = np.rint(power)
    value = _EXP2_SERIES[0]
    for coefficient in _EXP2_SERIES[1:]:
        value = value * (power - whole) + coefficient
    # Adding 2 ** 52 leaves the biased exponent in the low bits, whence it is shifted into place.
    bits = np.float64(whole + (2.0**52 + 1023)).view(np.int64) << 52
    return value * np.int64(bits).view(np.float64)


@kernel
def _log2_from_1_to_4(value: float) -> float:
    ratio = (value - 2) / (value + 2)
    series = _LOG2_SERIES[0]
    for coefficient in _LOG2_SERIES[1:]:
        series = series * (ratio * ratio) + coefficient
    return 1 + ratio * series


@kernel
def larger(a: float, b: float) -> float:
    return a if a > b else b


@kernel
def _descending(a: float, b: float) -> tuple[float, float]:
    return (a if a > b else b), (a if a < b else b)


@kernel
def log_gaussian(gaussian: Gaussian, x: float, y: float) -> float:
    peak, mean_x, mean_y, sharp_x, sharp_y = gaussian
    return peak - sharp_x * (x - mean_x) ** 2 - sharp_y * (y - mean_y) ** 2


@kernel
def _gaussian(row: Floats) -> Gaussian:
    return row[0], row[1], row[2], row[3], row[4]


@kernel
def mixture_of(gaussians: Floats, state: int) -> tuple[Gaussian, Gaussian, Gaussian, Gaussian]:
    """A state's Gaussians as plain values, which a loop can keep in registers."""
    rows = gaussians[state]
    return _gaussian(rows[0]), _gaussian(rows[1]), _gaussian(rows[2]), _gaussian(rows[3])


@kernel
def log_densities(gaussians: Floats, state: int, x: Floats, y: Floats, out: Floats) -> None:
    """out[t] = log2 of the state's density at (x[t], y[t]), however far away that is."""
    first, second, third, fourth = mixture_of(gaussians, state)
    for t in range(len(x)):
        a, b = log_gaussian(first, x[t], y[t]), log_gaussian(second, x[t], y[t])
        c, d = log_gaussian(third, x[t], y[t]), log_gaussian(fourth, x[t], y[t])
        (a, b), (c, d) = _descending(a, b), _descending(c, d)
        top, c = _descending(a, c)
        total = 1 + exp2(b - top) + exp2(c - top) + exp2(d - top)
        out[t] = top + _log2_from_1_to_4(total)


@kernel
def rough_log_densities(gaussians: Floats, state: int, x: Floats, y: Floats, out: Floats) -> None:
    """As log_densities, from the strongest Gaussian alone: far cheaper, and at most 2 bits low."""
    first, second, third, fourth = mixture_of(gaussians, state)
    for t in range(len(x)):
        a = larger(log_gaussian(first, x[t], y[t]), log_gaussian(second, x[t], y[t]))
        b = larger(log_gaussian(third, x[t], y[t]), log_gaussian(fourth, x[t], y[t]))
        out[t] = larger(a, b)
