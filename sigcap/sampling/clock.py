"""Rebuild true time from timestamps that wrap, repeat, run backwards or come in bursts.

A tablet samples at a steady rate, while its stamps are made later and less carefully. So the
stamps say where the gaps are and how fast the tablet runs, and the rate spaces the samples.
"""

from dataclasses import dataclass

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.errors import SigcapError
from sigcap.sampling.filters import moving_average

_WRAP_S = 2**32 / 1000  # Most platforms count milliseconds in 32 bits.
_TICK_S = 1 / 64  # Windows' message clock.
_BURST_S = 0.0005  # Stamps closer than this tell of delivery, not of sampling.
_MAX_BACKWARD_S = 0.5
_MAX_TIMELESS = 8  # A tap can fit into one tick; more points than this cannot.
_AVERAGING_S = 0.2


@dataclass(frozen=True, slots=True)
class TimeAxis:
    """Seconds from the first sample, never decreasing; equal only for a sample reported twice."""

    t: Floats
    period: float
    refitted: bool  # Whether the samples were spaced by the rate instead of by their stamps.
    repairs: dict[str, int]


def unwrap(stamps: Floats) -> Floats:
    """Seconds since the first stamp, counted on through any 32-bit wrap."""
    t: Floats = stamps - stamps[0]
    if t.min() < -_WRAP_S / 2:
        t[1:] += _WRAP_S * np.cumsum(np.diff(t) < -_WRAP_S / 2)
    return t


def repair(stamps: Floats, x: Floats, y: Floats, landings: Bools | bool = False) -> TimeAxis:
    """The true times of samples stamped `stamps` (seconds) at positions `x`, `y`.

    Stamps that are uneven but possible may be right, as from a device that samples unevenly.
    They are kept unless a steady rate makes the pen's motion smoother. `landings` marks the
    steps in which the pen came down from unseen: a coarse clock alone would hide so short a gap.
    """
    given = unwrap(stamps)
    steps = given[1:] - given[:-1]
    counts = {"wraps": int(stamps[-1] - stamps[0] < given[-1] - _WRAP_S / 2)}
    period = median(steps)
    if _is_even(steps, period):
        return TimeAxis(given, period, False, _made(counts))

    t = np.maximum.accumulate(given)
    _require_usable(given, t)
    coarse = _moves_in_ticks(steps)
    fresh = np.ones(len(t), bool)
    if not coarse:
        fresh[1:] = (steps != 0) | (x[1:] != x[:-1]) | (y[1:] != y[:-1])
    counts |= {
        "backward stamps": int((steps < 0).sum()),
        "repeated stamps": int((steps == 0).sum()),
        "coarse stamps": len(t) * coarse,
    }
    if t[-1] == 0:
        return TimeAxis(t, 0.0, False, _made(counts))

    stamped, x, y = t[fresh], x[fresh], y[fresh]
    steady, period = _steady_times(stamped, coarse, landings)
    possible = (stamped[1:] > stamped[:-1]).all()
    if possible and _roughness(stamped, x, y) <= _roughness(steady, x, y):
        return TimeAxis(t, period, False, _made(counts))
    counts["respaced samples"] = int((np.abs(steady - stamped) > period / 2).sum())
    steady = steady[np.cumsum(fresh) - 1] - steady[0]
    return TimeAxis(steady, period, True, _made(counts))


def median(values: Floats) -> float:
    """The lower median, or 0 of nothing. On short arrays np.median takes ten times as long."""
    middle = (len(values) - 1) // 2
    return float(np.partition(values, middle)[middle]) if len(values) else 0.0


def _made(counts: dict[str, int]) -> dict[str, int]:
    return {kind: count for kind, count in counts.items() if count}


def _is_even(steps: Floats, period: float) -> bool:
    """Whether every step is one period or a gap, by a clock fine enough to be believed."""
    if not len(steps):
        return True
    if period < _BURST_S or abs(period - _TICK_S) < 0.001:
        return False
    errors = np.abs(steps[steps < 1.89 * period] / period - 1)
    return bool(errors.max() < 0.11 and errors.sum() < 0.005 * len(errors))


def _require_usable(given: Floats, forward: Floats) -> None:
    behind = forward - given
    worst = int(behind.argmax())
    if behind[worst] > _MAX_BACKWARD_S or (given[-1] < 0 and len(given) > _MAX_TIMELESS):
        raise SigcapError(
            f"Time runs backwards by {behind[worst]:.3g} s at point {worst + 1}: "
            "give the points in the order written, with their times in seconds."
        )
    if forward[-1] == 0 and len(given) > _MAX_TIMELESS:
        raise SigcapError(
            f"All {len(given)} points have the same time: give each its time in seconds."
        )


def _moves_in_ticks(steps: Floats) -> bool:
    ticks = steps[(steps > 0) & (steps < 3.5 * _TICK_S)] / _TICK_S
    on_tick = np.abs(ticks - np.maximum(ticks.round(), 1)) < 0.001 / _TICK_S
    return bool(np.count_nonzero(on_tick) > 0.9 * len(ticks))


def _steady_times(t: Floats, coarse: bool, landings: Bools | bool) -> tuple[Floats, float]:
    """Strictly increasing times that keep the gaps of `t` and are evenly spaced between them."""
    spread, period, grain = _spread_bursts(t)
    index = np.arange(len(t))
    lag = spread - index * period
    excess = lag[1:] - lag[:-1]
    tolerance = period / 2 + max(_TICK_S * coarse, grain, 5 * median(np.abs(excess)))
    gaps = excess > tolerance
    if coarse and _is_prompt(t, _period_within_runs(t, gaps | landings) or period):
        # Such stamps are half a tick early on average, even where a stroke ends within its tick.
        gaps = (np.diff(t) > _TICK_S + 1.5 * period) | landings
        period = _period_within_runs(t, gaps) or period
        lag = t - index * period
    lag = moving_average(lag, gaps, max(2, round(_AVERAGING_S / period)))
    least_step = index * period / 4
    return np.maximum.accumulate(lag + index * period - least_step) + least_step, period


def _is_prompt(t: Floats, period: float) -> bool:
    """Whether each sample bears the tick in which it was made, and none waited for a later one."""
    spans = (np.unique(t, return_counts=True)[1] - 1) * period / _TICK_S
    return bool(spans.max() < 1.3 and (spans > 1).mean() < 0.1)


def _period_within_runs(t: Floats, gaps: Bools) -> float:
    """The period that fits all the runs between gaps best; 0 if they cannot tell."""
    run, index = np.append(0, np.cumsum(gaps)), np.arange(len(t))
    offset = index - (np.bincount(run, index) / np.bincount(run))[run]
    period = float(offset @ t / max(offset @ offset, 1))
    return period if period > _BURST_S else 0.0


def _spread_bursts(t: Floats) -> tuple[Floats, float, float]:
    """Space out the samples that were stamped together.

    Also gives the sampling period, and the time between bursts if they are the rule (else 0).
    """
    steps = t[1:] - t[:-1]
    apart = steps > np.minimum(steps, 2 * _TICK_S).mean() / 4
    last = np.flatnonzero(np.append(apart, True))
    sizes, waits = last[1:] - last[:-1], t[last[1:]] - t[last[:-1]]
    period = median(waits / sizes)
    unbroken = np.abs(waits - sizes * period) < max(1.5 * _TICK_S, period / 2)
    period = float(waits[unbroken].sum() / sizes[unbroken].sum())

    # A burst is stamped when it is delivered, so its samples belong in the wait before it.
    # Where there was no such wait, it bears the time of its first sample.
    anchor = last.copy()
    anchor[1:] -= np.where(waits < 0.5 * (sizes - 1) * period, sizes - 1, 0)
    anchor = anchor[np.append(0, np.cumsum(apart))]
    grain = median(waits) if len(last) < 0.9 * len(t) else 0.0
    return t[anchor] + (np.arange(len(t)) - anchor) * period, period, grain


def _roughness(t: Floats, x: Floats, y: Floats) -> float:
    velocity = np.diff(x + 1j * y) / np.diff(t)
    return float(np.abs(np.diff(velocity)).sum())
