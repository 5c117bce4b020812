"""Cut a stream of pen samples into takes.

A take starts with the first stroke that is larger than a dot. It ends once the pen has stayed up
for its *limit*: the end delay, or what a judge says after looking at the take so far.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import hypot

import numpy as np

from sigcap.capture import gesture
from sigcap.capture.live_clock import LiveClock, Timed
from sigcap.capture.samples import SAMPLE, Sample, Samples
from sigcap.capture.strokes import (
    BRIEF_PAUSE_S,
    LONE_DOT_S,
    Box,
    Stroke,
    is_near,
    usual_dot_pause_s,
    without_stray_taps,
)
from sigcap.signature import Signature

# Is given the take so far, and calls back, at once or later, with the limit in seconds.
PauseJudge = Callable[[Signature, Callable[[float], None]], None]

END_DELAY_S = 2.0
MAX_TAKE_S = 150.0
GESTURE_HOLD_S = 1.0

_ASK_AFTER_S = 0.2  # Most lifts are shorter, and cost nothing.
_SHOW_WAIT_AFTER_S = 0.3
_CLOSING_S = 0.4  # The last part of a wait. By then even the shortest has all its hover.
_UNPLUGGED_AFTER_S = 5.0  # Added to the end delay when the samples stop in mid-stroke.
_HOVER_MARGIN_S = 0.25  # Hover kept before and after the ink.
_MAX_IDLE_SAMPLES = 1024  # Hover buffered while no take is under way.

# A take that was judged unfinished is given a grace while the pen moves in the air over it.
_UNFINISHED_LIMIT_S = 2.0
_GRACE_S = 1.5
_MOVING_S = 1.0  # The pen has moved by more than a dot in this time.

# A pen that touches without moving. Forgers rest like this for up to 5 s.
_RESTING_S = 1.0
_LYING_S = 6.0
_ABANDONED_S = 15.0
_CHATTER_S = 0.15  # A pen that lies there may lose contact for this long.
_WAKING_TAPS = 4  # How far a parked pen must move to be writing again.


@dataclass(slots=True)
class _Wait:
    """The pause after the last stroke that belongs to the take."""

    since_s: float
    asked: bool = False
    closing: bool = False
    judged_s: float | None = None


class Recorder:
    """Call `add` with every sample and `poll` many times a second. Either may return a take.

    A stroke no larger than `tap_size` pixels is a dot, and dots alone do not make a take.
    `end_delay` is in seconds.

    `on_pause` is called once in each lift with the take so far, and a function to call with the
    limit. An answer that comes after the take has grown is ignored. `on_gesture` is called for each
    gesture, after any take that it ended has been returned. While it is None, none is looked for.

    `on_closing` is called once, shortly before the limit. Unless the pen lands again, the array
    that it is given is the very one that will be returned as the take.
    """

    def __init__(self, tap_size: float, end_delay: float = END_DELAY_S) -> None:
        self.tap_size = tap_size
        self.end_delay = end_delay
        self.on_pause: Callable[[Samples, Callable[[float], None]], None] | None = None
        self.on_closing: Callable[[Samples], None] | None = None
        self.on_gesture: Callable[[], None] | None = None
        self._samples: list[Sample] = []
        self._times: list[float] = []
        self._strokes: list[Stroke] = []
        self._cut: tuple[range, Samples] | None = None  # The array last made of `_samples`.
        self._started_s: float | None = None
        self._wait: _Wait | None = None
        self._touching = False
        self._seemed_over = False  # At the last poll, with no sample since.
        self._gesture_is_due = False
        self._skipping_stroke = False  # The take ended in mid-stroke, and the pen is still down.
        self._clock = LiveClock()
        self._moved: Timed | None = None  # When the pen last landed, lifted, or left a dot's reach.
        self._resting: Timed | None = None  # When it came to the spot that it touches.
        self._parked: list[Timed] | None = None  # Its spot, and its samples since it left that.

    @property
    def started(self) -> bool:
        """Whether a stroke has grown larger than a dot."""
        return self._started_s is not None

    @property
    def has_ink(self) -> bool:
        """True from the first touch, which may yet turn out to be a stray tap."""
        return bool(self._strokes)

    def is_busy(self, now_ns: int) -> bool:
        """Whether the pen is touching, or touched only a moment ago."""
        if not self._strokes:
            return False
        return now_ns - self._samples[self._strokes[-1].last].arrival_ns < BRIEF_PAUSE_S * 1e9

    def pen_is_lying(self, now_ns: int) -> bool:
        """Whether the pen has touched one spot for longer than a writer rests."""
        return self._rest_s(self._clock.now(now_ns)) >= _LYING_S

    def wait_left(self, now_ns: int) -> float | None:
        """The share of the limit that is left, or None unless the pen has paused in a take."""
        if self._wait is None or self._touching:
            return None
        waited_s = self._clock.now(now_ns) - self._wait.since_s - _SHOW_WAIT_AFTER_S
        if waited_s < 0:
            return None
        return max(0.0, 1 - waited_s / max(self._limit_s - _SHOW_WAIT_AFTER_S, 1e-3))

    def gesture_progress(self, now_ns: int) -> float | None:
        """How much of a gesture's hold has passed, from 0 to 1, or None if there is none."""
        if (hold := self._hold()) is None:
            return None
        return min(1.0, (self._clock.now(now_ns) - hold.start_s) / GESTURE_HOLD_S)

    def add(self, sample: Sample) -> Samples | None:
        """Record a sample. If it comes after the end of the current take, return that take."""
        self._seemed_over = False
        self._announce_gesture()
        return self._add_all(self._clock.add(sample))

    def poll(self, now_ns: int) -> Samples | None:
        """End the take and return it, if its time has run out without a sample.

        This must hold at two polls in a row, because after a stall the timer can fire before the
        queued samples are delivered.
        """
        self._announce_gesture()
        take = self._add_all(self._clock.flush_if_old(now_ns), ask=False)
        if take is not None or not self._strokes:
            return take
        now = self._clock.now(now_ns)
        self._announce_pause(now)
        hold = self._completed_hold(now)
        seemed_over_before = self._seemed_over
        self._seemed_over = hold is not None or self._is_over(now)
        if not (seemed_over_before and self._seemed_over):
            return None
        return self._end_with_gesture(hold) if hold else self._end(now)

    def lift(self) -> None:
        """End the stroke, when the pen has left the tablet's range without reporting a lift."""
        self._end_stroke()
        self._skipping_stroke = False
        self._parked = self._moved = self._resting = None

    def finish(self) -> Samples | None:
        """End the take now and return it, or None if none had started."""
        take = self._add_all(self._clock.flush(), ask=False)
        if self._clock.latest and self._rest_s(self._clock.latest[1]) >= _LYING_S:
            return self.abandon()
        if self.started:
            take = self.so_far()
        self.discard()
        return take

    def abandon(self) -> Samples | None:
        """End a take whose pen was put down, and return it without the time that the pen lay."""
        if self._resting:
            strokes, rest_began_s = self._strokes, self._resting[1]
            while strokes and strokes[-1].start_s >= rest_began_s and self._is_dot(strokes[-1]):
                strokes.pop()
            if strokes and strokes[-1].end_s - rest_began_s >= _RESTING_S:
                strokes[-1].last = bisect_right(self._times, rest_began_s + _HOVER_MARGIN_S) - 1
        return self._park()

    def discard(self) -> None:
        """Drop the take, and ignore the rest of any stroke that is under way."""
        self._skipping_stroke |= self._touching
        self._samples, self._times, self._strokes = [], [], []
        self._started_s = self._wait = self._cut = None
        self._touching = self._seemed_over = False

    def change_pen(self) -> None:
        """Drop the take, and forget all about the pen that wrote it."""
        self.discard()
        self.lift()
        self._clock = LiveClock()

    def so_far(self) -> Samples:
        """The samples of the take, without stray taps and with a little hover at each end."""
        return self._samples_of(self._kept() if self.started else self._strokes)

    def _add_all(self, timed: list[Timed], *, ask: bool = True) -> Samples | None:
        take = None
        for sample, now in timed:
            ended = self._add(sample, now)
            take = take if ended is None else ended
        if timed and ask:
            self._announce_pause(timed[-1][1])
        return take

    def _add(self, sample: Sample, now: float) -> Samples | None:
        if sample.entered:
            self.lift()
        take = self._end(now) if self._strokes and self._is_over(now) else None
        self._note_movement(sample, now)
        self._skipping_stroke &= sample.contact
        if not self._skipping_stroke:
            for timed in self._unless_parked(sample, now):
                self._append(*timed)
        hold = self._completed_hold(now)
        return self._end_with_gesture(hold) if hold else take

    def _note_movement(self, sample: Sample, now: float) -> None:
        before, moved_s = self._moved or (None, now)
        if before and not before.contact and now - moved_s >= gesture.BOUNCE_S:
            self._parked = None  # It was picked up.
        if not self._rest_s(now):
            self._resting = None
        if sample.contact and (
            not self._resting or _distance(self._resting[0], sample) > self.tap_size
        ):
            self._resting = sample, now
        if (
            not before
            or before.contact != sample.contact
            or _distance(before, sample) > self.tap_size
        ):
            self._moved = sample, now

    def _append(self, sample: Sample, now: float) -> None:
        if sample.contact:
            self._extend_stroke(sample, now)
        elif self._touching:
            self._strokes[-1].end_s = now  # A mouse sends nothing while it is held still.
            self._end_stroke()
        elif not self._strokes and len(self._samples) > _MAX_IDLE_SAMPLES:
            del self._samples[: _MAX_IDLE_SAMPLES // 2], self._times[: _MAX_IDLE_SAMPLES // 2]
        self._samples.append(sample)
        self._times.append(now)

    def _extend_stroke(self, sample: Sample, now: float) -> None:
        index = len(self._samples)
        if not self._touching:
            place = Box.at(sample.x, sample.y)
            self._strokes.append(Stroke(index, index, now, now, place, place))
            self._touching = True
        stroke = self._strokes[-1]
        stroke.grow(index, sample, now)
        if not self._is_dot(stroke):
            self._wait = None
            if self._started_s is None:
                self._started_s = stroke.start_s

    def _end_stroke(self) -> None:
        """Start the wait anew, unless the stroke was a stray tap."""
        if not self._touching:
            return
        self._touching, stroke = False, self._strokes[-1]
        stroke.stray = self._is_dot(stroke) and self._is_stray(stroke)
        if self.started and not stroke.stray:
            self._wait = _Wait(stroke.end_s)

    def _is_dot(self, stroke: Stroke) -> bool:
        return stroke.box.size <= self.tap_size

    def _is_stray(self, dot: Stroke) -> bool:
        if dot.end_s - dot.start_s >= _LYING_S:
            return True
        if self._wait is None:
            return False
        ink = without_stray_taps(self._strokes[:-1], self.tap_size)
        if not ink:  # A new calibration has made dots larger.
            return False
        in_time = self._is_judged or dot.start_s - self._wait.since_s < usual_dot_pause_s(ink)
        return not (in_time and is_near(dot.box, ink, self.tap_size))

    def _kept(self) -> Sequence[Stroke]:
        return without_stray_taps(self._strokes, self.tap_size)

    def _samples_of(self, strokes: Sequence[Stroke]) -> Samples:
        if not strokes:
            return np.empty(0, SAMPLE)
        samples, times, first, last = self._samples, self._times, strokes[0].first, strokes[-1].last
        earliest = bisect_left(times, times[first] - _HOVER_MARGIN_S - 1e-6)
        # The sample that reports the lift is kept however late it comes.
        latest = max(bisect_right(times, times[last] + _HOVER_MARGIN_S + 1e-6) - 1, last + 1)
        while first > earliest and not samples[first - 1].contact:
            first -= 1
        while last < min(latest, len(samples) - 1) and not samples[last + 1].contact:
            last += 1
        wanted = range(first, last + 1)
        if self._cut is None or self._cut[0] != wanted:
            self._cut = wanted, np.array(samples[first : last + 1], SAMPLE)
        return self._cut[1]

    @property
    def _limit_s(self) -> float:
        judged_s = self._wait.judged_s if self._wait else None
        return self.end_delay if judged_s is None else judged_s

    @property
    def _is_judged(self) -> bool:
        """A judge that has nothing to judge by answers with the end delay."""
        return self._limit_s != self.end_delay

    def _announce_pause(self, now: float) -> None:
        wait = self._wait
        if wait is None or self._touching:
            return
        waited_s = now - wait.since_s
        if self.on_pause and not wait.asked and waited_s >= _ASK_AFTER_S:
            wait.asked = True
            self.on_pause(self.so_far(), lambda seconds: setattr(wait, "judged_s", seconds))
        if self.on_closing and not wait.closing and 0 < self._limit_s - waited_s <= _CLOSING_S:
            wait.closing = True
            self.on_closing(self.so_far())

    def _is_over(self, now: float) -> bool:
        if self._started_s is not None and now - self._started_s >= MAX_TAKE_S:
            return True
        last = self._strokes[-1]
        up_s = now - last.end_s
        if self._touching:
            return up_s >= self.end_delay + _UNPLUGGED_AFTER_S or self._rest_s(now) >= _ABANDONED_S
        if self._wait is None:
            return up_s >= LONE_DOT_S
        overdue_s = now - self._wait.since_s - self._limit_s
        if overdue_s < 0 or (last.stray and up_s < BRIEF_PAUSE_S):
            return False
        may_be_gesture = self.on_gesture is not None and up_s <= gesture.MAX_GAP_S
        if may_be_gesture and gesture.ends_with_tap(self._strokes, self.tap_size):
            return False
        return not (overdue_s < _GRACE_S and self._may_land_again(now))

    def _may_land_again(self, now: float) -> bool:
        if not self._is_judged or self._limit_s < _UNFINISHED_LIMIT_S or self._moved is None:
            return False
        sample, moved_s = self._moved
        place = Box.at(sample.x, sample.y)
        return now - moved_s < _MOVING_S and is_near(place, self._strokes, self.tap_size)

    def _rest_s(self, now: float) -> float:
        """For how long the pen has touched one spot."""
        if not (self._resting and self._moved):
            return 0.0
        is_down = self._moved[0].contact or now - self._moved[1] < _CHATTER_S
        return now - self._resting[1] if is_down else 0.0

    def _end(self, now: float) -> Samples | None:
        """End the take because its time has run out."""
        if self._touching and now - self._strokes[-1].end_s >= _UNPLUGGED_AFTER_S:
            return self._park()
        if self._rest_s(now) >= _LYING_S:
            return self.abandon()
        take = self.so_far() if self.started else None
        self.discard()
        return take

    def _hold(self) -> gesture.Hold | None:
        if self.on_gesture is None or not self._touching:
            return None
        return gesture.find_hold(self._strokes, self.tap_size)

    def _completed_hold(self, now: float) -> gesture.Hold | None:
        hold = self._hold()
        return hold if hold and hold.is_firm and now - hold.start_s >= GESTURE_HOLD_S else None

    def _end_with_gesture(self, hold: gesture.Hold) -> Samples | None:
        del self._strokes[hold.tap_index :]
        take = self._park()
        self._gesture_is_due = True
        if take is None:
            self._announce_gesture()
        return take

    def _announce_gesture(self) -> None:
        is_due, self._gesture_is_due = self._gesture_is_due, False
        if is_due and self.on_gesture:
            self.on_gesture()

    def _park(self) -> Samples | None:
        """End the take with the pen at rest on the tablet. It makes no ink until it moves on."""
        kept = self._kept()
        take = self._samples_of(kept) if kept else None
        resting = [(self._samples[-1], self._times[-1])] if self._touching else None
        self._touching = False
        self.discard()
        self._parked = resting
        return take

    def _unless_parked(self, sample: Sample, now: float) -> list[Timed]:
        """The samples to record. A parked pen that writes on gives all since it left its spot."""
        if self._parked is None or not sample.contact:
            return [(sample, now)]
        (spot, _), *since = self._parked
        distance = _distance(spot, sample)
        if distance > _WAKING_TAPS * self.tap_size:
            self._parked = None
            return [*since, (sample, now)]
        if distance < self.tap_size / 3 or self._rest_s(now) >= _RESTING_S:
            del self._parked[1:]
        self._parked.append((sample, now))
        return []


def _distance(one: Sample, other: Sample) -> float:
    return hypot(one.x - other.x, one.y - other.y)
