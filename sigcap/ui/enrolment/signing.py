"""The page on which signatures and forgeries are written."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigcap.corpus import ENROLMENT_K
from sigcap.findings import Severity
from sigcap.flows.enrolment import Enrolment, Stage
from sigcap.ui.pen.pad import Pad
from sigcap.ui.widgets.basics import Notice, button, column, keys_only, label, panel, row
from sigcap.ui.widgets.take_strip import TakeStrip
from sigcap.ui.widgets.target_card import TargetCard

_HEADING_HEIGHT = 64


class SigningPage(QWidget):
    def __init__(self, redo: Callable[[], None]) -> None:
        super().__init__()
        self.prompt = label(role="display")
        self.hint = label(role="muted", wrap=True)
        self.pad = Pad()
        self.pad.set_prompt("Sign inside the frame")
        self.notice = Notice()
        self.target = TargetCard(pixel=(1, 1))  # It was written on this very screen.
        self.strip = TakeStrip()
        self._drop_last = redo
        self._may_drop = False
        self._end_take = button("End take", self.pad.finish, "Space")
        self._redo = button("Redo", self._start_over, "R")
        self._replay = button("Replay", self.target.view.replay, "P")
        self.pad.take_started.connect(self._offer_keys)
        # A fixed height, so that a warning never moves the pad under the pen.
        heading = panel(row((column(self.prompt, self.hint, spacing=0), 1), (self.notice, 1)))
        heading.setFixedHeight(_HEADING_HEIGHT)
        self.setLayout(
            column(
                heading,
                (row((self.target, 1), (self.pad, 1)), 1),
                row((self.strip, 1), self._end_take, self._redo, self._replay),
            )
        )
        keys_only(self)

    def display(self, flow: Enrolment) -> None:
        forging = flow.stage is Stage.FORGING
        takes = flow.forgeries if forging else flow.takes
        prompt, hint = _words(flow)
        self.prompt.setText(prompt)
        self.hint.setText(hint)
        finding = flow.finding
        self.notice.say(finding.message if finding else "", "warn")
        replacing = [flow.replacing] if flow.stage is Stage.ONCE_MORE else []
        self.strip.display([each.signature for each in takes], ENROLMENT_K, replacing)
        self.target.setVisible(forging)
        self._replay.setVisible(forging)
        if forging and flow.record and self.target.view.signature is None:
            self.target.display(flow.takes[flow.record.result.typical or 0].signature)
            self.target.view.replay()
        self.pad.hold() if flow.stage is Stage.JUDGING else self.pad.arm()
        refused = finding is not None and finding.severity is Severity.FAULT
        self._may_drop = bool(takes) and not refused and (forging or flow.stage is Stage.SIGNING)
        self._offer_keys()

    def rest(self) -> None:
        """Give the pen back to the controls, and leave no signature for the next person to see."""
        self.pad.disarm()
        self.pad.clear()
        self.target.display(None)

    def _offer_keys(self) -> None:
        self._end_take.setEnabled(self.pad.writing)
        self._redo.setEnabled(self.pad.writing or self._may_drop)

    def _start_over(self) -> None:
        """Drop the take under way, or else the last one."""
        if not self.pad.writing:
            self._drop_last()
        self.pad.clear()
        self._offer_keys()


def _words(flow: Enrolment) -> tuple[str, str]:
    match flow.stage:
        case Stage.SIGNING:
            hint = "Sign as you always do, then lift the pen and wait for the next."
            return f"Your signature: {len(flow.takes) + 1} of {ENROLMENT_K}", hint
        case Stage.ONCE_MORE:
            return "Please sign once more", f"It takes the place of number {flow.replacing + 1}."
        case Stage.FORGING:
            hint = "Hand the pen to someone else. Imitate the shape and the pace."
            return f"Forgery {len(flow.forgeries) + 1} of {ENROLMENT_K}", hint
        case _:
            return "Thank you", "Comparing the signatures. The very first time takes longer."
