"""Converting the numbers in files to a Signature's units: seconds, millimetres, degrees, 0..1.

A reader passes on what its file or format states. Every guess at an unstated unit, pressure's
full scale included, is made here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from sigcap.arrays import Floats
from sigcap.capture.samples import pen_angles
from sigcap.errors import SigcapError
from sigcap.sampling.clock import median
from sigcap.signature import Signature

SECONDS = {
    "s": 1.0,
    "sec": 1.0,
    "seconds": 1.0,
    "ms": 1e-3,
    "\u03bcs": 1e-6,
    "us": 1e-6,
    "ns": 1e-9,
}
MILLIMETRES = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "pt": 25.4 / 72, "himetric": 0.01}
# The plausible times between two samples. They span under a factor of 1000, so one unit fits.
_MIN_PERIOD_S, _MAX_PERIOD_S = 0.0009, 0.2


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class _GuessedPressureSignature(Signature):
    """A signature whose pressure was divided by a guess, which `on_one_scale` may revise."""

    full_scale: float = 1.0


def seconds_per_tick(clock: Floats) -> float:
    """Guess a clock's unit: the one of s, ms, us and ns that gives a plausible sampling rate."""
    steps = np.diff(clock)
    step = median(steps[steps > 0])
    if step == 0:
        return 1.0
    if not (steps == 1).all():  # Steps of 1 could be row numbers or milliseconds.
        for unit in (1.0, 1e-3, 1e-6, 1e-9):
            if _MIN_PERIOD_S <= step * unit <= _MAX_PERIOD_S:
                return unit
    raise SigcapError(f"its time advances in steps of {step:g}, which leaves the unit unclear.")


def angles_in_degrees(
    azimuth: Floats, altitude: Floats, per_degree: int | None = None
) -> tuple[Floats | None, Floats | None]:
    """Both angles in degrees, or None for columns of zeros.

    Without `per_degree`, values too large for degrees are taken as tenths of a degree.
    """
    if per_degree is None:
        per_degree = 10 if median(altitude) > 90 or median(azimuth) > 360 else 1
    if not altitude.any():
        return (azimuth / per_degree if azimuth.any() else None), None
    return azimuth / per_degree, altitude / per_degree


def angles_from_tilt(x_tilt: Floats, y_tilt: Floats) -> tuple[Floats | None, Floats | None]:
    """Azimuth and altitude in degrees from tilts in degrees, or None for columns of zeros."""
    return pen_angles(x_tilt, y_tilt) if x_tilt.any() or y_tilt.any() else (None, None)


def unit_pressure(levels: Floats, *stated_full_scales: float | None) -> Floats | None:
    """Pressure as 0..1, or None for a column of zeros.

    The full scale is the largest that the file or its format states, and otherwise a guess.

    >>> levels = np.array([0.0, 1500.0])
    >>> unit_pressure(levels, None, 3000).tolist(), unit_pressure(levels).round(2).tolist()
    ([0.0, 0.5], [0.0, 0.73])
    """
    if not levels.max() > 0:
        return None
    stated = max((scale or 0 for scale in stated_full_scales), default=0)
    return (levels / (stated or _guess_full_scale(levels))).clip(0, 1)


def bdalab_pressure(levels: Floats) -> Floats | None:
    """As `unit_pressure`, for BDALab's files, which use one of three scales and name none."""
    peak = levels.max()
    if peak > 1024:
        return unit_pressure(levels, 32767)
    return unit_pressure(levels, 1023 if peak > 1 else 1)


def mark_guessed_scale(signature: Signature, levels: Floats) -> Signature:
    """Record that the signature's pressure is `levels` on a guessed scale, for `on_one_scale`."""
    full_scale = _guess_full_scale(levels)
    if full_scale == 1 or signature.pressure is None:
        return signature
    values = (getattr(signature, field.name) for field in fields(Signature))
    return replace(_GuessedPressureSignature(*values), full_scale=full_scale)


def on_one_scale(signatures: Sequence[Signature]) -> list[Signature]:
    """Rescale one writer's guessed pressures to the largest guess among them.

    A lightly pressed take would otherwise seem to come from a tablet with fewer levels.
    """
    guessed = [s for s in signatures if isinstance(s, _GuessedPressureSignature)]
    largest = max((signature.full_scale for signature in guessed), default=1.0)

    def rescaled(signature: Signature) -> Signature:
        if not isinstance(signature, _GuessedPressureSignature) or signature.pressure is None:
            return signature
        pressure = signature.pressure * signature.full_scale / largest
        return replace(signature, pressure=pressure, full_scale=largest)

    return list(map(rescaled, signatures))


def _guess_full_scale(levels: Floats) -> float:
    """1 if the levels are fractions, or else the least of 1023, 2047, 4095... that fits them."""
    peak = levels.max()
    return 1.0 if peak <= 1.001 else float(2 ** max(10, np.ceil(np.log2(peak))) - 1)
