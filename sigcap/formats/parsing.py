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
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise file_error(path, f"it has {size:,} bytes, and the limit is {limit:,}.")
            if size == 0:
                raise file_error(path, "the file is empty.")
            return file.read(size)
    except OSError as error:
        raise file_error(path, f"it cannot be read ({error.strerror}).") from error


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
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
    _lines: list[str]

    def require_codes(self, name: str, codes: Floats, last: int) -> None:
        if (unknown := (codes < 0) | (codes > last)).any():
            row = int(unknown.argmax())
            raise self.error(row, f"the {name} is {codes[row]:g}, but must be 0 to {last}.")

    def error(self, row: int, cause: str) -> FileError:
        return file_error(self._path, cause, _numbered_lines(self._lines)[row + 1][0])


def read_rows(path: Path, widths: Collection[int], miscount: int = 0) -> Rows:
    """Read a row count and then that many rows, give or take `miscount`.

    All rows must have the same number of columns, which is one of `widths`.
    """
    text = read_text(path)
    if max(text.count("\n"), text.count("\r")) > 2 * MAX_POINTS:
        raise file_error(path, f"it has more lines than the limit of {MAX_POINTS:,} points.")
    lines = text.split("\n" if "\n" in text else "\r")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    heading = lines[first].strip()
    count = _ROW_COUNT.fullmatch(heading[:_MAX_LINE_CHARS])
    if count is None:
        raise file_error(path, f"expected the row count, found {quoted(heading)}.", first + 1)
    stated = int(count[1])
    check_point_count(path, stated, first + 1)

    body = lines[first + 1 :]
    if not any(map(str.strip, body)):
        raise file_error(path, "there are no rows below the count.", first + 1)
    values = None
    if max(map(len, body)) <= _MAX_LINE_CHARS:
        with suppress(ValueError):
            values = np.loadtxt(body, ndmin=2, comments=None)
    if values is None or values.shape[1] not in widths or not np.isfinite(values).all():
        raise _first_error(path, lines, widths)
    if abs(len(values) - stated) > miscount:
        cause = f"it promises {stated:,} rows but has {len(values):,}"
        cut = "; the file may be cut short." if len(values) < stated else "."
        raise file_error(path, cause + cut, first + 1)
    return Rows(path, values.T, lines)


def first_row_width(head: bytes) -> int:
    """The number of columns in the row after a file's count line, or 0 for any other layout."""
    opening = _COUNT_AND_FIRST_ROW.match(head)
    return len(opening[1].split()) if opening else 0


def _numbered_lines(lines: list[str]) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def _first_error(path: Path, lines: list[str], widths: Collection[int]) -> FileError:
    for number, line in _numbered_lines(lines)[1:]:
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
