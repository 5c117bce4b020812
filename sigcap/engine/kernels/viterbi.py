"""The Viterbi algorithm for the left-to-right model. Notation as in `hmm` and `trellis`.

delta_t(j) is the log2 probability of the best path that is in state j at point t:

    delta_t(j) = max(delta_{t-1}(j) + log2(1 - a_j), delta_{t-1}(j-1) + log2 a_{j-1}) + log2 b_j(t)

In place of a back-pointer, each cell keeps its *margin*: the second term of the max less the first.
Its sign gives the best path, and its size how much worse the other choice is.
"""

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels import trellis
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.logarithms import LOG_ZERO
from sigcap.engine.kernels.mixture import emissions, mixed
from sigcap.engine.kernels.scans import running_maxima
from sigcap.engine.kernels.vectors import LANES, Singles, filled, load, store


@kernel
def decode(
    gaussians: Singles, transitions: Singles, x: Singles, y: Singles, starts: Ints, bands: Ints
) -> tuple[Ints, Floats]:
    """Each point's state on its signature's best path, and log2 b_j(t) in that state.

    Signature k is searched within bands[k], of shape (N, 2), or everywhere if `bands` is empty.
    """
    path, density = np.empty(starts[-1], np.int64), np.empty(len(x), np.float32)
    for k in range(len(starts) - 1):
        start, points = starts[k], starts[k + 1] - starts[k]
        band = bands[k : k + 1] if len(bands) else trellis.whole_band(len(gaussians), points)
        cells = emissions(gaussians, x, y, starts[k:], band, density[:0])
        to_margins(transitions, band, cells)
        entries = _entries(band, cells)
        for state in range(len(entries) - 1):
            first, stop = start + entries[state], start + entries[state + 1]
            for t in range(first, stop):
                path[t] = state
            for t in range(first, stop, LANES):
                store(density, t, mixed(gaussians, state, load(x, t), load(y, t))[0])
    return path, density[: len(path)].astype(np.float64)


@kernel
def to_margins(transitions: Singles, bands: Ints, cells: Singles) -> None:
    """The delta recursion. Replaces each cell's log2 b_j(t) by its margin."""
    deltas, cell = first_deltas(bands), 0
    for state in range(bands.shape[1]):
        cell = advance_deltas(transitions, bands, state, deltas, cells, cell)


@kernel
def first_deltas(bands: Ints) -> Singles:
    """By signature and lag, as they are before the first state."""
    deltas = trellis.by_lag(bands, LOG_ZERO)
    for k in range(len(bands)):
        deltas[k, 0] = 0.0
    return deltas


@kernel
def advance_deltas(
    transitions: Singles, bands: Ints, state: int, deltas: Singles, cells: Singles, cell: int
) -> int:
    """`to_margins` for the state that begins at `cell`. Returns where the next one begins."""
    enter, stay = transitions[state, 0], transitions[state, 1]
    for k in range(len(bands)):
        delta, row = filled(LOG_ZERO), k * deltas.shape[1]
        for lag in trellis.vectors_of(bands, k, state):
            entered = load(deltas, row + lag) + enter
            stayed, delta = running_maxima(delta, entered, load(cells, cell) + stay)
            store(deltas, row + lag, delta)
            store(cells, cell, entered - stayed)
            cell += LANES
    return cell


@kernel
def _entries(band: Ints, margins: Singles) -> Ints:
    """Backtrack one signature. Returns the point at which it enters each state, and then T."""
    states, lag, cell = band.shape[1], band[0, -1, 1] - 1, len(margins)
    entries = np.full(states + 1, states + lag)
    for state in range(states - 1, -1, -1):
        first, stop = trellis.edges(band, 0, state)
        cell -= stop - first
        while lag > first and margins[cell + lag - first] <= 0:
            lag -= 1
        entries[state] = state + lag
    return entries
