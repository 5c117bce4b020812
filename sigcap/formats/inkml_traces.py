"""The text of an InkML trace: points parted by commas, values perhaps coded as differences."""

import re
from contextlib import suppress

import numpy as np

from sigcap.arrays import Floats
from sigcap.errors import SigcapError
from sigcap.formats.files import quoted

_MAX_POINT_TEXT = 1000
_VALUE = re.compile(
    r"""(?:([!'"])\s*)?(?:([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(-?#[\dA-Fa-f]{1,16}|[TF*?]))|\S"""
)
_WORDS = {"T": 1.0, "F": 0.0}


def decode_trace(text: str, regular: int) -> Floats:
    """One row a point, of its first `regular` values. Any further ones are intermittent."""
    points = text.strip().rstrip(",").replace("\n", " ").split(",")
    if max(map(len, points)) > _MAX_POINT_TEXT:
        raise SigcapError("its points are not parted by commas.")
    if all(map(str.strip, points)):
        with suppress(ValueError):  # Most traces are plain numbers, which NumPy reads far faster.
            return np.loadtxt(points, ndmin=2, comments=None, usecols=range(regular))
    return _decode_differences(points, regular)


def _decode_differences(points: list[str], regular: int) -> Floats:
    rows = np.empty((len(points), regular))
    modes = ["!"] * regular
    values, steps, bends = [0.0] * regular, [0.0] * regular, [0.0] * regular
    for row, point in enumerate(points):
        tokens = _VALUE.findall(point)
        if len(tokens) < regular or not all(number or word for _, number, word in tokens):
            raise SigcapError(
                f"point {row + 1}, {quoted(point.strip())}, is not {regular} numbers."
            )
        for index, (prefix, number, word) in enumerate(tokens[:regular]):
            mode = modes[index] = prefix or modes[index]
            before = {"!": values[index], "'": steps[index], '"': bends[index]}[mode]
            given = float(number) if number else _meaning(word, before)
            step = {"!": given - values[index], "'": given, '"': steps[index] + given}[mode]
            bends[index], steps[index] = step - steps[index], step if row else 0.0
            values[index] = given if mode == "!" else values[index] + step
        rows[row] = values
    return rows


def _meaning(word: str, before: float) -> float:
    if "#" in word:
        return int(word.replace("#", ""), 16)
    return _WORDS.get(word, before)  # A star repeats the last value; an unknown one is held.
