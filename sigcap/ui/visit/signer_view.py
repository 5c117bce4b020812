"""All that the signer needs to see: the prompt, the target and the pad."""

from PySide6.QtWidgets import QWidget

from sigcap.flows.visit import Visit
from sigcap.flows.visit_words import prompt
from sigcap.ui.pen.pad import Pad
from sigcap.ui.widgets.basics import Prompt, column, panel, row
from sigcap.ui.widgets.signature_view import TargetCard


class SignerView(QWidget):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self._visit = visit
        protocol = visit.study.protocol
        self.prompt = Prompt()
        self.target = TargetCard()
        self.pad = Pad()
        self.pad.set_end_delay(protocol.end_of_take_s)
        self.pad.set_frame_size(protocol.frame_mm)
        above_pad = panel(row((self.prompt, 2), (self.target, 3), spacing=16))
        # Signatures and forgeries must get the same frame, in the same place.
        above_pad.setFixedHeight(170 if protocol.forgers_per_signer else 80)
        self.setLayout(column(above_pad, (self.pad, 1)))

    def refresh(self) -> None:
        visit = self._visit
        if visit.records_pen:
            self.pad.arm()
        else:
            self.pad.hold()
        self.prompt.setText(prompt(visit))
        self.pad.set_sheet(visit.sheet, visit.frames_used)
        target = visit.target_signature
        self.target.setVisible(target is not None)
        if target is not self.target.view.signature:
            self.target.display(target)
            self.pad.set_underlay(visit.signature_to_trace)
            self.replay()

    def replay(self) -> None:
        if self._visit.may_replay:
            self.target.view.replay()
            self._visit.replay_shown()
