"""Pen data as bytes, without loss and with checksums."""

import json
import struct
import zlib
from dataclasses import asdict

import numpy as np

from sigcap.capture.samples import (
    SAMPLE,
    Calibration,
    Capture,
    Device,
    Frame,
    Recording,
    Source,
    Timing,
)
from sigcap.signature import Signature

_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude")
_HEADER = struct.Struct("<IB?2x")  # Points, a bit for each channel present, whether in mm.
_CHECKSUM_BYTES = 4


def pack_signature(signature: Signature) -> bytes:
    """Not compressed: an analysis reads every signature, and takes these bytes as they are."""
    channels = [getattr(signature, name) for name in _CHANNELS]
    present = sum(1 << bit for bit, channel in enumerate(channels) if channel is not None)
    body = b"".join(
        [
            _HEADER.pack(len(signature), present, signature.in_mm),
            *(np.asarray(channel, "<f8").tobytes() for channel in channels if channel is not None),
            np.asarray([signature.contact, signature.bridged], bool).tobytes(),
        ]
    )
    return body + _checksum(body)


def is_intact(points: bytes) -> bool:
    return _checksum(memoryview(points)[:-_CHECKSUM_BYTES]) == points[-_CHECKSUM_BYTES:]


def unpack_signature(points: bytes) -> Signature:
    length, present, in_mm = _HEADER.unpack_from(points)
    names = [name for bit, name in enumerate(_CHANNELS) if present >> bit & 1]
    values = np.frombuffer(points, "<f8", len(names) * length, _HEADER.size)
    marks = np.frombuffer(points, bool, 2 * length, _HEADER.size + values.nbytes)
    channels = {name: values[i * length : (i + 1) * length] for i, name in enumerate(names)}
    return Signature(contact=marks[:length], bridged=marks[length:], in_mm=in_mm, **channels)


def pack_recording(capture: Capture) -> tuple[str, bytes]:
    """The set-up as JSON, and the samples with like bytes side by side, which compresses well."""
    recording = capture.recording
    setup = {
        "layout": recording.samples.dtype.descr,
        "device": asdict(recording.device),
        "calibration": recording.calibration and asdict(recording.calibration),
        "frame": recording.frame and asdict(recording.frame),
        "timing": asdict(capture.timing),
    }
    table = np.frombuffer(recording.samples.tobytes(), np.uint8)
    planes = table.reshape(-1, recording.samples.itemsize).T
    return json.dumps(setup, default=np.generic.item), zlib.compress(planes.tobytes(), 1)


def unpack_capture(setup: str, samples: bytes, signature: Signature) -> Capture:
    known = json.loads(setup)
    layout = np.dtype([tuple(field) for field in known["layout"]])
    planes = np.frombuffer(zlib.decompress(samples), np.uint8).reshape(layout.itemsize, -1)
    recording = Recording(
        np.frombuffer(planes.T.tobytes(), layout).astype(SAMPLE),
        Device(**known["device"] | {"source": Source(known["device"]["source"])}),
        known["calibration"] and Calibration(**known["calibration"]),
        known["frame"] and Frame(**known["frame"]),
    )
    return Capture(recording, signature, Timing(**known["timing"]))


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")
