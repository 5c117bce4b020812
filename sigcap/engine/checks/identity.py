"""Whether a take is one whole signature by the hand that made the references."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.engine.degenerate import Flaw, flaws, why_unusable
from sigcap.engine.verifiers import enroll
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

REFERENCES = 5
_SHORTER = 0.9
_LONGER = 1.25

_CUT_SHORT = Finding(
    "cut_short",
    "The signature seems to stop before its end: if the signer had not finished, redo it.",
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
    if not (chosen := representatives(references)):
        return []
    return Likeness(chosen, builtin_thresholds()).check(signature)


def representatives(signatures: Sequence[Signature]) -> list[Signature]:
    """At most five sound signatures, spread from first to last and so across sittings.

    The thresholds are set for five, and the cost stays flat however many a signer has given.
    """
    sound = [each for each, flaw in zip(signatures, flaws(signatures), strict=True) if not flaw]
    spread = np.linspace(0, len(sound) - 1, min(len(sound), REFERENCES))
    return [sound[round(index)] for index in spread]


def excerpt(signature: Signature, start: float, stop: float) -> Signature:
    """The stretch between two fractions of the time that the pen is down."""
    inked = np.flatnonzero(signature.contact)
    first, last = (inked[round(share * (len(inked) - 1))] for share in (start, stop))
    kept = slice(first, last + 1)
    return Signature(
        signature.x[kept],
        signature.y[kept],
        signature.contact[kept],
        signature.bridged[kept],
        None if signature.pressure is None else signature.pressure[kept],
        in_mm=signature.in_mm,
    )


class Likeness:
    """One to five sound references, against which takes are checked."""

    def __init__(self, references: Sequence[Signature], thresholds: Thresholds) -> None:
        self.template = enroll(references)
        self.limits = thresholds.scores[len(references) - 1]
        self._references = references
        self._inked = median(np.count_nonzero(each.contact) for each in references)

    def check(self, signature: Signature) -> list[Finding]:
        flaw = why_unusable(signature, self._references)
        if flaw is Flaw.COPY:
            return [_COPY]
        if flaw not in (None, Flaw.FRAGMENT):
            return []  # A technical fault, which the take shows by itself.
        score = self.template.score(signature)
        # Length alone proves nothing, since people hurry and dawdle. What does is that a part
        # fits clearly better than the whole, and that holds on any device.
        clearly_better = min(
            self.limits.stranger, score - (self.limits.stranger - self.limits.typical) / 2
        )
        length = np.count_nonzero(signature.contact) / self._inked
        if length < _SHORTER and self._score_as_part(signature, length) < clearly_better:
            return [_CUT_SHORT]
        if length > _LONGER and self._score_of_part(signature, length) < clearly_better:
            return [_DOUBLED]
        if score > self.limits.stranger:
            return [_STRANGER]
        if flaw is Flaw.FRAGMENT:
            return [_CUT_SHORT]
        return [_UNUSUAL] if score > self.limits.unusual else []

    def _score_as_part(self, signature: Signature, length: float) -> float:
        """The best score against the references' beginnings, cut to about the take's length."""
        return min(
            enroll(excerpt(each, 0, share) for each in self._references).score(signature)
            for share in (0.9 * length, min(1.1 * length, _SHORTER))
        )

    def _score_of_part(self, signature: Signature, length: float) -> float:
        """The best score of the take's halves, and of one signature's length at either end."""
        spans = (0, 0.5), (0.5, 1), (0, 1 / length), (1 - 1 / length, 1)
        return min(self.template.score(excerpt(signature, *span)) for span in spans)
