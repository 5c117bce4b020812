"""Reading one signature from a file in any of the formats."""

import os
from pathlib import Path

import numpy as np

from sigcap.errors import SigcapError
from sigcap.formats.catalog import FORMATS, Format, by_content, by_name, format_named
from sigcap.formats.files import FileError, file_error, read_bytes
from sigcap.signature import Signature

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
