"""Reading takes back: their records, their pen data and their history."""

import json
from collections.abc import Collection
from datetime import datetime

from sigcap.arguments import checks_arguments
from sigcap.capture.samples import Capture
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from sigcap.study.assignments import showable_takes, typical_take
from sigcap.study.records import (
    TakeRecord,
)
from sigcap.study.signers import Signers
from sigcap.study.storage.blobs import read_capture, read_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import local_time
from sigcap.study.storage.rules import (
    AWAITS_ANSWER,
    COUNTED_FORGERY,
    COUNTED_GENUINE,
    COUNTED_TASK,
    LISTED,
    READABLE,
    SOUND_GENUINE,
    TAKE_ORDER,
)
from sigcap.study.storage.store import Store
from sigcap.study.storage.tables import layouts
from sigcap.study.versions import NUMBERED_VERSIONS


class TakeReader:
    """The part of `study.takes` that changes nothing."""

    def __init__(self, store: Store, signers: Signers) -> None:
        self._store = store
        self._signers = signers

    def get(self, take_id: str) -> TakeRecord:
        records = self._select("takes.id = ?", take_id)
        if not records:
            raise SigcapError(f"This study has no take {take_id}.")
        return records[0]

    def by(self, code: str) -> list[TakeRecord]:
        """List every take that a person wrote, in any role and status.

        Parameters
        ----------
        code : str

        Returns
        -------
        list of TakeRecord
            In the order made.

        Examples
        --------
        >>> from sigcap.study.study import Study
        >>> with Study.open("demo.sigcap", read_only=True) as study:
        ...     takes = study.takes.by(study.signers.all()[1].code)
        >>> len(takes), sum(take.role == "forgery" for take in takes)
        (30, 5)
        """
        return self._select("signer = ?", self._signers.get(code).id)

    def imitating(self, code: str) -> list[TakeRecord]:
        """All forgeries, practice takes and training attempts of this person's signature."""
        return self._select("target = ?", self._signers.get(code).id)

    def intact_by(self, code: str | None) -> list[TakeRecord]:
        """As `by`, less any damaged record. With None, the forgeries that name no forger."""
        person = None if code is None else self._signers.get(code).id
        return self._select(f"signer IS ? AND {layouts()['takes'].is_sound}", person)

    def has_damaged_task(self) -> bool:
        """Whether the record of a task's take is damaged. A corpus reports those of signatures."""
        query = f"SELECT 1 FROM takes WHERE task NOT NULL AND NOT {layouts()['takes'].is_sound}"
        return bool(self._store.value(query))

    def counted(self, code: str, in_hand: Collection[str] = ()) -> tuple[list[str], list[str]]:
        """The ids of this person's counted genuine takes, and of the counted forgeries of them.

        A damaged take is left out, unless its signature is already `in_hand`: checking takes time.
        """
        condition = f"(signer = ?1 AND {COUNTED_GENUINE} OR target = ?1 AND {COUNTED_FORGERY})"
        rows = self._readable(condition, code, in_hand)
        genuine = [row["id"] for row in rows if not row["target"]]
        return genuine, [row["id"] for row in rows if row["target"]]

    def of_tasks(self, code: str) -> list[TakeRecord]:
        """This person's counted task takes, in the order made. Each has its `task`."""
        return self._select(f"signer = ? AND {COUNTED_TASK}", self._signers.get(code).id)

    def references(self, code: str, in_hand: Collection[str] = ()) -> list[str]:
        """Those genuine takes of `counted` that others are compared with: never in doubt."""
        rows = self._readable(f"signer = ?1 AND {SOUND_GENUINE}", code, in_hand)
        return [row["id"] for row in rows]

    def attempts(self, trainee: str) -> list[TakeRecord]:
        """A trainee's attempts, in the order made."""
        return self._select("signer = ? AND role = 'training'", self._signers.get(trainee).id)

    def open_queries(self) -> list[TakeRecord]:
        """The counted takes with a query that the operator has not answered."""
        return self._select(AWAITS_ANSWER)

    @checks_arguments
    def signature(self, take_id: str) -> Signature:
        """Read a take's signature.

        Parameters
        ----------
        take_id : str

        Returns
        -------
        Signature
            At 100 Hz, exactly as it was saved.

        Raises
        ------
        SigcapError
            If the take's pen data is missing or damaged.

        Examples
        --------
        >>> from sigcap.study.study import Study
        >>> with Study.open("demo.sigcap", read_only=True) as study:
        ...     take = study.takes.by(study.signers.all()[0].code)[0]
        ...     study.takes.signature(take.id).duration == take.duration
        True
        """
        return read_signature(self._store, take_id)

    def typical(self, code: str) -> str:
        """The id of the genuine take that a forger would be shown."""
        showable = showable_takes(self._store, self._signers.get(code).id)
        if not showable:
            raise SigcapError(f"{code} has no unflagged signature to show.")
        return typical_take(self._store, showable)

    @checks_arguments
    def capture(self, take_id: str) -> Capture | None:
        """A take's recording and signature; None if it has no raw samples, as after an import."""
        return read_capture(self._store, take_id)

    def history(self, take_id: str) -> list[tuple[datetime, str]]:
        """What was done to a take after it was saved, and when."""
        rows = self._store.rows(
            "SELECT * FROM events WHERE take = ? ORDER BY position, id", take_id
        )
        return [
            (local_time(row["time"]), f"{row['action']}: {row['detail']}".rstrip(": "))
            for row in rows
        ]

    def _readable(self, condition: str, code: str, in_hand: Collection[str]) -> list[Row]:
        return self._store.rows(
            f"SELECT id, target FROM takes WHERE {condition}"
            f" AND CASE WHEN id IN {LISTED} THEN true ELSE {READABLE} END ORDER BY {TAKE_ORDER}",
            self._signers.get(code).id,
            json.dumps(list(in_hand)),
        )

    def _select(self, condition: str, *parameters: object) -> list[TakeRecord]:
        rows = self._store.rows(
            "SELECT takes.*, writer.code AS signer_code, imitated.code AS target_code, ("
            "  SELECT detail FROM events WHERE take = takes.id AND action = 'annotated'"
            "  ORDER BY events.position DESC, events.id DESC) AS note, protocol_version FROM takes"
            f" LEFT JOIN {NUMBERED_VERSIONS} ON protocol_id = protocol"
            " LEFT JOIN signers AS writer ON writer.id = signer"
            " LEFT JOIN signers AS imitated ON imitated.id = target"
            f" WHERE {condition} ORDER BY {TAKE_ORDER}",
            *parameters,
        )
        with self._store.decoding():
            return [TakeRecord.from_row(row) for row in rows]
