"""Plain CSV: one signature a file, one point a row, in columns found by their names."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.errors import SigcapError
from sigcap.formats import serializing, units
from sigcap.formats.parsing import MAX_BYTES, MAX_POINTS, check_clock
from sigcap.formats.tables import CsvTable, find_header, read_table
from sigcap.signature import Signature

_POSITION_COLUMNS = {
    "x": ("pos_x", "x_pos", "x_coordinate"),
    "y": ("pos_y", "y_pos", "y_coordinate", "y_down"),
}
_ROW_OF_NUMBERS = re.compile(r'\d[\s",;|]+-?\d')
_STATED_FULL_SCALE = re.compile(r"(?:0\s*(?:\.\.|-|to)\s*)?(\d{1,9})")
_REQUIRED_COLUMNS = {"time": ("t", "timestamp"), **_POSITION_COLUMNS}
_OPTIONAL_COLUMNS = {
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


def read(path: Path) -> Signature:
    table = read_table(
        path, _REQUIRED_COLUMNS, _OPTIONAL_COLUMNS, max_rows=MAX_POINTS, max_bytes=MAX_BYTES
    )
    x_mm, y_mm = (units.MILLIMETRES.get(table.units[axis]) for axis in "xy")
    if x_mm is None or y_mm is None:
        x_mm = y_mm = None
    azimuth, altitude = _angles(table)
    signature = Signature.from_points(
        _seconds(table),
        table.numbers("x") * (x_mm or 1),
        table.numbers("y") * (y_mm or 1) * (-1 if "y_down" in table else 1),
        _pressure(table) if _has_values(table, "pressure") else None,
        contact=_contact(table),
        stroke_starts=_stroke_starts(table),
        azimuth=azimuth,
        altitude=altitude,
        in_mm=x_mm is not None,
    )
    if _has_values(table, "bridged") and len(table) == len(signature):
        signature = replace(signature, bridged=table.flags("bridged"))
    if signature.pressure is not None and not _STATED_FULL_SCALE.fullmatch(table.units["pressure"]):
        return units.mark_guessed_scale(signature, table.numbers("pressure"))
    return signature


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
    header = None if b"\0" in head else find_header(lines, _POSITION_COLUMNS)
    return header is not None and any(map(_ROW_OF_NUMBERS.search, lines[header.line :]))


def _has_values(table: CsvTable, name: str) -> bool:
    """False for a missing or empty column: both mean that the device lacks the channel."""
    return name in table and any(map(str.strip, table.cells[name]))


def _seconds(table: CsvTable) -> Floats:
    clock = table.numbers("time")
    try:
        unit = units.SECONDS.get(table.units["time"]) or units.seconds_per_tick(clock)
    except SigcapError as error:
        raise SigcapError(f"{error} Name the column t_s or t_ms.") from error
    return check_clock(clock * unit, table.error)


def _pressure(table: CsvTable) -> Floats | None:
    """On the scale that the heading gives, as in `pressure (8191)` or `pressure (0..8191)`."""
    levels = table.numbers("pressure")
    scale = _STATED_FULL_SCALE.fullmatch(table.units["pressure"])
    if scale and levels.max() > int(scale[1]) + 1:
        cause = f"the pressure is {levels.max():g}, but the heading says that {scale[1]} is full."
        raise table.error(int(levels.argmax()), cause)
    return units.unit_pressure(levels, int(scale[1]) if scale else None)


def _contact(table: CsvTable) -> Bools | None:
    if _has_values(table, "contact"):
        return table.flags("contact")
    return ~table.flags("pen_up") if _has_values(table, "pen_up") else None


def _stroke_starts(table: CsvTable) -> Bools | None:
    if not _has_values(table, "stroke"):
        return None
    stroke = np.array(table.texts("stroke"), object)
    return np.append(True, stroke[1:] != stroke[:-1])


def _angles(table: CsvTable) -> tuple[Floats | None, Floats | None]:
    def degrees(name: str) -> Floats:
        if not _has_values(table, name):
            return np.zeros(len(table))
        values = table.numbers(name)
        return np.degrees(values) if table.units[name] == "rad" else values

    if _has_values(table, "azimuth") or _has_values(table, "altitude"):
        return units.angles_in_degrees(degrees("azimuth"), degrees("altitude"))
    return units.angles_from_tilt(degrees("x_tilt"), degrees("y_tilt"))
