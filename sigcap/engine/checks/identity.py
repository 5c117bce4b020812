"""Whether a take is one whole signature by the hand that made the references."""

from collections.abc import Sequence
from functools import cached_property
from statistics import median

import numpy as np

from sigcap.engine.checks.outline import MUCH_CLOSER, nearest, outline, part_outline
from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.engine.degenerate import Flaw, flaws, why_unusable
from sigcap.engine.dtw import Series
from sigcap.engine.verifiers import enroll
from sigcap.findings import Finding, Severity
from sigcap.signature import Signature

REFERENCES = 5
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
    if not (chosen := representatives(references)):
        return []
    return Likeness(chosen, builtin_thresholds()).check(signature)


def representatives(signatures: Sequence[Signature]) -> list[Signature]:
    """At most five sound signatures, spread from first to last and so across sittings.

    The thresholds are set for five, and the cost stays flat however many a signer has given.
    """
    sound = usable(signatures)
    spread = np.linspace(0, len(sound) - 1, min(len(sound), REFERENCES))
    return [sound[round(index)] for index in spread]


def usable(signatures: Sequence[Signature]) -> list[Signature]:
    return [each for each, flaw in zip(signatures, flaws(signatures), strict=True) if not flaw]


class Likeness:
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
