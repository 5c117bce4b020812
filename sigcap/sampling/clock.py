"""Recover sampling times from timestamps that wrap, repeat, run backwards or come in bursts.

A tablet samples at a steady rate, but the operating system stamps each sample later and less
precisely. So `repair` uses the stamps only to estimate that rate and to find real gaps, and spaces
the samples between the gaps evenly.
"""

from dataclasses import dataclass

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.errors import SigcapError
from sigcap.sampling.filters import MovingAverage

_WRAP_S = 2**32 / 1000  # Most platforms count milliseconds in 32 bits.
_WINDOWS_TICK_S = 1 / 64  # The resolution of Windows' event timestamps.
_BURST_S = 0.0005  # Samples stamped closer together than this were delivered in one burst.
_MAX_STRAY_S = 0.5  # How far one stamp may be out of order.
_MAX_SETBACK_S = 0.05  # And how far the clock may go back, to carry on from there.
_MAX_POINTS_AT_ONE_TIME = 8  # A tap can fit into one tick, but a signature cannot.
_LAG_AVERAGING_S = 0.2


class ClockError(SigcapError):
    """Timestamps that are beyond repair. A reader turns `point` into a line of its file."""

    def __init__(self, point: int, cause: str) -> None:
        super().__init__(point, cause)
        self.point, self.cause = point, cause

    def __str__(self) -> str:
        return (
            f"At point {self.point + 1}, {self.cause}: give the points in the order written, "
            "with their times in seconds on one clock."
        )


@dataclass(frozen=True, slots=True)
class TimeAxis:
    """The repaired times of a signature's samples."""

    t: Floats  # Seconds from the first sample. Equal only for a sample that was reported twice.
    period: float  # The device's sampling period in seconds, or 0 if it cannot be estimated.
    refitted: bool  # Whether the samples were spaced by the rate instead of by their stamps.
    repairs: dict[str, int]  # How often each kind of repair was needed.


def repair(stamps: Floats, x: Floats, y: Floats, pen_downs: Bools | bool = False) -> TimeAxis:
    """Estimate when the samples stamped `stamps` (seconds), at positions `x`, `y`, were taken.

    Regular stamps are kept. Uneven ones that still increase may be right, since some devices sample
    unevenly, and are replaced only if a steady rate makes the pen's motion smoother.

    `pen_downs` marks the steps in which the pen came down with no hover before it. Each is a gap,
    though it may be too short to show in coarse stamps.

    Raises ClockError if time runs far backwards or does not advance at all.
    """
    unwrapped = unwrap(stamps)
    steps = unwrapped[1:] - unwrapped[:-1]
    counts = {"wraps": int(stamps[-1] - stamps[0] < unwrapped[-1] - _WRAP_S / 2)}
    period = median(steps)
    if _is_regular(steps, period):
        return TimeAxis(unwrapped, period, False, _nonzero(counts))

    t = np.maximum.accumulate(unwrapped)
    _require_usable(unwrapped, t)
    coarse = _is_coarse(steps)
    distinct = np.ones(len(t), bool)
    if not coarse:
        distinct[1:] = (steps != 0) | (x[1:] != x[:-1]) | (y[1:] != y[:-1])
    counts |= {
        "backward stamps": int((steps < 0).sum()),
        "repeated stamps": int((steps == 0).sum()),
        "coarse stamps": len(t) if coarse else 0,
    }
    if t[-1] == 0:
        return TimeAxis(t, 0.0, False, _nonzero(counts))

    stamped, x, y = t[distinct], x[distinct], y[distinct]
    steady, period = _steady_times(stamped, coarse, pen_downs)
    increasing = (stamped[1:] > stamped[:-1]).all()
    if increasing and _roughness(stamped, x, y) <= _roughness(steady, x, y):
        return TimeAxis(t, period, False, _nonzero(counts))
    counts["respaced samples"] = int((np.abs(steady - stamped) > period / 2).sum())
    steady = steady[np.cumsum(distinct) - 1] - steady[0]
    return TimeAxis(steady, period, True, _nonzero(counts))


def unwrap(stamps: Floats) -> Floats:
    """Seconds since the first stamp, with any wrap of a 32-bit millisecond counter undone."""
    t: Floats = stamps - stamps[0]
    if t.min() < -_WRAP_S / 2:
        t[1:] += _WRAP_S * np.cumsum(np.diff(t) < -_WRAP_S / 2)
    return t


def median(values: Floats) -> float:
    """The lower median, or 0 if empty. On short arrays np.median is ten times slower."""
    middle = (len(values) - 1) // 2
    return float(np.partition(values, middle)[middle]) if len(values) else 0.0


def _nonzero(counts: dict[str, int]) -> dict[str, int]:
    return {kind: count for kind, count in counts.items() if count}


def _is_regular(steps: Floats, period: float) -> bool:
    """Whether every step is one period or a gap, on a clock that is neither coarse nor bursty."""
    if not len(steps):
        return True
    if period < _BURST_S or abs(period - _WINDOWS_TICK_S) < 0.001:
        return False
    errors = np.abs(steps[steps < 1.89 * period] / period - 1)
    # One step may be a millisecond off at 100 Hz, but the mean error must be far smaller.
    return bool(errors.max() < 0.11 and errors.sum() < 0.005 * len(errors))


def _require_usable(t: Floats, running_max: Floats) -> None:
    is_tap = len(t) <= _MAX_POINTS_AT_ONE_TIME
    behind = running_max - t
    faulty = behind > _MAX_STRAY_S
    faulty[-1] |= t[-1] < 0 and not is_tap
    if behind.max() > _MAX_SETBACK_S:
        # The median of three passes over one stray stamp, but not over a clock that starts again.
        settled = np.median([t[:-2], t[1:-1], t[2:]], axis=0)
        faulty[1:-1] |= np.maximum.accumulate(settled) - settled > _MAX_SETBACK_S
    point = int(faulty.argmax())
    if faulty[point]:
        cause = f"time runs backwards by {behind[point]:.3g} s"
    elif running_max[-1] == 0 and not is_tap:
        cause = f"all {len(t)} points have the same time"
    else:
        return
    raise ClockError(point, cause)


def _is_coarse(steps: Floats) -> bool:
    """Whether the stamps advance in whole ticks of Windows' clock."""
    ticks = steps[(steps > 0) & (steps < 3.5 * _WINDOWS_TICK_S)] / _WINDOWS_TICK_S
    on_tick = np.abs(ticks - np.maximum(ticks.round(), 1)) < 0.001 / _WINDOWS_TICK_S
    return bool(np.count_nonzero(on_tick) > 0.9 * len(ticks))


def _steady_times(t: Floats, coarse: bool, pen_downs: Bools | bool) -> tuple[Floats, float]:
    """Strictly increasing times that keep the gaps of `t` and are evenly spaced between them."""
    spread, period, burst_interval = _spread_bursts(t)
    index = np.arange(len(t))
    lag = spread - index * period  # Behind a steady clock: level within a run, jumping at a gap.
    excess = lag[1:] - lag[:-1]
    tick = _WINDOWS_TICK_S if coarse else 0.0
    tolerance = period / 2 + max(tick, burst_interval, 5 * median(np.abs(excess)))
    gaps = excess > tolerance
    if coarse and _was_delivered_promptly(t, _period_within_runs(t, gaps | pen_downs) or period):
        # Such stamps are all half a tick early on average, so they can be averaged as they are.
        gaps = (np.diff(t) > _WINDOWS_TICK_S + 1.5 * period) | pen_downs
        period = _period_within_runs(t, gaps) or period
        lag = t - index * period
    lag = MovingAverage(gaps, max(2, round(_LAG_AVERAGING_S / period)))(lag)
    min_advance = index * period / 4  # Keeps every step at least a quarter of a period long.
    return np.maximum.accumulate(lag + index * period - min_advance) + min_advance, period


def _was_delivered_promptly(t: Floats, period: float) -> bool:
    """Whether no tick holds more samples than fit into it, as it would if some had been delayed."""
    spans = (np.unique(t, return_counts=True)[1] - 1) * period / _WINDOWS_TICK_S
    return bool(spans.max() < 1.3 and (spans > 1).mean() < 0.1)


def _period_within_runs(t: Floats, gaps: Bools) -> float:
    """The least-squares period common to all runs between gaps, or 0 if it cannot be estimated."""
    run, index = np.append(0, np.cumsum(gaps)), np.arange(len(t))
    offset = index - (np.bincount(run, index) / np.bincount(run))[run]
    period = float(offset @ t / max(offset @ offset, 1))
    return period if period > _BURST_S else 0.0


def _spread_bursts(t: Floats) -> tuple[Floats, float, float]:
    """Space out the samples that were stamped together.

    Returns the new times, the sampling period, and the time between bursts (0 if they are rare).
    """
    steps = t[1:] - t[:-1]
    between_bursts = steps > np.minimum(steps, 2 * _WINDOWS_TICK_S).mean() / 4
    burst_ends = np.flatnonzero(np.append(between_bursts, True))
    sizes, waits = burst_ends[1:] - burst_ends[:-1], t[burst_ends[1:]] - t[burst_ends[:-1]]
    period = median(waits / sizes)
    without_gap = np.abs(waits - sizes * period) < max(1.5 * _WINDOWS_TICK_S, period / 2)
    period = float(waits[without_gap].sum() / sizes[without_gap].sum())

    # A burst is usually stamped on delivery, so its stamp is the time of its last sample. If the
    # wait before it is too short to hold its samples, the stamp is that of its first instead.
    anchor = burst_ends.copy()
    anchor[1:] -= np.where(waits < 0.5 * (sizes - 1) * period, sizes - 1, 0)
    anchor = anchor[np.append(0, np.cumsum(between_bursts))]
    burst_interval = median(waits) if len(burst_ends) < 0.9 * len(t) else 0.0
    return t[anchor] + (np.arange(len(t)) - anchor) * period, period, burst_interval


def _roughness(t: Floats, x: Floats, y: Floats) -> float:
    """The total variation of the pen's velocity. Errors in `t` make it larger."""
    velocity = np.diff(x + 1j * y) / np.diff(t)
    return float(np.abs(np.diff(velocity)).sum())
