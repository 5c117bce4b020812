"""How a data set's takes and people are known: a take by its file's content, a person by an id."""

import hashlib
from collections.abc import Collection, Iterable

Person = tuple[tuple[str, ...], str]
"""The part of a data set that someone is in, and their name there."""


def content_uid(content: bytes) -> str:
    """The uid of a take that no study has named. Converting line endings does not change it."""
    return hashlib.sha256(content.replace(b"\r", b"")).hexdigest()[:32]


def person_ids(writers: Collection[Person], others: Iterable[Person]) -> dict[Person, str]:
    """An id for each person: distinct, valid text, with no white space around it.

    >>> list(person_ids([((), "ann "), ((), "ann"), ((), " bo")], []).values())
    ['ann (2)', 'ann', 'bo']
    """
    prefixes = _prefixes(writers)
    names = {
        (part, name): _valid_utf8(prefixes.get(part, "") + name)
        for part, name in (*writers, *others)
    }
    ids: dict[str, str] = {}
    taken = set()
    # A name that is already tidy is never the one to be numbered.
    for name in sorted(set(names.values()), key=lambda name: (name != name.strip(), name)):
        tidy = ids[name] = name.strip() or "unnamed"
        number = 1
        while ids[name] in taken:
            number += 1
            ids[name] = f"{tidy} ({number})"
        taken.add(ids[name])
    return {person: ids[name] for person, name in names.items()}


def take_id(file: str, suffix: str) -> str:
    return _valid_utf8(file.removesuffix(suffix))


def _valid_utf8(name: str) -> str:
    """Escape the bytes of a file name that are not text, which old archives can leave."""
    return name.encode(errors="backslashreplace").decode()


def _prefixes(writers: Collection[Person]) -> dict[tuple[str, ...], str]:
    """The prefix for the ids in each part of a data set: empty, unless two parts share an id."""
    parts = {part for part, _ in writers}
    if len({writer for _, writer in writers}) == len(writers):
        return dict.fromkeys(parts, "")
    shared = set.intersection(*(set(enumerate(part)) for part in parts))
    return {
        part: "".join(f"{name}/" for level, name in enumerate(part) if (level, name) not in shared)
        for part in parts
    }
