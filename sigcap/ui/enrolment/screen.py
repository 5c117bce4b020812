"""The enrolment check's screen: the pad while signatures are asked for, then the verdict."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit, QStackedWidget

from sigcap.capture.samples import Capture
from sigcap.engine.enrolment import EnrolmentOutcome
from sigcap.flows.enrolment import Enrolment, EnrolmentRecord, Stage
from sigcap.flows.jobs import Result
from sigcap.ui.enrolment.signing import SigningPage
from sigcap.ui.enrolment.verdict import HEADLINES, VerdictPage
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.widgets.basics import button, set_caption
from sigcap.ui.widgets.dialogs import Dialog, choice, form, pick_folder

_PATIENCE_MS = 10_000


class EnrolmentScreen(Screen):
    """`finished` is given the record as the screen closes, if there is a verdict by then.

    A kiosk has no clerk: it closes by itself, and gives up on a signature that does not come.
    """

    full_screen = True

    def __init__(
        self,
        shell: Shell,
        *,
        kiosk: bool = False,
        finished: Callable[[EnrolmentRecord], None] | None = None,
    ) -> None:
        super().__init__(shell, "Enrolment check")
        self._kiosk, self._finished = kiosk, finished
        self.flow = Enrolment(self._compute, self._show)
        self.signing = SigningPage(redo=lambda: self.flow.redo())
        self.signing.pad.take_finished.connect(self._take)
        self.forge_button = button("Try to forge it", lambda: self.flow.forge(), "F")
        self.verdict = VerdictPage(
            lambda index: self.flow.replace(index),
            self.forge_button,
            button("Overrule…", self._ask_to_overrule, "O"),
            button("Save…", self._ask_where_to_save, "S"),
            button("Finish", shell.pop, "Enter", primary=True)
            if finished
            else button("Next person", self._start_again, "N", primary=True),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.signing)
        self._pages.addWidget(self.verdict)
        self.body.addWidget(self._pages, 1)
        self._patience = QTimer(self, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self._stop_waiting)

    def entered(self) -> None:
        self._show()

    def left(self) -> None:
        self.signing.pad.disarm()
        self._patience.stop()

    def closed(self) -> None:
        if self._finished and self.flow.record:
            self._finished(self.flow.record)

    def go_back(self) -> None:
        self.flow.decline() if self._can_decline else super().go_back()

    @property
    def _can_decline(self) -> bool:
        return self.flow.stage in (Stage.ONCE_MORE, Stage.FORGING) and not self._kiosk

    def _show(self) -> None:
        flow = self.flow
        leave = "Cancel" if self._finished and not flow.record else "Back"
        set_caption(self.back_button, "To the verdict" if self._can_decline else leave)
        waiting = self._kiosk and flow.stage is Stage.ONCE_MORE
        self._patience.start() if waiting else self._patience.stop()
        if flow.stage is not Stage.VERDICT or flow.record is None:
            self._pages.setCurrentWidget(self.signing)
            self.signing.display(flow)
        elif self._kiosk:
            self.shell.pop()
        else:
            self.signing.rest()
            self.forge_button.setEnabled(flow.record.result.typical is not None)
            self.verdict.display(flow.record)
            self._pages.setCurrentWidget(self.verdict)

    def _take(self, capture: Capture) -> None:
        self.flow.add(capture)
        finding = self.flow.finding
        self.shell.play(Sound.ATTENTION if finding and finding.redo else Sound.TAKEN)

    def _compute(self, job: Callable[[], Result], then: Callable[[Result], None]) -> None:
        def failed(error: BaseException) -> None:
            if self._kiosk:  # Nobody is there to read the message, and the caller must not hang.
                self.shell.pop()
            raise error

        self.shell.engine.run(job, lambda result: then(result) if self.is_open else None, failed)

    def _stop_waiting(self) -> None:
        if not self.signing.pad.writing:
            self.flow.decline()

    def _start_again(self) -> None:
        self.flow = Enrolment(self._compute, self._show)
        self._show()

    def _ask_to_overrule(self) -> None:
        assert self.flow.record is not None
        present = self.flow.record.verdict.decision
        decision = choice(
            (HEADLINES[each], each) for each in EnrolmentOutcome if each is not present
        )
        reason = QLineEdit(placeholderText="For example: identity card seen, hand in a cast")
        Dialog(
            self,
            "Overrule the verdict",
            "Your verdict and reason are kept beside the computed ones.",
            form(("Verdict", decision), ("Reason", reason)),
            confirm="Overrule",
            action=lambda: self.flow.overrule(
                EnrolmentOutcome(decision.currentData()), reason.text()
            ),
        )
        reason.setFocus()

    def _ask_where_to_save(self) -> None:
        pick_folder(self, "Save the signatures and the verdict in", self._save)

    def _save(self, parent: Path) -> None:
        assert self.flow.record is not None
        stamp = datetime.now().strftime("%Y%m%d-%H%M%S")
        folder = parent / f"enrolment-{stamp}-{self.flow.record.id}"
        self.flow.record.save(folder)
        self.shell.notify(f"Saved in {folder}. It is enough to forge with: keep it safe.", "good")
