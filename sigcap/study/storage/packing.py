"""Signatures and recordings as bytes, for study format 2. Each blob ends in a CRC-32."""

import struct
import zlib

import numpy as np

from sigcap.capture.samples import SAMPLE, Capture
from sigcap.signature import Signature
from sigcap.study.storage.packing1 import unpack_format1_signature
from sigcap.study.storage.recording_setup import RecordingSetup

_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude")
_HEADER = struct.Struct("<IB?2x")
_CHECKSUM_BYTES = 4


def pack_signature(signature: Signature) -> bytes:
    channels = [getattr(signature, name) for name in _CHANNELS]
    present = sum(1 << bit for bit, channel in enumerate(channels) if channel is not None)
    return _with_checksum(
        _HEADER.pack(len(signature), present, signature.in_mm),
        *(np.asarray(channel, "<f8").tobytes() for channel in channels if channel is not None),
        np.asarray([signature.contact, signature.bridged], bool).tobytes(),
    )


def unpack_signature(blob: bytes) -> Signature:
    """The inverse of `pack_signature`. Raises ValueError if the bytes are damaged."""
    return unpack_format1_signature(blob)


def pack_recording(capture: Capture) -> bytes:
    """All of a capture but its signature."""
    setup = RecordingSetup.of(capture).to_json().encode()
    return _with_checksum(zlib.compress(setup + b"\n" + capture.recording.samples.tobytes(), 1))


def unpack_recording(blob: bytes, signature: Signature) -> Capture:
    """The inverse of `pack_recording`. Raises ValueError if the bytes are damaged."""
    if not is_intact(blob):
        raise ValueError("The recording fails its checksum.")
    text, _, samples = zlib.decompress(blob[:-_CHECKSUM_BYTES]).partition(b"\n")
    setup = RecordingSetup.from_json(text)
    return setup.capture(np.frombuffer(samples, setup.layout).astype(SAMPLE), signature)


def is_intact(blob: object) -> bool:
    """Whether a packed signature or recording passes its checksum. NULL or text does not."""
    if not isinstance(blob, bytes) or len(blob) <= _CHECKSUM_BYTES:
        return False
    return _checksum(memoryview(blob)[:-_CHECKSUM_BYTES]) == blob[-_CHECKSUM_BYTES:]


def _with_checksum(*parts: bytes) -> bytes:
    body = b"".join(parts)
    return body + _checksum(body)


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")
