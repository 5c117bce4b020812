"""BDALab `.svc`: a row count, then x, y, time, status, azimuth, altitude and pressure."""

from pathlib import Path

import numpy as np

from sigcap.formats import serializing, units
from sigcap.formats.parsing import first_row_width, read_rows
from sigcap.signature import Signature

_COLUMN_COUNT = 7
_DEVICE_UNITS_PER_MM = 5080 / 25.4  # Lines per inch.


def read(path: Path) -> Signature:
    rows = read_rows(path, [_COLUMN_COUNT], miscount=1)
    x, y, clock, status, azimuth, altitude, pressure = rows.columns
    rows.require_codes("pen status", status, 1)
    # Whole numbers are tablet units and milliseconds; decimals are millimetres and seconds.
    in_device_units = not (rows.columns[:3] % 1).any()
    per_mm = _DEVICE_UNITS_PER_MM if in_device_units else 1
    azimuth, altitude = units.angles_in_degrees(azimuth, altitude)
    return Signature.from_points(
        rows.seconds(clock, 1e-3 if in_device_units else units.seconds_per_tick(clock)),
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
    rows = np.column_stack(columns)[serializing.points_to_write_with_lift_ends(signature)]
    return b"%d\n" % len(rows) + serializing.as_text(rows, [4, 4, 2, 0, 0, 0, 5], " ")


def resembles(head: bytes) -> bool:
    return first_row_width(head) == _COLUMN_COUNT
