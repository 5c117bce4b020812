"""The one model of a table, and its forms: text for a terminal, cells for HTML, and CSV."""

import sys
import textwrap
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from sigcap.analysis.text_grid import TextColumn, text_grid
from sigcap.formats.tables import write_csv

# A column's layout is a format specification, such as ".2f", or one of these.
TEXT = ""  # Aligned left. Every other layout is aligned right.
COUNT = ",d"
PERCENT = "percent"  # A fraction.
INTERVAL = "interval"  # A pair of fractions.
RANGE = "range"  # A pair of numbers.
FORMATTED = "s"  # Numbers that are text already.
_PAIRS = INTERVAL, RANGE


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
    def meanings(self) -> dict[str, str]:
        """Of the headings that need explaining. A table without rows has none."""
        explained = (heading for heading in self.columns if self.rows and heading in self.terms)
        return {heading: self.terms[heading].meaning for heading in explained}

    @property
    def legend(self) -> list[str]:
        return [f"{heading}: {meaning}." for heading, meaning in self.meanings.items()]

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
        cut: columns that still do not fit follow below. Lines of the legend that have been `said`
        already are left out.
        """

        def wrapped(text: str, indent: str = "") -> list[str]:
            return textwrap.wrap(
                _printable(text, encoding),
                width or sys.maxsize,
                initial_indent=indent,
                subsequent_indent=2 * indent,
                break_long_words=False,
                break_on_hyphens=False,
            )

        lines = wrapped(self.title)
        if not self.rows:
            return "\n".join(lines + wrapped(self.if_empty))
        texts = (
            [_printable(text, encoding) for text, _ in self.cells(row, "-")] for row in self.rows
        )
        columns = [
            TextColumn(_printable(heading, encoding), cells, is_number=layout != TEXT)
            for heading, cells, layout in zip(
                self.headings, zip(*texts, strict=True), self.columns.values(), strict=True
            )
        ]
        lines.append(text_grid(columns, width))
        for line in self.legend:
            lines += [] if line in said else wrapped(line, "  ")
        return "\n".join(lines + wrapped(self.note))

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
