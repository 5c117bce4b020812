"""Putting a take's pen data into the file, and getting it back."""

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
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from sigcap.study.storage.store import Store

PEN_TABLES = ("signatures", "recordings")


def insert_take(
    store: Store,
    take_id: str,
    pen: Capture | Signature,
    made: int,
    circumstances: dict[str, object],
    **columns: object,
) -> None:
    signature = pen.signature if isinstance(pen, Capture) else pen
    origin: dict[str, object] = {"device": "", "source": Source.SYNTHETIC}
    if isinstance(pen, Capture):
        device = pen.recording.device
        origin = {"device": device.name, "source": device.source, "rate_hz": pen.timing.rate_hz}
    columns = origin | columns
    if columns["source"] == Source.MOUSE and not store.protocol.allow_mouse:
        raise SigcapError("This study does not accept takes made with a mouse: use a pen tablet.")
    store.insert(
        "takes",
        id=take_id,
        made=made,
        changed=made,
        duration=signature.duration,
        in_mm=bool(signature.in_mm),
        circumstances=json.dumps(circumstances, default=float),
        **columns,
    )
    store.insert("signatures", take=take_id, points=pack_signature(signature))
    if isinstance(pen, Capture):
        setup, samples = pack_recording(pen)
        store.insert("recordings", take=take_id, setup=setup, samples=samples)


def checked_signature(take_id: str, points: bytes | None) -> Signature:
    if points is None or not is_intact(points):
        raise _damaged(take_id)
    return unpack_signature(points)


def read_signature(store: Store, take_id: str) -> Signature:
    points = store.value("SELECT points FROM signatures WHERE take = ?", take_id)
    return checked_signature(take_id, points)


def read_capture(store: Store, take_id: str) -> Capture | None:
    row = store.row("SELECT setup, samples FROM recordings WHERE take = ?", take_id)
    if row is None:
        return None
    signature = read_signature(store, take_id)
    try:
        return unpack_capture(row["setup"], row["samples"], signature)
    except (zlib.error, ValueError, KeyError, TypeError):
        raise _damaged(take_id) from None


def _damaged(take_id: str) -> SigcapError:
    return SigcapError(
        f"The pen data of take {take_id} is missing or damaged: exclude it, or use a backup."
    )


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
