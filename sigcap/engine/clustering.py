"""Clustering writers on one measure, and the indices that judge the number of clusters.

On a line, clusters are runs of the sorted values. So a clustering is a list of cuts, and K-means
can be solved exactly by dynamic programming, with no random start. Ward's method is SciPy's.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Floats, Ints
from sigcap.engine.menagerie import Boundaries
from sigcap.errors import SigcapError

CATEGORY_COUNT = 3
_MAX_CLUSTERS = 10
_MIN_VALUE_FOR_LOG = 1e-3


class Method(StrEnum):
    WARD = "ward"
    KMEANS = "kmeans"

    @property
    def description(self) -> str:
        return "Ward's method" if self is Method.WARD else "K-means"


@dataclass(frozen=True, slots=True)
class Validity:
    """How well k clusters fit. The last four are the RMSSTD group, read by their knee."""

    k: int
    krzanowski_lai: float | None  # Highest is best.
    c_index: float  # Lowest is best.
    rmsstd: float
    r_squared: float
    semipartial_r_squared: float  # What is lost by going to k - 1 clusters.
    centroid_distance: float  # Between the two closest clusters.


class Clustering:
    """One value a writer, or its logarithm, clustered by `method`.

    Raises SigcapError with fewer than three different values.
    """

    def __init__(self, values: ArrayLike, method: Method = Method.WARD, log: bool = False) -> None:
        self.values: Floats = np.asarray(values, float)
        self.method = method
        self.log = log
        scaled = np.log(np.maximum(self.values, _MIN_VALUE_FOR_LOG)) if log else self.values
        self._order = np.argsort(scaled, kind="stable")
        self._sorted = scaled[self._order]
        self._distinct = len(set(self._sorted.tolist()))
        if self._distinct < CATEGORY_COUNT:
            raise SigcapError(
                f"Clustering needs {CATEGORY_COUNT} writers with different values, "
                f"not {self._distinct}."
            )

    @property
    def boundaries(self) -> Boundaries:
        """Midway, on the clustered scale, between the three categories' nearest members."""
        midway = [self._sorted[cut - 1 : cut + 1].mean() for cut in self._cuts(CATEGORY_COUNT)]
        return Boundaries(*(np.exp(midway) if self.log else np.array(midway)).tolist())

    def labels(self, k: int) -> Ints:
        """Each value's cluster among `k`, numbered from the lowest."""
        return np.searchsorted(self._cuts(k), np.argsort(self._order), side="right")

    @property
    def linkage(self) -> Floats:
        """Ward's dendrogram as a SciPy linkage matrix, its leaves in the order of the values."""
        return self._ward[0]

    @cached_property
    def validity(self) -> list[Validity]:
        """The indices for k = 2, 3, ..., up to 10, or one fewer than the distinct values."""
        n, max_k = len(self._sorted), min(_MAX_CLUSTERS, self._distinct - 1)
        groups = {k: np.split(self._sorted, self._cuts(k)) for k in range(1, max_k + 2)}
        # The within-cluster sum of squares W(k), and Krzanowski and Lai's DIFF(k) in one dimension.
        within = {k: sum(float(group.var()) * len(group) for group in groups[k]) for k in groups}
        diff = {k: (k - 1) ** 2 * within[k - 1] - k**2 * within[k] for k in range(2, max_k + 2)}
        pair_distances = np.concatenate([self._sorted[i + 1 :] - self._sorted[i] for i in range(n)])
        pair_distances.sort()

        def c_index(k: int) -> float:
            # The sum of distances within clusters, between the least and the most that so many
            # pairs could have.
            pairs = sum(len(group) * (len(group) - 1) // 2 for group in groups[k])
            total = sum(group @ np.arange(1 - len(group), len(group), 2) for group in groups[k])
            least, most = pair_distances[:pairs].sum(), pair_distances[-pairs:].sum()
            return max(float((total - least) / (most - least)), 0.0)

        return [
            Validity(
                k,
                krzanowski_lai=abs(diff[k] / diff[k + 1]) if diff[k + 1] else None,
                c_index=c_index(k),
                rmsstd=(within[k] / (n - k)) ** 0.5,
                r_squared=1 - within[k] / within[1],
                semipartial_r_squared=(within[k - 1] - within[k]) / within[1],
                centroid_distance=min(float(b.mean() - a.mean()) for a, b in pairwise(groups[k])),
            )
            for k in range(2, max_k + 1)
        ]

    def _cuts(self, k: int) -> Ints:
        """Where in the sorted values each cluster but the first begins."""
        if self.method is Method.WARD:
            return np.sort(np.array(self._ward[1][::-1][: k - 1], np.int64))
        cuts = [len(self._sorted)]
        for clusters in range(k, 1, -1):
            cuts.append(self._last_cut[clusters - 1, cuts[-1]])
        return np.array(cuts[:0:-1], np.int64)

    @cached_property
    def _ward(self) -> tuple[Floats, list[int]]:
        """The linkage matrix, and the cut that each of its merges removes."""
        from scipy.cluster import hierarchy  # Slow to import, and the window never needs it.

        linkage = np.asarray(hierarchy.linkage(self._sorted[:, None], "ward"), float)
        count = len(self._sorted)
        starts = list(range(count))  # By SciPy's cluster number: its first sorted value.
        removed_cuts = []
        for merge in linkage:
            # With the lower cluster on the left, the dendrogram's leaves rise from left to right.
            lower, upper = sorted(map(int, merge[:2]), key=starts.__getitem__)
            starts.append(starts[lower])
            removed_cuts.append(starts[upper])
            merge[:2] = [self._order[child] if child < count else child for child in (lower, upper)]
        return linkage, removed_cuts

    @cached_property
    def _last_cut(self) -> Ints:
        """The table of exact K-means.

        Entry [k - 1, m] is where the last cluster begins in the best cut of the m lowest values
        into k clusters.
        """
        n = len(self._sorted)
        centred = np.append(0.0, self._sorted - self._sorted.mean())
        sums, squares = centred.cumsum(), (centred**2).cumsum()
        # Row k holds the least sum of squares that k clusters can reach.
        least = np.full((_MAX_CLUSTERS + 2, n + 1), np.inf)
        least[0, 0] = 0.0
        last_cut = np.zeros((_MAX_CLUSTERS + 1, n + 1), np.int64)
        for m in range(1, n + 1):
            last_cluster_cost = (
                squares[m] - squares[:m] - (sums[m] - sums[:m]) ** 2 / np.arange(m, 0, -1)
            )
            totals = least[:-1, :m] + last_cluster_cost
            least[1:, m], last_cut[:, m] = totals.min(axis=1), totals.argmin(axis=1)
        return last_cut
