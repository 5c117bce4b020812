"""A task's picture, as large as there is room for."""

from PySide6.QtCore import QBuffer, QIODevice, QRect, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget


class PictureView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Picture to copy")
        self._file, self.image = b"", QImage()
        self._scaled = QImage()

    def display(self, file: bytes) -> None:
        """Show a PNG or JPEG file, or with no bytes nothing."""
        if file == self._file:
            return
        buffer = QBuffer()
        buffer.setData(file)
        buffer.open(QIODevice.OpenModeFlag.ReadOnly)
        reader = QImageReader(buffer)
        reader.setAutoTransform(True)  # A camera stores its pictures on their side.
        self._file, self.image, self._scaled = file, reader.read(), QImage()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        size = self.image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        pixels = size * self.devicePixelRatioF()
        if self._scaled.size() != pixels:
            self._scaled = self.image.scaled(
                pixels, mode=Qt.TransformationMode.SmoothTransformation
            )
        place = QRect(self.rect().topLeft(), size)
        place.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.fillRect(place, Qt.GlobalColor.white)  # Dark lines may have no background.
            painter.drawImage(place, self._scaled)
