"""The signature to imitate, at true size if that is known and fits. A key enlarges it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShortcut

from sigcap.signature import Signature
from sigcap.ui.pen.screens import true_scale
from sigcap.ui.widgets.basics import STRETCH, Card, button, column, label, row, set_caption
from sigcap.ui.widgets.signature_view import PixelsPerUnit, SignatureView


def zoom_caption(enlarged: bool) -> str:
    """The caption of the button that switches to the other size."""
    return "True size" if enlarged else "Enlarge"


class TargetCard(Card):
    def __init__(self, pixel: PixelsPerUnit | None = None) -> None:
        """`pixel` is the true scale for a target that is not in millimetres, if it is known."""
        self.view = SignatureView("The signature to imitate")
        self.size_note = label(role="caption")
        self._zoom = button("", self._switch_size, "Z")
        self._pixel_scale = pixel
        self._enlarged = False
        super().__init__(row((self.view, 1), column(self.size_note, STRETCH, self._zoom)))
        for key in self.findChildren(QShortcut):  # The card may be on the signer's monitor.
            key.setContext(Qt.ShortcutContext.ApplicationShortcut)

    def display(self, target: Signature | None) -> None:
        scale = true_scale(self) if target is not None and target.in_mm else self._pixel_scale
        self.view.display(target, true_scale=None if self._enlarged else scale)
        self._zoom.setVisible(scale is not None)
        set_caption(self._zoom, zoom_caption(self._enlarged))
        self._update_size_note()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_size_note()

    def _update_size_note(self) -> None:
        self.size_note.setText("True size" if self.view.at_true_size else "Not to scale")

    def _switch_size(self) -> None:
        self._enlarged = not self._enlarged
        self.display(self.view.signature)
