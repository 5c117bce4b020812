"""What the operator has to know or decide about the takes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from sigcap.capture.calibration import why_uncalibrated
from sigcap.findings import Severity
from sigcap.flows.visit import Visit
from sigcap.flows.visit_words import name_of
from sigcap.study.records import OperatorAnswer, Role
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.widgets.basics import STRETCH, Notice, Tone, button, column, panel, row, scrolling
from sigcap.ui.widgets.signature_view import SignatureView

_USUAL_HEIGHT = 110  # Enough for most takes: resizing the zoo plot delays the verdict.
_BUTTON_ROW = 52


class Messages(QWidget):
    def __init__(self, visit: Visit, pad: Pad, act: Callable[[Callable[[], object]], None]) -> None:
        """`act` performs an action and redraws the screen."""
        super().__init__()
        self._visit, self._pad = visit, pad
        self.question = Notice()
        self.remarks = Notice()
        self.tablet = Notice()
        self._queried = SignatureView("The take in question")
        self._answers = panel(
            row(
                (self._queried, 1),
                button("Redo it", partial(act, partial(self._answer, OperatorAnswer.AGREED)), "Y"),
                button("Keep", partial(act, partial(self._answer, OperatorAnswer.OVERRULED)), "K"),
                spacing=6,
            )
        )
        self._keep = button("Count it after all", partial(act, visit.keep_last), "U")
        self._notices = panel(column(self.question, self.remarks, self.tablet, STRETCH, spacing=6))
        notices = scrolling(self._notices)
        notices.setAccessibleName("Quality warnings")
        self.setLayout(column((notices, 1), self._answers, self._keep, spacing=6))
        self.setMinimumHeight(_USUAL_HEIGHT)
        self._uncalibrated = ""
        pad.input_changed.connect(self._explain_tablet)

    def refresh(self) -> None:
        visit = self._visit
        if take := visit.question:
            reasons = " ".join(each.message for each in take.findings if each.redo)
            self.question.say(f"{name_of(take, visit)}. {reasons}", "warn")
            self._queried.display(visit.live.signature(take.id))
        else:
            self.question.say("")
        self._answers.setVisible(take is not None)
        self._keep.setVisible(visit.keepable is not None)
        self._keep.setEnabled(not self._pad.writing)  # Its replacement is being written.
        text, tone = self._remarks()
        self.remarks.say(text, tone)
        is_quiet = not (take or visit.keepable or tone == "warn")
        self.tablet.say(self._uncalibrated if is_quiet else "", "warn")
        buttons = _BUTTON_ROW * ((take is not None) + (visit.keepable is not None))
        needed = self._notices.heightForWidth(self.width()) + buttons
        self.setMaximumHeight(max(needed, _USUAL_HEIGHT))  # The zoo plot gives way.

    def _explain_tablet(self) -> None:
        pen = self._pad.pen_name
        self._uncalibrated = "" if pen is None else why_uncalibrated(screen_setup(), pen)
        self.refresh()

    def _remarks(self) -> tuple[str, Tone]:
        visit, take = self._visit, self._visit.last_take
        if visit.wrote_unasked:
            join = " If it belongs to the last take, join them (J)." if visit.can_join else ""
            return f"That was not recorded: no take was being asked for.{join}", "warn"
        if take is None or visit.unsaved:
            return "", "plain"
        if visit.keepable:
            faults = [each.message for each in take.findings if each.severity is Severity.FAULT]
            return " ".join(["Not counted.", *faults]), "bad" if faults else "plain"
        if notes := [each.message for each in take.findings if not each.redo]:
            return "\n".join(notes), "warn"
        if visit.question:
            return "", "plain"
        return "Practice: not counted." if take.role is Role.PRACTICE else "Saved.", "good"

    def _answer(self, answer: OperatorAnswer) -> None:
        if take := self._visit.question:
            self._visit.answer(take, answer)
