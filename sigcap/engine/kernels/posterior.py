"""The forward-backward pass. Notation as in `hmm`, `trellis` and `viterbi`.

Forward, alpha_t(j) = P(points 0..t, state j at t):

    alpha_t(j) = [alpha_{t-1}(j) (1 - a_j) + alpha_{t-1}(j-1) a_{j-1}] b_j(t)

alpha spans thousands of bits, so it is held as 2^delta * paths. delta is for the best point at
which to have entered the state, by Viterbi's step from log2 alpha of the state before. `paths` is
the sum over all such points relative to that one, between 1 and their number. With m the margin:

    paths_t = paths_{t-1} stay_t + enter_t,  stay = 2^min(-m, 0),  enter = 2^min(m, 0)

Backward, the state posterior is gamma_t(j) = P(state j at t | all points). The two terms of `paths`
say how much of it stayed into the cell and how much entered, so with g = gamma / paths:

    g_t(j) = g_{t+1}(j) stay_{t+1}(j) + g_{t+1}(j+1) enter_{t+1}(j+1) / paths_t(j)
"""

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels import trellis
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.logarithms import TINY, exp2, log2
from sigcap.engine.kernels.mixture import GAUSSIANS
from sigcap.engine.kernels.scans import running_sums
from sigcap.engine.kernels.vectors import (
    LANES,
    Singles,
    Vector,
    aligned,
    filled,
    flipped,
    full,
    if_below,
    least,
    load,
    store,
    summed,
)
from sigcap.engine.kernels.viterbi import advance_deltas, first_deltas

_LEAST_WEIGHT = 1e-18  # As TINY, with room for the squares that it is multiplied by.


@kernel
def to_gammas(transitions: Singles, bands: Ints, cells: Singles) -> float:
    """Replace each cell's log2 b_j(t) by its gamma. Returns the log2 likelihood."""
    stays, enters = aligned(len(cells)), aligned(len(cells))
    log_likelihood = _forward(transitions, bands, cells, stays, enters)
    _backward(bands, cells, stays, enters)
    return log_likelihood


@kernel
def _forward(
    transitions: Singles, bands: Ints, cells: Singles, stays: Singles, enters: Singles
) -> float:
    """Leave 1 / paths in each cell, and write its `stay` and `enter`."""
    log_alphas, cell = first_deltas(bands), 0
    for state in range(bands.shape[1]):
        stop = advance_deltas(transitions, bands, state, log_alphas, cells, cell)
        for at in range(cell, stop, LANES):
            margin = load(cells, at)
            worse = exp2(least(margin, 0 - margin))
            store(stays, at, if_below(margin, 0, 1, worse))
            store(enters, at, if_below(margin, 0, worse, 1))
        for k in range(len(bands)):
            paths, row = filled(0), k * log_alphas.shape[1]
            for lag in trellis.vectors_of(bands, k, state):
                _, paths = running_sums(paths, load(stays, cell), load(enters, cell))
                store(log_alphas, row + lag, load(log_alphas, row + lag) + log2(paths))
                store(cells, cell, 1 / paths)
                cell += LANES
    total = 0.0
    for k in range(len(bands)):
        total += log_alphas[k, bands[k, -1, 1] - 1]
    return total


@kernel
def _backward(bands: Ints, cells: Singles, stays: Singles, enters: Singles) -> None:
    """Turn each cell's 1 / paths into gamma. The scan's lanes are flipped, to run backwards."""
    leaving, cell = trellis.by_lag(bands, 0.0), len(cells)  # The posterior of moving on there.
    for k in range(len(bands)):
        leaving[k, bands[k, -1, 1] - 1] = 1.0
    for state in range(bands.shape[1] - 1, -1, -1):
        for k in range(len(bands) - 1, -1, -1):
            first, stop = trellis.edges(bands, k, state)
            later, row = filled(0), k * leaving.shape[1]
            for lag in range(stop - LANES, first - 1, -LANES):
                cell -= LANES
                per_path, stay = load(cells, cell), flipped(load(stays, cell))
                left = flipped(load(leaving, row + lag) * per_path + TINY)
                stayed, later = running_sums(later, stay, left * stay + TINY)
                g = flipped(left + stayed)
                store(leaving, row + lag, g * load(enters, cell) + TINY)
                store(cells, cell, g / per_path)


@kernel
def accumulate_moments(
    gaussians: Singles,
    x: Singles,
    y: Singles,
    starts: Ints,
    bands: Ints,
    gammas: Singles,
    shares: Singles,
    moments: Floats,
) -> None:
    """Add each point to moments[state, Gaussian], weighted by gamma times its share of b_j(t)."""
    by_lane, cell = full(GAUSSIANS * 5 * LANES, 0.0), 0
    for state in range(bands.shape[1]):
        for k in range(len(bands)):
            for lag in trellis.vectors_of(bands, k, state):
                t, gamma = starts[k] + state + lag, load(gammas, cell)
                xs, ys = load(x, t), load(y, t)
                for m in range(GAUSSIANS):
                    weight = gamma * load(shares, cell * GAUSSIANS + m * LANES) + _LEAST_WEIGHT
                    dx, dy = xs - gaussians[state, m, 1], ys - gaussians[state, m, 2]
                    _add_points(by_lane, m * 5 * LANES, weight, dx, dy)
                cell += LANES
        for m in range(GAUSSIANS):
            for index in range(5):
                at = (m * 5 + index) * LANES
                moments[state, m, index] += summed(load(by_lane, at))
                store(by_lane, at, filled(0))


@kernel
def _add_points(moments: Singles, at: int, weight: Vector, dx: Vector, dy: Vector) -> None:
    terms = weight, weight * dx, weight * dy, weight * dx * dx, weight * dy * dy
    for index, term in enumerate(terms):
        store(moments, at + index * LANES, load(moments, at + index * LANES) + term)
