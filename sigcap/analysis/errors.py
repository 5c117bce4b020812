"""Error rates from scores. Lower scores are closer, and those up to the threshold are accepted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from sigcap.arrays import Floats, Ints

RESAMPLES = 1000
_CURVE_POINTS = 400

Interval = tuple[float, float]


@dataclass(frozen=True)
class WriterScores:
    """The scores of one writer's own signatures and of the forgeries of it, over all draws."""

    genuine: Floats
    forged: Floats

    @property
    def complete(self) -> bool:
        return len(self.genuine) > 0 and len(self.forged) > 0

    @cached_property
    def eer(self) -> float:
        """At this writer's own threshold. The scores must be complete."""
        return equal_error(self.genuine, self.forged)[0]


@dataclass(frozen=True)
class Curve:
    """The shares of genuine signatures rejected and forgeries accepted at rising thresholds."""

    thresholds: Floats
    frr: Floats
    far: Floats


@dataclass(frozen=True)
class Performance:
    """How a verifier does on a group of writers. Rates are fractions, and None with no writers.

    `eer` uses one `threshold` for all; `eer_per_writer` is the mean with each writer's own.
    Intervals are 95 % bootstrap intervals over writers, and need two writers or more.
    """

    writers: int
    eer: float | None = None
    eer_interval: Interval | None = None
    eer_per_writer: float | None = None
    eer_per_writer_interval: Interval | None = None
    threshold: float | None = None
    curve: Curve | None = None

    def as_json(self) -> dict[str, object]:
        return {
            each.name: getattr(self, each.name) for each in fields(self) if each.name != "curve"
        }


def equal_error(genuine: Floats, forged: Floats) -> tuple[float, float]:
    """The rate at which FRR and FAR cross, and the threshold there, between observed scores."""
    thresholds = np.unique(np.concatenate((genuine, forged)))
    frr, far = 1 - accepted_share(genuine, thresholds), accepted_share(forged, thresholds)
    return float(_crossing(frr[None], far[None])[0]), float(np.interp(0, far - frr, thresholds))


def performance(scores: Iterable[WriterScores], seed: int) -> Performance:
    """Pool the writers who have both kinds of score."""
    writers = [writer for writer in scores if writer.complete]
    if not writers:
        return Performance(0)
    genuine = np.concatenate([writer.genuine for writer in writers])
    forged = np.concatenate([writer.forged for writer in writers])
    eer, threshold = equal_error(genuine, forged)
    own_eers = np.array([writer.eer for writer in writers])
    thresholds = spanning(writers)
    curve = Curve(
        thresholds, 1 - accepted_share(genuine, thresholds), accepted_share(forged, thresholds)
    )

    eer_interval = own_interval = None
    if (count := len(writers)) > 1:
        drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
        frr = 1 - _resampled([writer.genuine for writer in writers], thresholds, drawn)
        far = _resampled([writer.forged for writer in writers], thresholds, drawn)
        eer_interval = _interval(_crossing(frr, far))
        own_interval = _interval(drawn @ own_eers / count)
    mean = float(own_eers.mean())
    return Performance(count, eer, eer_interval, mean, own_interval, threshold, curve)


def accepted_share(scores: Floats, thresholds: Floats) -> Floats:
    return np.sort(scores).searchsorted(thresholds, side="right") / len(scores)


def spanning(writers: Iterable[WriterScores]) -> Floats:
    """Thresholds to draw curves by: evenly spaced in rank, from the least score to the greatest."""
    pooled = np.sort(np.concatenate([[], *(np.append(w.genuine, w.forged) for w in writers)]))
    ranks = np.linspace(0, len(pooled) - 1, min(len(pooled), _CURVE_POINTS))
    return np.unique(pooled[ranks.round().astype(int)])


def _resampled(scores: Sequence[Floats], thresholds: Floats, drawn: Ints) -> Floats:
    """The share accepted at each threshold, for each row of how often each writer was drawn."""
    weights = drawn * np.array([len(each) for each in scores], float)
    shares = np.array([accepted_share(each, thresholds) for each in scores])
    pooled: Floats = (weights / weights.sum(axis=1, keepdims=True)) @ shares
    return pooled


def _crossing(frr: Floats, far: Floats) -> Floats:
    """For each row, where the line from "all rejected" through its points meets FRR = FAR."""
    rows, after = np.arange(len(far)), (far >= frr).argmax(axis=1)
    far_before = np.where(after, far[rows, after - 1], 0)
    short = np.where(after, frr[rows, after - 1], 1) - far_before
    past = far[rows, after] - frr[rows, after]
    crossed: Floats = far_before + (far[rows, after] - far_before) * short / (short + past)
    return crossed


def _interval(values: Floats) -> Interval:
    low, high = np.percentile(values, (2.5, 97.5))
    return float(low), float(high)
