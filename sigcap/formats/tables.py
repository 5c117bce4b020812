"""CSV tables: read with any delimiter and decimal mark, and written safely for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain, islice, starmap
from pathlib import Path
from unicodedata import normalize

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.files import owner_only
from sigcap.formats.parsing import FileError, as_numbers, decoded, file_error, quoted, read_bytes
from sigcap.words import counted

Names = Mapping[str, Sequence[str]]
"""Each column's name, with the other headings accepted for it."""
UNLISTED = "*"
"""Among optional names, asks also for any other column that may hold labels."""
_HashableNames = tuple[tuple[str, tuple[str, ...]], ...]

_DELIMITERS = ",;\t| "
_MAX_BYTES, _MAX_ROWS = 500_000_000, 5_000_000
_MAX_HEADER_LINE = 50  # Titles and notes may come before the header.
_MAX_LINE_CHARS = 100_000
_HEAD_CHARS = 4096
_MAX_FAST_PATH_CHARS = 2_000_000
_HEADING_WITH_UNIT = re.compile(r"(.+?)(?:\s*[(\[](.*)[)\]]|[ _/](s|ms|us|ns|mm|cm|in|px|deg|rad))")
_CAPTION = re.compile(r"[#\s]*(columns|fields|format|header)\s*:\s*|#*", re.IGNORECASE)
_UNIT = re.compile(r"[(\[](.*)[)\]]|([mun\u03bc]?s|[mcu\u03bc]m|in|px|deg|rad|%|-?)")
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
THOUSANDS_BY_MARK = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_NUMBER = re.compile(r"\s*[+-]?[\d.,]+([eE][+-]?\d+)?\s*")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_PLAIN_NUMERALS = str.maketrans("−", "-", " '’")


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    delimiter: str
    cells: list[str]

    def columns(self, names: Names) -> set[str]:
        return set(_column_indices(self.cells, names))

    def split(self, line: str) -> list[str]:
        """The cells in one of the lines below."""
        return next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True), [])


@dataclass(frozen=True)
class CsvTable:
    """The wanted columns of a file. Rows count from 0; `lines` has each one's line number."""

    path: Path
    cells: Mapping[str, list[str]]
    units: dict[str, str]  # As in "t (ms)" or "x_mm"; empty where the heading gives none.
    lines: Sequence[int]
    delimiter: str = ","
    parsed: Mapping[str, Floats] = field(default_factory=dict)  # If all cells are plain numbers.
    unlisted: tuple[str, ...] = ()  # The columns that UNLISTED gave, named by quoted heading.

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def __len__(self) -> int:
        return len(self.lines)

    def error(self, row: int, cause: str) -> FileError:
        return file_error(self.path, cause, self.lines[row])

    def unclear_grouping(self, name: str, row: int) -> FileError:
        return self.error(
            row,
            f"the {name} {quoted(self.cell(name, row))} could be thousands or a fraction; "
            "save the numbers with no thousands separator, and any fractions with four decimals.",
        )

    def cell(self, name: str, row: int) -> str:
        cells = self.cells
        text = cells.one(name, row) if isinstance(cells, _UnsplitCells) else cells[name][row]
        return text.strip()

    def texts(self, name: str) -> list[str]:
        """A column, less padding and the apostrophe that `write_csv` puts before a formula."""
        cells = map(str.strip, self.cells[name])
        return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]

    def numbers(self, name: str, empty: float | None = None) -> Floats:
        """A column of finite numbers, written with a decimal point or a decimal comma.

        An empty cell is an error unless `empty` says what it stands for.
        """
        if name in self.parsed:
            return self.parsed[name]
        cells = self.cells[name]
        if self._decimal_mark == ".":
            with suppress(ValueError):
                values = np.array(cells, float)
                if np.isfinite(values).all():
                    return values
        has_fractions = self._decimal_mark in "".join(cells)
        return np.array(
            [
                self._number(name, row, has_fractions) if cell.strip() or empty is None else empty
                for row, cell in enumerate(cells)
            ]
        )

    def flags(self, name: str) -> Bools:
        """A column of 1 and 0, true and false, or yes and no."""
        if name in self.parsed and (self.parsed[name] == (flags := self.parsed[name] > 0)).all():
            return flags
        meanings = {}
        for cell in dict.fromkeys(self.cells[name]):
            word = re.sub(r"[.,]0+$", "", cell.strip().lower())
            if word not in _FLAGS:
                cause = f"the {name} {quoted(cell)} must be 1 or 0, true or false, or yes or no."
                raise self.error(self.cells[name].index(cell), cause)
            meanings[cell] = _FLAGS[word]
        return np.array([meanings[cell] for cell in self.cells[name]])

    @cached_property
    def _decimal_mark(self) -> str:
        """A comma if some number can be read no other way, as 0,5 can and 1,500 cannot."""
        listed = (self.cells[name] for name in self.cells if name not in self.unlisted)
        columns = (cells for cells in listed if "," in "".join(cells))
        for cell in map(str.strip, chain.from_iterable(columns)):
            is_number = re.fullmatch(r"[+−-]?[\d.\s'’]*,\d+([eE][+-]?\d+)?", cell)
            if is_number and not THOUSANDS_BY_MARK[","].fullmatch(cell):
                return ","
        return "."

    def _number(self, name: str, row: int, has_fractions: bool) -> float:
        cell = self.cell(name, row)
        whole, mark, fraction = (
            normalize("NFKC", cell).translate(_PLAIN_NUMERALS).partition(self._decimal_mark)
        )
        grouping = "." if self._decimal_mark == "," else ","
        if THOUSANDS_BY_MARK[grouping].fullmatch(whole):
            if whole.count(grouping) == 1 and not has_fractions:
                raise self.unclear_grouping(name, row)
            whole = whole.replace(grouping, "")
        try:
            value = float(f"{whole}.{fraction}" if mark else whole)
        except ValueError:
            value = np.nan
        if not np.isfinite(value):
            cause = f"{quoted(cell)} is not a number" if cell else "is missing"
            raise self.error(row, f"the {name} {cause}.")
        return value


class _UnsplitCells(Mapping[str, list[str]]):
    """The cells of a table of plain numbers. Few are wanted as text, so it is split on demand."""

    def __init__(self, rows: list[str], delimiter: str, indices: dict[str, int]) -> None:
        self._rows, self._delimiter, self._indices = rows, delimiter, indices

    def __getitem__(self, name: str) -> list[str]:
        return self._columns[self._indices[name]]

    def one(self, name: str, row: int) -> str:
        return self._rows[row].split(self._delimiter)[self._indices[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._indices

    def __iter__(self) -> Iterator[str]:
        return iter(self._indices)

    def __len__(self) -> int:
        return len(self._indices)

    @cached_property
    def _columns(self) -> list[list[str]]:
        rows = (row.split(self._delimiter) for row in self._rows)
        return list(map(list, zip(*rows, strict=True)))


def read_table(path: Path, required: Names, optional: Names | None = None) -> CsvTable:
    """Read the named columns, whatever the delimiter, the case and the lines above the header."""
    return parse_table(path, read_bytes(path, _MAX_BYTES), required, optional or {}, _MAX_ROWS)


def parse_table(
    path: Path, content: bytes, required: Names, optional: Names, max_rows: int
) -> CsvTable:
    """As `read_table`, for a file that has been read."""
    text = decoded(path, content)
    header = find_header(_lines(path, content), required)
    if header is None:
        raise _header_error(path, content, required)
    indices = {}
    for name, found in _column_indices(header.cells, {**required, **optional}).items():
        if len(found) > 1:
            headings = " and ".join(quoted(header.cells[index]) for index in found[:2])
            raise file_error(path, f"{headings} could both be the {name}; rename one.", header.line)
        indices[name] = found[0]
    unlisted = _unlisted(path, content, header, indices) if UNLISTED in optional else {}
    indices |= unlisted

    units = {name: _split_unit(header.cells[index])[1] for name, index in indices.items()}
    table = _table_of_numbers(path, text, header, indices, units) or _table_of_text(
        path, islice(_rows(path, content, header), max_rows + 1), header.delimiter, indices, units
    )
    if len(table) > max_rows:
        raise table.error(-1, f"it has more rows than the limit of {max_rows:,}.")
    if not table:
        raise file_error(path, "there are no rows below the header.", header.line)
    return replace(table, unlisted=tuple(unlisted)) if unlisted else table


def find_header(lines: Iterable[str], required: Names) -> Header | None:
    """The first line that names every required column, unless it is a title above another."""
    names = _hashable(required)
    first = latest = None
    for number, line in enumerate(islice(lines, _MAX_HEADER_LINE), 1):
        if latest and (not line.strip() or line.startswith("#")):
            continue
        if latest and _is_row_under(latest, line, names):
            return latest
        latest = _header_in(number, line, names)
        if latest and len(names) == 1:  # A later line with that one word may well be a row.
            return latest
        first = first or latest
    return first


def columns_in(path: Path, required: Names, optional: Names) -> set[str] | None:
    """Which optional columns a file's header has, or None if no header near its top fits."""
    header = find_header(first_lines(path), required)
    return None if header is None else header.columns(optional)


def first_lines(path: Path) -> list[str]:
    """The top of a file, or nothing if it cannot be read."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(_HEAD_CHARS).splitlines()
    except OSError:
        return []


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table that only its owner can read and in which no text runs as a formula.

    None is an empty cell. The byte-order mark tells Excel that the text is UTF-8.
    """
    with open(path, "w", encoding="utf-8-sig", newline="", opener=owner_only) as file:
        csv.writer(file).writerows(map(_escape_formula, row) for row in chain([header], rows))


@lru_cache(32)  # A data set's files all have the same header.
def _header_in(number: int, line: str, required: _HashableNames) -> Header | None:
    for header in _possible_headers(number, line):
        if len(_cached_indices(tuple(header.cells), required)) == len(required):
            return header
    return None


def _is_row_under(header: Header, line: str, required: _HashableNames) -> bool:
    if line[0].isdigit() and line.count(header.delimiter) == len(header.cells) - 1:
        return True  # As nearly always, and quick to see.
    cells = header.split(line)
    wanted = _cached_indices(tuple(header.cells), required).values()
    is_full = all(index < len(cells) and cells[index].strip() for index, *_ in wanted)
    fits = is_full or len(cells) == len(header.cells)
    return fits and len(_cached_indices(tuple(cells), required)) < len(required)


def _possible_headers(number: int, line: str) -> Iterator[Header]:
    headings = _CAPTION.sub("", line, count=1)
    for delimiter in _DELIMITERS:
        reader = csv.reader([headings], delimiter=delimiter, skipinitialspace=True)
        cells = next(reader, [])
        yield Header(number, delimiter, _with_units_joined(cells) if delimiter == " " else cells)


def _with_units_joined(words: list[str]) -> list[str]:
    """Headings from words: what is in brackets belongs to the word before it."""
    headings: list[str] = []
    is_open = False
    for word in words:
        if headings and (is_open or word.startswith(("(", "["))):
            headings[-1] += f" {word}"
        else:
            headings.append(word)
        is_open = (is_open or "(" in word or "[" in word) and not word.endswith((")", "]"))
    return headings


def _header_error(path: Path, content: bytes, required: Names) -> FileError:
    """Quotes the line that comes nearest to a header, and says what it lacks."""
    numbered = enumerate(islice(_lines(path, content), _MAX_HEADER_LINE), 1)
    nearest = max(
        chain.from_iterable(starmap(_possible_headers, numbered)),
        key=lambda header: (len(_column_indices(header.cells, required)), len(header.cells) > 1),
        default=Header(1, ",", []),
    )
    missing = [name for name in required if name not in _column_indices(nearest.cells, required)]
    return file_error(
        path,
        f"no header names the columns {', '.join(required)} in the first {_MAX_HEADER_LINE} lines. "
        f"Line {nearest.line} has {', '.join(map(quoted, nearest.cells[:12])) or 'nothing'}, and "
        f"lacks {' and '.join(missing)}; add a header, or rename its columns.",
    )


def _escape_formula(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _lines(path: Path, content: bytes) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
    for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_CHARS), ""), 1):
        if len(line) == _MAX_LINE_CHARS:
            raise file_error(path, f"a line must be under {_MAX_LINE_CHARS:,} characters.", number)
        yield line


def _unlisted(path: Path, content: bytes, header: Header, listed: dict[str, int]) -> dict[str, int]:
    """The other columns, less those that begin as measurements do: with numbers that change."""
    first_rows = [row for _, row in islice(_rows(path, content, header), 3)]
    return {
        quoted(heading.strip()): index
        for index, (heading, *cells) in enumerate(zip(header.cells, *first_rows, strict=False))
        if index not in listed.values()
        and not (len(set(cells)) > 1 and all(map(_NUMBER.fullmatch, cells)))
    }


def _table_of_numbers(
    path: Path, text: str, header: Header, indices: dict[str, int], units: dict[str, str]
) -> CsvTable | None:
    """The fast path, for a small table of full rows of plain numbers. None for any other."""
    if len(text) > _MAX_FAST_PATH_CHARS or header.line > 1:
        return None
    rows = text.partition("\n")[2].rstrip()
    if "\r" in rows:  # Much quicker than replacing nothing.
        rows = rows.replace("\r\n", "\n")
    lines = rows.split("\n")
    values = as_numbers(rows, lines, header.delimiter) if rows else None
    if values is None or values.shape != (len(lines), len(header.cells)):
        return None
    cells = _UnsplitCells(lines, header.delimiter, indices)
    parsed = {name: values[:, index] for name, index in indices.items()}
    return CsvTable(path, cells, units, range(2, 2 + len(values)), header.delimiter, parsed)


def _table_of_text(
    path: Path,
    rows: Iterable[tuple[int, list[str]]],
    delimiter: str,
    indices: dict[str, int],
    units: dict[str, str],
) -> CsvTable:
    lines: list[int] = []
    cells: dict[str, list[str]] = {name: [] for name in indices}
    wanted = [(cells[name], index) for name, index in indices.items()]
    for line, row in rows:
        if not lines and (stated := _units_in(row)):
            units = {name: stated[index] or units[name] for name, index in indices.items()}
            continue
        lines.append(line)
        for column, index in wanted:
            column.append(row[index])
    return CsvTable(path, cells, units, lines, delimiter)


def _units_in(row: list[str]) -> list[str] | None:
    """Each column's unit, if the row holds nothing else, as one under a header may."""
    found = [_UNIT.fullmatch(normalize("NFKC", cell).strip().lower()) for cell in row]
    stated = [(unit[1] or unit[2] or "").strip("- ") for unit in found if unit]
    return stated if all(found) else None


def _rows(path: Path, content: bytes, header: Header) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold data, each as wide as the header, with their line numbers."""
    lines = islice(_lines(path, content), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    width = len(header.cells)
    try:
        for row in reader:
            if not (row and row[0].strip()) and not "".join(row).strip():
                continue
            if row == header.cells or (len(row) < width and row[0].startswith("#")):
                continue
            line = header.line + reader.line_num
            if len(row) != width:
                if "".join(row[width:]).strip():
                    cause = f"it has {counted(len(row), 'cell')}, but the header has {width}."
                    raise file_error(path, cause, line)
                row += [""] * (width - len(row))
            yield line, row
    except csv.Error as error:
        raise file_error(
            path, f"a quote is never closed ({error}).", header.line + reader.line_num
        ) from error


def _column_indices(headings: Sequence[str], names: Names) -> dict[str, list[int]]:
    """The headings that match each name, by index. Aliases count only if the name is absent."""
    return _cached_indices(tuple(headings), _hashable(names))


def _hashable(names: Names) -> _HashableNames:
    return tuple(zip(names, map(tuple, names.values()), strict=True))


@lru_cache(32)
def _cached_indices(headings: tuple[str, ...], names: _HashableNames) -> dict[str, list[int]]:
    keys = [_heading_key(_split_unit(heading)[0]) for heading in headings]
    indices = {}
    for name, others in names:
        own = _heading_key(name)
        spellings = [own] if own in keys else list(map(_heading_key, others))
        if found := [index for index, key in enumerate(keys) if key in spellings]:
            indices[name] = found
    return indices


@lru_cache(256)
def _split_unit(heading: str) -> tuple[str, str]:
    heading = " ".join(normalize("NFKC", heading).lower().split())
    match = _HEADING_WITH_UNIT.fullmatch(heading[:100])
    return (match[1], (match[2] or match[3] or "").strip()) if match else (heading, "")


@lru_cache(1024)
def _heading_key(heading: str) -> str:
    return re.sub(r"[\s_.\-]", "", heading.lower())
