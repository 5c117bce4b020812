"""Checking that a study is undamaged, consistent and complete."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from sigcap.log import explain
from sigcap.parallel import Progress, stream, unreported
from sigcap.study.overview import SignerProgress
from sigcap.study.signers import conflicting_consents
from sigcap.study.storage.blobs import describe_take
from sigcap.study.storage.database import Database
from sigcap.study.storage.recovery import lost_takes
from sigcap.study.storage.rules import COUNTED_FORGERY, WITHDRAWN
from sigcap.study.storage.store import Store
from sigcap.study.storage.tables import PEN_TABLES, layouts
from sigcap.study.storage.tallies import tally
from sigcap.study.study import Study
from sigcap.study.takes import Takes

_TAKES_PER_STEP = 25
_Listed = tuple[str, str | None]  # A take's id, and what it is known to have lost.

# Conditions that no take should meet, by the message that reports them.
_VIOLATIONS = {
    "Takes of someone who has withdrawn": f"signer IN {WITHDRAWN} OR target IN {WITHDRAWN}",
    "Takes without a recorded consent": (
        "role != 'training' AND signer NOT IN (SELECT signer FROM consents)"
    ),
    "Counted forgeries by their own target": (
        f"{COUNTED_FORGERY} AND signer = target AND visit NOT NULL"
    ),
    "Pen takes without their raw samples": (
        "rate_hz NOT NULL AND lost IS NULL AND id NOT IN (SELECT take FROM recordings)"
    ),
}


@dataclass(frozen=True, slots=True)
class IntegrityReport:
    takes: int
    problems: list[str]  # Damage and broken rules.
    gaps: list[SignerProgress]  # What the protocol still lacks, which is not damage.
    notes: list[str]  # Nor are takes that are known to be lost, or consents that conflict.


def check_integrity(study: Study, progress: Progress = unreported) -> IntegrityReport:
    """Read the whole study, and report damage, broken rules and gaps instead of raising."""
    store = study.store
    problems: list[str] = []
    takes: list[_Listed] = []
    gaps: list[SignerProgress] = []
    notes: list[str] = []
    with _collecting_errors(store, problems):
        problems += _structure_problems(store)
        problems += _damaged_rows(store)
        takes = [
            (row[0], row[1]) for row in store.rows("SELECT id, lost FROM takes ORDER BY rowid")
        ]
        steps = [takes[i : i + _TAKES_PER_STEP] for i in range(0, len(takes), _TAKES_PER_STEP)]
        for found in stream(partial(_unreadable_takes, store, study.takes), steps, progress):
            problems += found
        problems += _rule_problems(store)
        gaps = study.overview.gaps()
        notes = [*lost_takes(store), *conflicting_consents(store)]
    return IntegrityReport(len(takes), list(dict.fromkeys(problems)), gaps, notes)


def _unreadable_takes(store: Database, takes: Takes, listed: list[_Listed]) -> list[str]:
    """Decode each take's record and pen data, perhaps in a worker process."""
    problems: list[str] = []
    with store.snapshot():  # Or each query would lock the file anew.
        for take_id, lost in listed:
            with _collecting_errors(store, problems):
                takes.get(take_id)
                if lost != "signature" and (lost or takes.capture(take_id) is None):
                    takes.signature(take_id)
    return problems


@contextmanager
def _collecting_errors(store: Database, problems: list[str]) -> Iterator[None]:
    try:
        with store.decoding():
            yield
    except Exception as error:
        problems.append(explain(error))


def _structure_problems(store: Store) -> Iterator[str]:
    """SQLite's own checks, a table at a time, since each blocks the app's saves while it runs.

    The pen tables are too large for that, and `check_integrity` reads them take by take.
    """
    schema = "old" if store.is_format_1 else "main"
    tables = store.column(f"SELECT name FROM {schema}.sqlite_schema WHERE type = 'table'")
    for table in ["sqlite_schema", *tables]:
        if table in PEN_TABLES:
            has_orphans = store.value(
                f"SELECT 1 FROM {table} WHERE take NOT IN (SELECT id FROM takes)"
            )
        else:
            lines = store.column(f"PRAGMA {schema}.integrity_check({table})")[:10]
            yield from (
                f"The file is damaged: {line.splitlines()[-1]}." for line in lines if line != "ok"
            )
            has_orphans = store.value(f"PRAGMA {schema}.foreign_key_check({table})")
        if has_orphans:
            yield f"The table {table} refers to rows that are missing."


def _damaged_rows(store: Store) -> Iterator[str]:
    """Rows that fail their checksums."""
    if not store.are_sound([]):
        yield "The file is damaged: its tables are not as they were defined."
    for table, layout in layouts().items():
        whose = next((name for name in ("id", "signer") if name in layout.types), "NULL")
        whose = "signer" if table == "consents" else whose
        for row_id in store.column(f"SELECT {whose} FROM {table} WHERE NOT {layout.is_sound}"):
            code = store.value("SELECT code FROM signers WHERE id = ?", row_id)
            if table == "takes":
                yield f"The record of {describe_take(store, row_id)} is damaged."
            else:
                yield f"A row of the table {table} is damaged{f', that of {code}' if code else ''}."


def _rule_problems(store: Store) -> Iterator[str]:
    for description, condition in _VIOLATIONS.items():
        if count := store.value(f"SELECT count(*) FROM takes WHERE {condition}"):
            yield f"{description}: {count}."
    if store.setting("holds_traces"):
        yield "A withdrawal was interrupted, and the file may hold traces: repeat it."
    for signer_id, code in store.rows("SELECT id, code FROM people"):
        with store.snapshot():
            person = store.row("SELECT * FROM people WHERE id = ?", signer_id)
            stored = store.row("SELECT * FROM tallies WHERE signer = ?", signer_id)
            agrees = person is None or tally(store, person).items() <= dict(stored or {}).items()
        if not agrees:
            yield f"The counts kept for {code} disagree with the takes."
