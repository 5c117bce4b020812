"""Whether five signatures are fit to enrol, in words that a clerk can act on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.checks import check_each_other
from sigcap.engine.checks.history import UNSTEADY_PERCENTILE
from sigcap.engine.degenerate import flaws
from sigcap.engine.entropy import unsteadiness
from sigcap.engine.profile import Profile, profile_writer
from sigcap.engine.reference import PROVISIONAL_K
from sigcap.engine.verifiers import enroll
from sigcap.findings import Finding
from sigcap.signature import Signature

MEASURE = "instability"  # The winner of `sigcap tune-verdict` on SVC2004.
FLAG_PERCENTILE = 80
_REJECT_PERCENTILE = 95
_MOST = 3
_HEAT_BITS = 2.0


class Decision(StrEnum):
    ACCEPT = "accept"
    FLAG = "flag"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Verdict:
    decision: Decision
    reason: str
    advice: str


@dataclass(frozen=True, slots=True)
class Appraisal:
    """A verdict with its evidence. Lists have one entry a take."""

    verdict: Verdict
    profile: Profile
    findings: list[list[Finding]]
    odd_one: int | None = None  # The take that least resembles the others.
    typical: int | None = None
    heat: Floats | None = None  # 0..1 at each point of the typical take: how unsteady it is.


_SECOND_PROOF = "Enrol, and record a second proof of identity for the days when it is refused."
_START_AGAIN = (
    "Offer a seat and a rest, and try again with the everyday signature. If that is the best"
    " they can do, overrule and rely on another proof of identity."
)
NO_SIGNATURE = Verdict(
    Decision.REJECT,
    "Five usable signatures could not be taken: the marks were too short or too plain to verify.",
    "Ask for the full name in ordinary handwriting, or use another proof of identity.",
)


def appraise(takes: Sequence[Signature]) -> Appraisal:
    """Judge five takes by one person."""
    profile, findings = profile_writer(takes), check_each_other(takes)
    queried = [index for index, each in enumerate(findings) if any(one.redo for one in each)]
    if profile.k is None:
        unusable = (index for index, flaw in enumerate(flaws(takes)) if flaw)
        return Appraisal(NO_SIGNATURE, profile, findings, next(unusable, None))
    template = enroll(takes)
    scores = template.own_scores
    refused = int(np.count_nonzero(scores > template.threshold))
    typical = int(scores.argmin())
    # Against the signer's own usual scatter: the colours say where, and the scales how much.
    bits = unsteadiness(takes)[typical]
    heat = np.clip((bits - np.median(bits[takes[typical].contact])) / _HEAT_BITS, 0, 1)
    odd_one = max(queried or range(len(takes)), key=lambda index: scores[index])
    return Appraisal(_verdict(profile, refused, queried), profile, findings, odd_one, typical, heat)


def percentile(profile: Profile, measure: str) -> float:
    """The share of the reference population, 0 to 100, whose `measure` is lower."""
    return profile.reference.percentile(measure, getattr(profile, measure), PROVISIONAL_K)


def _verdict(profile: Profile, refused: int, queried: Sequence[int]) -> Verdict:
    risk, varied = percentile(profile, MEASURE), percentile(profile, "variability")
    if refused >= _MOST:
        reason = f"The signatures do not agree: a verifier refuses {refused} of the five."
        return Verdict(Decision.REJECT, reason, _START_AGAIN)
    # Any short signature has a high instability, so it takes a second sign to turn someone away.
    if risk > _REJECT_PERCENTILE and varied > UNSTEADY_PERCENTILE:
        reason = "The signatures are less steady, and differ more, than nearly everyone's."
        return Verdict(Decision.REJECT, reason, _START_AGAIN)
    if queried:
        which = " and ".join(str(index + 1) for index in queried)
        reason = f"Not all five are the same whole signature: look at number {which}."
        return Verdict(
            Decision.FLAG, reason, "Replace it, or confirm that one person made all five."
        )
    if risk > FLAG_PERCENTILE:
        reason = (
            f"The signature is short or unsteady, more so than {min(risk, 99):.0f}% of people's:"
            " later ones will be refused more often."
        )
        return Verdict(Decision.FLAG, reason, _SECOND_PROOF)
    if varied > UNSTEADY_PERCENTILE:
        reason = "The signatures differ from each other more than nearly everyone's."
        return Verdict(Decision.FLAG, reason, _SECOND_PROOF)
    reason = "The five signatures agree and are steady enough to be recognised later."
    return Verdict(Decision.ACCEPT, reason, "Enrol them as they are.")
