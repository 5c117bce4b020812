"""What the pad draws under the ink: the frame, a signature to trace, and a map of the sheet."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPalette, QTransform
from PySide6.QtWidgets import QWidget

from sigcap.capture.calibration import PenCalibration
from sigcap.capture.samples import Calibration, Frame
from sigcap.capture.sheets import Sheet, Size
from sigcap.phrases import joined
from sigcap.signature import Signature
from sigcap.ui.pen.screens import desktop_area, to_desktop
from sigcap.ui.widgets.canvas import pen
from sigcap.ui.widgets.signature_view import draw_strokes, fitting_scale
from sigcap.ui.widgets.speech import say

_MARGIN_PX = 16
_CAPTION_HEIGHT_PX = 28
_MAP_WIDTH_PX = 96

# Real signatures overflow a small frame, so the view shows this much of the tablet around it.
_ROOM_MM = 70.0, 44.0
_MAX_FRAME_SHARE = 0.9  # Of the view's width or height.
_UNCALIBRATED_FRAME_SHARE = 0.75
_PEN_DISPLAY_TOLERANCE = 0.04


@dataclass(frozen=True)
class PadView:
    """The mapping from desktop pixels, in which the pen reports, to the pad's own."""

    to_pad: QTransform
    frame: QRectF  # On the pad.
    px_per_mm: Size | None  # On the pad, where known.

    @property
    def desktop_frame(self) -> Frame:
        frame = self.to_pad.inverted()[0].mapRect(self.frame)
        sides = frame.left(), frame.top(), frame.width(), frame.height()
        return Frame(*(round(side, 6) for side in sides))


@dataclass
class Guide:
    """What to draw under the ink. With a `sheet`, `index` is its current frame."""

    frame_mm: Size | None = None
    sheet: Sheet | None = None
    index: int = 0
    underlay: Signature | None = None
    inviting: bool = True

    def screen_view(self, pad: QWidget, pen_calibration: PenCalibration | None) -> PadView:
        """A view around a frame that lies, at its true size, under the middle of the pad.

        It is enlarged to suit the pad, except where the ink must stay right under the pen.
        """
        origin, area = pad.mapToGlobal(QPointF()), _usable_area(pad)
        to_monitor = to_desktop(pad.screen()).inverted()[0]
        under_pen = to_monitor * QTransform.fromTranslate(-origin.x(), -origin.y())
        if pen_calibration is None:
            size = area.size()
            if self.frame_mm:
                size = QSizeF(*self.frame_mm).scaled(size, Qt.AspectRatioMode.KeepAspectRatio)
                size *= _UNCALIBRATED_FRAME_SHARE
            return PadView(under_pen, _centred(size, area), None)
        calibration = pen_calibration.calibration
        scale = (
            to_monitor.m11() / calibration.mm_per_px_x,
            to_monitor.m22() / calibration.mm_per_px_y,
        )
        if self.frame_mm is None:
            return PadView(under_pen, area, scale)
        if _is_pen_display(pad, calibration):
            size = QSizeF(self.frame_mm[0] * scale[0], self.frame_mm[1] * scale[1])
            return PadView(under_pen, _centred(size.boundedTo(area.size()), area), scale)
        zoom, centre = _zoom(self.frame_mm, area), area.center()
        to_pad = (
            under_pen
            * QTransform.fromTranslate(-centre.x(), -centre.y())
            * QTransform.fromScale(zoom / scale[0], zoom / scale[1])
            * QTransform.fromTranslate(centre.x(), centre.y())
        )
        return PadView(to_pad, _centred(QSizeF(*self.frame_mm) * zoom, area), (zoom, zoom))

    def paper_view(
        self, pad: QWidget, sheet: Sheet, pen_calibration: PenCalibration | None
    ) -> PadView:
        """A view that enlarges the paper around its current frame."""
        area, frame = (
            _usable_area(pad).adjusted(_MAP_WIDTH_PX + _MARGIN_PX, 0, 0, 0),
            sheet.frame(self.index),
        )
        zoom = _zoom((frame.width, frame.height), area)
        shown = _centred(QSizeF(frame.width, frame.height) * zoom, area)
        to_pad = (
            to_paper(pad, sheet, pen_calibration)
            * QTransform.fromTranslate(-frame.left, -frame.top)
            * QTransform.fromScale(zoom, zoom)
            * QTransform.fromTranslate(shown.left(), shown.top())
        )
        return PadView(to_pad, shown, (zoom, zoom))

    def draw(self, painter: QPainter, pad: QWidget, view: PadView) -> None:
        palette, frame = pad.palette(), view.frame
        painter.setPen(pen(palette.mid().color().name(), 1.0))
        painter.setBrush(palette.base() if self.inviting else palette.window())
        painter.drawRoundedRect(QRectF(pad.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        if not self.inviting:
            return
        painter.setPen(pen(palette.placeholderText().color().name(), 1.2, alpha=0.55))
        painter.drawRect(frame)
        if self.underlay is not None:
            painter.setPen(pen(palette.highlight().color().name(), 5.0, alpha=0.28))
            draw_strokes(painter, self.underlay, frame, _tracing_scale(self.underlay, view))
        if self.sheet:
            _draw_sheet_map(painter, self.sheet, self.index, palette)

    def draw_caption(self, painter: QPainter, pad: QWidget, prompt: str, device: str) -> None:
        """Draw the bottom line: the prompt on the left, and the input device on the right."""
        palette, strip, device = pad.palette(), caption_strip(pad), say(pad, device)
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.setPen(palette.placeholderText().color())
        painter.drawText(strip, middle | Qt.AlignmentFlag.AlignRight, device)
        metrics = painter.fontMetrics()
        free = strip.width() - metrics.horizontalAdvance(device) - _MARGIN_PX
        parts = prompt, self.sheet.caption(self.index) if self.sheet and self.inviting else ""
        text = say(pad, joined(*parts, separator=" · "))
        painter.setPen(palette.text().color())
        painter.drawText(strip, middle, metrics.elidedText(text, Qt.TextElideMode.ElideRight, free))


def to_paper(pad: QWidget, sheet: Sheet, pen_calibration: PenCalibration | None) -> QTransform:
    """The transform from desktop pixels to millimetres on the sheet.

    Without a calibration, the sheet is assumed to cover the monitor.
    """
    monitor = desktop_area(pad.screen())
    x, y = monitor.center().x(), monitor.center().y()
    scale = sheet.area_mm[0] / monitor.width(), sheet.area_mm[1] / monitor.height()
    if pen_calibration:
        (x, y), scale = (
            pen_calibration.centre,
            (pen_calibration.calibration.mm_per_px_x, pen_calibration.calibration.mm_per_px_y),
        )
    return QTransform.fromTranslate(-x, -y) * QTransform.fromScale(*scale)


def caption_strip(pad: QWidget) -> QRect:
    width = pad.width() - 2 * _MARGIN_PX
    return QRect(_MARGIN_PX, pad.height() - _CAPTION_HEIGHT_PX, width, _CAPTION_HEIGHT_PX)


def _usable_area(pad: QWidget) -> QRectF:
    return QRectF(pad.rect()).adjusted(_MARGIN_PX, _MARGIN_PX, -_MARGIN_PX, -_CAPTION_HEIGHT_PX)


def _zoom(frame_mm: Size, area: QRectF) -> float:
    """The pixels to a millimetre at which the frame, and room around it, fill `area`."""
    width, height = (
        max(side / _MAX_FRAME_SHARE, room) for side, room in zip(frame_mm, _ROOM_MM, strict=True)
    )
    return max(0.1, min(area.width() / width, area.height() / height))


def _is_pen_display(pad: QWidget, calibration: Calibration) -> bool:
    """Whether the tablet is as large as the monitor, and so is taken to be the monitor."""
    size_mm, size_px = pad.screen().physicalSize(), desktop_area(pad.screen())
    return all(
        abs(px * mm_per_px - mm) < _PEN_DISPLAY_TOLERANCE * mm
        for px, mm_per_px, mm in (
            (size_px.width(), calibration.mm_per_px_x, size_mm.width()),
            (size_px.height(), calibration.mm_per_px_y, size_mm.height()),
        )
    )


def _centred(size: QSizeF, within: QRectF) -> QRectF:
    rect = QRectF(QPointF(), size)
    rect.moveCenter(within.center())
    return rect


def _tracing_scale(target: Signature, view: PadView) -> Size:
    """The scale at which a tracing comes out as large as its target, if that can be known."""
    if target.in_mm and view.px_per_mm:
        return view.px_per_mm
    fit = fitting_scale([target], view.frame)[0]
    if not target.in_mm and 0.8 < fit < 8:  # Probably written on this pad, in its pixels.
        return 1.0, 1.0
    return 0.8 * fit, 0.8 * fit


def _draw_sheet_map(painter: QPainter, sheet: Sheet, index: int, palette: QPalette) -> None:
    """A miniature of the sheet, with used frames grey and the current one highlighted."""
    zoom = _MAP_WIDTH_PX / max(sheet.area_mm)
    left, top = (_MARGIN_PX + side * zoom / 2 for side in sheet.area_mm)
    current = index % len(sheet)
    painter.setPen(pen(palette.placeholderText().color().name(), 1.0))
    for number in range(len(sheet)):
        frame = sheet.frame(number)
        fill = palette.mid() if number < current else palette.base()
        painter.setBrush(palette.highlight() if number == current else fill)
        corner = QPointF(left + frame.left * zoom, top + frame.top * zoom)
        painter.drawRect(QRectF(corner, QSizeF(frame.width - 1, frame.height - 1) * zoom))
