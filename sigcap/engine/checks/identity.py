"""Whether a take is one whole signature by the hand that made the references."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from statistics import median

import numpy as np

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.checks.outline import MUCH_CLOSER, nearest, outline, part_outline
from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.engine.dtw import Series
from sigcap.engine.measures import UsableSignatures, variability
from sigcap.engine.norms import builtin_norms
from sigcap.engine.usable import Flaw, flaws, why_unusable
from sigcap.engine.verifiers import TunedTemplate, enroll
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

_SHORTER = 0.95
_LONGER = 1.25
_DRAWN = 2.5  # No one's own signature takes so much longer, and the score hardly minds.

_CUT_SHORT = Finding(
    "cut_short",
    "Part of the signature seems to be missing: if the signer had not finished, redo it.",
    Severity.QUERY,
)
_DOUBLED = Finding(
    "doubled",
    "The take seems to hold more than one signature: redo it, and sign once, then wait.",
    Severity.QUERY,
)
_STRANGER = Finding(
    "not_this_signer",
    "This does not look like the signer's other signatures: check who signed, and redo if wrong.",
    Severity.QUERY,
)
_UNUSUAL = Finding(
    "unusual",
    "Less like the signer's other signatures than most: ask for their everyday signature.",
    Severity.NOTE,
)
_COPY = Finding(
    "copy",
    "An exact copy of another take, which no hand can make: check where it came from.",
    Severity.NOTE,
)


def check_identity(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """Catch someone else's signature, part of one, and two in one take."""
    if not (chosen := choose_references(references)):
        return []
    return IdentityCheck(chosen, builtin_thresholds()).check(signature)


def choose_references(signatures: Sequence[Signature]) -> list[Signature]:
    """At most five usable signatures, spread from first to last and so across sessions.

    The thresholds are set for five, and the cost stays flat however many a signer has given.
    """
    return UsableSignatures.of_usable(signatures).chosen(ENROLMENT_K)


class IdentityCheck:
    """One to five sound references, against which takes are checked."""

    def __init__(self, references: Sequence[Signature], thresholds: Thresholds) -> None:
        self.template = enroll(references)
        self.limits = thresholds.scores[len(references) - 1]
        self._unlike = thresholds.unlike_outline
        self._references = references
        self._inked = median(int(each.contact.sum()) for each in references)

    def check(self, signature: Signature) -> list[Finding]:
        flaw = why_unusable(signature, self._references)
        if flaw is Flaw.COPY:
            return [_COPY]
        if flaw not in (None, Flaw.FRAGMENT):
            return []  # A technical fault, which the take shows by itself.
        # Length alone proves nothing, since people hurry and dawdle. What does is that a part
        # fits much better than the whole, and that holds on any device.
        length = np.count_nonzero(signature.contact) / self._inked
        if length < _SHORTER and self._beats_whole(self._as_part(signature, length), signature):
            return [_CUT_SHORT]
        if length > _LONGER and self._beats_whole(self._best_part(signature, length), signature):
            return [_DOUBLED]
        score = self.template.score(signature)
        if score > self.limits.stranger or length > _DRAWN:
            return [_STRANGER]
        if flaw is Flaw.FRAGMENT:
            return [_CUT_SHORT]
        return [_UNUSUAL] if score > self.limits.unusual else []

    @cached_property
    def _outlines(self) -> list[Series]:
        return [outline(each) for each in self._references]

    def _beats_whole(self, part: float, signature: Signature) -> bool:
        return part < min(self._unlike, MUCH_CLOSER * nearest(outline(signature), self._outlines))

    def _as_part(self, signature: Signature, length: float) -> float:
        """The distance to the references' beginnings and ends, cut to about the take's length."""
        less, more = 0.9 * length, min(1.1 * length, 0.85)
        spans = (0, less), (0, more), (1 - min(length, more), 1)
        parts = (part_outline(each, *span) for each in self._references for span in spans)
        return nearest(outline(signature), parts)

    def _best_part(self, signature: Signature, length: float) -> float:
        """The distance of the take's halves, or of one signature's length at either end."""
        spans = (0, 0.5), (0.5, 1), (0, 1 / length), (1 - 1 / length, 1)
        return min(nearest(part_outline(signature, *span), self._outlines) for span in spans)


UNSTEADY_PERCENTILE = 95
_DRIFT_RATIO = 1.4


def check_each_other(takes: Sequence[Signature]) -> list[list[Finding]]:
    """Check a signer's first takes, which had no references, against each other.

    The least typical minority is left out of the references, so that two takes by the same
    stranger cannot vouch for each other.
    """
    sound = [index for index, flaw in enumerate(flaws(takes)) if not flaw]
    majority = [sound[index] for index in _majority([takes[index] for index in sound])]
    findings = []
    for index, take in enumerate(takes):
        peers = sound if index in majority else majority
        findings.append(check_identity(take, [takes[peer] for peer in peers if peer != index]))
    return findings


def check_drift(latest: Sequence[Signature], earlier: Sequence[Signature]) -> list[Finding]:
    """Whether a whole set has moved away from the signer's earlier sets."""
    latest, earlier = choose_references(latest), choose_references(earlier)
    if not latest or not earlier:
        return []
    pace = median(each.duration for each in latest) / median(each.duration for each in earlier)
    changes = [_change(pace, "slower", "faster")]
    if all(each.in_mm for each in (*latest, *earlier)):
        size = median(each.radius for each in latest) / median(each.radius for each in earlier)
        changes.append(_change(size, "larger", "smaller"))
    likeness = IdentityCheck(earlier, builtin_thresholds())
    if np.median(likeness.template.scores(latest)) > likeness.limits.unusual:
        changes.append("differently written")
    if not any(changes):
        return []
    message = (
        f"This set is {' and '.join(filter(None, changes))} compared with the earlier ones:"
        " offer a rest, and ask for the everyday signature."
    )
    return [Finding("drift", message, Severity.NOTE)]


def check_steadiness(genuine: Sequence[Signature]) -> list[Finding]:
    """Whether a signer's first five takes scatter more than nearly everyone's."""
    five = UsableSignatures.of_usable(genuine).first(ENROLMENT_K).chosen(ENROLMENT_K)
    if len(five) < ENROLMENT_K:
        return []
    # Not instability, which is high for any short signature however steady the hand.
    usual = builtin_norms().quantile("variability", UNSTEADY_PERCENTILE, ENROLMENT_K)
    if variability(five) <= usual:
        return []
    message = "The signatures differ a lot from each other: let the signer settle, and not hurry."
    return [Finding("unstable_signer", message, Severity.NOTE)]


def _majority(takes: Sequence[Signature]) -> list[int]:
    """The indices of the just over half of the takes that lie closest around one of them."""
    described = [TunedTemplate.describe(each) for each in takes]
    scores = np.zeros((len(takes), len(takes)))
    for first, second in combinations(range(len(takes)), 2):
        score = TunedTemplate([described[first]]).compare(described[second])
        scores[first, second] = scores[second, first] = score
    circles = [np.argsort(row)[: len(takes) // 2 + 1].tolist() for row in scores]
    return min(circles, key=lambda circle: scores[circle[0], circle].sum(), default=[])


def _change(ratio: float, more: str, less: str) -> str:
    if ratio > _DRIFT_RATIO:
        return f"much {more}"
    return f"much {less}" if ratio < 1 / _DRIFT_RATIO else ""
