"""Finding the points at which a tablet misplaced the pen."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sigcap.arrays import Floats
from sigcap.signature import Signature

_INK_RADII = 0.2
_HOVER_RADII = 1.0  # Tablets track a hovering pen poorly near the top of their range.
_LEAST_MM = 1.5  # Less is the scatter of a pen that lands or lifts, however small the signature.
_WIDEST = 3  # Points: how far resampling spreads one wild sample.
_RINGING = 2  # Points on either side of it that the low-pass filter disturbs too.
_REACH = 4
_CALM = 4  # How many times a spike's jolts exceed those around it.
_UNDONE = 0.6  # The share of a jolt that may be left after the return.


def spike_sizes(signature: Signature) -> Floats:
    """How far each point leaps out and back: 1 spoils a take, and less than a half counts as 0.

    Each step is compared with the steps around it, so the writing's own speed does not count.
    A glitch is one jolt undone by the next, amid calm. A flick has jolts before and after it,
    and a pen that lands elsewhere has only one.
    """
    spikes = np.zeros(len(signature))
    if len(signature) <= _WIDEST + 1:
        return spikes
    steps = np.diff(signature.x + 1j * signature.y)
    jolts = steps - (_running_median(steps.real) + 1j * _running_median(steps.imag))
    size, contact = np.abs(jolts), signature.contact
    # Medians, since one wild point can be most of a signature's spread.
    radius = np.hypot(_running_median(signature.x).std(), _running_median(signature.y).std())
    least = max(_INK_RADII * radius, _LEAST_MM * signature.in_mm)
    if not least:
        return spikes
    for out in np.flatnonzero(size > least / 2).tolist():
        for back in range(out + 1, min(out + 1 + _WIDEST, len(jolts))):
            leap, greater = sorted((size[out], size[back]))
            away = slice(out + 1, back + 1)
            if (
                leap > (least / 2 if contact[away].all() else _HOVER_RADII * radius)
                and _doubles_back(steps[out], steps[back], leap / 2)
                and abs(jolts[out] + jolts[back]) < _UNDONE * greater
                and leap > _CALM * _unrest(size, out, back)
            ):
                spikes[away] = np.maximum(spikes[away], leap / least)
    return spikes


def _doubles_back(out: complex, back: complex, least: float) -> bool:
    """A quick hand that halts and goes on also gives two opposite jolts, but does not do this."""
    return (out * back.conjugate()).real < 0 and min(abs(out), abs(back)) > least


def _unrest(size: Floats, out: int, back: int) -> float:
    """The greatest jolt shortly before a leap or after its return."""
    before = size[: max(out - _RINGING, 0)][-_REACH:]
    after = size[back + 1 + _RINGING :][:_REACH]
    return float(max(before.max(initial=0), after.max(initial=0)))


def _running_median(values: Floats) -> Floats:
    windows = sliding_window_view(np.pad(values, _REACH, mode="edge"), 2 * _REACH + 1)
    return np.sort(windows)[:, _REACH]
