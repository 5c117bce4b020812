"""All that the signer needs to see: the prompt, the target and the pad, and at last their code."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigcap.capture.samples import Source
from sigcap.flows import visit_words
from sigcap.flows.visit import Visit
from sigcap.flows.visit_state import Phase
from sigcap.ui.pen.pad import Pad
from sigcap.ui.widgets.basics import Card, FittedLabel, column, panel, row
from sigcap.ui.widgets.picture import PictureView
from sigcap.ui.widgets.signature_view import TargetCard

_Align = Qt.AlignmentFlag
_ADVICE_HEIGHT_PX = 40


class SignerView(QWidget):
    """Words and target on the left, and the pad on the right, where nothing ever moves it."""

    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self._visit = visit
        protocol = visit.protocol
        self.prompt = FittedLabel("title")
        self.hint = FittedLabel(align=_Align.AlignTop)
        self.advice = FittedLabel()
        self.target = TargetCard()
        self.picture = PictureView()
        self._picture_files = {name: task.picture_bytes for name, task in protocol.tasks.items()}
        self.code = FittedLabel("display", _Align.AlignCenter)
        self.code.wrapping = Qt.TextFlag.TextSingleLine  # It would break at a dash.
        self._keep_code = FittedLabel(align=_Align.AlignHCenter | _Align.AlignTop)
        self._code_card = Card((self.code, 3), (self._keep_code, 2))
        self.pad = Pad()
        self.pad.set_end_delay(protocol.end_of_take_s)
        self.pad.set_pause_judge(visit.pen_paused)
        self.pad.scale_changed.connect(self._match_scale)
        words = column((self.prompt, 3), (self.hint, 2), spacing=4)
        shown = (self.target, 3), (self.picture, 3), (self._code_card, 1)
        beside_pad = panel(column((words, 1), *shown, spacing=6))
        for part in (beside_pad, self.pad, self.target, self._code_card):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        share = 48 if protocol.forgers_per_signer or any(self._picture_files.values()) else 34
        self.advice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.advice.setFixedHeight(_ADVICE_HEIGHT_PX)
        writing = row((beside_pad, share), (self.pad, 100 - share), spacing=12)
        self.setLayout(column((writing, 1), self.advice, spacing=4))

    def refresh(self) -> None:
        visit, hint = self._visit, visit_words.hint(self._visit)
        self.pad.set_inviting(visit.invites_writing)
        self.pad.set_gesture_enabled(visit.accepts_gesture)
        self.pad.set_frame_size(visit.protocol.frame_for(visit.task))
        self.pad.set_sheet(visit.sheet, visit.frames_used)
        self.prompt.setText(visit_words.prompt(visit))
        self.prompt.setAlignment(_Align.AlignBottom if hint else _Align.AlignVCenter)
        self.hint.setText(hint)
        self.hint.setVisible(bool(hint))
        self.advice.setText(visit_words.advice_to_signer(visit))
        self.advice.setVisible(
            not (visit.signer_language.language.is_english or visit.on_other_monitor)
        )
        self.code.setText(visit.code)
        self._keep_code.setText(visit.signer_language.protocol.prompts.slip)
        self._code_card.setVisible(visit.phase is Phase.DONE)
        self.picture.display(self._picture_files[visit.task] if visit.task else b"")
        self.picture.setVisible(visit.phase is Phase.SIGNING and not self.picture.image.isNull())
        target = visit.target_signature
        self.target.setVisible(target is not None)
        if target is not self.target.view.signature:
            self.target.pixel_scale = (1, 1) if self._target_is_in_pad_pixels() else None
            self.target.display(target)
            self._match_scale()
            self.pad.set_underlay(visit.signature_to_trace)
            self.replay()

    def replay(self) -> None:
        if self._visit.may_replay:
            self.target.view.replay()
            self._visit.replay_shown()

    def resizeEvent(self, event: QResizeEvent) -> None:
        size = max(24, min(self.width() / 26, self.height() / 12))
        self.prompt.set_largest(size)
        self.code.set_largest(2 * size)
        for smaller in (self.hint, self._keep_code):
            smaller.set_largest(0.6 * size)

    def _match_scale(self) -> None:
        self.target.match_scale(self.pad.pixels_per_mm)

    def _target_is_in_pad_pixels(self) -> bool:
        """Without a calibration, what was written on a pad is stored in the pad's own pixels."""
        visit = self._visit
        if visit.sheet or not (visit.step and visit.step.shown):
            return False
        return visit.study.takes.get(visit.step.shown).source in (Source.PEN, Source.MOUSE)
