"""Error rates from scores. Lower scores are closer, and those up to the threshold are accepted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Floats

RESAMPLES = 1000  # Of the writers, for the bootstrap.
_CURVE_POINTS = 400

Interval = tuple[float, float]


@dataclass(frozen=True)
class WriterScores:
    """One writer's scores, over all draws of references. Lower is closer.

    Attributes
    ----------
    genuine : ndarray, shape (n,)
        Of the writer's own signatures.
    forged : ndarray, shape (m,)
        Of the skilled forgeries of their signature.
    random : ndarray, shape (r,), optional
        Of random forgeries: other writers' own signatures.
    """

    genuine: Floats
    forged: Floats
    random: Floats = field(default_factory=lambda: np.empty(0))

    def against_random(self) -> "WriterScores":
        """The same writer, with the random forgeries in place of the skilled ones."""
        return WriterScores(self.genuine, self.random)

    @property
    def complete(self) -> bool:
        """Whether there are both genuine and `forged` scores, as an EER needs."""
        return len(self.genuine) > 0 and len(self.forged) > 0

    @cached_property
    def eer(self) -> float:
        """At this writer's own threshold. The scores must be complete."""
        return equal_error(self.genuine, self.forged)[0]


@dataclass(frozen=True)
class ErrorCurve:
    """The points of a DET curve.

    Attributes
    ----------
    thresholds : ndarray, shape (n,)
        Rising, in the verifier's units; n is at most 400.
    frr, far : ndarray, shape (n,)
        The fractions of genuine signatures rejected and of forgeries accepted at each.
    """

    thresholds: Floats
    frr: Floats
    far: Floats


@dataclass(frozen=True)
class Performance:
    """A verifier's error rates on a group of writers: fractions, or None with no writers.

    Attributes
    ----------
    writers : int
        How many have both genuine and forgery scores.
    eer, threshold : float
        The equal error rate with one threshold for all of them, and that threshold.
    eer_per_writer : float
        The mean of the writers' EERs, each at the writer's own threshold.
    eer_interval, eer_per_writer_interval : pair of float
        95 % bootstrap intervals over writers. None with fewer than two.
    curve : ErrorCurve
    """

    writers: int
    eer: float | None = None
    eer_interval: Interval | None = None
    eer_per_writer: float | None = None
    eer_per_writer_interval: Interval | None = None
    threshold: float | None = None
    curve: ErrorCurve | None = None

    def as_json(self) -> dict[str, object]:
        return {
            each.name: getattr(self, each.name) for each in fields(self) if each.name != "curve"
        }


def performance(scores: Iterable[WriterScores], seed: int) -> Performance:
    """The error rates of the writers who have both kinds of score. `seed` is for the bootstrap."""
    writers = [writer for writer in scores if writer.complete]
    if not writers:
        return Performance(0)
    genuine = np.concatenate([writer.genuine for writer in writers])
    forged = np.concatenate([writer.forged for writer in writers])
    eer, threshold = equal_error(genuine, forged)
    writer_eers = np.array([writer.eer for writer in writers])
    thresholds = curve_thresholds(writers)
    curve = ErrorCurve(
        thresholds, 1 - accepted_share(genuine, thresholds), accepted_share(forged, thresholds)
    )

    eer_interval = per_writer_interval = None
    if (count := len(writers)) > 1:
        draws = _resamples(count, seed).astype(np.float32)
        genuine_accepted = _resampled_acceptance(
            [writer.genuine for writer in writers], thresholds, draws
        )
        forged_accepted = _resampled_acceptance(
            [writer.forged for writer in writers], thresholds, draws
        )
        eer_interval = _interval_95(_equal_error_rates(genuine_accepted, forged_accepted))
        per_writer_interval = _interval_95(draws @ writer_eers / count)
    mean = float(writer_eers.mean())
    return Performance(count, eer, eer_interval, mean, per_writer_interval, threshold, curve)


def equal_error(genuine: Floats, forged: Floats) -> tuple[float, float]:
    """The rate at which FRR = FAR and the threshold there, interpolated between observed scores."""
    thresholds = np.unique(np.concatenate((genuine, forged)))
    gar, far = accepted_share(genuine, thresholds), accepted_share(forged, thresholds)
    (rate,) = _equal_error_rates(gar[None], far[None])
    return float(rate), float(np.interp(0, far - (1 - gar), thresholds))


def accepted_share(scores: Floats, thresholds: Floats) -> Floats:
    """The fraction of `scores` at or below each threshold."""
    return np.sort(scores).searchsorted(thresholds, side="right") / len(scores)


def curve_thresholds(writers: Iterable[WriterScores]) -> Floats:
    """Thresholds evenly spaced in rank, from the least score to the greatest."""
    pooled = np.sort(np.concatenate([[], *(np.append(w.genuine, w.forged) for w in writers)]))
    ranks = np.linspace(0, len(pooled) - 1, min(len(pooled), _CURVE_POINTS))
    return np.unique(pooled[ranks.round().astype(int)])


@lru_cache(maxsize=16)  # Every verifier meets the same groups of writers.
def _resamples(writers: int, seed: int) -> NDArray[np.uint8]:
    """How often each resample has each writer: shape (RESAMPLES, writers)."""
    random = np.random.default_rng(seed)
    return random.multinomial(writers, [1 / writers] * writers, RESAMPLES).astype(np.uint8)


def _resampled_acceptance(
    scores: Sequence[Floats], thresholds: Floats, draws: NDArray[np.float32]
) -> Floats:
    """The share of each resample's pooled scores that each threshold accepts."""
    columns = len(thresholds) + 1  # The last accepts every score.
    writers = np.repeat(np.arange(len(scores)), [len(own) for own in scores])
    cells = writers * columns + thresholds.searchsorted(np.concatenate(scores))
    counts = np.bincount(cells, minlength=len(scores) * columns).reshape(-1, columns)
    # Single precision is twice as fast, and exact for such counts.
    accepted = (draws @ counts.astype(np.float32)).cumsum(axis=1, dtype=float)
    shares: Floats = accepted[:, :-1] / accepted[:, -1:]
    return shares


def _equal_error_rates(genuine: Floats, forged: Floats) -> Floats:
    """Where FRR = FAR, by linear interpolation, given the accepted shares by (curve, threshold)."""
    gaps = forged - (1 - genuine)
    curves, above = np.arange(len(gaps)), (gaps >= 0).argmax(axis=1)
    # Under the first threshold nothing is accepted.
    far_below = np.where(above, forged[curves, above - 1], 0)
    gap_below = np.where(above, -gaps[curves, above - 1], 1)
    share = gap_below / (gap_below + gaps[curves, above])
    rates: Floats = far_below + (forged[curves, above] - far_below) * share
    return rates


def _interval_95(values: Floats) -> Interval:
    low, high = np.percentile(values, (2.5, 97.5))
    return float(low), float(high)
