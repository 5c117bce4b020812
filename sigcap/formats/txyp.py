"""OpenHandWrite's TXYP: a table of milliseconds, x, y (down) and pressure, parted by tabs."""

from dataclasses import replace
from pathlib import Path

from sigcap.formats import plain_csv
from sigcap.formats.points import FilePoints


def read(path: Path, content: bytes) -> FilePoints:
    return replace(plain_csv.read(path, content), y_down=True, seconds_per_tick=1e-3)


def resembles(head: bytes) -> bool:
    return head.removeprefix(b"\xef\xbb\xbf").startswith(b"T\tX\tY\tP")
