"""SigComp2009 `.hwr`: a label and a row count, then x, y, pressure and angles at 200 Hz."""

import re
from pathlib import Path, PurePath

import numpy as np

from sigcap.errors import SigcapError
from sigcap.formats import units
from sigcap.formats.labels import Label
from sigcap.formats.parsing import opening_width, read_rows
from sigcap.signature import Signature

_WIDTH = 5
_RATE_HZ = 200
_UNITS_PER_MM = 100
_FULL_PRESSURE = 1023
_LEAST_WITH_POSITION = -1
_NAMES = (
    r"(?P<part>NFI)-(?P<hand>\d{3})\d\d(?P<target>\d{3})\.hwr",
    r"(?P<part>NISDCC)-(?P<hand>\d{3})_(?P<target>\d{3})_\d{3}\.hwr",
)


def read(path: Path) -> Signature:
    columns = read_rows(path, [_WIDTH]).columns
    if not (columns[2] > 0).any():
        raise SigcapError("the pen never touches the tablet.")
    # A row with no position still takes its 5 ms.
    placed = np.flatnonzero(columns[2] >= _LEAST_WITH_POSITION)
    x, y, pressure, azimuth, altitude = columns[:, placed]
    sound = (pressure > 0) | (
        (azimuth >= 0) & (azimuth <= 3600) & (altitude > 0) & (altitude <= 900)
    )
    last_sound = np.maximum.accumulate(np.where(sound, np.arange(len(x)), sound.argmax()))
    azimuth_deg, altitude_deg = units.angles_in_degrees(
        azimuth[last_sound], altitude[last_sound], 10
    )
    return Signature.from_points(
        placed / _RATE_HZ,
        x / _UNITS_PER_MM,
        y / _UNITS_PER_MM,
        units.unit_pressure(pressure, _FULL_PRESSURE),
        stroke_starts=np.diff(placed, prepend=0) > 1,
        azimuth=azimuth_deg,
        altitude=altitude_deg,
        in_mm=True,
    )


def resembles(head: bytes) -> bool:
    return opening_width(head) == _WIDTH


def label(file: PurePath) -> Label | None:
    for pattern in _NAMES:
        if name := re.fullmatch(pattern, file.name, re.IGNORECASE):
            forger = None if name["hand"] == name["target"] else name["hand"]
            return Label(name["target"], forger is not None, 1, forger, (name["part"].upper(),))
    return None
