"""Choose the deviation that a trainee should hear of, and word it as one sentence."""

import cmath
import math
from collections.abc import Iterable

from sigcap.corpus import ForgeryKind
from sigcap.engine.coach.deviations import MAJOR_Z_SCORE, Deviation, Topic
from sigcap.engine.coach.ink import Segments
from sigcap.phrases import phrase

_DIRECTIONS = (
    phrase("too far right"),
    phrase("too high and too far right"),
    phrase("too high"),
    phrase("too high and too far left"),
    phrase("too far left"),
    phrase("too low and too far left"),
    phrase("too low"),
    phrase("too low and too far right"),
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
        part, where = phrase("the whole signature"), phrase("throughout")
    stroke = segments.stroke_after_lift((start + stop) // 2)
    ratio, time, angle = math.exp(min(amount.real, 10)), abs(amount), math.degrees(abs(amount))
    slow, fast = _excess(ratio, phrase("slow")), _excess(1 / ratio, phrase("fast"))
    large, less = _excess(ratio, phrase("large")), _percent(1 - ratio)
    way = _DIRECTIONS[round(cmath.phase(amount) / math.pi * 4)]
    if radius_mm:
        way = phrase("{way}, by {distance:.1f} mm", way=way, distance=abs(amount) * radius_mm)
    if deviation.is_overall and deviation.topic is Topic.PAUSE:
        return phrase(
            "You are {slow}, mostly with the pen in the air: go on without pausing.", slow=slow
        )
    too_much = {
        Topic.PACE: phrase("You are {slow} {where}: speed up.", slow=slow, where=where),
        Topic.PAUSE: phrase(
            "You wait {time:.1f} s too long before {stroke}.", time=time, stroke=stroke
        ),
        Topic.LIFT: phrase(
            "Keep the pen on the paper {where}: the target does not lift it there.", where=where
        ),
        Topic.SIZE: phrase("You make {part} {large}.", part=part, large=large),
        Topic.WIDTH: phrase("Your signature is {excess}.", excess=_excess(ratio, phrase("wide"))),
        Topic.HEIGHT: phrase("Your signature is {excess}.", excess=_excess(ratio, phrase("tall"))),
        Topic.SLANT: phrase("Your writing leans {angle:.0f}° too far to the right.", angle=angle),
        Topic.RISE: phrase("Your baseline runs {angle:.0f}° too far uphill.", angle=angle),
        Topic.GRIP: phrase("Hold the pen {angle:.0f}° flatter.", angle=angle),
        Topic.PRESSURE: phrase("Press more lightly {where}.", where=where),
        Topic.CONTRAST: phrase(
            "Your pressure varies too much {where}: keep it steadier.", where=where
        ),
    }
    too_little = {
        Topic.PACE: phrase("You are {fast} {where}: take more time.", fast=fast, where=where),
        Topic.PAUSE: phrase("Wait {time:.1f} s longer before {stroke}.", time=time, stroke=stroke),
        Topic.LIFT: phrase("Lift the pen before {stroke}.", stroke=stroke),
        Topic.SIZE: phrase("You make {part} {percent} % too small.", part=part, percent=less),
        Topic.WIDTH: phrase("Your signature is {percent} % too narrow.", percent=less),
        Topic.HEIGHT: phrase("Your signature is {percent} % too flat.", percent=less),
        Topic.SLANT: phrase("Your writing leans {angle:.0f}° too far to the left.", angle=angle),
        Topic.RISE: phrase("Your baseline runs {angle:.0f}° too far downhill.", angle=angle),
        Topic.GRIP: phrase("Hold the pen {angle:.0f}° more upright.", angle=angle),
        Topic.PRESSURE: phrase("Press harder {where}.", where=where),
        Topic.CONTRAST: phrase(
            "Your pressure is too even {where}: let it rise and fall as you write.", where=where
        ),
    }
    either_way = {
        Topic.UNLIKE: phrase(
            "Your writing does not follow the target's yet: look again at its strokes."
        ),
        Topic.ENDING: phrase("You stop too soon, and leave out {part}.", part=part),
        Topic.PLACE: phrase("You put {part} {way}.", part=part, way=way),
        Topic.FORM: phrase(
            "Your shape differs {where}: look again at the target's curves.", where=where
        ),
    }
    return (either_way | (too_much if amount.real > 0 else too_little))[deviation.topic]


def _excess(ratio: float, adjective: str) -> str:
    """Such as "40 % too slow", "twice as slow" or "3 times as slow", for a ratio above 1."""
    if ratio < 1.8:
        return phrase(
            "{percent} % too {adjective}", percent=_percent(ratio - 1), adjective=adjective
        )
    if ratio < 2.5:
        return phrase("twice as {adjective}", adjective=adjective)
    return phrase("{ratio:.0f} times as {adjective}", ratio=ratio, adjective=adjective)


def _percent(share: float) -> int:
    return max(5, 5 * round(share * 20))
