"""The page on which signatures and forgeries are written."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigcap.corpus import ENROLMENT_K
from sigcap.flows.enrolment import Enrolment, Stage
from sigcap.flows.enrolment_words import prompt_and_hint
from sigcap.ui.pen.pad import Pad
from sigcap.ui.widgets.basics import (
    Notice,
    button,
    column,
    keep_focus_off_buttons,
    label,
    panel,
    row,
)
from sigcap.ui.widgets.signature_view import TakeStrip, TargetCard

_HEADING_HEIGHT_PX = 64


class SigningPage(QWidget):
    def __init__(self, redo: Callable[[], None]) -> None:
        super().__init__()
        self.prompt = label(role="display")
        self.hint = label(role="muted", wrap=True)
        self.pad = Pad()
        self.pad.set_prompt("Sign inside the frame")
        self.notice = Notice()
        self.target = TargetCard(pixel=(1, 1))  # It was written on this screen.
        self.strip = TakeStrip()
        self._drop_last = redo
        self._can_redo = False
        self._end_take = button("End take", self.pad.finish, "Space")
        self._redo = button("Redo", self._start_over, "R")
        self._replay = button("Replay", self.target.view.replay, "P")
        self.pad.take_started.connect(self._offer_keys)
        # A fixed height, so that a warning never moves the pad under the pen.
        heading = panel(row((column(self.prompt, self.hint, spacing=0), 1), (self.notice, 1)))
        heading.setFixedHeight(_HEADING_HEIGHT_PX)
        self.setLayout(
            column(
                heading,
                (row((self.target, 1), (self.pad, 1)), 1),
                row((self.strip, 1), self._end_take, self._redo, self._replay),
            )
        )
        keep_focus_off_buttons(self)

    def display(self, flow: Enrolment) -> None:
        forging = flow.stage is Stage.FORGING
        prompt, hint = prompt_and_hint(flow)
        self.prompt.setText(prompt)
        self.hint.setText(hint)
        finding = flow.finding
        self.notice.say(finding.message if finding else "", "warn")
        replacing = [flow.replacing] if flow.stage is Stage.ONCE_MORE else []
        self.strip.display([take.signature for take in flow.shown_takes], ENROLMENT_K, replacing)
        self.target.setVisible(forging)
        self._replay.setVisible(forging)
        if flow.target is not None and self.target.view.signature is None:
            self.target.display(flow.target)
            self.target.view.replay()
        if flow.records_pen:
            self.pad.arm()
        else:
            self.pad.hold()
        self._can_redo = flow.can_redo
        self._offer_keys()

    def clear(self) -> None:
        """Give the pen back to the controls, and leave no signature for the next person to see."""
        self.pad.disarm()
        self.pad.clear()
        self.target.display(None)

    def _offer_keys(self) -> None:
        self._end_take.setEnabled(self.pad.writing)
        self._redo.setEnabled(self.pad.writing or self._can_redo)

    def _start_over(self) -> None:
        """Drop the take under way, or else the last one."""
        if not self.pad.writing:
            self._drop_last()
        self.pad.clear()
        self._offer_keys()
