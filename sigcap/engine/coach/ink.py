"""A signature's ink, resampled by arc length instead of by time, and cut into segments.

The resampled points are called nodes. Aligning nodes pairs the same places however fast they were
written, so that timing can be compared afterwards, and it costs the same for a take of any length.
Positions are complex numbers, x + iy.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sigcap.arrays import Complexes, Floats, Ints, runs
from sigcap.engine.dtw import Series
from sigcap.errors import SigcapError
from sigcap.phrases import phrase
from sigcap.signature import RATE_HZ, Signature

NODES = 300

_EARLY_END_RATIO = 0.7  # A take ends early if its distance to a part is under this of the whole's.
_RESTING_STEP_SHARE = 0.03  # A resting pen advances by this share of its mean step, so dots count.
_FIT_ROUNDS = 5
_CHORD_NODES = NODES // 15

_PIECE_NODES = NODES / 16  # Strokes are cut into pieces of about this length.
_MIN_SEGMENT_NODES, _MAX_SEGMENT_NODES = 0.04 * NODES, 0.55 * NODES
_FIRST_STROKES = (
    phrase("the first stroke"),
    phrase("the second stroke"),
    phrase("the third stroke"),
    phrase("the fourth stroke"),
    phrase("the fifth stroke"),
    phrase("the sixth stroke"),
    phrase("the seventh stroke"),
    phrase("the eighth stroke"),
)


@dataclass(frozen=True, eq=False, slots=True)
class InkNodes:
    """The points in contact, resampled at NODES equal steps. Every array has shape (NODES,)."""

    position: Complexes
    node: Ints  # The index among the ink's own nodes, which warping repeats or skips.
    point: Floats  # The fractional index into the signature.
    contact_s: Floats  # Time spent on the paper so far.
    pressure: Floats | None
    joined: Complexes  # The positions with every stroke moved to start where the last one ended.
    heading: Complexes  # Unit vectors, shorter in a sharp turn.
    altitude: float | None  # The pen's median angle above the tablet, in degrees.

    @classmethod
    def of(cls, signature: Signature) -> Self:
        points = np.flatnonzero(signature.contact)
        position: Complexes = signature.x[points] + 1j * signature.y[points]
        in_stroke = np.diff(points) == 1
        steps = np.diff(position) * in_stroke
        lengths = np.abs(steps)
        if not lengths.any():
            raise SigcapError("The pen only touched the tablet and drew no line: write on it.")
        arc_length = np.r_[0, np.cumsum(lengths + _RESTING_STEP_SHARE * lengths.mean() * in_stroke)]
        grid = np.linspace(0, arc_length[-1], NODES)

        def resampled(values: Floats | Ints) -> Floats:
            return np.interp(grid, arc_length, values)

        line: Complexes = np.r_[0, np.cumsum(steps)]
        joined = np.interp(grid, arc_length, line)
        return cls(
            np.interp(grid, arc_length, position),
            np.arange(NODES),
            resampled(points),
            resampled(np.r_[0, np.cumsum(in_stroke)]) / RATE_HZ,
            None if signature.pressure is None else resampled(signature.pressure[points]),
            joined,
            np.asarray(np.gradient(joined, grid[1])),
            None if signature.altitude is None else float(np.median(signature.altitude[points])),
        )

    @property
    def air_s(self) -> Floats:
        """Time spent in the air so far."""
        return self.point / RATE_HZ - self.contact_s

    @property
    def lifts(self) -> int:
        return len(runs(np.diff(self.air_s) > 1e-6))

    def nodes_covered(self, shown_ink: "InkNodes", stops: Ints) -> int:
        """How many of the shown take's nodes this ink covers: all, or one of `stops`."""
        series = self._series(NODES)
        distances = np.array([series.distance(shown_ink._series(stop)) for stop in stops])
        is_clear = distances.min() < _EARLY_END_RATIO * series.distance(shown_ink._series(NODES))
        return int(stops[distances.argmin()]) if is_clear else NODES

    def warped_to(self, shown_ink: "InkNodes", stop: int = NODES) -> "InkNodes":
        """This ink at the nodes that DTW pairs with the shown take's; past `stop`, its end."""
        own_nodes, shown_nodes = self._series(NODES).path(shown_ink._series(stop))
        matched = np.bincount(shown_nodes, own_nodes) / np.bincount(shown_nodes)
        matched[[0, -1]] = 0, NODES - 1
        matched = np.interp(np.arange(NODES), np.linspace(0, stop - 1, NODES), matched)
        # Interpolating would put ink in the gaps between strokes.
        nearest = matched.round().astype(int)
        return InkNodes(
            self.position[nearest],
            nearest,
            self.point[nearest],
            self.contact_s[nearest],
            None if self.pressure is None else self.pressure[nearest],
            self.joined[nearest],
            self.heading[nearest],
            self.altitude,
        )

    def _series(self, stop: int) -> Series:
        """DTW features (position, heading, lifts) of the first `stop` nodes, resampled to NODES."""
        nodes = np.linspace(0, stop - 1, NODES).round().astype(int)
        outline, heading = normalised(self.position[nodes]), self.heading[nodes]
        lifts = np.diff(self.air_s[nodes], prepend=0) > 1e-6
        at_lift = np.convolve(lifts, [0.5, 1, 1, 0.5], "same")
        channels = outline.real, outline.imag, heading.real, heading.imag, at_lift
        return Series(np.column_stack(channels))


def normalised(positions: Complexes) -> Complexes:
    """Centred, and in units of their RMS radius."""
    outline: Complexes = (positions - positions.mean()) / (positions.std() or 1.0)
    return outline


def superimpose(
    positions: Complexes, target: Complexes, stop: int = NODES
) -> tuple[Complexes, Floats]:
    """Robust Procrustes fit: translate, scale and rotate `positions` onto `target`.

    Returns the fitted positions and each node's weight. Only the first `stop` nodes are fitted.
    Scale and angle come from short chords, which do not change when a whole stroke is moved, and
    nodes that fit badly are down-weighted, so one misplaced stroke does not shift the rest.
    """
    chords, target_chords = (
        path[_CHORD_NODES:stop] - path[: stop - _CHORD_NODES] for path in (positions, target)
    )
    weights = np.ones(len(chords))
    for _ in range(_FIT_ROUNDS):
        rotation = np.exp(1j * np.angle(weights @ (target_chords * chords.conj())))
        factor = rotation * (weights @ np.abs(target_chords)) / (weights @ np.abs(chords) + 1e-30)
        weights = _robust_weights(factor * chords - target_chords)
    weights = np.full(stop, 1 / stop)
    for _ in range(_FIT_ROUNDS):
        fitted: Complexes = factor * positions + weights @ (target - factor * positions)[:stop]
        weights = _robust_weights((fitted - target)[:stop])
    return fitted, np.pad(weights, (0, NODES - stop))


def _robust_weights(errors: Complexes) -> Floats:
    """Cauchy weights that sum to 1, scaled by the lower quartile of the squared errors."""
    squares = np.abs(errors) ** 2
    quartile = np.sort(squares)[len(squares) // 4]
    weights: Floats = 1 / (squares + quartile + 1e-4)
    weights /= weights.sum()
    return weights


class NamedSegment(NamedTuple):
    name: str  # Such as "the end of the last stroke" or "strokes 2 to 4".
    where: str  # The name with its preposition.
    start: int
    stop: int


class Segments:
    """Overlapping runs of nodes that a hint may be about: `start[i]` to `stop[i] - 1`.

    They begin and end at pen lifts, or at even cuts within a stroke. `share` is each one's
    share of the ink, and `early_ends` has the nodes at which an unfinished attempt may stop.
    """

    def __init__(self, signature: Signature, ink: InkNodes) -> None:
        stroke_starts = [stroke.start for stroke in signature.strokes]
        self._stroke_edges = np.r_[np.searchsorted(ink.point, stroke_starts), NODES]
        cuts = [
            np.linspace(start, stop, 1 + max(1, round((stop - start) / _PIECE_NODES)))
            for start, stop in zip(self._stroke_edges, self._stroke_edges[1:], strict=False)
        ]
        boundaries = np.unique(np.concatenate(cuts).round().astype(int))
        self.early_ends: Ints = boundaries[
            (boundaries >= 0.3 * NODES) & (boundaries <= NODES - _MIN_SEGMENT_NODES)
        ]
        lengths = boundaries - boundaries[:, None]
        first, last = np.nonzero((lengths >= _MIN_SEGMENT_NODES) & (lengths <= _MAX_SEGMENT_NODES))
        self.start, self.stop = boundaries[first], boundaries[last]
        self.share: Floats = (self.stop - self.start) / NODES

    def median(self, values: Floats) -> Floats:
        """The median over the short segments (last axis), which cover the ink about evenly."""
        median: Floats = np.median(values[..., self.share < 0.14], axis=-1, keepdims=True)
        return median

    def means(self, values: Floats) -> Floats:
        """The mean within each segment, of one value a node."""
        totals = np.r_[0, np.cumsum(values)]
        means: Floats = (totals[self.stop] - totals[self.start]) / (self.stop - self.start)
        return means

    def centroids(self, positions: Complexes) -> Complexes:
        return self.means(positions.real) + 1j * self.means(positions.imag)

    def stds(self, values: Floats) -> Floats:
        """The standard deviation within each segment."""
        return np.sqrt(np.maximum(self.means(values**2) - self.means(values) ** 2, 0))

    def describe(self, start: int, stop: int) -> NamedSegment:
        """Name a run of nodes, and fit its ends to the name: whole strokes, or part of one."""
        begins, ends = self._stroke_edges[:-1].tolist(), self._stroke_edges[1:].tolist()
        overlap = np.minimum(ends, stop) - np.maximum(begins, start)
        covered = np.flatnonzero(overlap > 0.8 * np.diff(self._stroke_edges))
        if overlap.argmax() in covered:
            first, last = covered[[0, -1]]
            name = self._stroke_name(first) if first == last else _strokes_name(first, last)
            return NamedSegment(
                name, phrase("in {strokes}", strokes=name), begins[first], ends[last]
            )
        stroke = int(overlap.argmax())
        begin, end = begins[stroke], ends[stroke]
        start, stop = max(start, begin), min(stop, end)
        third = int(3 * ((start + stop) / 2 - begin) / (end - begin))
        return NamedSegment(*_thirds_of(self._stroke_name(stroke))[third], start, stop)

    def stroke_after_lift(self, node: int) -> str:
        """The stroke after the pen lift that is nearest to a node."""
        return self._stroke_name(max(1, int(np.abs(self._stroke_edges[:-1] - node).argmin())))

    def _stroke_name(self, index: int) -> str:
        count = len(self._stroke_edges) - 1
        if count == 1:
            return phrase("the signature")
        if index == count - 1 > 1:
            return phrase("the last stroke")
        if index < len(_FIRST_STROKES):
            return _FIRST_STROKES[index]
        return phrase("stroke {number}", number=index + 1)


def _strokes_name(first: int, last: int) -> str:
    if last == first + 1:
        return phrase("strokes {first} and {last}", first=first + 1, last=last + 1)
    return phrase("strokes {first} to {last}", first=first + 1, last=last + 1)


def _thirds_of(stroke: str) -> list[tuple[str, str]]:
    """Each third of a stroke, as a thing and as a place."""
    return [
        (
            phrase("the start of {stroke}", stroke=stroke),
            phrase("at the start of {stroke}", stroke=stroke),
        ),
        (
            phrase("the middle of {stroke}", stroke=stroke),
            phrase("in the middle of {stroke}", stroke=stroke),
        ),
        (
            phrase("the end of {stroke}", stroke=stroke),
            phrase("at the end of {stroke}", stroke=stroke),
        ),
    ]
