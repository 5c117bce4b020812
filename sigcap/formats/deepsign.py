"""DeepSignDB: a row count, then x, y, time, angles (in some source databases) and pressure."""

import re
from pathlib import Path, PurePath

import numpy as np

from sigcap.formats import units
from sigcap.formats.labels import Label, part_of
from sigcap.formats.parsing import first_row_width, read_rows
from sigcap.signature import RATE_HZ, Signature

_COLUMN_COUNTS = (4, 6, 7)
_FILE_NAME = re.compile(r"u(\d+)_([gs])_(.*)\.txt", re.IGNORECASE)
_BIOSECURID_SESSION = re.compile(r"u\d+s(\d{4})_", re.IGNORECASE)


def read(path: Path) -> Signature:
    rows = read_rows(path, _COLUMN_COUNTS)
    x, y, clock, *middle, pressure = rows.columns
    has_no_clock = clock.min() == clock.max()
    by_finger = "finger" in map(str.lower, path.absolute().parts[-3:-1])
    azimuth, altitude = units.angles_in_degrees(middle[-2], middle[-1]) if middle else (None, None)
    signature = Signature.from_points(
        np.arange(len(clock)) / RATE_HZ if has_no_clock else rows.seconds(clock, 1e-3),
        x,
        y,
        None if by_finger else units.unit_pressure(pressure),
        azimuth=azimuth,
        altitude=altitude,
    )
    return units.mark_guessed_scale(signature, pressure)


def resembles(head: bytes) -> bool:
    return first_row_width(head) in _COLUMN_COUNTS


def label(file: PurePath) -> Label | None:
    if not (name := _FILE_NAME.fullmatch(file.name)):
        return None
    session = _BIOSECURID_SESSION.match(name[3])
    return Label(
        name[1], name[2].lower() == "s", int(session[1]) if session else 1, part=part_of(file)
    )
