"""The one table of formats, and how a file is matched to its row."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

from sigcap.errors import SigcapError
from sigcap.formats import (
    bdalab,
    deepsign,
    inkml,
    iso19794,
    mcyt,
    plain_csv,
    sigcomp2009,
    svc2004,
)
from sigcap.formats.labels import Label
from sigcap.signature import Signature

_HEAD_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    read: Callable[[Path], Signature]
    resembles: Callable[[bytes], bool]  # Whether a file that opens so could be one.
    suffix: str | None = None  # That no other kind of file has.
    label: Callable[[PurePath], Label | None] | None = None  # If it has a way of naming files.


FORMATS = {
    row.name: row
    for row in (
        Format("svc2004", svc2004.read, svc2004.resembles, None, svc2004.label),
        Format("sigcomp2009", sigcomp2009.read, sigcomp2009.resembles, ".hwr", sigcomp2009.label),
        Format("mcyt", mcyt.read, mcyt.resembles, ".fpg", mcyt.label),
        Format("deepsign", deepsign.read, deepsign.resembles, None, deepsign.label),
        Format("svc", bdalab.read, bdalab.resembles, ".svc"),
        Format("inkml", inkml.read, inkml.resembles, ".inkml"),
        Format("iso", iso19794.read, iso19794.resembles, ".sdi"),
        Format("csv", plain_csv.read, plain_csv.resembles),
    )
}
_BY_SUFFIX = {row.suffix: row for row in FORMATS.values()}


def format_named(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise SigcapError(f"There is no format {name!r}: choose from {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def by_name(file: PurePath) -> tuple[Format | None, Label | None]:
    """The format that a file's name belongs to, and what that name says of it."""
    for row in FORMATS.values():
        if row.label and (label := row.label(file)):
            return row, label
    return _BY_SUFFIX.get(file.suffix.lower()), None


def by_content(path: Path) -> list[Format]:
    """The formats that a file could be in, going by its first lines."""
    try:
        if not path.is_file():
            return []
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return []
    return [row for row in FORMATS.values() if row.resembles(head)]
