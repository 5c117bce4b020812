"""Names for the array types that pass between modules, and a few helpers for them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Complexes = NDArray[np.complex128]  # Positions or directions, as x + iy.


def runs(flags: Bools) -> list[tuple[int, int]]:
    """The start and the stop (exclusive) of each run of True.

    >>> runs(np.array([True, True, False, True]))
    [(0, 2), (3, 4)]
    """
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def spread_evenly(count: int, k: int) -> list[int]:
    """`k` of `count` indices at even steps from the first to the last, or all if there are fewer.

    >>> spread_evenly(25, 5), spread_evenly(3, 5)
    ([0, 6, 12, 18, 24], [0, 1, 2])
    """
    if count <= k:
        return list(range(count))
    return [round(step * (count - 1) / max(k - 1, 1)) for step in range(k)]


def spearman(first: Sequence[float], second: Sequence[float]) -> float:
    """Rank correlation, in which ties share their mean rank. SciPy's takes long to import.

    >>> round(spearman([1, 2, 2, 9], [0, 5, 6, 7]), 3)
    0.949
    """

    def ranks(values: Sequence[float]) -> Floats:
        ordered = np.sort(values)
        return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2

    return float(np.corrcoef(ranks(first), ranks(second))[0, 1])
