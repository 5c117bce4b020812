"""The one resampler: points at any rate, from a pen or a file, onto the 100 Hz grid.

`checked_points` validates the input, and `resample` does the work. Inside, positions are complex
numbers, x + iy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Bools, Complexes, Floats
from sigcap.errors import SigcapError
from sigcap.sampling.clock import TimeAxis, median, repair, unwrap
from sigcap.sampling.filters import MovingAverage, band_limit
from sigcap.sampling.grid import RATE_HZ, Runs

MAX_DURATION_S = 600
MIN_HOVER_POINTS = 10  # A source with fewer in-air points is taken not to record hover.

_MAX_VALUE = 1e15  # Keeps squares and their sums finite.
_PRESSURE_TOLERANCE = 1e-3  # Some tablets report 1024 on a scale that ends at 1023.

# A step is a gap if it is longer than both of these.
_MIN_GAP_S = 0.025
_MIN_GAP_PERIODS = 2.5

# To tell whether the pen was lifted in a gap, rested, or wrote on while samples were lost.
_MIN_LIFT_S = 0.035
_MAX_LOSS_S = 1.0
_MAX_REST_TRAVEL_STEPS = 1.5  # How far a resting pen may drift across a gap, in ordinary steps.
_FIRM_PRESSURE_SHARE = 0.3  # Of the median pressure.
_STEADY_PRESSURE_SHARE = 0.95  # Of the pressure one sample further from the gap.

_MIN_LEAP_STEPS = 4  # No pen goes this many ordinary steps in one: time in the air is missing.

_FILTER_BELOW_PERIOD_S = 0.009  # Faster devices are low-pass filtered, to prevent aliasing.
_SMOOTHING_S = 0.005  # The half-width of that filter for pressure and angles.


@dataclass(frozen=True, slots=True)
class Points:
    """Valid input: finite channels of equal length, from the first pen-down to the last pen-up."""

    t: Floats
    x: Floats
    y: Floats
    contact: Bools
    pressure: Floats | None
    azimuth: Floats | None
    altitude: Floats | None
    stroke_starts: Bools | None
    skipped: int  # How many points of hover came before these.


@dataclass(frozen=True, slots=True)
class Resampled:
    """The channels at 100 Hz, and what was learnt about the input's timing."""

    channels: dict[str, Any]  # The arrays of a Signature, by name.
    axis: TimeAxis
    lost_s: float  # How long the pen wrote without any sample arriving.


def checked_points(t: ArrayLike, **given: ArrayLike | None) -> Points:
    """Validate times and named channels, and trim the hover before and after the ink.

    Raises a SigcapError that says what is wrong with them.
    """
    times = _checked_channel("t", t, None)
    channels = {
        name: _checked_channel(name, values, len(times))
        for name, values in given.items()
        if values is not None
    }
    if (pressure := channels.get("pressure")) is not None:
        channels["pressure"] = _checked_pressure(pressure)
    touch = channels.get("contact", channels.get("pressure"))
    contact = np.ones(len(times), bool) if touch is None else touch > 0
    touching = contact.nonzero()[0]
    if not len(touching):
        raise SigcapError("The pen never touches the tablet: every point is in the air.")
    kept = slice(touching[0], touching[-1] + 1)
    if (duration := unwrap(times[kept]).max()) > MAX_DURATION_S:
        raise SigcapError(
            f"A signature may last {MAX_DURATION_S} s and this one lasts {duration:.6g} s: "
            "see that its times are in seconds and that its clock does not jump."
        )
    trimmed = {name: values[kept] for name, values in channels.items()}
    return Points(
        times[kept],
        trimmed["x"],
        trimmed["y"],
        contact[kept],
        trimmed.get("pressure"),
        trimmed.get("azimuth"),
        trimmed.get("altitude"),
        trimmed["stroke_starts"] > 0 if "stroke_starts" in trimmed else None,
        int(touching[0]),
    )


def resample(points: Points) -> Resampled:
    """Interpolate every channel at 100 Hz.

    1. Repair the timestamps.
    2. Find the gaps, where samples are missing, and decide in which of them the pen was lifted.
    3. Share the grid among the strokes, so that every stroke and every lift has a point.
    4. Low-pass filter the input of a fast device, and interpolate within each run of samples.
    5. Bridge the gaps with straight lines, and mark those points as `bridged`.
    """
    axis = repair(points.t, points.x, points.y, _pen_downs_without_hover(points))
    if _is_on_grid(axis.t) and not _has_unrecorded_lifts(points):
        return Resampled(_as_they_are(points), axis, 0.0)
    t, position = axis.t, points.x + 1j * points.y

    # One value a step.
    steps = t[1:] - t[:-1]
    gap = steps > max(_MIN_GAP_S, _MIN_GAP_PERIODS * axis.period)
    jumped = _jumps(position, gap)
    lifted = _unrecorded_lifts(points, steps, gap, jumped)
    in_stroke = points.contact[:-1] & points.contact[1:] & ~lifted
    # Some files leave out the time in the air, so the next stroke begins at once, elsewhere.
    instant = (lifted | _leaps(position, ~in_stroke)) & ~gap
    gap = gap | instant

    # One value a grid point.
    strokes = Runs.between(t, ~in_stroke, points.contact).kept_apart()
    grid = np.arange(strokes.last[-1] + 1) / RATE_HZ
    contact, stroke_times = strokes.match(grid)
    sampled, run_times = Runs.between(t, gap).match(grid)
    if instant.any():  # Beside such a lift, the nearest sample may belong to the other stroke.
        ends, times = strokes.ends_beside(t[:-1][instant])
        sampled[ends], run_times[ends] = True, times
    # A flick covers millimetres in the 5 ms that the grid may stop short. Two steps make that up.
    if strokes.last[-1] - strokes.first[-1] > 1:
        run_times[-2] += max(0, t[-1] - grid[-1]) / 2
    sampled[-1], run_times[-1] = True, t[-1]
    sampled_grid, sampled_times = grid[sampled], run_times[sampled]
    is_fast = 0 < axis.period < _FILTER_BELOW_PERIOD_S

    def smoothing(cuts: Bools) -> Callable[[Floats], Floats]:
        if not is_fast:
            return lambda values: values
        average = MovingAverage(cuts, round(_SMOOTHING_S / axis.period), hold_ends=True)
        # Rounding and clipping keep a constant exact.
        return lambda values: average(values).round(9).clip(values.min(), values.max())

    def bridge(values: Floats) -> Floats:
        """Fill the gaps from the grid points around them, so resampling twice changes nothing."""
        return np.interp(grid, sampled_grid, values) if len(sampled_grid) < len(grid) else values

    filtered = band_limit(t, position, gap) if is_fast else position
    path = _interpolate_positions(sampled_times, t, filtered, gap)
    x, y = bridge(path.real), bridge(path.imag)
    channels = {"x": x, "y": y, "contact": contact, "bridged": ~sampled}
    if points.pressure is not None:
        pressure = smoothing(gap | ~in_stroke)(points.pressure)[points.contact]
        channels["pressure"] = np.interp(stroke_times, t[points.contact], pressure) * contact
    smoothed = smoothing(gap)
    if points.azimuth is not None:
        azimuth = smoothed(_unwrap_degrees(points.azimuth))
        channels["azimuth"] = _wrap_degrees(bridge(np.interp(sampled_times, t, azimuth)))
    if points.altitude is not None:
        channels["altitude"] = bridge(np.interp(sampled_times, t, smoothed(points.altitude)))
    return Resampled(channels, axis, float((steps[jumped & in_stroke] - axis.period).sum()))


def _is_on_grid(t: Floats) -> bool:
    """Whether there is one sample at each point of the grid, as in what sigcap itself wrote."""
    if round(t[-1] * RATE_HZ) != len(t) - 1:
        return False
    return bool(np.abs(t - np.arange(len(t)) / RATE_HZ).max() < 1e-9)


def _has_unrecorded_lifts(points: Points) -> bool:
    starts = points.stroke_starts
    return starts is not None and bool((starts[1:] & points.contact[:-1]).any())


def _as_they_are(points: Points) -> dict[str, Any]:
    contact = points.contact
    channels = {"x": points.x, "y": points.y, "contact": contact, "bridged": np.zeros_like(contact)}
    if points.pressure is not None:
        channels["pressure"] = points.pressure * contact
    if points.azimuth is not None:
        channels["azimuth"] = _wrap_degrees(points.azimuth)
    if points.altitude is not None:
        channels["altitude"] = points.altitude
    return channels


def _checked_channel(name: str, values: ArrayLike, count: int | None) -> Floats:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError):
        raise SigcapError(f"{name} must be a sequence of numbers.") from None
    if numbers.ndim != 1:
        raise SigcapError(f"{name} must have one number a point, not the shape {numbers.shape}.")
    if count is not None and len(numbers) != count:
        raise SigcapError(f"{name} has {len(numbers)} values for {count} times: give one each.")
    if not len(numbers):
        raise SigcapError("There are no points: a signature needs at least one.")
    # The first test is the quicker, and clears nearly all.
    if not (np.vdot(numbers, numbers) < _MAX_VALUE**2 or np.abs(numbers).max() < _MAX_VALUE):
        at = int((np.abs(numbers) < _MAX_VALUE).argmin())
        raise SigcapError(
            f"{name} is {numbers[at]:g} at point {at + 1}: "
            f"every value must be a finite number below {_MAX_VALUE:g}."
        )
    return numbers


def _checked_pressure(pressure: Floats) -> Floats:
    low, high = pressure.min(), pressure.max()
    if low < -_PRESSURE_TOLERANCE or high > 1 + _PRESSURE_TOLERANCE:
        raise SigcapError(
            f"Pressure must lie between 0 and 1, but runs from {low:g} to {high:g}: "
            "divide it by the device's greatest value."
        )
    return pressure if low >= 0 and high <= 1 else pressure.clip(0, 1)


def _pen_downs_without_hover(points: Points) -> Bools:
    """The steps that start a stroke after no in-air sample, or only the one reporting the lift."""
    contact = points.contact
    pen_downs: Bools = np.zeros(len(contact) - 1, bool)
    pen_downs[1:] = contact[2:] & ~contact[1:-1] & contact[:-2]
    return pen_downs if points.stroke_starts is None else pen_downs | points.stroke_starts[1:]


def _jumps(position: Complexes, gap: Bools) -> Bools:
    """The gaps across which the pen moved further than in an ordinary step, so it did not rest."""
    if not gap.any():
        return gap
    travel = np.abs(position[1:] - position[:-1])
    recorded = np.concatenate(([0], travel * ~gap, [0]))
    usual = np.maximum(np.maximum(recorded[:-2], recorded[2:]), median(recorded[recorded > 0]))
    return gap & (travel > _MAX_REST_TRAVEL_STEPS * usual)


def _leaps(position: Complexes, in_air: Bools) -> Bools:
    """The steps in the air that are far longer than most, and than the five steps around them."""
    travel = np.abs(position[1:] - position[:-1])
    leaps = in_air & (travel > _MIN_LEAP_STEPS * median(travel[travel > 0]))
    if len(at := leaps.nonzero()[0]):
        around = np.sort(travel.take(at[:, None] + np.arange(-2, 3), mode="clip"))
        leaps[at] = travel[at] > _MIN_LEAP_STEPS * around[:, 2]
    return leaps


def _unrecorded_lifts(points: Points, steps: Floats, gap: Bools, jumped: Bools) -> Bools:
    """The steps between two points in contact during which the pen was in the air.

    A source that marks its strokes or records hover needs no guess. Otherwise pressure decides: it
    fades around a lift, and stays steady around a rest or lost samples. Without pressure, a gap is
    a lift if the pen reappears somewhere else.
    """
    if points.stroke_starts is not None:
        return points.stroke_starts[1:] & points.contact[:-1]
    if not gap.any() or np.count_nonzero(~points.contact) >= MIN_HOVER_POINTS:
        return np.zeros_like(gap)
    gap = gap & points.contact[:-1] & points.contact[1:]
    if points.pressure is None or not np.ptp(points.pressure[points.contact]):
        return gap & jumped & (steps > _MIN_LIFT_S)
    return gap & (~_pressure_is_steady(points.pressure) | (jumped & (steps > _MAX_LOSS_S)))


def _pressure_is_steady(pressure: Floats) -> Bools:
    """The steps with firm pressure at both ends, neither falling before nor rising after."""
    padded = np.pad(pressure, 1, mode="edge")
    firm = _FIRM_PRESSURE_SHARE * median(pressure)
    before = pressure[:-1] > np.maximum(firm, _STEADY_PRESSURE_SHARE * padded[:-3])
    return before & (pressure[1:] > np.maximum(firm, _STEADY_PRESSURE_SHARE * padded[3:]))


def _interpolate_positions(at: Floats, t: Floats, position: Complexes, gap: Bools) -> Complexes:
    """Positions at the times `at`, by piecewise cubics that use no sample from beyond a gap."""
    later = t[1:] > t[:-1]
    if not later.all():
        kept = np.append(True, later)
        t, position, gap = t[kept], position[kept], gap[later]
    latest = t.searchsorted(at + 1e-7, side="right") - 1
    if len(t) == 1 or (at - t[latest]).max() < 1e-7:  # There is a sample at every time asked for.
        return position[latest]
    steps, moves = t[1:] - t[:-1], position[1:] - position[:-1]
    velocity = moves / steps
    # The t**2 coefficient of the parabola through each sample and its two neighbours.
    quadratic = (velocity[1:] - velocity[:-1]) / (steps[1:] + steps[:-1]) * ~(gap[1:] | gap[:-1])
    quadratic = np.concatenate(([0], quadratic, [0]))
    step = np.minimum(latest, len(steps) - 1)
    elapsed = at - t[step]
    elapsed[elapsed < 1e-7] = 0  # A sample that lies on the grid is passed on unchanged.
    share = elapsed / steps[step]
    blended = quadratic[step] * (1 - share) + quadratic[step + 1] * share
    sag = blended * elapsed * (steps[step] - elapsed)  # From the straight line across the step.
    between: Complexes = position[step] + moves[step] * share - sag
    return np.where(share > 1 - 1e-5, position[step + 1], between)


def _unwrap_degrees(degrees: Floats) -> Floats:
    """Angles with no jump at 360, so that 359 and 1 are neighbours."""
    turns = np.rint((degrees[1:] - degrees[:-1]) / 360)
    return degrees - 360 * np.append(0, np.cumsum(turns)) if turns.any() else degrees


def _wrap_degrees(degrees: Floats) -> Floats:
    """Angles from 0 up to 360. Twice, since -1e-15 % 360 is 360."""
    return degrees if degrees.min() > 0 and degrees.max() < 360 else degrees % 360 % 360
