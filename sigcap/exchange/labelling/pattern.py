"""A pattern such as `{signer}/{role}_{take}.csv`, by which a user states how paths give labels."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from unicodedata import normalize

from sigcap.errors import SigcapError
from sigcap.exchange.labelling.clues import clues_in_file
from sigcap.formats.label_columns import role_in
from sigcap.formats.labels import Label
from sigcap.formats.names import NamedRole

_PIECE = re.compile(r"(\{[^{}]*\}|\*\*/|\*+)")
_FIELDS = {
    "signer": r"[^/]+?",
    "forger": r"[^/]+?",
    "take": r"[^/_]+?",
    "session": r"\d{1,6}",
    "role": r"[^\W\d_]+(?:[ _-][^\W\d_]+)??",
}
_OTHER_NAMES = {"writer": "signer", "user": "signer", "target": "signer"}
_RANGE = re.compile(r"(\d{1,4})-(\d{1,4})")
_MAX_CHARS, _MAX_OPEN_PIECES = 500, 8  # Each open piece multiplies the ways to try a name.


class PathPattern:
    """One or more patterns parted by `;`, of which the first to fit a path labels it.

    >>> pattern = PathPattern("U{signer}S{role:1-20|21-40}.csv")
    >>> pattern.label("U7S21.csv", "top")
    Label(writer='7', forged=True, session=1, forger=None, part=())
    """

    def __init__(self, text: str) -> None:
        if len(text) > _MAX_CHARS:
            raise SigcapError(f"A pattern may have {_MAX_CHARS} characters at most.")
        self._choices = [_compile(each.strip()) for each in text.split(";") if each.strip()]
        if not self._choices:
            raise SigcapError("The pattern is empty: write one like {signer}/{role}_{take}.csv.")

    def label(self, file: str, top_name: str) -> Label | None:
        """The label of a path from the top folder, or None if the path does not fit."""
        path = normalize("NFC", file)
        for choice in self._choices:
            for text in (str(PurePosixPath(path).with_suffix("")), path):
                if (found := choice.regex.fullmatch(text)) and (
                    label := choice.label(found, top_name)
                ):
                    return label
        return None


@dataclass(frozen=True, slots=True)
class _OnePattern:
    regex: re.Pattern[str]

    def label(self, found: re.Match[str], top_name: str) -> Label | None:
        fields = found.groupdict()
        writer, forger = fields.get("signer") or top_name, fields.get("forger")
        # What the pattern leaves open is still read from the path's plain words.
        rest = found.string
        for name in {"signer", "forger"} & fields.keys():
            start, end = found.span(name)
            rest = rest[:start] + "_" * (end - start) + rest[end:]
        clues = clues_in_file(rest)
        if "forged" in fields:
            role = NamedRole.GENUINE if fields["forged"] is None else NamedRole.FORGERY
        elif "role" in fields:
            role = role_in(fields["role"]) or NamedRole.QUESTIONED
        elif forger:
            role = NamedRole.GENUINE if _is_same(forger, writer) else NamedRole.FORGERY
        else:
            role = clues.role or NamedRole.GENUINE
        if role is NamedRole.QUESTIONED:
            return None
        session = fields.get("session", clues.session)
        forged = role is NamedRole.FORGERY
        if not forged or (forger and _is_same(forger, writer)):
            forger = None
        return Label(writer, forged, 1 if session is None else int(session), forger)


def _is_same(one: str, other: str) -> bool:
    return one.casefold().lstrip("0") == other.casefold().lstrip("0")


def _compile(text: str) -> _OnePattern:
    pieces = _PIECE.split(normalize("NFC", text).replace("\\", "/").removeprefix("./"))
    literals, open_pieces = pieces[::2], pieces[1::2]
    if re.search("[{}]", "".join(literals)):
        raise SigcapError(f"The pattern {text!r} has a brace that is not paired.")
    if len(open_pieces) > _MAX_OPEN_PIECES:
        raise SigcapError(f"A pattern may have {_MAX_OPEN_PIECES} fields and stars at most.")
    used: set[str] = set()
    pieces[::2] = map(re.escape, literals)
    pieces[1::2] = [_piece_regex(piece, used) for piece in open_pieces]
    return _OnePattern(re.compile("".join(pieces), re.IGNORECASE))


def _piece_regex(piece: str, used: set[str]) -> str:
    if piece.startswith("*"):
        return "(?:[^/]+/)*?" if piece == "**/" else "[^/]*?"
    name, colon, detail = piece[1:-1].partition(":")
    name = name.strip().lower()
    name = _OTHER_NAMES.get(name, name)
    if name not in _FIELDS:
        fields = ", ".join(f"{{{field}}}" for field in _FIELDS)
        raise SigcapError(f"A pattern has no field {piece}: use {fields} or *.")
    if name == "role" and colon:
        if detail.count("|") != 1 or name in used:
            raise SigcapError(
                f"Write {piece} once, as {{role:GENUINE|FORGED}} with your own marks."
            )
        used.add(name)
        genuine, forged = map(_marks_regex, detail.split("|"))
        return f"(?:(?P<forged>{forged})|{genuine})"
    if colon and not re.fullmatch(r"[1-9]\d?", detail):
        raise SigcapError(f"In {piece}, give the number of characters, as in {{{name}:3}}.")
    regex = _FIELDS[name]
    if colon:
        regex = (r"\d" if name == "session" else "[^/]") + f"{{{detail}}}"
    if name in used:  # It must be the same again. A role may be spelled another way.
        return f"(?:{regex})" if name == "role" else f"(?P={name})"
    used.add(name)
    return f"(?P<{name}>{regex})"


def _marks_regex(marks: str) -> str:
    """Marks are parted by commas. `21-40` stands for each of those numbers."""

    def regex(mark: str) -> str:
        if not (found := _RANGE.fullmatch(mark)):
            return re.escape(mark)
        numbers = "|".join(map(str, range(int(found[1]), int(found[2]) + 1)))
        return rf"(?<!\d)0*(?:{numbers})(?!\d)"

    return "|".join(map(regex, marks.split(",")))
