"""Synthetic takes that are no signatures."""

import numpy as np

from sigcap.signature import Signature

_LETTERS = {  # Strokes in a box of 1 by 1.
    "A": [[(0, 0), (0.5, 1), (1, 0)], [(0.2, 0.4), (0.8, 0.4)]],
    "E": [[(0, 1), (0, 0), (1, 0)], [(0, 1), (1, 1)], [(0, 0.5), (0.7, 0.5)]],
    "I": [[(0.5, 1), (0.5, 0)]],
    "L": [[(0, 1), (0, 0), (1, 0)]],
    "T": [[(0, 1), (1, 1)], [(0.5, 1), (0.5, 0)]],
}


def spiral(seconds=8.0):
    t = np.arange(0, seconds, 0.01)
    point = 18 * t / seconds * np.exp(6j * np.pi * t / seconds)
    return Signature.from_points(t, point.real, point.imag, 0.5 + 0.1 * np.sin(t), in_mm=True)


def capitals(text, space_s=1.0, line_s=0.35):
    """Letters 8 mm high. The pen is lifted after each stroke, and for `space_s` at a space."""
    corners, now = [], 0.0
    for place, letter in enumerate(text):
        now += space_s if letter == " " else 0
        for stroke in _LETTERS.get(letter, ()):
            points = [(9 * place + 6 * x, 8 * y) for x, y in stroke]
            corners.append((now - 0.001, *points[0], 0))
            corners += [(now + at * line_s, *xy, 0.4 + at / 9) for at, xy in enumerate(points)]
            now = corners[-1][0] + 0.2
            corners.append((now - 0.199, *points[-1], 0))
    times, *channels = np.transpose(corners)
    t = np.arange(0, times[-1], 0.01)
    return Signature.from_points(t, *(np.interp(t, times, each) for each in channels), in_mm=True)
