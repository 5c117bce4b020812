"""Dynamic time warping, one anti-diagonal at a time.

With d(i, j) the Euclidean distance between point i of one sequence and point j of the other, and
w the diagonal weight, the accumulated cost is

    D(i, j) = min(D(i-1, j) + d(i, j), D(i, j-1) + d(i, j), D(i-1, j-1) + w d(i, j))

The cells of an anti-diagonal (equal i + j) do not depend on each other. With the second sequence
reversed they form one loop over consecutive memory, which the compiler vectorises. Nothing is
padded to the length of another sequence, so a single pair runs at full speed.

Several second sequences share one table, end to end, so that short ones fill whole anti-diagonals
too. A point at infinity follows each, and no path can cross it.

Points are float32, shape (channels, points), with at least LANES to spare after their end.
"""

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels.jit import kernel

Singles = NDArray[np.float32]

LANES = 16  # Each loop overruns to a multiple of this, which is cheaper than a scalar remainder.
_COST_FLOOR = 0.06  # Keeps a perfect match at one point from deciding a geometric mean.


@kernel
def accumulate(
    a: Singles,
    n: int,
    others_reversed: Singles,
    starts: Ints,
    channels: tuple[int, ...],
    diagonal_weight: float,
    table: Singles,
    distances: Floats,
) -> None:
    """distances[k] = D at the last cell of `a` against sequence k, over the sum of their lengths.

    `a` has n points; sequence k begins at starts[k]. D(i, j) is left in
    table[(i + j + 2) % rows, i + 1]: three rows give the distances, and n + m + 1 keep all that
    `backtrack` needs. Only the length of `channels` is used. It is part of a tuple's type, so the
    loop over channels is unrolled.
    """
    m = starts[len(distances)] - 1
    weight = np.float32(diagonal_weight)
    for column in range(table.shape[1]):
        table[0, column] = table[1, column] = np.inf
    table[0, 0] = 0
    # Unsigned indices avoid numba's test for negative ones, which prevents vectorising.
    zero, one, rows = np.uint64(0), np.uint64(1), np.uint64(len(table))
    row_before_last, last_row, row = zero, one, one + one
    entered = unfinished = len(distances) - 1  # Reversed, the last sequence comes first.
    for diagonal in range(n + m - 1):
        first, stop = max(0, diagonal - m + 1), min(n, diagonal + 1)
        first_i, first_j = np.uint64(first), np.uint64(m - 1 - diagonal + first)
        for lane in range(np.uint64((stop - first + LANES - 1) // LANES * LANES)):
            i, j = first_i + lane, first_j + lane
            squares = np.float32(0)
            for channel in range(len(channels)):
                difference = a[channel, i] - others_reversed[channel, j]
                squares += difference * difference
            cost = np.sqrt(squares)
            up, left = table[last_row, i], table[last_row, i + one]
            via_side = (up if up < left else left) + cost
            via_diagonal = table[row_before_last, i] + weight * cost
            table[row, i + one] = via_diagonal if via_diagonal < via_side else via_side
        table[row, zero] = table[row, np.uint64(stop + 1)] = np.inf
        if entered > 0 and m - 1 - diagonal == starts[entered]:
            table[row, zero] = 0  # D(-1, -1) of the next sequence.
            entered -= 1
        if m + n - 2 - diagonal == starts[unfinished]:
            length = starts[unfinished + 1] - starts[unfinished] - 1
            distances[unfinished] = table[row, n] / (n + length)
            unfinished -= 1
        row_before_last, last_row, row = last_row, row, (row + one if row + one < rows else zero)


@kernel
def backtrack(table: Singles, n: int, m: int, diagonal_weight: float) -> Ints:
    """The cheapest path through a table that `accumulate` kept whole, as (2, steps) indices."""
    path = np.empty((2, n + m - 1), np.int64)
    i, j = n - 1, m - 1
    step = n + m - 1
    while True:
        step -= 1
        path[0, step], path[1, step] = i, j
        if i == 0 and j == 0:
            return path[:, step:]
        if i == 0:
            j -= 1
        elif j == 0:
            i -= 1
        else:
            via_diagonal, up, left = table[i + j, i], table[i + j + 1, i], table[i + j + 1, i + 1]
            via_side, total = min(up, left), table[i + j + 2, i + 1]
            # d(i, j) is not stored. Solving D for it gives the true value for the step that
            # was taken, and less for any other.
            if (total - via_diagonal) / diagonal_weight >= total - via_side:
                i, j = i - 1, j - 1
            elif up <= left:
                i -= 1
            else:
                j -= 1


@kernel
def read_path(
    table: Singles, a: Singles, b: Singles, warped: int, diagonal_weight: float, out: Floats
) -> None:
    """Fill `out` with each channel's mean absolute residual along the cheapest path.

    Its last two places get the geometric mean of the costs, and the share of steps that are not
    diagonal. Here `a` and `b` are (points, channels), and the first `warped` channels made `table`.
    """
    path = backtrack(table, len(a), len(b), diagonal_weight)
    steps, channels = path.shape[1], a.shape[1]
    for channel in range(channels):
        out[channel] = 0
    log_costs = weights = sideways = 0.0
    for step in range(steps):
        i, j, weight = path[0, step], path[1, step], diagonal_weight
        if step > 0 and (i == path[0, step - 1] or j == path[1, step - 1]):
            weight = 1.0
            sideways += 1
        squares = 0.0
        for channel in range(warped):
            squares += (a[i, channel] - b[j, channel]) ** 2
        for channel in range(channels):
            out[channel] += weight * abs(a[i, channel] - b[j, channel])
        log_costs += weight * np.log(np.sqrt(squares) + _COST_FLOOR)
        weights += weight
    for channel in range(channels):
        out[channel] /= weights
    out[channels] = np.exp(log_costs / weights) - _COST_FLOOR
    out[channels + 1] = sideways / steps
