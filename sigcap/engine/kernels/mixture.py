"""The emission density b_j(t): a mixture of four diagonal Gaussians, along a run of points.

`gaussians` has shape (N, 4, 5). Each row is (log_peak, mean x, mean y, precision x, precision y),
where log_peak = log2(weight / (2 pi sqrt(variance x * variance y))) and a precision is
1 / (2 ln 2 * variance), so that

    log2(weight * density) = log_peak - precision x * dx^2 - precision y * dy^2

The library's exp and log would stop these loops from vectorising, so both are short polynomials,
good to 1e-11.
"""

import math
from collections.abc import Callable

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.kernels.jit import kernel

Gaussian = tuple[float, float, float, float, float]

_MIN_EXPONENT = -800.0


def _chebyshev_polynomial(
    function: Callable[[Floats], Floats], low: float, high: float, degree: int
) -> tuple[float, ...]:
    """The coefficients, highest first, of the polynomial through `function` at Chebyshev nodes."""
    angles = (np.arange(degree + 1) + 0.5) * np.pi / (degree + 1)
    nodes = low + (high - low) * (1 + np.cos(angles)) / 2
    return tuple(np.linalg.solve(np.vander(nodes), function(nodes)).tolist())


_EXP2_SERIES = _chebyshev_polynomial(np.exp2, -0.5, 0.5, 8)
# log2(v / 2) = r * f(r^2), where r = (v - 2) / (v + 2).
_LOG2_SERIES = _chebyshev_polynomial(
    lambda r2: 2 * np.arctanh(r2**0.5) / r2**0.5 / math.log(2), 0, 1 / 9, 6
)


@kernel
def exp2(power: float) -> float:
    """2 ** power, and never less than 2 ** -800."""
    power = power if power > _MIN_EXPONENT else _MIN_EXPONENT
    whole = np.rint(power)
    value = _EXP2_SERIES[0]
    for coefficient in _EXP2_SERIES[1:]:
        value = value * (power - whole) + coefficient
    # Adding 2 ** 52 leaves the biased exponent in the low bits; the shift gives 2 ** whole.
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
    """max(a, b), as a plain comparison that vectorises."""
    return a if a > b else b


@kernel
def _descending(a: float, b: float) -> tuple[float, float]:
    return (a if a > b else b), (a if a < b else b)


@kernel
def log_gaussian(gaussian: Gaussian, x: float, y: float) -> float:
    """log2 of one Gaussian's weighted density at a point."""
    log_peak, mean_x, mean_y, precision_x, precision_y = gaussian
    return log_peak - precision_x * (x - mean_x) ** 2 - precision_y * (y - mean_y) ** 2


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
    """out[t] = log2 b_state(t), by log-sum-exp, so that distant points do not underflow."""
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
