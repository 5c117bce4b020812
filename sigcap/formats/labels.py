"""What a file's name and folders say about it, and the layout for people's own files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

_GENUINE = re.compile(r"genuines?|originals?|references?|real", re.IGNORECASE)
_FORGED = re.compile(r"forger(y|ies)|forged?|forg|skilled([ _-]forgeries)?|fakes?", re.IGNORECASE)
_SESSION = re.compile(r"session[ _-]?(\d{1,4})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Label:
    """Whose signature a file holds. Writers are numbered afresh in each `part` of a data set."""

    writer: str
    forged: bool = False
    session: int = 1
    forger: str | None = None
    part: tuple[str, ...] = ()


def plain_labels(files: Sequence[PurePath], top_name: str) -> list[Label]:
    """Read `WRITER/genuine/...` and `WRITER/forgeries/FORGER/...`, given from the data set's top.

    Writer and role may be swapped, and any level may be a `session2`. With no folder for the
    writer, a file's name up to its first underscore stands in, or else the top's name.
    """
    # Folders inside a top-level `forgeries` are writers, unless `genuine` shows there are none.
    by_writer = not any(_GENUINE.fullmatch("/".join(_folders(file))) for file in files)
    return [_plain_label(file, top_name, by_writer) for file in files]


def part_of(file: PurePath) -> tuple[str, ...]:
    """A file's folders, but for those that only sort one writer's takes."""
    return tuple(name for name in file.parts[:-1] if not sorts_takes(name))


def sorts_takes(folder_name: str) -> bool:
    return _is_role(folder_name) or bool(_SESSION.fullmatch(folder_name))


def natural_order(text: str) -> list[str | int]:
    """A sort key under which U2 comes before U10."""
    pieces = re.split(r"([0-9]{1,30})", text.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _is_role(name: str) -> bool:
    return bool(_GENUINE.fullmatch(name) or _FORGED.fullmatch(name))


def _folders(file: PurePath) -> list[str]:
    return [name for name in file.parts[:-1] if not _SESSION.fullmatch(name)]


def _plain_label(file: PurePath, top_name: str, by_writer: bool) -> Label:
    folders = _folders(file)
    role = next((index for index, name in enumerate(folders) if _is_role(name)), len(folders))
    above, below = folders[:role], folders[role + 1 :]
    if above:
        writer = above.pop()
    elif below and by_writer:
        writer = below.pop(0)
    else:
        writer, underscore, _ = file.stem.partition("_")
        if not (writer and underscore) or _is_role(writer):
            writer = top_name
    words = [folders[role]] if role < len(folders) else re.split(r"[\W_\d]+", file.stem)
    forged = any(map(_FORGED.fullmatch, words))
    sessions = _SESSION.findall(file.as_posix())
    session = int(sessions[-1]) if sessions else 1
    return Label(writer, forged, session, below[0] if forged and below else None, tuple(above))
