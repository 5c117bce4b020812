"""Personal Entropy, instability and Relative Entropy: what a writer model says of its hand."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from statistics import fmean, median
from typing import NamedTuple, Self

import numpy as np

from sigcap.arrays import Floats, spread_evenly
from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine import kernels
from sigcap.engine.dtw import Series, mutual_distances
from sigcap.engine.model import PooledPoints, WriterModel
from sigcap.engine.usable import (
    centred_points,
    duration_of,
    kept_points,
    points_and_flaws,
    radius_of,
)
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.signature import RATE_HZ, Signature


class FittedSet:
    """A set of signatures with its fitted model, from which every measure follows."""

    def __init__(self, pool: PooledPoints) -> None:
        self.pool = pool
        self.model = WriterModel.fit(pool)
        self._states, self._log_density = self.model.decode(pool, self.model.training_bands)

    @property
    def personal_entropy(self) -> float:
        density = np.exp2(self._log_density)
        totals = np.bincount(self._states, density)
        entropies = (
            np.log2(totals) - np.bincount(self._states, density * self._log_density) / totals
        )
        return float(entropies.mean() * (1 / self.pool.durations).mean())

    @property
    def instability(self) -> float:
        # Densities are in units of the pooled radius, which takes the size out already.
        by_state = np.bincount(self._states, self._log_density) / np.bincount(self._states)
        return -float(by_state.mean())

    def relative_entropy(self, other: "FittedSet") -> float:
        return (self._divergence_under(other.model) + other._divergence_under(self.model)) / 2

    def _divergence_under(self, model: WriterModel) -> float:
        """The mean over these signatures of ½ Σ (p - q) log2(p / q)."""
        logs = np.array((self._log_density, model.decode(self.pool)[1]))
        starts, lengths = self.pool.starts[:-1], self.pool.lengths
        logs -= np.maximum.reduceat(logs, starts, axis=1).repeat(lengths, axis=1)
        shares = np.exp2(logs)
        shares /= np.add.reduceat(shares, starts, axis=1).repeat(lengths, axis=1)
        # The logs lack their normalisers, which cancel because p - q sums to 0 in each signature.
        return (
            max(float(((shares[0] - shares[1]) * (logs[0] - logs[1])).sum()), 0.0) / 2 / len(starts)
        )


def personal_entropy(genuine: Iterable[Signature]) -> float:
    """Personal Entropy in bits a second. High means a short signature that is hard to recognise.

    The densities of each state's points are normalised to sum to 1. PE is the mean over states
    of that distribution's entropy, over each signature's duration, averaged over signatures.
    """
    return _genuine_hand(genuine).personal_entropy


def instability(genuine: Iterable[Signature]) -> float:
    """The hand's scatter relative to the signature's size, in bits. Higher is worse.

    It falls as signatures are added, so compare writers on equal numbers of them.
    """
    return _genuine_hand(genuine).instability


def relative_entropy(genuine: Iterable[Signature], forgeries: Iterable[Signature]) -> float:
    """The symmetric Kullback-Leibler divergence of the two sets' models, in bits.

    Low means easy to forge. It grows as the sets shrink, so give equal numbers of each.
    """
    hand = _genuine_hand(genuine)
    target_s = float(np.median(hand.pool.durations))
    return hand.relative_entropy(
        FittedSet(PooledPoints.of_usable(forgeries, "forgeries", target_s))
    )


def _genuine_hand(genuine: Iterable[Signature]) -> FittedSet:
    return FittedSet(PooledPoints.of_usable(genuine, "genuine signatures"))


_TOLERANCE = 0.02  # Of the radius: smaller wiggles are jitter.
_CUSP = math.radians(120)
_CHANGE_OF_DIRECTION = math.radians(90)


class ShapeCounts(NamedTuple):
    extrema_of_y: int
    cusps: int
    crossings: int
    length: float  # Of the ink, in radii.
    changes_of_direction: float  # The total turning, in quarter turns.


def shape_counts(signature: Signature) -> ShapeCounts:
    """Counted on the ink alone, after simplifying it so that jitter counts for nothing."""
    points = centred_points(signature)
    x, y = points / (radius_of(points) or 1.0)
    contact = signature.contact[kept_points(signature)]
    drawn = contact[:-1] & contact[1:]
    corner = np.ones(len(x), bool)
    corner[1:-1] = drawn[:-1] != drawn[1:]
    kernels.shape.mark_corners(x, y, _TOLERANCE, corner)

    x, y, inked = x[corner], y[corner], drawn[corner[:-1]]
    steps = x[1:] - x[:-1] + 1j * (y[1:] - y[:-1])
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))[inked[1:] & inked[:-1]]
    # A level step neither rises nor falls; a lift of the pen ends the run.
    climb = (steps.imag * inked)[~inked | (np.abs(steps.imag) > _TOLERANCE)]
    return ShapeCounts(
        extrema_of_y=int(np.count_nonzero(climb[1:] * climb[:-1] < 0)),
        cusps=int(np.count_nonzero(turns > _CUSP)),
        crossings=kernels.shape.count_crossings(x, y, inked),
        length=float(np.abs(steps[inked]).sum()),
        changes_of_direction=float(turns.sum()) / _CHANGE_OF_DIRECTION,
    )


def complexity(genuine: Sequence[Signature]) -> float:
    """The Euclidean norm of the five ShapeCounts, averaged over the signatures."""
    if not genuine:
        raise SigcapError("Complexity needs at least one signature.")
    return fmean(math.hypot(*shape_counts(signature)) for signature in genuine)


def variability(genuine: Sequence[Signature]) -> float:
    """The mean DTW distance between two of the signatures, over their mean radius."""
    points = [centred_points(signature) for signature in genuine]
    if len(points) < 2 or not (radius := fmean(map(radius_of, points))):
        raise SigcapError("Variability needs at least two signatures that are more than dots.")
    distances = mutual_distances([Series(each.T / radius) for each in points])
    return float(distances.sum()) / (len(points) * (len(points) - 1))


# Forgeries are crude beyond this ratio of sizes, or this multiple of the verifier's threshold,
# which most signatures by unrelated people exceed and few skilled forgeries do.
_CRUDE_SIZE = 1.6
_CRUDE_SCORE = 1.6

Fit = Callable[[PooledPoints], FittedSet]


class UsableSignatures:
    """Usable signatures with their centred points, from which K are chosen at even steps."""

    def __init__(self, points: dict[Signature, Floats], fit: Fit = FittedSet) -> None:
        self._points = points
        self._fit = fit
        self._hands: dict[int, FittedSet] = {}
        self.k = next((k for k in (FULL_K, ENROLMENT_K) if len(points) >= k), None)

    @classmethod
    def of_usable(
        cls, signatures: Sequence[Signature], target_s: float = math.inf, fit: Fit = FittedSet
    ) -> Self:
        judged = zip(signatures, *points_and_flaws(signatures, target_s), strict=True)
        return cls({signature: xy for signature, xy, flaw in judged if not flaw}, fit)

    def among(self, signatures: Iterable[Signature]) -> "UsableSignatures":
        return UsableSignatures(
            {each: self._points[each] for each in signatures if each in self._points}
        )

    def first(self, count: int) -> "UsableSignatures":
        return self.among(islice(self._points, count))

    def chosen(self, k: int) -> list[Signature]:
        """`k` of the signatures, from the first to the last; all of them if there are no more."""
        usable = list(self._points)
        return [usable[index] for index in spread_evenly(len(usable), k)]

    def fitted(self, k: int) -> FittedSet:
        if k not in self._hands:
            self._hands[k] = self._fit(
                PooledPoints.of_points([self._points[each] for each in self.chosen(k)])
            )
        return self._hands[k]

    def complexity(self, k: int) -> float:
        return complexity(self.chosen(k))

    def variability(self, k: int) -> float:
        return variability(self.chosen(k))

    @property
    def radius(self) -> float:
        return median(map(radius_of, self._points.values()))

    @property
    def duration(self) -> float:
        return median(map(duration_of, self._points.values())) if self._points else math.inf

    def __len__(self) -> int:
        return len(self._points)


class WriterSets:
    """A writer's genuine signatures and the forgeries of them. `fit` may remember its results."""

    def __init__(
        self, genuine: Sequence[Signature], forgeries: Sequence[Signature], fit: Fit = FittedSet
    ) -> None:
        self.genuine = UsableSignatures.of_usable(genuine, fit=fit)
        self.forgeries = UsableSignatures.of_usable(forgeries, self.genuine.duration, fit)
        self.left_out = len(genuine) + len(forgeries) - len(self.genuine) - len(self.forgeries)
        self.mixed_units = len({each.in_mm for each in (*genuine, *forgeries)}) > 1
        self.re_k = min(self.genuine.k or 0, self.forgeries.k or 0) or None

    def relative_entropy(self, k: int) -> float:
        return self.genuine.fitted(k).relative_entropy(self.forgeries.fitted(k))

    @property
    def crude_forgeries(self) -> bool:
        """Whether the forgeries are so far off that their RE says nothing of the signature."""
        if self.re_k is None:
            return False
        if self.forgeries.fitted(self.re_k).model.states > self.genuine.duration * RATE_HZ:
            return True  # So slow that a genuine signature cannot get through their model.
        if abs(math.log(self.forgeries.radius / self.genuine.radius)) > math.log(_CRUDE_SIZE):
            return True
        template = enroll(self.genuine.chosen(ENROLMENT_K))
        typical = median(map(template.score, self.forgeries.chosen(ENROLMENT_K)))
        return typical > _CRUDE_SCORE * template.threshold
