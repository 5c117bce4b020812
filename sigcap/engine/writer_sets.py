"""Choosing K of a writer's usable signatures, as the app does, and measuring each choice once."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from statistics import median, median_high
from typing import Self

from sigcap.arrays import Floats, spread_evenly
from sigcap.corpus import ENROLMENT_K, FULL_K, Writer
from sigcap.engine.measures import FittedSet, complexity, variability
from sigcap.engine.model import PooledPoints
from sigcap.engine.usable import duration_of, points_and_flaws, radius_of
from sigcap.signature import Signature

Fit = Callable[[PooledPoints], FittedSet]

_MAX_SIZE_RATIO = 8  # In one unit, a real writer's takes and forgeries differ threefold at most.


class UsableSignatures:
    """The usable signatures of one set, in their order, from which K are chosen and fitted.

    `k` is the largest K that they allow: 10, 5, or None with fewer than five. `fit` makes a
    `FittedSet`, and may be a cached function.
    """

    def __init__(self, points: dict[Signature, Floats], fit: Fit = FittedSet) -> None:
        self._points = points
        self._fit = fit
        self._fitted_by_k: dict[int, FittedSet] = {}
        self.k = next((k for k in (FULL_K, ENROLMENT_K) if len(points) >= k), None)

    @classmethod
    def of_usable(
        cls,
        signatures: Sequence[Signature],
        genuine_duration_s: float = math.inf,
        fit: Fit = FittedSet,
    ) -> Self:
        """Keep the usable. `genuine_duration_s` is for forgeries: see `points_and_flaws`."""
        judged = zip(signatures, *points_and_flaws(signatures, genuine_duration_s), strict=True)
        return cls({signature: xy for signature, xy, flaw in judged if not flaw}, fit)

    def among(self, signatures: Iterable[Signature]) -> "UsableSignatures":
        """Those of `signatures` that are in this set."""
        points = self._points
        return UsableSignatures(
            {signature: points[signature] for signature in signatures if signature in points}
        )

    def first(self, count: int) -> "UsableSignatures":
        return self.among(islice(self._points, count))

    def __iter__(self) -> Iterator[Signature]:
        return iter(self._points)

    def chosen(self, k: int) -> list[Signature]:
        """`k` signatures spread evenly from the first to the last, or all if there are fewer."""
        usable = list(self._points)
        return [usable[index] for index in spread_evenly(len(usable), k)]

    def fitted(self, k: int) -> FittedSet:
        """The model of `chosen(k)`, fitted once for each k."""
        if k not in self._fitted_by_k:
            points = [self._points[signature] for signature in self.chosen(k)]
            self._fitted_by_k[k] = self._fit(PooledPoints.of_points(points))
        return self._fitted_by_k[k]

    def complexity(self, k: int) -> float:
        return complexity(self.chosen(k))

    def variability(self, k: int) -> float:
        return variability(self.chosen(k))

    @cached_property
    def radii(self) -> list[float]:
        """Each one's RMS radius, in the signatures' units."""
        return list(map(radius_of, self._points.values()))

    @property
    def radius(self) -> float:
        return median(self.radii)

    @property
    def duration(self) -> float:
        """The median duration in seconds; infinite for an empty set."""
        return median(map(duration_of, self._points.values())) if self._points else math.inf

    def __len__(self) -> int:
        return len(self._points)


class WriterSets:
    """A writer's usable genuine signatures, and the usable forgeries of them.

    `re_k` is the largest K that both sets allow, or None. `left_out` counts the unusable ones.
    `mixed_units` is true if only some signatures are in millimetres, or their sizes are far apart.
    """

    def __init__(
        self, genuine: Sequence[Signature], forgeries: Sequence[Signature], fit: Fit = FittedSet
    ) -> None:
        self.genuine = UsableSignatures.of_usable(genuine, fit=fit)
        self.forgeries = UsableSignatures.of_usable(forgeries, self.genuine.duration, fit)
        self.left_out = len(genuine) + len(forgeries) - len(self.genuine) - len(self.forgeries)
        units = {signature.in_mm for signature in (*genuine, *forgeries)}
        radii = self.genuine.radii + self.forgeries.radii or [0.0]
        self.mixed_units = len(units) > 1 or max(radii) > _MAX_SIZE_RATIO * min(radii)
        genuine_k, forgery_k = self.genuine.k, self.forgeries.k
        self.re_k = min(genuine_k, forgery_k) if genuine_k and forgery_k else None
        self._relative_entropies: dict[tuple[object, ...], float] = {}

    def relative_entropy(self, k: int, forgeries: UsableSignatures | None = None) -> float:
        """RE at this K, against all the forgeries or some of them. Each is measured only once."""
        forgeries = self.forgeries if forgeries is None else forgeries
        key = k, *forgeries.chosen(k)
        if key not in self._relative_entropies:
            fitted = self.genuine.fitted(k)
            self._relative_entropies[key] = fitted.relative_entropy(forgeries.fitted(k))
        return self._relative_entropies[key]

    def relative_entropy_range(
        self, by_forger: Iterable[Iterable[Signature]]
    ) -> tuple[float, float] | None:
        """The least and greatest RE of single forgers. None unless two made enough attempts.

        All are measured on the same number a side: five, or what most of them made.
        """
        attempts = [usable for usable in map(self.forgeries.among, by_forger) if usable]
        k = min(ENROLMENT_K, median_high(map(len, attempts))) if attempts else 0
        enough = [usable for usable in attempts if len(usable) >= k]
        if self.re_k is None or len(enough) < 2:
            return None
        values = [self.relative_entropy(k, usable) for usable in enough]
        return min(values), max(values)


def with_usable_takes(writer: Writer) -> Writer:
    """The same writer, without the takes that the measures leave out."""
    sets = WriterSets(writer.genuine, writer.forgeries)
    genuine, forged = set(sets.genuine), set(sets.forgeries)
    return Writer(
        writer.id,
        tuple(take for take in writer.genuine_takes if take.signature in genuine),
        tuple(take for take in writer.forged_takes if take.signature in forged),
    )
