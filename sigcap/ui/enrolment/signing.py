"""The page on which an enrolment's signatures and forgeries are written."""

from collections.abc import Callable

from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K
from sigcap.flows.enrolment import Enrolment, EnrolmentPhase
from sigcap.flows.enrolment_words import pad_prompt, prompt_and_hint, take_remark
from sigcap.phrases import phrase
from sigcap.ui.enrolment.pad_page import PadPage
from sigcap.ui.widgets.basics import button, column, keep_focus_off_buttons, row
from sigcap.ui.widgets.signature_view import TakeStrip, TargetCard


class SigningPage(PadPage):
    def __init__(self, redo: Callable[[], None], keep: Callable[[], None]) -> None:
        keep_button = button(phrase("Count it"), keep, "K")
        super().__init__(keep_button, redo=redo)
        self._keep = keep_button
        self._inked: Capture | None = None
        self.pad.scale_changed.connect(self._match_scale)
        self.target = TargetCard(pixel=(1, 1))  # It was written on this screen.
        self.strip = TakeStrip()
        self._replay = button(phrase("Replay"), self.target.view.replay, "P")
        self.setLayout(
            column(
                self.heading,
                (row((self.target, 1), (self.pad, 1)), 1),
                row((self.strip, 1), self.end_button, self.redo_button, self._replay),
            )
        )
        keep_focus_off_buttons(self)

    def display(self, flow: Enrolment) -> None:
        forging = flow.target is not None
        self._keep.setVisible(flow.fragment is not None)
        self.say(*prompt_and_hint(flow), take_remark(flow))
        replacing = [flow.replacing] if flow.phase is EnrolmentPhase.ONCE_MORE else []
        self.strip.display([take.signature for take in flow.shown_takes], ENROLMENT_K, replacing)
        self.target.setVisible(forging)
        self._replay.setVisible(forging)
        if flow.target is not None and self.target.view.signature is None:
            self._match_scale()
            self.target.display(flow.target)
            self.target.view.replay()
        self.can_redo = flow.can_redo
        self.arm(pad_prompt(flow), flow.invites_pen)
        if flow.joined and flow.joined is not self._inked:
            self._inked = flow.joined
            self.pad.show_take(flow.joined)

    def clear(self) -> None:
        super().clear()
        self.target.display(None)

    def _match_scale(self) -> None:
        self.target.match_scale(self.pad.pixels_per_mm)
