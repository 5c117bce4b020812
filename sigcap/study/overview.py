"""How a collection stands: each signer's progress, what is owed, and totals for a report."""

from dataclasses import dataclass
from datetime import date, datetime

from sigcap.corpus import ENROLMENT_K
from sigcap.study.signers import Participation, Signer
from sigcap.study.storage.connection import Row
from sigcap.study.storage.rules import COUNTED, COUNTED_FORGERY, COUNTED_GENUINE, SHOWABLE
from sigcap.study.storage.store import Store, local_day, local_time

_TALLIES = ("genuine", "forgeries", "forgers", "warnings", "queries", "session", "revision")


@dataclass(frozen=True, slots=True)
class SignerProgress:
    signer: Signer
    genuine: int
    forgeries: int  # Of this signer's signature.
    forgers: int  # Who gave a whole set of them.
    forged: int  # Forgeries that this person made.
    warnings: int  # Their counted takes that have findings.
    queries: int  # Those of them that await the operator's answer.
    session: int  # The latest in which they signed; 0 before the first take.
    due_back: date | None
    genuine_owed: int
    forgers_owed: int  # Whole sets, each by a new forger. 0 if they refused to be forged.
    can_forge: int  # Sets of their own share that the study lacks and they could give now.
    revision: str

    @property
    def is_complete(self) -> bool:
        return not (self.genuine_owed or self.forgers_owed)


@dataclass(frozen=True, slots=True)
class DeviceUse:
    name: str
    source: str
    takes: int
    calibrated: int
    rate_hz: float | None


@dataclass(frozen=True, slots=True)
class Totals:
    takes: dict[tuple[str, str], int]  # By role and status.
    devices: list[DeviceUse]  # Of counted takes.
    findings: dict[tuple[str, str], int]  # By code and severity, counted or not.
    reasons: dict[tuple[str, str], int]  # Of takes set aside, by status and reason.
    answers: dict[str, int]
    withdrawn: int
    period: tuple[datetime, datetime] | None


@dataclass(frozen=True, slots=True)
class VisitRecord:
    id: str
    started: datetime
    takes: int
    outcome: str | None  # None while under way or paused.


class Overview:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all_progress(self) -> list[SignerProgress]:
        """Everyone, in order of enrolment."""
        return self._standings("1")

    def progress_of(self, signer: Signer) -> SignerProgress:
        return self._standings("id = ?", signer.id)[0]

    def gaps(self) -> list[SignerProgress]:
        """The signers who lack genuine signatures or forgeries."""
        return [standing for standing in self.all_progress() if not standing.is_complete]

    def training_targets(self) -> dict[str, float]:
        """The mean duration of each signature that trainees may imitate, by code."""
        rows = self._store.rows(
            "SELECT code, avg(duration) FROM people CROSS JOIN takes ON signer = people.id"
            f" WHERE training AND {COUNTED_GENUINE} GROUP BY people.id"
            f" HAVING count(*) >= ? AND max({SHOWABLE}) ORDER BY enrolled",
            ENROLMENT_K,
        )
        return {row[0]: row[1] for row in rows}

    def visits(self, signer: Signer) -> list[VisitRecord]:
        rows = self._store.rows(
            "SELECT id, started, (SELECT count(*) FROM takes WHERE visit = visits.id), outcome"
            " FROM visits WHERE signer = ? ORDER BY started",
            signer.id,
        )
        with self._store.decoding():
            return [VisitRecord(row[0], local_time(row[1]), row[2], row[3]) for row in rows]

    def interrupted(self) -> str | None:
        """The code of whoever sat down last, if their visit was never ended."""
        code: str | None = self._store.value(
            "SELECT iif(outcome IS NULL, code, NULL) FROM visits"
            " JOIN signers ON signers.id = signer ORDER BY started DESC LIMIT 1"
        )
        return code

    def totals(self) -> Totals:
        store = self._store

        def pairs(columns: str, source: str) -> dict[tuple[str, str], int]:
            rows = store.rows(f"SELECT {columns}, count(*) FROM {source} GROUP BY 1, 2")
            return {(row[0], row[1]): row[2] for row in rows}

        devices = store.rows(
            "SELECT device, source, count(*), sum(in_mm), avg(rate_hz) FROM takes"
            f" WHERE {COUNTED} GROUP BY 1, 2 ORDER BY 3 DESC"
        )
        answers = store.rows(
            "SELECT decision, count(*) FROM takes WHERE decision NOT NULL GROUP BY 1"
        )
        first, last = store.rows("SELECT min(made), max(made) FROM takes WHERE visit NOT NULL")[0]
        with store.decoding():
            period = first and (local_time(first), local_time(last))
        return Totals(
            pairs("role, status", "takes"),
            [DeviceUse(*row) for row in devices],
            pairs(
                "value ->> 'code', value ->> 'severity'",
                "takes, json_each(findings) WHERE severity NOT NULL",
            ),
            pairs("status, reason", "takes WHERE status IN ('redone', 'excluded')"),
            {row[0]: row[1] for row in answers},
            store.value("SELECT count(withdrawn) FROM signers"),
            period,
        )

    def _standings(self, condition: str, *parameters: object) -> list[SignerProgress]:
        rows = self._store.rows(
            "SELECT people.*, genuine, forgeries, forgers, tallies.forged AS made, warnings,"
            " queries, session, due, revision FROM people JOIN tallies ON signer = id"
            f" WHERE {condition} ORDER BY people.enrolled, id",
            *parameters,
        )
        with self._store.decoding():
            return [self._standing(row) for row in rows]

    def _standing(self, row: Row) -> SignerProgress:
        protocol, signer = self._store.protocol, Signer.from_row(row)
        signs = signer.part is Participation.SIGNER
        share = protocol.forgers_per_signer if signs else 0
        return SignerProgress(
            signer,
            **{name: row[name] for name in _TALLIES},
            forged=row["made"],
            due_back=row["due"] and local_day(row["due"]),
            genuine_owed=max(protocol.genuine_per_signer - row["genuine"], 0) if signs else 0,
            forgers_owed=max(share - row["forgers"], 0) if row["forged"] else 0,
            can_forge=self._sets_on_offer(
                signer, share - row["made"] // protocol.forgeries_per_set
            ),
        )

    def _sets_on_offer(self, forger: Signer, most: int) -> int:
        query = (
            "SELECT 1 FROM tallies WHERE lacking > 0 AND signer != ?1 AND ?2 > ("
            "  SELECT count(*) FROM takes INDEXED BY takes_by_signer WHERE takes.signer = ?1"
            f"  AND target = tallies.signer AND {COUNTED_FORGERY}) LIMIT ?3"
        )
        whole = self._store.protocol.forgeries_per_set
        return len(self._store.rows(query, forger.id, whole, most)) if most > 0 else 0
