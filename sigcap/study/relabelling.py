"""Takes that a study holds under other labels than their files now have."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple, Self

from sigcap.study.storage.absorbing import Absorber
from sigcap.study.storage.database import Database
from sigcap.study.storage.rules import LISTED
from sigcap.study.storage.tables import layouts
from sigcap.study.storage.tallies import drop_derived
from sigcap.study.storage.uniting import PERSON_COLUMNS
from sigcap.words import counted

FILE_NAME = "circumstances ->> 'label'"  # Of a take that was imported from files.


class Filing(NamedTuple):
    """The columns of `takes` that say where one is filed."""

    role: str
    signer: str | None
    target: str | None
    session: int
    refiled: int

    @classmethod
    def of(cls, take: Mapping[str, Any]) -> Self:
        return cls(*(take[name] for name in cls._fields))

    @property
    def owner(self) -> str | None:
        return self.target or self.signer


def relabel(
    store: Database,
    absorber: Absorber,
    given: Mapping[str, Filing],
    id_in_folder: Callable[[str], str],
) -> set[str]:
    """Refile a folder's own takes as `given`, by their ids, and return those that moved.

    `id_in_folder` gives the id that the folder's person with a label has. Anyone else's take stays,
    and so does that of someone who refused publication, since the refusal would not go with it.
    """
    everyone = store.rows("SELECT id, issued, coalesce(same_as, id) FROM signers")
    own = {first for person, label, first in everyone if person == id_in_folder(label)}
    refusers = set(store.column("SELECT id FROM people WHERE NOT published"))
    query = f"SELECT {layouts()['takes'].columns} FROM takes WHERE id = ?"
    moved = [
        dict(*store.rows(query, take_id)) | theirs._replace(refiled=ours.refiled + 1)._asdict()
        for take_id, ours, theirs in _differences(store, given)
        if ours.owner in own and refusers.isdisjoint((ours.signer, ours.target))
    ]
    if moved:
        absorber.add("takes", moved)
        for take in moved:
            store.update("takes", take["id"], approved=False)
            store.record_event(take["id"], "relabelled by an import")
        absorber.settle()
        drop_derived(store)
        others = {first for person, label, first in everyone if person != id_in_folder(label)}
        _drop_bare_labels(store, own - others)
    return {take["id"] for take in moved}


def follow_names(store: Database, given: Mapping[str, Filing], names: Mapping[str, str]) -> None:
    """Note the new names of files that have moved, by which a later correction is known."""
    query = f"SELECT id, {FILE_NAME} FROM takes WHERE id IN {LISTED} AND origin = 'files'"
    held = store.mapping(query, json.dumps(list(names)))
    # A file that is imported from a folder further down has not moved.
    moved = {t: given[t] for t, name in held.items() if not f"/{name}".endswith(f"/{names[t]}")}
    strays = {t for t, ours, theirs in _differences(store, moved) if ours.owner != theirs.owner}
    # Not counted as a change, so that a merge prefers what another copy has done to the take.
    store.run_many(
        "UPDATE takes SET circumstances = json_set(circumstances, '$.label', ?) WHERE id = ?",
        [(names[take_id], take_id) for take_id in moved.keys() - strays],
    )


def label_warnings(store: Database, given: Mapping[str, Filing]) -> list[str]:
    """A sentence, if the study holds some of the files as someone else's or in another role."""
    count = sum(
        (ours.role, ours.owner) != (theirs.role, theirs.owner) and ours.refiled == theirs.refiled
        for _, ours, theirs in _differences(store, given)
    )
    if not count:
        return []
    return [
        f"The study keeps {counted(count, 'take')} under another writer or role than these files "
        "give. If the files are right, import them into a new study."
    ]


def _drop_bare_labels(store: Database, people: Collection[str]) -> None:
    """Delete those of a folder's people of whom the study now has nothing but the label.

    Whoever withdrew stays, and so does anyone who was exported, or has details or a consent of
    their own. `absorbing` clears away the consent that the import gave the rest.
    """
    mentions = " UNION ".join(
        f"SELECT {column} FROM {table} WHERE {column} NOT NULL"
        for table, columns in PERSON_COLUMNS.items()
        for column in columns
        if table != "consents"
    )
    bare = store.column(
        f"SELECT id FROM people WHERE id IN {LISTED} AND id NOT IN ({mentions})"
        " AND station IS NULL AND coalesce(handedness, age_band, gender) IS NULL"
        " AND id NOT IN (SELECT signer FROM consents WHERE published NOT NULL)",
        json.dumps(list(people)),
    )
    store.run(f"DELETE FROM signers WHERE coalesce(same_as, id) IN {LISTED}", json.dumps(bare))


def _differences(
    store: Database, given: Mapping[str, Filing]
) -> Iterator[tuple[str, Filing, Filing]]:
    """Each take that is labelled otherwise: its id, the study's filing, and the given one."""
    firsts = store.mapping("SELECT id, coalesce(same_as, id) FROM signers")
    query = f"SELECT id, {', '.join(Filing._fields)} FROM takes WHERE id IN {LISTED}"
    for take_id, *held in store.rows(query, json.dumps(list(given))):
        role, signer, target, session, refiled = given[take_id]
        labels = role, firsts.get(signer), firsts.get(target), session
        if labels != tuple(held[:-1]):
            yield take_id, Filing(*held), Filing(*labels, refiled)
