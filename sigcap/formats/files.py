"""What every reader shares: the limits on a file, and errors that say where the fault is."""

import os
from collections.abc import Callable
from pathlib import Path

import numpy as np

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.sampling.clock import unwrap
from sigcap.signature import MAX_DURATION_S

MAX_BYTES = 20_000_000
MAX_POINTS = 250_000


class FileError(SigcapError):
    """A fault in a file, with a message that already names it."""


def file_error(path: Path, cause: str, line: int | None = None) -> FileError:
    return FileError(f"{path}{f', line {line}' if line else ''}: {cause}")


def quoted(text: str) -> str:
    """Enough of a file's text to find it by, safe to print."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        if not path.is_file():  # Opening a pipe or a device would wait for ever.
            raise file_error(path, "this is not a file." if path.exists() else "no such file.")
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > limit:
                raise file_error(path, f"it has {size:,} bytes, and the limit is {limit:,}.")
            if size == 0:
                raise file_error(path, "the file is empty.")
            return file.read(size)
    except OSError as error:
        raise file_error(path, f"it cannot be read ({error.strerror}).") from error


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise file_error(path, "this is not UTF-8 text; save it as UTF-8.", line) from error


def check_point_count(path: Path, count: int, line: int | None = None) -> None:
    if count > MAX_POINTS:
        raise file_error(path, f"{count:,} points are over the limit of {MAX_POINTS:,}.", line)


def check_clock(t: Floats, error: Callable[[int, str], FileError]) -> Floats:
    """Seconds from the first row, or the `error` of the row at which the clock leaps."""
    t = unwrap(t)
    beyond = np.abs(t) > MAX_DURATION_S
    if beyond.any():
        row = int(beyond.argmax())
        cause = f"the clock is {t[row]:.6g} s from its start, and the limit is {MAX_DURATION_S} s."
        raise error(row, cause)
    return t
