"""What the readers share: size limits, errors that give file and line, and rows of numbers."""

import math
import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.words import counted

MAX_BYTES = 20_000_000
MAX_POINTS = 250_000
_MAX_LINE_CHARS = 1000
# A count may follow a label, but a row of numbers must not pass for one.
_ROW_COUNT = re.compile(r"(?:\S+\s+|[^-+.\d].*\s)?(\d{1,18})")
_COUNT_AND_FIRST_ROW = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:\S+ +)?\d+[ \t]*[\r\n]\s*([-+.\deE \t]+)[\r\n]"
)


class FileError(SigcapError):
    """An error whose message already names the file."""


def file_error(path: Path, cause: str, line: int | None = None) -> FileError:
    return FileError(f"{path}{f', line {line}' if line else ''}: {cause}")


def quoted(text: str) -> str:
    """A short excerpt of a file's text, quoted and safe to print."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe or a device would wait for ever.
            raise file_error(path, "this is not a file." if path.exists() else "no such file.")
        with path.open("rb", buffering=0) as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise file_error(path, f"it has {size:,} bytes, and the limit is {limit:,}.")
            if size == 0:
                raise file_error(path, "the file is empty.")
            return file.readall()
    except OSError as error:
        raise file_error(path, f"it cannot be read ({error.strerror}).") from error


def decoded(path: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise file_error(path, "this is not UTF-8 text; save it as UTF-8.", line) from error


def check_point_count(path: Path, count: int, line: int | None = None) -> None:
    if count > MAX_POINTS:
        raise file_error(path, f"{count:,} points are over the limit of {MAX_POINTS:,}.", line)


@dataclass(frozen=True, slots=True)
class Rows:
    """A text file's numbers. `columns` has the shape (columns, rows)."""

    _path: Path
    columns: Floats
    _text: str
    _lines_above: int

    def require_codes(self, name: str, codes: Floats, last: int) -> None:
        if (unknown := (codes < 0) | (codes > last)).any():
            row = int(unknown.argmax())
            raise self.error(row, f"the {name} is {codes[row]:g}, but must be 0 to {last}.")

    def error(self, row: int, cause: str) -> FileError:
        return file_error(self._path, cause, _numbered_lines(self._text, self._lines_above)[row][0])


def read_rows(
    path: Path,
    content: bytes,
    widths: Collection[int],
    miscount: int = 0,
    *,
    has_count: bool = True,
) -> Rows:
    """Read a row count, if it `has_count`, and then that many rows, give or take `miscount`.

    All rows must have the same number of columns, which is one of `widths`.
    """
    text = decoded(path, content)
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if len(text) > 2 * MAX_POINTS and text.count("\n") > 2 * MAX_POINTS:
        raise file_error(path, f"it has more lines than the limit of {MAX_POINTS:,} points.")
    body, first, stated = text, 0, None
    if has_count:
        heading, _, body = (opened := text.lstrip()).partition("\n")
        first = text.count("\n", 0, len(text) - len(opened)) + 1
        stated = _row_count(path, heading, first)
    if not body or body.isspace():
        raise file_error(path, "there are no rows of numbers.", first)
    values = as_numbers(body, body.split("\n"))
    if values is None or values.shape[1] not in widths:
        raise _first_error(path, _numbered_lines(body, first), widths)
    if stated is not None and abs(len(values) - stated) > miscount:
        cause = f"it promises {counted(stated, 'row')} but has {len(values):,}"
        cut = "; the file may be cut short." if len(values) < stated else "."
        raise file_error(path, cause + cut, first)
    check_point_count(path, len(values))
    return Rows(path, values.T, body, first)


def as_numbers(text: str, lines: list[str], delimiter: str | None = None) -> Floats | None:
    """A text's `lines` as an array of shape (rows, columns), if all are plain, finite numbers."""
    if max(map(len, lines)) > _MAX_LINE_CHARS:
        return None
    # Whole numbers are parsed in under half the time. The letters are those of 1e3, nan and inf.
    are_whole = not any(mark in text for mark in ".eEnN")
    for kind in (np.int64, float) if are_whole else (float,):
        with suppress(ValueError):
            values = np.loadtxt(lines, kind, None, delimiter, ndmin=2)
            return values.astype(float, "F") if are_whole or np.isfinite(values).all() else None
    return None


def first_row_width(head: bytes) -> int:
    """The number of columns in the row after a file's count line, or 0 for any other layout."""
    opening = _COUNT_AND_FIRST_ROW.match(head)
    return len(opening[1].split()) if opening else 0


def _row_count(path: Path, line: str, number: int) -> int:
    count = _ROW_COUNT.fullmatch(line.strip()[:_MAX_LINE_CHARS])
    if count is None:
        raise file_error(path, f"expected the row count, found {quoted(line.strip())}.", number)
    check_point_count(path, int(count[1]), number)
    return int(count[1])


def _numbered_lines(text: str, lines_above: int) -> list[tuple[int, str]]:
    lines = enumerate(text.split("\n"), lines_above + 1)
    return [(number, line) for number, line in lines if line.strip()]


def _first_error(path: Path, rows: list[tuple[int, str]], widths: Collection[int]) -> FileError:
    for number, line in rows:
        if len(line) > _MAX_LINE_CHARS:
            return file_error(path, f"a row may have {_MAX_LINE_CHARS} characters at most.", number)
        cells = line.split()
        for cell in cells:
            if not _is_number(cell):
                return file_error(path, f"{quoted(cell)} is not a number.", number)
        if len(cells) not in widths:
            expected = " or ".join(map(str, widths))
            return file_error(path, f"expected {expected} columns, found {len(cells)}.", number)
        widths = [len(cells)]
    return file_error(path, "its rows are not plain numbers parted by spaces.")


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False
