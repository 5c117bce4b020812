"""The pen's one gesture: tap, then press and hold on the same spot.

Real writers often land with a bounce and then rest, for seconds if they are forging. So contacts
that follow one another faster than a hand can tap count as one touch. And a writer who hesitates
grazes the tablet or leans on it by degrees, so the tap must be firm and the hold is timed from when
its pressure has settled.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sigcap.capture.strokes import Box, Stroke

BOUNCE_S = 0.07  # A shorter lift is the tip bouncing.
MAX_GAP_S = 0.7  # Between the tap and the press.

_QUIET_S = 0.25  # In the air before the tap.
_MIN_TAP_S, _MAX_TAP_S = 0.03, 0.5
_SAME_SPOT_TAPS = 3
_MAX_DRIFT_TAPS = 1.5  # Of a hand that means to hold still.
_MIN_PRESSURE_SHARE = 0.4  # Of the tap's. A pen that was dropped lands hard, and lies lightly.
_FIRM_SHARE = 0.75  # Of the hold's pressure: a stroke with less is a bounce before it.
_MIN_TAP_SHARE = 0.25  # Of the hold's pressure.


@dataclass(frozen=True, slots=True)
class Hold:
    """The second half of a gesture, under way."""

    tap_index: int  # Of the gesture's first stroke.
    start_s: float
    is_firm: bool


def ends_with_tap(strokes: Sequence[Stroke], tap_size: float) -> bool:
    """Whether the last touch, which has ended, could be the first half of a gesture."""
    first = _touch_start(strokes, len(strokes))
    tap = strokes[first:]
    seconds = tap[-1].end_s - tap[0].start_s
    can_bounce = any(stroke.peak_pressure for stroke in tap)  # A mouse's click may take no time.
    return (
        (seconds >= _MIN_TAP_S or not can_bounce)
        and seconds <= _MAX_TAP_S
        and _box(tap).size <= _MAX_DRIFT_TAPS * tap_size
        and (first == 0 or tap[0].start_s - strokes[first - 1].end_s >= _QUIET_S)
    )


def find_hold(strokes: Sequence[Stroke], tap_size: float) -> Hold | None:
    """The hold that the last touch is, if it has kept still on the spot of a tap."""
    if strokes[-1].box.size > _MAX_DRIFT_TAPS * tap_size:  # Writing: this is asked at each sample.
        return None
    first = _touch_start(strokes, len(strokes))
    before, press = strokes[:first], strokes[first:]
    if not before or _box(press).size > _MAX_DRIFT_TAPS * tap_size:
        return None
    if press[0].start_s - before[-1].end_s > MAX_GAP_S or not ends_with_tap(before, tap_size):
        return None
    tap_index = _touch_start(strokes, first)
    tap = before[tap_index:]
    if _box(tap).distance_to(press[-1].origin) > _SAME_SPOT_TAPS * tap_size:
        return None
    tapped, pressed = (max(stroke.peak_pressure for stroke in touch) for touch in (tap, press))
    if tapped < _MIN_TAP_SHARE * pressed:
        return None
    firm = next(stroke for stroke in press if stroke.peak_pressure >= _FIRM_SHARE * pressed)
    return Hold(tap_index, firm.settled_s, press[-1].pressure >= _MIN_PRESSURE_SHARE * tapped)


def _touch_start(strokes: Sequence[Stroke], stop: int) -> int:
    """The index of the first stroke of the touch that ends just before index `stop`."""
    first = stop - 1
    while first > 0 and strokes[first].start_s - strokes[first - 1].end_s < BOUNCE_S:
        first -= 1
    return first


def _box(strokes: Sequence[Stroke]) -> Box:
    return Box.around([stroke.box for stroke in strokes])
