"""Which frame of which printed sheet a signer is to use next."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from sigcap.capture.sheets import Sheet
from sigcap.study.protocol import Protocol
from sigcap.study.records import TakeRecord

_FRAMES_PER_TAKE = 1.3  # Redos and practice use up frames too.


class Pile(NamedTuple):
    """Sheets that are alike. `title` names the tasks that they are for, if not for signatures."""

    sheet: Sheet
    pages: int
    title: str = ""


class PaperFrames:
    """A task with a frame of its own has a pile of sheets of its own, numbered by itself.

    A change of pile always takes a new sheet, so that nobody has to find a half-used one again.
    """

    def __init__(self, protocol: Protocol, written: Iterable[TakeRecord]) -> None:
        """`written` are the takes of an interrupted visit."""
        self._used = Counter[Sheet]()
        self._on_tablet: Sheet | None = None
        for take in written:
            if frame := take.circumstances.paper_frame:
                self.use(protocol.sheet_for(take.task), frame - 1)

    def next_index(self, sheet: Sheet) -> int:
        """Counted on from sheet to sheet of one pile."""
        used = self._used[sheet]
        return used if sheet == self._on_tablet else used + -used % len(sheet)

    def needs_new_sheet(self, sheet: Sheet) -> bool:
        return bool(self._used) and self.next_index(sheet) % len(sheet) == 0

    def use(self, sheet: Sheet, index: int | None = None) -> int:
        """Note a take in frame `index`, or else in the next. Returns the frame's number, from 1."""
        self._used[sheet] = (self.next_index(sheet) if index is None else index) + 1
        self._on_tablet = sheet
        return self._used[sheet]

    def leave_sheet(self) -> None:
        self._on_tablet = None


def pages_for(takes: int, sheet: Sheet) -> int:
    return math.ceil(takes * _FRAMES_PER_TAKE / len(sheet))


def piles_for_session(protocol: Protocol) -> list[Pile]:
    """Enough sheets of each kind for one session."""
    pages = Counter[Sheet]()
    for sheet, sets in groupby(protocol.sets, protocol.sheet_for):
        takes = sum(map(protocol.takes_in_set, sets))
        pages[sheet] += pages_for(takes, sheet)
    piles = []
    for sheet, count in pages.items():
        tasks = [name for name in protocol.tasks if protocol.sheet_for(name) == sheet]
        piles.append(Pile(sheet, count, "" if sheet == protocol.sheet else ", ".join(tasks)))
    return piles
