"""A collection's progress: what each signer has and lacks, and totals for a report."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime

from sigcap.corpus import ENROLMENT_K
from sigcap.study.replies import declined_version
from sigcap.study.signers import Participation, Signer
from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import local_day, local_time
from sigcap.study.storage.rules import (
    AWAITS_ANSWER,
    COUNTED,
    COUNTED_FORGERY,
    COUNTED_TASK,
    SIGNER_ORDER,
    SOUND_GENUINE,
)
from sigcap.study.storage.store import Store
from sigcap.study.storage.tables import layouts
from sigcap.study.versions import NUMBERED_VERSIONS

_TALLY_COLUMNS = (
    "genuine",
    "genuine_owed",
    "forgeries",
    "forgers",
    "warnings",
    "queries",
    "session",
    "revision",
)


@dataclass(frozen=True, slots=True)
class SignerProgress:
    """One person's counted takes, and what the protocol still asks of them and for them."""

    signer: Signer
    genuine: int
    forgeries: int  # Of this signer's signature.
    forgers: int  # People who gave a whole set of those.
    forgeries_made: int  # Forgeries that this person made.
    warnings: int  # Their counted takes that have findings.
    queries: int  # Those of them that await the operator's answer.
    session: int  # The latest in which they signed; 0 before the first take.
    due_back: date | None
    genuine_owed: int  # What each session lacks, summed.
    forgers_owed: int  # Whole sets, each by a new forger. 0 if they refused to be forged.
    sets_available: int  # Sets that they still owe as a forger, and that have a target now.
    revision: str  # Changes whenever their counted takes or the forgeries of them change.
    is_interrupted: bool = False  # Whether a visit of theirs was begun and never ended.
    tasks_owed: dict[str, int] = field(default_factory=dict)  # Takes that they lack, by task.
    has_declined: bool = False  # The consent text in force, after agreeing to an earlier one.

    @property
    def is_complete(self) -> bool:
        return not (self.genuine_owed or self.forgers_owed or self.tasks_owed)


@dataclass(frozen=True, slots=True)
class Approval:
    """How far a reviewer has come with one signer's own takes and the forgeries of them."""

    takes: int = 0
    approved: int = 0
    # Of those that await approval:
    queried: int = 0  # With a query that nobody has answered.
    flagged: int = 0  # With any finding.
    imported: int = 0


@dataclass(frozen=True, slots=True)
class CountedGroup:
    """The counted takes that are alike in the first four fields. People are given by code."""

    signer: str | None
    target: str | None
    task: str | None
    protocol_version: int | None
    takes: int
    visit_days: tuple[date, ...]  # Of the first and last made in a visit; none if all are imported.


@dataclass(frozen=True, slots=True)
class DeviceUse:
    name: str
    source: str
    takes: int
    calibrated: int  # Takes in millimetres.
    rate_hz: float | None  # The mean.


@dataclass(frozen=True, slots=True)
class Totals:
    takes: dict[tuple[str, str], int]  # By role and status.
    devices: list[DeviceUse]  # Of counted takes.
    findings: dict[tuple[str, str], int]  # By code and severity, counted or not.
    reasons: dict[tuple[str, str], int]  # Of takes set aside, by status and reason.
    answers: dict[str, int]  # The operator's.
    withdrawn: int
    period: tuple[datetime, datetime] | None  # The first and last take made in a visit.


@dataclass(frozen=True, slots=True)
class VisitRecord:
    id: str
    started: datetime
    takes: int
    outcome: str | None  # "finished" or "left"; None while under way or paused.
    session: int
    station: str | None
    operator: str | None  # Their initials.
    language: str | None


class Overview:
    """Read-only summaries of a study, as `study.overview`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def all_progress(self) -> list[SignerProgress]:
        """Everyone, in order of enrolment."""
        return self._select_progress("1")

    def progress_of(self, signer: Signer) -> SignerProgress:
        return self._select_progress("id = ?", signer.id)[0]

    def gaps(self) -> list[SignerProgress]:
        """The signers who lack genuine signatures, forgeries or task takes."""
        return [progress for progress in self.all_progress() if not progress.is_complete]

    def must_return_to_forge(self, signer: Signer) -> bool:
        """Whether this is one of the first signers, who found too few people to forge.

        The last signers will lack as many forgers as a signer needs, so that many are asked back.
        Whoever has been back, and has forged all whom they could, is not asked again.
        """
        protocol = self._store.protocol
        came_back_to_forge = self._store.value(
            "SELECT 1 FROM takes LEFT JOIN signers AS imitated ON imitated.id = target"
            f" WHERE signer = ?1 AND visit NOT NULL AND {COUNTED} GROUP BY visit"
            " HAVING count(target) = count(*)"
            " AND max(imitated.position) > (SELECT position FROM signers WHERE id = ?1)",
            signer.id,
        )
        if came_back_to_forge and not self.progress_of(signer).sets_available:
            return False
        return signer.id in self._store.column(
            "SELECT id FROM people JOIN tallies ON signer = id WHERE part = 'signer' AND genuine"
            f" AND tallies.forged < ? ORDER BY {SIGNER_ORDER} LIMIT ?",
            protocol.forgeries_per_signer,
            protocol.forgers_per_signer,
        )

    def approvals(self) -> dict[str, Approval]:
        """By code, in order of enrolment, for everyone who has takes to approve."""
        return self._select_approvals("1")

    def approval_of(self, signer: Signer) -> Approval:
        found = self._select_approvals("(signer = ?1 OR target = ?1)", signer.id)
        return found.get(signer.code, Approval())

    def training_targets(self) -> dict[str, float]:
        """The mean duration of each signature that trainees may imitate, by code."""
        return self._store.mapping(
            "SELECT code, avg(duration) FROM people CROSS JOIN takes ON signer = people.id"
            f" WHERE training AND {SOUND_GENUINE} GROUP BY people.id"
            f" HAVING count(*) >= ? ORDER BY {SIGNER_ORDER}",
            ENROLMENT_K,
        )

    def visits(self, signer: Signer) -> list[VisitRecord]:
        rows = self._store.rows(
            "SELECT id, started, (SELECT count(*) FROM takes WHERE visit = visits.id), outcome,"
            " session, station, operator, language FROM visits WHERE signer = ?"
            " ORDER BY position, id",
            signer.id,
        )
        with self._store.decoding():
            return [VisitRecord(row[0], local_time(row[1]), *row[2:]) for row in rows]

    def interrupted_signer(self) -> str | None:
        """The code of the person whose visit began last, if that visit was never ended."""
        code: str | None = self._store.value(
            "SELECT iif(outcome IS NULL, code, NULL) FROM visits"
            " JOIN signers ON signers.id = signer ORDER BY visits.position DESC LIMIT 1"
        )
        return code

    def counted_groups(self) -> list[CountedGroup]:
        """All the counted takes whose records are intact, far sooner than reading each."""
        code = "(SELECT code FROM signers WHERE id = {})".format
        in_visit = "(made) FILTER (WHERE visit NOT NULL)"
        rows = self._store.rows(
            f"SELECT {code('signer')}, {code('target')}, task, protocol_version, count(*),"
            f" min{in_visit}, max{in_visit}"
            f" FROM takes LEFT JOIN {NUMBERED_VERSIONS} ON protocol_id = protocol"
            f" WHERE {COUNTED} AND {layouts()['takes'].is_sound}"
            " GROUP BY signer, target, task, protocol"
        )
        return [
            CountedGroup(
                signer, target, task, version, takes, tuple(map(local_day, filter(None, made)))
            )
            for signer, target, task, version, takes, *made in rows
        ]

    def totals(self) -> Totals:
        store = self._store

        def count_by(columns: str, source: str) -> dict[tuple[str, str], int]:
            rows = store.rows(f"SELECT {columns}, count(*) FROM {source} GROUP BY 1, 2")
            return {(row[0], row[1]): row[2] for row in rows}

        devices = store.rows(
            "SELECT device, source, count(*), sum(in_mm), avg(rate_hz) FROM takes"
            f" WHERE {COUNTED} GROUP BY 1, 2 ORDER BY 3 DESC"
        )
        answers = store.mapping(
            "SELECT decision, count(*) FROM takes WHERE decision NOT NULL GROUP BY 1"
        )
        first, last = store.rows("SELECT min(made), max(made) FROM takes WHERE visit NOT NULL")[0]
        with store.decoding():
            period = (local_time(first), local_time(last)) if first else None
        return Totals(
            count_by("role, status", "takes"),
            [DeviceUse(*row) for row in devices],
            count_by(
                "value ->> 'code', value ->> 'severity'",
                "takes, json_each(findings) WHERE severity NOT NULL",
            ),
            count_by("status, reason", "takes WHERE status IN ('redone', 'excluded')"),
            answers,
            store.value("SELECT count(withdrawn) FROM signers WHERE same_as IS NULL"),
            period,
        )

    def _select_approvals(self, condition: str, *parameters: object) -> dict[str, Approval]:
        waiting = "count(*) FILTER (WHERE NOT approved AND {})".format
        rows = self._store.rows(
            "SELECT code, counts.* FROM (SELECT coalesce(target, signer) AS owner, count(*),"
            f" sum(approved), {waiting(AWAITS_ANSWER)}, {waiting('severity NOT NULL')},"
            f" {waiting('visit IS NULL')} FROM takes WHERE {COUNTED} AND {condition} GROUP BY 1)"
            f" AS counts JOIN people ON people.id = owner ORDER BY {SIGNER_ORDER}",
            *parameters,
        )
        return {code: Approval(*counts) for code, _, *counts in rows}

    def _select_progress(self, condition: str, *parameters: object) -> list[SignerProgress]:
        rows = self._store.rows(
            "SELECT people.*, genuine, forgeries, forgers, tallies.forged AS forgeries_made,"
            " genuine_owed, warnings, queries, session, due, revision, EXISTS ("
            "  SELECT 1 FROM visits WHERE signer = people.id AND outcome IS NULL) AS interrupted"
            f" FROM people JOIN tallies ON signer = id WHERE {condition} ORDER BY {SIGNER_ORDER}",
            *parameters,
        )
        with self._store.decoding():
            return [self._progress_from_row(row) for row in rows]

    def _progress_from_row(self, row: Row) -> SignerProgress:
        protocol, signer = self._store.protocol, Signer.from_row(row)
        signs = signer.participation is Participation.SIGNER
        sets_required = protocol.forgers_per_signer if signs else 0
        may_be_forged = row["forged"]  # The consent's column, not the tally's.
        return SignerProgress(
            signer,
            **{name: row[name] for name in _TALLY_COLUMNS},
            forgeries_made=row["forgeries_made"],
            is_interrupted=bool(row["interrupted"]),
            due_back=local_day(row["due"]) if row["due"] else None,
            forgers_owed=max(sets_required - row["forgers"], 0) if may_be_forged else 0,
            sets_available=self._count_available_sets(
                signer, sets_required - row["forgeries_made"] // protocol.forgeries_per_set
            ),
            tasks_owed=self._tasks_owed(signer) if signs and protocol.tasks else {},
            has_declined=signer.consent_version != protocol.consent.version
            and declined_version(self._store, signer.id) == protocol.consent.version,
        )

    def _tasks_owed(self, signer: Signer) -> dict[str, int]:
        """What each session lacks, summed."""
        protocol = self._store.protocol
        query = f"SELECT task, session FROM takes WHERE signer = ? AND {COUNTED_TASK}"
        done = Counter(map(tuple, self._store.rows(query, signer.id)))
        owed = Counter[str]()
        for task, wanted in protocol.task_takes_per_session.items():
            for session in range(1, protocol.sessions + 1):
                owed[task] += max(wanted - done[task, session], 0)
        return dict(+owed)

    def _count_available_sets(self, forger: Signer, limit: int) -> int:
        """How many signers lack a forger and have no whole set from this one, up to `limit`."""
        query = (
            "SELECT 1 FROM tallies WHERE lacking > 0 AND signer != ?1 AND ?2 > ("
            "  SELECT count(*) FROM takes INDEXED BY takes_by_signer WHERE takes.signer = ?1"
            f"  AND target = tallies.signer AND {COUNTED_FORGERY}) LIMIT ?3"
        )
        set_size = self._store.protocol.forgeries_per_set
        return len(self._store.rows(query, forger.id, set_size, limit)) if limit > 0 else 0
