"""A take's ink as one path, measured so that size, units, pressure and hover play no part."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Complexes, Floats, Ints, spread_evenly
from sigcap.engine.cache import memoized
from sigcap.engine.dtw import Series
from sigcap.signature import RATE_HZ, Signature

_DROPOUT_POINTS = 2  # Light pressure can read 0 for this long, which is too brief for a lift.
_OUTLINE_POINTS = 96
_INK_POINTS = 129
_FLAT_SHARE = 0.1  # Of the radius, added to each axis's size so that a line's noise stays small.
_TURNING_STEPS_PER_RADIUS = 12  # Coarse enough to step over a slow hand's tremor.
_MAX_TURNING_STEPS = 600
_MAX_LIFTS = 16  # At which the path is cut, so that the cost stays flat.
_SHARES = np.array([0.1, 0.2, 0.3, 0.45, 0.6, 0.75])  # For a forger who lifts somewhere else.


class InkedPath:
    """The strokes in the order written, with a straight jump from each to the next.

    A part of it is compared by its outline: position and heading at equal steps along the path.
    Unlike `outline.part_outline`, parts are cut by length and not by time, which a forger's pace
    would distort.
    """

    def __init__(self, signature: Signature) -> None:
        touching = np.flatnonzero(signature.contact)
        gaps = np.diff(touching)
        self._landings = np.flatnonzero(gaps > _DROPOUT_POINTS + 1) + 1
        self._points = signature.x[touching] + 1j * signature.y[touching]
        steps = np.abs(np.diff(self._points, prepend=self._points[0]))
        self._path_shares = steps.cumsum() / (steps.sum() or 1.0)
        steps[self._landings] = 0
        self._ink_lengths = steps.cumsum()
        self.stroke_count = len(self._landings) + 1
        self.contact_s = len(touching) / RATE_HZ
        self.longest_pause_s = float(gaps[self._landings - 1].max(initial=0)) / RATE_HZ

    @cached_property
    def ink(self) -> Complexes:
        """Points at equal steps along the strokes, in the signature's units."""
        return self._along_ink(_INK_POINTS)

    @cached_property
    def length(self) -> float:
        """The log of how far the pen travels on the tablet, across in widths and up in heights."""
        steps = np.diff(self._points)
        steps[self._landings - 1] = 0
        width, height = _extent(self.ink)
        travel = np.abs(steps.real) / width + np.abs(steps.imag) / height
        return float(np.log(travel.sum() + 0.1))

    @cached_property
    def turning(self) -> float:
        """The log of the angle through which the pen turns in all, left or right."""
        radius = self.ink.std()
        radii = self._ink_lengths[-1] / radius if radius else 0.0
        count = np.clip(radii * _TURNING_STEPS_PER_RADIUS, 8, _MAX_TURNING_STEPS)
        steps = np.diff(self._along_ink(int(count)))
        return float(np.log(np.abs(np.angle(steps[1:] * steps[:-1].conj())).sum() + np.pi))

    @cached_property
    def last_stroke(self) -> float:
        """The log of the last stroke's share of the ink. All dots are about alike."""
        before = self._ink_lengths[self._landings[-1]] if len(self._landings) else 0.0
        return float(np.log(1.03 - before / (self._ink_lengths[-1] or 1.0)))

    @cached_property
    def spread(self) -> Complexes:
        """Where the ink lies, in whatever order it was written."""
        return _standardised(self.ink[::2])

    @cached_property
    def whole(self) -> Series:
        return self._outlines([0], 1)[0]

    @cached_property
    def beginnings_at_lifts(self) -> list[Series]:
        return self._outlines(0, self._path_shares[self._cuts - 1])

    @cached_property
    def ends_at_lifts(self) -> list[Series]:
        return self._outlines(self._path_shares[self._cuts], 1)

    @cached_property
    def beginnings_at_shares(self) -> list[Series]:
        return self._outlines(0, _SHARES)

    @cached_property
    def ends_at_shares(self) -> list[Series]:
        return self._outlines(1 - _SHARES, 1)

    @cached_property
    def _cuts(self) -> Ints:
        cuts: Ints = self._landings[spread_evenly(len(self._landings), _MAX_LIFTS)]
        return cuts

    def _along_ink(self, count: int) -> Complexes:
        lengths = np.linspace(0, self._ink_lengths[-1], count)
        return np.asarray(np.interp(lengths, self._ink_lengths, self._points))

    def _outlines(self, starts: ArrayLike, stops: ArrayLike) -> list[Series]:
        """An outline for each pair of shares of the path."""
        shares = np.linspace(np.asarray(starts), np.asarray(stops), _OUTLINE_POINTS, axis=1)
        paths = np.asarray(np.interp(shares, self._path_shares, self._points), complex)
        positions, headings = _standardised(paths), np.angle(np.gradient(paths, axis=1))
        channels = positions.real, positions.imag, np.cos(headings), np.sin(headings)
        outlines: Floats = np.stack(channels, axis=-1)
        return list(map(Series, outlines))


@memoized
def inked_path(signature: Signature) -> InkedPath:
    return InkedPath(signature)


def _standardised(points: Complexes) -> Complexes:
    """Each row centred, and scaled to about unit width and height."""
    moved = points - points[..., :1]  # A dot is then exactly 0, with no rounding error to scale up.
    centred = moved - moved.mean(axis=-1, keepdims=True)
    width, height = _extent(centred)
    return np.asarray(centred.real / width + 1j * (centred.imag / height))


def _extent(points: Complexes) -> tuple[Floats, Floats]:
    """Each row's standard deviation across and up, raised so that neither is near 0."""
    width, height = (axis.std(axis=-1, keepdims=True) for axis in (points.real, points.imag))
    radius = np.hypot(width, height)
    floor = np.where(radius > 0, _FLAT_SHARE * radius, 1.0)
    return width + floor, height + floor
