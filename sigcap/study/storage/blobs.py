"""A take's pen data in the file: the signature's points, and the recording's raw samples.

docs/study-file.md gives the byte layouts.
"""

import json
import struct
import zlib

import numpy as np

from sigcap.capture.samples import (
    Capture,
    Source,
)
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from sigcap.study.storage.packing1 import unpack_format1_recording, unpack_format1_signature
from sigcap.study.storage.recording_setup import RecordingSetup
from sigcap.study.storage.store import Store

PEN_TABLES = ("signatures", "recordings")

_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude")
_HEADER = struct.Struct(
    "<IB?2x"
)  # Number of points, a bit for each channel present, whether in mm.
_CHECKSUM_BYTES = 4


def insert_take(
    store: Store,
    take_id: str,
    pen: Capture | Signature,
    made: int,
    circumstances: dict[str, object],
    **columns: object,
) -> None:
    """Add a take's row and its pen data. `columns` are further columns of `takes`."""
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
        setup, samples = _pack_recording(pen)
        store.insert("recordings", take=take_id, setup=setup, samples=samples)


def read_signature(store: Store, take_id: str) -> Signature:
    points = store.value("SELECT points FROM signatures WHERE take = ?", take_id)
    return unpack_signature(take_id, points)


def read_capture(store: Store, take_id: str) -> Capture | None:
    """None for a take that has no raw samples, such as an imported one."""
    row = store.row("SELECT setup, samples FROM recordings WHERE take = ?", take_id)
    if row is None:
        return None
    signature = read_signature(store, take_id)
    try:
        return unpack_format1_recording(row["setup"], row["samples"], signature)
    except ValueError:
        raise _damaged(take_id) from None


def pack_signature(signature: Signature) -> bytes:
    """Uncompressed, since an analysis reads every signature and uses these bytes in place."""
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


def unpack_signature(take_id: str, points: bytes | None) -> Signature:
    """The inverse of `pack_signature`. If the checksum fails, the error names the take."""
    try:
        return unpack_format1_signature(points or b"")
    except ValueError:
        raise _damaged(take_id) from None


def _pack_recording(capture: Capture) -> tuple[str, bytes]:
    """The set-up as JSON, and the samples with their bytes transposed, which compresses better."""
    recording = capture.recording
    sample_bytes = np.frombuffer(recording.samples.tobytes(), np.uint8)
    planes = sample_bytes.reshape(-1, recording.samples.itemsize).T
    return RecordingSetup.of(capture).to_json(), zlib.compress(planes.tobytes(), 1)


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")


def _damaged(take_id: str) -> SigcapError:
    return SigcapError(
        f"The pen data of take {take_id} is missing or damaged: exclude it, or use a backup."
    )
