"""Reading a study's counted takes as a `Corpus`, one writer at a time."""

from functools import partial

from sigcap.corpus import Corpus, ForgeryKind, Take, Writer
from sigcap.study.storage.blobs import unpack_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.rules import COUNTED_FORGERY, COUNTED_GENUINE
from sigcap.study.storage.store import Store

_TAKES = (
    "SELECT takes.id, session, code, kind, device, source, signer, points FROM takes"
    " LEFT JOIN signatures ON take = takes.id LEFT JOIN signers ON signers.id = signer"
    " WHERE {} ORDER BY made, takes.id"
)
_GENUINE = _TAKES.format(f"signer = ? AND {COUNTED_GENUINE}")
_FORGED = _TAKES.format(f"target = ? AND {COUNTED_FORGERY}")


def read_corpus(store: Store, published_only: bool) -> Corpus:
    people = store.rows(
        "SELECT id, code, published, genuine + forgeries AS takes FROM people"
        " JOIN tallies ON signer = id ORDER BY people.enrolled, id"
    )
    refusers = {row["id"]: row["code"] for row in people if not row["published"]}
    barred = refusers if published_only else {}
    ids = {row["code"]: row["id"] for row in people if row["takes"] and row["id"] not in barred}
    fetch = partial(_writer, store, ids, set(barred))
    name, norms = store.setting("name"), store.setting("reference")
    return Corpus(name, ids, fetch, is_study=True, norms=norms, unpublished=refusers.values())


def _writer(store: Store, ids: dict[str, str], barred: set[str], code: str) -> Writer:
    forged = [row for row in store.rows(_FORGED, ids[code]) if row["signer"] not in barred]
    return Writer(
        code,
        tuple(_take(row, None) for row in store.rows(_GENUINE, ids[code])),
        tuple(_take(row, row["code"]) for row in forged),
    )


def _take(row: Row, forger: str | None) -> Take:
    signature = unpack_signature(row["id"], row["points"])
    kind = row["kind"] and ForgeryKind(row["kind"])
    return Take(row["id"], signature, row["session"], forger, kind, row["device"], row["source"])
