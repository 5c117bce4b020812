"""What lies under the ink: the frame, a signature to trace, the map of a paper sheet."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPalette, QTransform
from PySide6.QtWidgets import QWidget

from sigcap.capture.calibration import PenCalibration
from sigcap.capture.samples import Frame
from sigcap.capture.sheets import Sheet, Size
from sigcap.signature import Signature
from sigcap.ui.widgets.canvas import pen
from sigcap.ui.widgets.signature_view import draw_strokes, fitting_scale

_MARGIN = 16
_CAPTION_HEIGHT = 28
_MAP_WIDTH = 96


@dataclass(frozen=True)
class View:
    """How the desktop's pixels, in which the pen reports, appear on the pad."""

    to_pad: QTransform
    frame: QRectF  # On the pad.
    px_per_mm: Size | None  # On the pad, where known.

    @property
    def desktop_frame(self) -> Frame:
        frame = self.to_pad.inverted()[0].mapRect(self.frame)
        return Frame(frame.left(), frame.top(), frame.width(), frame.height())


@dataclass
class Guide:
    frame_mm: Size | None = None
    sheet: Sheet | None = None
    index: int = 0
    underlay: Signature | None = None

    def screen_view(self, pad: QWidget, setup: PenCalibration | None) -> View:
        """Ink appears right under the pen, in a frame that has its true size on the tablet."""
        origin, room = pad.mapToGlobal(QPointF()), _room(pad)
        known = setup.calibration if setup else None
        scale = (1 / known.mm_per_px_x, 1 / known.mm_per_px_y) if known else None
        size = room.size()
        if self.frame_mm and scale:
            size = QSizeF(self.frame_mm[0] * scale[0], self.frame_mm[1] * scale[1]).boundedTo(size)
        elif self.frame_mm:
            size = QSizeF(*self.frame_mm).scaled(size, Qt.AspectRatioMode.KeepAspectRatio)
        return View(QTransform.fromTranslate(-origin.x(), -origin.y()), _centred(size, room), scale)

    def paper_view(self, pad: QWidget, sheet: Sheet, setup: PenCalibration | None) -> View:
        """The frame in use on the paper, enlarged to fill the pad."""
        room, frame = _room(pad).adjusted(_MAP_WIDTH + _MARGIN, 0, 0, 0), sheet.frame(self.index)
        zoom = max(0.1, 0.85 * min(room.width() / frame.width, room.height() / frame.height))
        shown = _centred(QSizeF(frame.width, frame.height) * zoom, room)
        to_pad = (
            to_paper(pad, sheet, setup)
            * QTransform.fromTranslate(-frame.left, -frame.top)
            * QTransform.fromScale(zoom, zoom)
            * QTransform.fromTranslate(shown.left(), shown.top())
        )
        return View(to_pad, shown, (zoom, zoom))

    def draw(self, painter: QPainter, pad: QWidget, view: View) -> None:
        palette, frame = pad.palette(), view.frame
        painter.setPen(pen(palette.mid().color().name(), 1.0))
        painter.setBrush(palette.base())
        painter.drawRoundedRect(QRectF(pad.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        painter.setPen(pen(palette.placeholderText().color().name(), 1.2, alpha=0.55))
        painter.drawRect(frame)
        if self.underlay is not None:
            painter.setPen(pen(palette.highlight().color().name(), 5.0, alpha=0.28))
            draw_strokes(painter, self.underlay, frame, _tracing_scale(self.underlay, view))
        if self.sheet:
            _draw_map(painter, self.sheet, self.index, palette)

    def draw_caption(self, painter: QPainter, pad: QWidget, prompt: str, source: str) -> None:
        """`source` says what the input device is."""
        palette, strip = pad.palette(), caption_strip(pad)
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.setPen(palette.placeholderText().color())
        painter.drawText(strip, middle | Qt.AlignmentFlag.AlignRight, source)
        metrics = painter.fontMetrics()
        free = strip.width() - metrics.horizontalAdvance(source) - _MARGIN
        parts = prompt, self.sheet.caption(self.index) if self.sheet else ""
        text = " · ".join(filter(None, parts))
        painter.setPen(palette.text().color())
        painter.drawText(strip, middle, metrics.elidedText(text, Qt.TextElideMode.ElideRight, free))


def to_paper(pad: QWidget, sheet: Sheet, setup: PenCalibration | None) -> QTransform:
    """From desktop pixels to millimetres on the sheet; uncalibrated, the sheet is the monitor."""
    monitor = QRectF(pad.screen().geometry())
    x, y = monitor.center().x(), monitor.center().y()
    scale = sheet.area_mm[0] / monitor.width(), sheet.area_mm[1] / monitor.height()
    if setup:
        (x, y), scale = setup.centre, (setup.calibration.mm_per_px_x, setup.calibration.mm_per_px_y)
    return QTransform.fromTranslate(-x, -y) * QTransform.fromScale(*scale)


def caption_strip(pad: QWidget) -> QRect:
    width = pad.width() - 2 * _MARGIN
    return QRect(_MARGIN, pad.height() - _CAPTION_HEIGHT, width, _CAPTION_HEIGHT)


def _room(pad: QWidget) -> QRectF:
    return QRectF(pad.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_CAPTION_HEIGHT)


def _centred(size: QSizeF, within: QRectF) -> QRectF:
    rect = QRectF(QPointF(), size)
    rect.moveCenter(within.center())
    return rect


def _tracing_scale(target: Signature, view: View) -> Size:
    """The scale at which a tracing comes out as large as its target, if that can be known."""
    if target.in_mm and view.px_per_mm:
        return view.px_per_mm
    fit = fitting_scale([target], view.frame)[0]
    if not target.in_mm and 0.8 < fit < 8:  # Taken in pixels, and of a size to be from this pad.
        return 1.0, 1.0
    return 0.8 * fit, 0.8 * fit


def _draw_map(painter: QPainter, sheet: Sheet, index: int, palette: QPalette) -> None:
    """The whole sheet in small: used frames grey, the present one filled."""
    zoom = _MAP_WIDTH / max(sheet.area_mm)
    left, top = (_MARGIN + side * zoom / 2 for side in sheet.area_mm)
    now = index % len(sheet)
    painter.setPen(pen(palette.placeholderText().color().name(), 1.0))
    for each in range(len(sheet)):
        frame = sheet.frame(each)
        fill = palette.mid() if each < now else palette.base()
        painter.setBrush(palette.highlight() if each == now else fill)
        corner = QPointF(left + frame.left * zoom, top + frame.top * zoom)
        painter.drawRect(QRectF(corner, QSizeF(frame.width - 1, frame.height - 1) * zoom))
