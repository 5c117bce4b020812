"""The checks of a take that is no signature, such as initials or a spiral, and its pause limit.

Nothing is known of what it should look like, so it is compared with nothing.
"""

from sigcap.capture.samples import Capture
from sigcap.engine.checks.inked_path import inked_path
from sigcap.engine.checks.technical import check_pen_data
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.findings import Finding, Severity
from sigcap.phrases import phrase
from sigcap.signature import Signature

_PAUSE_MARGIN = 2.0  # Over the longest pause so far.
_LONGEST_LEARNT_WAIT_S = 10.0

# What rules out a signature may be just what a task asks for: an initial I is a quick line.
_FLAW_FINDINGS = {
    Flaw.DOT: Finding(
        Flaw.DOT.value, phrase("The take is only a dot: write it again."), Severity.FAULT
    ),
    Flaw.TOO_SHORT: Finding(
        Flaw.TOO_SHORT.value,
        phrase("The take is very brief: if the pen slipped, redo it."),
        Severity.QUERY,
    ),
    Flaw.LINE: Finding(
        Flaw.LINE.value,
        phrase("The take is a straight line: if the pen slipped, redo it."),
        Severity.NOTE,
    ),
}


def check_task(capture: Capture) -> list[Finding]:
    """The technical checks, for a task's take."""
    flaw = why_unusable(capture.signature)
    findings = [_FLAW_FINDINGS[flaw]] if flaw in _FLAW_FINDINGS else []
    return findings if flaw is Flaw.DOT else findings + check_pen_data(capture)


def task_pause_limit(so_far: Signature, least_s: float) -> float:
    """The seconds that the pen may now stay up. Whoever has paused for long gets longer."""
    learnt_s = _PAUSE_MARGIN * inked_path(so_far).longest_pause_s
    return max(least_s, min(learnt_s, _LONGEST_LEARNT_WAIT_S))
