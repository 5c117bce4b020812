"""Dynamic time warping, one anti-diagonal at a time.

The cells of an anti-diagonal do not depend on each other, so with the second sequence reversed
they form one plain loop over consecutive memory, which the compiler turns into SIMD lanes. Any
single pair runs at full speed: nothing is padded to the length of another sequence.

A sequence is float32, (channels, length + LANES), with zeros after its end.
"""

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Ints
from sigcap.engine.kernels.jit import kernel

Singles = NDArray[np.float32]

LANES = 16  # Each loop overruns to a multiple of this, which is cheaper than a scalar remainder.


@kernel
def accumulate(
    a: Singles,
    b_reversed: Singles,
    channels: tuple[int, ...],
    diagonal_weight: float,
    table: Singles,
) -> float:
    """The least total Euclidean cost of aligning two sequences.

    A step (1, 1) pays its cell's cost `diagonal_weight` times, a step (1, 0) or (0, 1) once.
    The total up to cell (i, j) is left in table[(i + j + 2) % rows, i + 1]: three rows give the
    distance, and n + m + 1 keep all that `backtrack` needs. `channels` counts by its length
    alone, which is part of a tuple's type, so the loop over channels is unrolled.
    """
    n, m = a.shape[1] - LANES, b_reversed.shape[1] - LANES
    weight = np.float32(diagonal_weight)
    table[:2] = np.inf
    table[0, 0] = 0
    before, last, row = np.uint64(0), np.uint64(1), np.uint64(2)
    one = np.uint64(1)  # Unsigned indices spare the test for negative ones, which stops SIMD.
    for diagonal in range(n + m - 1):
        first, stop = max(0, diagonal - m + 1), min(n, diagonal + 1)
        first_i, first_j = np.uint64(first), np.uint64(m - 1 - diagonal + first)
        for lane in range(np.uint64((stop - first + LANES - 1) // LANES * LANES)):
            i, j = first_i + lane, first_j + lane
            squares = np.float32(0)
            for channel in range(len(channels)):
                difference = a[channel, i] - b_reversed[channel, j]
                squares += difference * difference
            cost = np.sqrt(squares)
            up, left = table[last, i], table[last, i + one]
            straight = (up if up < left else left) + cost
            slanted = table[before, i] + weight * cost
            table[row, i + one] = slanted if slanted < straight else straight
        table[row, 0] = table[row, stop + 1] = np.inf
        before, last, row = last, row, (row + one if row + one < len(table) else np.uint64(0))
    return float(table[last, n])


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
