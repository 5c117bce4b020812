"""Whether a forgery imitates the right signature, whole, once and fluently."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from sigcap.arrays import runs
from sigcap.engine.cache import memoized
from sigcap.engine.checks.identity import choose_references
from sigcap.engine.checks.outline import MUCH_CLOSER_RATIO, least_distance, outline
from sigcap.engine.checks.thresholds import Thresholds, builtin_thresholds
from sigcap.engine.checks.wholeness import CueWeights, Hypothesis, InkMatch, log_odds
from sigcap.engine.usable import Flaw, kept_points, why_unusable
from sigcap.findings import DOUBLED, FRAGMENT, Finding, Severity
from sigcap.phrases import phrase, times
from sigcap.signature import RATE_HZ, Signature

# Skilled forgers are slow, halting and inexact, and a note that most of them get says nothing.
# Each of these limits is passed by at most about 1 in 20 of NFI's forgeries.
_SLOW_RATIO = 8.0
_BREAKS_RATIO = 2.0  # To the most in any reference, with _SPARE_BREAKS added to both.
_SPARE_BREAKS = 2
_UNLIKE_MARGIN = 1.2  # Over the distance that best parts skilled forgeries from other names.

_RIVAL_MARGIN = 1.6  # Over the same: a poor imitation of the wrong name is still of that name.

_FRAGMENT_LOG_ODDS = -0.6  # Below 0, since a needless query costs less than a counted piece.
_FRAGMENT_TIME_RATIO = 0.5  # Of the target's contact time. No whole forgery is so quick.
_DOUBLED_LOG_ODDS = 1.0
_MIN_BREAK_POINTS = 2  # In the air. Light pressure can read 0 for one point.
_HALT_POINTS = RATE_HZ // 5
_HALT_SPEED_SHARE = 0.05  # Of the signature's mean speed.
_RIVAL_SIGNATURES = 3  # How many of the forger's, and of each other target's, are compared.

_OWN_SIGNATURE = Finding(
    "own_signature",
    phrase("This looks like the forger's own signature: redo it, imitating the target."),
    Severity.QUERY,
)
_WRONG_TARGET = Finding(
    "wrong_target",
    phrase("This looks like a different person's signature: point out the target, and redo it."),
    Severity.QUERY,
)
_FRAGMENT = Finding(
    FRAGMENT,
    phrase("This seems to be only part of the target's signature: if so, redo it in one go."),
    Severity.QUERY,
)
_DOUBLED = Finding(
    DOUBLED,
    phrase("The take seems to hold more than one attempt: redo it, and write it once, then wait."),
    Severity.QUERY,
)
_UNLIKE_TARGET = Finding(
    "unlike_target",
    phrase("This does not follow the target's strokes: study the target, and practise first."),
    Severity.NOTE,
)


def check_forgery(
    forgery: Signature,
    target: Sequence[Signature],
    own: Sequence[Signature] = (),
    others: Iterable[Sequence[Signature]] = (),
    thresholds: Thresholds | None = None,
) -> list[Finding]:
    """Check that a forgery imitates the right signature, whole and once, and is written fluently.

    Parameters
    ----------
    forgery : Signature
    target : sequence of Signature
        The target's genuine signatures.
    own : sequence of Signature, optional
        The forger's genuine signatures.
    others : iterable of sequences of Signature, optional
        The genuine signatures of each other target that the forger has seen.
    thresholds : Thresholds, optional
        By default, the shipped ones.

    Returns
    -------
    list of Finding
        One query (`own_signature`, `wrong_target`, `doubled` or `fragment`), or any of the notes
        `unlike_target`, `forgery_breaks` and `forgery_slow`. Empty if the target is unusable, or
        the forgery is a dot or too long.

    Examples
    --------
    >>> from sigcap.engine.checks import check_forgery
    >>> from sigcap.synthetic import SyntheticSigner
    >>> target, (*own, mistake) = SyntheticSigner(14).sign(5), SyntheticSigner(2).sign(4)
    >>> [finding.code for finding in check_forgery(mistake, target, own)]
    ['own_signature']
    """
    references = choose_references(target)
    flaw = why_unusable(forgery)
    if not references or flaw in (Flaw.DOT, Flaw.TOO_LONG):
        return []
    if flaw:
        return [_FRAGMENT]  # A line or a flick, which no usable target is.
    unlike_distance = (thresholds or builtin_thresholds()).unlike_outline
    forged_outline = outline(forgery)
    distance = least_distance(forged_outline, map(outline, references))
    match = InkMatch(forgery, references)
    partial_or_doubled = check_wholeness(match)
    # A piece is far from the whole target, so a rival must beat the target's parts too.
    nearest = min(distance, match.distance_to_parts) if partial_or_doubled else distance
    rival_limit = min(_RIVAL_MARGIN * unlike_distance, MUCH_CLOSER_RATIO * nearest)
    rivals = [(_OWN_SIGNATURE, own), *((_WRONG_TARGET, other) for other in others)]
    for finding, rival in rivals:
        if (
            least_distance(
                forged_outline, map(outline, choose_references(rival[:_RIVAL_SIGNATURES]))
            )
            < rival_limit
        ):
            return [finding]
    if partial_or_doubled:
        return partial_or_doubled
    findings = [_UNLIKE_TARGET] if distance > _UNLIKE_MARGIN * unlike_distance else []
    return findings + _check_fluency(forgery, references)


def check_wholeness(match: InkMatch, weights: CueWeights | None = None) -> list[Finding]:
    """The query `doubled` or `fragment`, if the forgery is more or less than one signature."""
    if log_odds(Hypothesis.DOUBLED, match.doubled_cues(), weights) > _DOUBLED_LOG_ODDS:
        return [_DOUBLED]
    odds = log_odds(Hypothesis.FRAGMENT, match.fragment_cues(), weights)
    is_fragment = odds > _FRAGMENT_LOG_ODDS or match.time_ratio < _FRAGMENT_TIME_RATIO
    return [_FRAGMENT] if is_fragment else []


def _check_fluency(forgery: Signature, references: Sequence[Signature]) -> list[Finding]:
    findings = []
    target_breaks = [_count_breaks(reference) for reference in references]
    breaks = _count_breaks(forgery)
    if breaks + _SPARE_BREAKS > _BREAKS_RATIO * (max(target_breaks) + _SPARE_BREAKS):
        message = _breaks_message(breaks, target_breaks)
        findings.append(Finding("forgery_breaks", message, Severity.NOTE))
    usual_length = median(int(kept_points(reference).sum()) for reference in references)
    if (slowness := len(forgery) / usual_length) > _SLOW_RATIO:
        message = phrase(
            "This took {ratio:.1f} times as long as the original:"
            " write it at the same pace, do not draw it.",
            ratio=slowness,
        )
        findings.append(Finding("forgery_slow", message, Severity.NOTE))
    return findings


def _breaks_message(breaks: int, target_breaks: Sequence[int]) -> str:
    if usual := round(median(target_breaks)):
        original = phrase("usually does so {times}", times=times(usual))
    else:
        original = phrase("seldom does") if any(target_breaks) else phrase("never does")
    return phrase(
        "The pen stopped or lifted {times}; in the original it {does}: practise until it flows.",
        times=times(breaks),
        does=original,
    )


@memoized
def _count_breaks(signature: Signature) -> int:
    """How often the pen leaves the tablet or stands still on it."""
    speed = signature.speed
    halted = signature.contact & (speed < _HALT_SPEED_SHARE * speed[signature.contact].mean())
    gaps = (after.start - before.stop for before, after in pairwise(signature.strokes))
    lifts = sum(gap >= _MIN_BREAK_POINTS for gap in gaps)
    return lifts + sum(stop - start >= _HALT_POINTS for start, stop in runs(halted))
