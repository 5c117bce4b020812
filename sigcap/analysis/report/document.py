"""The parts that a report is made of, and how they become HTML and CSV."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from sigcap.formats.tables import write_csv

# A column's layout is a format specification, or one of these.
TEXT, COUNT, PERCENT, INTERVAL = "", ",d", "percent", "interval"


@dataclass(frozen=True)
class Table:
    """`columns` gives each heading's layout. `lack` says why, if there are no rows."""

    name: str
    title: str
    columns: Mapping[str, str]
    rows: Sequence[Sequence[Any]]
    note: str = ""
    lack: str = "None."

    def cells(self, row: Sequence[Any]) -> Iterator[tuple[str, bool]]:
        """Each cell's text, and whether it is a number."""
        for value, layout in zip(row, self.columns.values(), strict=True):
            yield "–" if value is None else _text(value, layout), layout != TEXT

    def write(self, folder: Path) -> Path:
        """Numbers are unrounded, shares are fractions, and an interval takes two columns."""
        header = [
            heading + end
            for heading, layout in self.columns.items()
            for end in ((" from", " to") if layout == INTERVAL else ("",))
        ]
        rows = (
            [
                part
                for value, layout in zip(row, self.columns.values(), strict=True)
                for part in ((value or (None, None)) if layout == INTERVAL else (value,))
            ]
            for row in self.rows
        )
        write_csv(path := folder / f"{self.name}.csv", header, rows)
        return path


@dataclass(frozen=True)
class Figure:
    """`svg` is None where the corpus has nothing to draw, for the reason in `lack`."""

    title: str
    note: str
    svg: bytes | None
    lack: str = ""


@dataclass(frozen=True)
class Gallery:
    """Rows of captioned PNG pictures."""

    title: str
    rows: Mapping[str, Mapping[str, bytes]]


Block = str | Table | Figure | Gallery


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    headlines: Mapping[str, str]
    caveats: Sequence[str]
    sections: Sequence[Section]

    def render(self, folder: Path) -> str:
        """The page. Each table is written into `folder` as CSV, and embedded in the page too."""
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {
            "base64": lambda content: base64.b64encode(content).decode(),
            "csv": lambda table: table.write(folder).read_bytes(),
            "kind": lambda block: type(block).__name__,
        }
        return environment.get_template("report.html").render(document=self)


def percent(share: float) -> str:
    return f"{100 * share:.1f}\N{NO-BREAK SPACE}%"


def _text(value: Any, layout: str) -> str:
    if layout == INTERVAL:
        return f"{100 * value[0]:.1f}–{percent(value[1])}"
    return percent(value) if layout == PERCENT else format(value, layout)
