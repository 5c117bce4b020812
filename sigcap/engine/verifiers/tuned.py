"""The tuned verifier: DTW over the pen's dynamics, scaled by the references' own spread.

    score = scale * distance / spread ** a * exp(b * slowness + c * pressure + d * tilt)

benchmarks/accuracy.py fits a to d, and measures the result on writers held out.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.cache import memoized
from sigcap.engine.verifiers.dynamics import Detail, Dynamics, Traits
from sigcap.engine.verifiers.template import Template
from sigcap.signature import Signature


class Departures(NamedTuple):
    """How a probe's habits differ from the references'. Each is bounded, so none decides alone."""

    slowness: float
    pressure: float
    tilt: float


_SPREAD_POWER = 0.58
_WEIGHTS = Departures(slowness=0.22, pressure=0.27, tilt=0.007)

# These put the equal error rate at a score of 1. Without pressure, distances run lower.
_SCALE = {Detail.PRESSURE: 1.09, Detail.LIFTS: 1.23, Detail.POSITION: 1.23}

# What an ordinary genuine signature shows. It stands in for whatever cannot be measured, so
# that one threshold serves with any device and with a single reference.
_USUAL = Departures(slowness=0.0, pressure=0.08, tilt=2.0)
_USUAL_SPREAD = 0.37
_LEAST_SPREAD = 0.1
_COPY = 1e-3  # References nearer than this are one take, and say nothing of the hand's spread.


@dataclass(frozen=True)
class Alignment:
    """Point `probe_points[k]` of the probe goes with point `reference_points[k]` of a reference.

    Both run from the first point to the last without going back or skipping one.
    """

    reference: int
    probe_points: Ints
    reference_points: Ints


class TunedTemplate(Template[Dynamics]):
    """Scores are comparable across writers, and those up to `threshold` are accepted."""

    threshold = 1.0

    def __init__(self, references: Sequence[Dynamics]) -> None:
        super().__init__(references)
        self._detail = min(each.detail for each in references)
        self._mutual: dict[Detail, Floats] = {}

    @staticmethod
    @memoized
    def describe(signature: Signature) -> Dynamics:
        return Dynamics(signature)

    def compare(self, probe: Dynamics) -> float:
        detail = min(self._detail, probe.detail)
        departed = departures(probe.habits, [each.habits for each in self.references])
        return _score(self._distances(probe), self._mutual_at(detail), departed, detail)

    def align(self, probe: Signature, reference: int | None = None) -> Alignment:
        """Pair the probe's points with those of one reference: by default, the nearest."""
        ours = self.describe(probe)
        index = int(self._distances(ours).argmin()) if reference is None else reference
        theirs = self.references[index]
        detail = min(self._detail, ours.detail)
        path = ours.series(detail).path(theirs.series(detail))
        paired = np.array((ours.points(detail)[path[0]], theirs.points(detail)[path[1]]))
        last = len(probe) - 1, len(theirs.signature) - 1
        return Alignment(index, *_unbroken(np.column_stack(((0, 0), paired, last))))

    def _distances(self, probe: Dynamics) -> Floats:
        detail = min(self._detail, probe.detail)
        return probe.series(detail).distances([each.series(detail) for each in self.references])

    def _mutual_at(self, detail: Detail) -> Floats:
        if detail not in self._mutual:
            series = [each.series(detail) for each in self.references]
            below = np.zeros((len(series), len(series)))
            for row, each in enumerate(series):  # Not `mutual_distances`, which forgets.
                below[row, :row] = each.distances(series[:row])
            self._mutual[detail] = below + below.T
        return self._mutual[detail]

    def _score_left_out(self, index: int) -> float:
        mutual = self._mutual_at(self._detail)
        others = np.delete(np.arange(len(mutual)), index)
        habits = [self.references[other].habits for other in others]
        departed = departures(self.references[index].habits, habits)
        return _score(mutual[index, others], mutual[np.ix_(others, others)], departed, self._detail)


def departures(probe: Traits, references: Sequence[Traits]) -> Departures:
    """Log ratios of duration and of mean pressure, and the difference of altitude in degrees."""

    def apart(value: float | None, others: list[float | None], usual: float) -> float:
        known = [other for other in others if other is not None]
        return abs(value - fmean(known)) if value is not None and known else usual

    # Forgers are slow, so speed earns some credit; not much, or a scribble would earn it too.
    slowness = probe.log_duration - fmean([each.log_duration for each in references])
    pressure = apart(
        probe.log_pressure, [each.log_pressure for each in references], _USUAL.pressure
    )
    tilt = apart(probe.altitude, [each.altitude for each in references], _USUAL.tilt)
    return Departures(min(max(slowness, -0.3), 1.0), min(pressure, 0.7), min(tilt, 15.0))


def spread(mutual: Floats) -> float:
    """The mean distance from a reference to its nearest fellow."""
    nearest = mutual.min(axis=1, where=mutual > _COPY, initial=np.inf)
    return _USUAL_SPREAD if nearest.max() == np.inf else max(fmean(nearest.tolist()), _LEAST_SPREAD)


def _score(distances: Floats, mutual: Floats, departed: Departures, detail: Detail) -> float:
    each: list[float] = distances.tolist()
    distance = (min(each) + fmean(each)) / 2
    habits = sum(weight * value for weight, value in zip(_WEIGHTS, departed, strict=True))
    return _SCALE[detail] * distance / math.pow(spread(mutual), _SPREAD_POWER) * math.exp(habits)


def _unbroken(paired: Ints) -> Ints:
    """A path through (2, steps) indices, with the points that it skips spread evenly along it."""
    along = np.concatenate(([0], np.diff(paired).max(axis=0).cumsum()))
    steps = np.arange(along[-1] + 1)
    return np.array([np.interp(steps, along, side) + 0.5 for side in paired]).astype(np.int64)
