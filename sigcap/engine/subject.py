"""One writer's signatures while they are being measured, so that nothing is computed twice."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from statistics import median
from typing import Self

from sigcap.arrays import Floats
from sigcap.engine import shape
from sigcap.engine.degenerate import points_and_flaws
from sigcap.engine.entropy import Hand
from sigcap.engine.model import Pool
from sigcap.engine.points import duration_of, radius_of
from sigcap.engine.reference import FULL_K, PROVISIONAL_K
from sigcap.engine.verifiers import enroll
from sigcap.signature import RATE_HZ, Signature

# Forgeries are crude beyond this ratio of sizes, or this multiple of the verifier's threshold,
# which most signatures by unrelated people exceed and few skilled forgeries do.
_CRUDE_SIZE = 1.6
_CRUDE_SCORE = 1.6

Fit = Callable[[Pool], Hand]


class Selection:
    """Usable signatures with their centred points, from which K are chosen at even steps."""

    def __init__(self, points: dict[Signature, Floats], fit: Fit = Hand) -> None:
        self._points = points
        self._fit = fit
        self._hands: dict[int, Hand] = {}
        self.k = next((k for k in (FULL_K, PROVISIONAL_K) if len(points) >= k), None)

    @classmethod
    def of_usable(
        cls, signatures: Sequence[Signature], target_s: float = math.inf, fit: Fit = Hand
    ) -> Self:
        judged = zip(signatures, *points_and_flaws(signatures, target_s), strict=True)
        return cls({signature: xy for signature, xy, flaw in judged if not flaw}, fit)

    def among(self, signatures: Iterable[Signature]) -> "Selection":
        return Selection({each: self._points[each] for each in signatures if each in self._points})

    def first(self, count: int) -> "Selection":
        return self.among(islice(self._points, count))

    def chosen(self, k: int) -> list[Signature]:
        """`k` of the signatures, from the first to the last; all of them if there are no more."""
        usable = list(self._points)
        if len(usable) <= k:
            return usable
        return [usable[round(i * (len(usable) - 1) / max(k - 1, 1))] for i in range(k)]

    def hand(self, k: int) -> Hand:
        if k not in self._hands:
            self._hands[k] = self._fit(
                Pool.of_points([self._points[each] for each in self.chosen(k)])
            )
        return self._hands[k]

    def complexity(self, k: int) -> float:
        return shape.complexity(self.chosen(k))

    def variability(self, k: int) -> float:
        return shape.variability(self.chosen(k))

    @property
    def radius(self) -> float:
        return median(map(radius_of, self._points.values()))

    @property
    def duration(self) -> float:
        return median(map(duration_of, self._points.values())) if self._points else math.inf

    def __len__(self) -> int:
        return len(self._points)


class Subject:
    """A writer's genuine signatures and the forgeries of them. `fit` may remember its results."""

    def __init__(
        self, genuine: Sequence[Signature], forgeries: Sequence[Signature], fit: Fit = Hand
    ) -> None:
        self.genuine = Selection.of_usable(genuine, fit=fit)
        self.forgeries = Selection.of_usable(forgeries, self.genuine.duration, fit)
        self.left_out = len(genuine) + len(forgeries) - len(self.genuine) - len(self.forgeries)
        self.mixed_units = len({each.in_mm for each in (*genuine, *forgeries)}) > 1
        self.re_k = min(self.genuine.k or 0, self.forgeries.k or 0) or None

    def relative_entropy(self, k: int) -> float:
        return self.genuine.hand(k).relative_entropy(self.forgeries.hand(k))

    @property
    def crude_forgeries(self) -> bool:
        """Whether the forgeries are so far off that their RE says nothing of the signature."""
        if self.re_k is None:
            return False
        if self.forgeries.hand(self.re_k).model.states > self.genuine.duration * RATE_HZ:
            return True  # So slow that a genuine signature cannot get through their model.
        if abs(math.log(self.forgeries.radius / self.genuine.radius)) > math.log(_CRUDE_SIZE):
            return True
        template = enroll(self.genuine.chosen(PROVISIONAL_K))
        typical = median(map(template.score, self.forgeries.chosen(PROVISIONAL_K)))
        return typical > _CRUDE_SCORE * template.threshold
