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
from sigcap.engine.strength import strength
from sigcap.engine.usable import flaws
from sigcap.engine.verifiers import TunedTemplate, enroll
from sigcap.findings import Finding
from sigcap.signature import Signature

VERDICT_MEASURE = "instability"  # Of the measures, it predicts later errors best on SVC2004.
FLAG_PERCENTILE = 80
_REJECT_PERCENTILE = 95
_REFUSED_TAKES_TO_REJECT = 3
# The distances, in radii, at which heat is 0 and 1: at a usual point of real signatures, and at
# one of the worst 2 %.
_HEAT_RANGE_RADII = (0.09, 0.33)

_FLAG_ADVICE = "Enrol, and record a second proof of identity for the days when it is refused."
_REJECT_ADVICE = (
    "Offer a seat and a rest, and try again with the everyday signature. If that is the best"
    " they can do, overrule and rely on another proof of identity."
)


class EnrolmentOutcome(StrEnum):
    ACCEPT = "accept"
    FLAG = "flag"
    REJECT = "reject"


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome, with its reason and what the clerk should do, as sentences to show."""

    decision: EnrolmentOutcome
    reason: str
    advice: str


@dataclass(frozen=True, slots=True)
class EnrolmentResult:
    """A verdict with its evidence. `findings` has one list a take."""

    verdict: Verdict
    profile: Profile
    findings: list[list[Finding]]
    odd_one: int | None = None  # The index of the take to replace: the least like the others.
    typical: int | None = None  # The index of the typical take.
    heat: Floats | None = None  # 0..1 at each point of the typical take: how unsteady it is.
    strength: float | None = None  # 0..100; None without five usable takes.

    @property
    def worth_replacing(self) -> bool:
        """Whether one more signature, in place of the odd one, could improve the verdict."""
        in_doubt = any(finding.redo for findings in self.findings for finding in findings)
        return in_doubt or self.verdict.decision is EnrolmentOutcome.REJECT


NO_SIGNATURE = Verdict(
    EnrolmentOutcome.REJECT,
    "Five usable signatures could not be taken: they were too short, too plain, or copies.",
    "Ask for the full name in ordinary handwriting, or use another proof of identity.",
)


def judge_enrolment(
    takes: Sequence[Signature],
    forgeries: Sequence[Signature] = (),
    earlier_findings: Sequence[Sequence[Finding]] = (),
) -> EnrolmentResult:
    """Accept, flag or reject five takes by one person.

    `earlier_findings` has what the checks found as each take was captured. Forgeries add RE to the
    profile, and do not affect the verdict.
    """
    profile = profile_writer(takes, forgeries)
    findings = [
        [*new, *old]
        for new, old in zip_longest(check_each_other(takes), earlier_findings, fillvalue=())
    ]
    queried = [
        index for index, found in enumerate(findings) if any(finding.redo for finding in found)
    ]
    if profile.k is None:
        unusable = (index for index, flaw in enumerate(flaws(takes)) if flaw)
        return EnrolmentResult(NO_SIGNATURE, profile, findings, next(unusable, None))
    template = enroll(takes)
    scores = template.own_scores  # Each take against the other four.
    refused = int(np.count_nonzero(scores > template.threshold))
    typical = most_typical(takes)
    heat = np.interp(_point_deviations(takes, typical, template), _HEAT_RANGE_RADII, (0, 1))
    odd_one = max(queried or range(len(takes)), key=lambda index: scores[index])
    return EnrolmentResult(
        _verdict(profile, refused, queried),
        profile,
        findings,
        odd_one,
        typical,
        heat,
        strength(takes),
    )


def percentile(profile: Profile, measure: str) -> float:
    """The share of the norms' population, 0 to 100, whose `measure` at K = 5 is lower."""
    return profile.norms.percentile(measure, getattr(profile, measure), ENROLMENT_K)


def _point_deviations(takes: Sequence[Signature], typical: int, template: TunedTemplate) -> Floats:
    """For each point of one take, the mean distance in radii to its match in the others.

    The writer model's variances are no substitute: they are coarse, and mostly mark fast strokes.
    """

    def standardised(points: NDArray[np.complex128]) -> NDArray[np.complex128]:
        ink = points[takes[typical].contact]
        return np.asarray((points - ink.mean()) / (ink.std() or 1))

    positions = [take.x + 1j * take.y for take in takes]
    distances = []
    for other in set(range(len(takes))) - {typical}:
        alignment = template.align(takes[typical], other)
        first_match = np.unique(alignment.probe_points, return_index=True)[1]
        matched = positions[other][alignment.reference_points[first_match]]
        distances.append(np.abs(standardised(matched) - standardised(positions[typical])))
    return np.asarray(np.mean(distances, axis=0))


def _verdict(profile: Profile, refused: int, queried: Sequence[int]) -> Verdict:
    """`refused` counts the takes that the verifier refuses; `queried` indexes those in doubt."""
    measure_percentile = percentile(profile, VERDICT_MEASURE)
    variability_percentile = percentile(profile, "variability")
    numbers = " and ".join(f"number {index + 1}" for index in queried).capitalize()
    doubt = f"{numbers} may be incomplete, distorted or someone else's." if queried else ""
    if refused >= _REFUSED_TAKES_TO_REJECT:
        reason = f"The signatures do not agree: a verifier refuses {refused} of the five."
        return Verdict(EnrolmentOutcome.REJECT, f"{reason} {doubt}".rstrip(), _REJECT_ADVICE)
    # Any short signature has a high instability, so rejection also needs a high variability.
    if measure_percentile > _REJECT_PERCENTILE and variability_percentile > UNSTEADY_PERCENTILE:
        reason = "The signatures are less steady, and differ more, than nearly everyone's."
        return Verdict(EnrolmentOutcome.REJECT, f"{reason} {doubt}".rstrip(), _REJECT_ADVICE)
    if doubt:
        advice = "Replace what is marked, or confirm that one person made all five."
        return Verdict(EnrolmentOutcome.FLAG, doubt, advice)
    if measure_percentile > FLAG_PERCENTILE:
        reason = (
            "The signature is shorter or less steady than four in five people's,"
            " so later ones will be refused more often."
        )
        return Verdict(EnrolmentOutcome.FLAG, reason, _FLAG_ADVICE)
    if variability_percentile > UNSTEADY_PERCENTILE:
        reason = "The signatures differ from each other more than nearly everyone's."
        return Verdict(EnrolmentOutcome.FLAG, reason, _FLAG_ADVICE)
    reason = "The five signatures agree and are steady enough to be recognised later."
    return Verdict(EnrolmentOutcome.ACCEPT, reason, "Enrol them as they are.")
