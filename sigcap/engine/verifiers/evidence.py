"""What the tuned verifier knows about probes, and the weights that turn it into scores.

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
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.verifiers.dynamics import (
    Detail,
    Features,
    mutual_residuals,
    residuals,
    summary_names,
)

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
    """Some probes, a row each, against one set of references."""

    residuals: Floats  # In logs, midway between the least and the mean over the references.
    spread: Floats | None  # One such row among the references, if they are not all one take.
    differences: Floats  # Of the summary values.


@dataclass(frozen=True)
class Weights:
    """The fitted part of the score, for one `Detail`."""

    residuals: dict[str, float]  # In the order of `dynamics.residual_names`.
    differences: dict[str, float]  # In the order of `dynamics.summary_names`.
    typical_spread: float  # Of five references.
    offset: float  # Puts the threshold at a score of 1.

    @cached_property
    def _of_residuals(self) -> Floats:
        return np.array(list(self.residuals.values()))

    @cached_property
    def _of_differences(self) -> Floats:
        return np.array(list(self.differences.values()))

    def nearest(self, residuals: Floats) -> int:
        """Which row of (references, residuals) is closest."""
        return int((_logs(residuals) @ self._of_residuals).argmin())

    def scores(self, evidence: Evidence) -> Floats:
        if evidence.spread is None:
            spread = self.typical_spread + _LONE_SPREAD
        else:
            least = self.typical_spread + _LEAST_SPREAD
            spread = max(float(evidence.spread @ self._of_residuals), least)
        # Not `@`, whose last digits for a probe would depend on how many others come with it.
        distances = (evidence.residuals * self._of_residuals).sum(axis=1)
        penalties = (evidence.differences * self._of_differences).sum(axis=1)
        scores: Floats = np.exp(distances + penalties + (self.offset - SPREAD_POWER * spread))
        return scores


class Baseline:
    """A set of references at one level of detail, with what the evidence needs of them alone."""

    def __init__(self, references: Sequence[Features], detail: Detail) -> None:
        self._references, self._detail = references, detail
        self._spread = _spread_of(mutual_residuals(references, detail))
        self._summary = np.array([each.summary for each in references]).sum(axis=0) / len(
            references
        )
        self._bounds = np.array([_BOUNDS[name] for name in summary_names(detail)])

    def evidence(self, probes: Sequence[Features]) -> Evidence:
        changes = np.array([probe.summary for probe in probes]) - self._summary
        sizes = np.abs(changes)
        sizes[:, 0] = np.maximum(changes[:, 0].real, -_HASTE_BOUND)  # Duration keeps its sign.
        logs = _logs(residuals(self._references, probes, self._detail))
        midway = (logs.min(axis=0) + logs.sum(axis=0) / len(logs)) / 2
        return Evidence(midway, self._spread, np.minimum(sizes, self._bounds))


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
