"""What only a run of one signer's takes can show."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from sigcap.engine.checks.identity import Likeness, check_identity, representatives
from sigcap.engine.checks.thresholds import builtin_thresholds
from sigcap.engine.degenerate import flaws
from sigcap.engine.entropy import instability
from sigcap.engine.verifiers import enroll
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

_DRIFT_RATIO = 1.4


def check_each_other(takes: Sequence[Signature]) -> list[list[Finding]]:
    """Check a signer's first takes, which had no references, against each other.

    The least typical minority is left out of the references, so that two takes by the same
    stranger cannot vouch for each other.
    """
    sound = [index for index, flaw in enumerate(flaws(takes)) if not flaw]
    if len(sound) > 2:
        scores = enroll(takes[index] for index in sound).own_scores
        majority = [sound[rank] for rank in np.argsort(scores)[: len(sound) // 2 + 1]]
    else:
        majority = sound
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
    """Whether a signer's takes scatter more than nearly everyone's. Needs five sound takes."""
    five = representatives(genuine)
    if len(five) < 5 or instability(five) < -0.3:
        return []
    message = "The signatures differ a lot from each other: let the signer settle, and not hurry."
    return [Finding("unstable_signer", message, Severity.NOTE)]


def _change(ratio: float, more: str, less: str) -> str:
    if ratio > _DRIFT_RATIO:
        return f"much {more}"
    return f"much {less}" if ratio < 1 / _DRIFT_RATIO else ""
