"""The stretches of a target's ink that a hint can point at, and what to call them."""

from typing import NamedTuple

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.coach.ink import SAMPLES, Ink, Places
from sigcap.signature import Signature

_PIECE = SAMPLES / 16
_SHORTEST, _LONGEST = 0.04 * SAMPLES, 0.55 * SAMPLES
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"


class Part(NamedTuple):
    name: str  # Such as "the end of the last stroke" or "strokes 2 to 4".
    where: str  # The name with its preposition.
    start: int
    stop: int


class Stretches:
    """Runs of samples `start[i]` to `stop[i] - 1`, which end at pen lifts or cut strokes evenly."""

    def __init__(self, signature: Signature, ink: Ink) -> None:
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

    def centres(self, places: Places) -> Places:
        return self.means(places.real) + 1j * self.means(places.imag)

    def deviations(self, values: Floats) -> Floats:
        """The standard deviation within each stretch."""
        return np.sqrt(np.maximum(self.means(values**2) - self.means(values) ** 2, 0))

    def describe(self, start: int, stop: int) -> Part:
        """The part that a run of samples amounts to: whole strokes, or some of one."""
        begins, ends = self._edges[:-1].tolist(), self._edges[1:].tolist()
        inside = np.minimum(ends, stop) - np.maximum(begins, start)
        mostly = np.flatnonzero(inside > 0.8 * np.diff(self._edges))
        if inside.argmax() in mostly:
            first, last = mostly[[0, -1]]
            several = f"strokes {first + 1} {'and' if last == first + 1 else 'to'} {last + 1}"
            name = self._stroke(first) if first == last else several
            return Part(name, f"in {name}", begins[first], ends[last])
        stroke = int(inside.argmax())
        begin, end = begins[stroke], ends[stroke]
        start, stop = max(start, begin), min(stop, end)
        third = int(3 * ((start + stop) / 2 - begin) / (end - begin))
        name = f"the {('start', 'middle', 'end')[third]} of {self._stroke(stroke)}"
        return Part(name, f"{'in' if third == 1 else 'at'} {name}", start, stop)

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
