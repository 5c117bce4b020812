"""Telling 1130, as a spreadsheet groups it (`1.130` or `1,130`), from a fraction.

One cell cannot say which it is, but its column can: a program that writes `998` with no decimals
ends no fraction with a zero. Nor does any fraction have two marks.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from sigcap.formats.tables import THOUSANDS_BY_MARK, CsvTable
from sigcap.formats.units import MILLIMETRES, SECONDS, size_of

_BELOW_A_THOUSAND = re.compile(r"[+-]?[1-9]\d{0,2}")


def without_thousands_marks(table: CsvTable, quantities: Iterable[Sequence[str]]) -> CsvTable:
    """The table with its grouped whole numbers written plainly.

    Each of `quantities` names the columns that a device writes alike, such as x and y. Raises a
    FileError if some of them seem grouped, but nothing proves it.
    """
    present = [own for names in quantities if (own := [name for name in names if name in table])]
    if table.parsed and not _may_be_grouped(table, present):
        return table
    for mark, grouped in THOUSANDS_BY_MARK.items():
        marked = {
            name: [cell for cell in table.texts(name) if mark in cell]
            for name in chain.from_iterable(present)
            if mark in "".join(table.cells[name])
        }
        if not all(map(grouped.fullmatch, chain.from_iterable(marked.values()))):
            continue
        mixed = [
            name
            for names in present
            for name in names
            if name in marked and _has_plain_number(table, names)
        ]
        has_last_zero = any(cell.endswith("0") for name in mixed for cell in marked[name])
        if has_last_zero or any(cell.count(mark) > 1 for cell in chain(*marked.values())):
            plain = {name: [c.replace(mark, "") for c in table.cells[name]] for name in marked}
            return replace(table, cells={**table.cells, **plain}, parsed={})
        if unclear := mixed or [name for name in marked if _is_suspect(table, name)]:
            name = unclear[0]
            raise table.unclear_grouping(name, table.texts(name).index(marked[name][0]))
    return table


def _has_plain_number(table: CsvTable, names: Sequence[str]) -> bool:
    """Zero does not count, since programs write it bare for what they did not measure."""
    return any(_BELOW_A_THOUSAND.fullmatch(cell) for name in names for cell in table.texts(name))


def _is_suspect(table: CsvTable, name: str) -> bool:
    """Spreadsheets write semicolons where a point groups. But no pen moves 1000 mm or seconds."""
    unit = table.units[name]
    size = size_of(unit, MILLIMETRES) or size_of(unit, SECONDS) or 0
    return table.delimiter == ";" and size < 1 and unit not in ("pt", "deg", "rad")


def _may_be_grouped(table: CsvTable, quantities: list[list[str]]) -> bool:
    """Looks at a few cells of a parsed table, since splitting all its text takes long."""
    has_sign = False
    for names in quantities:
        whole = {name: table.parsed[name] == np.floor(table.parsed[name]) for name in names}
        fractions = [table.cell(name, int(w.argmin())) for name, w in whole.items() if not w.all()]
        if not all(map(THOUSANDS_BY_MARK["."].fullmatch, fractions)):
            return False
        if fractions:
            others = (table.cell(name, row) for name in names for row in whole[name].nonzero()[0])
            has_sign |= _is_suspect(table, names[0]) or any(
                map(_BELOW_A_THOUSAND.fullmatch, others)
            )
    return has_sign
