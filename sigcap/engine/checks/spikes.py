"""Finding the points at which a tablet misplaced the pen."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sigcap.arrays import Bools, Floats
from sigcap.signature import Signature

_INK_RADII = 0.2
_HOVER_RADII = 1.0  # Tablets track a hovering pen poorly near the top of their range.
_REACH = 3  # Points: how far resampling spreads one wild sample.


def spiking_points(signature: Signature) -> Bools:
    """Where the position leaps out and back.

    A hand gathers and loses speed around a flick. A glitch has calm movement on both sides:
    either slow, or fast but smooth.
    """
    place = signature.x + 1j * signature.y
    course = _running_median(signature.x) + 1j * _running_median(signature.y)
    least = course.std() * np.where(signature.contact, _INK_RADII, _HOVER_RADII)
    steps = np.diff(place, prepend=place[0], append=place[-1])
    coming, going = steps[:-1], steps[1:]

    leap = np.abs(place - course)
    amid_slow = (leap > least) & (leap > 3 * _beside(np.abs(going), np.abs(coming)))

    bend = np.abs(going - coming)
    reverses = ((coming * going.conj()).real < 0) & (np.minimum(abs(coming), abs(going)) > least)
    amid_smooth = reverses & (bend > 6 * _beside(bend, bend))
    return np.asarray(amid_slow | amid_smooth)


def _beside(before: Floats, after: Floats) -> Floats:
    """The greater of the values just beyond a spike's reach on either side of each point."""
    return np.maximum(np.pad(before, _REACH)[: -2 * _REACH], np.pad(after, _REACH)[2 * _REACH :])


def _running_median(values: Floats) -> Floats:
    windows = sliding_window_view(np.pad(values, _REACH, mode="edge"), 2 * _REACH + 1)
    return np.sort(windows)[:, _REACH]
