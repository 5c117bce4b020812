"""BDALab `.svc`: a row count, then x, y, time, status, azimuth, altitude and pressure."""

from pathlib import Path

import numpy as np

from sigcap.formats import serializing
from sigcap.formats.parsing import first_row_width, read_rows
from sigcap.formats.points import FilePoints
from sigcap.signature import Signature

_COLUMN_COUNT = 7
_DEVICE_UNITS_PER_MM = 5080 / 25.4  # Lines per inch.
_DEVICE_UNITS = "Positions are taken to be at 5080 lines an inch."
_FULL_PRESSURES = (1023, 32767)


def read(path: Path, content: bytes) -> FilePoints:
    rows = read_rows(path, content, [_COLUMN_COUNT], miscount=1)
    x, y, clock, status, azimuth, altitude, pressure = rows.columns
    rows.require_codes("pen status", status, 1)
    # Whole numbers are tablet units and milliseconds; decimals are millimetres and seconds.
    in_device_units = not (rows.columns[:3] % 1).any()
    per_mm = _DEVICE_UNITS_PER_MM if in_device_units else 1
    return FilePoints(
        x=x / per_mm,
        y=y / per_mm,
        in_mm=True,
        y_down=False,
        clock=clock,
        seconds_per_tick=1e-3 if in_device_units else None,
        pressure=pressure,
        usual_full_pressures=_FULL_PRESSURES,
        contact=status > 0,
        angles=(azimuth, altitude),
        assumptions=(_DEVICE_UNITS,) if in_device_units else (),
        error=rows.error,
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
