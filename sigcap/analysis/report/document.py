"""The parts that a report is made of, and how they become HTML."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from sigcap.analysis.tables import Table
from sigcap.exchange.datasheet import Datasheet

# All that a report may have. One that replaces another must leave none of the other's behind.
TABLE_NAMES = (
    *("protocol", "people", "signatures", "sessions-and-kinds", "devices"),
    *("findings", "takes", "redos", "animals", "categories", "correlations"),
    *("forgers", "kinds-of-forgery", "session-changes", "writers", "versions"),
    *("error-rates", "error-rates-random", "error-rates-by-group", "animals-by-score"),
    *("agreement", "clusters", "validity"),
)


@dataclass(frozen=True)
class Figure:
    """A chart. Where there is nothing to draw, `svg` is None and `if_empty` says why."""

    title: str
    note: str
    svg: bytes | None
    if_empty: str = ""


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
    sheet: Datasheet
    headlines: Mapping[str, str]
    results: Sequence[str]
    caveats: Sequence[str]
    sections: Sequence[Section]
    references: Sequence[str]
    appendix: Section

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
            "csv": lambda table: table.write_csv(folder).read_bytes(),
            "kind": lambda block: type(block).__name__,
        }
        return environment.get_template("report.html").render(document=self)
