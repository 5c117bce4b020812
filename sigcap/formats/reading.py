"""From a file's points to a signature: the rules that are the same for every format.

For each of time, y, pressure and angles, what the user states comes first, then what the file or
its format states, and last a guess. Every guess leaves a sentence in `Reading.assumptions`, in
which nothing is particular to the file, so that a data set's can be counted.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sigcap.arrays import Floats
from sigcap.capture.samples import pen_angles
from sigcap.errors import SigcapError
from sigcap.formats import units
from sigcap.formats.options import MAX_RATE_HZ, ReadOptions
from sigcap.formats.parsing import quoted
from sigcap.formats.points import FilePoints
from sigcap.sampling.clock import ClockError, TimeAxis, median, repair, unwrap
from sigcap.sampling.resampling import checked_points, resample
from sigcap.signature import MAX_DURATION_S, Signature

_MAX_OVER_FULL_PRESSURE = 1.01  # Some tablets report 256 on a scale that ends at 255.
_MAX_RATE_ERROR = 0.2  # By this share a file's clock may differ from a stated rate, unremarked.
_MAX_TICK_S = 0.11  # Samples that share a longer tick cannot be put back in their places.
_MIN_POINTS_TO_ADVANCE = 17  # Fewer may be a tap, within a tick or two of a good clock.
_CLOCK_IGNORED = "The clock stands, runs backwards or is too coarse, so the stated rate is used."
_ONE_CLOCK = (
    "A file holds one signature, in the order written and on one clock. To ignore its clock, and "
    "so the time between strokes, give the samples a second with --rate."
)


@dataclass(frozen=True, slots=True)
class Reading:
    """A file's signature, and how the file was understood."""

    signature: Signature
    format: str
    rate_hz: float | None  # The file's own, before resampling. None for a single dot.
    y_down: bool  # Whether y was taken to run down in the file. In the signature it runs up.
    guessed_full_pressure: float | None  # None if the scale is stated, or there is no pressure.
    other_assumptions: tuple[str, ...]

    @property
    def assumptions(self) -> tuple[str, ...]:
        """A sentence for each guess. Equal guesses give equal sentences."""
        if self.guessed_full_pressure is None:
            return self.other_assumptions
        full = f"Full pressure is taken to be {self.guessed_full_pressure:g} (--pressure-max)."
        return (*self.other_assumptions, full)

    def with_full_pressure(self, full: float) -> Self:
        """The reading with a larger guess at full pressure, such as its whole data set's."""
        own, pressure = self.guessed_full_pressure, self.signature.pressure
        if own is None or pressure is None or own >= full:
            return self
        signature = replace(self.signature, pressure=pressure * (own / full))
        return replace(self, signature=signature, guessed_full_pressure=full)


def interpret(points: FilePoints, format: str, options: ReadOptions) -> Reading:
    """Convert a file's points to a signature's units, and resample them."""
    assumptions = list(points.assumptions)
    if points.contact is None and points.stroke_starts is None and not _hovers(points):
        assumptions.append("Pen lifts are not recorded, and are inferred from the gaps in time.")
    t = _seconds(points, options, assumptions)
    y_down = points.y_down if options.y_down is None else options.y_down
    if y_down is None:
        assumptions.append("y is taken to run up (--y-down).")
    guessed_full = guessed_full_pressure(points, options)
    azimuth, altitude = _degrees(points, options, assumptions)
    checked = checked_points(
        t,
        x=points.x,
        y=-points.y if y_down else points.y,
        pressure=_unit_pressure(points, options, guessed_full),
        contact=points.contact,
        stroke_starts=points.stroke_starts,
        azimuth=azimuth,
        altitude=altitude,
    )
    try:
        resampled = resample(checked)
        if points.clock is not None:
            _require_fine_clock(checked.t, resampled.axis)
    except ClockError as error:
        if points.clock is None:  # Then the file gives only the time at which each stroke begins.
            raise SigcapError(
                "at that rate a stroke would run into the next; give a higher --rate."
            ) from None
        if options.rate_hz:
            ignored = (*points.assumptions, _CLOCK_IGNORED)
            return interpret(replace(points, clock=None, assumptions=ignored), format, options)
        raise points.error(checked.skipped + error.point, f"{error.cause}. {_ONE_CLOCK}") from None
    channels = resampled.channels
    if points.bridged is not None and len(points.bridged) == len(channels["x"]):
        channels = channels | {"bridged": points.bridged}
    signature = Signature(**channels, in_mm=points.in_mm)
    rate_hz = round(1 / resampled.axis.period, 1) if resampled.axis.period else None
    return Reading(signature, format, rate_hz, bool(y_down), guessed_full, tuple(assumptions))


def guessed_full_pressure(points: FilePoints, options: ReadOptions) -> float | None:
    """The full pressure that this file alone suggests, or None if there is nothing to guess."""
    if points.pressure is None or options.pressure_max or points.full_pressure:
        return None
    peak = float(points.pressure.max())
    return units.guess_full_pressure(peak, points.usual_full_pressures) if peak > 0 else None


def _require_fine_clock(t: Floats, axis: TimeAxis) -> None:
    """Refuse a clock that says too little for its repair to be right.

    This is for files only: a pen's take cannot be read again with a stated rate.
    """
    if not axis.repairs and axis.period * MAX_RATE_HZ >= 1:
        return
    steps, half = np.diff(t), len(t) // 2
    tick = median(steps[steps > 0])
    advance = median(t[half:]) - median(t[:half])  # Medians pass over the long interval of a lift.
    if tick > _MAX_TICK_S and steps.min() >= 0 and _mostly_repeats(t):
        raise ClockError(0, f"the clock ticks only every {tick:.3g} s, which is too coarse")
    if len(t) >= _MIN_POINTS_TO_ADVANCE and advance <= max(tick, 0.99 * half / MAX_RATE_HZ):
        cause = "time hardly advances, as if it were in another unit or counted from the row above"
        raise ClockError(0, cause)


def _mostly_repeats(clock: Floats) -> bool:
    return 2 * int(np.count_nonzero(np.diff(clock))) < len(clock) - 1


def _hovers(points: FilePoints) -> bool:
    return points.pressure is not None and points.pressure.min() <= 0 < points.pressure.max()


def _seconds(points: FilePoints, options: ReadOptions, assumptions: list[str]) -> Floats:
    if points.clock is None:
        t = _sample_times(points, options, assumptions)
    else:
        ticks = points.clock - points.clock[0]  # First, or a date in milliseconds loses digits.
        if (tick := _seconds_per_tick(ticks, points, options, assumptions)) is None:
            assumptions.append(_CLOCK_IGNORED)
            return _seconds(replace(points, clock=None), options, assumptions)
        t = unwrap(ticks * tick)
    beyond = np.abs(t) > MAX_DURATION_S
    if beyond.any():
        row = int(beyond.argmax())
        cause = f"the clock is {t[row]:.6g} s from its start, and the limit is {MAX_DURATION_S} s."
        raise points.error(row, cause)
    return t


def _sample_times(points: FilePoints, options: ReadOptions, assumptions: list[str]) -> Floats:
    rate_hz = options.rate_hz or points.usual_rate_hz
    if rate_hz is None:
        raise SigcapError(
            "it has positions but no times, which the measures need. In a table, name their "
            "column t_s or t_ms. If the device sampled at a steady rate, give that with --rate."
        )
    if options.rate_hz is None:
        assumptions.append(
            f"There is no clock, so the rate is taken to be {rate_hz:g} Hz (--rate)."
        )
    numbers = np.arange(len(points.x)) if points.sample_numbers is None else points.sample_numbers
    return numbers / rate_hz + (0 if points.origins_s is None else points.origins_s)


def _seconds_per_tick(
    clock: Floats, points: FilePoints, options: ReadOptions, assumptions: list[str]
) -> float | None:
    """None if the stated rate must take the clock's place."""
    steps = clock[1:] - clock[:-1]
    step = median(steps[steps > 0])
    tick = points.seconds_per_tick
    if step == 0:
        return tick or 1.0
    if tick is None:
        return _unstated_tick(clock, step, points, options.rate_hz, assumptions)
    if options.rate_hz and abs(step * tick * options.rate_hz - 1) > _MAX_RATE_ERROR:
        assumptions.append(f"The file's own clock is used, not the rate of {options.rate_hz:g} Hz.")
    return tick


def _unstated_tick(
    clock: Floats, step: float, points: FilePoints, rate_hz: float | None, assumptions: list[str]
) -> float | None:
    """The seconds in a guessed unit, unless a stated rate contradicts it."""
    unit = None if points.unknown_time_unit else units.guess_time_unit(np.diff(clock))
    if rate_hz:
        tick = units.SECONDS[unit] if unit else 1 / (step * rate_hz)
        error = _period(clock * tick, points, step * tick) * rate_hz
        if abs(error - 1) > _MAX_RATE_ERROR:
            tick, unit = tick / error, None
        if unit is None and _mostly_repeats(clock):  # Then a step is not one sample's time.
            return None
        if unit is None:
            assumptions.append(f"The clock's unit is taken from the rate of {rate_hz:g} Hz.")
            return tick
    if unit is None:
        cause = (
            f"its unit of time, {quoted(points.unknown_time_unit)}, is not known"
            if points.unknown_time_unit
            else f"its time advances in steps of {step:g}, which leaves the unit unclear"
        )
        raise SigcapError(
            f"{cause}. Name the column t_s or t_ms, or like `t (0.1 ms)`, or give the samples a "
            "second with --rate."
        )
    assumptions.append(f"Time is taken to be in {unit}.")
    return units.SECONDS[unit]


def _period(t: Floats, points: FilePoints, step: float) -> float:
    """The sampling period, which is not the usual `step` if stamps repeat or come in bursts."""
    try:
        return repair(t, points.x, points.y).period or step
    except ClockError:
        return step


def _unit_pressure(
    points: FilePoints, options: ReadOptions, guessed_full: float | None
) -> Floats | None:
    """Pressure as 0..1, or None for a column of zeros."""
    levels, full = points.pressure, options.pressure_max or points.full_pressure or guessed_full
    if levels is None or full is None or not (peak := levels.max()) > 0:
        return None
    if peak > full * _MAX_OVER_FULL_PRESSURE:
        cause = f"the pressure is {peak:g}, but {full:g} is full; give the device's scale with"
        raise points.error(int(levels.argmax()), f"{cause} --pressure-max.")
    zero = points.zero_pressure if points.zero_pressure < full else 0
    return ((levels - zero) / (full - zero)).clip(0, 1)


def _degrees(
    points: FilePoints, options: ReadOptions, assumptions: list[str]
) -> tuple[Floats | None, Floats | None]:
    """Azimuth and altitude, or None for what the device left at zero."""
    if points.angles is None or not any(angle.any() for angle in points.angles):
        return None, None
    unit = options.angle_unit or points.angle_unit
    if unit is None:
        unit = units.guess_angle_unit(*points.angles)
        assumptions.append(f"Angles are taken to be in {units.ANGLE_NAMES[unit]} (--angle-unit).")
    first, second = (angle / (1 / units.DEGREES[unit]) for angle in points.angles)
    if points.angles_are_tilts:
        return pen_angles(first, second)
    azimuth = (180 - first) % 360 if points.anticlockwise_from_bottom else first
    return azimuth if first.any() else None, second if second.any() else None
