"""Which frame of which printed sheet a signer is to use next."""

from collections import Counter
from collections.abc import Iterable

from sigcap.capture.sheets import Sheet
from sigcap.study.protocol import Protocol
from sigcap.study.records import TakeRecord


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
