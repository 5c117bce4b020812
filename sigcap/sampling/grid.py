"""Which points of the 100 Hz grid belong to each run of samples, and to each stroke."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sigcap.arrays import Bools, Floats, Ints

RATE_HZ = 100

_MAX_DELAY_POINTS = 6  # By which a lift may be put off, to make room for the dots before it.


@dataclass(frozen=True, slots=True)
class Runs:
    """Runs of samples: the times of each one's ends, and its first and last grid point."""

    starts: Floats
    ends: Floats
    first: Ints
    last: Ints

    @classmethod
    def between(cls, t: Floats, cuts: Bools, included: Bools | bool = True) -> Self:
        """The runs of `included` samples that lie between the steps marked in `cuts`.

        A run has the grid points nearest to its ends, so even the briefest dot gets one.
        """
        edges = np.concatenate(([True], cuts, [True]))
        starts, ends = t[edges[:-1] & included], t[edges[1:] & included]
        return cls(starts, ends, _nearest_point(starts), _nearest_point(ends))

    def kept_apart(self) -> Self:
        """Strokes with a grid point in the air between each two, however short the lift.

        The point is taken from the end of a stroke. Only a flicker of contact, with more strokes
        than the grid has room for, loses lifts.
        """
        if (self.first[1:] > self.last[:-1] + 1).all():
            return self
        first, last = self.first.tolist(), self.last.tolist()
        middles = _nearest_point((self.ends[:-1] + self.starts[1:]) / 2).tolist()
        for before, middle in enumerate(middles):
            after, air = before + 1, max(middle, first[before] + 1)
            if air > middle + _MAX_DELAY_POINTS:
                first[after] = max(first[after], first[before])
            elif first[after] <= last[before] + 1:
                last[before] = min(last[before], air - 1)
                first[after] = max(first[after], air + 1)
            last[after] = max(last[after], first[after])
        return replace(self, first=np.array(first), last=np.array(last))

    def ends_beside(self, lifts: Floats) -> tuple[Ints, Floats]:
        """The grid points and times at which the runs before and after these moments end."""
        after = self.ends[:-1].searchsorted(lifts, side="right")
        points = np.concatenate((self.first[after], self.last[after - 1]))
        return points, np.concatenate((self.starts[after], self.ends[after - 1]))

    def match(self, grid: Floats) -> tuple[Bools, Floats]:
        """Whether each grid point is in a run, and its time clipped to that run."""
        index = np.arange(len(grid))
        run = self.first.searchsorted(index, side="right") - 1
        times = np.minimum(np.maximum(grid, self.starts[run]), self.ends[run])
        return index <= self.last[run], times


def _nearest_point(t: Floats) -> Ints:
    return (t * RATE_HZ + 0.4999).astype(np.int64)
