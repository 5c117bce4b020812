"""Quality checks: what is wrong with a take, how much it matters, and what to do about it."""

from collections.abc import Iterable

from sigcap.engine.checks.forgery import check_forgery
from sigcap.engine.checks.identity import (
    check_drift,
    check_each_other,
    check_identity,
    check_steadiness,
)
from sigcap.engine.checks.technical import (
    check_capture,
    check_lone_gap,
    check_signature,
    check_size,
)
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

__all__ = [
    "check",
    "check_capture",
    "check_drift",
    "check_each_other",
    "check_forgery",
    "check_identity",
    "check_steadiness",
]


def check(signature: Signature, references: Iterable[Signature] = ()) -> list[Finding]:
    """Check a genuine signature by itself and against the signer's others, gravest first."""
    references = list(references)
    findings = check_signature(signature)
    if not any(finding.severity is Severity.FAULT for finding in findings):
        findings += check_size(signature, references) + check_lone_gap(signature, references)
    findings += check_identity(signature, references)
    return sorted(findings, key=lambda finding: not finding.redo)
