"""What every reader shares: the limits on a file, and errors that say where the fault is."""

import math
import os
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.sampling.clock import unwrap
from sigcap.signature import MAX_DURATION_S

MAX_BYTES = 20_000_000
MAX_POINTS = 250_000


class FileError(SigcapError):
    """A fault in a file, with a message that already names it."""


def file_error(path: Path, cause: str, line: int | None = None) -> FileError:
    return FileError(f"{path}{f', line {line}' if line else ''}: {cause}")


def quoted(text: str) -> str:
    """Enough of a file's text to find it by, safe to print."""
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


def check_clock(t: Floats, error: Callable[[int, str], FileError]) -> Floats:
    """Seconds from the first row, or the `error` of the row at which the clock leaps."""
    t = unwrap(t)
    beyond = np.abs(t) > MAX_DURATION_S
    if beyond.any():
        row = int(beyond.argmax())
        cause = f"the clock is {t[row]:.6g} s from its start, and the limit is {MAX_DURATION_S} s."
        raise error(row, cause)
    return t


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
