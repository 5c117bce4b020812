"""Cut a stream of pen samples into takes.

A take starts with the first stroke that is larger than a dot, and ends once the pen has stayed up
for the end delay. A dot just before or after it is kept if it is close in time and place, and is
otherwise dropped as a stray tap.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import hypot

import numpy as np

from sigcap.capture.samples import SAMPLE, Sample, Samples
from sigcap.signature import Signature

PauseJudge = Callable[[Signature, Callable[[float], None]], None]

GESTURE_HOLD_S = 1.0
END_DELAY_S = 2.0
MAX_TAKE_S = 150.0
_UNPLUGGED_AFTER_S = 5.0  # Added to the end delay when the samples stop in mid-stroke.
_HOVER_MARGIN_S = 0.25  # Hover kept before and after the ink.
_MAX_IDLE_SAMPLES = 1024  # Hover buffered while no take is under way.

# When a dot belongs to the signature.
_FIRST_DOT_PAUSE_S = 0.4  # The longest pause after a leading dot.
_LAST_DOT_PAUSE_S = 0.8  # The longest before a final dot; or twice the take's longest pause.
_MAX_DOT_DISTANCE_SHARE = 0.75  # From the signature's bounding box, as a share of its diagonal.


@dataclass(slots=True)
class _StrokeBounds:
    """The indices of a stroke's first and last samples, and its bounding box in pixels."""

    first: int
    last: int
    left: float
    top: float
    right: float
    bottom: float

    def grow(self, index: int, x: float, y: float) -> None:
        self.last = index
        self.left, self.right = min(self.left, x), max(self.right, x)
        self.top, self.bottom = min(self.top, y), max(self.bottom, y)

    @property
    def size(self) -> float:
        return hypot(self.right - self.left, self.bottom - self.top)


class Recorder:
    """Call `add` with every sample and `poll` a few times a second. Either may return a take.

    Pauses are measured by the samples' timestamps, so a take ends in the same place however late
    its samples are delivered. A stroke no larger than `tap_size` pixels is a dot, and dots alone do
    not make a take. `end_delay` is in seconds.
    """

    def __init__(self, tap_size: float, end_delay: float = END_DELAY_S) -> None:
        self.tap_size = tap_size
        self.end_delay = end_delay
        self.on_pause: Callable[[Samples, Callable[[float], None]], None] | None = None
        self.on_gesture: Callable[[], None] | None = None
        self._asked_after = -1  # The stroke's last sample.
        self._judged_s: float | None = None
        self._samples: list[Sample] = []
        self._strokes: list[_StrokeBounds] = []
        self.started = False  # Whether a stroke has grown larger than a dot.
        self._touching = False
        self._skipping_stroke = False  # The take ended in mid-stroke, and the pen is still down.
        self._seemed_over = False  # At the last poll, with no sample since.

    @property
    def has_ink(self) -> bool:
        """True from the first touch, which may yet turn out to be a stray tap."""
        return bool(self._strokes)

    def is_busy(self, now_ns: int) -> bool:
        """Whether the pen is touching, or touched only a moment ago."""
        if not self._strokes:
            return False
        return now_ns - self._samples[self._strokes[-1].last].arrival_ns < _FIRST_DOT_PAUSE_S * 1e9

    def add(self, sample: Sample) -> Samples | None:
        """Record a sample. If it comes after the end of the current take, return that take."""
        self._seemed_over = False
        if sample.entered:
            self.lift()
        take = self.finish() if self._strokes and self._is_over(sample, 0.0) else None
        if self._skipping_stroke and sample.contact:
            return take
        if sample.contact:
            self._extend_stroke(sample)
        elif not self._strokes and len(self._samples) > _MAX_IDLE_SAMPLES:
            del self._samples[: _MAX_IDLE_SAMPLES // 2]
        self._samples.append(sample)
        self._touching, self._skipping_stroke = sample.contact, False
        self._ask_judge(0.0)
        return take

    def poll(self, now_ns: int) -> Samples | None:
        """End the take and return it, if no sample has touched for long enough.

        This must hold at two polls in a row, because after a stall the timer can fire before the
        queued samples are delivered.
        """
        if not self._strokes:
            return None
        latest = self._samples[-1]
        self._ask_judge((now_ns - latest.arrival_ns) / 1e9)
        seemed_over_before = self._seemed_over
        self._seemed_over = self._is_over(latest, (now_ns - latest.arrival_ns) / 1e9)
        return self.finish() if seemed_over_before and self._seemed_over else None

    def lift(self) -> None:
        """End the stroke, when the pen has left the tablet's range without reporting a lift."""
        self._touching = self._skipping_stroke = False

    def finish(self) -> Samples | None:
        """End the take now and return it, or None if none had started."""
        take = self.so_far() if self.started else None
        self.discard()
        return take

    def discard(self) -> None:
        """Drop the take, and ignore the rest of any stroke that is under way."""
        self._skipping_stroke |= self._touching
        self._samples, self._strokes = [], []
        self.started = self._touching = self._seemed_over = False

    def so_far(self) -> Samples:
        """The samples of the take, without stray taps and with a little hover at each end."""
        strokes = self._without_stray_taps() if self.started else self._strokes
        if not strokes:
            return np.empty(0, SAMPLE)
        first, last = self._with_hover(strokes[0].first, -1), self._with_hover(strokes[-1].last, 1)
        return np.array(self._samples[first : last + 1], SAMPLE)

    def _ask_judge(self, silent_s: float) -> None:
        if not self.on_pause or not self.started or self._touching:
            return
        strokes, last = self._strokes, self._strokes[-1].last
        up_s = seconds_between(self._samples[last], self._samples[-1]) + silent_s
        if up_s < 0.2 or last == self._asked_after:
            return
        self._asked_after = last

        def answer(seconds: float) -> None:
            if self._strokes is strokes and strokes[-1].last == last:
                self._judged_s = seconds

        self.on_pause(self.so_far(), answer)

    def _extend_stroke(self, sample: Sample) -> None:
        self._asked_after, self._judged_s = -1, None
        index, x, y = len(self._samples), sample.x, sample.y
        if not self._touching:
            self._strokes.append(_StrokeBounds(index, index, x, y, x, y))
        self._strokes[-1].grow(index, x, y)
        self.started = self.started or self._strokes[-1].size > self.tap_size

    def _is_over(self, latest: Sample, silent_s: float) -> bool:
        """Whether the take has ended, `silent_s` seconds after the sample `latest`."""
        first, last = self._samples[self._strokes[0].first], self._samples[self._strokes[-1].last]
        max_pause_s = (self._judged_s or self.end_delay) + (
            _UNPLUGGED_AFTER_S if self._touching else 0
        )
        return (
            seconds_between(last, latest) + silent_s >= max_pause_s
            or seconds_between(first, latest) >= MAX_TAKE_S
        )

    def _without_stray_taps(self) -> list[_StrokeBounds]:
        strokes = self._strokes
        not_dots = [index for index, stroke in enumerate(strokes) if stroke.size > self.tap_size]
        first, last = not_dots[0], not_dots[-1]
        body = strokes[first : last + 1]
        left, right = min(stroke.left for stroke in body), max(stroke.right for stroke in body)
        top, bottom = min(stroke.top for stroke in body), max(stroke.bottom for stroke in body)
        max_distance = _MAX_DOT_DISTANCE_SHARE * hypot(right - left, bottom - top)

        def is_near(dot: _StrokeBounds) -> bool:
            across = max(left - dot.right, dot.left - right, 0)
            down = max(top - dot.bottom, dot.top - bottom, 0)
            return hypot(across, down) <= max_distance

        def pause_before(index: int) -> float:
            lifted, landed = strokes[index - 1].last, strokes[index].first
            return seconds_between(self._samples[lifted], self._samples[landed])

        while (
            first > 0 and is_near(strokes[first - 1]) and pause_before(first) < _FIRST_DOT_PAUSE_S
        ):
            first -= 1
        pauses = [pause_before(index + 1) for index in range(first, last)]
        max_pause_s = max(_LAST_DOT_PAUSE_S, 2 * max(pauses, default=0))
        while (
            last + 1 < len(strokes)
            and is_near(strokes[last + 1])
            and pause_before(last + 1) < max_pause_s
        ):
            last += 1
        return strokes[first : last + 1]

    def _with_hover(self, edge: int, direction: int) -> int:
        """The index of the last hover sample to keep, going from `edge` in `direction` (1 or -1).

        The sample that reports the lift is kept however late it comes.
        """
        samples, index = self._samples, edge
        while 0 <= index + direction < len(samples) and not samples[index + direction].contact:
            earlier, later = sorted((edge, index + direction))
            is_lift = (earlier, later) == (edge, edge + 1)
            if not is_lift and seconds_between(samples[earlier], samples[later]) > _HOVER_MARGIN_S:
                break
            index += direction
        return index


def seconds_between(earlier: Sample, later: Sample) -> float:
    """The time between two samples, by their stamps or, if those are unusable, by arrival."""
    # The difference is taken modulo 2**32, since the stamps wrap.
    stamped = ((later.stamp_ms - earlier.stamp_ms + 2**31) % 2**32 - 2**31) / 1000
    if stamped < -1 or earlier.stamp_ms == later.stamp_ms == 0:  # Set back, or never set.
        return (later.arrival_ns - earlier.arrival_ns) / 1e9
    return stamped
