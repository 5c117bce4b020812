"""All that the signer needs to see: the prompt, the target and the pad."""

from PySide6.QtWidgets import QWidget

from sigcap.flows.visit import Visit
from sigcap.flows.visit_words import prompt
from sigcap.ui.pen.pad import Pad
from sigcap.ui.study.paper import sheet_of
from sigcap.ui.widgets.basics import Prompt, column, panel, row
from sigcap.ui.widgets.target_card import TargetCard


class SignerView(QWidget):
    def __init__(self, visit: Visit) -> None:
        super().__init__()
        self._visit = visit
        protocol = visit.study.protocol
        self._sheet = sheet_of(protocol) if protocol.paper else None
        self.prompt = Prompt()
        self.target = TargetCard()
        self.pad = Pad()
        self.pad.set_end_delay(protocol.end_of_take_s)
        self.pad.set_frame_size(protocol.frame_mm)
        band = panel(row((self.prompt, 2), (self.target, 3), spacing=16))
        # Signatures and forgeries must get the same frame, in the same place.
        band.setFixedHeight(170 if protocol.forgers_per_signer else 80)
        self.setLayout(column(band, (self.pad, 1)))

    def refresh(self) -> None:
        visit = self._visit
        self.prompt.setText(prompt(visit, self._sheet))
        self.pad.set_sheet(self._sheet, visit.frames_used)
        target = visit.target_signature
        self.target.setVisible(target is not None)
        if target is not self.target.view.signature:
            self.target.display(target)
            self.pad.set_underlay(target if visit.study.protocol.forger_sees == "traced" else None)
            self.replay()

    def replay(self) -> None:
        if self._visit.may_replay:
            self._visit.replays += 1
            self.target.view.replay()
