"""A take's pen data in the file: its signature, and its recording. `packing` has the layouts."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from sigcap.capture.samples import Capture, Source
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported
from sigcap.signature import Signature, checked
from sigcap.study.errors import DamageError
from sigcap.study.storage import packing, packing1
from sigcap.study.storage.database import Database
from sigcap.study.storage.rules import LISTED, READABLE
from sigcap.study.storage.tables import PEN_TABLES

# What `takes.lost` should say. Only a take from a pen has a rate, and must have a recording.
LOSS = (
    f"CASE WHEN NOT {READABLE} THEN 'signature' WHEN NOT coalesce("
    "(SELECT is_intact(data) FROM recordings WHERE take = takes.id), rate_hz IS NULL)"
    " THEN 'recording' END"
)
# As `LOSS NOT NULL`, but without reading any pen data, and so blind to new damage.
LACKS_PEN_DATA = (
    "(lost NOT NULL OR id NOT IN (SELECT take FROM signatures)"
    " OR rate_hz NOT NULL AND id NOT IN (SELECT take FROM recordings))"
)
_TAKES_PER_STEP = 500  # A station cannot save while its study is being read.
_NO_SIGNATURE = Signature(np.empty(0), np.empty(0), np.empty(0, bool), np.empty(0, bool))


@dataclass(frozen=True, slots=True)
class PackedPen:
    """A take's pen data, with its blob for each table."""

    pen: Capture | Signature
    blobs: dict[str, bytes]

    @classmethod
    def of(cls, pen: Capture | Signature) -> "PackedPen":
        signature = checked(pen.signature if isinstance(pen, Capture) else pen, "The take")
        blobs = {"signatures": packing.pack_signature(signature)}
        if isinstance(pen, Capture):
            blobs["recordings"] = packing.pack_recording(pen)
        return cls(pen, blobs)


def insert_take(store: Database, take_id: str, packed: PackedPen, **columns: object) -> None:
    """Add a take's row and its pen data. `columns` are further columns of `takes`."""
    pen = packed.pen
    signature = pen.signature if isinstance(pen, Capture) else pen
    origin: dict[str, object] = {"device": "", "source": Source.SYNTHETIC}
    if isinstance(pen, Capture):
        device = pen.recording.device
        origin = {"device": device.name, "source": device.source, "rate_hz": pen.timing.rate_hz}
    require_source_allowed(store, str(origin["source"]))
    store.insert(
        "takes",
        id=take_id,
        duration=signature.duration,
        in_mm=bool(signature.in_mm),
        **origin,
        **columns,
    )
    for table, blob in packed.blobs.items():
        store.insert(table, take=take_id, data=blob)


def require_source_allowed(store: Database, source: str) -> None:
    if source == Source.MOUSE and not store.protocol.allow_mouse:
        raise SigcapError("This study does not accept takes made with a mouse: use a pen tablet.")


def read_signature(store: Database, take_id: str) -> Signature:
    try:
        return unpack_signature(store, _blob(store, "signatures", take_id))
    except ValueError:
        raise damaged_take(store, take_id) from None


def read_capture(store: Database, take_id: str) -> Capture | None:
    """None for a take that has no raw samples, such as an imported one."""
    blob = _blob(store, "recordings", take_id)
    if not blob or store.value("SELECT lost FROM takes WHERE id = ?", take_id) == "recording":
        return None
    try:
        return _unpack_recording(store, blob, read_signature(store, take_id))
    except ValueError:
        raise damaged_take(store, take_id) from None


def unpack_signature(store: Database, blob: bytes) -> Signature:
    """Raises ValueError if the bytes are damaged."""
    if store.is_format_1:
        return packing1.unpack_format1_signature(blob)
    return packing.unpack_signature(blob)


def describe_take(store: Database, take_id: str) -> str:
    """The take's id with its signer's code, as in "take 3f2… of KD-014-J"."""
    query = "SELECT code FROM takes JOIN signers ON signers.id = coalesce(signer, target)"
    code = store.value(f"{query} WHERE takes.id = ?", take_id)
    return f"take {take_id} of {code}" if code else f"take {take_id}"


def damaged_take(store: Database, take_id: str) -> SigcapError:
    if not store.value("SELECT 1 FROM takes WHERE id = ?", take_id):
        return SigcapError(f"This study has no take {take_id!s:.40}.")
    return SigcapError(
        f"The pen data of {describe_take(store, take_id)} is missing or damaged: "
        "`sigcap repair` restores it from a backup."
    )


def takes_with_new_damage(store: Database) -> list[str]:
    """The takes whose pen data is not as `lost` says. This reads all of it."""
    query = f"SELECT id FROM takes WHERE id IN {LISTED} AND lost IS NOT {LOSS}"
    steps = _in_steps(store.column("SELECT id FROM takes ORDER BY rowid"))
    return [take_id for step in steps for take_id in store.column(query, step)]


def copy_pen_data(
    source: Database, into: Database, take_ids: Collection[str], progress: Progress = unreported
) -> None:
    """Copy what `source` has intact of these takes, in the current layout.

    An export may have rounded a take, so only a copy that was stored at the same moment will do.
    """
    made = f"SELECT id, made FROM takes WHERE id IN {LISTED}"
    steps = list(_in_steps(take_ids))
    for done, step in enumerate(steps, 1):
        wanted = set(map(tuple, into.rows(made, step)))
        same = [row["id"] for row in source.rows(made, step) if tuple(row) in wanted]
        with into.transaction():
            for table in PEN_TABLES:
                blobs = _intact_blobs(source, table, same)
                into.run_many(f"REPLACE INTO {table} VALUES (?, ?)", blobs)
        progress(done, len(steps))


def mark_losses(store: Database, take_ids: Collection[str]) -> None:
    """Note what these takes still lack. A signature is derived again if its recording is left."""
    from sigcap.capture.derive import derive

    for step in _in_steps(take_ids):
        for take_id in store.column(
            f"SELECT id FROM takes WHERE id IN {LISTED} AND NOT {READABLE}", step
        ):
            with suppress(ValueError, SigcapError):
                blob = _blob(store, "recordings", take_id)
                derived = derive(packing.unpack_recording(blob, _NO_SIGNATURE).recording)
                packed = packing.pack_signature(derived.signature)
                store.run("REPLACE INTO signatures VALUES (?, ?)", take_id, packed)
        store.run(
            f"UPDATE takes SET lost = {LOSS} WHERE id IN {LISTED} AND lost IS NOT {LOSS}", step
        )


def stored_blobs(store: Database, table: str, take_ids: list[str]) -> list[tuple[str, bytes]]:
    """The pen data of these takes as it is stored, a stray byte for any on a ruined page."""
    query = f"SELECT take, CAST(data AS BLOB) FROM {table} WHERE take IN {LISTED}"
    try:
        return [(row[0], row[1] or b"") for row in store.rows(query, json.dumps(take_ids))]
    except DamageError:
        if len(take_ids) <= 1:
            return [(take_id, b"?") for take_id in take_ids]
        return [blob for take_id in take_ids for blob in stored_blobs(store, table, [take_id])]


def _intact_blobs(source: Database, table: str, take_ids: list[str]) -> list[tuple[str, bytes]]:
    stored = stored_blobs(source, table, take_ids)
    blobs = ((take, _in_current_layout(source, table, take, data)) for take, data in stored)
    return [(take, data) for take, data in blobs if packing.is_intact(data)]


def _in_current_layout(source: Database, table: str, take_id: str, blob: bytes) -> bytes:
    """Empty if a blob of format 1 is damaged."""
    if not source.is_format_1:
        return blob
    try:
        if table == "signatures":
            return packing.pack_signature(unpack_signature(source, blob))
        signature = _NO_SIGNATURE
        with suppress(SigcapError):
            signature = read_signature(source, take_id)
        return packing.pack_recording(_unpack_recording(source, blob, signature))
    except ValueError:
        return b""


def _unpack_recording(store: Database, blob: bytes, signature: Signature) -> Capture:
    if store.is_format_1:
        return packing1.unpack_format1_recording(blob, signature)
    return packing.unpack_recording(blob, signature)


def _blob(store: Database, table: str, take_id: str) -> bytes:
    return dict(stored_blobs(store, table, [take_id])).get(take_id, b"")


def _in_steps(take_ids: Collection[str]) -> Iterator[str]:
    """The ids as JSON arrays."""
    listed = list(take_ids)
    for start in range(0, len(listed), _TAKES_PER_STEP):
        yield json.dumps(listed[start : start + _TAKES_PER_STEP])
