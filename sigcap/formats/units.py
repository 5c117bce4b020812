"""The units that files use, and the guesses at those that they do not state."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from sigcap.arrays import Floats
from sigcap.sampling.clock import median


def _spelt(factors: dict[str, float]) -> dict[str, float]:
    return {word: factor for words, factor in factors.items() for word in words.split()}


SECONDS = _spelt(
    {
        "min minute": 60.0,
        "s sec second": 1.0,
        "ds decisecond": 0.1,
        "cs centisecond": 0.01,
        "ms msec milli millisec millisecond": 1e-3,
        "us \u03bcs usec \u03bcsec micro microsec microsecond": 1e-6,
        "ns nsec nano nanosec nanosecond": 1e-9,
    }
)
MILLIMETRES = _spelt(
    {
        "m metre meter": 1000.0,
        "cm centimetre centimeter": 10.0,
        "mm millimetre millimeter": 1.0,
        "um \u03bcm micrometre micrometer micron": 1e-3,
        "in inch inches": 25.4,
        "pt": 25.4 / 72,
        "himetric": 0.01,
    }
)
DEGREES = {"deg": 1.0, "decideg": 0.1, "rad": 180 / np.pi}
ANGLE_NAMES = {"deg": "degrees", "decideg": "tenths of a degree", "rad": "radians"}

_STATED_UNIT = re.compile(
    r"""(?:(?:in|unix|epoch)\s|[x\u00d7*]\s?(?=\d))?
    (?:(?P<number>(?:0,|\d{0,9}\.)?\d{1,9}(?:e[+-]?\d\d?)?)(?:/(?P<divisor>[1-9]\d{0,9}))?\s?)?
    (?P<word>[^\W\d]+)\.?
    (?:\s(?:since|from)\s.*)?""",
    re.VERBOSE,
)

# The plausible times between two samples. They span under a factor of 1000, so one unit fits.
_MIN_PERIOD_S, _MAX_PERIOD_S = 0.0009, 0.2
_MIN_LEVEL_BITS = 10
MAX_FORCE = 8  # Touch screens give 1 for an ordinary touch, and a few times that at most.


def size_of(unit: str, known: Mapping[str, float]) -> float | None:
    """The size of a stated unit, which is a `known` one or a multiple of it, or else None.

    >>> [size_of(unit, SECONDS) for unit in ("seconds", "1/100 s", "10 ms since start", "frames")]
    [1.0, 0.01, 0.01, None]
    """
    factor, word = _factor_and_word(unit)
    size = known.get(word) or (known.get(word.removesuffix("s")) if len(word) > 3 else None)
    return size * factor if size and factor else None


@lru_cache(64)
def _factor_and_word(unit: str) -> tuple[float, str]:
    if not (found := _STATED_UNIT.fullmatch(unit.replace("10^", "1e"))):
        return 0, ""
    number, divisor = float((found["number"] or "1").replace(",", ".")), int(found["divisor"] or 1)
    return number / divisor, found["word"]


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
