"""The units that files use, and the guesses at those that they do not state."""

from collections.abc import Sequence

import numpy as np

from sigcap.arrays import Floats
from sigcap.sampling.clock import median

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
DEGREES = {"deg": 1.0, "decideg": 0.1, "rad": 180 / np.pi}
ANGLE_NAMES = {"deg": "degrees", "decideg": "tenths of a degree", "rad": "radians"}

# The plausible times between two samples. They span under a factor of 1000, so one unit fits.
_MIN_PERIOD_S, _MAX_PERIOD_S = 0.0009, 0.2
_MIN_LEVEL_BITS = 10
MAX_FORCE = 8  # Touch screens give 1 for an ordinary touch, and a few times that at most.


def guess_time_unit(steps: Floats) -> str | None:
    """The one of s, ms, us and ns in which a clock's steps give a plausible rate, if any."""
    if (steps == 1).all():  # These could be row numbers or milliseconds.
        return None
    step = median(steps[steps > 0])
    units = ("s", "ms", "us", "ns")
    return next((u for u in units if _MIN_PERIOD_S <= step * SECONDS[u] <= _MAX_PERIOD_S), None)


def guess_angle_unit(around: Floats, up: Floats) -> str:
    """The unit of an azimuth and an altitude, or of two tilts.

    No hand keeps a pen within a few degrees of zero in both, so such fractions are radians.
    """
    sizes = np.abs(around), np.abs(up)
    if median(sizes[0]) > 360 or median(sizes[1]) > 90:
        return "decideg"
    small = sizes[0].max() < 2 * np.pi + 0.01 and sizes[1].max() < np.pi / 2 + 0.01
    return "rad" if small and ((around % 1).any() or (up % 1).any()) else "deg"


def guess_full_pressure(peak: float, usual: Sequence[float] = ()) -> float:
    """The least scale that holds the peak.

    That is 1 for fractions, and 2, 4 or 8 for the force on a touch screen. For a tablet's levels it
    is a `usual` one, or 1023, 2047, 4095 and so on.

    >>> [guess_full_pressure(peak) for peak in (0.8, 2.5, 1500)], guess_full_pressure(1500, [32767])
    ([1.0, 4.0, 2047.0], 32767.0)
    """
    if peak <= MAX_FORCE:
        return float(2 ** max(0, np.ceil(np.log2(peak / 1.001))))
    least = 2 ** max(_MIN_LEVEL_BITS, np.ceil(np.log2(peak))) - 1
    return float(next((full for full in usual if peak <= full + 1), least))
