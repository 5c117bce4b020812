"""Signatures and recordings as bytes, for study format 2. Nothing is rounded: every bit comes back.

A blob is a row of parts, each after its length, and then a CRC-32 of all that. Lengths and
checksums have 32 bits, and all is little-endian. A *column* is one standalone Pco stream (the
pcodec library), which finds for itself how smooth the numbers are and on what grid they lie.
Its bytes may change with the library, so never take a blob's hash for an identity.

The parts of a signature:

1. The number of points (32 bits); a byte with a bit for each of x, y, pressure, azimuth and
   altitude; a byte that is 1 for millimetres.
2. Contact and then bridged, a bit a point, from the highest bit of each byte.
3. A column of 64-bit floats for each channel present.

The parts of a recording:

1. The number of samples, and the CRC-32 of their unpacked bytes.
2. zlib of the JSON of a `RecordingSetup`, which names the fields of a sample.
3. Two for each field: an offset, and a column, in which a byte is widened to 16 bits. The offset is
   empty, unless the field repeats a channel of the signature (see `echoes`). Then it is a 64-bit
   float, and the column has the field less the sum of echo and offset, with the bits of each read
   as an integer.
"""

import struct
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pcodec import ChunkConfig, DeltaSpec, standalone

from sigcap.arrays import Floats
from sigcap.capture.samples import SAMPLE, Capture
from sigcap.signature import Signature
from sigcap.study.storage.echoes import echoes
from sigcap.study.storage.recording_setup import RecordingSetup

Numbers = NDArray[Any]

_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude")
_SIGNATURE_HEADER = struct.Struct("<IB?")
_RECORDING_HEADER = struct.Struct("<II")
_LENGTH = _CHECKSUM = struct.Struct("<I")
_OFFSET = struct.Struct("<d")
_ANY = ChunkConfig()
# A search for each channel's best differences takes three times as long, to save a few per cent.
_SMOOTH = ChunkConfig(delta_spec=DeltaSpec.try_consecutive(2))

# What a blob can cause that passes its checksum but is of another kind.
_MISREAD = (struct.error, zlib.error, RuntimeError, TypeError, KeyError)


def pack_signature(signature: Signature) -> bytes:
    channels = [getattr(signature, name) for name in _CHANNELS]
    present = sum(1 << bit for bit, channel in enumerate(channels) if channel is not None)
    return _join(
        [
            _SIGNATURE_HEADER.pack(len(signature), present, signature.in_mm),
            np.packbits([signature.contact, signature.bridged]).tobytes(),
            *(_compress(channel, _SMOOTH) for channel in channels if channel is not None),
        ]
    )


def unpack_signature(blob: bytes) -> Signature:
    """The inverse of `pack_signature`. Raises ValueError if the bytes are damaged."""
    try:
        header, bits, *columns = _split(blob)
        length, present, in_mm = _SIGNATURE_HEADER.unpack(header)
        names = [name for bit, name in enumerate(_CHANNELS) if present >> bit & 1]
        channels = dict(zip(names, map(_decompress, columns), strict=True))
        flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=2 * length).view(bool)
        return Signature(contact=flags[:length], bridged=flags[length:], in_mm=in_mm, **channels)
    except _MISREAD as error:
        raise ValueError("These bytes are not a signature.") from error


def pack_recording(capture: Capture) -> bytes:
    """All of a capture but its signature, which `unpack_recording` must be given again."""
    samples = capture.recording.samples
    echoed = echoes(capture.signature, capture.recording.calibration, len(samples))
    parts = [
        _RECORDING_HEADER.pack(len(samples), zlib.crc32(samples.tobytes())),
        zlib.compress(RecordingSetup.of(capture).to_json().encode()),
    ]
    for name in samples.dtype.names or ():
        parts += _pack_field(samples[name], echoed.get(name))
    return _join(parts)


def unpack_recording(blob: bytes, signature: Signature) -> Capture:
    """The inverse of `pack_recording`. Raises ValueError if the bytes are damaged."""
    try:
        header, packed_setup, *fields = _split(blob)
        count, checksum = _RECORDING_HEADER.unpack(header)
        setup = RecordingSetup.from_json(zlib.decompress(packed_setup))
        echoed = echoes(signature, setup.calibration, count)
        samples = np.empty(count, setup.layout)
        for (name, _), offset, column in zip(setup.layout, fields[::2], fields[1::2], strict=True):
            values = _decompress(column)
            if offset:
                kind = samples.dtype[name]
                values = (values + _predicted_bits(echoed[name], offset, kind)).view(kind)
            samples[name] = values
    except _MISREAD as error:
        raise ValueError("These bytes are not a recording of this signature.") from error
    if zlib.crc32(samples.tobytes()) != checksum:
        raise ValueError("These bytes are not a recording of this signature.")
    return setup.capture(samples.astype(SAMPLE), signature)


def is_intact(blob: object) -> bool:
    """Whether a packed signature or recording passes its checksum. NULL or text does not."""
    if not isinstance(blob, bytes) or len(blob) <= _CHECKSUM.size:
        return False
    return _checksum(memoryview(blob)[: -_CHECKSUM.size]) == blob[-_CHECKSUM.size :]


def _pack_field(values: Numbers, echo: Floats | None) -> tuple[bytes, bytes]:
    """The offset and the column. A field needs the signature only if that halves it."""
    alone = _compress(values.astype(np.uint16) if values.itemsize == 1 else values)
    if echo is None:
        return b"", alone
    with np.errstate(all="ignore"):
        offset = _OFFSET.pack(np.median(values - echo.astype(values.dtype)))
    predicted = _predicted_bits(echo, offset, values.dtype)
    differences = _compress(values.view(predicted.dtype) - predicted)
    return (offset, differences) if 2 * len(differences) < len(alone) else (b"", alone)


def _predicted_bits(echo: Floats, offset: bytes, kind: np.dtype[Any]) -> Numbers:
    with np.errstate(all="ignore"):
        predicted: Numbers = (echo + _OFFSET.unpack(offset)[0]).astype(kind)
    predicted[np.isnan(predicted)] = 0  # Platforms differ in the bits of a NaN.
    return predicted.view(f"i{kind.itemsize}")


def _compress(values: Numbers, config: ChunkConfig = _ANY) -> bytes:
    column: bytes = standalone.simple_compress(np.ascontiguousarray(values), config)
    return column


def _decompress(column: bytes) -> Numbers:
    values: Numbers | None = standalone.simple_decompress(column)
    return np.empty(0) if values is None else values


def _join(parts: Iterable[bytes]) -> bytes:
    body = b"".join(_LENGTH.pack(len(part)) + part for part in parts)
    return body + _checksum(body)


def _split(blob: bytes) -> list[bytes]:
    if not is_intact(blob):
        raise ValueError("These bytes fail their checksum.")
    parts, end, last = [], 0, len(blob) - _CHECKSUM.size
    while end < last:
        start = end + _LENGTH.size
        end = start + _LENGTH.unpack_from(blob, end)[0]
        parts.append(blob[start:end])
    return parts


def _checksum(body: bytes | memoryview) -> bytes:
    return _CHECKSUM.pack(zlib.crc32(body))
