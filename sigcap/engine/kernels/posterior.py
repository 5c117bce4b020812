"""The forward-backward pass of one signature, over a band of the trellis. Notation as in `hmm`.

Forward, alpha_t(j) = P(points 0..t, state j at t):

    alpha_t(j) = [alpha_{t-1}(j) (1 - a_j) + alpha_{t-1}(j-1) a_{j-1}] b_j(t)
               = [stayed_t(j) + entered_t(j)] b_j(t)

Backward, beta_t(j) = P(points t+1..T-1 | state j at t):

    beta_t(j) = (1 - a_j) b_j(t+1) beta_{t+1}(j) + a_j b_{j+1}(t+1) beta_{t+1}(j+1)

The state posterior is gamma_t(j) = alpha_t(j) beta_t(j) / P(all points). beta is never stored.
With `stayed` and `entered` normalised to sum to 1, substituting it gives a recursion on gamma
alone, which needs no densities and no scaling:

    gamma_t(j) = gamma_{t+1}(j) stayed_{t+1}(j) + gamma_{t+1}(j+1) entered_{t+1}(j+1)

The band. Cells are indexed by state j and lag t - j, the number of self-transitions so far.
Staying adds 1 to the lag and advancing keeps it, so the cells that a complete path can visit
form a rectangle of N states by T - N + 1 lags. gamma is negligible in most of it, so state j is
evaluated only for band[j, 0] <= lag < band[j, 1].

Storage. `cells`, shape (CELL_ROWS, columns), has a column for each cell of the band, state after
state; state j begins at columns[j]. So densities and sums run along the points and vectorise.
Indices are unsigned where numba's test for negative ones would prevent that.
"""

import math

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.mixture import exp2, log_gaussian, mixture_of

Moments = tuple[float, float, float, float, float]  # Sums of 1, x, y, x^2 and y^2.

LANES = 8  # Runs are padded to whole vectors, so the points need this many spare at their end.
PRUNING_BITS = 120  # A cell stays in the band while its gamma is above 2 ** -PRUNING_BITS.
_MIN_GAMMA = 2.0**-PRUNING_BITS
_MAX_EDGE_GAMMA = 1e-12  # With more at the band's edge, pruning could change the result.
_GROWTH_POINTS = 3  # How far an edge moves out when no cell at that edge could be pruned.
_SCALE_BITS = 180
_SCALE = 2.0**_SCALE_BITS
# The rows of `cells`. Rows 0 to 3 hold each Gaussian's weighted density, and _DENSITY their sum.
_DENSITY, _STAYED, _ENTERED, _GAMMA = 4, 5, 6, 7
CELL_ROWS = 8


@kernel
def column_starts(band: Ints) -> Ints:
    """Shape (N + 1,): the column of `cells` where each state begins, then the number of columns."""
    columns = np.empty(len(band) + 1, np.int64)
    columns[0] = 0
    for state in range(len(band)):
        vectors = (band[state, 1] - band[state, 0] + LANES - 1) // LANES
        columns[state + 1] = columns[state] + vectors * LANES
    return columns


@kernel
def emissions(
    gaussians: Floats, x: Floats, y: Floats, band: Ints, columns: Ints, cells: Floats
) -> None:
    """Write b_j(t), and each Gaussian's part of it, into every cell of the band."""
    for state in range(len(band)):
        first, second, third, fourth = mixture_of(gaussians, state)
        point, column = np.uint64(state + band[state, 0]), np.uint64(columns[state])
        for step in range(np.uint64(columns[state + 1] - columns[state])):
            t, c = point + step, column + step
            a = exp2(log_gaussian(first, x[t], y[t]))
            b = exp2(log_gaussian(second, x[t], y[t]))
            d = exp2(log_gaussian(third, x[t], y[t]))
            e = exp2(log_gaussian(fourth, x[t], y[t]))
            cells[0, c], cells[1, c], cells[2, c], cells[3, c] = a, b, d, e
            cells[_DENSITY, c] = a + b + d + e


@kernel
def forward(advance: Floats, band: Ints, columns: Ints, cells: Floats) -> float:
    """The alpha recursion. Write each cell's `stayed` and `entered`; return the log2 likelihood.

    Each alpha is held as alpha * _SCALE ** power, with its own power, so no path is lost to
    underflow. alphas[lag] holds the previous state's value until this state overwrites it.
    """
    lags = band[-1, 1]
    alphas, powers = np.empty(lags), np.empty(lags, np.int64)
    alphas[0], powers[0] = 1.0, 0
    enter, previous_stop = 1.0, np.uint64(1)
    for state in range(len(band)):
        first, stop = np.uint64(band[state, 0]), np.uint64(band[state, 1])
        shift = np.uint64(columns[state]) - first
        stay, alpha, power = 1 - advance[state], 0.0, powers[first]
        for lag in range(first, stop):
            stayed, entered = alpha * stay, 0.0
            if lag < previous_stop:
                entered = alphas[lag] * enter
                if powers[lag] > power:
                    stayed *= exp2(_SCALE_BITS * (power - powers[lag]))
                    power = powers[lag]
                elif powers[lag] < power:
                    entered *= exp2(_SCALE_BITS * (powers[lag] - power))
            cells[_STAYED, shift + lag], cells[_ENTERED, shift + lag] = stayed, entered
            alpha = (stayed + entered) * cells[_DENSITY, shift + lag]
            while not 1 / _SCALE < alpha < _SCALE and 0 < alpha < math.inf:
                alpha, power = (
                    (alpha / _SCALE, power + 1) if alpha > 1 else (alpha * _SCALE, power - 1)
                )
            alphas[lag], powers[lag] = alpha, power
        enter, previous_stop = advance[state], stop
    return math.log2(alphas[-1]) + _SCALE_BITS * float(powers[-1])


@kernel
def backward(band: Ints, columns: Ints, cells: Floats) -> None:
    """The gamma recursion, from gamma = 1 in the last cell. Normalises `stayed` and `entered`."""
    for column in range(columns[-1]):
        total = cells[_STAYED, column] + cells[_ENTERED, column]
        cells[_STAYED, column] /= total
        cells[_ENTERED, column] /= total
    leaving = np.zeros(band[-1, 1])  # By lag: the posterior of moving on to the next state.
    leaving[-1] = 1.0
    for state in range(len(band) - 1, -1, -1):
        first, column, count = band[state, 0], columns[state], band[state, 1] - band[state, 0]
        staying = 0.0
        for step in range(count - 1, -1, -1):
            lag, c = np.uint64(first + step), np.uint64(column + step)
            gamma = staying + leaving[lag]
            cells[_GAMMA, c] = gamma
            leaving[lag] = gamma * cells[_ENTERED, c]
            staying = gamma * cells[_STAYED, c]


@kernel
def band_is_wide_enough(band: Ints, columns: Ints, cells: Floats) -> bool:
    """Whether gamma is negligible at every edge of the band that is not an edge of the trellis."""
    for state in range(len(band)):
        first, stop = band[state, 0], band[state, 1]
        if first > 0 and cells[_GAMMA, columns[state]] > _MAX_EDGE_GAMMA:
            return False
        if (
            stop < band[-1, 1]
            and cells[_GAMMA, columns[state] + stop - first - 1] > _MAX_EDGE_GAMMA
        ):
            return False
    return True


@kernel
def accumulate_moments(
    x: Floats, y: Floats, band: Ints, columns: Ints, cells: Floats, sums: Floats
) -> None:
    """Add each point to sums[state, Gaussian], weighted by gamma times its share of b_j(t)."""
    for state in range(len(band)):
        point, column = np.uint64(state + band[state, 0]), np.uint64(columns[state])
        count = np.uint64(band[state, 1] - band[state, 0])
        first = second = third = fourth = (0.0, 0.0, 0.0, 0.0, 0.0)
        for step in range(np.uint64(columns[state + 1] - columns[state])):
            t, c = point + step, column + step
            gamma = cells[_GAMMA, c]
            # Dropping negligible weights also keeps slow subnormal numbers out of the sums.
            kept = gamma if (step < count) & (gamma > 1e-30) else 0.0
            weight = kept / cells[_DENSITY, c]
            first = _add_point(first, weight * cells[0, c], x[t], y[t])
            second = _add_point(second, weight * cells[1, c], x[t], y[t])
            third = _add_point(third, weight * cells[2, c], x[t], y[t])
            fourth = _add_point(fourth, weight * cells[3, c], x[t], y[t])
        for i in range(5):
            sums[state, 0, i] += first[i]
            sums[state, 1, i] += second[i]
            sums[state, 2, i] += third[i]
            sums[state, 3, i] += fourth[i]


@kernel
def update_band(band: Ints, columns: Ints, cells: Floats) -> None:
    """For the next iteration, narrow the band where gamma is negligible and widen it elsewhere."""
    lags = band[-1, 1]
    for state in range(len(band)):
        first, stop = band[state, 0], band[state, 1]
        shift = columns[state] - first
        low, high = first, stop
        while low < high - 1 and cells[_GAMMA, shift + low] < _MIN_GAMMA:
            low += 1
        while high > low + 1 and cells[_GAMMA, shift + high - 1] < _MIN_GAMMA:
            high -= 1
        band[state, 0] = low - 1 if low > first else max(first - _GROWTH_POINTS, 0)
        band[state, 1] = high + 1 if high < stop else min(stop + _GROWTH_POINTS, lags)
    # Neither edge may fall as j rises, or there would be cells that no path can reach or leave.
    for state in range(1, len(band)):
        band[state, 0] = max(band[state, 0], band[state - 1, 0])
        band[-state - 1, 1] = min(band[-state - 1, 1], band[-state, 1])


@kernel
def _add_point(sums: Moments, weight: float, x: float, y: float) -> Moments:
    count, sum_x, sum_y, sum_xx, sum_yy = sums
    wx, wy = weight * x, weight * y
    return count + weight, sum_x + wx, sum_y + wy, sum_xx + wx * x, sum_yy + wy * y
