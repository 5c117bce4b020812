"""Baum-Welch for the left-to-right writer model.

Notation, shared with `posterior`, `viterbi` and `mixture`:

- x, y: the centred points of K signatures end to end, in units of their pooled RMS radius.
  Signature k runs from starts[k] up to starts[k + 1]. Within one, t = 0..T-1 counts its points.
- j = 0..N-1 is a state. A path starts in state 0, skips none and ends in state N - 1.
- advance, shape (N,): a_j, the probability of moving from j to j + 1. It stays with 1 - a_j.
- components, shape (N, 4, 5): (weight, mean x, mean y, variance x, variance y) of each Gaussian.
  Their weighted sum at point t is the emission density b_j(t).
- moments, shape (N, 4, 5): each Gaussian's posterior-weighted sums of 1, x, y, x^2 and y^2.
- band, shape (N, 2): state j is evaluated only where band[j, 0] <= t - j < band[j, 1].
  `posterior` explains why it is indexed by the lag t - j.
"""

import math

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels import posterior
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.viterbi import find_band

GAUSSIANS = 4
VARIANCE_FLOOR = 1e-4  # In squared radii.
_MIN_PROBABILITY = 1e-10  # Keeps every Gaussian and every transition possible.


@kernel
def fit(
    x: Floats, y: Floats, starts: Ints, states: int, iterations: int, tolerance: float
) -> tuple[Floats, Floats, Ints]:
    """Fit until an iteration gains less than `tolerance` bits a point; 0 never stops early.

    x and y need `posterior.LANES` spare points at their end. The first iteration finds each
    signature's band from the whole trellis. The band then moves with gamma, and is searched for
    again whenever gamma is not negligible at its edge.

    Returns `components`, `advance` and the last bands, shape (K, N, 2).
    """
    signatures = len(starts) - 1
    components, advance = np.empty((states, GAUSSIANS, 5)), np.empty(states)
    moments = np.zeros((states, GAUSSIANS, 5))
    _uniform_segmentation(x, y, starts, moments)
    _maximise(moments, signatures, components, advance)

    bands = np.zeros((signatures, states, 2), np.int64)
    cells = np.empty((posterior.CELL_ROWS, 0))
    previous = -math.inf
    for iteration in range(iterations):
        gaussians = as_gaussians(components)
        moments = np.zeros((states, GAUSSIANS, 5))
        total = 0.0
        for k in range(signatures):  # The E-step.
            band, start, stop = bands[k], starts[k], starts[k + 1]
            search_whole_trellis = iteration == 0
            while True:
                if search_whole_trellis:
                    find_band(gaussians, advance, x[start:stop], y[start:stop], band)
                columns = posterior.column_starts(band)
                if columns[-1] > cells.shape[1]:
                    cells = np.zeros((posterior.CELL_ROWS, columns[-1] * 3 // 2))
                posterior.emissions(gaussians, x[start:], y[start:], band, columns, cells)
                log_likelihood = posterior.forward(advance, band, columns, cells)
                posterior.backward(band, columns, cells)
                if search_whole_trellis or posterior.band_is_wide_enough(band, columns, cells):
                    break
                search_whole_trellis = True
            total += log_likelihood
            posterior.accumulate_moments(x[start:], y[start:], band, columns, cells, moments)
            posterior.update_band(band, columns, cells)
        _maximise(moments, signatures, components, advance)
        if tolerance > 0 and total - previous < tolerance * starts[-1]:
            break
        previous = total
    return components, advance, bands


@kernel
def as_gaussians(components: Floats) -> Floats:
    """The components, shape (N, 4, 5), in the logarithmic form that `mixture` evaluates."""
    gaussians = np.empty(components.shape)
    for state in range(len(components)):
        for m in range(GAUSSIANS):
            row, out = components[state, m], gaussians[state, m]
            out[0] = math.log2(row[0] / (2 * math.pi * math.sqrt(row[3] * row[4])))
            out[1], out[2] = row[1], row[2]
            out[3], out[4] = 0.5 / math.log(2) / row[3], 0.5 / math.log(2) / row[4]
    return gaussians


@kernel
def _uniform_segmentation(x: Floats, y: Floats, starts: Ints, moments: Floats) -> None:
    """Initial moments: cut each signature into 4N equal runs of time, one for each Gaussian.

    A run has one point at least.
    """
    runs = len(moments) * GAUSSIANS
    for k in range(len(starts) - 1):
        length = starts[k + 1] - starts[k]
        for run in range(runs):
            first = starts[k] + run * length // runs
            row = moments[run // GAUSSIANS, run % GAUSSIANS]
            for t in range(first, max(starts[k] + (run + 1) * length // runs, first + 1)):
                row[0] += 1
                row[1] += x[t]
                row[2] += y[t]
                row[3] += x[t] ** 2
                row[4] += y[t] ** 2


@kernel
def _maximise(moments: Floats, signatures: int, components: Floats, advance: Floats) -> None:
    """The M-step: write `components` and `advance` from the moments.

    A state's occupancy is the sum of gamma_t(j) over all points. A weight is the Gaussian's share
    of it, and a_j = K / occupancy.
    """
    for state in range(len(moments)):
        occupancy = (
            moments[state, 0, 0]
            + moments[state, 1, 0]
            + moments[state, 2, 0]
            + moments[state, 3, 0]
        )
        # Every signature leaves every state exactly once, so transitions need no counting.
        advance[state] = min(signatures / occupancy, 1 - _MIN_PROBABILITY)
        for m in range(GAUSSIANS):
            row, out = moments[state, m], components[state, m]
            out[0] = max(row[0] / occupancy, _MIN_PROBABILITY)
            if row[0] > _MIN_PROBABILITY:
                out[1], out[2] = row[1] / row[0], row[2] / row[0]
                out[3] = max(row[3] / row[0] - out[1] ** 2, VARIANCE_FLOOR)
                out[4] = max(row[4] / row[0] - out[2] ** 2, VARIANCE_FLOOR)
    advance[-1] = 0.0
