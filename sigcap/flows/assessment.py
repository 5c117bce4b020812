"""What the engine makes of a take that has just been saved. It runs in the background process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sigcap.engine import checks
from sigcap.engine.entropy import Hand
from sigcap.engine.profile import Profile, profile_of
from sigcap.engine.reference import PROVISIONAL_K, Reference
from sigcap.engine.subject import Subject
from sigcap.findings import Finding
from sigcap.signature import Signature

Takes = Mapping[str, Signature]  # By id, oldest first.

# A take changes the genuine model or the forgeries', never both.
_fit = lru_cache(maxsize=4)(Hand)


@dataclass(frozen=True, slots=True)
class Assessment:
    """The profile of the signer whose signature it is, and new findings by take."""

    writer: str
    profile: Profile
    findings: dict[str, list[Finding]]


def assess_genuine(
    writer: str, genuine: Takes, forgeries: Sequence[Signature], reference: Reference, set_size: int
) -> Assessment:
    """Check the last of a signer's takes; the first five are checked against each other."""
    ids, takes = list(genuine), list(genuine.values())
    findings: dict[str, list[Finding]] = {}
    if len(takes) == PROVISIONAL_K:
        findings = dict(zip(ids, checks.check_each_other(takes), strict=True))
        findings[ids[-1]] += checks.check_steadiness(takes)
    elif len(takes) > PROVISIONAL_K:
        findings[ids[-1]] = checks.check_identity(takes[-1], takes[:-1])
        if len(takes) % set_size == 0:
            findings[ids[-1]] += checks.check_drift(takes[-set_size:], takes[:-set_size])
    return Assessment(writer, _profile(takes, forgeries, reference), findings)


def assess_forgery(
    target: str,
    genuine: Sequence[Signature],
    forgeries: Sequence[Signature],
    reference: Reference,
    attempt: Takes,
    own: Sequence[Signature],
    earlier_targets: Sequence[Sequence[Signature]],
) -> Assessment:
    """Check a forgery or a practice take, if `attempt` holds one, and profile its target."""
    findings = {
        take_id: checks.check_forgery(signature, genuine, own, earlier_targets)
        for take_id, signature in attempt.items()
    }
    return Assessment(target, _profile(genuine, forgeries, reference), findings)


def _profile(
    genuine: Sequence[Signature], forgeries: Sequence[Signature], reference: Reference
) -> Profile:
    return profile_of(Subject(genuine, forgeries, _fit), reference, shape=False)
