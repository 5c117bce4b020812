"""Reading a study's counted takes as a `Corpus`, one writer at a time."""

import hashlib
from collections import ChainMap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sigcap.corpus import Corpus, ForgeryKind, Reader, ReadingLog, Take, Work, Writer, may_publish
from sigcap.parallel import Progress, stream, unreported
from sigcap.signature import Signature
from sigcap.study.storage.blobs import damaged_take, stored_blobs, unpack_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import NORMS_SETTING, Database
from sigcap.study.storage.kept_results import KeptResults
from sigcap.study.storage.rules import COUNTED_FORGERY, COUNTED_GENUINE, SIGNER_ORDER, TAKE_ORDER
from sigcap.study.storage.tables import PEOPLE_TABLES, layouts
from sigcap.study.storage.tallies import revision


class StudyCorpus(Corpus):
    """See `Study.corpus`. It can be pickled, and then reads through a new connection.

    `problems` grows as writers are read: a damaged take is named there and left out.
    """

    def __init__(self, store: Database, published_only: bool) -> None:
        store.require_sound(PEOPLE_TABLES)  # They say what may be published.
        people = store.rows(
            "SELECT id, code, station, published, genuine + forgeries AS takes FROM people"
            f" JOIN tallies ON signer = id ORDER BY {SIGNER_ORDER}"
        )
        unpublished = {row["id"]: row["code"] for row in people if not row["published"]}
        left_out = set(unpublished if published_only else ())
        ids = {
            row["code"]: row["id"] for row in people if row["takes"] and row["id"] not in left_out
        }
        self._writers = _WriterReader(store, ids, left_out)
        super().__init__(
            store.setting("name"),
            ids,
            self._read,
            is_study=True,
            norms=store.setting(NORMS_SETTING),
            unpublished=unpublished.values(),
            uids={row["code"]: row["id"] for row in people if row["station"]},
        )

    def measured(
        self,
        works: Sequence[Work],
        progress: Progress = unreported,
        prepare: Callable[[Writer], Writer] | None = None,
    ) -> list[dict[str, Any]]:
        """See `Corpus.measured`. A writer with a damaged take is read, and named, every time."""
        left_out = sorted(self._writers.left_out)
        kept = [KeptResults(self._writers.store, work, left_out) for work in works]
        fingerprints = self._fingerprints_now(kept)
        known = [each.unchanged(fingerprints) for each in kept]
        results = self._completed(known, works, progress, prepare)
        for code in self:
            if any(code not in each for each in known):
                log = self._logs[code]
                has_changed_meanwhile = fingerprints.get(code, log.fingerprint) != log.fingerprint
                fingerprints[code] = (
                    "" if log.problems or has_changed_meanwhile else log.fingerprint
                )
        for each, before, values in zip(kept, known, results, strict=True):
            if len(before) < len(values) or not each.is_current:
                each.keep(values, fingerprints)
        return results

    def _fingerprints_now(self, kept: list[KeptResults]) -> dict[str, str]:
        """Of the writers who have a kept result. They are read only if the study has changed."""
        sure = ChainMap(*(each.fingerprints for each in kept if each.is_current))
        found = ChainMap(*(each.fingerprints for each in kept))
        unsure = [code for code in self if code in found and code not in sure]
        return dict(sure) | dict(
            zip(unsure, stream(self._writers.fingerprint, unsure), strict=True)
        )

    @property
    def _reader(self) -> Reader:
        return self._writers.read


@dataclass(frozen=True, slots=True)
class _StoredWriter:
    rows: list[Row]
    blobs: list[bytes]  # One for each row.
    is_complete: bool  # Whether the rows are all that were tallied.

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.is_complete, list(map(tuple, self.rows)))).encode())
        for blob in self.blobs:
            digest.update(blob)
        return digest.hexdigest()


@dataclass(frozen=True, slots=True)
class _WriterReader:
    store: Database
    ids: dict[str, str]  # By code.
    left_out: set[str]  # The ids of those whose takes are not wanted.

    def stored(self, code: str) -> _StoredWriter:
        store, person = self.store, self.ids[code]
        with store.snapshot():
            counted = self._rows(f"signer = ? AND {COUNTED_GENUINE}", person)
            counted += self._rows(f"target = ? AND {COUNTED_FORGERY}", person)
            tallied = store.value("SELECT revision FROM tallies WHERE signer = ?", person)
            rows = [
                row for row in counted if may_publish(self.left_out, row["signer"], row["target"])
            ]
            blobs = dict(stored_blobs(store, "signatures", [row["id"] for row in rows]))
        is_complete = not tallied or revision(counted) == tallied
        return _StoredWriter(rows, [blobs.get(row["id"], b"") for row in rows], is_complete)

    def fingerprint(self, code: str) -> str:
        return self.stored(code).fingerprint

    def read(self, code: str) -> tuple[Writer, ReadingLog]:
        stored = self.stored(code)
        log = ReadingLog(fingerprint=stored.fingerprint)
        if not stored.is_complete:
            log.problems.append(f"The record of a take of {code} is damaged: run `sigcap repair`.")
        genuine: list[Take] = []
        forged: list[Take] = []
        for row, blob in zip(stored.rows, stored.blobs, strict=True):
            try:
                signature = unpack_signature(self.store, blob)
            except ValueError:
                log.problems.append(str(damaged_take(self.store, row["id"])))
            else:
                (forged if row["target"] else genuine).append(_as_take(row, signature))
        return Writer(code, tuple(genuine), tuple(forged)), log

    def _rows(self, condition: str, person: str) -> list[Row]:
        """Those that are sound. The tally's revision shows whether any is missing."""
        is_sound = layouts()["takes"].is_sound
        return self.store.rows(
            "SELECT takes.id, uid, signer, target, session, refiled, code, kind, device, source"
            " FROM takes LEFT JOIN signers ON signers.id = signer"
            f" WHERE {condition} AND {is_sound} ORDER BY {TAKE_ORDER}",
            person,
        )


def _as_take(row: Row, signature: Signature) -> Take:
    return Take(
        row["id"],
        signature,
        row["session"],
        row["code"] if row["target"] else None,
        ForgeryKind(row["kind"]) if row["kind"] else None,
        row["device"],
        row["source"],
        row["uid"] or row["id"],
        row["refiled"],
    )
