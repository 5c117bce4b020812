"""Best paths through a left-to-right model."""

import math

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Floats, Ints
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.mixture import larger, log_densities, rough_log_densities
from sigcap.engine.kernels.posterior import KEPT_BITS

_NEVER = -1e30  # A log probability that stays finite under subtraction and in single precision.


@kernel
def entry_leads(
    gaussians: Floats, advance: Floats, x: Floats, y: Floats, band: Ints, rough: np.bool_
) -> NDArray[np.float32]:
    """By how many bits entering a state beats having stayed in it, on the best path to there.

    Entry [j, w] is for state j after w points of waiting, that is at point j + w, and is filled
    for the waits in band[j]. A signature with fewer points than states gets as far as it can.
    """
    states = min(len(advance), len(x))
    waits = len(x) - states + 1
    leads = np.empty((states, waits), np.float32)
    best, density = np.empty(waits), np.empty(waits)
    for step in range(waits):
        best[step] = _NEVER if step else 0.0
    enter = 0.0
    for state in range(states):
        first, stop = band[state, 0], min(band[state, 1], waits)
        run = slice(state + first, state + stop)
        if rough:
            rough_log_densities(gaussians, state, x[run], y[run], density)
        else:
            log_densities(gaussians, state, x[run], y[run], density)
        stay = math.log2(1 - advance[state])
        for step in range(stop - first):
            density[step] += stay  # Charged in advance, and refunded on leaving.
        # Counting from the running total of the densities, the best path is a running maximum.
        total, stayed = 0.0, _NEVER
        for step in range(stop - first):
            wait = np.uint64(first + step)
            entered = best[wait] + enter - total
            leads[state, wait] = entered - stayed
            stayed, total = larger(entered, stayed), total + density[step]
            best[wait] = stayed + total
        enter = math.log2(advance[state]) - stay
    return leads


@kernel
def decode(
    gaussians: Floats, advance: Floats, x: Floats, y: Floats, starts: Ints, bands: Ints
) -> tuple[Ints, Floats]:
    """Each point's state on its signature's best path, and its log2 density in that state.

    Signature k is the points from starts[k] up to starts[k + 1], and keeps to bands[k].
    """
    path, density = np.empty(len(x), np.int64), np.empty(len(x))
    for k in range(len(starts) - 1):
        start, stop = starts[k], starts[k + 1]
        leads = entry_leads(
            gaussians, advance, x[start:stop], y[start:stop], bands[k], np.bool_(False)
        )
        wait = leads.shape[1] - 1
        for state in range(leads.shape[0] - 1, -1, -1):
            while wait > 0 and leads[state, wait] <= 0:
                wait -= 1
            entry = start + state + wait
            for t in range(entry, stop):
                path[t] = state
            log_densities(gaussians, state, x[entry:stop], y[entry:stop], density[entry:stop])
            stop = entry
    return path, density


@kernel
def find_band(gaussians: Floats, advance: Floats, x: Floats, y: Floats, band: Ints) -> None:
    """Set band[j] to the range of waits at which paths within KEPT_BITS of the best visit j.

    Rough densities will do: the margin is wide, and the exact pass checks the band's edges.
    """
    for state in range(len(band)):
        band[state, 0], band[state, 1] = 0, len(x)
    # A plain True would be a literal type, for which numba compiles the kernel a second time.
    leads = entry_leads(gaussians, advance, x, y, band, np.bool_(True))
    states, waits = leads.shape
    # How far behind the best path is the best one that leaves the state at each wait.
    leaving = np.empty(waits)
    first, stop = waits - 1, waits
    leaving[first] = 0.0
    for state in range(states - 1, -1, -1):
        staying = math.inf
        low, high = stop, 0
        for wait in range(stop - 1, -1, -1):
            behind = min(staying, leaving[wait]) if wait >= first else staying
            if behind <= KEPT_BITS:
                low, high = wait, max(high, wait + 1)
            elif wait < first:
                break
            leaving[wait] = behind + larger(-leads[state, wait], 0.0)
            staying = behind + larger(leads[state, wait], 0.0)
        first, stop = low, high
        band[state, 0], band[state, 1] = first, stop
