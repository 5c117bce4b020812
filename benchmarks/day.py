"""Whether the window's memory stays flat through a long day: 104 visits, and over 5,000 takes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure
from benchmarks.window import memory


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield memory(Path(folder, "day.sigcap"), visits=104)
