"""The forward-backward pass of one signature, over a band of the trellis.

band[j] is the range of waits at which state j is live; wait w in state j is point j + w. The
work goes state by state, so that densities and sums run along the points and vectorise.
"""

import math

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.mixture import exp2, log_gaussian, mixture_of

Moments = tuple[float, float, float, float, float]  # Sums of 1, x, y, x^2 and y^2.

LANES = 8  # Runs are padded to whole vectors, so the points need this many spare at their end.
KEPT_BITS = 120  # A cell stays in the band while its posterior is above 2 ** -KEPT_BITS.
_KEPT = 2.0**-KEPT_BITS
_TELLING = 1e-12  # At the band's edge, a posterior above this could change the result.
_GROWTH = 3  # Points by which a band widens where it is kept right up to its edge.
_RANGE_BITS = 180
_HUGE = 2.0**_RANGE_BITS
# The rows of `cells`, after one for each Gaussian's density.
_DENSITY, _STAYED, _ENTERED, _POSTERIOR = 4, 5, 6, 7
CELL_ROWS = 8


@kernel
def lay_out(band: Ints) -> Ints:
    """The column of `cells` at which each state's run begins, then the number of columns."""
    columns = np.empty(len(band) + 1, np.int64)
    columns[0] = 0
    for state in range(len(band)):
        vectors = (band[state, 1] - band[state, 0] + LANES - 1) // LANES
        columns[state + 1] = columns[state] + vectors * LANES
    return columns


@kernel
def emit(gaussians: Floats, x: Floats, y: Floats, band: Ints, columns: Ints, cells: Floats) -> None:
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
    """Note in each cell the odds of having stayed or entered; return the log2 likelihood.

    A probability is a value times _HUGE ** power, so no path is ever lost to underflow.
    """
    waits = band[-1, 1]
    values, powers = np.empty(waits), np.empty(waits, np.int64)
    values[0], powers[0] = 1.0, 0
    enter, reachable = 1.0, np.uint64(1)
    for state in range(len(band)):
        first, stop = np.uint64(band[state, 0]), np.uint64(band[state, 1])
        shift = np.uint64(columns[state]) - first
        stay, value, power = 1 - advance[state], 0.0, powers[first]
        for wait in range(first, stop):
            stayed, entered = value * stay, 0.0
            if wait < reachable:
                entered = values[wait] * enter
                if powers[wait] > power:
                    stayed *= exp2(_RANGE_BITS * (power - powers[wait]))
                    power = powers[wait]
                elif powers[wait] < power:
                    entered *= exp2(_RANGE_BITS * (powers[wait] - power))
            cells[_STAYED, shift + wait], cells[_ENTERED, shift + wait] = stayed, entered
            value = (stayed + entered) * cells[_DENSITY, shift + wait]
            while not 1 / _HUGE < value < _HUGE and 0 < value < math.inf:
                value, power = (
                    (value / _HUGE, power + 1) if value > 1 else (value * _HUGE, power - 1)
                )
            values[wait], powers[wait] = value, power
        enter, reachable = advance[state], stop
    return math.log2(values[-1]) + _RANGE_BITS * float(powers[-1])


@kernel
def backward(band: Ints, columns: Ints, cells: Floats) -> None:
    """Pass the posterior back from the last cell, sharing it out by each cell's odds."""
    for column in range(columns[-1]):
        total = cells[_STAYED, column] + cells[_ENTERED, column]
        cells[_STAYED, column] /= total
        cells[_ENTERED, column] /= total
    leaving = np.zeros(band[-1, 1])
    leaving[-1] = 1.0
    for state in range(len(band) - 1, -1, -1):
        first, column, count = band[state, 0], columns[state], band[state, 1] - band[state, 0]
        staying = 0.0
        for step in range(count - 1, -1, -1):
            wait, c = np.uint64(first + step), np.uint64(column + step)
            posterior = staying + leaving[wait]
            cells[_POSTERIOR, c] = posterior
            leaving[wait] = posterior * cells[_ENTERED, c]
            staying = posterior * cells[_STAYED, c]


@kernel
def band_holds(band: Ints, columns: Ints, cells: Floats) -> bool:
    """Whether the posterior dies away before every edge that pruning has made."""
    for state in range(len(band)):
        first, stop = band[state, 0], band[state, 1]
        if first > 0 and cells[_POSTERIOR, columns[state]] > _TELLING:
            return False
        if stop < band[-1, 1] and cells[_POSTERIOR, columns[state] + stop - first - 1] > _TELLING:
            return False
    return True


@kernel
def _add(sums: Moments, weight: float, x: float, y: float) -> Moments:
    count, sum_x, sum_y, sum_xx, sum_yy = sums
    wx, wy = weight * x, weight * y
    return count + weight, sum_x + wx, sum_y + wy, sum_xx + wx * x, sum_yy + wy * y


@kernel
def gather(x: Floats, y: Floats, band: Ints, columns: Ints, cells: Floats, sums: Floats) -> None:
    """Add each Gaussian's posterior-weighted Moments to sums[state, Gaussian]."""
    for state in range(len(band)):
        point, column = np.uint64(state + band[state, 0]), np.uint64(columns[state])
        count = np.uint64(band[state, 1] - band[state, 0])
        first = second = third = fourth = (0.0, 0.0, 0.0, 0.0, 0.0)
        for step in range(np.uint64(columns[state + 1] - columns[state])):
            t, c = point + step, column + step
            posterior = cells[_POSTERIOR, c]
            # Dropping negligible weights also keeps slow subnormal numbers out of the sums.
            weight = (posterior if (step < count) & (posterior > 1e-30) else 0.0) / cells[
                _DENSITY, c
            ]
            first = _add(first, weight * cells[0, c], x[t], y[t])
            second = _add(second, weight * cells[1, c], x[t], y[t])
            third = _add(third, weight * cells[2, c], x[t], y[t])
            fourth = _add(fourth, weight * cells[3, c], x[t], y[t])
        for i in range(5):
            sums[state, 0, i] += first[i]
            sums[state, 1, i] += second[i]
            sums[state, 2, i] += third[i]
            sums[state, 3, i] += fourth[i]


@kernel
def follow(band: Ints, columns: Ints, cells: Floats) -> None:
    """Move the band with the posterior, ready for the next iteration."""
    waits = band[-1, 1]
    for state in range(len(band)):
        first, stop = band[state, 0], band[state, 1]
        shift = columns[state] - first
        low, high = first, stop
        while low < high - 1 and cells[_POSTERIOR, shift + low] < _KEPT:
            low += 1
        while high > low + 1 and cells[_POSTERIOR, shift + high - 1] < _KEPT:
            high -= 1
        band[state, 0] = low - 1 if low > first else max(first - _GROWTH, 0)
        band[state, 1] = high + 1 if high < stop else min(stop + _GROWTH, waits)
    # Neither edge may run backwards, or there would be cells that no path can reach or leave.
    for state in range(1, len(band)):
        band[state, 0] = max(band[state, 0], band[state - 1, 0])
        band[-state - 1, 1] = min(band[-state - 1, 1], band[-state, 1])
