"""The Viterbi algorithm for the left-to-right model. Notation as in `hmm` and `posterior`.

delta_t(j) is the log2 probability of the best path that is in state j at point t:

    delta_t(j) = max(delta_{t-1}(j) + log2(1 - a_j), delta_{t-1}(j-1) + log2 a_{j-1}) + log2 b_j(t)

In place of a back-pointer, each cell keeps its margin: the second term of the max less the first.
Its sign gives the best path, and its size how much worse the other choice is.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.mixture import larger, log_densities, rough_log_densities
from sigcap.engine.kernels.posterior import PRUNING_BITS

_LOG_ZERO = -1e30  # Stands for log 0, but stays finite in subtraction and in single precision.


@kernel
def decode(
    gaussians: Floats, advance: Floats, x: Floats, y: Floats, starts: Ints, bands: Ints
) -> tuple[Ints, Floats]:
    """Each point's state on its signature's best path, and log2 b_j(t) in that state.

    Both have the shape of x. Signature k is searched within bands[k]; `bands` has shape (K, N, 2).
    """
    path, density = np.empty(len(x), np.int64), np.empty(len(x))
    for k in range(len(starts) - 1):
        start, stop = starts[k], starts[k + 1]
        margins = _entry_margins(
            gaussians, advance, x[start:stop], y[start:stop], bands[k], np.bool_(False)
        )
        lag = margins.shape[1] - 1
        for state in range(margins.shape[0] - 1, -1, -1):
            while lag > 0 and margins[state, lag] <= 0:
                lag -= 1
            entry = start + state + lag
            for t in range(entry, stop):
                path[t] = state
            log_densities(gaussians, state, x[entry:stop], y[entry:stop], density[entry:stop])
            stop = entry
    return path, density


@kernel
def find_band(gaussians: Floats, advance: Floats, x: Floats, y: Floats, band: Ints) -> None:
    """Set band[j] to the lags at which paths within PRUNING_BITS of the best one visit state j.

    It searches the whole trellis of one signature. Rough densities will do: PRUNING_BITS is
    generous, and the exact pass checks the band's edges.
    """
    for state in range(len(band)):
        band[state, 0], band[state, 1] = 0, len(x)
    # A plain True would be a literal type, for which numba compiles the kernel a second time.
    margins = _entry_margins(gaussians, advance, x, y, band, np.bool_(True))
    states, lags = margins.shape
    # By lag: the bits by which the best path that leaves the state there trails the best of all.
    leaving = np.empty(lags)
    first, stop = lags - 1, lags
    leaving[first] = 0.0
    for state in range(states - 1, -1, -1):
        staying = math.inf
        low, high = stop, 0
        for lag in range(stop - 1, -1, -1):
            deficit = min(staying, leaving[lag]) if lag >= first else staying
            if deficit <= PRUNING_BITS:
                low, high = lag, max(high, lag + 1)
            elif lag < first:
                break
            leaving[lag] = deficit + larger(-margins[state, lag], 0.0)
            staying = deficit + larger(margins[state, lag], 0.0)
        first, stop = low, high
        band[state, 0], band[state, 1] = first, stop


@kernel
def _entry_margins(
    gaussians: Floats, advance: Floats, x: Floats, y: Floats, band: Ints, rough: np.bool_
) -> NDArray[np.float32]:
    """The delta recursion. Returns by how many bits entering each cell beats staying into it.

    The result has shape (states, lags), and is filled within `band`. A signature with fewer points
    than states uses one state a point. `rough` selects `rough_log_densities`.
    """
    states = min(len(advance), len(x))
    lags = len(x) - states + 1
    margins = np.empty((states, lags), np.float32)
    delta, density = np.empty(lags), np.empty(lags)
    for step in range(lags):
        delta[step] = _LOG_ZERO if step else 0.0
    enter = 0.0
    for state in range(states):
        first, stop = band[state, 0], min(band[state, 1], lags)
        run = slice(state + first, state + stop)
        if rough:
            rough_log_densities(gaussians, state, x[run], y[run], density)
        else:
            log_densities(gaussians, state, x[run], y[run], density)
        stay = math.log2(1 - advance[state])
        for step in range(stop - first):
            density[step] += stay  # Added at every point; `enter` takes the last one off.
        # Less the cumulative sum of the densities, delta is a running maximum over the lag.
        total, stayed = 0.0, _LOG_ZERO
        for step in range(stop - first):
            lag = np.uint64(first + step)
            entered = delta[lag] + enter - total
            margins[state, lag] = entered - stayed
            stayed, total = larger(entered, stayed), total + density[step]
            delta[lag] = stayed + total
        enter = math.log2(advance[state]) - stay
    return margins
