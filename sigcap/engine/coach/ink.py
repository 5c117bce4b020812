"""A signature's ink, sampled by distance along the line instead of by time.

Matching ink to ink pairs the same places however fast they were written, so that the time
taken between them can be compared afterwards. It also costs the same for a take of any length.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sigcap.arrays import Complexes, Floats, Ints
from sigcap.engine.dtw import Series
from sigcap.errors import SigcapError
from sigcap.signature import RATE_HZ, Signature

SAMPLES = 300


_CLEARLY_BETTER = 0.7
_RESTING_STEP = 0.03  # A pen at rest advances by this share of its mean step, so dots count.
_FIT_ROUNDS = 5
_CHORD = SAMPLES // 15


@dataclass(frozen=True, eq=False, slots=True)
class SampledInk:
    """Every array has SAMPLES values."""

    place: Complexes
    point: Floats  # The fractional index into the signature.
    written_s: Floats  # Time spent on the paper so far.
    pressure: Floats | None
    joined: Complexes  # The places with every stroke moved to start where the last one ended.
    heading: Complexes  # Unit vectors, shorter in a sharp turn.
    altitude: float | None  # The pen's usual angle above the tablet, in degrees.

    @classmethod
    def of(cls, signature: Signature) -> Self:
        points = np.flatnonzero(signature.contact)
        place: Complexes = signature.x[points] + 1j * signature.y[points]
        drawn = np.diff(points) == 1
        steps = np.diff(place) * drawn
        lengths = np.abs(steps)
        if not lengths.any():
            raise SigcapError("The pen only touched the tablet and drew no line: write on it.")
        along = np.r_[0, np.cumsum(lengths + _RESTING_STEP * lengths.mean() * drawn)]
        grid = np.linspace(0, along[-1], SAMPLES)

        def sampled(values: Floats | Ints) -> Floats:
            return np.interp(grid, along, values)

        line: Complexes = np.r_[0, np.cumsum(steps)]
        joined = np.interp(grid, along, line)
        return cls(
            np.interp(grid, along, place),
            sampled(points),
            sampled(np.r_[0, np.cumsum(drawn)]) / RATE_HZ,
            None if signature.pressure is None else sampled(signature.pressure[points]),
            joined,
            np.asarray(np.gradient(joined, grid[1])),
            None if signature.altitude is None else float(np.median(signature.altitude[points])),
        )

    @property
    def lifted_s(self) -> Floats:
        """Time spent in the air so far."""
        return self.point / RATE_HZ - self.written_s

    def part_written(self, model: "SampledInk", stops: Ints) -> int:
        """How many of the model's samples this ink covers: one of `stops` if it breaks off."""
        ours = self._series(SAMPLES)
        distances = np.array([ours.distance(model._series(stop)) for stop in stops])
        is_clear = distances.min() < _CLEARLY_BETTER * ours.distance(model._series(SAMPLES))
        return int(stops[distances.argmin()]) if is_clear else SAMPLES

    def matched_to(self, model: "SampledInk", stop: int = SAMPLES) -> "SampledInk":
        """This ink at the places that correspond to the model's samples, or its end past `stop`."""
        ours, theirs = self._series(SAMPLES).path(model._series(stop))
        at = np.bincount(theirs, ours) / np.bincount(theirs)
        at[[0, -1]] = 0, SAMPLES - 1
        at = np.interp(np.arange(SAMPLES), np.linspace(0, stop - 1, SAMPLES), at)
        nearest = at.round().astype(int)  # Interpolating would put ink in the gaps between strokes.
        return SampledInk(
            self.place[nearest],
            self.point[nearest],
            self.written_s[nearest],
            None if self.pressure is None else self.pressure[nearest],
            self.joined[nearest],
            self.heading[nearest],
            self.altitude,
        )

    def _series(self, stop: int) -> Series:
        """What is matched, for the first `stop` samples stretched to the full number."""
        samples = np.linspace(0, stop - 1, SAMPLES).round().astype(int)
        outline, heading = normalised(self.place[samples]), self.heading[samples]
        lifts = np.diff(self.lifted_s[samples], prepend=0) > 1e-6
        at_lift = np.convolve(lifts, [0.5, 1, 1, 0.5], "same")
        channels = outline.real, outline.imag, heading.real, heading.imag, at_lift
        return Series(np.column_stack(channels))


def normalised(places: Complexes) -> Complexes:
    """About their centre, in units of their RMS radius."""
    outline: Complexes = (places - places.mean()) / (places.std() or 1.0)
    return outline


def superimpose(
    places: Complexes, model: Complexes, stop: int = SAMPLES
) -> tuple[Complexes, Floats]:
    """Move, scale and turn `places` onto `model` by the first `stop`; give their weights too.

    Scale and angle come from short chords, which stay as they are when a whole stroke is moved,
    and places that fit badly lose their say, so one misplaced stroke does not drag the rest along.
    """
    ours, theirs = (each[_CHORD:stop] - each[: stop - _CHORD] for each in (places, model))
    weights = np.ones(len(ours))
    for _ in range(_FIT_ROUNDS):
        turn = np.exp(1j * np.angle(weights @ (theirs * ours.conj())))
        factor = turn * (weights @ np.abs(theirs)) / (weights @ np.abs(ours) + 1e-30)
        weights = _trust(factor * ours - theirs)
    weights = np.full(stop, 1 / stop)
    for _ in range(_FIT_ROUNDS):
        fitted: Complexes = factor * places + weights @ (model - factor * places)[:stop]
        weights = _trust((fitted - model)[:stop])
    return fitted, np.pad(weights, (0, SAMPLES - stop))


def _trust(errors: Complexes) -> Floats:
    """Weights that sum to 1 and fall off beyond the error of the best-fitting quarter."""
    squares = np.abs(errors) ** 2
    quartile = np.sort(squares)[len(squares) // 4]
    weights: Floats = 1 / (squares + quartile + 1e-4)
    weights /= weights.sum()
    return weights


_PIECE = SAMPLES / 16
_SHORTEST, _LONGEST = 0.04 * SAMPLES, 0.55 * SAMPLES
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"


class NamedStretch(NamedTuple):
    name: str  # Such as "the end of the last stroke" or "strokes 2 to 4".
    where: str  # The name with its preposition.
    start: int
    stop: int


class Stretches:
    """Runs of samples `start[i]` to `stop[i] - 1`, which end at pen lifts or cut strokes evenly."""

    def __init__(self, signature: Signature, ink: SampledInk) -> None:
        landings = [stroke.start for stroke in signature.strokes]
        self._edges = np.r_[np.searchsorted(ink.point, landings), SAMPLES]
        cuts = [
            np.linspace(start, stop, 1 + max(1, round((stop - start) / _PIECE)))
            for start, stop in zip(self._edges, self._edges[1:], strict=False)
        ]
        marks = np.unique(np.concatenate(cuts).round().astype(int))
        self.early_ends: Ints = marks[(marks >= 0.3 * SAMPLES) & (marks <= SAMPLES - _SHORTEST)]
        lengths = marks - marks[:, None]
        first, last = np.nonzero((lengths >= _SHORTEST) & (lengths <= _LONGEST))
        self.start, self.stop = marks[first], marks[last]
        self.share: Floats = (self.stop - self.start) / SAMPLES

    def typical(self, values: Floats) -> Floats:
        """The median over the short stretches (last axis), which cover the ink about evenly."""
        median: Floats = np.median(values[..., self.share < 0.14], axis=-1, keepdims=True)
        return median

    def means(self, values: Floats) -> Floats:
        totals = np.r_[0, np.cumsum(values)]
        means: Floats = (totals[self.stop] - totals[self.start]) / (self.stop - self.start)
        return means

    def centres(self, places: Complexes) -> Complexes:
        return self.means(places.real) + 1j * self.means(places.imag)

    def deviations(self, values: Floats) -> Floats:
        """The standard deviation within each stretch."""
        return np.sqrt(np.maximum(self.means(values**2) - self.means(values) ** 2, 0))

    def describe(self, start: int, stop: int) -> NamedStretch:
        """The part that a run of samples amounts to: whole strokes, or some of one."""
        begins, ends = self._edges[:-1].tolist(), self._edges[1:].tolist()
        inside = np.minimum(ends, stop) - np.maximum(begins, start)
        mostly = np.flatnonzero(inside > 0.8 * np.diff(self._edges))
        if inside.argmax() in mostly:
            first, last = mostly[[0, -1]]
            several = f"strokes {first + 1} {'and' if last == first + 1 else 'to'} {last + 1}"
            name = self._stroke(first) if first == last else several
            return NamedStretch(name, f"in {name}", begins[first], ends[last])
        stroke = int(inside.argmax())
        begin, end = begins[stroke], ends[stroke]
        start, stop = max(start, begin), min(stop, end)
        third = int(3 * ((start + stop) / 2 - begin) / (end - begin))
        name = f"the {('start', 'middle', 'end')[third]} of {self._stroke(stroke)}"
        return NamedStretch(name, f"{'in' if third == 1 else 'at'} {name}", start, stop)

    def name_landing(self, sample: int) -> str:
        """The stroke after the pen lift that is nearest to a sample."""
        return self._stroke(max(1, int(np.abs(self._edges[:-1] - sample).argmin())))

    def _stroke(self, index: int) -> str:
        count = len(self._edges) - 1
        if count == 1:
            return "the signature"
        if index == count - 1 > 1:
            return "the last stroke"
        return f"the {_ORDINALS[index]} stroke" if index < len(_ORDINALS) else f"stroke {index + 1}"
