"""How commands print: results on standard output, progress and warnings on standard error."""

import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sigcap.parallel import Progress, unreported

if TYPE_CHECKING:
    from sigcap.analysis.tables import Table


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_tables(*tables: "Table") -> None:
    """Fit the tables to a terminal's width. In a pipe or a file, each row stays on one line."""
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
    texts, said = [], set[str]()
    for table in tables:
        texts.append(table.as_text(width, sys.stdout.encoding or "utf-8", said))
        said.update(table.legend)
    print(*texts, sep="\n\n")


def warn(message: str) -> None:
    print(f"sigcap: {message}", file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield unreported
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
