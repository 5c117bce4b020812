"""Strength: how well a person's later signatures will stand apart from forgeries, from 0 to 100.

A writer's *margin* is the mean log tuned score of their forgeries, less that of their other genuine
signatures. Three traits of five signatures predict it: how far a simulated forger falls short of
them, how well they agree, and how long their strokes last. The traits' weighted sum is standardised
among people, and a logistic curve takes it to 0 to 100.

`python -m tools.fit_strength` fits the scale, and docs/enrolment.md says how well it predicts.
"""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import numpy as np

from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K
from sigcap.engine.verifiers import enroll
from sigcap.engine.verifiers.dynamics import Detail
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.signature import RATE_HZ, Signature, at_points

SCALE_FILE = Path(__file__).with_name("strength.json")
WEAK_BELOW = 5.0
MEDIAN_STRENGTH = 50.0

_COPY_SLOWNESS = 1.6  # SVC2004's forgers take 1.3 times as long as the signer, and NFI's 2.2 times.
# Standard deviations of a Gaussian. A forger sees the line, but can only guess at the pressure.
_COPY_LINE_BLUR_S = 0.05
_COPY_PRESSURE_BLUR_S = 0.1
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
    return list(UsableSignatures.of_usable(list(signatures)).first(ENROLMENT_K))


class Traits(NamedTuple):
    """What strength and the verdict read from five usable signatures. More of each is better."""

    detail: Detail
    copy_margin: float  # The margin that a `slow_copy` of each has, against the other four.
    agreement: float  # Minus the median log tuned score of each against the other four.
    stroke_time: float | None  # The mean log of seconds a stroke. None if lifts are not known.
    contact_s: float  # The mean time in contact. It predicts errors, but not the margin.

    @classmethod
    def of(cls, five: Sequence[Signature]) -> Self:
        template = enroll(five)
        detail = min(reference.detail for reference in template.references)
        # A signature of one stroke, without pressure, looks as if its lifts were not recorded.
        knows_lifts = any(reference.detail >= Detail.LIFTS for reference in template.references)
        own = np.log(template.own_scores)
        pairs = zip(template.without_each, map(slow_copy, five), strict=True)
        copies = np.log([others.compare([others.describe(copy)])[0] for others, copy in pairs])
        return cls(
            detail,
            copy_margin=float(np.mean(copies - own)),
            agreement=-float(np.median(own)),
            stroke_time=fmean(map(_log_stroke_time, five)) if knows_lifts else None,
            contact_s=fmean(map(_contact_s, five)),
        )


@dataclass(frozen=True)
class Scale:
    """The fitted part of strength. The weights give standard deviations among people."""

    weights: dict[str, float]  # By trait.
    typical: dict[str, dict[str, float]]  # By `Detail`, since each has its own score, and trait.

    def leads(self, traits: Traits) -> dict[str, float]:
        """How far each trait puts a signature ahead of the typical one. One not known gives 0."""
        typical = self.typical[traits.detail.name.lower()]
        values = {name: getattr(traits, name) for name in self.weights}
        return {
            name: 0.0 if value is None else self.weights[name] * (value - typical[name])
            for name, value in values.items()
        }

    def strength(self, traits: Traits) -> float:
        return 100 / (1 + math.exp(-_LOGISTIC_SLOPE * sum(self.leads(traits).values())))


@cache
def shipped_scale() -> Scale:
    return Scale(**json.loads(SCALE_FILE.read_bytes()))


def slow_copy(signature: Signature) -> Signature:
    """What a forger who knows the shape would make: slower, and without the quick detail."""
    at = np.linspace(0, len(signature) - 1, round(_COPY_SLOWNESS * len(signature)))
    slow = at_points(signature, np.rint(at).astype(np.int64))
    ink = np.flatnonzero(signature.contact)
    # From the ink alone, so that hover makes no difference.
    x, y = (
        _blurred(np.interp(at, ink, axis[ink]), _COPY_LINE_BLUR_S)
        for axis in (signature.x, signature.y)
    )
    pressure = None if slow.pressure is None else slow.pressure.copy()
    if pressure is not None:
        pressure[slow.contact] = _blurred(pressure[slow.contact], _COPY_PRESSURE_BLUR_S)
    return replace(slow, x=x, y=y, pressure=pressure)


def _blurred(values: Floats, seconds: float) -> Floats:
    weights = _gaussian(seconds * RATE_HZ)
    reach = len(weights) // 2
    padded = values.take(np.arange(-reach, len(values) + reach), mode="clip")
    return np.correlate(padded, weights)


@cache
def _gaussian(width: float) -> Floats:
    reach = round(3 * width)
    weights: Floats = np.exp(-((np.arange(-reach, reach + 1) / width) ** 2) / 2)
    weights /= weights.sum()
    return weights


def _contact_s(signature: Signature) -> float:
    return int(np.count_nonzero(signature.contact)) / RATE_HZ


def _log_stroke_time(signature: Signature) -> float:
    seconds = _contact_s(signature) / len(signature.strokes)
    return math.log(min(max(seconds, _STROKE_RANGE_S[0]), _STROKE_RANGE_S[1]))
