"""Columns of text laid out for a terminal of any width, with nothing cut off."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby

import rich.box
import rich.console
import rich.table
from rich.cells import cell_len
from rich.text import Text  # Unlike a str, a Text is not searched for markup or emoji codes.

_COLUMN_GAP = 2  # In characters: one of padding, and a blank border.
# In Rich's notation for borders: nothing but a rule under the headings, in ASCII for any console.
_BORDERS = "    \n    \n -- \n    \n    \n    \n    \n    \n"


class TextColumn:
    """It is `wide` with nothing wrapped, `snug` if the heading wraps, and `narrow` if all does."""

    def __init__(self, heading: str, cells: Sequence[str], *, is_number: bool) -> None:
        self.heading, self.cells, self.is_number = heading, cells, is_number
        unbreakable = cells if is_number else " ".join(cells).split()
        self.narrow = max(map(cell_len, {*heading.split(), *unbreakable, " "}))
        self.snug = max(self.narrow, *map(cell_len, set(cells)))
        self.wide = max(self.snug, cell_len(heading))


def text_grid(columns: Sequence[TextColumn], width: int | None) -> str:
    """The headings and rows. Without a `width`, each row stays on one line."""
    return "\n\n".join(_laid_out(part, _widths(part, width)) for part in _parts(columns, width))


def _parts(columns: Sequence[TextColumn], width: int | None) -> Iterator[Sequence[TextColumn]]:
    """The columns in groups that fit. Each begins with the columns that say which row is which."""
    if width is None or _span([column.narrow for column in columns]) <= width:
        yield columns
        return
    first_text = next((n for n, column in enumerate(columns) if not column.is_number), 0)
    labels = next((n for n in range(first_text + 1, len(columns)) if columns[n].is_number), 1)
    part = list(columns[: labels + 1])
    for column in columns[labels + 1 :]:
        if _span([each.snug for each in (*part, column)]) > width:
            yield part
            part = list(columns[:labels])
        part.append(column)
    yield part


def _widths(columns: Sequence[TextColumn], width: int | None) -> list[int]:
    """Narrow the columns towards `width`. Headings wrap first, and the rows' labels last."""
    widths = [column.wide for column in columns]
    snug, narrow = [column.snug for column in columns], [column.narrow for column in columns]
    for floors in (snug, snug[:1] + narrow[1:], narrow):
        while width is not None and _span(widths) > width and widths != floors:
            spare = [room - floor for room, floor in zip(widths, floors, strict=True)]
            widths[spare.index(max(spare))] -= 1
    return widths


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + _COLUMN_GAP * (len(widths) - 1)


def _laid_out(columns: Sequence[TextColumn], widths: Sequence[int]) -> str:
    grid = rich.table.Table(
        box=rich.box.Box(_BORDERS, ascii=True),
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
    )
    for column, room in zip(columns, widths, strict=True):
        grid.add_column(
            Text(column.heading),
            justify="right" if column.is_number else "left",
            overflow="fold",
            width=room,
        )

    def fits(row: Sequence[str]) -> bool:
        return all(cell_len(cell) <= room for cell, room in zip(row, widths, strict=True))

    # Rich's time goes by the cell, so a run of rows that need no wrapping is given as one row.
    for unwrapped, run in groupby(zip(*(column.cells for column in columns), strict=True), fits):
        for cells in [map("\n".join, zip(*run, strict=True))] if unwrapped else run:
            grid.add_row(*map(Text, cells))
    file = io.StringIO()
    rich.console.Console(
        file=file,
        width=_span(widths) + _COLUMN_GAP,  # Enough that Rich narrows nothing itself.
        height=1,
        color_system=None,
        legacy_windows=False,
        force_jupyter=False,
    ).print(grid)
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())
