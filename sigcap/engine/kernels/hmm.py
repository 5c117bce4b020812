"""Baum-Welch for the left-to-right writer model.

Notation, shared with `trellis`, `mixture`, `viterbi`, `posterior` and `pruning`:

- x, y: the centred points of K signatures end to end, in units of their pooled RMS radius, and
  then LANES spare ones. Signature k runs from starts[k] up to starts[k + 1]. Within one,
  t = 0..T-1 counts its points.
- j = 0..N-1 is a state. A path starts in state 0, skips none and ends in state N - 1.
- advance, shape (N,): a_j, the probability of moving from j to j + 1. It stays with 1 - a_j.
- components, shape (N, 4, 5): (weight, mean x, mean y, variance x, variance y) of each Gaussian.
  Their weighted sum at point t is the emission density b_j(t).
- moments, shape (N, 4, 5): each Gaussian's posterior-weighted sums of 1, dx, dy, dx^2 and dy^2,
  where dx and dy are from its mean.
- bands, shape (K, N, 2): the range of t - j in which each signature's state j is evaluated.

The E-step is in single precision, sixteen points at a time.
"""

import math

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels import posterior, pruning, trellis
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.mixture import GAUSSIANS, emissions
from sigcap.engine.kernels.vectors import Singles, aligned

VARIANCE_FLOOR = 1e-4  # In squared radii.
_MIN_PROBABILITY = 1e-10  # Keeps every Gaussian and every transition possible.
_SIGNATURES_AT_ONCE = 5  # Enough to keep the processor busy. More would only take memory.


@kernel
def fit(
    x: Singles, y: Singles, starts: Ints, states: int, iterations: int, tolerance: float
) -> tuple[Floats, Floats, Ints]:
    """Fit until an iteration gains less than `tolerance` bits a point; 0 never stops early.

    Returns `components`, `advance` and the last bands, shape (K, N, 2).
    """
    signatures = len(starts) - 1
    components, advance = np.zeros((states, GAUSSIANS, 5)), np.empty(states)
    _maximise(_uniform_segmentation(x, y, starts, states), signatures, components, advance)
    bands = np.zeros((signatures, states, 2), np.int64)
    previous = -math.inf
    for _ in range(iterations):
        gaussians, transitions = in_bits(components, advance)
        moments, log_likelihood = np.zeros(components.shape), 0.0
        for k in range(0, signatures, _SIGNATURES_AT_ONCE):
            some = bands[k : k + _SIGNATURES_AT_ONCE]
            log_likelihood += _expect(gaussians, transitions, x, y, starts[k:], some, moments)
        _maximise(moments, signatures, components, advance)
        if tolerance > 0 and log_likelihood - previous < tolerance * starts[-1]:
            break
        previous = log_likelihood
    return components, advance, bands


@kernel
def in_bits(components: Floats, advance: Floats) -> tuple[Singles, Singles]:
    """The model as the recursions take it: `mixture`'s gaussians, and transitions, shape (N, 2).

    Those are the log2 probabilities of entering state j and of staying in it. Staying is counted
    at every point, so entering takes off the last one of the state before.
    """
    gaussians = np.empty(components.shape, np.float32)
    transitions = np.zeros((len(advance), 2), np.float32)
    for state in range(len(components)):
        transitions[state, 1] = math.log2(1 - advance[state])
        if state:
            transitions[state, 0] = math.log2(advance[state - 1]) - transitions[state - 1, 1]
        for m in range(GAUSSIANS):
            row, out = components[state, m], gaussians[state, m]
            out[0] = math.log2(row[0] / (2 * math.pi * math.sqrt(row[3] * row[4])))
            out[1], out[2] = row[1], row[2]
            out[3], out[4] = 0.5 / math.log(2) / row[3], 0.5 / math.log(2) / row[4]
    return gaussians, transitions


@kernel
def _uniform_segmentation(x: Singles, y: Singles, starts: Ints, states: int) -> Floats:
    """Initial moments: cut each signature into 4N equal runs of time, one for each Gaussian.

    A run has one point at least.
    """
    moments, runs = np.zeros((states, GAUSSIANS, 5)), states * GAUSSIANS
    for k in range(len(starts) - 1):
        length = starts[k + 1] - starts[k]
        for run in range(runs):
            first = starts[k] + run * length // runs
            row = moments[run // GAUSSIANS, run % GAUSSIANS]
            for t in range(first, max(starts[k] + (run + 1) * length // runs, first + 1)):
                row[0] += 1
                row[1] += x[t]
                row[2] += y[t]
                row[3] += np.float64(x[t]) ** 2
                row[4] += np.float64(y[t]) ** 2
    return moments


@kernel
def _expect(
    gaussians: Singles,
    transitions: Singles,
    x: Singles,
    y: Singles,
    starts: Ints,
    bands: Ints,
    moments: Floats,
) -> float:
    """The E-step: add to the `moments` and update the `bands`. Returns the log2 likelihood.

    A signature's band is searched for in the whole trellis at first, and again whenever it proves
    too narrow.
    """
    is_wanted, searched = bands[:, -1, 1] == 0, np.zeros(len(bands), np.bool_)
    while True:
        for k in range(len(bands)):
            if is_wanted[k]:
                start, points, searched[k] = starts[k], starts[k + 1] - starts[k], True
                pruning.find_band(gaussians, transitions, x[start:], y[start:], points, bands[k])
        shares = aligned(trellis.cell_count(bands) * GAUSSIANS)
        cells = emissions(gaussians, x, y, starts, bands, shares)
        log_likelihood = posterior.to_gammas(transitions, bands, cells)
        is_wanted = pruning.too_narrow(bands, cells) & ~searched
        if not is_wanted.any():
            break
    posterior.accumulate_moments(gaussians, x, y, starts, bands, cells, shares, moments)
    pruning.update_bands(bands, cells)
    return log_likelihood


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
                for axis in range(2):
                    move = row[1 + axis] / row[0]
                    out[1 + axis] += move
                    out[3 + axis] = max(row[3 + axis] / row[0] - move**2, VARIANCE_FLOOR)
    advance[-1] = 0.0
