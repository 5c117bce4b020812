"""Plain CSV: one signature a file, one point a row, in columns found by their names."""

import re
from pathlib import Path

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.formats import serializing, units
from sigcap.formats.parsing import MAX_BYTES, MAX_POINTS
from sigcap.formats.points import FilePoints
from sigcap.formats.tables import CsvTable, find_header, read_table
from sigcap.signature import Signature

POSITION_COLUMNS = {
    "x": ("pos_x", "x_pos", "x_coordinate"),
    "y": ("pos_y", "y_pos", "y_coordinate", "y_down"),
}
_ROW_OF_NUMBERS = re.compile(r'\d[\s",;|]+-?\d')
_STATED_FULL_SCALE = re.compile(r"(?:0\s*(?:\.\.|-|to)\s*)?(\d{1,9})")
REQUIRED_COLUMNS = {"time": ("t", "timestamp"), **POSITION_COLUMNS}
OPTIONAL_COLUMNS = {
    "pressure": ("p", "force"),
    "contact": ("pen_down", "pen_status", "down", "touching"),
    "pen_up": (),
    "stroke": ("stroke_id",),
    "azimuth": (),
    "altitude": ("elevation",),
    "x_tilt": ("tilt_x",),
    "y_tilt": ("tilt_y",),
    "bridged": (),
    "y_down": (),
}


def read(path: Path) -> FilePoints:
    return points_in(
        read_table(
            path, REQUIRED_COLUMNS, OPTIONAL_COLUMNS, max_rows=MAX_POINTS, max_bytes=MAX_BYTES
        )
    )


def points_in(table: CsvTable) -> FilePoints:
    x_mm, y_mm = (units.MILLIMETRES.get(table.units[axis]) for axis in "xy")
    if x_mm is None or y_mm is None:
        x_mm = y_mm = None
    by_tilt = not (_has_values(table, "azimuth") or _has_values(table, "altitude"))
    angles = ("x_tilt", "y_tilt") if by_tilt else ("azimuth", "altitude")
    has_angle_unit = any(table.units.get(name) in units.DEGREES for name in angles)
    full_pressure = _STATED_FULL_SCALE.fullmatch(table.units.get("pressure", ""))
    return FilePoints(
        x=table.numbers("x") * (x_mm or 1),
        y=table.numbers("y") * (y_mm or 1),
        in_mm=x_mm is not None,
        y_down=True if "y_down" in table else None,
        clock=table.numbers("time"),
        seconds_per_tick=units.SECONDS.get(table.units["time"]),
        pressure=table.numbers("pressure") if _has_values(table, "pressure") else None,
        full_pressure=int(full_pressure[1]) if full_pressure else None,
        contact=_contact(table),
        stroke_starts=_stroke_starts(table),
        bridged=table.flags("bridged") if _has_values(table, "bridged") else None,
        angles=(_angle(table, angles[0]), _angle(table, angles[1])),
        angles_are_tilts=by_tilt,
        angle_unit="deg" if has_angle_unit else None,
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
    return name in table and any(map(str.strip, table.cells[name]))


def _contact(table: CsvTable) -> Bools | None:
    if _has_values(table, "contact"):
        return table.flags("contact")
    return ~table.flags("pen_up") if _has_values(table, "pen_up") else None


def _stroke_starts(table: CsvTable) -> Bools | None:
    if not _has_values(table, "stroke"):
        return None
    stroke = np.array(table.texts("stroke"), object)
    return np.append(True, stroke[1:] != stroke[:-1])


def _angle(table: CsvTable, name: str) -> Floats:
    """In degrees if its heading gives a unit, and zeros if it is missing."""
    if not _has_values(table, name):
        return np.zeros(len(table))
    return table.numbers(name) * units.DEGREES.get(table.units[name], 1)
