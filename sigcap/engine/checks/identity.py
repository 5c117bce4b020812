"""Whether a take is one whole signature by the signer, and whether the signer is consistent."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from statistics import median

import numpy as np

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.checks.outline import MUCH_CLOSER_RATIO, least_distance, outline, part_outline
from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.engine.dtw import Series
from sigcap.engine.measures import UsableSignatures, variability
from sigcap.engine.norms import builtin_norms
from sigcap.engine.usable import Flaw, flaws, why_unusable
from sigcap.engine.verifiers import TunedTemplate, enroll
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

UNSTEADY_PERCENTILE = 95  # Of the norms' variability.

# Ratios of a take's contact time to the references' median.
_SHORT_RATIO = 0.95  # Below this, test whether it is part of a signature.
_LONG_RATIO = 1.25  # Above this, test whether it holds more than one.
_STRANGER_RATIO = 2.5  # No genuine take is so slow, and the score penalises slowness only mildly.

_DRIFT_RATIO = 1.4  # Of a set's duration or size to the earlier sets', either way.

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
    "This differs more than usual from the signer's others: ask for their everyday signature.",
    Severity.NOTE,
)
_COPY = Finding(
    "copy",
    "This is an exact copy of another take, so it was not written anew: check where it came from.",
    Severity.NOTE,
)


def check_identity(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """Catch someone else's signature, part of a signature, and two signatures in one take.

    Parameters
    ----------
    signature : Signature
    references : sequence of Signature
        The signer's other genuine signatures, in the order made. At most five are used.

    Returns
    -------
    list of Finding
        At most one: the query `not_this_signer`, `cut_short` or `doubled`, or the note `unusual`
        or `copy`. Empty if no reference is usable.

    Examples
    --------
    >>> from sigcap.engine.checks import check_identity
    >>> from sigcap.synthetic import SyntheticSigner
    >>> references, (stranger,) = SyntheticSigner(14).sign(5), SyntheticSigner(24).sign(1)
    >>> [finding.code for finding in check_identity(stranger, references)]
    ['not_this_signer']
    """
    if not (chosen := choose_references(references)):
        return []
    return IdentityCheck(chosen, builtin_thresholds()).check(signature)


def check_each_other(takes: Sequence[Signature]) -> list[list[Finding]]:
    """Check a signer's first takes, which had no references, against each other.

    The takes outside the majority that agree best are compared with that majority alone, so that
    two takes by the same stranger cannot vouch for each other.

    Parameters
    ----------
    takes : sequence of Signature

    Returns
    -------
    list of list of Finding
        For each take, what `check_identity` finds.

    Examples
    --------
    >>> from sigcap.engine.checks import check_each_other
    >>> from sigcap.synthetic import SyntheticSigner
    >>> takes = SyntheticSigner(14).sign(3) + SyntheticSigner(24).sign(2)
    >>> [[finding.code for finding in findings] for findings in check_each_other(takes)]
    [[], [], [], ['not_this_signer'], ['not_this_signer']]
    """
    usable = [index for index, flaw in enumerate(flaws(takes)) if not flaw]
    majority = [usable[index] for index in _agreeing_majority([takes[index] for index in usable])]
    findings = []
    for index, take in enumerate(takes):
        peers = usable if index in majority else majority
        findings.append(check_identity(take, [takes[peer] for peer in peers if peer != index]))
    return findings


def check_drift(latest: Sequence[Signature], earlier: Sequence[Signature]) -> list[Finding]:
    """Check whether a whole set has moved away from the signer's earlier sets.

    Parameters
    ----------
    latest, earlier : sequence of Signature
        The set just made, and the genuine takes before it. At most five of each are used.

    Returns
    -------
    list of Finding
        The note `drift` if the median duration or size changed by a factor of over 1.4, or the
        median score is unusual. Otherwise empty.

    Examples
    --------
    >>> from dataclasses import replace
    >>> from sigcap.engine.checks import check_drift
    >>> from sigcap.synthetic import SyntheticSigner
    >>> takes = SyntheticSigner(14).sign(10)
    >>> halved = [replace(take, x=take.x / 2, y=take.y / 2) for take in takes[5:]]
    >>> check_drift(halved, takes[:5])[0].message
    'This set is much smaller compared with the earlier ones: offer a rest, ...'
    """
    latest, earlier = choose_references(latest), choose_references(earlier)
    if not latest or not earlier:
        return []
    pace = median(take.duration for take in latest) / median(take.duration for take in earlier)
    changes = [_change_in_words(pace, "slower", "faster")]
    if all(take.in_mm for take in (*latest, *earlier)):
        size = median(take.radius for take in latest) / median(take.radius for take in earlier)
        changes.append(_change_in_words(size, "larger", "smaller"))
    identity = IdentityCheck(earlier, builtin_thresholds())
    if np.median(identity.template.scores(latest)) > identity.limits.unusual:
        changes.append("written differently")
    if not any(changes):
        return []
    message = (
        f"This set is {' and '.join(filter(None, changes))} compared with the earlier ones:"
        " offer a rest, and ask for the everyday signature."
    )
    return [Finding("drift", message, Severity.NOTE)]


def check_steadiness(genuine: Sequence[Signature]) -> list[Finding]:
    """Check whether a signer's first five usable takes vary more than nearly everyone's.

    Parameters
    ----------
    genuine : sequence of Signature
        In the order made.

    Returns
    -------
    list of Finding
        The note `unstable_signer` if their variability is above the 95th percentile of the
        built-in norms. Empty otherwise, and with fewer than five.

    Examples
    --------
    >>> from sigcap.engine.checks import check_steadiness
    >>> from sigcap.synthetic import SyntheticSigner
    >>> takes = SyntheticSigner(1, duration=2, unsteadiness=4).sign(5)
    >>> [finding.code for finding in check_steadiness(takes)]
    ['unstable_signer']
    """
    first_five = UsableSignatures.of_usable(genuine).first(ENROLMENT_K).chosen(ENROLMENT_K)
    if len(first_five) < ENROLMENT_K:
        return []
    # Not instability, which is high for any short signature however steady the signer.
    limit = builtin_norms().quantile("variability", UNSTEADY_PERCENTILE, ENROLMENT_K)
    if variability(first_five) <= limit:
        return []
    message = "The signatures differ a lot from each other: ask the signer to take their time."
    return [Finding("unstable_signer", message, Severity.NOTE)]


def choose_references(signatures: Sequence[Signature]) -> list[Signature]:
    """At most five usable signatures, spread from first to last and so across sessions.

    The thresholds are set for five, and the cost stays flat however many a signer has given.
    """
    return UsableSignatures.of_usable(signatures).chosen(ENROLMENT_K)


class IdentityCheck:
    """`check_identity` for one to five usable references, enrolled once for many takes."""

    def __init__(self, references: Sequence[Signature], thresholds: Thresholds) -> None:
        self.template = enroll(references)
        self.limits = thresholds.scores[len(references) - 1]
        self._unlike_distance = thresholds.unlike_outline
        self._references = references
        self._contact_points = median(int(take.contact.sum()) for take in references)

    def check(self, signature: Signature) -> list[Finding]:
        flaw = why_unusable(signature, self._references)
        if flaw is Flaw.COPY:
            return [_COPY]
        if flaw not in (None, Flaw.FRAGMENT):
            return []  # The technical checks report this.
        # Duration alone proves nothing, since people vary their speed. The evidence is that a
        # part fits much better than the whole, which holds on any device.
        ratio = np.count_nonzero(signature.contact) / self._contact_points
        if ratio < _SHORT_RATIO and self._part_fits_better(
            self._distance_to_parts(signature, ratio), signature
        ):
            return [_CUT_SHORT]
        if ratio > _LONG_RATIO and self._part_fits_better(
            self._distance_of_parts(signature, ratio), signature
        ):
            return [_DOUBLED]
        score = self.template.score(signature)
        if score > self.limits.stranger or ratio > _STRANGER_RATIO:
            return [_STRANGER]
        if flaw is Flaw.FRAGMENT:
            return [_CUT_SHORT]
        return [_UNUSUAL] if score > self.limits.unusual else []

    @cached_property
    def _outlines(self) -> list[Series]:
        return [outline(reference) for reference in self._references]

    def _part_fits_better(self, part_distance: float, signature: Signature) -> bool:
        whole_distance = least_distance(outline(signature), self._outlines)
        return part_distance < min(self._unlike_distance, MUCH_CLOSER_RATIO * whole_distance)

    def _distance_to_parts(self, signature: Signature, ratio: float) -> float:
        """From the take to the references' beginnings and ends, cut to about its duration."""
        shorter, longer = 0.9 * ratio, min(1.1 * ratio, 0.85)
        spans = (0, shorter), (0, longer), (1 - min(ratio, longer), 1)
        parts = (part_outline(take, *span) for take in self._references for span in spans)
        return least_distance(outline(signature), parts)

    def _distance_of_parts(self, signature: Signature, ratio: float) -> float:
        """To the references from the take's halves, or from one signature's time at each end."""
        spans = (0, 0.5), (0.5, 1), (0, 1 / ratio), (1 - 1 / ratio, 1)
        return min(least_distance(part_outline(signature, *span), self._outlines) for span in spans)


def _agreeing_majority(takes: Sequence[Signature]) -> list[int]:
    """The indices of the tightest group of just over half of the takes, by tuned score.

    Each take forms a group with its nearest neighbours, and the least total score wins. This is
    not `corpus.most_typical`, whose medoid depends on every take, a stranger's included.
    """
    features = [TunedTemplate.describe(take) for take in takes]
    scores = np.zeros((len(takes), len(takes)))
    for first, second in combinations(range(len(takes)), 2):
        score = TunedTemplate([features[first]]).compare(features[second])
        scores[first, second] = scores[second, first] = score
    groups = [np.argsort(row)[: len(takes) // 2 + 1].tolist() for row in scores]
    return min(groups, key=lambda group: scores[group[0], group].sum(), default=[])


def _change_in_words(ratio: float, more: str, less: str) -> str:
    if ratio > _DRIFT_RATIO:
        return f"much {more}"
    return f"much {less}" if ratio < 1 / _DRIFT_RATIO else ""
