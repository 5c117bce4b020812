"""The page on which signatures and forgeries are written."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K
from sigcap.flows.enrolment import END_OF_TAKE_S, Enrolment, Stage
from sigcap.flows.enrolment_words import pad_prompt, prompt_and_hint, take_remark
from sigcap.flows.messages import Message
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
    def __init__(self, redo: Callable[[], None], keep: Callable[[], None]) -> None:
        super().__init__()
        self.prompt = label(role="display")
        self.hint = label(role="muted", wrap=True)
        self.pad = Pad()
        self.pad.set_end_delay(END_OF_TAKE_S)
        self._keep = button("Count it", keep, "K")
        self.notice = Notice(self._keep)
        self._remark, self._pen_problem = Message(), ""
        self._inked: Capture | None = None
        self.pad.pen_problem_changed.connect(self._show_pen_problem)
        self.pad.scale_changed.connect(self._match_scale)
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
        forging = flow.target is not None
        prompt, hint = prompt_and_hint(flow)
        self.prompt.setText(prompt)
        self.hint.setText(hint)
        self._remark = take_remark(flow)
        self._keep.setVisible(flow.fragment is not None)
        self._show_pen_problem(self._pen_problem)
        replacing = [flow.replacing] if flow.stage is Stage.ONCE_MORE else []
        self.strip.display([take.signature for take in flow.shown_takes], ENROLMENT_K, replacing)
        self.target.setVisible(forging)
        self._replay.setVisible(forging)
        if flow.target is not None and self.target.view.signature is None:
            self._match_scale()
            self.target.display(flow.target)
            self.target.view.replay()
        self.pad.set_prompt(pad_prompt(flow))
        self.pad.set_inviting(flow.invites_pen)
        self.pad.arm()
        if flow.joined and flow.joined is not self._inked:
            self._inked = flow.joined
            self.pad.show_take(flow.joined)
        self._can_redo = flow.can_redo
        self._offer_keys()

    def clear(self) -> None:
        """Give the pen back to the controls, and leave no signature for the next person to see."""
        self.pad.disarm()
        self.pad.clear()
        self.target.display(None)

    def _match_scale(self) -> None:
        self.target.match_scale(self.pad.pixels_per_mm)

    def _show_pen_problem(self, problem: str) -> None:
        self._pen_problem = problem
        self.notice.say(*(Message(problem, "bad") if problem else self._remark))

    def _offer_keys(self) -> None:
        self._end_take.setEnabled(self.pad.writing)
        self._redo.setEnabled(self.pad.writing or self._can_redo)

    def _start_over(self) -> None:
        """Drop the take under way, or else the last one."""
        if not self.pad.writing:
            self._drop_last()
        self.pad.clear()
        self._offer_keys()
