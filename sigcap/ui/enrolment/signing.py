"""The page on which signatures and forgeries are written."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from sigcap.flows.enrolment import TAKES, Enrolment, Stage
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import true_scale
from sigcap.ui.widgets.basics import STRETCH, Card, Notice, button, column, label, panel, row
from sigcap.ui.widgets.signature_view import SignatureView
from sigcap.ui.widgets.take_strip import TakeStrip

_HEADING_HEIGHT = 64


class SigningPage(QWidget):
    def __init__(self, redo: Callable[[], None]) -> None:
        super().__init__()
        self.prompt = label(role="display")
        self.hint = label(role="muted", wrap=True)
        self.pad = Pad()
        self.pad.set_prompt("Sign inside the frame")
        self.notice = Notice()
        self.target = SignatureView("The signature to forge")
        self.strip = TakeStrip()
        self._redo = button("Redo the last", redo, "R")
        self._done = button("End this signature", self.pad.finish, "Enter")
        replay = button("Replay", self.target.replay, "P")
        self._target_card = Card(
            row(label("The signature to forge", "heading"), STRETCH, replay), (self.target, 1)
        )
        # A fixed height, so that a warning never moves the pad under the pen.
        heading = panel(row((column(self.prompt, self.hint, spacing=0), 1), (self.notice, 1)))
        heading.setFixedHeight(_HEADING_HEIGHT)
        self.setLayout(
            column(
                heading,
                (row((self._target_card, 1), (self.pad, 1)), 1),
                row((self.strip, 1), self._redo, self._done),
            )
        )

    def display(self, flow: Enrolment) -> None:
        forging = flow.stage is Stage.FORGING
        takes = flow.forgeries if forging else flow.takes
        prompt, hint = _words(flow)
        self.prompt.setText(prompt)
        self.hint.setText(hint)
        finding = flow.finding
        self.notice.say(finding.message if finding else "", "warn")
        replacing = [flow.replacing] if flow.stage is Stage.ONCE_MORE else []
        self.strip.display([each.signature for each in takes], TAKES, replacing)
        self._redo.setEnabled(bool(takes) and (forging or flow.stage is Stage.SIGNING))
        self._done.setEnabled(flow.stage is not Stage.JUDGING)
        self._target_card.setVisible(forging)
        if forging and flow.record and self.target.signature is None:
            shown = flow.takes[flow.record.appraisal.typical or 0].signature
            # Without a calibration its unit is this screen's pixel.
            self.target.display(shown, true_scale=true_scale(self) if shown.in_mm else (1, 1))
            self.target.replay()
        self.pad.hold() if flow.stage is Stage.JUDGING else self.pad.arm()

    def rest(self) -> None:
        """Give the pen back to the controls, and leave no signature for the next person to see."""
        self.pad.disarm()
        self.pad.clear()
        self.target.display(None)


def _words(flow: Enrolment) -> tuple[str, str]:
    match flow.stage:
        case Stage.SIGNING:
            hint = "Sign as you always do, then lift the pen and wait for the next."
            return f"Your signature: {len(flow.takes) + 1} of {TAKES}", hint
        case Stage.ONCE_MORE:
            return "Please sign once more", f"It takes the place of number {flow.replacing + 1}."
        case Stage.FORGING:
            hint = "Hand the pen to someone else. Imitate the shape and the pace."
            return f"Forgery {len(flow.forgeries) + 1} of {TAKES}", hint
        case _:
            return "Thank you", "Comparing the signatures. The very first time takes longer."
