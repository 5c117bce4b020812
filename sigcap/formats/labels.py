"""`Label`: a take's writer, role, session and forger."""

import re
from pathlib import PurePath
from typing import NamedTuple

from sigcap.formats.names import parse_name


class Label(NamedTuple):
    """Whose signature a file holds. Each `part` of a data set, such as a split, has its own ids."""

    writer: str
    forged: bool = False
    session: int = 1
    forger: str | None = None
    part: tuple[str, ...] = ()


def part_of(file: PurePath) -> tuple[str, ...]:
    """The part of a data set that a file is in: its folders, without roles and sessions."""
    return tuple(name for name in file.parts[:-1] if not is_role_or_session(name))


def is_role_or_session(folder_name: str) -> bool:
    name = parse_name(folder_name, is_folder=True)
    return not name.rest and (name.role is not None or name.session is not None)


def natural_order(text: str) -> list[str | int]:
    """A sort key under which U2 comes before U10."""
    pieces = re.split(r"([0-9]{1,30})", text.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
