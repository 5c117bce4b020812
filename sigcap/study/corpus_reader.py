"""Reading a study's counted takes as a `Corpus`, one writer at a time."""

from functools import partial

from sigcap.corpus import Corpus, ForgeryKind, Take, Writer
from sigcap.study.storage.blobs import unpack_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.rules import COUNTED_FORGERY, COUNTED_GENUINE
from sigcap.study.storage.store import Store

_TAKES_QUERY = (
    "SELECT takes.id, session, code, kind, device, source, signer, points FROM takes"
    " LEFT JOIN signatures ON take = takes.id LEFT JOIN signers ON signers.id = signer"
    " WHERE {} ORDER BY made, takes.id"
)
_GENUINE_QUERY = _TAKES_QUERY.format(f"signer = ? AND {COUNTED_GENUINE}")
_FORGERIES_QUERY = _TAKES_QUERY.format(f"target = ? AND {COUNTED_FORGERY}")


def read_corpus(store: Store, published_only: bool) -> Corpus:
    """See `Study.corpus`. The result can be pickled, and then reads through a new connection."""
    people = store.rows(
        "SELECT id, code, published, genuine + forgeries AS takes FROM people"
        " JOIN tallies ON signer = id ORDER BY people.enrolled, id"
    )
    unpublished = {row["id"]: row["code"] for row in people if not row["published"]}
    left_out = unpublished if published_only else {}
    ids = {row["code"]: row["id"] for row in people if row["takes"] and row["id"] not in left_out}
    fetch = partial(_read_writer, store, ids, set(left_out))
    name, norms = store.setting("name"), store.setting("reference")
    return Corpus(name, ids, fetch, is_study=True, norms=norms, unpublished=unpublished.values())


def _read_writer(store: Store, ids: dict[str, str], left_out: set[str], code: str) -> Writer:
    forgeries = [
        row for row in store.rows(_FORGERIES_QUERY, ids[code]) if row["signer"] not in left_out
    ]
    return Writer(
        code,
        tuple(_as_take(row, None) for row in store.rows(_GENUINE_QUERY, ids[code])),
        tuple(_as_take(row, row["code"]) for row in forgeries),
    )


def _as_take(row: Row, forger: str | None) -> Take:
    signature = unpack_signature(row["id"], row["points"])
    kind = ForgeryKind(row["kind"]) if row["kind"] else None
    return Take(row["id"], signature, row["session"], forger, kind, row["device"], row["source"])
