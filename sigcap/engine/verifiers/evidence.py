"""What the tuned verifier knows about a probe, and the weights that turn it into a score.

    log score = w . residuals - 0.6 w . spread + v . differences + offset

The residuals are what still differs along the warping path to the references, and the spread is the
same from each reference to its nearest other one. The differences are from the references' mean.

`python -m tools.fit_verifier` fits w, v and the offset, and writes them to weights.json.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.verifiers.dynamics import Detail

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SPREAD_POWER = 0.6  # Under 1, because a few references tell a writer's spread only roughly.

# A difference counts up to here, so that another pen or another posture cannot reject alone.
_BOUNDS = {"duration": 1.0, "length": 0.6, "jerk": 0.6, "mean pressure": 0.6, "tilt": 0.25}
_HASTE_BOUND = 0.3  # Forgers are slow, so haste earns a bonus. It is small: scribbles are fast too.
_RESIDUAL_FLOOR = 0.01
_COPY_RESIDUAL = 1e-3  # Nearer references are copies of one take, and say nothing of the spread.
# Both relative to the typical spread.
_LEAST_SPREAD = math.log(0.3)
_LONE_SPREAD = math.log(1.2)  # A lone reference is further from a probe than the nearest of five.


class Evidence(NamedTuple):
    """One probe against one set of references."""

    residuals: Floats  # In logs, midway between the least and the mean over the references.
    spread: Floats | None  # The same among the references, if they are not all one take.
    differences: dict[str, float]  # Of the summary values.


@dataclass(frozen=True)
class Weights:
    """The fitted part of the score, for one `Detail`."""

    residuals: dict[str, float]  # In the order of `dynamics.residual_names`.
    differences: dict[str, float]
    typical_spread: float  # Of five references.
    offset: float  # Puts the threshold at a score of 1.

    @cached_property
    def _vector(self) -> Floats:
        return np.array(list(self.residuals.values()))

    def nearest(self, residuals: Floats) -> int:
        """Which row of (references, residuals) is closest."""
        return int((_logs(residuals) @ self._vector).argmin())

    def score(self, evidence: Evidence) -> float:
        if evidence.spread is None:
            spread = self.typical_spread + _LONE_SPREAD
        else:
            spread = max(float(evidence.spread @ self._vector), self.typical_spread + _LEAST_SPREAD)
        penalty = sum(self.differences[name] * each for name, each in evidence.differences.items())
        distance = float(evidence.residuals @ self._vector)
        return math.exp(distance - SPREAD_POWER * spread + penalty + self.offset)


class Baseline(NamedTuple):
    """What the evidence needs of a set of references, whichever the probe."""

    spread: Floats | None
    summary: dict[str, complex]  # The mean of each value.

    @classmethod
    def of(cls, mutual: Floats, summaries: Sequence[dict[str, complex]]) -> Self:
        """From their (k, k, residuals) against each other, and their summaries."""
        totals = {name: sum(each[name] for each in summaries) for name in summaries[0]}
        means = {name: total / len(summaries) for name, total in totals.items()}
        return cls(_spread_of(mutual), means)

    def evidence(self, residuals: Floats, summary: dict[str, complex]) -> Evidence:
        """From a probe's (references, residuals), and its summary."""
        differences = {}
        for name, value in summary.items():
            change = value - self.summary[name]
            size = max(change.real, -_HASTE_BOUND) if name == "duration" else abs(change)
            differences[name] = min(size, _BOUNDS[name])
        logs = _logs(residuals)
        midway = (logs.min(axis=0) + logs.sum(axis=0) / len(logs)) / 2
        return Evidence(midway, self.spread, differences)


def _spread_of(mutual: Floats) -> Floats | None:
    """The mean log residual from a reference to the nearest other, from (k, k, residuals)."""
    distinct = mutual.max(axis=2, keepdims=True) > _COPY_RESIDUAL
    if not distinct.any(axis=1).all():
        return None
    nearest = mutual.min(axis=1, where=distinct, initial=np.inf)
    spread: Floats = _logs(nearest).sum(axis=0) / len(nearest)
    return spread


@cache
def shipped_weights(detail: Detail) -> Weights:
    """Without pen lifts there is nothing more to leave out, so the weights are those with them."""
    name = max(detail, Detail.LIFTS).name.lower()
    return Weights(**json.loads(WEIGHTS_FILE.read_bytes())[name])


def _logs(residuals: Floats) -> Floats:
    return np.log(residuals + _RESIDUAL_FLOOR)
