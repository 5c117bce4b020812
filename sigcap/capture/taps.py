"""Reads taps on the four corners of a rectangle from the stream of samples."""

from math import dist

import numpy as np

from sigcap.capture.samples import Sample
from sigcap.capture.sheets import Point

_CORNERS = ("top left", "top right", "bottom right", "bottom left")
_SAME_TAP_PX = 20  # A tap this near to the last one is a bounce.


class CornerTaps:
    def __init__(self) -> None:
        self._taps: list[Point] = []
        self._contact_points: list[Point] = []

    @property
    def next_corner(self) -> tuple[int, str]:
        """Its number, from 1, and its name."""
        return len(self._taps) + 1, _CORNERS[len(self._taps)]

    def add(self, sample: Sample) -> bool:
        """Whether the sample ends a tap on a new corner."""
        if sample.contact:
            self._contact_points.append((sample.x, sample.y))
        if sample.contact or not self._contact_points:
            return False
        tap = tuple(np.median(self._contact_points, axis=0).tolist())
        self._contact_points = []
        if self._taps and dist(tap, self._taps[-1]) <= _SAME_TAP_PX:
            return False
        self._taps.append(tap)
        return True

    def take_all_four(self) -> list[Point]:
        """The taps, after which it starts over; or none while a corner is missing."""
        if len(self._taps) < len(_CORNERS):
            return []
        taps, self._taps = self._taps, []
        return taps
