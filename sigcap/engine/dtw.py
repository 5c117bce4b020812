"""Dynamic time warping: Euclidean cost, steps (1,0), (0,1) and (1,1), total divided by n + m."""

from collections.abc import Iterable, Sequence

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine import kernels
from sigcap.signature import Signature


class Series:
    """A (points, channels) array laid out for the kernel, to be compared any number of times.

    A `diagonal_weight` of 2 makes every path weigh n + m in all (Sakoe and Chiba's symmetric
    form), so that the distance is a true mean of the costs along it.
    """

    def __init__(self, points: Floats, diagonal_weight: float = 1.0) -> None:
        if not len(points):
            raise ValueError("A series needs at least one point.")
        self.length = len(points)
        self._channels = (0,) * points.shape[1]
        self._weight = float(diagonal_weight)
        self._forward, self._backward = np.zeros(
            (2, points.shape[1], self.length + kernels.dtw.LANES), np.float32
        )
        self._forward[:, : self.length] = points.T
        self._backward[:, : self.length] = points.T[:, ::-1]

    def distances(self, others: Iterable["Series"]) -> list[float]:
        """The DTW distance to each of the others, in memory that grows with the length alone."""
        table = self._table(3)
        return [self._accumulate(other, table) for other in others]

    def distance(self, other: "Series") -> float:
        return self.distances([other])[0]

    def path(self, other: "Series") -> Ints:
        """The (2, steps) indices of the points that DTW pairs. Memory grows as n times m."""
        if other.length < self.length:  # The table is as wide as the first series is long.
            return other.path(self)[::-1]
        table = self._table(self.length + other.length + 1)
        self._accumulate(other, table)
        return kernels.dtw.backtrack(table, self.length, other.length, self._weight)

    def _table(self, rows: int) -> "kernels.dtw.Singles":
        return np.empty((rows, self._forward.shape[1] + 1), np.float32)

    def _accumulate(self, other: "Series", table: "kernels.dtw.Singles") -> float:
        if self._channels != other._channels:
            raise ValueError("Series must have the same number of channels to be compared.")
        total = kernels.dtw.accumulate(
            self._forward, other._backward, self._channels, self._weight, table
        )
        return total / (self.length + other.length)


def dtw_distances(signatures: Iterable[Signature]) -> Floats:
    """The symmetric matrix of DTW distances between signatures' centred (x, y), in their units."""
    traces = (np.array((each.x, each.y)).T for each in signatures)
    return mutual_distances([Series(trace - trace.sum(axis=0) / len(trace)) for trace in traces])


def mutual_distances(series: Sequence[Series]) -> Floats:
    """The symmetric matrix of DTW distances between all pairs."""
    distances = np.zeros((len(series), len(series)))
    for row, first in enumerate(series[1:], 1):
        distances[row, :row] = first.distances(series[:row])
    return distances + distances.T


def warping_path(first: Floats, second: Floats) -> Ints:
    """Which points of two (points, channels) arrays DTW pairs, as (2, steps) indices."""
    return Series(first).path(Series(second))
