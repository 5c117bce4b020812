"""Quality checks: what is wrong with a take, how much it matters, and what to do about it.

Start at `check`. `technical` judges a take by itself, `identity` against the signer's other takes,
and `forgery` against its target. Both compare shapes with `outline` and whole takes with
`matching`, and their fitted limits are in `thresholds`. `tasks` checks what is no signature.
docs/checks.md lists every finding.

`ending` says whether a take is over. It and `forgery` ask `wholeness` whether the ink, measured by
`inked_path`, is one whole signature.
"""

from collections.abc import Iterable

from sigcap.arguments import checks_arguments
from sigcap.engine.checks.ending import pause_limit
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
from sigcap.findings import Finding, faults
from sigcap.signature import Signature

__all__ = [
    "check",
    "check_capture",
    "check_drift",
    "check_each_other",
    "check_forgery",
    "check_identity",
    "check_steadiness",
    "pause_limit",
]


@checks_arguments
def check(
    signature: Signature, references: Iterable[Signature] = (), imitating: bool = False
) -> list[Finding]:
    """Check a take, by itself and against the signer's other signatures or a forger's target.

    Parameters
    ----------
    signature : Signature
    references : iterable of Signature, optional
        The signer's other genuine signatures. Without any, only the technical checks run.
    imitating : bool
        Whether the signature is a forgery. The references are then its target's.

    Returns
    -------
    list of Finding
        Empty for a good take. Faults and queries come before notes.

    Raises
    ------
    SigcapError
        If a signature is not one, or has no ink.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> *references, take = SyntheticSigner(14).sign(6)
    >>> sigcap.check(take, references)
    []
    >>> (finding,) = sigcap.check(SyntheticSigner(24).sign(1)[0], references)
    >>> finding.code, finding.redo
    ('not_this_signer', True)
    """
    references = list(references)
    findings = check_signature(signature)
    if not faults(findings):
        findings += check_size(signature, references) + check_lone_gap(signature, references)
    findings += (check_forgery if imitating else check_identity)(signature, references)
    return sorted(findings, key=lambda finding: not finding.redo)
