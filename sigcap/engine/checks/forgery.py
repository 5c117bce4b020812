"""Whether a forgery imitates the right signature, and with a natural movement."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from sigcap.arrays import runs
from sigcap.engine.cache import memoized
from sigcap.engine.checks.identity import choose_references
from sigcap.engine.checks.outline import MUCH_CLOSER, nearest, outline
from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.engine.usable import kept_points, why_unusable
from sigcap.findings import Finding, Severity
from sigcap.signature import RATE_HZ, Signature

_SLOW = 2.0
_DROPOUT_POINTS = 1  # A light pen's pressure can read 0 for one sample; no hand lifts so briefly.
_HALT_POINTS = RATE_HZ // 5
_HALT_SPEED = 0.05  # Of the signature's mean speed.

_OWN_SIGNATURE = Finding(
    "own_signature",
    "This looks like the forger's own signature: redo it, imitating the target.",
    Severity.QUERY,
)
_WRONG_TARGET = Finding(
    "wrong_target",
    "This looks like another person's signature than the target: point out the target and redo it.",
    Severity.QUERY,
)
_UNLIKE_TARGET = Finding(
    "unlike_target",
    "This does not follow the target's strokes: study the target and practise before the next.",
    Severity.NOTE,
)


def check_forgery(
    forgery: Signature,
    target: Sequence[Signature],
    own: Sequence[Signature] = (),
    others: Iterable[Sequence[Signature]] = (),
    thresholds: Thresholds | None = None,
) -> list[Finding]:
    """Compare a forgery with genuine signatures: the target's, the forger's and other targets'."""
    genuine = choose_references(target)
    if not genuine or why_unusable(forgery):
        return []
    unlike = (thresholds or builtin_thresholds()).unlike_outline
    drawn = outline(forgery)
    distance = nearest(drawn, map(outline, genuine))
    mistaken = min(unlike, MUCH_CLOSER * distance)
    for finding, rival in ((_OWN_SIGNATURE, own), *((_WRONG_TARGET, each) for each in others)):
        if nearest(drawn, map(outline, choose_references(rival[:3]))) < mistaken:
            return [finding]
    return ([_UNLIKE_TARGET] if distance > unlike else []) + _unnatural(forgery, genuine)


def _unnatural(forgery: Signature, genuine: Sequence[Signature]) -> list[Finding]:
    findings = []
    usual = [_breaks(each) for each in genuine]
    if (breaks := _breaks(forgery)) > max(usual) + max(1, median(usual) / 2):
        message = (
            f"The pen lifted or halted {breaks} times, the target's {median(usual):.0f}:"
            " practise until it flows in one movement."
        )
        findings.append(Finding("forgery_breaks", message, Severity.NOTE))
    usual_length = median(int(kept_points(each).sum()) for each in genuine)
    if (slowness := len(forgery) / usual_length) > _SLOW:
        message = f"{slowness:.1f} times as slow as the target: write it at its pace, do not draw."
        findings.append(Finding("forgery_slow", message, Severity.NOTE))
    return findings


@memoized
def _breaks(signature: Signature) -> int:
    """How often the pen leaves the tablet or stands still on it."""
    speed = signature.speed
    halted = signature.contact & (speed < _HALT_SPEED * speed[signature.contact].mean())
    lifts = sum(b.start - a.stop > _DROPOUT_POINTS for a, b in pairwise(signature.strokes))
    return lifts + sum(stop - start >= _HALT_POINTS for start, stop in runs(halted))
