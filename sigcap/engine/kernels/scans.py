"""Recursions that run along the lanes of a vector, and on from one vector to the next.

Each lane depends on the one before it, and the first on the last lane of `before`. A parallel
prefix scan (Hillis and Steele) does all sixteen in four steps: each lane takes in the lane 1 back,
then 2, 4 and 8 back. Both functions return out[k - 1] and out[k].
"""

from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.logarithms import LOG_ZERO, TINY
from sigcap.engine.kernels.vectors import Vector, filled, greatest, last, window


@kernel
def running_maxima(before: Vector, joining: Vector, gains: Vector) -> tuple[Vector, Vector]:
    """out[k] = max(out[k - 1], joining[k]) + gains[k]. All are logarithms."""
    none, level, out = filled(LOG_ZERO), filled(0), joining + gains
    gains, out = _max_step(gains, out, window(level, gains, 15), window(none, out, 15))
    gains, out = _max_step(gains, out, window(level, gains, 14), window(none, out, 14))
    gains, out = _max_step(gains, out, window(level, gains, 12), window(none, out, 12))
    gains, out = _max_step(gains, out, window(level, gains, 8), window(none, out, 8))
    out = greatest(last(before) + gains, out)
    return window(before, out, 15), out


@kernel
def running_sums(before: Vector, factors: Vector, terms: Vector) -> tuple[Vector, Vector]:
    """out[k] = out[k - 1] * factors[k] + terms[k]. The factors are probabilities."""
    zero, one, out = filled(0), filled(1), terms
    factors, out = _sum_step(factors, out, window(one, factors, 15), window(zero, out, 15))
    factors, out = _sum_step(factors, out, window(one, factors, 14), window(zero, out, 14))
    factors, out = _sum_step(factors, out, window(one, factors, 12), window(zero, out, 12))
    factors, out = _sum_step(factors, out, window(one, factors, 8), window(zero, out, 8))
    out = last(before) * factors + out
    return window(before, out, 15), out


@kernel
def _max_step(
    gains: Vector, out: Vector, earlier_gains: Vector, earlier_out: Vector
) -> tuple[Vector, Vector]:
    return earlier_gains + gains, greatest(earlier_out + gains, out)


@kernel
def _sum_step(
    factors: Vector, out: Vector, earlier_factors: Vector, earlier_out: Vector
) -> tuple[Vector, Vector]:
    return earlier_factors * factors + TINY, earlier_out * factors + out
