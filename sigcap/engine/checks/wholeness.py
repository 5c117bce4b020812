"""Whether ink is one whole signature: the evidence, and the fitted weights that make odds of it.

Each question is a logistic model of a few named cues. A cue is clipped to the range in which it
tells something, so that no single one decides on a device or a script unlike those fitted to.
The cues compare outlines, length, turning, strokes and contact time with the references', and never
size, units, pressure or hover. `python -m tools.fit_ending` rewrites the weights.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cache
from itertools import chain
from pathlib import Path
from statistics import median

import numpy as np

from sigcap.engine.checks.inked_path import inked_path
from sigcap.engine.checks.outline import least_distance
from sigcap.engine.dtw import Series
from sigcap.signature import Signature

WEIGHTS_FILE = Path(__file__).with_name("wholeness.json")

_DISTANCE_FLOOR = 0.02  # Keeps the ratio of two tiny outline distances from being large.

Cues = dict[str, float]


class Hypothesis(StrEnum):
    """What a model gives the odds of."""

    UNFINISHED_GENUINE = "unfinished_genuine"
    UNFINISHED_FORGERY = "unfinished_forgery"
    FRAGMENT = "fragment"
    DOUBLED = "doubled"
    SPLIT = "split"


CueWeights = Mapping[str, Cues]  # For each hypothesis, each cue's weight and a "bias".


@cache
def builtin_weights() -> CueWeights:
    weights: CueWeights = json.loads(WEIGHTS_FILE.read_text("utf-8"))["weights"]
    return weights


def log_odds(hypothesis: Hypothesis, cues: Cues, weights: CueWeights | None = None) -> float:
    """Positive where the hypothesis is more likely right than wrong. By default, as shipped."""
    model = (weights or builtin_weights())[hypothesis]
    return model["bias"] + sum(model[name] * value for name, value in cues.items())


class InkMatch:
    """A take beside one or more usable references."""

    def __init__(self, take: Signature, references: Sequence[Signature]) -> None:
        self.take = inked_path(take)
        self.references = list(map(inked_path, references))
        self._wholes = [reference.whole for reference in self.references]
        self.distance = least_distance(self.take.whole, self._wholes)
        # Logs of ratios to the references' median.
        self._length = self.take.length - median(each.length for each in self.references)
        self._turning = self.take.turning - median(each.turning for each in self.references)
        usual_s = median(each.contact_s for each in self.references)
        self.time_ratio = self.take.contact_s / usual_s

    @property
    def slowness(self) -> float:
        """How many times as long as the references the take spends on the same length of ink."""
        return self.time_ratio / math.exp(self._length)

    @property
    def distance_to_parts(self) -> float:
        """To the nearest beginning or end of a reference."""
        return self._distance_to(
            each.beginnings_at_lifts
            + each.beginnings_at_shares
            + each.ends_at_lifts
            + each.ends_at_shares
            for each in self.references
        )

    @property
    def distance_from_parts(self) -> float:
        """From the take's own beginning or end to the nearest whole reference."""
        parts = self.take.beginnings_at_lifts + self.take.ends_at_lifts
        return min((least_distance(part, self._wholes) for part in parts), default=math.inf)

    def times_as_far_as(self, other: "InkMatch") -> float:
        """The ratio of the two takes' distances to the references."""
        return (self.distance + _DISTANCE_FLOOR) / (other.distance + _DISTANCE_FLOOR)

    def unfinished_cues(self, imitating: bool) -> Cues:
        """That more is to come. A forger's time says nothing, since they may be any pace."""
        take, references = self.take, self.references
        last_stroke = min(abs(take.last_stroke - each.last_stroke) for each in references)
        cues = self._part_cues(
            [each.beginnings_at_lifts for each in references],
            [each.beginnings_at_shares for each in references],
        )
        cues["distance"] = min(self.distance, 1)
        cues["last_stroke"] = min(last_stroke, 1.5)
        fewest_strokes = min(each.stroke_count for each in references)
        cues["strokes"] = _clip(take.stroke_count - fewest_strokes, -2, 1)
        return cues if imitating else cues | {"time": _clip(math.log(self.time_ratio), -1, 0)}

    def fragment_cues(self) -> Cues:
        """That the beginning, the end or both are missing."""
        cues = self._part_cues(
            [each.beginnings_at_lifts + each.ends_at_lifts for each in self.references],
            [each.beginnings_at_shares + each.ends_at_shares for each in self.references],
        )
        # A piece may have been cut where no reference lifts, so a poor fit there clears nothing.
        cues["fits_part_at_lift"] = max(cues["fits_part_at_lift"], 0)
        apart = np.abs(self.take.spread[:, None, None] - [each.spread for each in self.references])
        cues["uncovered"] = min(float(apart.min(axis=0).max(axis=1).min()), 1.5)
        return cues | {"time": _clip(math.log(self.time_ratio), -1, 0)}

    def doubled_cues(self) -> Cues:
        """That the signature is there, and more besides."""
        part_fits = _closer(self.distance_from_parts, self.distance, 0, 1)
        return self._excess_cues() | {"part_fits": part_fits}

    def split_cues(self, first: "InkMatch", second: "InkMatch") -> Cues:
        """That this take, which is the other two end to end, is one signature or its beginning."""
        together = self._distance_so_far()
        apart = np.abs(first.take.ink[:, None] - second.take.ink) / (self.take.ink.std() or 1.0)
        return self._excess_cues() | {
            "better_than_first": _closer(together, first._distance_so_far(), -1, 0.3),
            "better_than_second": _closer(together, second._distance_so_far(), -1, 1),
            "nearer_whole_than_first": _closer(self.distance, first.distance, -0.7, 0.5),
            "nearer_whole_than_second": _closer(self.distance, second.distance, -0.7, 0.7),
            "first_distance": min(first.distance, 1),
            "first_turning": _clip(first._turning, -0.7, 0),
            "second_length": _clip(second._length, -1, 0),
            "gap": min(float(apart.min()), 1),
            "starts_apart": min(float(apart[0, 0]), 1.5),
        }

    def _distance_so_far(self) -> float:
        """To the nearest of the references and their beginnings."""
        parts = (each.beginnings_at_lifts + each.beginnings_at_shares for each in self.references)
        return min(self.distance, self._distance_to(parts))

    def _distance_to(self, parts: Iterable[list[Series]]) -> float:
        return least_distance(self.take.whole, chain.from_iterable(parts))

    def _part_cues(self, at_lifts: list[list[Series]], at_shares: list[list[Series]]) -> Cues:
        return {
            "fits_part_at_lift": _closer(self._distance_to(at_lifts), self.distance, -0.4, 1),
            "fits_part_at_share": _closer(self._distance_to(at_shares), self.distance, -0.5, 1),
            "length": _clip(self._length, -1, 0.1),
            "turning": _clip(self._turning, -1, 0.1),
        }

    def _excess_cues(self) -> Cues:
        return {
            "excess_length": _clip(self._length, 0, 0.7),
            "excess_turning": _clip(self._turning, 0, 0.7),
        }


def _closer(distance: float, other: float, low: float, high: float) -> float:
    """The log of how many times smaller `distance` is than `other`, clipped."""
    ratio = (other + _DISTANCE_FLOOR) / (distance + _DISTANCE_FLOOR)
    return math.log(_clip(ratio, math.exp(low), math.exp(high)))


def _clip(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))
