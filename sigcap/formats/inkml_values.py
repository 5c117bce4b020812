"""The text of an InkML trace: points parted by commas, with values that may be differences."""

import re
from contextlib import suppress

import numpy as np

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.formats.parsing import quoted

_MAX_POINT_CHARS = 1000
_VALUE = re.compile(
    r"""(?:([!'"])\s*)?(?:([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(-?#[\dA-Fa-f]{1,16}|[TF*?]))|\S"""
)
_BOOLEANS = {"T": 1.0, "F": 0.0}


def decode_trace(text: str, regular: int, intermittent: int = 0) -> Floats:
    """A trace's values, of shape (points, channels).

    A point may leave out the intermittent channels, which come last. They then keep their values,
    and are NaN until they first have one.
    """
    points = text.strip().rstrip(",").replace("\n", " ").split(",")
    if max(map(len, points)) > _MAX_POINT_CHARS:
        raise SigcapError("its points are not parted by commas.")
    if all(map(str.strip, points)):
        with suppress(ValueError):  # Most traces are plain numbers, which NumPy reads far faster.
            return np.loadtxt(points, ndmin=2, comments=None, usecols=range(regular + intermittent))
    return _decode_differences(points, regular, intermittent)


def _decode_differences(points: list[str], regular: int, intermittent: int) -> Floats:
    """A prefix sets its channel's mode: ! explicit, ' first difference, " second difference."""
    count = regular + intermittent
    rows, modes = np.empty((len(points), count)), ["!"] * count
    values = [0.0] * regular + [np.nan] * intermittent
    differences, second_differences = [0.0] * count, [0.0] * count
    for row, point in enumerate(points):
        tokens = _VALUE.findall(point)
        if len(tokens) < regular or not all(number or word for _, number, word in tokens):
            raise SigcapError(
                f"point {row + 1}, {quoted(point.strip())}, is not {regular} numbers."
            )
        for index, (prefix, number, word) in enumerate(tokens[:count]):
            if word == "?":  # Not known, so the last value stands.
                continue
            mode = modes[index] = prefix or modes[index]
            value, last_difference = values[index], differences[index]
            previous = {"!": value, "'": last_difference, '"': second_differences[index]}[mode]
            given = float(number) if number else _word_value(word, previous)
            difference = {"!": given - value, "'": given, '"': last_difference + given}[mode]
            second_differences[index] = difference - last_difference
            differences[index] = difference if row else 0.0
            values[index] = given if mode == "!" else value + difference
        rows[row] = values
    return rows


def _word_value(word: str, previous: float) -> float:
    if "#" in word:
        return int(word.replace("#", ""), 16)
    return _BOOLEANS.get(word, previous)  # A * repeats the last.
