"""From the numbers that files hold to the units of a Signature, and the points to write back."""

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
_PERIODS_S = (0.0009, 0.2)  # Narrower than a factor of 1000, so that only one unit can fit.


def seconds_per_tick(clock: Floats) -> float:
    """The unit of a clock that names none: the one in which it runs at a pen's rate."""
    steps = np.diff(clock)
    step = median(steps[steps > 0])
    if step == 0:
        return 1.0
    if not (steps == 1).all():  # That may be a row number as well as milliseconds.
        for unit in (1.0, 1e-3, 1e-6, 1e-9):
            if _PERIODS_S[0] <= step * unit <= _PERIODS_S[1]:
                return unit
    raise SigcapError(f"its time advances in steps of {step:g}, which leaves the unit unclear.")


def unit_pressure(levels: Floats, full: float | None = None) -> Floats | None:
    """Pressure as 0..1, or None for a column of zeros."""
    return (levels / (full or guess_full(levels))).clip(0, 1) if levels.max() > 0 else None


def angles_in_degrees(
    azimuth: Floats, altitude: Floats, per_degree: int | None = None
) -> tuple[Floats | None, Floats | None]:
    """Both angles in degrees, or None for columns of zeros.

    They are in tenths of a degree if a pen could not stand like that in whole ones.
    """
    if per_degree is None:
        per_degree = 10 if median(altitude) > 90 or median(azimuth) > 360 else 1
    if not altitude.any():
        return (azimuth / per_degree if azimuth.any() else None), None
    return azimuth / per_degree, altitude / per_degree


def angles_of_tilt(x_tilt: Floats, y_tilt: Floats) -> tuple[Floats | None, Floats | None]:
    return pen_angles(x_tilt, y_tilt) if x_tilt.any() or y_tilt.any() else (None, None)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class _Guessed(Signature):
    full: float = 1.0


def guess_full(levels: Floats) -> float:
    """Pressure above 1 has 1024, 2048, 4096... levels: the fewest that hold these."""
    top = levels.max()
    return 1.0 if top <= 1.001 else float(2 ** max(10, np.ceil(np.log2(top))) - 1)


def with_guess(signature: Signature, levels: Floats) -> Signature:
    """Note that the signature's pressure is `levels` on a guessed scale."""
    full = guess_full(levels)
    if full == 1 or signature.pressure is None:
        return signature
    values = (getattr(signature, each.name) for each in fields(Signature))
    return replace(_Guessed(*values), full=full)


def on_one_scale(signatures: Sequence[Signature]) -> list[Signature]:
    """Give one writer's takes the largest of their guesses: a light take proves no smaller one."""
    full = max((each.full for each in signatures if isinstance(each, _Guessed)), default=1.0)
    return [
        replace(each, pressure=each.pressure * each.full / full, full=full)
        if isinstance(each, _Guessed) and each.pressure is not None
        else each
        for each in signatures
    ]
