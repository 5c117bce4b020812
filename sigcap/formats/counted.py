"""The text layout of four formats: a line with the row count, then rows of numbers."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigcap.arrays import Floats
from sigcap.formats.files import (
    MAX_POINTS,
    FileError,
    check_clock,
    check_point_count,
    file_error,
    quoted,
    read_text,
)

_MAX_LINE = 1000
_COUNT = re.compile(r"(?:\S+\s+|[^-+.\d].*\s)?(\d{1,18})")  # After a label, but not a row.
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:\S+ +)?\d+[ \t]*[\r\n]\s*([-+.\deE \t]+)[\r\n]")


@dataclass(frozen=True, slots=True)
class Rows:
    _path: Path
    columns: Floats
    _lines: list[str]

    def require_codes(self, name: str, codes: Floats, last: int) -> None:
        if (unknown := (codes < 0) | (codes > last)).any():
            row = int(unknown.argmax())
            raise self._error(row, f"the {name} is {codes[row]:g}, but must be 0 to {last}.")

    def seconds(self, clock: Floats, per_tick: float) -> Floats:
        return check_clock(clock * per_tick, self._error)

    def _error(self, row: int, cause: str) -> FileError:
        return file_error(self._path, cause, _numbered(self._lines)[row + 1][0])


def read_rows(path: Path, widths: Collection[int], miscount: int = 0) -> Rows:
    """Rows of one of the `widths`, as many as the first line says, give or take `miscount`."""
    text = read_text(path)
    if max(text.count("\n"), text.count("\r")) > 2 * MAX_POINTS:
        raise file_error(path, f"it has more lines than the limit of {MAX_POINTS:,} points.")
    lines = text.split("\n" if "\n" in text else "\r")
    first = next((index for index, line in enumerate(lines) if line.strip()), 0)
    heading = lines[first].strip()
    count = _COUNT.fullmatch(heading[:_MAX_LINE])
    if count is None:
        raise file_error(path, f"expected the row count, found {quoted(heading)}.", first + 1)
    promised = int(count[1])
    check_point_count(path, promised, first + 1)

    body = lines[first + 1 :]
    if not any(map(str.strip, body)):
        raise file_error(path, "there are no rows below the count.", first + 1)
    values = None
    if max(map(len, body)) <= _MAX_LINE:
        with suppress(ValueError):
            values = np.loadtxt(body, ndmin=2, comments=None)
    if values is None or values.shape[1] not in widths or not np.isfinite(values).all():
        raise _first_fault(path, lines, widths)
    if abs(len(values) - promised) > miscount:
        cause = f"it promises {promised:,} rows but has {len(values):,}"
        cut = "; the file may be cut short." if len(values) < promised else "."
        raise file_error(path, cause + cut, first + 1)
    return Rows(path, values.T, lines)


def opening_width(head: bytes) -> int:
    """The number of columns in a file that opens like this, or 0 if it has another layout."""
    opening = _OPENING.match(head)
    return len(opening[1].split()) if opening else 0


def _numbered(lines: list[str]) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]


def _first_fault(path: Path, lines: list[str], widths: Collection[int]) -> FileError:
    for number, line in _numbered(lines)[1:]:
        if len(line) > _MAX_LINE:
            return file_error(path, f"a row may have {_MAX_LINE} characters at most.", number)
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
