"""Dynamic time warping: Euclidean cost, steps (1,0), (0,1) and (1,1), total divided by n + m."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine import kernels
from sigcap.signature import Signature

if TYPE_CHECKING:
    from sigcap.engine.kernels.dtw import Singles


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
        self._forward = _aligned_rows(points.shape[1], self.length)
        self._forward[:, self.length :] = 0
        self._backward = np.full((points.shape[1], self.length + 1), np.inf, np.float32)
        self._forward[:, : self.length] = points.T
        self._backward[:, : self.length] = points.T[:, ::-1]
        self._key = object()  # Stands for this in others' `_known`, and keeps nothing alive.
        self._known: dict[object, float] = {}

    def distances(self, others: Sequence["Series"]) -> Floats:
        """The DTW distance to each of the others, in memory that grows with the length alone.

        A pair is warped once, in however many enrolments it meets.
        """
        known = self._known
        known |= {each._key: each._known[self._key] for each in others if self._key in each._known}
        if new := [each for each in others if each._key not in known]:
            found = np.empty(len(new))
            self._accumulate(*self._end_to_end(new), 3, found)
            known.update(zip((each._key for each in new), found.tolist(), strict=True))
        return np.array([known[each._key] for each in others], float)

    def distance(self, other: "Series") -> float:
        return float(self.distances([other])[0])

    def path(self, other: "Series") -> Ints:
        """The (2, steps) indices of the points that DTW pairs. Memory grows as n times m."""
        if other.length < self.length:  # The table is as wide as the first series is long.
            return other.path(self)[::-1]
        rows = self.length + other.length + 1
        table = self._accumulate(*self._end_to_end([other]), rows, np.empty(1))
        return kernels.dtw.backtrack(table, self.length, other.length, self._weight)

    def _end_to_end(self, others: Sequence["Series"]) -> tuple["Singles", Ints]:
        if any(other._channels != self._channels for other in others):
            raise ValueError("Series must have the same number of channels to be compared.")
        parts = [other._backward for other in others]
        starts = np.array([0, *accumulate(part.shape[1] for part in parts)], np.int64)
        return np.concatenate((*parts, self._forward[:, -kernels.dtw.LANES :]), axis=1), starts

    def _accumulate(self, others: "Singles", starts: Ints, rows: int, out: Floats) -> "Singles":
        table = _aligned_rows(rows, self.length + 1)
        kernels.dtw.accumulate(
            self._forward, self.length, others, starts, self._channels, self._weight, table, out
        )
        return table


def _aligned_rows(rows: int, length: int) -> "Singles":
    """Rows with LANES to spare that each begin a cache line, so that no vector straddles two."""
    lanes = kernels.dtw.LANES
    width = (length + 2 * lanes - 1) // lanes * lanes
    memory = np.empty(rows * width + lanes, np.float32)
    first = -memory.ctypes.data // memory.itemsize % lanes
    return memory[first : first + rows * width].reshape(rows, width)


def dtw_distances(signatures: Iterable[Signature]) -> Floats:
    """The symmetric matrix of DTW distances between signatures' centred (x, y), in their units."""
    traces = (np.array((each.x, each.y)).T for each in signatures)
    return mutual_distances([Series(trace - trace.sum(axis=0) / len(trace)) for trace in traces])


def mutual_distances(series: Sequence[Series]) -> Floats:
    """The symmetric matrix of DTW distances between all pairs."""
    distances = np.zeros((len(series), len(series)))
    if len(series) > 1:
        everything = series[0]._end_to_end(series)
        for row, first in enumerate(series[1:], 1):
            first._accumulate(*everything, 3, distances[row, :row])
    return distances + distances.T
