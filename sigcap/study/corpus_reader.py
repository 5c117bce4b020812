"""Reading a study's counted takes as a `Corpus`, one writer at a time."""

from dataclasses import dataclass

from sigcap.corpus import Corpus, ForgeryKind, Reader, ReadingLog, Take, Writer
from sigcap.signature import Signature
from sigcap.study.storage.blobs import damaged_take, stored_blobs, unpack_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import Database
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
            norms=store.setting("reference"),
            unpublished=unpublished.values(),
            uids={row["code"]: row["id"] for row in people if row["station"]},
        )

    @property
    def _reader(self) -> Reader:
        return self._writers.read


@dataclass(frozen=True, slots=True)
class _WriterReader:
    store: Database
    ids: dict[str, str]  # By code.
    left_out: set[str]  # The forgers whose forgeries are not wanted.

    def read(self, code: str) -> tuple[Writer, ReadingLog]:
        store, person = self.store, self.ids[code]
        with store.snapshot():
            rows = self._rows(f"signer = ? AND {COUNTED_GENUINE}", person)
            rows += self._rows(f"target = ? AND {COUNTED_FORGERY}", person)
            tallied = store.value("SELECT revision FROM tallies WHERE signer = ?", person)
            blobs = dict(stored_blobs(store, "signatures", [row["id"] for row in rows]))
        problems = []
        if tallied and revision(rows) != tallied:
            problems.append(f"The record of a take of {code} is damaged: run `sigcap repair`.")
        genuine: list[Take] = []
        forged: list[Take] = []
        for row in rows:
            if row["target"] and row["signer"] in self.left_out:
                continue
            try:
                signature = unpack_signature(store, blobs.get(row["id"], b""))
            except ValueError:
                problems.append(str(damaged_take(store, row["id"])))
            else:
                (forged if row["target"] else genuine).append(_as_take(row, signature))
        return Writer(code, tuple(genuine), tuple(forged)), ReadingLog(problems)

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
