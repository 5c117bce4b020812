"""Low-pass filters that never look across a cut. `cuts` marks the steps between samples."""

import numpy as np

from sigcap.arrays import Bools, Complexes, Floats, Ints

_PASS_HZ, _STOP_HZ = 30, 50


def moving_average(values: Floats, cuts: Bools, reach: int, *, hold_ends: bool = False) -> Floats:
    """A triangular average, which cannot overshoot.

    Near the end of a run it looks only inwards; or, to hold the ends, less far both ways.
    """
    index, edges = np.arange(len(values)), _edges(cuts)
    sizes = edges[1:] - edges[:-1]
    behind = np.minimum(index - edges[:-1].repeat(sizes), reach)
    ahead = np.minimum(edges[1:].repeat(sizes) - 1 - index, reach)
    if hold_ends:
        behind = ahead = np.minimum(behind, ahead)
    low, high = index - behind, index + ahead + 1
    sums = np.zeros(len(values) + 1)
    for _ in range(2):
        values.cumsum(out=sums[1:])
        values = (sums[high] - sums[low]) / (high - low)
    return values


def band_limit(t: Floats, place: Complexes, cuts: Bools) -> Complexes:
    """Keep all that a hand can do and nothing that 100 Hz cannot hold. Each run's ends stay put."""
    result, edges = place.copy(), _edges(cuts)
    long = np.flatnonzero(t[edges[1:] - 1] > t[edges[:-1]])
    for start, stop in zip(edges[long].tolist(), edges[long + 1].tolist(), strict=True):
        times, run = t[start:stop] - t[start], place[start:stop]
        chord = run[0] + (run[-1] - run[0]) / times[-1] * times
        index = np.arange(len(run))
        even = index * (times[-1] / index[-1])
        wave = np.interp(even, times, run - chord)
        share = ((index / (2 * times[-1]) - _PASS_HZ) / (_STOP_HZ - _PASS_HZ)).clip(0, 1)
        gain = (1 + np.cos(np.pi * share)) / 2
        # Mirrored upside down, the wave repeats with neither a step nor a corner.
        spectrum = np.fft.fft(np.concatenate((wave, -wave[-2:0:-1])))
        wave = np.fft.ifft(spectrum * np.concatenate((gain, gain[-2:0:-1])))[: len(run)]
        result[start:stop] = chord + np.interp(times, even, wave)
    return result


def _edges(cuts: Bools) -> Ints:
    """Where each run starts, and where the last one stops."""
    return np.concatenate(([0], cuts.nonzero()[0] + 1, [len(cuts) + 1]))
