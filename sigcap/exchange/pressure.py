"""One guess at full pressure for all of a device's files, where they do not state their scale.

File by file, a light hand would seem to come from a tablet with fewer levels, and so to press hard.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from sigcap.exchange.scanning import Entry
from sigcap.formats.options import ReadOptions
from sigcap.formats.parsing import FileError, read_bytes
from sigcap.formats.reading import Reading, guessed_full_pressure
from sigcap.formats.registry import FORMATS, by_name, format_of, naming_faults
from sigcap.formats.units import MAX_FORCE
from sigcap.parallel import stream

_MAX_LEVELS = 65_536  # A file with more is damaged, and must not flatten all the others.


class _Sensor(NamedTuple):
    """Files are taken to be from one pressure sensor unless they differ in one of these."""

    device: str  # From a manifest.
    format: str
    gives_levels: bool  # As a tablet does, and not a force of around 1.

    @classmethod
    def of(cls, entry: Entry, format: str, full_pressure: float) -> Self:
        return cls(entry.listing.device if entry.listing else "", format, full_pressure > MAX_FORCE)


Guesses = set[tuple[_Sensor, float]]
"""The full pressures that some files suggest, each with its sensor."""


@dataclass(frozen=True, slots=True)
class PressureScales:
    """For each sensor, the largest full pressure that any of its files suggests."""

    _largest: dict[_Sensor, float] = field(default_factory=dict)

    @classmethod
    def of(cls, top: Path, writers: Collection[list[Entry]], options: ReadOptions) -> Self:
        """Parse every file that may leave its scale unstated. `writers` has each one's entries."""
        scales = cls()
        unstated = ([e for e in entries if _may_not_state(e, options)] for entries in writers)
        for found in stream(partial(guesses, top, options), list(filter(None, unstated))):
            scales.include(found)
        return scales

    def include(self, found: Guesses) -> None:
        for sensor, full in found:
            self._largest[sensor] = max(full, self._largest.get(sensor, 0))

    def apply(self, entry: Entry, reading: Reading) -> Reading:
        if (own := reading.guessed_full_pressure) is None or entry.is_export:
            return reading
        sensor = _Sensor.of(entry, reading.format, own)
        return reading.with_full_pressure(self._largest.get(sensor, own))


def guesses(
    top: Path, options: ReadOptions, entries: list[Entry], readings: Iterable[Reading | None] = ()
) -> Guesses:
    """What these entries suggest. Only those without one of the `readings` are parsed."""
    found = set()
    for entry, reading in zip_longest(entries, readings):
        if reading:
            format, full = reading.format, reading.guessed_full_pressure
        else:
            format, full = _parsed_guess(top, options, entry)
        if full and full <= _MAX_LEVELS and _may_not_state(entry, options):
            found.add((_Sensor.of(entry, format, full), full))
    return found


def _may_not_state(entry: Entry, options: ReadOptions) -> bool:
    if entry.is_export or options.pressure_max is not None:
        return False
    if options.format:
        return not FORMATS[options.format.lower()].has_pressure_scale
    format, label = by_name(PurePosixPath(entry.file))
    return not (format and label and format.has_pressure_scale)  # A suffix alone may mislead.


def _parsed_guess(top: Path, options: ReadOptions, entry: Entry) -> tuple[str, float | None]:
    """An entry's format, and the full pressure that it suggests."""
    with suppress(FileError):  # It is reported when the file is read.
        if entry.rows:
            format, points = FORMATS["csv"], entry.rows.points
        else:
            content = read_bytes(path := top / entry.file)
            format = format_of(path, content, options)
            with naming_faults(path, format):
                points = format.read(path, content)
        if not isinstance(points, FileError):
            return format.name, guessed_full_pressure(points, options)
    return "", None
