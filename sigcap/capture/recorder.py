"""Cut a stream of pen samples into takes."""

from dataclasses import dataclass
from math import hypot

import numpy as np

from sigcap.capture.samples import SAMPLE, Sample, Samples

END_DELAY_S = 2.0
MAX_TAKE_S = 150.0
_SILENCE_S = 5.0  # A pen that reports nothing for so long in mid-stroke has been unplugged.
_MARGIN_S = 0.25  # Hover kept before and after the ink.
_TAP_PAUSE_S = 0.4  # A dot that opens a signature is followed sooner than this.
_LAST_DOT_PAUSE_S = 0.8  # One that ends it comes sooner, or within twice its longest pause.
_TAP_REACH = 0.75  # A dot of the signature lies within this share of its size from the rest.
_IDLE_SAMPLES = 1024


@dataclass(slots=True)
class _Stroke:
    """Its first and last sample, by index, and the box around it."""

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
    """Feed it every sample and poll it a few times a second; either may hand back a take.

    Pauses are measured by the samples' own clock, so a take ends in the same place however late
    they are delivered. Strokes no larger than `tap_size` pixels are dots, and dots alone are no
    take.
    """

    def __init__(self, tap_size: float, end_delay: float = END_DELAY_S) -> None:
        self.tap_size = tap_size
        self.end_delay = end_delay
        self._samples: list[Sample] = []
        self._strokes: list[_Stroke] = []
        self.started = False
        self._touching = False
        self._awaiting_lift = False
        self._overdue = False

    @property
    def has_ink(self) -> bool:
        """True from the first touch, which may yet turn out to be a stray tap."""
        return bool(self._strokes)

    def is_busy(self, now_ns: int) -> bool:
        """Whether someone is writing at this moment, or is between two strokes."""
        if not self._strokes:
            return False
        return now_ns - self._samples[self._strokes[-1].last].arrival_ns < _TAP_PAUSE_S * 1e9

    def add(self, sample: Sample) -> Samples | None:
        """Record a sample. If it shows the take to be over, return that take."""
        self._overdue = False
        if sample.entered:
            self.lift()
        take = self.finish() if self._strokes and self._is_over(sample, 0.0) else None
        if self._awaiting_lift and sample.contact:
            return take
        if sample.contact:
            self._extend_stroke(sample)
        elif not self._strokes and len(self._samples) > _IDLE_SAMPLES:
            del self._samples[: _IDLE_SAMPLES // 2]
        self._samples.append(sample)
        self._touching, self._awaiting_lift = sample.contact, False
        return take

    def poll(self, now_ns: int) -> Samples | None:
        """The take, if the pen has been away for long enough.

        It has to look so twice running, since after a stall the timer can come before the
        samples that were waiting.
        """
        if not self._strokes:
            return None
        latest = self._samples[-1]
        was_overdue = self._overdue
        self._overdue = self._is_over(latest, (now_ns - latest.arrival_ns) / 1e9)
        return self.finish() if was_overdue and self._overdue else None

    def lift(self) -> None:
        """The pen has left the tablet without a sample to say so."""
        self._touching = self._awaiting_lift = False

    def finish(self) -> Samples | None:
        """End the take now. None if there was none."""
        take = self.so_far() if self.started else None
        self.discard()
        return take

    def discard(self) -> None:
        """Forget the take, and the rest of any stroke that is under way."""
        self._awaiting_lift |= self._touching
        self._samples, self._strokes = [], []
        self.started = self._touching = self._overdue = False

    def so_far(self) -> Samples:
        """The samples of the take, without stray taps and with a little hover at each end."""
        strokes = self._without_stray_taps() if self.started else self._strokes
        if not strokes:
            return np.empty(0, SAMPLE)
        first, last = self._margin(strokes[0].first, -1), self._margin(strokes[-1].last, 1)
        return np.array(self._samples[first : last + 1], SAMPLE)

    def _extend_stroke(self, sample: Sample) -> None:
        index, x, y = len(self._samples), sample.x, sample.y
        if not self._touching:
            self._strokes.append(_Stroke(index, index, x, y, x, y))
        self._strokes[-1].grow(index, x, y)
        self.started = self.started or self._strokes[-1].size > self.tap_size

    def _is_over(self, latest: Sample, since: float) -> bool:
        first, last = self._samples[self._strokes[0].first], self._samples[self._strokes[-1].last]
        patience = self.end_delay + (_SILENCE_S if self._touching else 0)
        return (
            seconds_between(last, latest) + since >= patience
            or seconds_between(first, latest) >= MAX_TAKE_S
        )

    def _without_stray_taps(self) -> list[_Stroke]:
        strokes = self._strokes
        lines = [index for index, stroke in enumerate(strokes) if stroke.size > self.tap_size]
        first, last = lines[0], lines[-1]
        body = strokes[first : last + 1]
        left, right = min(s.left for s in body), max(s.right for s in body)
        top, bottom = min(s.top for s in body), max(s.bottom for s in body)

        def is_near(dot: _Stroke) -> bool:
            across = max(left - dot.right, dot.left - right, 0)
            down = max(top - dot.bottom, dot.top - bottom, 0)
            return hypot(across, down) <= _TAP_REACH * hypot(right - left, bottom - top)

        def pause_before(index: int) -> float:
            lifted, landed = strokes[index - 1].last, strokes[index].first
            return seconds_between(self._samples[lifted], self._samples[landed])

        while first > 0 and is_near(strokes[first - 1]) and pause_before(first) < _TAP_PAUSE_S:
            first -= 1
        patience = max([_LAST_DOT_PAUSE_S, *(2 * pause_before(i + 1) for i in range(first, last))])
        while (
            last + 1 < len(strokes)
            and is_near(strokes[last + 1])
            and pause_before(last + 1) < patience
        ):
            last += 1
        return strokes[first : last + 1]

    def _margin(self, edge: int, direction: int) -> int:
        """How far the kept hover reaches from the sample at `edge`. A lift is always kept."""
        samples, index = self._samples, edge
        while 0 <= index + direction < len(samples) and not samples[index + direction].contact:
            earlier, later = sorted((edge, index + direction))
            is_lift = (earlier, later) == (edge, edge + 1)
            if not is_lift and seconds_between(samples[earlier], samples[later]) > _MARGIN_S:
                break
            index += direction
        return index


def seconds_between(earlier: Sample, later: Sample) -> float:
    """By their stamps, unless the device gives none or its clock was set back."""
    stamped = ((later.stamp_ms - earlier.stamp_ms + 2**31) % 2**32 - 2**31) / 1000
    if stamped < -1 or earlier.stamp_ms == later.stamp_ms == 0:
        return (later.arrival_ns - earlier.arrival_ns) / 1e9
    return stamped
