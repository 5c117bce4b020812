"""How the trellis is indexed and stored. Notation as in `hmm`.

A signature's cells are indexed by state j and lag t - j, the number of self-transitions so far.
Staying adds 1 to the lag and advancing keeps it, so the cells that a complete path can visit form
a rectangle of N states by T - N + 1 lags. Most of it is very unlikely, so signature k's state j
is evaluated only for bands[k, j, 0] <= lag < bands[k, j, 1]. Neither edge falls as j rises.

A vector holds the cells of LANES consecutive lags, and the bands are rounded out to whole vectors.
An array of cells goes by state, then signature, then lag. The recursions go in the same order, so
that the processor can work on one signature while it waits for a result in another.
"""

import numpy as np

from sigcap.arrays import Ints
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.vectors import LANES, Singles, full


@kernel
def whole_band(states: int, points: int) -> Ints:
    """The bands of one signature, unpruned. With fewer points than states, each has a state."""
    bands = np.zeros((1, min(states, points), 2), np.int64)
    for state in range(bands.shape[1]):
        bands[0, state, 1] = points - bands.shape[1] + 1
    return bands


@kernel
def edges(bands: Ints, k: int, state: int) -> tuple[int, int]:
    """The first lag that is evaluated, and the one after the last."""
    return bands[k, state, 0] & -LANES, (bands[k, state, 1] + LANES - 1) & -LANES


@kernel
def vectors_of(bands: Ints, k: int, state: int) -> range:
    """The lags at which a state's vectors begin."""
    first, stop = edges(bands, k, state)
    return range(first, stop, LANES)


@kernel
def cell_count(bands: Ints) -> int:
    count = 0
    for k in range(len(bands)):
        for state in range(bands.shape[1]):
            first, stop = edges(bands, k, state)
            count += stop - first
    return count


@kernel
def by_lag(bands: Ints, value: float) -> Singles:
    """Shape (K, lags), filled with `value`: room for one state's results, to pass to the next."""
    width = 0
    for k in range(len(bands)):
        width = max(width, edges(bands, k, -1)[1])
    return full(len(bands) * width, value).reshape(len(bands), width)
