"""When two rows are one take or one person.

A take's id, and that of a person whom a study enrolled, are the same in every export, import and
merge. A data set's person is known only by a label, and gets a new id wherever they are imported.
Such a person is recognised by their takes.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from sigcap.study.storage.connection import Row
from sigcap.study.storage.database import Database
from sigcap.study.storage.erasing import delete_takes

# The nearer to the pen a copy of a take was made, the higher.
ORIGIN_RANKS = {"visit": 3, "study": 2, "format 1": 1, "files": 0}

PERSON_COLUMNS = {
    "takes": ("signer", "target"),
    "assignments": ("forger", "target"),
    "skips": ("target",),
    "erased": ("owner", "forger"),
    **dict.fromkeys(("consents", "replies", "visits", "exported"), ("signer",)),
}
_SAME_DURATION_S = 0.1  # Resamplers differ by a few points at a take's end.


class Uniter:
    """Collects the takes that two copies file under different ids, and unites those people."""

    def __init__(self, store: Database) -> None:
        self._store = store
        # For two people, the takes that they share, and whether neither copy was refiled later.
        self._shared = defaultdict[tuple[str, str], dict[str, bool]](dict)
        self._ours_and_theirs: set[tuple[str, str]] = set()  # The same pairs, in that order.

    def compare(self, take_id: str, ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> None:
        """Note who is in two copies of a take, each a row of `takes` or of `erased`."""
        for one, other in zip(_owner_and_forger(ours), _owner_and_forger(theirs), strict=True):
            if one and other and one != other:
                self._ours_and_theirs.add((one, other))
                pair = min(one, other), max(one, other)
                self._shared[pair][take_id] = ours["refiled"] == theirs["refiled"]

    def unite(self) -> None:
        """Leave one row for each take, and give all of a person's rows to one id."""
        store = self._store
        self._drop_copies_of_format_1()
        people = _PersonGroups(store.rows("SELECT * FROM signers"))
        shared = defaultdict[tuple[str, ...], dict[str, bool]](dict)
        for pair, takes in self._shared.items():
            if set(pair) <= people.rows.keys() and len(two := set(map(people.first, pair))) == 2:
                shared[tuple(sorted(two))] |= takes
        ordered = {tuple(map(people.first, pair)) for pair in self._ours_and_theirs}
        self._shared.clear()
        self._ours_and_theirs.clear()
        partners = Counter(person for pair in shared for person in pair)
        for (one, other), takes in sorted(shared.items()):
            # Two people whose labels were swapped share all their takes too.
            are_swapped = {(one, other), (other, one)} <= ordered
            if people.rows[one]["issued"] == people.rows[other]["issued"] or (
                partners[one] == partners[other] == 1
                and not are_swapped
                and self._share_most(one, other, takes)
            ):
                people.join(one, other)
        for person, row in people.rows.items():
            same_as = None if people.first(person) == person else people.first(person)
            if same_as != row["same_as"]:
                store.run("UPDATE signers SET same_as = ? WHERE id = ?", same_as, person)
        self._move_rows()

    def _share_most(self, one: str, other: str, shared: Mapping[str, bool]) -> bool:
        """So that a renamed folder is the same person, and a misplaced file makes none."""
        query = (
            "SELECT coalesce(uid, id) FROM takes WHERE signer = ?1 OR target = ?1"
            " UNION SELECT take FROM erased WHERE owner = ?1 OR forger = ?1"
        )
        unshared = (set(self._store.column(query, person)) - set(shared) for person in (one, other))
        return sum(shared.values()) > min(map(len, unshared))

    def _move_rows(self) -> None:
        store = self._store
        if not store.value("SELECT 1 FROM signers WHERE same_as NOT NULL"):
            return
        for table, columns in PERSON_COLUMNS.items():
            for column in columns:
                store.run(
                    f"UPDATE OR REPLACE {table} SET {column} = same_as FROM signers"
                    f" WHERE same_as NOT NULL AND signers.id = {table}.{column}"
                )
        store.run(
            "UPDATE signers SET withdrawn = other.withdrawn FROM signers AS other"
            " WHERE other.same_as = signers.id AND other.withdrawn NOT NULL"
            " AND signers.withdrawn IS NULL"
        )

    def _drop_copies_of_format_1(self) -> None:
        """Format 1 gave an imported take a new id, so a study can hold it twice."""
        store = self._store
        self._identify_files_of_format_1()
        for uid in store.column("SELECT DISTINCT uid FROM takes WHERE uid NOT NULL"):
            rows = store.rows("SELECT * FROM takes WHERE id = ?1 OR uid = ?1", uid)
            rows.sort(key=lambda row: (-ORIGIN_RANKS[row["origin"]], row["position"], row["id"]))
            for other in rows[1:] + store.rows("SELECT * FROM erased WHERE take = ?", uid):
                self.compare(uid, dict(rows[0]), dict(other))
            if rows[1:]:
                delete_takes(store, [row["id"] for row in rows[1:]])
                store.set("holds_traces", True)

    def _identify_files_of_format_1(self) -> None:
        """It kept no digest of a file, so that is known by its writer, name and duration."""
        store = self._store
        query = (
            "SELECT takes.id, issued, role, duration, circumstances FROM takes JOIN signers"
            " ON signers.id = coalesce(target, signer) WHERE origin = ? AND uid IS NULL"
        )
        unknown = defaultdict[tuple[str, ...], list[Row]](list)
        for take in store.rows(query, "format 1"):
            unknown[_file_name(take)].append(take)
        for known in store.rows(query, "files") if unknown else ():
            candidates = unknown[_file_name(known)]
            if not candidates:
                continue
            nearest = min(candidates, key=lambda take: abs(take["duration"] - known["duration"]))
            if abs(nearest["duration"] - known["duration"]) <= _SAME_DURATION_S:
                store.run("UPDATE takes SET uid = ? WHERE id = ?", known["id"], nearest["id"])
                candidates.remove(nearest)


class _PersonGroups:
    """Rows of `signers` by id, in groups that are each one person."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = {row["id"]: row for row in rows}
        self._same_as: dict[str, str] = {}
        for row in rows:
            if row["same_as"] in self.rows:
                self.join(row["id"], row["same_as"])

    def first(self, person: str) -> str:
        """The id that the group goes by."""
        return self.first(self._same_as[person]) if person in self._same_as else person

    def join(self, *pair: str) -> None:
        """Two people whom a study enrolled are never one."""
        first, second = sorted((self.rows[self.first(person)] for person in pair), key=_seniority)
        if second["station"] is None and second is not first:
            self._same_as[second["id"]] = first["id"]


def separate_codes(store: Database, issued: str) -> None:
    """Make codes unique by adding a suffix where several people were issued the same one.

    Normally the first holder keeps the bare code. If it was printed on two of this study's slips
    nobody does, so that a slip never finds the wrong person.
    """
    holders = store.rows(
        "SELECT id, part FROM signers WHERE issued = ? AND same_as IS NULL"
        " ORDER BY part = 'imported', position, id",
        issued,
    )
    printed_twice = sum(holder["part"] != "imported" for holder in holders) > 1
    for index, holder in enumerate(holders if len(holders) > 1 else ()):
        code = f"{issued}-{holder['id'][:6].upper()}" if index or printed_twice else issued
        store.run("UPDATE signers SET code = ?1 WHERE id = ?2 AND code != ?1", code, holder["id"])


def _owner_and_forger(row: Mapping[str, Any]) -> tuple[str | None, str | None]:
    if "owner" in row:
        return row["owner"], row["forger"]
    return (row["target"], row["signer"]) if row["target"] else (row["signer"], None)


def _seniority(person: Row) -> tuple[bool, int, str]:
    return person["station"] is None, person["position"], person["id"]


def _file_name(take: Row) -> tuple[str, ...]:
    label = json.loads(take["circumstances"]).get("label") or ""
    return take["issued"].strip(), take["role"], label.rpartition("/")[2]
