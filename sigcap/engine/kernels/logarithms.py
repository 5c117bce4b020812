"""exp2 and log2 of a vector, as short polynomials that are good to single precision."""

from collections.abc import Callable

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.vectors import Vector, exponent_of, filled, greatest, ldexp, rounded

LOG_ZERO = -1e30  # Stands for log 0, but stays finite in subtraction.
# The least probability. It is added to products, so that none is a subnormal number, with which
# some processors are a hundred times slower.
_TINY_BITS = -123
TINY = 2.0**_TINY_BITS


def _chebyshev_polynomial(function: Callable[[Floats], Floats], degree: int) -> tuple[float, ...]:
    """The coefficients, highest first, of a polynomial close to `function` from -0.5 to 0.5."""
    nodes = np.cos((np.arange(degree + 1) + 0.5) * np.pi / (degree + 1)) / 2
    return tuple(np.linalg.solve(np.vander(nodes), function(nodes)).tolist())


_EXP2_SERIES = _chebyshev_polynomial(np.exp2, 5)
_LOG2_SERIES = _chebyshev_polynomial(lambda offset: np.log2(1.5 + offset), 7)


@kernel
def exp2(power: Vector) -> Vector:
    """2 ** power, and never less than TINY."""
    power = greatest(power, _TINY_BITS)
    whole = rounded(power)
    return ldexp(_polynomial(_EXP2_SERIES, power - whole), whole)


@kernel
def log2(value: Vector) -> Vector:
    exponent = exponent_of(value)
    return exponent + _polynomial(_LOG2_SERIES, ldexp(value, 0 - exponent) - 1.5)


@kernel
def _polynomial(coefficients: tuple[float, ...], x: Vector) -> Vector:
    value = filled(coefficients[0])
    for coefficient in coefficients[1:]:
        value = value * x + coefficient
    return value
