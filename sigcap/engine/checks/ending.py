"""Whether a take is over: how long to wait for more ink, and whether two pieces are one take.

`wholeness` gives the odds; the rules here turn them into seconds. See docs/end-of-take.md.
"""

import math
from collections.abc import Iterable, Sequence
from statistics import median

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.engine.checks.identity import choose_references
from sigcap.engine.checks.inked_path import inked_path
from sigcap.engine.checks.outline import MUCH_CLOSER_RATIO, least_distance, outline
from sigcap.engine.checks.wholeness import CueWeights, Hypothesis, InkMatch, log_odds
from sigcap.errors import SigcapError
from sigcap.signature import Signature

SHORTEST_WAIT_S = 0.7
LONGEST_WAIT_S = 45.0

# A wait grows geometrically from its first value to its second as the log odds of "unfinished" do.
# The second is generous, since a finished take hardly ever looks so unfinished.
_GENUINE_LOG_ODDS = (-2.5, 4.0)
_GENUINE_WAITS_S = (SHORTEST_WAIT_S, 4.0)
_FORGERY_LOG_ODDS = (-3.0, 7.0)
_FORGERY_WAITS_S = (1.3, 20.0)  # At a pace of 1.

_HABIT_MARGIN = 1.25  # Over the pause that a signer usually makes.
_UNGUIDED_MARGIN = 3.0  # Over a forger's longest pause, where there is no target to judge by.
_JOIN_LOG_ODDS = 0.5  # Above 0, since a wrong join spoils two takes and a missed one is queried.
_SPOILT_RATIO = 1.2  # Of the distance to the references. A real stroke hardly ever adds this.


@checks_arguments
def pause_limit(
    so_far: Signature,
    references: Iterable[Signature] = (),
    imitating: bool = False,
    *,
    default: float = 2.0,
) -> float:
    """The seconds that the pen may now stay up before the take ends.

    The wait is short if the ink looks like a whole reference, and long if it looks like the
    beginning of one. A forger gets longer, in step with their pace so far. Size, units, pressure
    and hover play no part.

    Parameters
    ----------
    so_far : Signature
        What has been written, up to the latest lift.
    references : iterable of Signature, optional
        The signer's genuine signatures. At most five usable ones are used.
    imitating : bool
        Whether the take is a forgery. The references are then its target's.
    default : float
        The wait where no reference is usable. A slow forger then gets longer.

    Returns
    -------
    float
        With references, from 0.7 to 4 s for a genuine take, and from 1.3 to 45 s for a forgery.

    Raises
    ------
    SigcapError
        If a signature is not one or has no ink, or `default` is not a positive number.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> *references, take = SyntheticSigner(1, duration=2).sign(6)
    >>> sigcap.pause_limit(take, references)
    0.7
    >>> first = take.strokes[0]
    >>> begun = sigcap.Signature.from_points(take.t[first], take.x[first], take.y[first])
    >>> sigcap.pause_limit(begun, references)
    4.0
    >>> sigcap.pause_limit(begun)
    2.0
    """
    references = list(references)
    if default <= 0:
        raise SigcapError(f"The default wait must be a positive number of seconds: {default!r}.")
    if chosen := choose_references(references):
        return wait_s(InkMatch(so_far, chosen), imitating)
    if not imitating:
        return float(default)
    path = inked_path(so_far)
    own_wait_s = max(_UNGUIDED_MARGIN * path.longest_pause_s, path.contact_s)
    return float(max(default, min(own_wait_s, LONGEST_WAIT_S)))


def wait_s(match: InkMatch, imitating: bool, weights: CueWeights | None = None) -> float:
    """`pause_limit` where there are references.

    A genuine take waits from 0.7 s, or the signer's habit if that is longer, to 4 s. The habit is
    1.25 times the median of the references' longest pauses.

    A forgery waits from 1.3 s * sqrt(pace) to 20 s * pace. The pace is the greatest of 1, the
    target's habit, the forger's longest pause in seconds, and the square root of how many times
    slower than the target they write.
    """
    cues = match.unfinished_cues(imitating)
    habit_s = _HABIT_MARGIN * median(each.longest_pause_s for each in match.references)
    if not imitating:
        odds = log_odds(Hypothesis.UNFINISHED_GENUINE, cues, weights)
        wait = max(_between(odds, _GENUINE_LOG_ODDS, _GENUINE_WAITS_S), habit_s)
        return round(min(wait, _GENUINE_WAITS_S[1]), 2)
    pace = max(1.0, math.sqrt(match.slowness), match.take.longest_pause_s, habit_s)
    finished_s, unfinished_s = _FORGERY_WAITS_S
    # A slow forger stops for longer in mid-signature than before a last touch.
    waits_s = finished_s * math.sqrt(pace), unfinished_s * pace
    odds = log_odds(Hypothesis.UNFINISHED_FORGERY, cues, weights)
    return round(min(_between(odds, _FORGERY_LOG_ODDS, waits_s), LONGEST_WAIT_S), 2)


def is_one_take(
    first: Signature,
    second: Signature,
    whole: Signature,
    references: Sequence[Signature],
    weights: CueWeights | None = None,
) -> bool:
    """Whether two pieces fit the references better together, as `whole`, than apart.

    The whole may still be only a beginning, so that a third piece can be joined to it in turn.
    """
    if not (chosen := choose_references(references)):
        return False
    match = InkMatch(whole, chosen)
    # Two takes of one signature are no pieces, whatever a stranger's reference makes of them.
    to_references = min(
        least_distance(outline(whole), map(outline, chosen)), match.distance_to_parts
    )
    if least_distance(outline(first), [outline(second)]) < MUCH_CLOSER_RATIO * to_references:
        return False
    pieces = InkMatch(first, chosen), InkMatch(second, chosen)
    # A slip of the pen, before or after a whole take, has all the other marks of a stroke of it.
    if max(map(match.times_as_far_as, pieces)) > _SPOILT_RATIO:
        return False
    return log_odds(Hypothesis.SPLIT, match.split_cues(*pieces), weights) > _JOIN_LOG_ODDS


def _between(odds: float, odds_range: tuple[float, float], waits_s: tuple[float, float]) -> float:
    return math.exp(np.interp(odds, odds_range, np.log(waits_s)))
