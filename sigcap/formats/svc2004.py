"""SVC2004: a row count, then x, y, clock, button and, in Task 2, angles and pressure.

The clock is in milliseconds, the angles in tenths of a degree, and pressure runs to 1023. Button 0
is a stroke's first inked point, 2 and 4 are in the air, and 3 and 5 in contact.
"""

import re
from pathlib import Path, PurePath

import numpy as np

from sigcap.formats import serializing
from sigcap.formats.labels import Label, part_of
from sigcap.formats.parsing import first_row_width, read_rows
from sigcap.formats.points import FilePoints
from sigcap.signature import Signature

_COLUMN_COUNTS = (4, 7)
_UNITS_PER_MM = 100
_FULL_PRESSURE = 1023
_GENUINE_TAKES = 20
_BUTTON_STROKE_START, _BUTTON_INK, _BUTTON_AIR, _BUTTON_ALSO_AIR, _MAX_BUTTON = 0, 1, 2, 4, 5
# U1G21 is sigcap's name for a genuine take past the twentieth, since U1S21 means a forgery.
_FILE_NAME = re.compile(r"(?:u(\d+)([sg])|user(\d+)_)(\d+)\.txt", re.IGNORECASE)


def read(path: Path, content: bytes) -> FilePoints:
    rows = read_rows(path, content, _COLUMN_COUNTS)
    x, y, clock, button, *task_2 = rows.columns
    rows.require_codes("button", button, _MAX_BUTTON)
    return FilePoints(
        x=x / _UNITS_PER_MM,
        y=y / _UNITS_PER_MM,
        in_mm=True,
        y_down=False,
        clock=clock,
        seconds_per_tick=1e-3,
        pressure=task_2[2] if task_2 else None,
        full_pressure=_FULL_PRESSURE,
        contact=(button != _BUTTON_AIR) & (button != _BUTTON_ALSO_AIR),
        stroke_starts=button == _BUTTON_STROKE_START,
        angles=(task_2[0], task_2[1]) if task_2 else None,
        angle_unit="decideg",
        error=rows.error,
    )


def write(signature: Signature) -> bytes:
    """As Task 1 if the signature has only positions, and else as Task 2."""
    button = np.where(signature.contact, float(_BUTTON_INK), _BUTTON_AIR)
    button[[stroke.start for stroke in signature.strokes]] = _BUTTON_STROKE_START
    columns = [signature.x * _UNITS_PER_MM, signature.y * _UNITS_PER_MM, signature.t * 1000, button]
    task_2 = (signature.azimuth, 10), (signature.altitude, 10), (signature.pressure, _FULL_PRESSURE)
    if any(channel is not None for channel, _ in task_2):
        columns += [serializing.or_zeros(signature, channel) * scale for channel, scale in task_2]
    rows = np.column_stack(columns)[serializing.points_to_write(signature)]
    return b"%d\n" % len(rows) + serializing.as_text(rows, [0] * len(columns), " ")


def resembles(head: bytes) -> bool:
    return first_row_width(head) in _COLUMN_COUNTS


def label(file: PurePath) -> Label | None:
    if not (name := _FILE_NAME.fullmatch(file.name)):
        return None
    number = int(name[4])
    forged = number > _GENUINE_TAKES and name[2] not in ("g", "G")
    session = 2 if number > _GENUINE_TAKES // 2 and not forged else 1
    return Label(str(int(name[1] or name[3])), forged, session, part=part_of(file))


def file_name(user: int, forged: bool, number: int) -> str:
    """The name of a user's `number`th genuine or forged take, counting from 1."""
    if forged:
        return f"U{user}S{_GENUINE_TAKES + number}.TXT"
    return f"U{user}{'S' if number <= _GENUINE_TAKES else 'G'}{number}.TXT"
