"""The columns by which a table's rows say whose take they are. Manifests have them too."""

import re
from dataclasses import dataclass
from operator import eq
from unicodedata import normalize

from sigcap.formats.labels import Label
from sigcap.formats.names import NamedRole, parse_name
from sigcap.formats.parsing import quoted
from sigcap.formats.tables import UNLISTED, CsvTable


def _or_with_id(*headings: str) -> tuple[str, ...]:
    endings = ("", "_id", "_no", "_number", "_name")
    return tuple(heading + ending for heading in headings for ending in endings)


SIGNER_HEADINGS = _or_with_id(
    "signer", "writer", "user", "subject", "participant", "person", "author", "signatory"
)
_PERSON_COLUMNS = ("signer", "target", "forger")
# What 1, true or yes means in a column of this name.
_FLAG_COLUMNS = {"genuine": False, "forged": True}
# These may hold anything. They give the role only if they hold words for it.
_VAGUE_COLUMNS = ("label", "class", "type", "category")
LABEL_COLUMNS = {
    "signer": SIGNER_HEADINGS,
    "target": _or_with_id("target", "owner", "claimed"),
    "forger": _or_with_id("forger", "impostor", "imposter", "forged_by"),
    "session": _or_with_id("session", "sess", "visit"),
    "role": ("authenticity", "ground_truth"),
    "genuine": ("is_genuine", "authentic", "is_authentic", "real", "is_real", "original"),
    "forged": ("is_forged", "forgery", "is_forgery", "fake", "is_fake", "skilled", "is_impostor"),
    **dict.fromkeys((*_VAGUE_COLUMNS, UNLISTED), ()),
}
_BOTH_ROLES = {NamedRole.GENUINE, NamedRole.FORGERY}
_EXPLICIT = re.compile("genuine|forg", re.IGNORECASE)  # Role words with no other use.
_MAX_ROLE_WORDS = 20  # A column with more values holds something else.
_LETTERS = {
    "g": NamedRole.GENUINE,
    "v": NamedRole.GENUINE,
    "f": NamedRole.FORGERY,
    "s": NamedRole.FORGERY,
}
_YES, _NO = ("1", "true", "yes", "y", "t"), ("0", "false", "no", "n", "f")
_MISSING = ("-", "-1", "na", "n/a", "nan", "none", "null")
_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")
_SESSION = re.compile(r"(?:[^\W\d_]+[ _-]?)?(\d{1,6})")


@dataclass(frozen=True, slots=True)
class StatedLabel:
    """What a row states of a take. None is what it leaves open."""

    writer: str | None = None
    forged: bool | None = None
    session: int | None = None
    forger: str | None = None

    @property
    def is_whole(self) -> bool:
        return None not in (self.writer, self.forged, self.session)

    def over(self, label: Label) -> Label:
        """`label`, with whatever is stated here in place of its own."""
        forged = label.forged if self.forged is None else self.forged
        return Label(
            writer=self.writer or label.writer,
            forged=forged,
            session=label.session if self.session is None else self.session,
            forger=(self.forger or label.forger) if forged else None,
            part=() if self.writer else label.part,
        )


def role_in(text: str) -> NamedRole | None:
    """The role that a whole cell or field names, in a word or by its letter."""
    name = parse_name(text)
    is_flag = text.lower() in _YES + _NO  # `true` could answer either question.
    return _LETTERS.get(text.lower()) or (None if name.rest or is_flag else name.role)


def role_column(table: CsvTable) -> str | None:
    """The column that gives the role by its cells alone, if none does so by its heading."""
    if any(name in table for name in ("role", *_FLAG_COLUMNS)):
        return None
    found: list[str] = []
    for name in table.cells:
        if name in table.parsed or len(cells := set(table.cells[name])) > _MAX_ROLE_WORDS:
            continue
        words = {_tidied(cell, may_be_missing=True) for cell in cells} - {""}
        roles = set(map(role_in, words))
        # Asli may be a person and `f` a sex, so these count only beside the other role.
        is_plain = name not in _PERSON_COLUMNS and all(len(word) > 1 for word in words)
        if roles >= _BOTH_ROLES and (is_plain or None not in roles):
            return name
        is_explicit = any(role_in(word) and _EXPLICIT.match(word) for word in words)
        if is_explicit or (name in _VAGUE_COLUMNS and any(roles)):
            found.insert(0, name)
        elif is_plain and roles and None not in roles:
            found.append(name)
    return found[0] if found else None


def stated_labels(table: CsvTable, *, verbatim: bool = False) -> list[StatedLabel]:
    """The label in each row of a table that was read with LABEL_COLUMNS.

    People's names are tidied unless they are `verbatim`, as in sigcap's own exports.
    """
    columns = {name: table.texts(name) for name in LABEL_COLUMNS if name in table}
    if not verbatim:
        _settle_meanings(table, columns)
    vague = {name: columns.pop(name, []) for name in _VAGUE_COLUMNS}
    if _names_nobody(columns, "target") and not verbatim:
        vague["target"] = columns.pop("target")
    has_role = not columns.keys().isdisjoint(("role", "forger", "target", *_FLAG_COLUMNS))
    for name in ("label", "class", "target"):
        if not has_role and _are_flags(cells := vague.get(name, [])):
            raise table.error(
                0,
                f"the {name} {quoted(cells[0])} could mean genuine or forged; rename the column "
                "to `genuine` or `forged`, whichever 1 stands for.",
            )
    labels = []
    known: dict[tuple[str, ...], StatedLabel] = {}  # Most rows repeat the labels of another.
    for row in range(len(table)):
        key = tuple([cells[row] for cells in columns.values()])
        if key not in known:
            known[key] = _stated_label(table, row, dict(zip(columns, key, strict=True)))
        labels.append(known[key])
    writers, roles = [label.writer for label in labels], [label.forged for label in labels]
    if None in writers and any(writers):
        raise table.error(writers.index(None), "the signer is missing.")
    if None in roles and False in roles and "genuine" in columns:  # Empty may stand for no.
        raise table.error(roles.index(None), "it does not say if the take is genuine or forged.")
    return labels


def without_decimals(cell: str) -> str:
    """`1` for `1.0`, as pandas writes a whole number in a column that has empty cells."""
    return found[1] if (found := _WHOLE_NUMBER.fullmatch(cell)) else cell


def plain_spelling(cell: str) -> str:
    """A label without what only its software chose: spaces, decimals and how accents are stored."""
    return without_decimals(" ".join(normalize("NFC", cell).split()))


def _tidied(cell: str, may_be_missing: bool) -> str:
    cell = plain_spelling(cell)
    return "" if may_be_missing and cell.lower() in _MISSING else cell


def _are_flags(cells: list[str]) -> bool:
    return any(cells) and all(
        without_decimals(cell).lower() in ("", "-1", *_YES, *_NO) for cell in cells
    )


def _settle_meanings(table: CsvTable, columns: dict[str, list[str]]) -> None:
    """Tidy the cells, and rename the columns whose cells belie their headings."""
    if name := role_column(table):
        columns.pop(name, None)
        columns["role"] = [_tidied(cell, may_be_missing=True) for cell in table.texts(name)]
    for name in columns.keys() & (*_PERSON_COLUMNS, "session"):
        columns[name] = [_tidied(cell, may_be_missing=name != "signer") for cell in columns[name]]
    if _names_nobody(columns, "forger") and "forged" not in columns:
        columns["forged"] = columns.pop("forger")
    elif _zero_is_no_forger(columns):
        columns["forger"] = ["" if cell == "0" else cell for cell in columns["forger"]]


def _names_nobody(columns: dict[str, list[str]], name: str) -> bool:
    """Whether a column that is headed like one of people answers yes or no instead."""
    cells = set(columns.get(name, ())) - {""}
    if not _are_flags(list(cells)) or cells <= set(columns.get("signer", ())):
        return False
    return len(cells) == 2 or all(len(cell) > 1 for cell in cells)  # A lone 1 may be a person.


def _zero_is_no_forger(columns: dict[str, list[str]]) -> bool:
    """Whether no one is called 0, and the forger column has no other way to say `genuine`."""
    forgers, signers = columns.get("forger", []), columns.get("signer", [])
    if len(set(forgers)) < 2 or "" in forgers or "0" in signers:
        return False
    has_role = not columns.keys().isdisjoint(("role", *_FLAG_COLUMNS))
    return not has_role and not any(map(eq, forgers, signers))


def _stated_label(table: CsvTable, row: int, cells: dict[str, str]) -> StatedLabel:
    forged = _is_forged(table, row, cells)
    writer, forger = cells.get("signer", ""), cells.get("forger", "")
    if cells.get("target"):  # Then the signer is who held the pen.
        writer, forger = cells["target"], forger or writer
    if forger and forger == writer and not forged:
        forged, forger = False, ""
    if forged is False and forger == "0":
        forger = ""
    if forger and forged is False:
        raise table.error(row, f"the take is genuine, but has the forger {quoted(forger)}.")
    session = _SESSION.fullmatch(cells.get("session", ""))
    if cells.get("session") and not session:
        raise table.error(row, f"the session {quoted(cells['session'])} must be a whole number.")
    return StatedLabel(
        writer or None,
        True if forger else forged,
        int(session[1]) if session else None,
        None if forger in ("", writer) else forger,
    )


def _is_forged(table: CsvTable, row: int, cells: dict[str, str]) -> bool | None:
    answers = set()
    if cell := cells.get("role"):
        if (role := role_in(cell)) not in (NamedRole.GENUINE, NamedRole.FORGERY):
            raise table.error(row, f"the role {quoted(cell)} must be genuine or forgery.")
        answers.add(role is NamedRole.FORGERY)
    for name, yes_is_forged in _FLAG_COLUMNS.items():
        if not (cell := without_decimals(cells.get(name, "")).lower()):
            continue
        if cell in _YES + _NO:
            answers.add((cell in _YES) == yes_is_forged)
        elif (role := role_in(cell)) in (NamedRole.GENUINE, NamedRole.FORGERY):
            answers.add(role is NamedRole.FORGERY)
        else:
            raise table.error(row, f"{quoted(cell)} in the column {name} must be 1 or 0.")
    if len(answers) > 1:
        raise table.error(row, "one column calls the take genuine, and another forged.")
    return answers.pop() if answers else None
