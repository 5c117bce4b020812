"""Outlines: inked paths compared by DTW, regardless of speed, size and proportions.

The tuned verifier's score cannot tell *what* was written. It puts a slow forgery far from its
target, and it favours short durations, which part of a signature has.
"""

from collections.abc import Iterable

import numpy as np

from sigcap.engine.cache import memoized
from sigcap.engine.dtw import Series
from sigcap.signature import Signature

# A take clearly follows one outline and not another if the ratio of its distances is below this.
MUCH_CLOSER_RATIO = 0.72
_OUTLINE_POINTS = 128


def outline(signature: Signature) -> Series:
    """The outline of a whole signature."""
    return part_outline(signature, 0, 1)


@memoized
def part_outline(signature: Signature, start: float, stop: float) -> Series:
    """Position and heading at equal steps of arc length, between two shares of the contact time."""
    ink = (signature.x + 1j * signature.y)[signature.contact]
    ink = ink[int(start * (len(ink) - 1)) : int(stop * (len(ink) - 1)) + 1]
    arc_length = np.abs(np.diff(ink, prepend=ink[0])).cumsum()
    path = np.interp(np.linspace(0, arc_length[-1], _OUTLINE_POINTS), arc_length, ink)
    heading = np.angle(np.gradient(path))
    positions = np.array((path.real, path.imag)).T
    positions = (positions - positions.mean(0)) / (
        positions.std(0) + 1e-9 * (signature.radius or 1)
    )
    return Series(np.column_stack((positions, np.cos(heading), np.sin(heading))))


def least_distance(probe: Series, outlines: Iterable[Series]) -> float:
    """The least DTW distance from one outline to any of the others."""
    return float(probe.distances(list(outlines)).min(initial=np.inf))
