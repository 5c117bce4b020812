"""Strength: how well a person's later signatures will stand apart from forgeries, from 0 to 100."""

from collections.abc import Iterable

import numpy as np

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.measures import UsableSignatures
from sigcap.engine.verifiers import enroll
from sigcap.signature import Signature

WEAK_BELOW = 15.0


def strength(signatures: Iterable[Signature]) -> float | None:
    """From 0 to 100, by the first five usable genuine signatures. None with fewer."""
    five = UsableSignatures.of_usable(list(signatures)).first(ENROLMENT_K).chosen(ENROLMENT_K)
    if len(five) < ENROLMENT_K:
        return None
    return float(100 / (1 + np.exp((np.log(enroll(five).own_scores).mean() + 0.40) / 0.04)))
