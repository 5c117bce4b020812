"""The one resampler: points at any rate, from a pen or a file, onto the 100 Hz grid."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sigcap.arrays import Bools, Floats, Ints
from sigcap.clock import TimeAxis, median, repair
from sigcap.points import Points

RATE_HZ = 100
_MIN_GAP_S = 0.025
_MIN_GAP_PERIODS = 2.5
_MIN_LIFT_S = 0.035
_FILTER_BELOW_S = 0.009  # Sampling periods that need a low-pass filter.
_PASS_HZ, _STOP_HZ = 30, 50
_BLUR_S = 0.005


@dataclass(frozen=True, slots=True)
class Resampled:
    channels: dict[str, Any]  # The arrays of a Signature, by name.
    axis: TimeAxis
    lost_s: float  # Time in which the pen moved on the tablet and no sample came.


def resample(points: Points) -> Resampled:
    """Repair the clock, find gaps and strokes, and interpolate every channel."""
    axis = repair(points.t, points.x, points.y)
    t, place = axis.t, points.x + 1j * points.y
    steps = t[1:] - t[:-1]
    gap = steps > max(_MIN_GAP_S, _MIN_GAP_PERIODS * axis.period)
    travel = np.abs(place[1:] - place[:-1])
    skipped = gap & (travel > 1.5 * median(travel[~gap & (travel > 0)]))
    unseen_lift = _unseen_lifts(points, skipped & (steps > _MIN_LIFT_S))
    gap |= unseen_lift
    inked = points.contact[:-1] & points.contact[1:] & ~unseen_lift

    grid = np.arange(_nearest(t[-1:])[0] + 1) / RATE_HZ
    first = np.flatnonzero(points.contact & np.append(True, ~inked))
    last = np.flatnonzero(points.contact & np.append(~inked, True))
    contact, in_stroke = _within(grid, t[first], t[last])
    breaks = np.flatnonzero(gap)
    sampled, in_run = _within(grid, t[np.append(0, breaks + 1)], t[np.append(breaks, -1)])
    known, at = grid[sampled], in_run[sampled]

    def filtered(values: Floats, cuts: Bools, gain: Callable[[Floats], Floats]) -> Floats:
        return _low_pass(t, values, cuts, gain) if 0 < axis.period < _FILTER_BELOW_S else values

    def onto_grid(values: Floats) -> Floats:
        """Gaps are bridged between grid points, so that resampling again changes nothing."""
        return np.interp(grid, known, values) if len(known) < len(grid) else values

    x, y = _curve(at, t, filtered(points.x, gap, _flat), filtered(points.y, gap, _flat), gap)
    channels = {"x": onto_grid(x), "y": onto_grid(y), "contact": contact, "bridged": ~sampled}
    if points.pressure is not None:
        pressure = filtered(points.pressure, gap | ~inked, _blur)[points.contact]
        channels["pressure"] = np.interp(in_stroke, t[points.contact], pressure) * contact
    if points.azimuth is not None:
        turning = onto_grid(np.interp(at, t, filtered(_unwound(points.azimuth), gap, _blur)))
        channels["azimuth"] = turning % 360 % 360  # -1e-15 % 360 is 360.
    if points.altitude is not None:
        channels["altitude"] = onto_grid(np.interp(at, t, filtered(points.altitude, gap, _blur)))
    return Resampled(channels, axis, float((steps[skipped & inked] - axis.period).sum()))


def _unseen_lifts(points: Points, skipped: Bools) -> Bools:
    """The steps from one touching point to the next in which the pen was in the air.

    A source that marks strokes or has in-air points says so itself. In any other, a pen that
    turns up elsewhere after a gap was lifted, and one that turns up where it was had rested.
    """
    if points.stroke_starts is not None:
        return points.stroke_starts[1:] & points.contact[:-1]
    return skipped & points.contact.all()


def _nearest(t: Floats) -> Ints:
    return (t * RATE_HZ + 0.4999).astype(np.int64)


def _within(grid: Floats, starts: Floats, ends: Floats) -> tuple[Bools, Floats]:
    """Which grid points belong to a span, and their times moved into it.

    A span claims the grid points nearest to its ends, so the briefest dot keeps one.
    """
    index = np.arange(len(grid))
    span = np.searchsorted(_nearest(starts), index, side="right") - 1
    return index <= _nearest(ends)[span], np.minimum(np.maximum(grid, starts[span]), ends[span])


def _curve(at: Floats, t: Floats, x: Floats, y: Floats, gap: Bools) -> tuple[Floats, Floats]:
    """Positions at times `at`: a cubic between samples that takes no slope from beyond a gap."""
    place = x + 1j * y
    later = t[1:] > t[:-1]
    if not later.all():
        kept = np.append(True, later)
        t, place, gap = t[kept], place[kept], gap[later]
    if len(t) == 1:
        return x[:1], y[:1]
    steps, moves = t[1:] - t[:-1], place[1:] - place[:-1]
    velocity = moves / steps
    # A parabola through three samples gives the velocity at the middle one.
    bend = (velocity[1:] - velocity[:-1]) / (steps[1:] + steps[:-1]) * ~(gap[1:] | gap[:-1])
    bend = np.concatenate(([0], bend, [0]))
    step = np.minimum(np.searchsorted(t, at + 1e-7, side="right") - 1, len(steps) - 1)
    since = at - t[step]
    since[since < 1e-7] = 0  # A sample that lies on the grid passes through untouched.
    share = since / steps[step]
    bow = (bend[step] * (1 - share) + bend[step + 1] * share) * since * (steps[step] - since)
    curve = np.where(share > 1 - 1e-5, place[step + 1], place[step] + moves[step] * share - bow)
    return curve.real, curve.imag


def _low_pass(t: Floats, values: Floats, cuts: Bools, gain: Callable[[Floats], Floats]) -> Floats:
    """Filter each run between cuts by itself, holding its two ends where they are."""
    result = values.copy()
    edges = np.concatenate(([0], np.flatnonzero(cuts) + 1, [len(t)]))
    long = np.flatnonzero(edges[1:] - edges[:-1] > 2)
    for start, stop in zip(edges[long].tolist(), edges[long + 1].tolist(), strict=True):
        times, run = t[start:stop], values[start:stop]
        span = times[-1] - times[0]
        if span == 0:
            continue
        chord = run[0] + (run[-1] - run[0]) * (times - times[0]) / span
        even = times[0] + np.arange(len(run)) * (span / (len(run) - 1))
        wave = np.interp(even, times, run - chord)
        spectrum = np.fft.rfft(np.concatenate((wave, -wave[-2:0:-1])))
        wave = np.fft.irfft(spectrum * gain(np.arange(len(run)) / (2 * span)))[: len(run)]
        result[start:stop] = chord + np.interp(times, even, wave)
        if gain is _blur:  # Rounding must not carry pressure past its limits.
            result[start:stop].clip(run.min(), run.max(), out=result[start:stop])
    return result


def _flat(hertz: Floats) -> Floats:
    """Keeps all that a hand can do, and nothing that 100 Hz cannot hold."""
    share = ((hertz - _PASS_HZ) / (_STOP_HZ - _PASS_HZ)).clip(0, 1)
    return (1 + np.cos(np.pi * share)) / 2


def _blur(hertz: Floats) -> Floats:
    """A Gaussian, which does not ring at a sudden change."""
    return np.exp(-2 * (np.pi * _BLUR_S * hertz) ** 2)


def _unwound(degrees: Floats) -> Floats:
    """Angles with no jump at 360, so that 359 and 1 are neighbours."""
    turns = np.rint((degrees[1:] - degrees[:-1]) / 360)
    return degrees - 360 * np.append(0, np.cumsum(turns)) if turns.any() else degrees
