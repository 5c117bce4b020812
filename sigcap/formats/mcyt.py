"""MCYT `.fpg`: a little-endian header, then x, y, pressure, azimuth and altitude."""

import re
import struct
from pathlib import Path, PurePath

import numpy as np

from sigcap.errors import SigcapError
from sigcap.formats.labels import Label, part_of
from sigcap.formats.parsing import check_point_count
from sigcap.formats.points import FilePoints

_HEADER = struct.Struct("<4xHH8xH8xII2xI")
_SIGNATURE_KIND = 4
_VALUES_PER_SAMPLE = 5
_DTYPE_BY_BITS = {8: "u1", 16: "<i2", 32: "<f4", 64: "<f8"}
_UNITS_PER_MM = 100
_USUAL_RATE_HZ = 100
_FULL_PRESSURE = 1024
_FORGERIES_PER_FORGER = 5
_FILE_NAME = re.compile(r"(\d{4})([vf])(\d\d)\.fpg", re.IGNORECASE)


def read(path: Path, content: bytes) -> FilePoints:
    if not resembles(content) or len(content) < _HEADER.size:
        raise SigcapError("it does not begin with an FPG header.")
    start, kind, bits, values, count, rate = _HEADER.unpack_from(content)
    if (kind, values) != (_SIGNATURE_KIND, _VALUES_PER_SAMPLE):
        raise SigcapError(
            f"it holds content of kind {kind} with {values} values a sample, "
            f"but a signature is kind {_SIGNATURE_KIND} with {_VALUES_PER_SAMPLE}."
        )
    if bits not in _DTYPE_BY_BITS or start < _HEADER.size or count == 0:
        raise SigcapError(f"its header is damaged ({start} bytes, {count} samples, {bits} bits).")
    check_point_count(path, count)
    if (size := start + count * _VALUES_PER_SAMPLE * bits // 8) > len(content):
        raise SigcapError(f"it is cut short: {count:,} samples need {size:,} bytes.")
    samples = np.frombuffer(
        content, _DTYPE_BY_BITS[bits], count * _VALUES_PER_SAMPLE, start
    ).reshape(count, _VALUES_PER_SAMPLE)
    if not (finite := np.isfinite(samples).all(axis=1)).all():
        raise SigcapError(f"sample {finite.argmin() + 1} is not a number.")
    x, y, pressure, azimuth, altitude = samples.T.astype(float)
    return FilePoints(
        x=x / _UNITS_PER_MM,
        y=y / _UNITS_PER_MM,
        in_mm=True,
        y_down=False,
        clock=np.arange(count, dtype=float) if rate else None,
        seconds_per_tick=1 / rate if rate else None,
        usual_rate_hz=_USUAL_RATE_HZ,
        pressure=pressure,
        full_pressure=_FULL_PRESSURE,
        contact=pressure > 0,
        angles=(azimuth, altitude),
    )


def resembles(head: bytes) -> bool:
    return head.startswith(b"FPG ")


def label(file: PurePath) -> Label | None:
    """The files do not say who forged, so each run of five gets a forger of its own: `0007-f2`."""
    if not (name := _FILE_NAME.fullmatch(file.name)):
        return None
    writer, forged = name[1], name[2].lower() == "f"
    forger = f"{writer}-f{int(name[3]) // _FORGERIES_PER_FORGER + 1}" if forged else None
    return Label(
        writer, forged, 1, forger, tuple(folder for folder in part_of(file) if folder != writer)
    )
