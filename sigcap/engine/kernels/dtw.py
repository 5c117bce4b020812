"""Dynamic time warping, one anti-diagonal at a time.

The cells of an anti-diagonal do not depend on each other, so with the second sequence reversed
they form one plain loop over consecutive memory, which the compiler turns into SIMD lanes. Any
single pair runs at full speed: nothing is padded to the length of another sequence.

Several second sequences share one table, end to end, with a point at infinity between each two,
which no path can cross. So short ones fill whole anti-diagonals too.

Points are float32, a row for each channel, with at least LANES to spare after their end.
"""

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels.jit import kernel

Singles = NDArray[np.float32]

LANES = 16  # Each loop overruns to a multiple of this, which is cheaper than a scalar remainder.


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
    """distances[k] = the least Euclidean cost of aligning `a` with sequence k, over their lengths.

    `a` has n points; sequence k begins at starts[k]. A step (1, 1) pays its cell's cost
    `diagonal_weight` times, a step (1, 0) or (0, 1) once. The total up to cell (i, j) is left in
    table[(i + j + 2) % rows, i + 1]: three rows give the distances, and n + m + 1 keep all that
    `backtrack` needs. `channels` counts by its length alone, which is part of a tuple's type, so
    the loop over channels is unrolled.
    """
    m = starts[len(distances)] - 1
    weight = np.float32(diagonal_weight)
    for column in range(table.shape[1]):
        table[0, column] = table[1, column] = np.inf
    table[0, 0] = 0
    # Unsigned indices spare the test for negative ones, which stops SIMD.
    zero, one, rows = np.uint64(0), np.uint64(1), np.uint64(len(table))
    before, last, row = zero, one, one + one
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
            up, left = table[last, i], table[last, i + one]
            straight = (up if up < left else left) + cost
            slanted = table[before, i] + weight * cost
            table[row, i + one] = slanted if slanted < straight else straight
        table[row, zero] = table[row, np.uint64(stop + 1)] = np.inf
        if entered > 0 and m - 1 - diagonal == starts[entered]:
            table[row, zero] = 0  # The corner from which the next sequence's paths set out.
            entered -= 1
        if m + n - 2 - diagonal == starts[unfinished]:
            length = starts[unfinished + 1] - starts[unfinished] - 1
            distances[unfinished] = table[row, n] / (n + length)
            unfinished -= 1
        before, last, row = last, row, (row + one if row + one < rows else zero)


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
            slanted, up, left = table[i + j, i], table[i + j + 1, i], table[i + j + 1, i + 1]
            straight, total = min(up, left), table[i + j + 2, i + 1]
            # The step taken implies the cell's true cost, and any dearer step implies less.
            if (total - slanted) / diagonal_weight >= total - straight:
                i, j = i - 1, j - 1
            elif up <= left:
                i -= 1
            else:
                j -= 1
