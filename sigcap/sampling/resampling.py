"""The one resampler: points at any rate, from a pen or a file, onto the 100 Hz grid."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Bools, Complexes, Floats, Ints
from sigcap.errors import SigcapError
from sigcap.sampling.clock import TimeAxis, median, repair, unwrap
from sigcap.sampling.filters import band_limit, moving_average

MAX_DURATION_S = 600
_MAX_VALUE = 1e15  # Squares and their sums stay finite.
_PRESSURE_SLACK = 1e-3  # Some tablets reach 1024 of 1023.


@dataclass(frozen=True, slots=True)
class Points:
    """Equally long finite channels from the first pen-down to the last pen-up."""

    t: Floats
    x: Floats
    y: Floats
    contact: Bools
    pressure: Floats | None
    azimuth: Floats | None
    altitude: Floats | None
    stroke_starts: Bools | None


def checked_points(t: ArrayLike, **given: ArrayLike | None) -> Points:
    """Points from times and the other channels by name, or a SigcapError that says why not."""
    times = _numbers("t", t, None)
    channels = {
        name: _numbers(name, values, len(times))
        for name, values in given.items()
        if values is not None
    }
    if (pressure := channels.get("pressure")) is not None:
        channels["pressure"] = _unit_pressure(pressure)
    contact = channels.get("contact", channels.get("pressure", np.ones(len(times)))) > 0
    touching = np.flatnonzero(contact)
    if not len(touching):
        raise SigcapError("The pen never touches the tablet: every point is in the air.")
    kept = slice(touching[0], touching[-1] + 1)
    if (duration := unwrap(times[kept]).max()) > MAX_DURATION_S:
        raise SigcapError(
            f"A signature may last {MAX_DURATION_S} s and this one lasts {duration:.6g} s: "
            "see that its times are in seconds and that its clock does not jump."
        )
    cut = {name: values[kept] for name, values in channels.items()}
    return Points(
        times[kept],
        cut["x"],
        cut["y"],
        contact[kept],
        cut.get("pressure"),
        cut.get("azimuth"),
        cut.get("altitude"),
        cut["stroke_starts"] > 0 if "stroke_starts" in cut else None,
    )


def _numbers(name: str, values: ArrayLike, count: int | None) -> Floats:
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
    usable = np.abs(numbers) < _MAX_VALUE
    if not usable.all():
        at = int(usable.argmin())
        raise SigcapError(
            f"{name} is {numbers[at]:g} at point {at + 1}: "
            f"every value must be a finite number below {_MAX_VALUE:g}."
        )
    return numbers


def _unit_pressure(pressure: Floats) -> Floats:
    low, high = pressure.min(), pressure.max()
    if low < -_PRESSURE_SLACK or high > 1 + _PRESSURE_SLACK:
        raise SigcapError(
            f"Pressure must lie between 0 and 1, but runs from {low:g} to {high:g}: "
            "divide it by the device's greatest value."
        )
    return pressure if low >= 0 and high <= 1 else pressure.clip(0, 1)


RATE_HZ = 100
_MIN_GAP_S = 0.025
_MIN_GAP_PERIODS = 2.5
_MIN_LIFT_S = 0.035
_REST_STEPS = 1.5  # A resting pen moves no further across a gap than so many ordinary steps.
MIN_HOVER_POINTS = 10  # A source with fewer in-air points does not follow the pen in the air.
_LONGEST_LOSS_S = 1.0
_FIRM = 0.3  # Of the median pressure.
_HELD = 0.95  # Of the pressure one sample further from a gap.
_FILTER_BELOW_S = 0.009  # Sampling periods that need a low-pass filter.
_BLUR_S = 0.005


@dataclass(frozen=True, slots=True)
class Resampled:
    channels: dict[str, Any]  # The arrays of a Signature, by name.
    axis: TimeAxis
    lost_s: float  # Time in which the pen moved on the tablet and no sample came.


def resample(points: Points) -> Resampled:
    """Repair the clock, find gaps and strokes, and interpolate every channel."""
    axis = repair(points.t, points.x, points.y, _landings(points))
    t, place = axis.t, points.x + 1j * points.y
    steps = t[1:] - t[:-1]
    gap = steps > max(_MIN_GAP_S, _MIN_GAP_PERIODS * axis.period)
    skipped = _moved_unseen(place, gap)
    unseen_lift = _unseen_lifts(points, steps, gap, skipped)
    gap = gap | unseen_lift
    inked = points.contact[:-1] & points.contact[1:] & ~unseen_lift

    grid = np.arange(_nearest(t[-1:])[0] + 1) / RATE_HZ
    contact, in_stroke = _within(grid, t, ~inked, points.contact)
    sampled, in_run = _within(grid, t, gap, True)
    known, at = grid[sampled], in_run[sampled]
    is_fast = 0 < axis.period < _FILTER_BELOW_S

    def blurred(values: Floats, cuts: Bools) -> Floats:
        if not is_fast:
            return values
        smooth = moving_average(values, cuts, round(_BLUR_S / axis.period), hold_ends=True)
        return smooth.round(9).clip(values.min(), values.max())  # A level stays exactly level.

    def bridge(values: Floats) -> Floats:
        """Gaps are bridged between grid points, so that resampling again changes nothing."""
        return np.interp(grid, known, values) if len(known) < len(grid) else values

    path = _curve(at, t, band_limit(t, place, gap) if is_fast else place, gap)
    x, y = bridge(path.real), bridge(path.imag)
    channels = {"x": x, "y": y, "contact": contact, "bridged": ~sampled}
    if points.pressure is not None:
        pressure = blurred(points.pressure, gap | ~inked)[points.contact]
        channels["pressure"] = np.interp(in_stroke, t[points.contact], pressure) * contact
    if points.azimuth is not None:
        turning = bridge(np.interp(at, t, blurred(_unwound(points.azimuth), gap)))
        channels["azimuth"] = turning % 360 % 360  # -1e-15 % 360 is 360.
    if points.altitude is not None:
        channels["altitude"] = bridge(np.interp(at, t, blurred(points.altitude, gap)))
    return Resampled(channels, axis, float((steps[skipped & inked] - axis.period).sum()))


def _landings(points: Points) -> Bools:
    """The steps onto a stroke that no hover leads to, but at most the report of the lift."""
    contact = points.contact
    landings: Bools = contact[1:] & ~contact[:-1] & np.append(False, contact)[:-2]
    return landings if points.stroke_starts is None else landings | points.stroke_starts[1:]


def _moved_unseen(place: Complexes, gap: Bools) -> Bools:
    """The gaps across which the pen went further than the steps around them would take it."""
    if not gap.any():
        return gap
    travel = np.abs(place[1:] - place[:-1])
    seen = np.concatenate(([0], travel * ~gap, [0]))
    usual = np.maximum(np.maximum(seen[:-2], seen[2:]), median(seen[seen > 0]))
    return gap & (travel > _REST_STEPS * usual)


def _unseen_lifts(points: Points, steps: Floats, gap: Bools, skipped: Bools) -> Bools:
    """The steps from one touching point to the next in which the pen was in the air.

    A source that marks strokes or has in-air points says so itself. In any other, pressure
    fades at a lift and holds where the pen rested or samples were lost. Failing that, a pen that
    turns up elsewhere after a gap was lifted, and one that turns up where it was had rested.
    """
    if points.stroke_starts is not None:
        return points.stroke_starts[1:] & points.contact[:-1]
    if not gap.any() or np.count_nonzero(~points.contact) >= MIN_HOVER_POINTS:
        return np.zeros_like(gap)
    gap = gap & points.contact[:-1] & points.contact[1:]
    if points.pressure is None or not np.ptp(points.pressure[points.contact]):
        return gap & skipped & (steps > _MIN_LIFT_S)
    return gap & (~_pressure_holds(points.pressure) | (skipped & (steps > _LONGEST_LOSS_S)))


def _pressure_holds(pressure: Floats) -> Bools:
    """The steps that pressure neither falls into nor rises out of."""
    padded = np.pad(pressure, 1, mode="edge")
    least = _FIRM * median(pressure)
    before = pressure[:-1] > np.maximum(least, _HELD * padded[:-3])
    return before & (pressure[1:] > np.maximum(least, _HELD * padded[3:]))


def _nearest(t: Floats) -> Ints:
    return (t * RATE_HZ + 0.4999).astype(np.int64)


def _within(grid: Floats, t: Floats, cuts: Bools, among: Bools | bool) -> tuple[Bools, Floats]:
    """Which grid points belong to an uncut run of the samples `among`, and their times within it.

    A run claims the grid points nearest to its ends, so the briefest dot keeps one.
    """
    edges = np.concatenate(([True], cuts, [True]))
    starts, ends, index = t[edges[:-1] & among], t[edges[1:] & among], np.arange(len(grid))
    run = _nearest(starts).searchsorted(index, side="right") - 1
    return index <= _nearest(ends)[run], np.minimum(np.maximum(grid, starts[run]), ends[run])


def _curve(at: Floats, t: Floats, place: Complexes, gap: Bools) -> Complexes:
    """Positions at times `at`: a cubic between samples that takes no slope from beyond a gap."""
    later = t[1:] > t[:-1]
    if not later.all():
        kept = np.append(True, later)
        t, place, gap = t[kept], place[kept], gap[later]
    if len(t) == 1:
        return place
    steps, moves = t[1:] - t[:-1], place[1:] - place[:-1]
    velocity = moves / steps
    # A parabola through three samples gives the velocity at the middle one.
    bend = (velocity[1:] - velocity[:-1]) / (steps[1:] + steps[:-1]) * ~(gap[1:] | gap[:-1])
    bend = np.concatenate(([0], bend, [0]))
    step = np.minimum(t.searchsorted(at + 1e-7, side="right") - 1, len(steps) - 1)
    since = at - t[step]
    since[since < 1e-7] = 0  # A sample that lies on the grid passes through untouched.
    share = since / steps[step]
    bow = (bend[step] * (1 - share) + bend[step + 1] * share) * since * (steps[step] - since)
    between: Complexes = place[step] + moves[step] * share - bow
    return np.where(share > 1 - 1e-5, place[step + 1], between)


def _unwound(degrees: Floats) -> Floats:
    """Angles with no jump at 360, so that 359 and 1 are neighbours."""
    turns = np.rint((degrees[1:] - degrees[:-1]) / 360)
    return degrees - 360 * np.append(0, np.cumsum(turns)) if turns.any() else degrees
