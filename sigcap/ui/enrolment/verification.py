"""The screen that checks one signature against an enrolment: the pad, then the result."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QWidget

from sigcap.capture.samples import Capture
from sigcap.flows import verification_words as words
from sigcap.flows.enrolment_folder import SavedEnrolment
from sigcap.flows.verification import Verification, VerificationRecord
from sigcap.languages import ENGLISH, Language
from sigcap.phrases import phrase
from sigcap.signature import Signature
from sigcap.ui.enrolment.pad_page import PadPage
from sigcap.ui.enrolment.pad_screen import PadScreen
from sigcap.ui.shell import Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    Notice,
    button,
    column,
    keep_focus_off_buttons,
    label,
    row,
    set_tone,
)
from sigcap.ui.widgets.signature_view import SignatureView

_WRITING_ON_MS = 20_000  # Nobody may hold a result back for longer by writing on.


class VerificationScreen(PadScreen):
    """`finished` is given the flow as the screen closes. A kiosk never shows the result."""

    def __init__(
        self,
        shell: Shell,
        enrolment: SavedEnrolment,
        *,
        kiosk: bool = False,
        language: Language = ENGLISH,
        finished: Callable[[Verification], None] | None = None,
    ) -> None:
        super().__init__(shell, words.title(enrolment), _WRITING_ON_MS)
        self._finished = finished
        self.signing = _ProbePage()
        pad = self.signing.pad
        self.flow = Verification(
            enrolment, self.run, self.refresh, kiosk=kiosk, is_writing=lambda: pad.writing
        )
        pad.set_pause_judge(self.flow.judge_pause)
        pad.take_closing.connect(self.flow.foresee)
        pad.take_finished.connect(self._take_finished)
        pad.input_changed.connect(self._remark_on_device)
        self.again_button = button("Sign again", self.flow.sign_again, "A")
        self.reveal_button = button("Show the enrolled signature", self.flow.reveal, "E")
        self.result = _ResultPage(
            self.reveal_button,
            self.again_button,
            button("Finish", shell.pop, "Enter", primary=True),
        )
        self.timeout.timeout.connect(self.flow.conclude_now)
        self.pen_poll.timeout.connect(self.flow.proceed)
        self.lay_out(self.signing, self.result, language)

    def closed(self) -> None:
        if self._finished:
            self._finished(self.flow)

    def go_back(self) -> None:
        if self.flow.clerk_can_decline:
            self.flow.decline()
        else:
            super().go_back()

    def draw(self) -> None:
        flow = self.flow
        leave = phrase("Cancel") if self._finished and not flow.record else phrase("Back")
        self.rename_back(phrase("To the result") if flow.clerk_can_decline else leave)
        for timer in self.timeout, self.pen_poll:
            if not flow.waits_for_pen:
                timer.stop()
            elif not timer.isActive():
                timer.start()
        if flow.is_over:
            self.shell.pop()
        elif flow.record and not flow.is_signing:
            self.signing.clear()
            self.again_button.setEnabled(flow.can_sign_again)
            self.reveal_button.setEnabled(flow.revealed is None)
            self.result.display(flow.record, flow.revealed)
            self.pages.setCurrentWidget(self.result)
        else:
            self.pages.setCurrentWidget(self.signing)
            self._remark_on_device()
            self.signing.arm(words.pad_prompt(flow), inviting=flow.probe is None)

    def _remark_on_device(self) -> None:
        remark = words.take_remark(self.flow, self.signing.pad.device)
        self.signing.say(*words.prompt_and_hint(self.flow), remark)

    def _take_finished(self, capture: Capture) -> None:
        self.flow.add(capture)
        self.shell.play(Sound.ATTENTION if self.flow.fault else Sound.TAKEN)


class _ProbePage(PadPage):
    def __init__(self) -> None:
        super().__init__()
        keys = row(STRETCH, self.end_button, self.redo_button)
        self.setLayout(column(self.heading, (self.pad, 1), keys))
        keep_focus_off_buttons(self)


class _ResultPage(QWidget):
    """The signer may see this page, so it draws only their own ink unless the clerk asks."""

    def __init__(self, reveal: QPushButton, *actions: QPushButton) -> None:
        super().__init__()
        self.headline = label(role="display")
        self.reason = label(role="heading", wrap=True)
        self.advice = label(wrap=True)
        self.remark = Notice()
        self.shape = SignatureView(phrase("Where the shape differs"))
        self.pace = SignatureView(phrase("Where the pace differs"))
        self.enrolled = SignatureView(phrase("The enrolled signature"))
        self.shape_caption = label(role="caption", wrap=True)
        self.pace_caption = label(role="caption", wrap=True)
        shape, pace, self._enrolled_card = (
            Card(label(view.name, "heading"), (view, 1), caption)
            for view, caption in (
                (self.shape, self.shape_caption),
                (self.pace, self.pace_caption),
                (
                    self.enrolled,
                    label(phrase("The most typical of the five."), "caption", wrap=True),
                ),
            )
        )
        warning = label("Turn the screen away first. It ends the signing.", "caption")
        self.setLayout(
            column(
                Card(
                    row(self.headline, (column(self.reason, self.advice, spacing=2), 1), spacing=24)
                ),
                self.remark,
                (row((shape, 1), (pace, 1), (self._enrolled_card, 1)), 1),
                row(reveal, warning, STRETCH, *actions),
            )
        )

    def display(self, record: VerificationRecord, enrolled: Signature | None) -> None:
        headline, tone = words.headline(record)
        self.headline.setText(headline)
        set_tone(self.headline, tone)
        self.reason.setText(words.reason(record))
        self.advice.setText(words.advice(record))
        self.remark.say(*words.remark(record))
        self.shape.display(record.probe.signature, heat=record.result.shape_heat)
        self.pace.display(record.probe.signature, heat=record.result.pace_heat)
        self.shape_caption.setText(words.shape_caption(record))
        self.pace_caption.setText(words.pace_caption(record))
        self.enrolled.display(enrolled)
        self._enrolled_card.setVisible(enrolled is not None)
