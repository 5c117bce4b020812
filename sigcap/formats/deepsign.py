"""DeepSignDB: a row count, then x, y, time, angles (in some source databases) and pressure."""

import re
from pathlib import Path, PurePath

from sigcap.formats.labels import Label, part_of
from sigcap.formats.parsing import first_row_width, read_rows
from sigcap.formats.points import FilePoints

_COLUMN_COUNTS = (4, 6, 7)
_USUAL_RATE_HZ = 100
_FILE_NAME = re.compile(r"u(\d+)_([gs])_(.*)\.txt", re.IGNORECASE)
_BIOSECURID_SESSION = re.compile(r"u\d+s(\d{4})_", re.IGNORECASE)


def read(path: Path, content: bytes) -> FilePoints:
    rows = read_rows(path, content, _COLUMN_COUNTS)
    x, y, clock, *middle, pressure = rows.columns
    has_no_clock = clock.min() == clock.max()
    by_finger = "finger" in map(str.lower, path.absolute().parts[-3:-1])
    return FilePoints(
        x=x,
        y=y,
        clock=None if has_no_clock else clock,
        seconds_per_tick=1e-3,
        usual_rate_hz=_USUAL_RATE_HZ,
        pressure=None if by_finger else pressure,
        angles=(middle[-2], middle[-1]) if middle else None,
        error=rows.error,
    )


def resembles(head: bytes) -> bool:
    return first_row_width(head) in _COLUMN_COUNTS


def label(file: PurePath) -> Label | None:
    if not (name := _FILE_NAME.fullmatch(file.name)):
        return None
    session = _BIOSECURID_SESSION.match(name[3])
    return Label(
        name[1], name[2].lower() == "s", int(session[1]) if session else 1, part=part_of(file)
    )
