"""The strokes of a take that is being written, and which dots among them are stray taps.

Distances are in pixels, or in *taps*: multiples of the largest stroke that is still a dot.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import hypot
from typing import NamedTuple

from sigcap.capture.samples import Sample

LONE_DOT_S = 5.0  # How long a dot waits for a stroke to follow it.
BRIEF_PAUSE_S = 0.4  # After a dot, for the stroke that it was the start of.

_LAST_DOT_PAUSE_S = 0.8
_FALSE_START_S = 3.0  # A writer may touch the place where the stroke will begin, and look again.
_FALSE_START_TAPS = 2.5
_NEAR_SHARE = 0.75  # Of the diagonal of the ink's bounding box.
_NEAR_TAPS = 8
_PRESSURE_RISE = 1.3


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def at(cls, x: float, y: float) -> "Box":
        return cls(x, y, x, y)

    @classmethod
    def around(cls, boxes: Sequence["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def size(self) -> float:
        return hypot(self.right - self.left, self.bottom - self.top)

    def distance_to(self, other: "Box") -> float:
        across = max(self.left - other.right, other.left - self.right, 0)
        return hypot(across, max(self.top - other.bottom, other.top - self.bottom, 0))


@dataclass(slots=True)
class Stroke:
    """A run of samples in contact. `first` and `last` are their indices in the recorder."""

    first: int
    last: int
    start_s: float
    end_s: float
    origin: Box
    box: Box
    pressure: float = 0.0  # The latest.
    peak_pressure: float = 0.0
    settled_s: float = 0.0  # When the pressure last rose by much.
    _settled_pressure: float = -1.0
    stray: bool = False  # A dot that is no part of the take, unless a stroke follows it.
    _recent: list[Sample] = field(default_factory=list)

    def grow(self, index: int, sample: Sample, seconds: float) -> None:
        self.last, self.end_s, self.pressure = index, seconds, sample.pressure
        self.peak_pressure = max(self.peak_pressure, sample.pressure)
        if sample.pressure > _PRESSURE_RISE * self._settled_pressure:
            self.settled_s, self._settled_pressure = seconds, sample.pressure
        # The median of three samples, so that a wild one cannot make a stroke of a tap.
        recent = self._recent = [*self._recent[-2:], sample]
        middle = len(recent) // 2
        x, y = sorted([s.x for s in recent])[middle], sorted([s.y for s in recent])[middle]
        left, top, right, bottom = self.box
        if index - self.first <= 2:
            self.origin = self.box = Box.at(x, y)
        elif not (left <= x <= right and top <= y <= bottom):
            self.box = Box(min(left, x), min(top, y), max(right, x), max(bottom, y))


def is_near(place: Box, ink: Sequence[Stroke], tap_size: float) -> bool:
    """Whether something written at `place` could be part of the same signature as `ink`."""
    box = Box.around([stroke.box for stroke in ink])
    return box.distance_to(place) <= max(_NEAR_SHARE * box.size, _NEAR_TAPS * tap_size)


def usual_dot_pause_s(ink: Sequence[Stroke]) -> float:
    """The longest pause before a final dot, going by this writer's pace alone."""
    return max(_LAST_DOT_PAUSE_S, 2 * _longest_pause_s(ink))


def without_stray_taps(strokes: Sequence[Stroke], tap_size: float) -> Sequence[Stroke]:
    """The strokes from the first that belongs to the take to the last. Empty for dots alone."""
    not_dots = [index for index, stroke in enumerate(strokes) if stroke.box.size > tap_size]
    if not not_dots:
        return []
    first = not_dots[0]
    last = max(i for i, stroke in enumerate(strokes) if i == not_dots[-1] or not stroke.stray)
    body = strokes[first : last + 1]
    usual_pause_s = max(BRIEF_PAUSE_S, _longest_pause_s(body))
    while first > 0 and not (dot := strokes[first - 1]).stray:
        following = strokes[first]
        pause_s = following.start_s - dot.end_s
        is_on_the_spot = dot.box.distance_to(following.origin) <= _FALSE_START_TAPS * tap_size
        is_false_start = is_on_the_spot and pause_s < _FALSE_START_S
        if not (is_false_start or (pause_s < usual_pause_s and is_near(dot.box, body, tap_size))):
            break
        first -= 1
    return strokes[first : last + 1]


def _longest_pause_s(strokes: Sequence[Stroke]) -> float:
    return max((after.start_s - before.end_s for before, after in pairwise(strokes)), default=0.0)
