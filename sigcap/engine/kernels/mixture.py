"""The emission density b_j(t): a mixture of four diagonal Gaussians. Notation as in `hmm`.

`gaussians` has shape (N, 4, 5). Each row is (log_peak, mean x, mean y, precision x, precision y),
where log_peak = log2(weight / (2 pi sqrt(variance x * variance y))) and a precision is
1 / (2 ln 2 * variance), so that

    log2(weight * density) = log_peak - precision x * dx^2 - precision y * dy^2
"""

from sigcap.arrays import Ints
from sigcap.engine.kernels import trellis
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.logarithms import exp2, log2
from sigcap.engine.kernels.vectors import LANES, Singles, Vector, aligned, greatest, load, store

GAUSSIANS = 4

ByGaussian = tuple[Vector, Vector, Vector, Vector]


@kernel
def emissions(
    gaussians: Singles, x: Singles, y: Singles, starts: Ints, bands: Ints, shares: Singles
) -> Singles:
    """Each cell's log2 b_j(t).

    Unless it is empty, `shares` gets the four Gaussians' parts of b_j(t), a vector of each in turn.
    """
    densities, cell = aligned(trellis.cell_count(bands)), 0
    for state in range(bands.shape[1]):
        for k in range(len(bands)):
            for lag in trellis.vectors_of(bands, k, state):
                t = starts[k] + state + lag
                density, parts = mixed(gaussians, state, load(x, t), load(y, t))
                store(densities, cell, density)
                if len(shares):
                    for m, part in enumerate(parts):
                        store(shares, cell * GAUSSIANS + m * LANES, part)
                cell += LANES
    return densities


@kernel
def rough_emissions(gaussians: Singles, x: Singles, y: Singles, bands: Ints) -> Singles:
    """One signature's `emissions` from the strongest Gaussian: far cheaper, at most 2 bits low."""
    densities, cell = aligned(trellis.cell_count(bands)), 0
    for state in range(bands.shape[1]):
        for lag in trellis.vectors_of(bands, 0, state):
            logs = _log_gaussians(gaussians, state, load(x, state + lag), load(y, state + lag))
            store(densities, cell, _strongest(logs))
            cell += LANES
    return densities


@kernel
def mixed(gaussians: Singles, state: int, x: Vector, y: Vector) -> tuple[Vector, ByGaussian]:
    """log2 b_j(t), and each Gaussian's share of it. Log-sum-exp keeps far points from underflow."""
    logs = _log_gaussians(gaussians, state, x, y)
    top = _strongest(logs)
    a, b = exp2(logs[0] - top), exp2(logs[1] - top)
    c, d = exp2(logs[2] - top), exp2(logs[3] - top)
    total = a + b + c + d
    return top + log2(total), (a / total, b / total, c / total, d / total)


@kernel
def _strongest(logs: ByGaussian) -> Vector:
    return greatest(greatest(logs[0], logs[1]), greatest(logs[2], logs[3]))


@kernel
def _log_gaussians(gaussians: Singles, state: int, x: Vector, y: Vector) -> ByGaussian:
    return (
        _log_gaussian(gaussians, state, 0, x, y),
        _log_gaussian(gaussians, state, 1, x, y),
        _log_gaussian(gaussians, state, 2, x, y),
        _log_gaussian(gaussians, state, 3, x, y),
    )


@kernel
def _log_gaussian(gaussians: Singles, state: int, m: int, x: Vector, y: Vector) -> Vector:
    dx, dy = x - gaussians[state, m, 1], y - gaussians[state, m, 2]
    log_peak = gaussians[state, m, 0]
    return log_peak - gaussians[state, m, 3] * dx * dx - gaussians[state, m, 4] * dy * dy
