"""Labels for text of any length, which never push their neighbours out of the window."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy

from sigcap.ui.widgets.basics import Role

_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
_SMALLEST_PX = 11


class Line(QLabel):
    """One line, which ends in an ellipsis where there is no room for all of it."""

    def __init__(self, text: str = "", role: Role = "body") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


class Prompt(Line):
    """Wraps in the room that it is given, in smaller type if it must."""

    def __init__(self) -> None:
        super().__init__(role="title")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def fitting_font(self) -> QFont:
        font = QFont(self.font())
        while font.pixelSize() > _SMALLEST_PX and not self.rect().contains(
            QFontMetrics(font).boundingRect(self.rect(), _WRAPPED, self.text())
        ):
            font.setPixelSize(font.pixelSize() - 1)
        return font

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.fitting_font())
            painter.drawText(self.rect(), _WRAPPED, self.text())
