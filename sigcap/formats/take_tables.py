"""A CSV table whose columns say whose take each row belongs to. It may hold many takes."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import ne
from pathlib import Path

import numpy as np

from sigcap.arrays import Ints
from sigcap.formats import plain_csv
from sigcap.formats.label_columns import LABEL_COLUMNS, StatedLabel, role_in, stated_labels
from sigcap.formats.parsing import FileError, check_point_count, file_error
from sigcap.formats.points import FilePoints
from sigcap.formats.tables import CsvTable, columns_in, read_table
from sigcap.formats.thousands import without_thousands_marks

MAX_TAKES = 200_000
_MIN_POINTS_A_TAKE = 3  # A column that changes more often numbers the points, as `sample` may.
_TAKE_COLUMNS = (
    *(
        word + ending
        for word in ("take", "signature", "sig", "sign", "trial", "attempt", "repetition", "rep")
        for ending in ("", "_id", "_no", "_number", "_index")
    ),
    *("recording", "recording_id", "instance", "file", "filename", "sample", "sample_id"),
    *("id", "name"),
)
_KEY_COLUMNS = LABEL_COLUMNS | dict.fromkeys(_TAKE_COLUMNS, ())


@dataclass(frozen=True, slots=True)
class TakeRows:
    """The points of one take in a table of several, or why they cannot be read."""

    name: str  # Its cells in the columns that tell the takes apart.
    points: FilePoints | FileError
    digest: bytes  # Of its points' text, by which it is known in any other table.


@dataclass(frozen=True, slots=True)
class TableTake:
    label: StatedLabel
    rows: TakeRows | None  # None for a file's only take, which is read like any other file.
    told_by: tuple[str, ...] = ()  # The columns in which the table's takes differ.


def has_take_columns(path: Path) -> bool:
    return path.is_file() and bool(columns_in(path, plain_csv.POSITION_COLUMNS, _KEY_COLUMNS))


def read_takes(path: Path) -> list[TableTake]:
    """The takes in the order of their first rows. Rows with the same labels are one take."""
    table = read_table(path, plain_csv.REQUIRED_COLUMNS, plain_csv.OPTIONAL_COLUMNS | _KEY_COLUMNS)
    table = without_thousands_marks(table, plain_csv.QUANTITIES)
    point_columns = [name for name in table.cells if name not in _KEY_COLUMNS]
    keys = [
        name for name in table.cells if name in _KEY_COLUMNS and _tells_takes_apart(table, name)
    ]
    rows_by_key = _group(table, keys)
    first_rows = [rows[0] for rows in rows_by_key.values()]
    labels = stated_labels(_select(table, keys, first_rows))
    if len(labels) == 1:
        return [TableTake(labels[0], None)]
    columns = zip(keys, zip(*rows_by_key, strict=True), strict=True)
    told_by = tuple(name for name, cells in columns if len(set(cells)) > 1)
    takes = []
    for (key, rows), label in zip(rows_by_key.items(), labels, strict=True):
        own = _select(table, point_columns, rows)
        content = "\n".join(",".join(own.texts(name)) for name in sorted(own.cells)).encode()
        name, digest = "-".join(filter(None, key)), hashlib.sha256(content).hexdigest().encode()
        takes.append(TableTake(label, TakeRows(name, _points(own), digest), told_by))
    return takes


def _tells_takes_apart(table: CsvTable, name: str) -> bool:
    cells = table.cells[name]
    if name in ("type", "category"):  # Often the kind of pen event.
        return any(role_in(cell.strip()) for cell in set(cells))
    changes = sum(map(ne, cells, cells[1:]))
    return name not in ("sample", "sample_id", "id") or changes * _MIN_POINTS_A_TAKE < len(cells)


def _group(table: CsvTable, keys: list[str]) -> dict[tuple[str, ...], list[int]]:
    """The rows of each take. A row with no labels at all continues the take above it."""
    if not keys:
        return {(): list(range(len(table)))}
    rows_by_key = defaultdict[tuple[str, ...], list[int]](list)
    key = ("",) * len(keys)
    for row, cells in enumerate(zip(*map(table.texts, keys), strict=True)):
        key = cells if any(cells) else key
        rows_by_key[key].append(row)
        if len(rows_by_key) > MAX_TAKES:
            raise table.error(row, f"it has more takes than the limit of {MAX_TAKES:,}.")
    return rows_by_key


def _select(table: CsvTable, names: Sequence[str], rows: list[int]) -> CsvTable:
    cells = {name: list(map(table.cells[name].__getitem__, rows)) for name in names}
    return CsvTable(table.path, cells, table.units, [table.lines[row] for row in rows])


def _points(table: CsvTable) -> FilePoints | FileError:
    try:
        if len(table) == 1:
            raise table.error(0, "no other row has these labels, so one of them may be mistyped.")
        check_point_count(table.path, len(table), table.lines[0])
        points = plain_csv.points_in(table)
    except FileError as error:
        return FileError(str(error))  # Without the traceback, which holds the whole table.
    return replace(points, error=partial(_error_in_row, table.path, np.array(table.lines)))


def _error_in_row(path: Path, lines: Ints, row: int, cause: str) -> FileError:
    return file_error(path, cause, int(lines[row]))
