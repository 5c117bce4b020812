"""A CSV table whose columns say whose take each row belongs to. It may hold many takes."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import ne
from pathlib import Path

import numpy as np

from sigcap.arrays import Ints
from sigcap.formats import plain_csv
from sigcap.formats.label_columns import (
    LABEL_COLUMNS,
    StatedLabel,
    role_column,
    role_in,
    stated_labels,
)
from sigcap.formats.parsing import FileError, check_point_count, file_error
from sigcap.formats.points import FilePoints
from sigcap.formats.tables import CsvTable, find_header, first_lines, read_table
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
_MIN_PEOPLE = 3  # A column of two values is more often a condition.
_NOT_PEOPLE = re.compile(r"date|day|time|device|tablet|pen|hand|task|cond", re.IGNORECASE)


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
    lines = first_lines(path) if path.is_file() else []
    if (header := find_header(lines, plain_csv.POSITION_COLUMNS)) is None:
        return False
    # Two rows, since the first may hold units.
    cells = (cell for line in lines[header.line :][:2] for cell in header.split(line))
    words = (cell for cell in map(str.strip, cells) if cell[:1].isalpha())
    return bool(header.columns(_KEY_COLUMNS)) or any(map(role_in, words))


def read_takes(path: Path) -> list[TableTake]:
    """The takes in the order of their first rows. Rows with the same labels are one take."""
    table = read_table(path, plain_csv.REQUIRED_COLUMNS, plain_csv.OPTIONAL_COLUMNS | _KEY_COLUMNS)
    table = without_thousands_marks(table, plain_csv.QUANTITIES)
    others = [name for name in table.cells if name in _KEY_COLUMNS or name in table.unlisted]
    point_columns = [name for name in table.cells if name not in others]
    role = role_column(replace(table, cells={name: table.cells[name] for name in others}))
    keys = [
        name
        for name in others
        if name == role or (name in _KEY_COLUMNS and _tells_takes_apart(table, name))
    ]
    rows_by_key = _group(table, keys)
    first_rows = [rows[0] for rows in rows_by_key.values()]
    labels = stated_labels(_select(table, keys, first_rows))
    if len(labels) == 1:
        return [TableTake(labels[0], None)]
    if labels[0].writer is None:
        for name in table.unlisted:
            _require_not_people(table, name, list(rows_by_key.values()), labels)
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


def _require_not_people(
    table: CsvTable, name: str, takes: list[list[int]], labels: list[StatedLabel]
) -> None:
    """Refuse a column that sorts the takes into groups, as people's names do, and is no label."""
    cells = table.cells[name]
    if _NOT_PEOPLE.search(name) or (groups := len(set(cells))) < _MIN_PEOPLE:
        return
    # People may number their takes alike, so that one key has several runs of rows.
    runs = [
        (label, cells[row], row)
        for rows, label in zip(takes, labels, strict=True)
        for row, above in zip(rows, [-2, *rows], strict=False)
        if row != above + 1
    ]
    changes = set(np.flatnonzero(list(map(ne, cells, cells[1:]))) + 1)
    is_steady = changes <= {row for *_, row in runs}
    follows_labels = len({run[:2] for run in runs}) == len(set(labels))
    if is_steady and 2 * groups <= len(runs) and not follows_labels:
        raise file_error(
            table.path,
            f"no column names the signer, but {name} could; rename it to `signer`, or add a "
            "`signer` column if it holds something else.",
        )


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
