"""Comparing inked paths whatever their speed, size and proportions.

The tuned score cannot say *what* was written: it is built to put a slow forgery far from its
target, and it forgives a signature for being quick, as part of one is.
"""

from collections.abc import Iterable

import numpy as np

from sigcap.engine.cache import memoized
from sigcap.engine.dtw import Series
from sigcap.signature import Signature

MUCH_CLOSER = 0.72  # The ratio of two distances that settles which outline a take follows.
_POINTS = 128


@memoized
def outline(signature: Signature) -> Series:
    return part_outline(signature, 0, 1)


def part_outline(signature: Signature, start: float, stop: float) -> Series:
    """Place and heading at even steps along the ink, between two shares of the pen-down time."""
    ink = (signature.x + 1j * signature.y)[signature.contact]
    ink = ink[int(start * (len(ink) - 1)) : int(stop * (len(ink) - 1)) + 1]
    travelled = np.abs(np.diff(ink, prepend=ink[0])).cumsum()
    path = np.interp(np.linspace(0, travelled[-1], _POINTS), travelled, ink)
    heading = np.angle(np.gradient(path))
    places = np.array((path.real, path.imag)).T
    places = (places - places.mean(0)) / (places.std(0) + 1e-9 * signature.radius)
    return Series(np.column_stack((places, np.cos(heading), np.sin(heading))))


def nearest(probe: Series, outlines: Iterable[Series]) -> float:
    """The least DTW distance from one outline to any of the others."""
    return float(probe.distances(list(outlines)).min(initial=np.inf))
