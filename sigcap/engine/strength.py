"""Strength: how well a person's later signatures will stand apart from forgeries, from 0 to 100.

Two traits of five signatures predict it: how well they agree, and how long their strokes last.
`python -m tools.fit_strength` fits the scale, and docs/strength.md says how well it predicts.
"""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.measures import UsableSignatures
from sigcap.engine.verifiers import enroll
from sigcap.engine.verifiers.dynamics import Detail
from sigcap.signature import RATE_HZ, Signature

SCALE_FILE = Path(__file__).with_name("strength.json")
WEAK_BELOW = 5.0

# Bounded, so that a pen whose contact flickers cannot decide alone.
_STROKE_RANGE_S = (0.1, 2.0)
# With this slope, a logistic curve is within 0.01 of the normal distribution function.
_LOGISTIC_SLOPE = 1.702


def strength(signatures: Iterable[Signature]) -> float | None:
    """How well this person's later signatures will stand apart from forgeries.

    Parameters
    ----------
    signatures : iterable of Signature
        One person's genuine signatures, in the order made. The first five usable ones count.

    Returns
    -------
    float or None
        From 0 to 100: about the percentage of people whose signature is weaker. None with fewer
        than five usable signatures.

    Examples
    --------
    >>> from sigcap.engine.strength import WEAK_BELOW, strength
    >>> from sigcap.synthetic import SyntheticSigner
    >>> strength(SyntheticSigner(14).sign(5)) > WEAK_BELOW
    True
    >>> strength(SyntheticSigner(14, unsteadiness=4).sign(5)) > WEAK_BELOW
    False
    """
    five = first_five(signatures)
    return shipped_scale().strength(Traits.of(five)) if len(five) == ENROLMENT_K else None


def first_five(signatures: Iterable[Signature]) -> list[Signature]:
    """The first five usable signatures, or as many as there are."""
    return UsableSignatures.of_usable(list(signatures)).first(ENROLMENT_K).chosen(ENROLMENT_K)


class Traits(NamedTuple):
    """What strength and the verdict read from five usable signatures. More of each is better."""

    detail: Detail
    agreement: float  # Minus the mean log tuned score of each against the other four.
    stroke_time: float | None  # The mean log of seconds a stroke. None if lifts are not known.
    contact_s: float  # The mean time in contact. It predicts errors, but not the margin.

    @classmethod
    def of(cls, five: Sequence[Signature]) -> Self:
        template = enroll(five)
        detail = min(reference.detail for reference in template.references)
        # A signature of one stroke, without pressure, looks as if its lifts were not recorded.
        knows_lifts = any(reference.detail >= Detail.LIFTS for reference in template.references)
        stroke_time = fmean(map(_log_stroke_time, five)) if knows_lifts else None
        agreement = -float(np.log(template.own_scores).mean())
        return cls(detail, agreement, stroke_time, fmean(map(_contact_s, five)))


@dataclass(frozen=True)
class Scale:
    """The fitted part of strength. The weights give standard deviations among people."""

    agreement_weight: float
    stroke_time_weight: float
    typical_agreement: dict[str, float]  # By the name of the `Detail`: each has its own score.
    typical_stroke_time: float

    def leads(self, traits: Traits) -> tuple[float, float]:
        """How far the agreement, and the strokes, put a signature ahead of the typical one."""
        agreement = traits.agreement - self.typical_agreement[traits.detail.name.lower()]
        strokes = 0 if traits.stroke_time is None else traits.stroke_time - self.typical_stroke_time
        return self.agreement_weight * agreement, self.stroke_time_weight * strokes

    def strength(self, traits: Traits) -> float:
        return 100 / (1 + math.exp(-_LOGISTIC_SLOPE * sum(self.leads(traits))))


@cache
def shipped_scale() -> Scale:
    return Scale(**json.loads(SCALE_FILE.read_bytes()))


def _contact_s(signature: Signature) -> float:
    return int(np.count_nonzero(signature.contact)) / RATE_HZ


def _log_stroke_time(signature: Signature) -> float:
    seconds = _contact_s(signature) / len(signature.strokes)
    return math.log(np.clip(seconds, *_STROKE_RANGE_S))
