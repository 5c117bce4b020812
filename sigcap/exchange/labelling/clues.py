"""What each path of a data set says, before it is settled which of its names is the writer's."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from sigcap.formats.names import Name, NamedRole, is_filler, parse_name

_DATE = re.compile(r"(?:19|20)\d\d[-_.][01]\d[-_.][0-3]\d")


@dataclass(frozen=True, slots=True)
class Clues:
    """A path, taken apart. `folders` and `stem` are what is left of its names."""

    folders: tuple[str, ...]
    stem: str
    role: NamedRole | None
    above_role: int | None  # How many of `folders` lie at or above the role's own folder.
    session: int | None
    date: str | None
    forger: str | None


def clues_in(paths: Sequence[str]) -> list[Clues]:
    """The clues in paths that have no suffix."""
    split = [path.split("/") for path in paths]
    folders = _folder_names(split)
    return [_clues([folders[name] for name in names[:-1]], names[-1]) for names in split]


def clues_in_file(file: str) -> Clues:
    return clues_in([str(PurePosixPath(file).with_suffix(""))])[0]


def _folder_names(paths: list[list[str]]) -> dict[str, Name]:
    """Each folder's name, parsed, unless its role word seems to be part of a longer name.

    That is so of `Ana Real` beside `Bo Lind`, and of `forgery study` above `genuine`.
    """
    names = {name: parse_name(name, is_folder=True) for path in paths for name in path[:-1]}
    mixed = {text: name for text, name in names.items() if name.role and name.rest}
    rests = Counter(name.rest.casefold() for name in names.values())
    roles = Counter(name.role for name in mixed.values())
    plain = {
        text
        for text, name in mixed.items()
        if rests[name.rest.casefold()] == roles[name.role] == 1
        and (name.role is NamedRole.GENUINE or all(text in path[:-2] for path in paths))
    }
    for *folders, stem in paths if mixed else ():
        below = {parse_name(stem).role}
        for text in reversed(folders):
            if text in mixed and below - {None, mixed[text].role}:
                plain.add(text)
            below.add(names[text].role)
    numbered = {  # `1_genuine` and `2_forged`
        text: replace(name, rest="")
        for text, name in mixed.items()
        if len(mixed) == len(roles) > 1
        and re.fullmatch(r"0?\d", name.rest)
        and rests[name.rest] == 1
    }
    return names | {text: Name(text) for text in plain} | numbered


def _clues(folders: list[Name], stem: str) -> Clues:
    kept: list[str] = []
    above_role = date = None
    for name in folders:
        if _DATE.fullmatch(name.rest):
            date = name.rest
        elif name.rest and not (above_role is not None and is_filler(name.rest)):
            kept.append(name.rest)
        if name.role and above_role is None:
            above_role = len(kept)
    # A file that repeats its writer's name, as `Ana Real/Ana Real 1`, says nothing by that.
    repeats = kept and stem.startswith(kept[-1]) and parse_name(kept[-1]).role
    names = [*folders, Name(stem) if repeats and above_role is None else parse_name(stem)]
    roles = [name.role for name in names if name.role]
    role = roles[-1] if roles else None
    if (
        role is NamedRole.GENUINE and NamedRole.FORGERY in roles
    ):  # The forger's model, or a mistake.
        role = NamedRole.QUESTIONED
    sessions = [name.session for name in names if name.session is not None]
    forgers = [name.forger for name in names if name.forger]
    return Clues(
        tuple(kept),
        names[-1].rest,
        role,
        above_role,
        sessions[-1] if sessions else None,
        date,
        forgers[-1] if forgers else None,
    )
