"""SigComp2011 `.hwr`: rows of x, y and pressure at 200 Hz, with no header."""

import re
from pathlib import Path, PurePath

from sigcap.formats.labels import Label, part_of
from sigcap.formats.parsing import read_rows
from sigcap.formats.points import FilePoints

_COLUMN_COUNT = 3
_RATE_HZ = 200
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:(?:-?\d+[ \t]+){2}-?\d+[ \t]*[\r\n]\s*){2}")
_FILE_NAMES = (
    re.compile(r"(?i)(?P<writer>\d{3})(?:_(?P<forger>\d{3,4}))?_\d\d?\.hwr"),
    re.compile(r"(?i)(?P<forger>\d{4})(?P<writer>\d{3})_\d\d?\.hwr"),
)
# The competition's folders divide one population's files by their use, not its people.
_FOLDER_FOR_A_USE = re.compile(r"genuine|forg|reference|questioned", re.IGNORECASE)


def read(path: Path, content: bytes) -> FilePoints:
    rows = read_rows(path, content, [_COLUMN_COUNT], has_count=False)
    x, y, pressure = rows.columns
    return FilePoints(x=x, y=y, usual_rate_hz=_RATE_HZ, pressure=pressure, error=rows.error)


def resembles(head: bytes) -> bool:
    return _OPENING.match(head) is not None


def label(file: PurePath) -> Label | None:
    """`001_01` is genuine. `001_170_01` and `0170001_01` are forgeries of 001, by 170 and 0170."""
    for pattern in _FILE_NAMES:
        if name := pattern.fullmatch(file.name):
            writer, forger = name["writer"], name["forger"]
            if forger is None and "forg" in str(file.parent).lower():
                return None  # The files were renamed, and their folders say what they are.
            part = (f for f in part_of(file) if f != writer and not _FOLDER_FOR_A_USE.search(f))
            return Label(writer, forger is not None, 1, forger, tuple(part))
    return None
