"""The one table of formats, and how a file is matched to its row."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np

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
from sigcap.formats.parsing import FileError, file_error, read_bytes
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


_USUAL_SUFFIXES = {".csv": "csv", ".tsv": "csv", ".xml": "inkml"}


def read(path: str | os.PathLike[str], format: str | None = None) -> Signature:
    """The signature in a file. Its name gives the format, or else its content, or `format`."""
    path = Path(path)
    if path.is_dir():
        raise SigcapError(f"{path} is a folder: `sigcap.load` reads those.")
    return read_as(path, format_named(format) if format else None)


def read_as(path: Path, format: Format | None) -> Signature:
    format = format or by_name(path)[0] or _recognised(path)
    try:
        with np.errstate(over="ignore", invalid="ignore"):  # What overflows is refused later.
            return format.read(path)
    except FileError as error:
        raise FileError(f"{error}{_better_reader(path, format)}") from error
    except SigcapError as error:
        cause = str(error)[0].lower() + str(error)[1:]
        raise file_error(path, cause + _better_reader(path, format)) from error


def _recognised(path: Path) -> Format:
    read_bytes(path)  # A missing, empty or outsize file is to be named as that.
    candidates = by_content(path)
    if len(candidates) > 1:
        raise file_error(path, f"it could be {_either(candidates)}; say which with --format.")
    if candidates:
        return candidates[0]
    if usual := _USUAL_SUFFIXES.get(path.suffix.lower()):
        return FORMATS[usual]
    raise file_error(path, f"it is in none of the formats ({', '.join(FORMATS)}).")


def _better_reader(path: Path, tried: Format) -> str:
    candidates = by_content(path)
    if not candidates or tried in candidates:
        return ""
    return f" It looks like {_either(candidates)}, not {tried.name}."


def _either(formats: list[Format]) -> str:
    return " or ".join(format.name for format in formats)
