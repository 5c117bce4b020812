"""Taking in the rows of another copy of a study, with the same result in any order.

Rows are the same if their keys are. Where two copies of a row differ, `_RANKINGS` says which holds.
No clock has a say in that.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from sigcap.errors import SigcapError
from sigcap.study.errors import DamageError
from sigcap.study.storage.database import Database, now
from sigcap.study.storage.erasing import drop_outdated_erasures, erase_withdrawn
from sigcap.study.storage.refiling import follow_refiled_visits, share_exports
from sigcap.study.storage.tables import PEN_TABLES, RECORD_TABLES, layouts
from sigcap.study.storage.tallies import recount_everyone
from sigcap.study.storage.uniting import ORIGIN_RANKS, PERSON_COLUMNS, Uniter, separate_codes

Values = dict[str, Any]
Rank = Callable[[Values], object]

# A row is read before those that it refers to, in case the source is being added to meanwhile.
_READING_ORDER = (
    "events", "takes", "assignments", "skips", "visits", "exported", "exports", "erased",
    "replies", "consents", "signers", "sources", "settings", "protocols", "writes",
)  # fmt: skip
_ROWS_PER_STEP = 1000  # A station cannot save while its study is being read.
# Of the file or the ledger that holds them, and not of the study.
_LOCAL_SETTINGS = ("schema", "backup_of", "holds_traces", "backups_to_clean", "path", "encrypted")


def _originality(take: Values) -> tuple[int, int]:
    return ORIGIN_RANKS.get(take["origin"], 0), -take["position"]


def _changes(row: Values) -> object:
    return row.get("changed")


# For each table, how two copies of a row are ranked, and the columns that are ranked on their own.
_RANKINGS: dict[str, tuple[Rank, dict[str, Rank]]] = {
    "takes": (
        lambda take: (_originality(take), take["changed"]),
        {
            "uid": lambda take: take["uid"] or "",
            "role signer target session refiled": lambda take: (
                take["refiled"],
                take["signer"] is not None,
                _originality(take),
            ),
            "status reason findings severity decision approved changed": _changes,
        },
    ),
    "signers": (
        lambda row: (row["part"] != "imported", row["station"] is not None, -row["position"]),
        {
            "handedness age_band gender changed": _changes,
            "withdrawn": lambda row: (row["withdrawn"] is not None, -(row["withdrawn"] or 0)),
            "same_as": lambda row: row["same_as"] or "",
        },
    ),
    "visits": (_changes, {"signer session refiled": lambda visit: visit["refiled"]}),
    "erased": (lambda row: (row["refiled"], ORIGIN_RANKS.get(row["origin"], 0)), {}),
}


class Absorber:
    """Adds rows to a database. Get one from `absorbing`."""

    def __init__(self, into: Database) -> None:
        self._into = into
        self._uniter = Uniter(into)
        self._moves: set[tuple[str, str]] = set()  # From whom to whom a take has been refiled.

    def add_study(
        self, source: Database, tables: Collection[str] = RECORD_TABLES, *, salvage: bool = False
    ) -> None:
        """With `salvage`, damaged rows are passed over. Otherwise they raise DamageError."""
        for table in _READING_ORDER:
            if table in tables:
                for rows in read_rows(source, table, salvage=salvage):
                    self.add(table, rows)
        self._uniter.unite()

    def add(self, table: str, rows: Sequence[Values], *, only_if_held: bool = False) -> None:
        """Add rows, each with all of its table's columns, and combine them with those held."""
        layout = layouts()[table]
        if table == "settings":
            rows = [row for row in rows if row["name"] not in _LOCAL_SETTINGS]
        keys = [layout.key_of(row) for row in rows]
        held = self._held(table, keys)
        if other := {"takes": "erased", "erased": "takes"}.get(table):
            self._compare(self._held(other, keys), keys, rows)
            self._compare(held, keys, rows)
        written = []
        for key, theirs in zip(keys, rows, strict=True):
            ours = held.get(key)
            if ours == theirs or (ours is None and only_if_held):
                continue
            held[key] = theirs if ours is None else self._combine(table, ours, theirs)
            if held[key] != ours:
                written.append([held[key][name] for name in layout.types])
        self._into.run_many(layout.replace, written)

    def settle(self) -> None:
        """Make the rows agree: one for each take and person, and none of anyone who withdrew."""
        into = self._into
        self._uniter.unite()
        for old, new in self._moves:
            share_exports(into, old, new)
        drop_outdated_erasures(into)
        follow_refiled_visits(into)
        drop_outdated_erasures(into)
        erase_withdrawn(into)
        for issued in into.column("SELECT issued FROM signers GROUP BY 1 HAVING count(*) > 1"):
            separate_codes(into, issued)

    def _held(self, table: str, keys: list[tuple[object, ...]]) -> dict[tuple[object, ...], Values]:
        layout = layouts()[table]
        query = f"SELECT {layout.columns} FROM {table} WHERE {layout.has_listed_key}"
        rows = map(dict, self._into.rows(f"{query} AND {layout.is_sound}", json.dumps(keys)))
        return {layout.key_of(row): row for row in rows}

    def _compare(
        self,
        held: Mapping[tuple[object, ...], Values],
        keys: list[tuple[object, ...]],
        rows: Sequence[Values],
    ) -> None:
        for key, row in zip(keys, rows, strict=True):
            if key in held:
                self._uniter.compare(str(key[0]), held[key], row)

    def _combine(self, table: str, ours: Values, theirs: Values) -> Values:
        def better(rank: Rank, names: Iterable[str]) -> Values:
            best = max(ours, theirs, key=lambda row: (rank(row), repr([row[n] for n in names])))
            return {name: best[name] for name in names}

        whole, parts = _RANKINGS.get(table, (_changes, {}))
        combined = better(whole, list(layouts()[table].types))
        for names, rank in parts.items():
            combined |= better(rank, names.split())
        if table == "takes":
            self._note_changed_take(ours, theirs, combined)
        return combined

    def _note_changed_take(self, ours: Values, theirs: Values, combined: Values) -> None:
        combined["lost"] = ours["lost"]
        if combined["made"] != ours["made"]:  # The pen data must come from the better copy too.
            for table in PEN_TABLES:
                self._into.run(f"DELETE FROM {table} WHERE take = ?", ours["id"])
        for row in (ours, theirs):
            if row["refiled"] < combined["refiled"]:
                self._moves |= {(row[name], combined[name]) for name in ("signer", "target")}


@contextmanager
def absorbing(into: Database) -> Iterator[Absorber]:
    """One transaction in which to add rows. Afterwards the study is consistent, and recounted."""
    with into.transaction():
        into.require_sound(RECORD_TABLES)  # A damaged row could pass for anybody's.
        into.execute("PRAGMA defer_foreign_keys = ON")
        absorber = Absorber(into)
        yield absorber
        absorber.settle()
        _mend_references(into)
        recount_everyone(into)


def read_rows(source: Database, table: str, *, salvage: bool = False) -> Iterator[list[Values]]:
    """A table's rows, a few at a time."""
    layout = layouts()[table]
    query = (
        f"SELECT rowid, {layout.is_sound}, {layout.columns} FROM {table}"
        f" WHERE rowid BETWEEN ? AND ? ORDER BY rowid LIMIT {_ROWS_PER_STEP}"
    )

    rewrites, first = source.value("PRAGMA schema_version"), 0
    while True:
        try:
            rows = source.rows(query, first, 2**62)
        except DamageError:
            if not salvage:
                raise
            rows = []
            for rowid in range(first, first + _ROWS_PER_STEP):
                with suppress(DamageError):
                    rows += source.rows(query, rowid, rowid)
        if source.value("PRAGMA schema_version") != rewrites:  # That renumbers the rows.
            raise SigcapError(f"{source.path.name} was rewritten while being read: try again.")
        if not rows:
            return
        if not (salvage or all(row[1] for row in rows)):
            raise DamageError.of(source.path)
        yield [dict(zip(layout.types, row[2:], strict=True)) for row in rows if row[1]]
        first = max(first, *(row[0] for row in rows)) + 1


def _mend_references(store: Database) -> None:
    """Where damage has cost a row, keep the takes that refer to it, and drop whatever else does."""
    store.run(
        "INSERT INTO signers (id, position, code, issued, part, enrolled)"
        " SELECT id, 0, code, code, 'imported', ? FROM (SELECT id, 'unknown-' || substr(id, 1, 6)"
        " AS code FROM (SELECT signer AS id FROM takes UNION SELECT target FROM takes))"
        " WHERE id NOT NULL AND id NOT IN (SELECT id FROM signers)",
        now(),
    )
    references = [
        (table, column, "signers")
        for table, columns in PERSON_COLUMNS.items()
        for column in columns
        if table not in ("takes", "erased")
    ]
    references += [("skips", "visit", "visits"), ("exported", "export", "exports")]
    references += [(table, "take", "takes") for table in ("events", *PEN_TABLES)]
    for table, column, parent in references:
        is_orphan = f"{column} NOT NULL AND {column} NOT IN (SELECT id FROM {parent})"
        store.run(f"DELETE FROM {table} WHERE {is_orphan}")
    is_orphan = "visit NOT NULL AND visit NOT IN (SELECT id FROM visits)"
    store.run(f"UPDATE takes SET visit = NULL WHERE {is_orphan}")


def pass_on_withdrawals(study: Database, copy: Database, absorber: Absorber) -> None:
    """Tell a backup or a ledger who has withdrawn or changed their consent, and what was refiled.

    Without the last, erasing a person there would cost the takes that were misfiled under them.
    """
    for table in ("visits", "takes"):
        query = f"SELECT {layouts()[table].columns} FROM {table} WHERE refiled"
        absorber.add(table, list(map(dict, study.rows(query))), only_if_held=True)
    known = set(
        copy.column(
            "SELECT id FROM signers UNION SELECT signer FROM takes UNION SELECT target FROM takes"
            " UNION SELECT signer FROM visits"
        )
    )
    people = [row for rows in read_rows(study, "signers") for row in rows]
    known |= {person["same_as"] for person in people if person["id"] in known}
    absorber.add("signers", [person for person in people if person["id"] in known])
    for table, column in (("consents", "signer"), ("erased", None)):
        for rows in read_rows(study, table):
            absorber.add(table, [row for row in rows if column is None or row[column] in known])
