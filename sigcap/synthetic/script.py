"""Invent the shape of a signature: a made-up name in cursive letters, and a flourish.

A letter is a list of moves (x, y, bend), in x-heights from where it starts on the baseline. The
bend is in radians, anticlockwise, or None for a move through the air.
"""

import numpy as np

from sigcap.arrays import Bools, Complexes, Floats

Move = tuple[float, float, float | None]

_OVAL: list[Move] = [(1.5, 1.05, -1.0), (0.4, -0.05, 1.9)]
_VOWELS: list[list[Move]] = [
    [*_OVAL, (1.45, 1.05, 1.5), (1.6, 0, 0.7)],  # a
    [(0.9, 1.15, 1.7), (0.75, -0.05, 2.1)],  # e
    [(0.75, 1.1, 1.2), (0.95, 0, 0.7)],  # i
    [(0.7, 1.1, 1.2), (0.9, -0.05, 0.8), (1.6, 1.1, 1.2), (1.8, 0, 0.7)],  # u
]
_CONSONANTS: list[list[Move]] = [
    [*_OVAL, (1.7, 2.8, 1.0), (1.7, 0, 0.5)],  # d
    [*_OVAL, (1.5, 1.1, 1.5), (1.0, -2.0, -0.7), (1.6, 0.1, -1.5)],  # g
    [(1.1, 2.8, 1.2), (0.6, -0.1, 0.7), (1.4, 1.1, -0.9), (1.6, 0, 0.1)],  # h
    [(1.1, 2.9, 1.2), (0.9, 0, 1.0)],  # l
    [(0.7, 1.1, -0.3), (0.7, -0.1, -0.9), (1.5, 1.1, -0.8), (1.7, 0, 0.1)],  # n
    [(0.7, 1.4, 0.8), (1.35, 0.95, 0.9), (1.4, 0, 0.9)],  # r
    [(0.9, 1.4, 0.8), (1.3, 0.1, -0.7), (0.6, 0.05, -1.2)],  # s
    [(0.8, 2.3, 0.9), (1.0, 0, 0.5)],  # t
    [(0.6, 1.1, 1), (0.8, 0, 0.8), (1.5, 1.1, 1.2), (0.9, -2.1, -0.7), (1.6, 0.1, -1.5)],  # y
]
# A capital's first move only says where the pen lands.
_CAPITALS: list[list[Move]] = [
    [(0, 0, None), (1.8, 3.6, 0.5), (2.3, -0.2, 0.2), (0.4, 1.4, 1.0), (2.7, 0.9, 0.5)],  # A
    [(0.6, 3, None), (0.4, -0.2, 0), (1.1, 3.6, -0.6), (0.9, 1.7, -3.6), (0.7, 0, -3.9)],  # B
    [(1.2, 2.2, None), (2.1, 3.6, 1.9), (0, 1.0, 1.5), (2.0, 0.1, 1.9)],  # C
    [(1, 3, None), (0.5, -0.2, -0.2), (3.0, 2.2, 1.8), (-0.4, 2.8, 2.0), (2.8, 0, None)],  # D
    [(1.9, 3.2, None), (1.3, 1.8, 4.1), (0, 0.3, 1.4), (2.1, 0.3, 1.4)],  # E
    [(1.2, 0.6, None), (1.3, 3.7, -2.0), (0.6, -2.2, -0.8), (1.9, 0.5, -1.7)],  # J
    [(0.2, 1.8, None), (2.2, 3.7, 1.6), (0.9, -0.1, 0.6), (-0.4, 0.4, -1.8), (2.4, -0.2, -0.7)],
    [(0, 0, None), (1.1, 3.5, 0.4), (1.5, 0.3, 0.2), (2.7, 3.3, 0.2), (3.0, -0.1, 0.5)],  # M
    [(0, 0, None), (0.8, 3.4, 0.3), (1.9, -0.2, 0.3), (2.9, 3.7, -0.2), (2.6, 0, None)],  # N
    [(0.7, 3, None), (0.4, -0.2, 0), (1.0, 3.6, -0.7), (0.6, 1.5, -3.9), (2.4, -0.1, 0.4)],  # R
    [(2.3, 2.9, None), (0.7, 2.9, 2.6), (2.1, 0.5, 0.1), (-0.2, 0.5, -2.2), (2.2, 0.2, None)],
    [(0, 3.2, None), (0.7, -0.2, 0.4), (1.6, 2.3, 0.3), (2.2, -0.2, 0.5), (3.2, 3.6, 0.6)],  # W
]


def invent(rng: np.random.Generator, moves: int) -> tuple[Complexes, Floats, Bools]:
    """The `targets`, `bends` and `down` of a `Gesture` with about `moves` moves, in x-heights."""
    words = 2 if moves > 16 and rng.random() < 0.85 else 1
    first_share = rng.choice([0, 0.4, 0.5])  # An initial, or a first name.
    path: list[Move] = []
    for until in [first_share * moves, moves - 3][-words:]:
        left = max(x for x, _, _ in path) + rng.uniform(0.8, 1.6) if path else 0.0
        path += _word(rng, until - len(path), left)
    path += _flourish(rng, *path[-1][:2])
    # Of two consecutive moves through the air, keep only the second.
    lifted = np.array([bend is None for _, _, bend in path])
    kept = ~(lifted & np.roll(lifted, -1))
    targets = np.array([complex(x, y) for x, y, _ in path])[kept]
    bends = np.array([-0.6 if bend is None else bend for _, _, bend in path])[kept]
    return targets[1:] - targets[0], bends[1:], ~lifted[kept][1:]


def _word(rng: np.random.Generator, moves: float, left: float) -> list[Move]:
    size = rng.uniform(0.95, 1.45)
    capital = _CAPITALS[rng.integers(len(_CAPITALS))]
    path = [(left + x * size, y * size, bend) for x, y, bend in capital]
    left = max(x for x, _, _ in path[-2:])
    if path[-1][1] > 1.5 or rng.random() < 0.4:
        path.append((left, 0.1, None))
    vowel, height, shrinkage = rng.random() < 0.8, 1.0, rng.uniform(0.9, 1)
    while len(path) < moves:
        letters = _VOWELS if vowel else _CONSONANTS
        letter = letters[rng.integers(len(letters))]
        path += [(left + x, y * height, bend) for x, y, bend in letter]
        left = max(x for x, _, _ in path[-2:])
        vowel, height = not vowel and rng.random() < 0.85, height * shrinkage
        if len(path) + 3 < moves and rng.random() < 0.12:
            left += 0.4
            path.append((left, 0.2, None))
    return path if path[-1][2] is not None else path[:-1]


def _flourish(rng: np.random.Generator, x: float, y: float) -> list[Move]:
    tail: Move = (x + rng.uniform(1.5, 3.5), y + rng.uniform(0.3, 1.2), 0.7)
    back, low = x * rng.uniform(-0.1, 0.35), rng.uniform(-1.6, -0.9)
    flourishes: list[list[Move]] = [
        [tail, (x * 0.55, 1.9, None), (x * 0.55 + 2.5, 2.2, -0.2)],  # A cross-bar.
        [tail, (back, low, None), (x + 1.5, low + 0.5, -0.25)],  # An underline.
        [tail, (back, low, 0.3), (x + 2, low, -0.2)],  # There and back again.
        [tail, (back, low, None), (x + 1, low + 0.4, -0.2), (x * 0.5, low - 0.7, 0.2)],  # A zigzag.
        [(x + 1.5, 2.8, 2.0), (-1.5, 1.2, 1.1), (x + 2, low, 0.9)],  # A ring round the name.
        [(x + 1.3, 2.4, 1.0), (x, -2.4, -0.5), (back, low, 0.9)],  # A hook underneath.
    ]
    return flourishes[rng.integers(len(flourishes))]
