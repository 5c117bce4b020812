"""BDALab `.svc`: a row count, then x, y, time, status, azimuth, altitude and pressure."""

from pathlib import Path

import numpy as np

from sigcap.formats import serializing, units
from sigcap.formats.parsing import opening_width, read_rows
from sigcap.signature import Signature

_WIDTH = 7
_RAW_UNITS_PER_MM = 5080 / 25.4


def read(path: Path) -> Signature:
    rows = read_rows(path, [_WIDTH], miscount=1)
    x, y, clock, status, azimuth, altitude, pressure = rows.columns
    rows.require_codes("pen status", status, 1)
    raw = not (rows.columns[:3] % 1).any()
    per_mm = _RAW_UNITS_PER_MM if raw else 1
    azimuth, altitude = units.angles_in_degrees(azimuth, altitude)
    return Signature.from_points(
        rows.seconds(clock, 1e-3 if raw else units.seconds_per_tick(clock)),
        x / per_mm,
        y / per_mm,
        units.bdalab_pressure(pressure),
        contact=status,
        azimuth=azimuth,
        altitude=altitude,
        in_mm=True,
    )


def write(signature: Signature) -> bytes:
    """In millimetres and seconds, with angles in tenths of a degree as the tablet gives them."""
    columns = [
        signature.x,
        signature.y,
        signature.t,
        signature.contact,
        serializing.or_zeros(signature, signature.azimuth) * 10,
        serializing.or_zeros(signature, signature.altitude) * 10,
        serializing.or_zeros(signature, signature.pressure),
    ]
    rows = np.column_stack(columns)[serializing.recorded_with_lifts(signature)]
    return b"%d\n" % len(rows) + serializing.as_text(rows, [4, 4, 2, 0, 0, 0, 5], " ")


def resembles(head: bytes) -> bool:
    return opening_width(head) == _WIDTH
