"""Plain CSV: one signature a file, one point a row, in columns found by their names."""

import re
from datetime import datetime
from pathlib import Path

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.formats import serializing, units
from sigcap.formats.parsing import MAX_POINTS, file_error, quoted
from sigcap.formats.points import FilePoints
from sigcap.formats.tables import CsvTable, find_header, parse_table
from sigcap.formats.thousands import without_thousands_marks
from sigcap.signature import Signature

POSITION_COLUMNS = {
    "x": ("pos_x", "x_pos", "position_x", "x_position", "x_coordinate", "x_coord", "pen_x"),
    "y": (
        "pos_y",
        "y_pos",
        "position_y",
        "y_position",
        "y_coordinate",
        "y_coord",
        "pen_y",
        "y_down",
    ),
}
_ROW_OF_NUMBERS = re.compile(r'\d[\s",;|]+-?\d')
_STATED_FULL_SCALE = re.compile(r"(?:0\s*(?:\.\.|-|to)\s*)?(\d{1,9})")
_DATE = re.compile(r"\s*\d{4}-\d\d-\d\d[T ]\d\d:")
# A file may have several clocks. The first of these that it has is used.
_TIME_COLUMNS = {
    "time": ("t",),
    "seconds": ("sec", "secs", "time_sec", "time_seconds", "elapsed_seconds"),
    "ms": ("msec", "millis", "milliseconds", "time_millis", "timems", "tms"),
    "elapsed": ("elapsed_time", "relative_time"),
    "timestamp": ("ts", "timestamps", "event_time"),
    "utc_timestamp": ("unix_timestamp", "unix_time", "epoch", "datetime"),
}
REQUIRED_COLUMNS = POSITION_COLUMNS
OPTIONAL_COLUMNS = {
    **_TIME_COLUMNS,
    "pressure": ("p", "force", "pen_pressure", "normal_pressure"),
    "contact": ("pen_down", "pen_status", "down", "touching"),
    "pen_up": (),
    "stroke": ("stroke_id", "stroke_number", "stroke_no", "stroke_index"),
    "azimuth": ("azimuth_angle",),
    "altitude": ("elevation", "altitude_angle"),
    "x_tilt": ("tilt_x",),
    "y_tilt": ("tilt_y",),
    "bridged": (),
    "y_down": (),
}
QUANTITIES = (
    *((name,) for name in (*_TIME_COLUMNS, "pressure", "azimuth", "altitude")),
    ("x", "y"),
    ("x_tilt", "y_tilt"),
)


def read(path: Path, content: bytes) -> FilePoints:
    table = parse_table(path, content, REQUIRED_COLUMNS, OPTIONAL_COLUMNS, MAX_POINTS)
    return points_in(without_thousands_marks(table, QUANTITIES))


def points_in(table: CsvTable) -> FilePoints:
    x_mm, y_mm = (units.size_of(table.units[axis], units.MILLIMETRES) for axis in "xy")
    if (x_mm is None) != (y_mm is None):
        raise file_error(table.path, "only one of x and y has a unit of length; give both one.")
    by_tilt = not (_has_values(table, "azimuth") or _has_values(table, "altitude"))
    angles = ("x_tilt", "y_tilt") if by_tilt else ("azimuth", "altitude")
    stated_units = (table.units[name] for name in angles if name in table)
    angle_unit = next((unit for unit in stated_units if unit in units.DEGREES), None)
    clock, time_unit = _clock(table)
    seconds_per_tick = units.size_of(time_unit, units.SECONDS)
    return FilePoints(
        x=table.numbers("x") * (x_mm or 1),
        y=table.numbers("y") * (y_mm or 1),
        in_mm=x_mm is not None,
        y_down=True if "y_down" in table else None,
        clock=clock,
        seconds_per_tick=seconds_per_tick,
        unknown_time_unit="" if seconds_per_tick else time_unit,
        pressure=table.numbers("pressure") if _has_values(table, "pressure") else None,
        full_pressure=_full_pressure(table.units.get("pressure", "")),
        contact=_contact(table),
        stroke_starts=_stroke_starts(table),
        bridged=table.flags("bridged") if _has_values(table, "bridged") else None,
        angles=(_angle(table, angles[0], angle_unit), _angle(table, angles[1], angle_unit)),
        angles_are_tilts=by_tilt,
        angle_unit=angle_unit,
        error=table.error,
    )


def write(signature: Signature) -> bytes:
    unit = "_mm" if signature.in_mm else ""
    places = serializing.position_decimals(signature)
    columns = [
        ("t_s", signature.t, 2),
        (f"x{unit}", signature.x, places),
        (f"y{unit}", signature.y, places),
        ("pressure", signature.pressure, 5),
        ("azimuth_deg", signature.azimuth, 2),
        ("altitude_deg", signature.altitude, 2),
        ("contact", signature.contact, 0),
        ("bridged", signature.bridged, 0),
    ]
    names, values, decimals = zip(
        *(column for column in columns if column[1] is not None), strict=True
    )
    header = ",".join(names).encode() + b"\n"
    return header + serializing.as_text(np.column_stack(values), decimals, ",")


def resembles(head: bytes) -> bool:
    """A header with x and y, and numbers below it, which a README that mentions them lacks."""
    lines = head.decode("utf-8-sig", "replace").splitlines()
    header = None if b"\0" in head else find_header(lines, POSITION_COLUMNS)
    return header is not None and any(map(_ROW_OF_NUMBERS.search, lines[header.line :]))


def _has_values(table: CsvTable, name: str) -> bool:
    """False for a missing or empty column: both mean that the device lacks the channel."""
    return name in table.parsed or (name in table and any(map(str.strip, table.cells[name])))


def _clock(table: CsvTable) -> tuple[Floats | None, str]:
    """The times, and their unit if the heading or their form gives it."""
    name = next((name for name in _TIME_COLUMNS if _has_values(table, name)), None)
    if name is None:
        return None, ""
    if name not in table.parsed and _DATE.match(table.cells[name][0]):
        return _seconds_in_dates(table, name), "s"
    return table.numbers(name), table.units[name] or (name if name in ("seconds", "ms") else "")


def _seconds_in_dates(table: CsvTable, name: str) -> Floats:
    seconds: list[float] = []
    for row, cell in enumerate(cells := table.texts(name)):
        try:
            elapsed = datetime.fromisoformat(cell) - datetime.fromisoformat(cells[0])
        except (ValueError, TypeError):
            cause = f"the time {quoted(cell)} is not like 2024-05-31 14:30:00.125."
            raise table.error(row, cause) from None
        seconds.append(elapsed.total_seconds())
    return np.array(seconds)


def _full_pressure(unit: str) -> float | None:
    stated = _STATED_FULL_SCALE.fullmatch("100" if unit == "%" else unit)
    return int(stated[1]) if stated else None


def _contact(table: CsvTable) -> Bools | None:
    if _has_values(table, "contact"):
        return table.flags("contact")
    return ~table.flags("pen_up") if _has_values(table, "pen_up") else None


def _stroke_starts(table: CsvTable) -> Bools | None:
    if not _has_values(table, "stroke"):
        return None
    stroke = table.parsed.get("stroke")
    if stroke is None:
        stroke = np.array(table.texts("stroke"), object)
    return np.append(True, stroke[1:] != stroke[:-1])


def _angle(table: CsvTable, name: str, unit: str | None) -> Floats:
    """In `unit` if its heading gives another, and zeros if it is missing."""
    if not _has_values(table, name):
        return np.zeros(len(table))
    if unit is None or table.units[name] not in units.DEGREES:
        return table.numbers(name)
    return table.numbers(name) * (units.DEGREES[table.units[name]] / units.DEGREES[unit])
