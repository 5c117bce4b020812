"""Baum-Welch for the left-to-right writer model.

Points are in units of their pooled radius. Signature k is those from starts[k] up to
starts[k + 1]. A model is `components`, with a row (weight, mean x, mean y, variance x,
variance y) for each state and Gaussian, and `advance`, each state's chance of being left.
"""

import math

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels import posterior
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.viterbi import find_band

GAUSSIANS = 4
VARIANCE_FLOOR = 1e-4
_LEAST_CHANCE = 1e-10  # Keeps every Gaussian and every transition possible.


@kernel
def as_gaussians(components: Floats) -> Floats:
    """The components in the form that the mixture kernels evaluate."""
    gaussians = np.empty(components.shape)
    for state in range(len(components)):
        for m in range(GAUSSIANS):
            row, out = components[state, m], gaussians[state, m]
            out[0] = math.log2(row[0] / (2 * math.pi * math.sqrt(row[3] * row[4])))
            out[1], out[2] = row[1], row[2]
            out[3], out[4] = 0.5 / math.log(2) / row[3], 0.5 / math.log(2) / row[4]
    return gaussians


@kernel
def _equal_runs(x: Floats, y: Floats, starts: Ints, sums: Floats) -> None:
    """Give each Gaussian an equal run of time, of one point at least, from every signature."""
    runs = len(sums) * GAUSSIANS
    for k in range(len(starts) - 1):
        length = starts[k + 1] - starts[k]
        for run in range(runs):
            first = starts[k] + run * length // runs
            row = sums[run // GAUSSIANS, run % GAUSSIANS]
            for t in range(first, max(starts[k] + (run + 1) * length // runs, first + 1)):
                row[0] += 1
                row[1] += x[t]
                row[2] += y[t]
                row[3] += x[t] ** 2
                row[4] += y[t] ** 2


@kernel
def _maximise(sums: Floats, signatures: int, components: Floats, advance: Floats) -> None:
    for state in range(len(sums)):
        points = sums[state, 0, 0] + sums[state, 1, 0] + sums[state, 2, 0] + sums[state, 3, 0]
        # Every signature leaves every state exactly once, so transitions need no counting.
        advance[state] = min(signatures / points, 1 - _LEAST_CHANCE)
        for m in range(GAUSSIANS):
            row, out = sums[state, m], components[state, m]
            out[0] = max(row[0] / points, _LEAST_CHANCE)
            if row[0] > _LEAST_CHANCE:
                out[1], out[2] = row[1] / row[0], row[2] / row[0]
                out[3] = max(row[3] / row[0] - out[1] ** 2, VARIANCE_FLOOR)
                out[4] = max(row[4] / row[0] - out[2] ** 2, VARIANCE_FLOOR)
    advance[-1] = 0.0


@kernel
def fit(
    x: Floats, y: Floats, starts: Ints, states: int, iterations: int, tolerance: float
) -> tuple[Floats, Floats, Ints]:
    """Fit until an iteration gains less than `tolerance` bits a point; 0 never stops early.

    The first iteration finds each signature's band from the whole trellis. The band then follows
    the posterior, and is found afresh whenever the posterior presses on its edge. The last bands
    are returned after the model.
    """
    signatures = len(starts) - 1
    components, advance = np.empty((states, GAUSSIANS, 5)), np.empty(states)
    sums = np.zeros((states, GAUSSIANS, 5))
    _equal_runs(x, y, starts, sums)
    _maximise(sums, signatures, components, advance)

    bands = np.zeros((signatures, states, 2), np.int64)
    cells = np.empty((posterior.CELL_ROWS, 0))
    previous = -math.inf
    for iteration in range(iterations):
        gaussians = as_gaussians(components)
        sums = np.zeros((states, GAUSSIANS, 5))
        total = 0.0
        for k in range(signatures):
            band, start, stop = bands[k], starts[k], starts[k + 1]
            afresh = iteration == 0
            while True:
                if afresh:
                    find_band(gaussians, advance, x[start:stop], y[start:stop], band)
                columns = posterior.lay_out(band)
                if columns[-1] > cells.shape[1]:
                    cells = np.zeros((posterior.CELL_ROWS, columns[-1] * 3 // 2))
                posterior.emit(gaussians, x[start:], y[start:], band, columns, cells)
                likelihood = posterior.forward(advance, band, columns, cells)
                posterior.backward(band, columns, cells)
                if afresh or posterior.band_holds(band, columns, cells):
                    break
                afresh = True
            total += likelihood
            posterior.gather(x[start:], y[start:], band, columns, cells, sums)
            posterior.follow(band, columns, cells)
        _maximise(sums, signatures, components, advance)
        if tolerance > 0 and total - previous < tolerance * starts[-1]:
            break
        previous = total
    return components, advance, bands
