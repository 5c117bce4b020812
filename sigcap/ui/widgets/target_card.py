"""The signature to imitate: at true size where that is known and fits, or enlarged on a key."""

from PySide6.QtGui import QResizeEvent

from sigcap.signature import Signature
from sigcap.ui.pen.screens import true_scale
from sigcap.ui.widgets.basics import STRETCH, Card, button, column, label, row, set_caption
from sigcap.ui.widgets.signature_view import SignatureView


class TargetCard(Card):
    def __init__(self) -> None:
        self.view = SignatureView("The signature to imitate")
        self.size_note = label(role="caption")
        self._zoom = button("Enlarge", self._switch_size, "Z")
        self._enlarged = False
        super().__init__(row((self.view, 1), column(self.size_note, STRETCH, self._zoom)))

    def display(self, target: Signature | None) -> None:
        to_scale = target is not None and target.in_mm and not self._enlarged
        self.view.display(target, true_scale=true_scale(self) if to_scale else None)
        self._zoom.setVisible(target is not None and target.in_mm)
        set_caption(self._zoom, "Shrink" if self._enlarged else "Enlarge")
        self._say_size()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._say_size()

    def _say_size(self) -> None:
        self.size_note.setText("True size" if self.view.at_true_size else "Not to scale")

    def _switch_size(self) -> None:
        self._enlarged = not self._enlarged
        self.display(self.view.signature)
