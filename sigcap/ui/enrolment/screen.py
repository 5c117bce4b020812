"""The enrolment check's screen: the pad while signatures are asked for, then the verdict."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit

from sigcap.capture.samples import Capture
from sigcap.engine.enrolment import EnrolmentOutcome
from sigcap.flows.enrolment import Enrolment, EnrolmentPhase
from sigcap.flows.enrolment_record import EnrolmentRecord
from sigcap.flows.enrolment_words import OUTCOME_NAMES, saved_remark, verdict_remark
from sigcap.languages import ENGLISH, Language
from sigcap.phrases import phrase
from sigcap.ui.enrolment.pad_screen import PadScreen
from sigcap.ui.enrolment.signing import SigningPage
from sigcap.ui.enrolment.verdict import VerdictPage
from sigcap.ui.shell import Loss, Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.widgets.basics import button, panel, row
from sigcap.ui.widgets.dialogs import Dialog, choice, form, pick_folder

_KIOSK_TIMEOUT_MS = 10_000
_NUMBER_WIDTH_PX = 240


class EnrolmentScreen(PadScreen):
    """`finished` is given the record as the screen closes, if there is a verdict by then.

    A kiosk has no clerk: it closes by itself, and gives up on a signature that does not come.
    """

    def __init__(
        self,
        shell: Shell,
        *,
        kiosk: bool = False,
        clerk_number: str = "",
        language: Language = ENGLISH,
        finished: Callable[[EnrolmentRecord], None] | None = None,
    ) -> None:
        super().__init__(shell, phrase("Enrolment check"), _KIOSK_TIMEOUT_MS)
        self._kiosk, self._finished = kiosk, finished
        self._only_looks = False  # The clerk has said that they save nothing, and has not since.
        self.flow = self._new_flow(clerk_number)
        self.signing = SigningPage(
            redo=lambda: self.flow.redo(), keep=lambda: self.flow.keep_fragment()
        )
        self.signing.pad.set_pause_judge(lambda so_far, then: self.flow.judge_pause(so_far, then))
        self.signing.pad.take_closing.connect(lambda capture: self.flow.foresee(capture))
        self.signing.pad.take_finished.connect(self._take_finished)
        self.forge_button = button("Try to forge it", lambda: self.flow.forge(), "F")
        self.verdict = VerdictPage(
            lambda index, extra: self.flow.replace(index, with_extra=extra),
            self.forge_button,
            button("Overrule…", self._ask_to_overrule, "O"),
            button("Save…", self._ask_where_to_save, "S"),
            button("Finish", shell.pop, "Enter", primary=True)
            if finished
            else button("Next person", self._next_person, "N", primary=True),
        )
        self.number_field = self._make_number_field()
        self._number_entry = panel(
            row(button("Your number", self.number_field.setFocus, "Y"), self.number_field)
        )
        self.header.addWidget(self._number_entry)
        self.timeout.timeout.connect(self._stop_waiting)
        self.pen_poll.timeout.connect(self._see_if_pen_is_done)
        self._warned_of: Capture | None = None
        self.lay_out(self.signing, self.verdict, language)

    def closed(self) -> None:
        if self._finished and self.flow.record:
            self._finished(self.flow.record)

    def go_back(self) -> None:
        if self.number_field.hasFocus():
            self.setFocus()
        elif self.flow.clerk_can_decline:
            self.flow.decline()
        else:
            super().go_back()

    def loss(self) -> Loss | None:
        if self._finished or self._kiosk or not self.flow.is_unsaved:  # A caller does the saving.
            return None
        if self._only_looks and not self.flow.clerk_number:  # Whoever numbers it means to keep it.
            return None
        if self.flow.was_ever_saved:
            return Loss("Discard what is new?", "The enrolment has changed since it was saved.")
        text = "It is not saved, so no later signature could be checked against it."
        return Loss("Discard this enrolment?", text)

    def _new_flow(self, clerk_number: str = "") -> Enrolment:
        return Enrolment(
            self.run,
            self.refresh,
            kiosk=self._kiosk,
            clerk_number=clerk_number,
            is_writing=lambda: self.signing.pad.writing,
        )

    def _make_number_field(self) -> QLineEdit:
        field = QLineEdit(placeholderText="Optional: saved with the five")
        field.setAccessibleName("Your number for this enrolment")
        field.setFixedWidth(_NUMBER_WIDTH_PX)
        field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Unasked, it would swallow the keys.
        field.textEdited.connect(lambda text: self.flow.set_clerk_number(text))
        field.returnPressed.connect(self.setFocus)
        return field

    def draw(self) -> None:
        flow = self.flow
        leave = phrase("Cancel") if self._finished and not flow.record else phrase("Back")
        self._number_entry.setVisible(flow.phase is EnrolmentPhase.VERDICT and not self._kiosk)
        self.rename_back(phrase("To the verdict") if flow.clerk_can_decline else leave)
        if flow.waits_for_pen:
            self.pen_poll.start()
        else:
            self.pen_poll.stop()
        if flow.fragment and flow.fragment is not self._warned_of:
            self._warned_of = flow.fragment
            self.shell.play(Sound.ATTENTION)
        if flow.declines_on_timeout or (self._kiosk and flow.waits_for_pen):
            self.timeout.start()
        else:
            self.timeout.stop()
        if flow.is_over:
            self.shell.pop()
        elif flow.phase is EnrolmentPhase.VERDICT and flow.record:
            self.signing.clear()
            self.number_field.setText(flow.clerk_number)
            self.forge_button.setEnabled(flow.sets_available)
            self.verdict.display(flow.record, verdict_remark(flow), flow.can_use_extra)
            self.pages.setCurrentWidget(self.verdict)
        else:
            self.pages.setCurrentWidget(self.signing)
            self.signing.display(flow)

    def _take_finished(self, capture: Capture) -> None:
        self.flow.add(capture)
        self.shell.play(Sound.ATTENTION if self.flow.needs_attention else Sound.TAKEN)

    def _stop_waiting(self) -> None:
        if self.flow.waits_for_pen:  # Nobody may keep a kiosk's caller waiting by writing on.
            self.signing.pad.finish()
        elif not self.signing.pad.writing:
            self.flow.decline()

    def _see_if_pen_is_done(self) -> None:
        if not self.signing.pad.writing:
            self.flow.proceed()

    def _next_person(self) -> None:
        only_looks = QCheckBox("I only look at verdicts: stop asking until I save or number one")
        only_looks.setChecked(self._only_looks and not self.flow.clerk_number)

        def begin() -> None:
            self._only_looks = only_looks.isChecked()
            self.flow = self._new_flow()
            self.refresh()

        self.confirm_loss(begin, only_looks)

    def _ask_to_overrule(self) -> None:
        assert self.flow.record is not None
        current = self.flow.record.verdict.outcome
        outcome = choice(
            (name, outcome) for outcome, name in OUTCOME_NAMES.items() if outcome is not current
        )
        reason = QLineEdit(placeholderText="For example: identity card seen, hand in a cast")
        Dialog(
            self,
            "Overrule the verdict",
            "Your verdict and reason are kept beside the computed ones.",
            form(("Verdict", outcome), ("Reason", reason)),
            confirm="Overrule",
            action=lambda: self.flow.overrule(
                EnrolmentOutcome(outcome.currentData()), reason.text()
            ),
        )
        reason.setFocus()

    def _ask_where_to_save(self) -> None:
        start = self.shell.settings.text("enrolment folder")
        pick_folder(self, "Save the signatures and the verdict in", self._save, start)

    def _save(self, parent: Path) -> None:
        self.shell.notify(*saved_remark(self.flow.save_under(parent)))
        self.shell.settings.set("enrolment folder", str(parent))
        self._only_looks = False
