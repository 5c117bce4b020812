"""ISO/IEC 19794-7:2007, full format: a big-endian record that describes its own channels.

Those that are read are X, Y, T or DT, F, S, TX, TY, Az and El.
"""

import base64
import math
import re
import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.formats import serializing
from sigcap.formats.parsing import check_point_count
from sigcap.formats.points import FilePoints
from sigcap.signature import RATE_HZ, Signature

_MAGIC, _VERSION = b"SDI\0", b" 10\0"
# Programs wrap a record in a header of their own, or put it in XML or JSON as Base64.
_OPENING = re.compile(rb"SDI\0[ \d]\d\d\0")
_IN_BASE64 = re.compile(rb"U0RJA[CD][\w+/\s]{8,}")
_WRAPPED = "An ISO record is inside a wrapper, whose own contents are ignored."
_SEVERAL = "it holds several ISO/IEC 19794-7 records; save each as a file of its own."
_LATER_EDITIONS = {b"020\0": "2014", b"030\0": "2021"}
_CHANNELS = "X Y Z VX VY AX AY T DT F S TX TY Az El R".split()  # noqa: SIM905
_SIGNED_CHANNELS = frozenset({"X", "Y", "VX", "VY", "AX", "AY", "TX", "TY"})
_SIGNED_OFFSET = 32768
# The flags that begin a channel's description.
_SCALE, _MINIMUM, _MAXIMUM, _MEAN, _DEVIATION, _CONSTANT = 0x80, 0x40, 0x20, 0x10, 0x08, 0x04
_WRITTEN_FULL_PRESSURE = 65535


@dataclass(frozen=True, slots=True)
class _RecordChannel:
    scale: float | None  # Stored units per metre, second or degree.
    maximum: int | None
    constant: bool


def read(path: Path, content: bytes) -> FilePoints:
    data = _unwrapped(content)
    try:
        channels, count, start = _read_header(data)
    except struct.error:
        raise SigcapError("it is cut short inside its header.") from None
    check_point_count(path, count)
    dtype = _sample_dtype([name for name, channel in channels.items() if not channel.constant])
    if not {"X", "Y"} <= set(dtype.names or ()) or count == 0:
        raise SigcapError("it has no samples of X and Y.")
    if (size := start + count * dtype.itemsize) > len(data):
        raise SigcapError(f"it is cut short: {count:,} samples need {size:,} bytes.")
    if _OPENING.search(data, size):
        raise SigcapError(_SEVERAL)
    samples = np.frombuffer(data, dtype, count, start)
    stored = {name: samples[name] - _offset(name) for name in dtype.names or ()}

    def physical(name: str) -> Floats:
        return stored[name] / (channels[name].scale or 1) if name in stored else np.zeros(count)

    in_mm = bool(channels["X"].scale and channels["Y"].scale)
    by_tilt = not stored.keys() & {"Az", "El"}
    angles = ("TX", "TY") if by_tilt else ("Az", "El")
    clock, ticks_per_second = _clock(channels, stored, count)
    return FilePoints(
        x=physical("X") * 1000 if in_mm else stored["X"],
        y=physical("Y") * 1000 if in_mm else stored["Y"],
        in_mm=in_mm,
        y_down=False,
        clock=clock,
        seconds_per_tick=1 / ticks_per_second if ticks_per_second else None,
        pressure=stored.get("F"),
        full_pressure=channels["F"].maximum if "F" in stored else None,
        contact=stored["S"] > 0 if "S" in stored else None,
        angles=(physical(angles[0]), physical(angles[1])),
        angles_are_tilts=by_tilt,
        angle_unit="deg" if any(channels[a].scale for a in angles if a in stored) else None,
        assumptions=() if content.startswith(_MAGIC) else (_WRAPPED,),
    )


def write(signature: Signature) -> bytes:
    """Positions that are not in millimetres are stored as they are, so must fit 16 bits."""
    kept = serializing.points_to_write_with_lift_ends(signature)
    descriptions, stored = {}, {}

    def add_scaled(name: str, values: Floats, scale: float) -> None:
        code = _encode_scale(scale)
        descriptions[name] = struct.pack(">BH", _SCALE, code)
        stored[name] = values * _decode_scale(code) + _offset(name)

    farthest = max(np.abs(signature.x).max(), np.abs(signature.y).max(), 1)
    for name, position in (("X", signature.x), ("Y", signature.y)):
        if signature.in_mm:
            add_scaled(name, position / 1000, (_SIGNED_OFFSET - 1) * 1000 / farthest)
        else:
            descriptions[name], stored[name] = b"\0", position + _SIGNED_OFFSET
    add_scaled("T", signature.t, RATE_HZ)
    if signature.pressure is not None:
        descriptions["F"] = struct.pack(">BHH", _MINIMUM | _MAXIMUM, 0, _WRITTEN_FULL_PRESSURE)
        stored["F"] = signature.pressure * _WRITTEN_FULL_PRESSURE
    descriptions["S"], stored["S"] = b"\0", signature.contact.astype(float)
    for name, angle in (("Az", signature.azimuth), ("El", signature.altitude)):
        if angle is not None:
            add_scaled(name, angle.clip(0, 360), 100)

    samples = np.empty(np.count_nonzero(kept), _sample_dtype(list(stored)))
    for name, values in stored.items():
        samples[name] = values[kept].round()
    mask = sum(_mask_bit(name) for name in stored)
    header = _MAGIC + _VERSION + mask.to_bytes(2) + b"".join(descriptions.values())
    return header + b"\0\0" + len(samples).to_bytes(3) + samples.tobytes()


def resembles(head: bytes) -> bool:
    return head.startswith(_MAGIC) or bool(_OPENING.search(head) or _IN_BASE64.search(head))


def _unwrapped(content: bytes) -> bytes:
    """A file's bytes from the start of its record on."""
    if content.startswith(_MAGIC):
        return content
    if opening := _OPENING.search(content):
        return content[opening.start() :]
    encoded = _IN_BASE64.findall(content)
    if not encoded:
        raise SigcapError("it holds no ISO/IEC 19794-7 record, which would begin with SDI.")
    if len(encoded) > 1:
        raise SigcapError(_SEVERAL)
    try:
        return base64.b64decode(encoded[0] + b"==")
    except ValueError:
        raise SigcapError("the Base64 text of its record is cut short.") from None


def _read_header(data: bytes) -> tuple[dict[str, _RecordChannel], int, int]:
    """The channels, the number of samples and where they start."""
    version, mask = struct.unpack_from(">4x4sH", data)
    if version != _VERSION:
        number = version.strip(b"\0 ").decode("ascii", "replace")
        edition = f"the {_LATER_EDITIONS[version]}" if version in _LATER_EDITIONS else "another"
        raise SigcapError(
            f"it is version {number!r}, from {edition} edition of ISO/IEC 19794-7; "
            "the 2014 and 2021 editions are not supported, so save it as the 2007 one."
        )
    channels, offset = {}, 10
    for name in (name for name in _CHANNELS if mask & _mask_bit(name)):
        (flags,) = struct.unpack_from(">B", data, offset)
        given = [flag for flag in (_SCALE, _MINIMUM, _MAXIMUM, _MEAN, _DEVIATION) if flags & flag]
        values = dict(zip(given, struct.unpack_from(f">x{len(given)}H", data, offset), strict=True))
        scale = _decode_scale(values[_SCALE]) if _SCALE in values else None
        channels[name] = _RecordChannel(scale, values.get(_MAXIMUM), bool(flags & _CONSTANT))
        offset += 1 + 2 * len(given)
    (count,) = struct.unpack_from(">2x3s", data, offset)
    return channels, int.from_bytes(count), offset + 5


def _clock(
    channels: dict[str, _RecordChannel], stored: dict[str, Floats], count: int
) -> tuple[Floats | None, float | None]:
    """The samples' times in ticks, and the ticks a second."""
    if "T" in stored:
        return stored["T"], channels["T"].scale
    if "DT" in stored:
        return stored["DT"].cumsum(), channels["DT"].scale
    if "DT" in channels and channels["DT"].scale:
        return np.arange(count, dtype=float), channels["DT"].scale
    return None, None


def _offset(name: str) -> float:
    """What is added to a channel's values so that they can be stored unsigned."""
    return float(_SIGNED_OFFSET) if name in _SIGNED_CHANNELS else 0.0


def _mask_bit(name: str) -> int:
    return 0x8000 >> _CHANNELS.index(name)


def _sample_dtype(names: list[str]) -> np.dtype[np.void]:
    return np.dtype([(name, "u1" if name == "S" else ">u2") for name in names])


def _decode_scale(code: int) -> float:
    """(1 + F / 2048) * 2 ** (E - 16), where E is the code's top 5 bits and F its low 11."""
    return math.ldexp(1 + (code & 0x7FF) / 2048, (code >> 11) - 16)


def _encode_scale(scale: float) -> int:
    """The code of the largest scale that does not exceed this one."""
    fraction, exponent = math.frexp(scale)
    return min(0xFFFF, (exponent + 15) << 11 | int((2 * fraction - 1) * 2048))
