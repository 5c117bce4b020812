"""What every page for signing has: a prompt, a notice, the pad, and the keys for a take."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigcap.capture.recorder import END_DELAY_S
from sigcap.flows.messages import Message
from sigcap.phrases import phrase
from sigcap.ui.pen.pad import Pad
from sigcap.ui.widgets.basics import Notice, button, column, label, panel, row

_HEADING_HEIGHT_PX = 64


class PadPage(QWidget):
    """Subclasses lay out `heading`, `pad`, `end_button` and `redo_button`."""

    def __init__(self, *notice_buttons: QWidget, redo: Callable[[], None] = lambda: None) -> None:
        """`redo` drops the last take, where the subclass has set `can_redo`."""
        super().__init__()
        self.prompt = label(role="display")
        self.hint = label(role="muted", wrap=True)
        self.notice = Notice(*notice_buttons)
        self.pad = Pad()
        self.pad.set_end_delay(END_DELAY_S)
        self.can_redo = False
        self.end_button = button(phrase("End take"), self.pad.finish, "Space")
        self.redo_button = button(phrase("Redo"), self._start_over, "R")
        self._drop_last = redo
        self._remark, self._pen_problem = Message(), ""
        self.pad.pen_problem_changed.connect(self._show_pen_problem)
        self.pad.take_started.connect(self._offer_keys)
        # A fixed height, so that a warning never moves the pad under the pen.
        self.heading = panel(row((column(self.prompt, self.hint, spacing=0), 1), (self.notice, 1)))
        self.heading.setFixedHeight(_HEADING_HEIGHT_PX)

    def say(self, prompt: str, hint: str, remark: Message) -> None:
        self.prompt.setText(prompt)
        self.hint.setText(hint)
        self._remark = remark
        self._show_pen_problem(self._pen_problem)

    def arm(self, prompt: str, inviting: bool) -> None:
        self.pad.set_prompt(prompt)
        self.pad.set_inviting(inviting)
        self.pad.arm()
        self._offer_keys()

    def clear(self) -> None:
        """Give the pen back to the controls, and leave no signature for the next person to see."""
        self.pad.disarm()
        self.pad.clear()

    def _show_pen_problem(self, problem: str) -> None:
        self._pen_problem = problem
        self.notice.say(*(Message(problem, "bad") if problem else self._remark))

    def _offer_keys(self) -> None:
        self.end_button.setEnabled(self.pad.writing)
        self.redo_button.setEnabled(self.pad.writing or self.can_redo)

    def _start_over(self) -> None:
        """Drop the take under way, or else the last one."""
        if not self.pad.writing:
            self._drop_last()
        self.pad.clear()
        self._offer_keys()
