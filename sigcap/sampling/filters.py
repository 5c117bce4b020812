"""Low-pass filters that treat each run of samples on its own.

`cuts` has one value a step, and is true where one run ends and the next begins.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from sigcap.arrays import Bools, Complexes, Floats, Ints

# A sinc in a Kaiser window. These make it flat to 30 Hz, and 80 dB down from 50 Hz on.
_CUTOFF_HZ = 40
_HALF_WIDTH_S = 0.125
_KAISER_BETA = 7.86
_MAX_RATE_HZ = 10_000  # Bounds the filter's length, whatever a damaged clock suggests.


class MovingAverage:
    """A triangular average, which cannot overshoot: two passes over `half_width` samples each way.

    Near the end of a run the window is cut off. With `hold_ends` it shrinks on both sides instead,
    so that the first and last values stay as they are. Call it with each channel to be averaged.
    """

    def __init__(self, cuts: Bools, half_width: int, *, hold_ends: bool = False) -> None:
        index, edges = np.arange(len(cuts) + 1), _run_edges(cuts)
        sizes = edges[1:] - edges[:-1]
        behind = np.minimum(index - edges[:-1].repeat(sizes), half_width)
        ahead = np.minimum((edges[1:] - 1).repeat(sizes) - index, half_width)
        if hold_ends:
            behind = ahead = np.minimum(behind, ahead)
        self._low, self._high = index - behind, index + ahead + 1
        self._counts = (self._high - self._low).astype(float)

    def __call__(self, values: Floats) -> Floats:
        sums = np.zeros(len(values) + 1)
        for _ in range(2):
            np.add.accumulate(values, out=sums[1:])
            values = (sums[self._high] - sums[self._low]) / self._counts
        return values


def band_limit(t: Floats, position: Complexes, cuts: Bools) -> Complexes:
    """The anti-aliasing filter for positions: flat to 30 Hz, and falling to zero at 50 Hz.

    Handwriting lies below the first, and the second is the limit of 100 Hz sampling. The ends of
    each run do not move.
    """
    result, edges = position.copy(), _run_edges(cuts).tolist()
    for start, stop in pairwise(edges):
        if stop - start > 2 and t[stop - 1] > t[start]:
            smooth = _band_limit_run(t[start:stop], position[start:stop])
            result[start + 1 : stop - 1] = smooth[1:-1]
    return result


def _band_limit_run(t: Floats, position: Complexes) -> Complexes:
    t = t - t[0]
    period = t[-1] / (len(t) - 1)
    even_t = np.arange(len(t)) * period
    is_even = np.abs(t - even_t).max() < 1e-7
    chord = position[0] + (position[-1] - position[0]) / t[-1] * t
    residual = position - chord if is_even else np.interp(even_t, t, position - chord)

    taps = _low_pass(round(min(1 / period, _MAX_RATE_HZ)))
    reach = len(taps) // 2
    # An odd extension carries the signal on past its ends without a step or a corner.
    cycle = np.concatenate((residual, -residual[-2:0:-1]))
    extended = cycle.take(np.arange(-reach, len(t) + reach), mode="wrap")
    smooth = np.empty_like(residual)
    smooth.real = np.correlate(extended.real, taps)
    smooth.imag = np.correlate(extended.imag, taps)
    return np.asarray(chord + (smooth if is_even else np.interp(t, even_t, smooth)))


@lru_cache(64)
def _low_pass(rate_hz: int) -> Floats:
    reach = round(_HALF_WIDTH_S * rate_hz)
    cutoff = min(2 * _CUTOFF_HZ / rate_hz, 1)  # As a share of half the rate.
    taps = np.sinc(cutoff * np.arange(-reach, reach + 1)) * np.kaiser(2 * reach + 1, _KAISER_BETA)
    return np.asarray(taps / taps.sum())


def _run_edges(cuts: Bools) -> Ints:
    """Where each run starts, and where the last one stops."""
    return np.concatenate(([0], cuts.nonzero()[0] + 1, [len(cuts) + 1]))
