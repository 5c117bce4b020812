"""Low-pass filters that treat each run of samples on its own.

`cuts` has one value a step, and is true where one run ends and the next begins.
"""

import numpy as np

from sigcap.arrays import Bools, Complexes, Floats, Ints

_PASS_HZ, _STOP_HZ = 30, 50


def moving_average(
    values: Floats, cuts: Bools, half_width: int, *, hold_ends: bool = False
) -> Floats:
    """A triangular average, which cannot overshoot: two passes over `half_width` samples each way.

    Near the end of a run the window is cut off. With `hold_ends` it shrinks on both sides instead,
    so that the first and last values stay as they are.
    """
    index, edges = np.arange(len(values)), _run_edges(cuts)
    sizes = edges[1:] - edges[:-1]
    behind = np.minimum(index - edges[:-1].repeat(sizes), half_width)
    ahead = np.minimum(edges[1:].repeat(sizes) - 1 - index, half_width)
    if hold_ends:
        behind = ahead = np.minimum(behind, ahead)
    low, high = index - behind, index + ahead + 1
    sums = np.zeros(len(values) + 1)
    for _ in range(2):
        values.cumsum(out=sums[1:])
        values = (sums[high] - sums[low]) / (high - low)
    return values


def band_limit(t: Floats, position: Complexes, cuts: Bools) -> Complexes:
    """The anti-aliasing filter for positions: flat to 30 Hz, and falling to zero at 50 Hz.

    Handwriting lies below the first, and the second is the limit of 100 Hz sampling. The ends of
    each run do not move.
    """
    result, edges = position.copy(), _run_edges(cuts)
    filterable = np.flatnonzero(t[edges[1:] - 1] > t[edges[:-1]])
    for start, stop in zip(edges[filterable].tolist(), edges[filterable + 1].tolist(), strict=True):
        times, run = t[start:stop] - t[start], position[start:stop]
        chord = run[0] + (run[-1] - run[0]) / times[-1] * times
        index = np.arange(len(run))
        even_times = index * (times[-1] / index[-1])
        residual = np.interp(even_times, times, run - chord)
        transition = ((index / (2 * times[-1]) - _PASS_HZ) / (_STOP_HZ - _PASS_HZ)).clip(0, 1)
        gain = (1 + np.cos(np.pi * transition)) / 2
        # An odd extension makes the signal periodic without a step or a corner.
        spectrum = np.fft.fft(np.concatenate((residual, -residual[-2:0:-1])))
        residual = np.fft.ifft(spectrum * np.concatenate((gain, gain[-2:0:-1])))[: len(run)]
        result[start:stop] = chord + np.interp(times, even_times, residual)
    return result


def _run_edges(cuts: Bools) -> Ints:
    """Where each run starts, and where the last one stops."""
    return np.concatenate(([0], cuts.nonzero()[0] + 1, [len(cuts) + 1]))
