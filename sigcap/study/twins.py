"""One writer of a data set who was imported into several studies, and so has several ids."""

from collections import defaultdict
from collections.abc import Sequence

from sigcap.study.store import Store

_PARTS_IN_TAKES = (
    "SELECT id, 'owner', coalesce(target, signer) FROM takes WHERE visit IS NULL"
    " UNION ALL SELECT id, 'forger', signer FROM takes WHERE visit IS NULL AND role = 'forgery'"
    " UNION ALL SELECT take, 'owner', owner FROM erased"
)
_REFERENCES = {
    "takes": ("signer", "target"),
    "assignments": ("forger", "target"),
    "skips": ("target",),
    "erased": ("owner",),
    **dict.fromkeys(("consents", "visits", "exported"), ("signer",)),
}


def unite_twins(sources: Sequence[Store], merged: Store) -> None:
    """Those who share a take are one person, who keeps the id that was imported first."""
    imported = merged.column("SELECT id FROM signers WHERE part = 'imported' ORDER BY enrolled, id")
    seniority = {person: place for place, person in enumerate(imported)}
    holders = defaultdict[tuple[str, str], set[str]](set)
    for source in sources:
        for take, part, person in source.rows(_PARTS_IN_TAKES):
            if person in seniority:
                holders[take, part].add(person)

    same = {person: {person} for person in imported}
    for people in holders.values():
        if len(people) > 1:
            group = set().union(*(same[person] for person in people))
            same |= dict.fromkeys(group, group)
    for person, group in same.items():
        if (first := min(group, key=seniority.__getitem__)) != person:
            _absorb(merged, first, person)


def _absorb(store: Store, first: str, twin: str) -> None:
    # The permission that a second import presumes must not outrank an answer.
    store.run("DELETE FROM consents WHERE signer = ? AND version = 'imported' AND published", twin)
    for table, columns in _REFERENCES.items():
        for column in columns:
            store.run(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", first, twin)
    store.run(
        "UPDATE signers SET withdrawn = (SELECT min(withdrawn) FROM signers WHERE id IN (?1, ?2))"
        " WHERE id = ?1",
        first,
        twin,
    )
    store.run("DELETE FROM signers WHERE id = ?", twin)
