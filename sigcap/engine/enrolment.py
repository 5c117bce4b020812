"""Whether five signatures are fit to enrol, in words that a clerk can act on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import zip_longest

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, most_typical
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks import check_each_other
from sigcap.engine.checks.matching import STRANGER
from sigcap.engine.profile import Profile, profile_writer
from sigcap.engine.strength import (
    MEDIAN_STRENGTH,
    WEAK_BELOW,
    Scale,
    Traits,
    first_five,
    shipped_scale,
)
from sigcap.engine.usable import flaws
from sigcap.engine.verification import shape_difference
from sigcap.engine.verifiers import TunedTemplate, enroll
from sigcap.errors import SigcapError
from sigcap.findings import CUT_SHORT, DOUBLED, Finding
from sigcap.phrases import and_joined, phrase
from sigcap.signature import Signature

REJECT_BELOW = 0.5  # Of strength.
# With little ink, scores scatter more from take to take, so the same margin brings more errors.
_LITTLE_INK_S = 1.2
FLAG_PERCENTILE = 80  # From here, a measure is shown as unusual among people.
# The distances, in radii, at which heat is 0 and 1: at a usual point of real signatures, and at
# one of the worst 2 %.
_HEAT_RANGE_RADII = (0.09, 0.33)

# What the findings about a wrong take say of it. One such take explains a low strength.
WRONG_TAKES = {
    STRANGER.code: phrase("be someone else's"),
    CUT_SHORT: phrase("be incomplete"),
    DOUBLED: phrase("hold more than one signature"),
}
_DOUBT_ADVICE = phrase("Replace what is marked, or confirm that one person made all five.")
_FLAG_ADVICE = phrase("Enrol, and record a second proof of identity.")
_REJECT_ADVICE = phrase(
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

    outcome: EnrolmentOutcome
    reason: str
    advice: str


@dataclass(frozen=True, slots=True)
class EnrolmentCheck:
    """The result of `check_enrolment`.

    Attributes
    ----------
    verdict : EnrolmentOutcome
        A string: "accept", "flag" or "reject".
    reason, advice : str
        The one cause of the verdict, and what the clerk should do.
    strength : float
        From 0 to 100, and higher is better. It is 0 without five usable signatures.
    """

    verdict: EnrolmentOutcome
    reason: str
    advice: str
    strength: float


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
        return in_doubt or self.verdict.outcome is EnrolmentOutcome.REJECT


NO_SIGNATURE = Verdict(
    EnrolmentOutcome.REJECT,
    phrase("Five usable signatures could not be taken."),
    phrase("Ask for the full name in ordinary handwriting, or use another proof of identity."),
)
# No reason says how easy a signature is to recognise or to forge: that is for the animal to say.
_DISAGREE = Verdict(
    EnrolmentOutcome.REJECT,
    phrase("The five signatures do not agree with each other."),
    _REJECT_ADVICE,
)
_VARIED = Verdict(
    EnrolmentOutcome.FLAG,
    phrase("The five signatures differ from each other more than most people's do."),
    _FLAG_ADVICE,
)
_PLAIN = Verdict(
    EnrolmentOutcome.FLAG, phrase("The pen moves evenly, with little quick detail."), _FLAG_ADVICE
)
_BRIEF_STROKES = Verdict(
    EnrolmentOutcome.FLAG,
    phrase("The signature is made of brief strokes, with little flowing movement."),
    _FLAG_ADVICE,
)
_LITTLE_INK = Verdict(
    EnrolmentOutcome.FLAG,
    phrase(
        "The pen is down for under {time} s, which leaves little to compare.", time=_LITTLE_INK_S
    ),
    _FLAG_ADVICE,
)
_AGREE = Verdict(
    EnrolmentOutcome.ACCEPT,
    phrase("The five signatures agree with each other."),
    phrase("Enrol them as they are."),
)


@checks_arguments
def check_enrolment(takes: Iterable[Signature]) -> EnrolmentCheck:
    """Say how strong a person's signature is, and whether five takes of it are fit to enrol.

    Parameters
    ----------
    takes : iterable of Signature
        Five genuine signatures by one person. Of more, the first five usable ones are judged.

    Returns
    -------
    EnrolmentCheck
        The verdict is "flag" if the strength is under 5 (under 50 with less than 1.2 s of ink), or
        if a take seems to be incomplete, doubled or someone else's. It is "reject" if the takes do
        not agree, or one is not usable.

    Raises
    ------
    SigcapError
        If there are fewer than five takes, or one is not a signature or has no ink.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> takes = SyntheticSigner(14).sign(5)
    >>> result = sigcap.check_enrolment(takes)
    >>> result.verdict == "accept", result.strength > 5
    (True, True)
    >>> sigcap.check_enrolment(takes[:4] + SyntheticSigner(24).sign(1)).reason
    "Number 5 may be someone else's."
    """
    given = list(takes)
    if len(given) < ENROLMENT_K:
        raise SigcapError(f"An enrolment needs five signatures, and has {len(given)}.")
    given = list(map(CachedSignature.of, given))
    five = first_five(given)
    if len(five) < ENROLMENT_K:
        verdict, strength = _unusable_verdict(given), 0.0
    else:
        # Reasons number the takes as they were given, including any that were passed over.
        found = dict(zip(five, check_each_other(five), strict=True))
        traits, scale = Traits.of(five), shipped_scale()
        verdict = decide(traits, [found.get(take, []) for take in given], scale)
        strength = scale.strength(traits)
    return EnrolmentCheck(verdict.outcome, verdict.reason, verdict.advice, strength)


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
    five = first_five(takes)
    if len(five) < ENROLMENT_K:
        unusable = (index for index, flaw in enumerate(flaws(takes)) if flaw)
        return EnrolmentResult(_unusable_verdict(takes), profile, findings, next(unusable, None))
    template = enroll(takes)
    scores = template.own_scores  # Each take against the other four.
    typical = most_typical(takes)
    heat = np.interp(_point_deviations(takes, typical, template), _HEAT_RANGE_RADII, (0, 1))
    odd_one = max(queried or range(len(takes)), key=lambda index: scores[index])
    traits, scale = Traits.of(five), shipped_scale()
    verdict = decide(traits, findings, scale)
    return EnrolmentResult(
        verdict, profile, findings, odd_one, typical, heat, scale.strength(traits)
    )


def decide(traits: Traits, findings: Sequence[Sequence[Finding]], scale: Scale) -> Verdict:
    """The verdict on five usable takes, from their traits and each one's findings."""
    queries = [
        (number, finding.code)
        for number, found in enumerate(findings, 1)
        for finding in found
        if finding.redo
    ]
    wrong = [(number, code) for number, code in queries if code in WRONG_TAKES]
    strength = scale.strength(traits)
    wrong_takes = len(dict(wrong))
    if 2 * wrong_takes > ENROLMENT_K or (strength < REJECT_BELOW and wrong_takes != 1):
        return _DISAGREE
    if queries:
        _, cause = (wrong or queries)[0]
        numbers = sorted({number for number, code in queries if code == cause})
        named = and_joined(phrase("number {number}", number=number) for number in numbers)
        doubt = WRONG_TAKES.get(cause, phrase("have been recorded badly"))
        reason = phrase("{takes} may {doubt}.", takes=named, doubt=doubt).capitalize()
        return Verdict(EnrolmentOutcome.FLAG, reason, _DOUBT_ADVICE)
    if strength < WEAK_BELOW:
        return _weakness(scale.leads(traits))
    if traits.contact_s < _LITTLE_INK_S and strength < MEDIAN_STRENGTH:
        return _LITTLE_INK
    return _AGREE


def percentile(profile: Profile, measure: str) -> float:
    """The share of the norms' population, 0 to 100, whose `measure` at K = 5 is lower."""
    return profile.norms.percentile(measure, getattr(profile, measure), ENROLMENT_K)


def _weakness(leads: dict[str, float]) -> Verdict:
    """The verdict that names the trait which costs the most strength."""
    if leads["stroke_time"] == min(leads.values()):
        return _BRIEF_STROKES
    # Signatures that vary also narrow the copies' margin, so that cause comes first.
    return _VARIED if leads["agreement"] < 0 else _PLAIN


def _point_deviations(takes: Sequence[Signature], typical: int, template: TunedTemplate) -> Floats:
    """For each point of one take, the mean distance in radii to its match in the others.

    The writer model's variances are no substitute: they are coarse, and mostly mark fast strokes.
    """
    probe = takes[typical]
    distances = [
        shape_difference(probe, other, template.align(probe, index).first_matches)
        for index, other in enumerate(takes)
        if index != typical
    ]
    return np.asarray(np.mean(distances, axis=0))


def _unusable_verdict(takes: Sequence[Signature]) -> Verdict:
    """Name the first take that is not usable, if one is to blame."""
    for number, flaw in enumerate(flaws(takes), 1):
        if flaw:
            reason = phrase("Number {number} is {flaw}.", number=number, flaw=flaw.description)
            return Verdict(EnrolmentOutcome.REJECT, reason, NO_SIGNATURE.advice)
    return NO_SIGNATURE
