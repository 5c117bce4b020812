"""When two takes are the same take, and so when two imported writers are the same person.

Takes are the same if they have the same id. A collected take has a random id, which copies of its
study and exports keep. An imported take's id is a hash of its content, and the id that it came
with is stored as its label. Importing and merging both decide by the rules here.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sigcap.corpus import Take, Writer
from sigcap.study.records import Role
from sigcap.study.storage.blobs import pack_signature
from sigcap.study.storage.connection import Row
from sigcap.study.storage.store import Store

# Imported takes whose original has been erased, joined to the original's row in `erased`.
COPIES_OF_ERASED = "takes JOIN erased ON take = circumstances ->> 'label'"

# A take's owner is the person whose signature it is or imitates.
_PEOPLE_IN_IMPORTED_TAKES = (
    "SELECT id, 'owner', coalesce(target, signer) FROM takes WHERE visit IS NULL"
    " UNION ALL SELECT id, 'forger', signer FROM takes WHERE visit IS NULL AND role = 'forgery'"
    " UNION ALL SELECT take, 'owner', owner FROM erased"
)


def with_content_ids(writer: Writer) -> Iterator[tuple[str, Role, Take]]:
    """Each take with the id that it gets on import, from its writer, role and points.

    Repeats within one writer are numbered, so that a data set's own duplicates are kept.
    """
    repeats = Counter[str]()
    for role, takes in ((Role.GENUINE, writer.genuine_takes), (Role.FORGERY, writer.forged_takes)):
        for take in takes:
            content = hashed_id(
                repr((writer.id, role.value)).encode() + pack_signature(take.signature)
            )
            repeats[content] += 1
            yield hashed_id(f"{content} {repeats[content]}".encode()), role, take


def find_same_take(store: Store, content_id: str, original_id: str) -> Row | None:
    """The `owner` of the same take in the study and whether it is `erased`; None if it is new."""
    return store.row(
        "SELECT coalesce(target, signer) AS owner, false AS erased FROM takes"
        " WHERE id IN (?1, ?2) UNION ALL SELECT owner, true FROM erased WHERE take IN (?1, ?2)",
        content_id,
        original_id,
    )


def find_same_people(sources: Sequence[Store], merged: Store) -> dict[str, str]:
    """Map each duplicate of an imported person to the id that was imported first.

    Two people are the same if they own the same take, or made the same forgery, in any sources.
    """
    imported = merged.column("SELECT id FROM signers WHERE part = 'imported' ORDER BY enrolled, id")
    import_order = {person: index for index, person in enumerate(imported)}
    people_by_take = defaultdict[tuple[str, str], set[str]](set)
    for source in sources:
        for take, relation, person in source.rows(_PEOPLE_IN_IMPORTED_TAKES):
            if person in import_order:
                people_by_take[take, relation].add(person)

    groups = {person: {person} for person in imported}
    for people in people_by_take.values():
        if len(people) > 1:
            group = set().union(*(groups[person] for person in people))
            groups |= dict.fromkeys(group, group)
    firsts = {person: min(group, key=import_order.__getitem__) for person, group in groups.items()}
    return {person: first for person, first in firsts.items() if first != person}


def hashed_id(content: bytes) -> str:
    """An id of the same length as a random one, which is equal for equal content."""
    return hashlib.sha256(content).hexdigest()[:32]
