"""`FilePoints`: what a format's reader finds in a file, before any guess and any resampling."""

from collections.abc import Callable
from dataclasses import dataclass

from sigcap.arrays import Bools, Floats, Ints
from sigcap.errors import SigcapError


def _error_at_point(row: int, cause: str) -> SigcapError:
    return SigcapError(f"at point {row + 1}, {cause}")


@dataclass(frozen=True, slots=True, kw_only=True)
class FilePoints:
    """A file's columns, with what the file or its format states about them.

    A column that the file lacks is None, and so is anything that is not stated.
    """

    x: Floats
    y: Floats
    in_mm: bool = False
    y_down: bool | None = None

    clock: Floats | None = None
    seconds_per_tick: float | None = None
    unknown_time_unit: str = ""  # One that is stated but not understood, and so rules out a guess.
    usual_rate_hz: float | None = None  # The format's rate, for a file without a clock.
    sample_numbers: Ints | None = None  # For such a file, if some of its samples are left out.
    origins_s: Floats | None = None  # And the time from which each of those numbers counts.

    pressure: Floats | None = None
    zero_pressure: float = 0
    full_pressure: float | None = None
    usual_full_pressures: tuple[float, ...] = ()  # The format's scales to guess from, rising.
    contact: Bools | None = None
    stroke_starts: Bools | None = None
    bridged: Bools | None = None  # Only sigcap's own exports have this.

    angles: tuple[Floats, Floats] | None = None  # Azimuth and altitude; zeros for a missing one.
    angles_are_tilts: bool = False  # If so, `angles` are the x tilt and the y tilt.
    anticlockwise_from_bottom: bool = False  # A signature's azimuth is clockwise from the top.
    angle_unit: str | None = None

    assumptions: tuple[str, ...] = ()  # The guesses that the reader itself had to make.
    error: Callable[[int, str], SigcapError] = _error_at_point  # From a row and a cause.
