"""Finding the bands of the trellis, and keeping them up to date. Notation as in `trellis`."""

import math

import numpy as np

from sigcap.arrays import Bools, Ints
from sigcap.engine.kernels import trellis
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.mixture import rough_emissions
from sigcap.engine.kernels.vectors import LANES, Singles, below, load, marked_lanes
from sigcap.engine.kernels.viterbi import to_margins

# Far more cells are kept than count in a sum, since an iteration can move the model a long way.
_SEARCH_BITS = 400
_MIN_GAMMA = 2.0**-110
_MAX_EDGE_GAMMA = 1e-12  # With more at the band's edge, pruning could change the result.


@kernel
def find_band(
    gaussians: Singles, transitions: Singles, x: Singles, y: Singles, points: int, band: Ints
) -> None:
    """Set one signature's band to the cells that paths within _SEARCH_BITS of the best one visit.

    It searches the whole trellis. Rough densities will do: the pruning is generous, and the exact
    pass checks the band's edges.
    """
    whole = trellis.whole_band(len(band), points)
    margins = rough_emissions(gaussians, x, y, whole)
    to_margins(transitions, whole, margins)
    lags, width = whole[0, 0, 1], len(margins) // len(band)
    # By lag: the bits by which the best path that leaves the state there trails the best of all.
    leaving = np.empty(lags)
    first, stop = lags - 1, lags
    leaving[first] = 0.0
    for state in range(len(band) - 1, -1, -1):
        staying = math.inf
        low, high = stop, 0
        for lag in range(stop - 1, -1, -1):
            deficit = min(staying, leaving[lag]) if lag >= first else staying
            if deficit <= _SEARCH_BITS:
                low, high = lag, max(high, lag + 1)
            elif lag < first:
                break
            margin = margins[state * width + lag]
            leaving[lag], staying = deficit + max(-margin, 0.0), deficit + max(margin, 0.0)
        first, stop = low, high
        band[state, 0], band[state, 1] = first, stop


@kernel
def too_narrow(bands: Ints, gammas: Singles) -> Bools:
    """By signature, whether gamma counts at an edge of its band that is no edge of the trellis."""
    is_cut, cell = np.zeros(len(bands), np.bool_), 0
    for state in range(bands.shape[1]):
        for k in range(len(bands)):
            first, stop = trellis.edges(bands, k, state)
            is_cut[k] |= (first > 0) & (gammas[cell] > _MAX_EDGE_GAMMA)
            cell += stop - first
            is_cut[k] |= (stop < bands[k, -1, 1]) & (gammas[cell - 1] > _MAX_EDGE_GAMMA)
    return is_cut


@kernel
def update_bands(bands: Ints, gammas: Singles) -> None:
    """Keep the cells whose gamma is above _MIN_GAMMA, and one more each way, so bands can grow."""
    cell = 0
    for state in range(bands.shape[1]):
        for k in range(len(bands)):
            lags = bands[k, -1, 1]
            low, high = lags, 0
            for lag in trellis.vectors_of(bands, k, state):
                first, stop = marked_lanes(below(_MIN_GAMMA, load(gammas, cell)))
                low = min(low, lag + first if stop else lags)
                high = lag + stop if stop else high
                cell += LANES
            bands[k, state, 0] = max(low - 1, 0)
            bands[k, state, 1] = min(high + 1, lags)
    # Neither edge may fall as j rises, or there would be cells that no path can reach or leave.
    for k in range(len(bands)):
        for state in range(1, bands.shape[1]):
            bands[k, state, 0] = max(bands[k, state, 0], bands[k, state - 1, 0])
            bands[k, -state - 1, 1] = min(bands[k, -state - 1, 1], bands[k, -state, 1])
