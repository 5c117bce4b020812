"""Putting a take's pen data into the file, and getting it back."""

import json
import zlib

from sigcap.capture.samples import Capture, Source
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from sigcap.study import packing
from sigcap.study.store import Store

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
    store.insert("signatures", take=take_id, points=packing.pack_signature(signature))
    if isinstance(pen, Capture):
        setup, samples = packing.pack_recording(pen)
        store.insert("recordings", take=take_id, setup=setup, samples=samples)


def checked_signature(take_id: str, points: bytes | None) -> Signature:
    if points is None or not packing.is_intact(points):
        raise _damaged(take_id)
    return packing.unpack_signature(points)


def read_signature(store: Store, take_id: str) -> Signature:
    points = store.value("SELECT points FROM signatures WHERE take = ?", take_id)
    return checked_signature(take_id, points)


def read_capture(store: Store, take_id: str) -> Capture | None:
    row = store.row("SELECT setup, samples FROM recordings WHERE take = ?", take_id)
    if row is None:
        return None
    signature = read_signature(store, take_id)
    try:
        return packing.unpack_capture(row["setup"], row["samples"], signature)
    except (zlib.error, ValueError, KeyError, TypeError):
        raise _damaged(take_id) from None


def _damaged(take_id: str) -> SigcapError:
    return SigcapError(
        f"The pen data of take {take_id} is missing or damaged: exclude it, or use a backup."
    )
