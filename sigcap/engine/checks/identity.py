"""Whether a take is one whole signature by the signer, and whether the signer is consistent."""

from collections.abc import Container, Sequence
from statistics import median

import numpy as np

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks.matching import Matcher, compare_pairs, largest_groups
from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.engine.usable import Flaw, points_and_flaws
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.findings import Finding, Severity
from sigcap.phrases import and_joined, phrase
from sigcap.signature import Signature

UNSTEADY_PERCENTILE = 95  # Of people, by how much their first five takes differ.
FEWEST_TO_COMPARE = 3  # Of two takes that disagree, either may be the wrong one.

_DRIFT_RATIO = 1.4  # Of a set's duration or size to the earlier sets', either way.
# Each way in which a set can drift, with its remedy.
_SLOWER = phrase("much slower"), phrase("offer a rest")
_FASTER = phrase("much faster"), phrase("ask the signer not to hurry")
_LARGER = phrase("much larger"), phrase("ask for the usual size")
_SMALLER = phrase("much smaller"), phrase("ask for the usual size")
_DIFFERENT = phrase("written differently"), phrase("ask for the everyday signature")

_UNSTABLE = Finding(
    "unstable_signer",
    phrase(
        "The signatures differ a lot from each other:"
        " ask for the same everyday signature each time."
    ),
    Severity.NOTE,
)
_COPY = Finding(
    "copy",
    phrase(
        "This is an exact copy of another take, so it was not written anew:"
        " check where it came from."
    ),
    Severity.NOTE,
)


def check_identity(
    signature: Signature, references: Sequence[Signature], thresholds: Thresholds | None = None
) -> list[Finding]:
    """Catch someone else's signature, part of a signature, and two signatures in one take.

    Parameters
    ----------
    signature : Signature
    references : sequence of Signature
        The signer's other genuine signatures, in the order made. At most five are used, less any
        that disagree with most of them.
    thresholds : Thresholds, optional
        By default, the shipped ones.

    Returns
    -------
    list of Finding
        At most one: the query `not_this_signer`, `cut_short` or `doubled`, or the note `unusual`
        or `copy`. Empty if no reference is usable, or if there are several and no two agree.

    Examples
    --------
    >>> from sigcap.engine.checks import check_identity
    >>> from sigcap.synthetic import SyntheticSigner
    >>> references, (stranger,) = SyntheticSigner(14).sign(5), SyntheticSigner(24).sign(1)
    >>> [finding.code for finding in check_identity(stranger, references)]
    ['not_this_signer']
    """
    return IdentityCheck(references, thresholds or builtin_thresholds()).check(signature)


def check_each_other(
    takes: Sequence[Signature], thresholds: Thresholds | None = None
) -> list[list[Finding]]:
    """Check a signer's first takes, which had no references, against each other.

    Each is compared with the largest group that agree, so that a wrong take neither casts doubt on
    a good one nor vouches for another like it. Nothing is said of two takes, or of groups of equal
    size that disagree: a later take will tell.

    Parameters
    ----------
    takes : sequence of Signature
    thresholds : Thresholds, optional
        By default, the shipped ones.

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
    thresholds, takes = thresholds or builtin_thresholds(), _cached(takes)
    flaws = _own_flaws(takes)
    findings = [[_COPY] if flaw is Flaw.COPY else [] for flaw in flaws]
    usable = [index for index, flaw in enumerate(flaws) if not flaw]
    if len(usable) < FEWEST_TO_COMPARE:
        return findings
    groups = largest_groups([takes[index] for index in usable], thresholds)
    for place, index in enumerate(usable):
        own_groups = [group for group in groups if place in group] or groups
        peers = [[takes[usable[peer]] for peer in group if peer != place] for group in own_groups]
        if len(peers[0]) > 1:
            matchers = [Matcher(_spread_five(group), thresholds) for group in peers]
            findings[index] = _mildest_finding(takes[index], matchers)
    return findings


def check_in_visit(
    takes: Sequence[Signature],
    in_doubt: Container[int],
    set_size: int,
    thresholds: Thresholds | None = None,
) -> list[list[Finding]]:
    """What a visit finds, for each of a signer's takes so far, when the last has been written.

    From the third take to the fifth, all are checked against each other: a queried one too, since
    the earlier majority may have been the stranger's. Later takes are checked against those that
    are not `in_doubt`, and each whole set against the sets before it.
    """
    if len(takes) <= ENROLMENT_K:
        findings = check_each_other(takes, thresholds)
        findings[-1] += check_steadiness(takes, thresholds)
        return findings

    def sound(start: int, stop: int) -> list[Signature]:
        return [takes[index] for index in range(start, stop) if index not in in_doubt]

    count = len(takes)
    last = check_identity(takes[-1], sound(0, count - 1), thresholds)
    if count % set_size == 0:
        last += check_drift(sound(count - set_size, count), sound(0, count - set_size), thresholds)
    return [*([] for _ in takes[:-1]), last]


def check_drift(
    latest: Sequence[Signature], earlier: Sequence[Signature], thresholds: Thresholds | None = None
) -> list[Finding]:
    """Check whether a whole set has moved away from the signer's earlier sets.

    Parameters
    ----------
    latest, earlier : sequence of Signature
        The set just made, and the genuine takes before it. At most five of each are used.
    thresholds : Thresholds, optional
        By default, the shipped ones.

    Returns
    -------
    list of Finding
        The note `drift` if the median duration or size changed by a factor of over 1.4, or the
        median mismatch is unusual. Otherwise empty.

    Examples
    --------
    >>> from dataclasses import replace
    >>> from sigcap.engine.checks import check_drift
    >>> from sigcap.synthetic import SyntheticSigner
    >>> takes = SyntheticSigner(14).sign(10)
    >>> halved = [replace(take, x=take.x / 2, y=take.y / 2) for take in takes[5:]]
    >>> check_drift(halved, takes[:5])[0].message
    'This set is much smaller compared with the earlier ones: ask for the usual size.'
    """
    identity = IdentityCheck(earlier, thresholds or builtin_thresholds())
    if not identity.matchers:
        return []
    # A take that raises a query of its own says nothing of the set, unless most of the set does.
    latest, matcher = _cached(choose_references(latest)), identity.matchers[0]
    accepted = list(filter(matcher.accepts, latest))
    latest = accepted if 2 * len(accepted) >= len(latest) else latest
    if not latest:
        return []
    earlier = matcher.references
    pace = median(take.duration for take in latest) / median(take.duration for take in earlier)
    changes = _drift(pace, _SLOWER, _FASTER)
    if all(take.in_mm for take in (*latest, *earlier)):
        size = median(take.radius for take in latest) / median(take.radius for take in earlier)
        changes += _drift(size, _LARGER, _SMALLER)
    if median(map(matcher.mismatch, latest)) > matcher.limits.unusual:
        changes.append(_DIFFERENT)
    if not changes:
        return []
    ways, remedies = zip(*changes, strict=True)
    message = phrase(
        "This set is {changed} compared with the earlier ones: {remedy}.",
        changed=and_joined(ways),
        remedy=and_joined(remedies),
    )
    return [Finding("drift", message, Severity.NOTE)]


def check_steadiness(
    genuine: Sequence[Signature], thresholds: Thresholds | None = None
) -> list[Finding]:
    """Check whether a signer's first five usable takes vary more than nearly everyone's.

    Parameters
    ----------
    genuine : sequence of Signature
        In the order made.
    thresholds : Thresholds, optional
        By default, the shipped ones.

    Returns
    -------
    list of Finding
        The note `unstable_signer` if they differ clearly more than 95 % of people's do, leaving out
        those that raise a query. Empty otherwise, and with fewer than five.

    Examples
    --------
    >>> from sigcap.engine.checks import check_steadiness
    >>> from sigcap.synthetic import SyntheticSigner
    >>> takes = SyntheticSigner(1, duration=2, unsteadiness=4).sign(5)
    >>> [finding.code for finding in check_steadiness(takes)]
    ['unstable_signer']
    """
    thresholds = thresholds or builtin_thresholds()
    first_five = list(UsableSignatures.of_usable(genuine).first(ENROLMENT_K))
    if len(first_five) < ENROLMENT_K:
        return []
    return [_UNSTABLE] if unsteadiness(first_five, thresholds) > thresholds.unsteady else []


def unsteadiness(takes: Sequence[Signature], thresholds: Thresholds) -> float:
    """The median mismatch between two of the takes, leaving out those that raise a query."""
    takes = _cached(takes)
    checked = zip(takes, check_each_other(takes, thresholds), strict=True)
    kept = [take for take, found in checked if not any(finding.redo for finding in found)]
    mismatches, _ = compare_pairs(kept if len(kept) > 1 else takes, thresholds)
    return float(np.median(mismatches[np.triu_indices_from(mismatches, 1)]))


def choose_references(signatures: Sequence[Signature]) -> list[Signature]:
    """At most five usable signatures, spread from first to last and so across sessions.

    The thresholds are set for five, and the cost stays flat however many a signer has given.
    """
    return UsableSignatures.of_usable(signatures).chosen(ENROLMENT_K)


class IdentityCheck:
    """`check_identity` for references that are sifted and enrolled once, for many takes.

    `matchers` has one for each group of references that could be the signer's: nearly always one.
    """

    def __init__(self, references: Sequence[Signature], thresholds: Thresholds) -> None:
        self._references = chosen = _cached(_spread_five(references))
        self.matchers: list[Matcher] = []
        for group in largest_groups(chosen, thresholds):
            if len(group) == 1 and len(chosen) > 1:
                break  # No two agree.
            matcher = Matcher([chosen[index] for index in group], thresholds)
            # A good reference may disagree with one of the group, and still pass against all.
            trusted = [
                take for index, take in enumerate(chosen) if index in group or matcher.accepts(take)
            ]
            self.matchers.append(
                Matcher(trusted, thresholds) if len(trusted) > len(group) else matcher
            )

    def check(self, signature: Signature) -> list[Finding]:
        (take,) = _cached([signature])
        if flaw := _own_flaws([*self._references, take])[-1]:
            return [_COPY] if flaw is Flaw.COPY else []  # The technical checks report the others.
        return _mildest_finding(take, self.matchers)


def _mildest_finding(take: Signature, matchers: Sequence[Matcher]) -> list[Finding]:
    """A take is in doubt only if it is so against every group that could be the signer's."""
    findings = [finding for matcher in matchers if (finding := matcher.finding(take))]
    if not findings or len(findings) < len(matchers):
        return []
    return [min(findings, key=lambda finding: finding.redo)]


# These two let fragments through. The median duration that defines one may be a wrong take's, so
# here it is left to agreement to tell which take is odd.
def _own_flaws(takes: Sequence[Signature]) -> list[Flaw | None]:
    return points_and_flaws(takes, genuine_duration_s=0)[1]


def _spread_five(takes: Sequence[Signature]) -> list[Signature]:
    return UsableSignatures.of_usable(takes, genuine_duration_s=0).chosen(ENROLMENT_K)


def _cached(takes: Sequence[Signature]) -> list[Signature]:
    """The takes, made to keep their features through the many comparisons of one check."""
    return [
        take if isinstance(take, CachedSignature) else CachedSignature.of(take) for take in takes
    ]


def _drift(ratio: float, more: tuple[str, str], less: tuple[str, str]) -> list[tuple[str, str]]:
    if ratio > _DRIFT_RATIO:
        return [more]
    return [less] if ratio < 1 / _DRIFT_RATIO else []
