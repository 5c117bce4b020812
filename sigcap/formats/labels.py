"""Labelling a file with its writer, role, session and forger, from its name and folders."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

_GENUINE_WORDS = re.compile(r"genuines?|originals?|references?|real", re.IGNORECASE)
_FORGED_WORDS = re.compile(
    r"forger(y|ies)|forged?|forg|skilled([ _-]forgeries)?|fakes?", re.IGNORECASE
)
_SESSION = re.compile(r"session[ _-]?(\d{1,4})", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Label:
    """Whose signature a file holds. Each `part` of a data set, such as a split, has its own ids."""

    writer: str
    forged: bool = False
    session: int = 1
    forger: str | None = None
    part: tuple[str, ...] = ()


def plain_labels(files: Sequence[PurePath], top_name: str) -> list[Label]:
    """Label a user's own files, whose paths are relative to the data set's top folder.

    The layout is `WRITER/genuine/...` and `WRITER/forgeries/FORGER/...`. Writer and role may be
    swapped, and any level may be like `session2`. With no folder for the writer, the id is the
    file's name up to its first underscore, or else `top_name`.
    """
    # The folders in a top-level `forgeries` are writers, unless files lie directly in a top-level
    # `genuine`: then the top is one writer's folder, and they are forgers.
    roles_hold_writers = not any(
        _GENUINE_WORDS.fullmatch("/".join(_folders_without_sessions(file))) for file in files
    )
    return [_plain_label(file, top_name, roles_hold_writers) for file in files]


def part_of(file: PurePath) -> tuple[str, ...]:
    """The part of a data set that a file is in: its folders, without roles and sessions."""
    return tuple(name for name in file.parts[:-1] if not is_role_or_session(name))


def is_role_or_session(folder_name: str) -> bool:
    return _is_role(folder_name) or bool(_SESSION.fullmatch(folder_name))


def natural_order(text: str) -> list[str | int]:
    """A sort key under which U2 comes before U10."""
    pieces = re.split(r"([0-9]{1,30})", text.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _is_role(name: str) -> bool:
    return bool(_GENUINE_WORDS.fullmatch(name) or _FORGED_WORDS.fullmatch(name))


def _folders_without_sessions(file: PurePath) -> list[str]:
    return [name for name in file.parts[:-1] if not _SESSION.fullmatch(name)]


def _plain_label(file: PurePath, top_name: str, roles_hold_writers: bool) -> Label:
    folders = _folders_without_sessions(file)
    role = next((index for index, name in enumerate(folders) if _is_role(name)), len(folders))
    above, below = folders[:role], folders[role + 1 :]
    if above:
        writer = above.pop()
    elif below and roles_hold_writers:
        writer = below.pop(0)
    else:
        writer, underscore, _ = file.stem.partition("_")
        if not (writer and underscore) or _is_role(writer):
            writer = top_name
    words = [folders[role]] if role < len(folders) else re.split(r"[\W_\d]+", file.stem)
    forged = any(map(_FORGED_WORDS.fullmatch, words))
    sessions = _SESSION.findall(file.as_posix())
    session = int(sessions[-1]) if sessions else 1
    return Label(writer, forged, session, below[0] if forged and below else None, tuple(above))
