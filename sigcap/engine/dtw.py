"""Dynamic time warping: Euclidean cost, steps (1,0), (0,1) and (1,1), total divided by n + m."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, count
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats, Ints
from sigcap.engine import kernels
from sigcap.signature import Signature

if TYPE_CHECKING:
    from sigcap.engine.kernels.dtw import Choices
    from sigcap.engine.kernels.vectors import Singles

_serial_numbers = count()


@checks_arguments
def dtw_distances(signatures: Iterable[Signature]) -> Floats:
    """The dynamic time warping (DTW) distance between every two signatures.

    Each is centred on its centroid, and neither scaled nor rotated. With d(i, j) the Euclidean
    distance between the (x, y) of points i and j, for signatures of n and m points::

        D(i, j)  = d(i, j) + min(D(i-1, j), D(i, j-1), D(i-1, j-1))
        distance = D(n, m) / (n + m)

    There is no warping window. The sums are in single precision.

    Parameters
    ----------
    signatures : iterable of Signature
        All in the same units.

    Returns
    -------
    ndarray, shape (signatures, signatures)
        Symmetric, with zeros on the diagonal, in the signatures' units.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> writer = SyntheticSigner(2, duration=3)
    >>> forgery = SyntheticSigner(3).forge(writer, skill=0.7, count=1)
    >>> sigcap.dtw_distances(writer.sign(2) + forgery).round(2)
    array([[0.  , 0.35, 0.6 ],
           [0.35, 0.  , 0.72],
           [0.6 , 0.72, 0.  ]])
    """
    traces = (np.array((signature.x, signature.y)).T for signature in signatures)
    return mutual_distances([Series(trace - trace.sum(axis=0) / len(trace)) for trace in traces])


def mutual_distances(series: Sequence["Series"]) -> Floats:
    """The symmetric matrix of DTW distances between all pairs. It bypasses the series' caches."""
    distances = np.zeros((len(series), len(series)))
    if len(series) > 1:
        concatenated = series[0]._concatenated(series)
        for row, first in enumerate(series[1:], 1):
            first._accumulate(*concatenated, distances[row, :row])
    return distances + distances.T


class Series:
    """A (points, channels) array in single precision, to be compared any number of times.

    A `diagonal_weight` of 2 makes every path weigh n + m in all (Sakoe and Chiba's symmetric
    form), so that the distance is a true mean of the costs along it.
    """

    def __init__(self, points: "Floats | Singles", diagonal_weight: float = 1.0) -> None:
        if not len(points):
            raise ValueError("A series needs at least one point.")
        self.length = len(points)
        self._channels = (0,) * points.shape[1]  # The kernel takes the count as a tuple's length.
        self._weight = float(diagonal_weight)
        self._points = np.ascontiguousarray(points, np.float32)
        self._serial = next(_serial_numbers)
        self._results: dict[tuple[str, int], Any] = {}  # By name, and the older series' serial.

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Serial numbers mean nothing in another process, so an unpickled series starts afresh."""
        vars(self).update(state, _serial=next(_serial_numbers), _results={})

    def distances(self, others: Sequence[Self]) -> Floats:
        """The DTW distance to each of the others, in memory that grows with the length alone."""
        return np.array(self._once_a_pair("distance", others, self._new_distances))

    def distance(self, other: Self) -> float:
        return float(self.distances([other])[0])

    def path(self, other: "Series") -> Ints:
        """The (2, steps) indices of the points that DTW pairs. It takes two bits for each pair."""
        if other._goes_before(self):
            return other.path(self)[::-1]
        choices = self._accumulate(*self._concatenated([other]), np.empty(1), keep_choices=True)
        return kernels.dtw.backtrack(choices, self.length, other.length)

    def _goes_before(self, other: "Series") -> bool:
        """A fixed order for a pair, so that a tie between paths is broken alike whichever asks."""
        if self.length != other.length:
            return self.length < other.length
        return self._points.tobytes() < other._points.tobytes()

    def _once_a_pair(
        self, name: str, others: Sequence[Self], compute: Callable[[list[Self]], Iterable[Any]]
    ) -> list[Any]:
        """A symmetric result for each of the others, so that templates can share their series.

        The newer of a pair keeps it, so a series that lives long does not grow with each probe.
        """
        places = [
            (self._results, (name, other._serial))
            if other._serial < self._serial
            else (other._results, (name, self._serial))
            for other in others
        ]
        if new := [index for index, (results, key) in enumerate(places) if key not in results]:
            for index, result in zip(new, compute([others[index] for index in new]), strict=True):
                results, key = places[index]
                results[key] = result
        return [results[key] for results, key in places]

    def _new_distances(self, others: Sequence["Series"]) -> list[float]:
        distances = np.empty(len(others))
        self._accumulate(*self._concatenated(others), distances)
        return distances.tolist()

    def _concatenated(self, others: Sequence["Series"]) -> tuple["Singles", Ints]:
        """The others' points end to end, and where each starts."""
        if any(other._channels != self._channels for other in others):
            raise ValueError("Series must have the same number of channels to be compared.")
        starts = np.array([0, *accumulate(other.length for other in others)], np.int64)
        return np.concatenate([other._points for other in others]), starts

    def _accumulate(
        self, others: "Singles", starts: Ints, out: Floats, *, keep_choices: bool = False
    ) -> "Choices":
        return kernels.dtw.accumulate(
            self._points, others, starts, self._channels, self._weight, keep_choices, out
        )


class ResidualSeries(Series):
    """A series that is aligned on its first `warped` channels, and then compared on `compared`.

    `points` is padded with zeros to `kernels.vectors.LANES` columns, so that a point is one vector.
    """

    def __init__(self, points: "Floats | Singles", warped: int, compared: int) -> None:
        if points.shape[1] != kernels.vectors.LANES:
            raise ValueError("A point must be padded to the channels of one vector.")
        super().__init__(points, diagonal_weight=2)
        self._channels, self._compared = (0,) * warped, compared

    def residuals(self, others: Sequence[Self]) -> list[Floats]:
        """For each of the others, what remains along the warping path: (compared + 2,).

        These are each channel's mean absolute difference, the geometric mean of the costs, and the
        share of steps that are not diagonal.
        """
        return self._once_a_pair("residuals", others, self._new_residuals)

    def _new_residuals(self, others: Sequence[Self]) -> Floats:
        out, read = np.empty((len(others), self._compared + 2)), kernels.dtw.residuals
        for other, row in zip(others, out, strict=True):
            first, second = (other, self) if other._goes_before(self) else (self, other)
            read(first._points, second._points, self._channels, self._weight, row)
        return out
