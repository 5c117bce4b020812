"""A take's pen data in the file: the signature's points, and the recording's raw samples.

docs/study-file.md gives the byte layouts.
"""

import json
import struct
import zlib
from dataclasses import asdict, dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar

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

if TYPE_CHECKING:
    from pydantic import TypeAdapter

PEN_TABLES = ("signatures", "recordings")

_CHANNELS = ("x", "y", "pressure", "azimuth", "altitude")
_HEADER = struct.Struct(
    "<IB?2x"
)  # Number of points, a bit for each channel present, whether in mm.
_CHECKSUM_BYTES = 4


@dataclass(frozen=True, slots=True)
class _RecordingSetup:
    """The JSON in `recordings.setup`."""

    __pydantic_config__: ClassVar = {"extra": "forbid"}  # An unknown key is damage.

    layout: list[tuple[str, str]]  # The name and NumPy type of each field of a sample.
    device: Device
    calibration: Calibration | None
    frame: Frame | None
    timing: Timing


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
        return _unpack_capture(row["setup"], row["samples"], signature)
    except (zlib.error, ValueError, TypeError):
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
    if points is None or not _is_intact(points):
        raise _damaged(take_id)
    length, present, in_mm = _HEADER.unpack_from(points)
    names = [name for bit, name in enumerate(_CHANNELS) if present >> bit & 1]
    values = np.frombuffer(points, "<f8", len(names) * length, _HEADER.size)
    flags = np.frombuffer(points, bool, 2 * length, _HEADER.size + values.nbytes)
    channels = {name: values[i * length : (i + 1) * length] for i, name in enumerate(names)}
    return Signature(contact=flags[:length], bridged=flags[length:], in_mm=in_mm, **channels)


def _pack_recording(capture: Capture) -> tuple[str, bytes]:
    """The set-up as JSON, and the samples with their bytes transposed, which compresses better."""
    recording = capture.recording
    layout = [(name, code) for name, code, *_ in recording.samples.dtype.descr]
    setup = _RecordingSetup(
        layout, recording.device, recording.calibration, recording.frame, capture.timing
    )
    sample_bytes = np.frombuffer(recording.samples.tobytes(), np.uint8)
    planes = sample_bytes.reshape(-1, recording.samples.itemsize).T
    # pydantic's own JSON would store NaN as null.
    return json.dumps(asdict(setup), default=np.generic.item), zlib.compress(planes.tobytes(), 1)


def _unpack_capture(setup_json: str, packed: bytes, signature: Signature) -> Capture:
    setup = _setup_adapter().validate_python(json.loads(setup_json))
    layout = np.dtype(setup.layout)
    planes = np.frombuffer(zlib.decompress(packed), np.uint8).reshape(layout.itemsize, -1)
    samples = np.frombuffer(planes.T.tobytes(), layout).astype(SAMPLE)
    recording = Recording(samples, setup.device, setup.calibration, setup.frame)
    return Capture(recording, signature, setup.timing)


@cache
def _setup_adapter() -> "TypeAdapter[_RecordingSetup]":
    from pydantic import TypeAdapter  # Slow to import, and an analysis reads no recordings.

    return TypeAdapter(_RecordingSetup)


def _is_intact(points: bytes) -> bool:
    return _checksum(memoryview(points)[:-_CHECKSUM_BYTES]) == points[-_CHECKSUM_BYTES:]


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM_BYTES, "little")


def _damaged(take_id: str) -> SigcapError:
    return SigcapError(
        f"The pen data of take {take_id} is missing or damaged: exclude it, or use a backup."
    )
