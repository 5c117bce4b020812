"""What only a run of one signer's takes can show."""

from collections.abc import Sequence
from itertools import combinations
from statistics import median

import numpy as np

from sigcap.engine.checks.identity import Likeness, check_identity, representatives, usable
from sigcap.engine.checks.thresholds import builtin_thresholds
from sigcap.engine.degenerate import flaws
from sigcap.engine.reference import PROVISIONAL_K, builtin_reference
from sigcap.engine.shape import variability
from sigcap.engine.verifiers import TunedTemplate
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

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
    latest, earlier = representatives(latest), representatives(earlier)
    if not latest or not earlier:
        return []
    pace = median(each.duration for each in latest) / median(each.duration for each in earlier)
    changes = [_change(pace, "slower", "faster")]
    if all(each.in_mm for each in (*latest, *earlier)):
        size = median(each.radius for each in latest) / median(each.radius for each in earlier)
        changes.append(_change(size, "larger", "smaller"))
    likeness = Likeness(earlier, builtin_thresholds())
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
    five = usable(genuine)[:PROVISIONAL_K]
    if len(five) < PROVISIONAL_K:
        return []
    # Not instability, which is high for any short signature however steady the hand.
    usual = builtin_reference().quantile("variability", UNSTEADY_PERCENTILE, PROVISIONAL_K)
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
