"""MOBISIG: a CSV of finger positions on a screen, with nothing recorded between strokes."""

import re
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np

from sigcap.formats import plain_csv
from sigcap.formats.labels import Label, part_of
from sigcap.formats.points import FilePoints

_MIN_LIFT_MS = 60  # Over three frames of a screen.
_LIFTS = f"A pause of over {_MIN_LIFT_MS} ms is taken to be a lift of the finger."
_FILE_NAME = re.compile(r"sign_(gen|for)_(user\d+)_(user\d+)_\d+\.csv", re.IGNORECASE)


def read(path: Path, content: bytes) -> FilePoints:
    points = plain_csv.read(path, content)
    if points.clock is None:
        return replace(points, y_down=True)
    # A finger's pressure does not fade before a lift as a pen's does, so the clock alone decides.
    lifts = np.diff(points.clock, prepend=points.clock[0]) > _MIN_LIFT_MS
    return replace(
        points, y_down=True, seconds_per_tick=1e-3, stroke_starts=lifts, assumptions=(_LIFTS,)
    )


def resembles(head: bytes) -> bool:
    return b"fingerarea" in head.lower() and plain_csv.resembles(head)


def label(file: PurePath) -> Label | None:
    if not (name := _FILE_NAME.fullmatch(file.name)):
        return None
    writer, forged = name[2].upper(), name[1].lower() == "for"
    forger = name[3].upper() if forged and name[3].upper() != writer else None
    part = tuple(folder for folder in part_of(file) if folder.upper() != writer)
    return Label(writer, forged, 1, forger, part)
