"""What a user can state about files that do not say it themselves."""

from dataclasses import dataclass
from numbers import Real

from sigcap.errors import SigcapError
from sigcap.formats.units import DEGREES

MIN_RATE_HZ, MAX_RATE_HZ = 5, 10_000


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """How to read a file, or every file of a data set. None leaves a matter to the reader.

    Attributes
    ----------
    format : str, optional
        The files' format. The names are checked by `registry.format_named`.
    pattern : str, optional
        How paths give labels, as in ``{signer}/{role}_{take}.csv``. Only data sets use it.
    y_down : bool, optional
        Whether y runs down in the files, as on a screen.
    rate_hz : float, optional
        Samples a second, for files with no usable clock or with one whose unit is not stated.
    pressure_max : float, optional
        The value in the files that means full pressure.
    angle_unit : {"deg", "decideg", "rad"}, optional
        The unit of the pen's angles: degrees, tenths of a degree or radians.

    Examples
    --------
    >>> ReadOptions(y_down=True, rate_hz=200).rate_hz
    200
    """

    format: str | None = None
    pattern: str | None = None
    y_down: bool | None = None
    rate_hz: float | None = None
    pressure_max: float | None = None
    angle_unit: str | None = None

    def __post_init__(self) -> None:
        for name, text in (("format", self.format), ("pattern", self.pattern)):
            if not isinstance(text, str | None):
                raise SigcapError(f"The {name} must be text, not {text!r}.")
        if self.y_down not in (None, True, False):
            raise SigcapError(f"y_down must be True, False or None, not {self.y_down!r}.")
        if not _is_unset_or_within(self.rate_hz, MIN_RATE_HZ, MAX_RATE_HZ):
            raise SigcapError(
                f"The rate must be from {MIN_RATE_HZ} to {MAX_RATE_HZ:,} samples a second, "
                f"not {self.rate_hz!r}."
            )
        if not _is_unset_or_within(self.pressure_max, 1e-9, 1e15):
            raise SigcapError(
                f"The full pressure must be a number above 0, not {self.pressure_max!r}."
            )
        if self.angle_unit not in (None, *DEGREES):
            raise SigcapError(
                f"There is no angle unit {self.angle_unit!r}: choose from {', '.join(DEGREES)}."
            )


def _is_unset_or_within(value: object, low: float, high: float) -> bool:
    return value is None or (isinstance(value, Real) and low <= float(value) <= high)


NO_OPTIONS = ReadOptions()
