"""SigComp2009 `.hwr`: a label and a row count, then x, y, pressure and angles at 200 Hz.

Positions are in 0.01 mm and angles in tenths of a degree. Pressure 0 and -1 are hover, and a row
with -4 has no position.
"""

import re
from pathlib import Path, PurePath

import numpy as np

from sigcap.errors import SigcapError
from sigcap.formats.labels import Label
from sigcap.formats.parsing import first_row_width, read_rows
from sigcap.formats.points import FilePoints

_COLUMN_COUNT = 5
_RATE_HZ = 200
_UNITS_PER_MM = 100
_FULL_PRESSURE = 1023
_MIN_PRESSURE_WITH_POSITION = -1
_FILE_NAMES = (
    re.compile(r"(?i)(?P<part>NFI)-(?P<signer>\d{3})\d\d(?P<target>\d{3})\.hwr"),
    re.compile(r"(?i)(?P<part>NISDCC)-(?P<signer>\d{3})_(?P<target>\d{3})_\d{3}\.hwr"),
)


def read(path: Path, content: bytes) -> FilePoints:
    columns = read_rows(path, content, [_COLUMN_COUNT]).columns
    if not (columns[2] > 0).any():
        raise SigcapError("the pen never touches the tablet.")
    # A row with no position still takes its 5 ms.
    row_numbers = np.flatnonzero(columns[2] >= _MIN_PRESSURE_WITH_POSITION)
    x, y, pressure, azimuth, altitude = columns.take(row_numbers, axis=1)
    # Angles in the air may be junk. Hold the last valid ones.
    valid = (pressure > 0) | (
        (azimuth >= 0) & (azimuth <= 3600) & (altitude > 0) & (altitude <= 900)
    )
    if not valid.all():
        last_valid = np.maximum.accumulate(np.where(valid, np.arange(len(x)), valid.argmax()))
        azimuth, altitude = azimuth[last_valid], altitude[last_valid]
    return FilePoints(
        x=x / _UNITS_PER_MM,
        y=y / _UNITS_PER_MM,
        in_mm=True,
        y_down=False,
        usual_rate_hz=_RATE_HZ,
        sample_numbers=row_numbers,
        pressure=pressure,
        full_pressure=_FULL_PRESSURE,
        stroke_starts=row_numbers - np.concatenate(([0], row_numbers[:-1])) > 1,
        angles=(azimuth, altitude),
        angle_unit="decideg",
    )


def resembles(head: bytes) -> bool:
    return first_row_width(head) == _COLUMN_COUNT


def label(file: PurePath) -> Label | None:
    for pattern in _FILE_NAMES:
        if name := pattern.fullmatch(file.name):
            forger = None if name["signer"] == name["target"] else name["signer"]
            return Label(name["target"], forger is not None, 1, forger, (name["part"].upper(),))
    return None
