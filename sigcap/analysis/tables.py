"""The one model of a table, and its forms: text for a terminal, cells for HTML, and CSV."""

import io
import sys
import textwrap
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self

from sigcap.formats.tables import write_csv

# A column's layout is a format specification, such as ".2f", or one of these.
TEXT = ""  # Aligned left. Every other layout is aligned right.
COUNT = ",d"
PERCENT = "percent"  # A fraction.
INTERVAL = "interval"  # A pair of fractions.
RANGE = "range"  # A pair of numbers.
FORMATTED = "s"  # Numbers that are text already.
_PAIRS = INTERVAL, RANGE

_COLUMN_GAP = 2  # In characters: one of padding, and a blank border.
# In Rich's notation for borders: nothing but a rule under the headings, in ASCII for any console.
_BORDERS = "    \n    \n -- \n    \n    \n    \n    \n    \n"


class Term(NamedTuple):
    """What a heading stands for."""

    meaning: str
    unit: str = ""


@dataclass(frozen=True)
class Table:
    """Rows of raw values, with None for what is unknown.

    `columns` maps each heading to its layout. `name` names the CSV file and the HTML anchor.
    `note` goes under the rows, and `if_empty` in their place if there are none. `terms` gives the
    units and the legend, by heading, and may have more headings than the table.
    """

    name: str
    title: str
    columns: Mapping[str, str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    if_empty: str = "None."
    terms: Mapping[str, Term] = field(default_factory=dict)

    @property
    def headings(self) -> list[str]:
        """With their units. CSV has the bare headings, by which programs find the columns."""
        units = {heading: term.unit for heading, term in self.terms.items() if term.unit}
        return [f"{name} ({units[name]})" if name in units else name for name in self.columns]

    @property
    def legend(self) -> list[str]:
        """A line for each heading that needs explaining. A table without rows has none."""
        explained = (heading for heading in self.columns if self.rows and heading in self.terms)
        return [f"{heading}: {self.terms[heading].meaning}." for heading in explained]

    def with_column(self, heading: str, layout: str, values: Iterable[Any], *, after: str) -> Self:
        """A copy with one more column, to the right of the one headed `after`."""
        index = list(self.columns).index(after) + 1
        columns = list(self.columns.items())
        columns.insert(index, (heading, layout))
        pairs = zip(self.rows, values, strict=True)
        rows = [(*row[:index], value, *row[index:]) for row, value in pairs]
        return replace(self, columns=dict(columns), rows=rows)

    def cells(self, row: Sequence[Any], dash: str = "–") -> Iterator[tuple[str, bool]]:
        """Each cell's text, and whether it is a number."""
        for value, layout in zip(row, self.columns.values(), strict=True):
            yield _cell_text(value, layout, dash), layout != TEXT

    def as_text(
        self, width: int | None = None, encoding: str = "utf-8", said: Container[str] = ()
    ) -> str:
        """The title, rows, legend and note as plain text that `encoding` can hold.

        Headings and text wrap between words to fit `width`, if one is given. Nothing is ever
        cut, so a table that cannot be made that narrow stays wider. Lines of the legend that
        have been `said` already are left out.
        """
        lines = [_printable(self.title, encoding)] if self.title else []
        if not self.rows:
            return "\n".join([*lines, self.if_empty])
        lines += _grid(
            [_printable(heading, encoding) for heading in self.headings],
            [[_printable(text, encoding) for text, _ in self.cells(row, "-")] for row in self.rows],
            [layout != TEXT for layout in self.columns.values()],
            width,
        )
        remarks = [(line, "  ", "    ") for line in self.legend if line not in said]
        for remark, first, later in [*remarks, (self.note, "", "")]:
            lines += textwrap.wrap(
                _printable(remark, encoding),
                width or sys.maxsize,
                initial_indent=first,
                subsequent_indent=later,
                break_long_words=False,
            )
        return "\n".join(lines)

    def write_csv(self, folder: Path) -> Path:
        """Numbers are unrounded, shares are fractions, and a pair takes two columns."""
        header = []
        for heading, layout in self.columns.items():
            header += [f"{heading} from", f"{heading} to"] if layout in _PAIRS else [heading]
        path = folder / f"{self.name}.csv"
        write_csv(path, header, map(self._csv_row, self.rows))
        return path

    def _csv_row(self, row: Sequence[Any]) -> list[Any]:
        fields: list[Any] = []
        for value, layout in zip(row, self.columns.values(), strict=True):
            fields += (value or (None, None)) if layout in _PAIRS else (value,)
        return fields


def percent(share: float) -> str:
    return f"{100 * share:.1f}\N{NO-BREAK SPACE}%"


def _cell_text(value: Any, layout: str, dash: str) -> str:
    if value is None:
        return dash
    if layout == RANGE:
        return f"{value[0]:.2f}{dash}{value[1]:.2f}"
    if layout == INTERVAL:
        return f"{100 * value[0]:.1f}{dash}{percent(value[1])}"
    return percent(value) if layout == PERCENT else format(value, layout)


def _printable(text: str, encoding: str) -> str:
    """Control characters become spaces, and what `encoding` lacks is escaped."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _grid(
    headings: list[str], rows: list[list[str]], numeric: list[bool], width: int | None
) -> list[str]:
    """The lines of the headings and rows, laid out by Rich."""
    import rich.box
    import rich.cells
    import rich.console
    import rich.table
    from rich.text import Text  # Unlike a str, a Text is not searched for markup or emoji codes.

    widths = _column_widths(headings, rows, numeric, width)
    grid = rich.table.Table(
        box=rich.box.Box(_BORDERS, ascii=True),
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for heading, is_number, room in zip(headings, numeric, widths, strict=True):
        grid.add_column(
            Text(heading), justify="right" if is_number else "left", overflow="fold", width=room
        )

    def fits(row: list[str]) -> bool:
        return all(
            rich.cells.cell_len(cell) <= room for cell, room in zip(row, widths, strict=True)
        )

    # Rich's time goes by the cell, so a run of rows that need no wrapping is given as one row.
    for unwrapped, run in groupby(rows, fits):
        for cells in [map("\n".join, zip(*run, strict=True))] if unwrapped else run:
            grid.add_row(*map(Text, cells))
    file = io.StringIO()
    total = sum(widths) + _COLUMN_GAP * len(widths)  # Enough that Rich narrows nothing itself.
    rich.console.Console(
        file=file,
        width=total,
        height=1,
        color_system=None,
        legacy_windows=False,
        force_jupyter=False,
    ).print(grid)
    return [line.rstrip() for line in file.getvalue().splitlines()]


def _column_widths(
    headings: list[str], rows: list[list[str]], numeric: list[bool], width: int | None
) -> list[int]:
    """Narrow the columns towards `width`, but never below their longest word or number."""
    from rich.cells import cell_len

    widths, minimums = [], []
    for heading, cells, is_number in zip(headings, zip(*rows, strict=True), numeric, strict=True):
        unbreakable = cells if is_number else " ".join(cells).split()
        widths.append(max(map(cell_len, {heading, *cells, " "})))
        minimums.append(max(map(cell_len, {*heading.split(), *unbreakable, " "})))
    gaps = _COLUMN_GAP * (len(widths) - 1)
    if width is None or sum(minimums) + gaps > width:
        return widths
    while sum(widths) + gaps > width:
        roomiest = max(range(len(widths)), key=lambda index: widths[index] - minimums[index])
        widths[roomiest] -= 1
    return widths
