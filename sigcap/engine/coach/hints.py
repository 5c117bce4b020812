"""Choose the deviation that a trainee should hear of, and word it as one sentence."""

import cmath
import math
from collections.abc import Iterable

from sigcap.corpus import ForgeryKind
from sigcap.engine.coach.deviations import MAJOR_Z_SCORE, Deviation, Topic
from sigcap.engine.coach.ink import Segments

_DIRECTIONS = (
    "too far right",
    "too high and too far right",
    "too high",
    "too high and too far left",
    "too far left",
    "too low and too far left",
    "too low",
    "too low and too far right",
)
_TIMING = Topic.PACE, Topic.PAUSE
_UNSEEN_IN_A_STILL = *_TIMING, Topic.PRESSURE, Topic.CONTRAST, Topic.GRIP
_SET_BY_TRACING = Topic.SIZE, Topic.WIDTH, Topic.HEIGHT, Topic.SLANT, Topic.RISE


def most_pressing(deviations: Iterable[Deviation], stage: ForgeryKind | None) -> Deviation:
    """The largest major fault of the whole, or else the largest of all, that the stage allows."""
    return max(
        (each for each in deviations if _is_allowed(each, stage)),
        key=lambda each: (each.is_overall and each.z_score >= MAJOR_Z_SCORE, each.z_score),
    )


def _is_allowed(deviation: Deviation, stage: ForgeryKind | None) -> bool:
    if stage is ForgeryKind.STILL:
        # The stage asks for a natural pace, and that needs no knowledge of the target's rhythm.
        is_slow = deviation.is_overall and deviation.topic in _TIMING and deviation.amount.real > 0
        return is_slow or deviation.topic not in _UNSEEN_IN_A_STILL
    return stage is not ForgeryKind.TRACED or deviation.topic not in _SET_BY_TRACING


def hint_text(deviation: Deviation, segments: Segments, radius_mm: float | None) -> str:
    """The hint. `radius_mm` is the target's RMS radius, or None unless both sizes are known."""
    start, stop, amount = deviation.start, deviation.stop, deviation.amount
    part, where, *_ = segments.describe(start, stop)
    if deviation.is_overall:
        part, where = "the whole signature", "throughout"
    next_stroke = segments.stroke_after_lift((start + stop) // 2)
    ratio, seconds = math.exp(min(amount.real, 10)), f"{abs(amount):.1f} s"
    degrees = f"{math.degrees(abs(amount)):.0f}°"
    direction = _DIRECTIONS[round(cmath.phase(amount) / math.pi * 4)]
    distance = f", by {abs(amount) * radius_mm:.1f} mm" if radius_mm else ""
    if deviation.is_overall and deviation.topic is Topic.PAUSE:
        slow = _excess_phrase(ratio, "slow")
        return f"You are {slow}, mostly with the pen in the air: go on without pausing."
    too_much = {
        Topic.PACE: f"You are {_excess_phrase(ratio, 'slow')} {where}: speed up.",
        Topic.PAUSE: f"You wait {seconds} too long before {next_stroke}.",
        Topic.LIFT: f"Keep the pen on the paper {where}: the target does not lift it there.",
        Topic.SIZE: f"You make {part} {_excess_phrase(ratio, 'large')}.",
        Topic.WIDTH: f"Your signature is {_excess_phrase(ratio, 'wide')}.",
        Topic.HEIGHT: f"Your signature is {_excess_phrase(ratio, 'tall')}.",
        Topic.SLANT: f"Your writing leans {degrees} too far to the right.",
        Topic.RISE: f"Your baseline runs {degrees} too far uphill.",
        Topic.GRIP: f"Hold the pen {degrees} flatter.",
        Topic.PRESSURE: f"Press more lightly {where}.",
        Topic.CONTRAST: f"Your pressure varies too much {where}: keep it steadier.",
    }
    too_little = {
        Topic.PACE: f"You are {_excess_phrase(1 / ratio, 'fast')} {where}: take more time.",
        Topic.PAUSE: f"Wait {seconds} longer before {next_stroke}.",
        Topic.LIFT: f"Lift the pen before {next_stroke}.",
        Topic.SIZE: f"You make {part} {_percent(1 - ratio)} too small.",
        Topic.WIDTH: f"Your signature is {_percent(1 - ratio)} too narrow.",
        Topic.HEIGHT: f"Your signature is {_percent(1 - ratio)} too flat.",
        Topic.SLANT: f"Your writing leans {degrees} too far to the left.",
        Topic.RISE: f"Your baseline runs {degrees} too far downhill.",
        Topic.GRIP: f"Hold the pen {degrees} more upright.",
        Topic.PRESSURE: f"Press harder {where}.",
        Topic.CONTRAST: f"Your pressure is too even {where}: let it rise and fall as you write.",
    }
    either_way = {
        Topic.UNLIKE: "Your writing does not follow the target's yet: look again at its strokes.",
        Topic.ENDING: f"You stop too soon, and leave out {part}.",
        Topic.PLACE: f"You put {part} {direction}{distance}.",
        Topic.FORM: f"Your shape differs {where}: look again at the target's curves.",
    }
    return (either_way | (too_much if amount.real > 0 else too_little))[deviation.topic]


def _excess_phrase(ratio: float, adjective: str) -> str:
    """Such as "40 % too slow", "twice as slow" or "3 times as slow", for a ratio above 1."""
    if ratio < 1.8:
        return f"{_percent(ratio - 1)} too {adjective}"
    return f"twice as {adjective}" if ratio < 2.5 else f"{ratio:.0f} times as {adjective}"


def _percent(share: float) -> str:
    return f"{max(5, 5 * round(share * 20))} %"
