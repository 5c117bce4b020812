"""Error rates from scores. Lower scores are closer, and those up to the threshold are accepted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from sigcap.arrays import Floats, Ints

RESAMPLES = 1000
_CURVE_POINTS = 400

Interval = tuple[float, float]
Acceptance = Callable[[Ints], Floats]  # Each curve's share accepted, at one threshold's index each.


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
class ErrorCurve:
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
    curve: ErrorCurve | None = None

    def as_json(self) -> dict[str, object]:
        return {
            each.name: getattr(self, each.name) for each in fields(self) if each.name != "curve"
        }


def equal_error(genuine: Floats, forged: Floats) -> tuple[float, float]:
    """The rate at which FRR and FAR cross, and the threshold there, between observed scores."""
    thresholds = np.unique(np.concatenate((genuine, forged)))
    own, others = accepted_share(genuine, thresholds), accepted_share(forged, thresholds)
    (rate,) = _crossing(own.take, others.take, len(thresholds), curves=1)
    return float(rate), float(np.interp(0, others - (1 - own), thresholds))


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
    curve = ErrorCurve(
        thresholds, 1 - accepted_share(genuine, thresholds), accepted_share(forged, thresholds)
    )

    eer_interval = own_interval = None
    if (count := len(writers)) > 1:
        drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
        own = _resampled([writer.genuine for writer in writers], thresholds, drawn)
        others = _resampled([writer.forged for writer in writers], thresholds, drawn)
        eer_interval = _interval(_crossing(own, others, len(thresholds), RESAMPLES))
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


def _resampled(scores: Sequence[Floats], thresholds: Floats, drawn: Ints) -> Acceptance:
    """The pooled acceptance of each resample; a row of `drawn` counts each writer's turns in it."""
    weights = drawn * np.array([len(each) for each in scores], float)
    weights /= weights.sum(axis=1, keepdims=True)
    shares = np.column_stack([accepted_share(each, thresholds) for each in scores])
    return lambda places: np.einsum("rw,rw->r", weights, shares[places])


def _crossing(genuine: Acceptance, forged: Acceptance, thresholds: int, curves: int) -> Floats:
    """Where each curve, joined by straight lines from "all rejected", meets FRR = FAR."""
    below, above = np.full(curves, -1), np.full(curves, thresholds - 1)
    for _ in range(thresholds.bit_length()):  # Bisect: only the rates on the way are worked out.
        middle = (below + above + 1) // 2
        crossed = forged(middle) >= 1 - genuine(middle)
        below, above = np.where(crossed, below, middle), np.where(crossed, middle, above)
    far_below, far_above = forged(below) * (below >= 0), forged(above)
    short = 1 - genuine(below) * (below >= 0) - far_below
    past = far_above - (1 - genuine(above))
    rates: Floats = far_below + (far_above - far_below) * short / (short + past)
    return rates


def _interval(values: Floats) -> Interval:
    low, high = np.percentile(values, (2.5, 97.5))
    return float(low), float(high)
