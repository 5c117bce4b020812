"""Whether five signatures are fit to enrol, in words that a clerk can act on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, most_typical
from sigcap.engine.checks import check_each_other
from sigcap.engine.checks.identity import UNSTEADY_PERCENTILE
from sigcap.engine.profile import Profile, profile_writer
from sigcap.engine.usable import flaws
from sigcap.engine.verifiers import TunedTemplate, enroll
from sigcap.findings import Finding
from sigcap.signature import Signature

MEASURE = "instability"  # The winner of `sigcap tune-verdict` on SVC2004.
FLAG_PERCENTILE = 80
_REJECT_PERCENTILE = 95
_MOST = 3
_HEAT_RADII = (0.09, 0.33)  # From a usual point of real signatures to one of the worst 2 %.


class EnrolmentOutcome(StrEnum):
    ACCEPT = "accept"
    FLAG = "flag"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Verdict:
    decision: EnrolmentOutcome
    reason: str
    advice: str


@dataclass(frozen=True, slots=True)
class EnrolmentResult:
    """A verdict with its evidence. Lists have one entry a take."""

    verdict: Verdict
    profile: Profile
    findings: list[list[Finding]]
    odd_one: int | None = None  # The take that least resembles the others.
    typical: int | None = None
    heat: Floats | None = None  # 0..1 at each point of the typical take: how unsteady it is.

    @property
    def worth_replacing(self) -> bool:
        """Whether one more signature, in place of the odd one, could mend the verdict."""
        in_doubt = any(finding.redo for each in self.findings for finding in each)
        return in_doubt or self.verdict.decision is EnrolmentOutcome.REJECT


_SECOND_PROOF = "Enrol, and record a second proof of identity for the days when it is refused."
_START_AGAIN = (
    "Offer a seat and a rest, and try again with the everyday signature. If that is the best"
    " they can do, overrule and rely on another proof of identity."
)
NO_SIGNATURE = Verdict(
    EnrolmentOutcome.REJECT,
    "Five usable signatures could not be taken: they were too short, too plain, or copies.",
    "Ask for the full name in ordinary handwriting, or use another proof of identity.",
)


def judge_enrolment(
    takes: Sequence[Signature],
    forgeries: Sequence[Signature] = (),
    known: Sequence[Sequence[Finding]] = (),
) -> EnrolmentResult:
    """Judge five takes by one person. `known` holds what was found as each was captured.

    Forgeries complete the animal and leave the verdict alone.
    """
    profile = profile_writer(takes, forgeries)
    findings = [
        [*new, *old] for new, old in zip_longest(check_each_other(takes), known, fillvalue=())
    ]
    queried = [index for index, each in enumerate(findings) if any(one.redo for one in each)]
    if profile.k is None:
        unusable = (index for index, flaw in enumerate(flaws(takes)) if flaw)
        return EnrolmentResult(NO_SIGNATURE, profile, findings, next(unusable, None))
    template = enroll(takes)
    scores = template.own_scores
    refused = int(np.count_nonzero(scores > template.threshold))
    typical = most_typical(takes)
    heat = np.interp(_wavering(takes, typical, template), _HEAT_RADII, (0, 1))
    odd_one = max(queried or range(len(takes)), key=lambda index: scores[index])
    return EnrolmentResult(
        _verdict(profile, refused, queried), profile, findings, odd_one, typical, heat
    )


def percentile(profile: Profile, measure: str) -> float:
    """The share of the reference population, 0 to 100, whose `measure` is lower."""
    return profile.norms.percentile(measure, getattr(profile, measure), ENROLMENT_K)


def _wavering(takes: Sequence[Signature], shown: int, template: TunedTemplate) -> Floats:
    """For each point of one take, the mean distance in radii to its match in the others.

    The writer model's scatter will not do: it is coarse, and mostly marks the fast strokes.
    """

    def standardised(points: NDArray[np.complex128]) -> NDArray[np.complex128]:
        ink = points[takes[shown].contact]
        return np.asarray((points - ink.mean()) / (ink.std() or 1))

    places = [each.x + 1j * each.y for each in takes]
    distances = []
    for other in set(range(len(takes))) - {shown}:
        alignment = template.align(takes[shown], other)
        first_match = np.unique(alignment.probe_points, return_index=True)[1]
        matched = places[other][alignment.reference_points[first_match]]
        distances.append(np.abs(standardised(matched) - standardised(places[shown])))
    return np.asarray(np.mean(distances, axis=0))


def _verdict(profile: Profile, refused: int, queried: Sequence[int]) -> Verdict:
    risk, varied = percentile(profile, MEASURE), percentile(profile, "variability")
    which = " and ".join(f"number {index + 1}" for index in queried).capitalize()
    doubt = f"{which} may be incomplete, distorted or someone else's." if queried else ""
    if refused >= _MOST:
        reason = f"The signatures do not agree: a verifier refuses {refused} of the five."
        return Verdict(EnrolmentOutcome.REJECT, f"{reason} {doubt}".rstrip(), _START_AGAIN)
    # Any short signature has a high instability, so it takes a second sign to turn someone away.
    if risk > _REJECT_PERCENTILE and varied > UNSTEADY_PERCENTILE:
        reason = "The signatures are less steady, and differ more, than nearly everyone's."
        return Verdict(EnrolmentOutcome.REJECT, f"{reason} {doubt}".rstrip(), _START_AGAIN)
    if doubt:
        advice = "Replace what is marked, or confirm that one person made all five."
        return Verdict(EnrolmentOutcome.FLAG, doubt, advice)
    if risk > FLAG_PERCENTILE:
        reason = (
            "The signature is shorter or less steady than four in five people's,"
            " so later ones will be refused more often."
        )
        return Verdict(EnrolmentOutcome.FLAG, reason, _SECOND_PROOF)
    if varied > UNSTEADY_PERCENTILE:
        reason = "The signatures differ from each other more than nearly everyone's."
        return Verdict(EnrolmentOutcome.FLAG, reason, _SECOND_PROOF)
    reason = "The five signatures agree and are steady enough to be recognised later."
    return Verdict(EnrolmentOutcome.ACCEPT, reason, "Enrol them as they are.")
