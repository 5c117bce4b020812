"""The widgets that draw signatures: one large view, a strip of thumbnails, and a target's card."""

from collections.abc import Collection, Sequence

import numpy as np
from PySide6.QtCore import QElapsedTimer, QLineF, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPixmap, QPixmapCache, QResizeEvent, QShortcut

from sigcap.arrays import Floats
from sigcap.phrases import phrase
from sigcap.signature import RATE_HZ, Signature
from sigcap.ui.theme import colors
from sigcap.ui.widgets.basics import Card, ElidedLabel, button, row, set_caption
from sigcap.ui.widgets.canvas import Canvas, pen, polyline, rounded
from sigcap.ui.widgets.speech import say

PixelsPerUnit = tuple[float, float]  # Pixels per unit of x, and of y.


class SignatureView(Canvas):
    """Shows one signature, or `placeholder` while there is none."""

    time_changed = Signal(float)  # Seconds into the replay.
    replay_finished = Signal()
    resized = Signal()

    def __init__(self, accessible_name: str, placeholder: str = "") -> None:
        super().__init__(accessible_name)
        self.setMinimumSize(80, 44)
        self.signature: Signature | None = None
        self._placeholder = placeholder
        self._behind: Sequence[Signature] = ()
        self._scaled_with: Sequence[Signature] = ()
        self._heat: Floats | None = None
        self._highlight: slice | None = None
        self._true_scale: PixelsPerUnit | None = None
        self._time: float | None = None
        self._speed = 1.0
        self._clock = QElapsedTimer()
        self._ticker = QTimer(self, interval=16)
        self._ticker.timeout.connect(self._advance)

    @property
    def replaying(self) -> bool:
        return self._ticker.isActive()

    @property
    def at_true_size(self) -> bool:
        return self.signature is not None and self._scale(self.signature) is self._true_scale

    def share_of(self, scale: PixelsPerUnit) -> float:
        """How large the signature is drawn, as a share of its size at `scale`."""
        return 1.0 if self.signature is None else self._scale(self.signature)[0] / scale[0]

    def display(
        self,
        signature: Signature | None,
        *,
        behind: Sequence[Signature] = (),
        heat: Floats | None = None,
        highlight: slice | None = None,
        true_scale: PixelsPerUnit | None = None,
        scaled_with: Sequence[Signature] = (),
    ) -> None:
        """Show a signature, and stop any replay.

        The signatures `behind` are drawn faintly under it. `heat` has a value from 0 to 1 for each
        point, and higher values are drawn redder and thicker. `highlight` puts a halo under those
        points. With `true_scale` the signature is drawn at its real size, if that fits.
        Otherwise it gets the scale at which those in `scaled_with` would fit as well.
        """
        self.signature, self._behind, self._scaled_with = signature, behind, scaled_with
        self._heat, self._highlight, self._true_scale = heat, highlight, true_scale
        self.seek(None)

    def set_true_scale(self, true_scale: PixelsPerUnit | None) -> None:
        """Change the scale without stopping a replay."""
        self._true_scale = true_scale
        self.update()

    def replay(self, speed: float = 1.0, start: float = 0.0) -> None:
        """Animate the writing from `start` seconds on, over a faint copy of the whole."""
        self._time, self._speed = start, speed
        self._clock.start()
        self._ticker.start()

    def seek(self, seconds: float | None) -> None:
        """Stop any replay and show the ink as it was after `seconds`, or all of it for None."""
        self._ticker.stop()
        self._time = seconds
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def _box(self) -> QRectF:
        return QRectF(self.rect()).adjusted(6, 6, -6, -6)

    def _scale(self, signature: Signature) -> PixelsPerUnit:
        fitting = fitting_scale([signature, *self._behind, *self._scaled_with], self._box())
        if self._true_scale and max(self._true_scale) <= fitting[0]:
            return self._true_scale
        return fitting

    def _advance(self) -> None:
        end = self.signature.duration if self.signature else 0.0
        self._time = min((self._time or 0.0) + self._clock.restart() / 1000 * self._speed, end)
        self.time_changed.emit(self._time)
        self.update()
        if self._time == end:
            self.seek(None)
            self.replay_finished.emit()

    def draw(self, painter: QPainter) -> None:
        theme, signature = colors(), self.signature
        if signature is None:
            painter.setPen(theme.muted)
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignCenter, say(self, self._placeholder)
            )
            return
        box, scale = self._box(), self._scale(signature)
        width = float(np.clip(signature.radius * scale[0] / 30, 1.0, 1.9))
        if self._highlight:
            x, y = to_pixels(signature, box, scale)
            painter.setPen(pen(theme.accent, 14, alpha=0.22))
            first, last, _ = self._highlight.indices(len(signature))
            for stroke in signature.strokes:
                part = slice(max(stroke.start, first), min(stroke.stop, last))
                painter.drawPolyline(polyline(*rounded(x[part], y[part])))
        painter.setPen(pen(theme.muted, 1.0, alpha=0.45))
        for other in self._behind:
            draw_strokes(painter, other, box, scale)
        if self._time is not None:
            draw_strokes(painter, signature, box, scale)
            now = min(round(self._time * RATE_HZ), len(signature) - 1)
            painter.setPen(pen(theme.text, width))
            draw_strokes(painter, signature, box, scale, now + 1)
            x, y = to_pixels(signature, box, scale)
            painter.setPen(pen(theme.accent, 1.5))
            if signature.contact[now]:
                painter.setBrush(QColor(theme.accent))
            painter.drawEllipse(QPointF(x[now], y[now]), 4, 4)
        elif self._heat is not None:
            _draw_heat(painter, signature, *to_pixels(signature, box, scale), self._heat)
        else:
            painter.setPen(pen(theme.text, width))
            draw_strokes(painter, signature, box, scale)


def ink_pixmap(signature: Signature, color: str, size: QSize, pixel_ratio: float) -> QPixmap:
    """A thumbnail's ink. Cached, since a take has thousands of points and is repainted often."""
    ink = hash((signature.x.tobytes(), signature.y.tobytes(), signature.contact.tobytes()))
    key, pixmap = f"{ink} {color} {size.toTuple()} {pixel_ratio}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = QPixmap(size * pixel_ratio)
        pixmap.setDevicePixelRatio(pixel_ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(color))
            draw_strokes(painter, signature, QRectF(1, 1, size.width() - 2, size.height() - 2))
        QPixmapCache.insert(key, pixmap)
    return pixmap


def draw_strokes(
    painter: QPainter,
    signature: Signature,
    box: QRectF,
    scale: PixelsPerUnit | None = None,
    points: int | None = None,
) -> None:
    """Draw the ink, or its first `points`, with the painter's pen."""
    x, y = to_pixels(signature, box, scale or fitting_scale([signature], box))
    x, y = x[:points], y[:points]
    for stroke in signature.strokes:
        line = polyline(*rounded(x[stroke], y[stroke]))
        if line.size() == 1:
            painter.drawPoints(line)
        else:
            painter.drawPolyline(line)


def fitting_scale(signatures: Sequence[Signature], box: QRectF) -> PixelsPerUnit:
    """The largest undistorted scale at which all the ink fits."""
    width = max(np.ptp(signature.x[signature.contact]) for signature in signatures)
    height = max(np.ptp(signature.y[signature.contact]) for signature in signatures)
    scale = min(box.width() / (width or 1e-9), box.height() / (height or 1e-9))
    return scale, scale


def to_pixels(signature: Signature, box: QRectF, scale: PixelsPerUnit) -> tuple[Floats, Floats]:
    """Pixel positions that centre the ink in `box`."""
    x, y = signature.x[signature.contact], signature.y[signature.contact]
    return (
        box.center().x() + (signature.x - (x.min() + x.max()) / 2) * scale[0],
        box.center().y() - (signature.y - (y.min() + y.max()) / 2) * scale[1],
    )


def _draw_heat(painter: QPainter, signature: Signature, x: Floats, y: Floats, heat: Floats) -> None:
    theme = colors()
    lines: list[list[QLineF]] = [[], [], []]
    for stroke in signature.strokes:
        points = np.column_stack(rounded(x[stroke], y[stroke]))
        levels = np.digitize(heat[stroke][1:], (1 / 3, 2 / 3))
        for step, ends in enumerate(np.hstack((points[:-1], points[1:])).tolist()):
            lines[levels[step * len(levels) // (len(points) - 1)]].append(QLineF(*ends))
    for level, (color, width) in enumerate(
        ((theme.text, 1.7), (theme.warn, 3.0), (theme.bad, 4.5))
    ):
        painter.setPen(pen(color, width))
        painter.drawLines(lines[level])


_GAP_PX = 8
_MAX_SLOT_WIDTH_PX = 150


class TakeStrip(Canvas):
    def __init__(self) -> None:
        super().__init__("Takes")
        self.setFixedHeight(58)
        self.takes: Sequence[Signature] = ()
        self._slots = 0
        self._flagged: Collection[int] = ()

    def display(
        self, takes: Sequence[Signature], slots: int, flagged: Collection[int] = ()
    ) -> None:
        """`flagged` holds the indices of the takes to mark with a warning."""
        shown = list(takes), max(slots, len(takes)), list(flagged)
        if shown != (self.takes, self._slots, self._flagged):
            self.takes, self._slots, self._flagged = shown
            self.setAccessibleDescription(f"{len(takes)} of {slots} taken")
            self.update()

    def draw(self, painter: QPainter) -> None:
        theme = colors()
        pitch = min((self.width() + _GAP_PX) / max(self._slots, 1), _MAX_SLOT_WIDTH_PX)
        for index in range(self._slots):
            box = QRectF(
                round(index * pitch) + 0.5, 0.5, int(pitch) - _GAP_PX - 1, self.height() - 1
            )
            taken, flagged = index < len(self.takes), index in self._flagged
            is_next = index == len(self.takes)
            painter.setPen(theme.warn if flagged else theme.accent if is_next else theme.line)
            painter.setBrush(QColor(theme.surface if taken else theme.window))
            painter.drawRoundedRect(box, 6, 6)
            painter.setPen(theme.warn if flagged else theme.muted)
            caption = f"{index + 1} !" if flagged else str(index + 1)
            painter.drawText(box.adjusted(6, 3, 0, 0), Qt.AlignmentFlag.AlignLeft, caption)
            if taken:
                painter.setPen(pen(theme.text))
                draw_strokes(painter, self.takes[index], box.adjusted(16, 8, -8, -6))


def zoom_caption(enlarged: bool) -> str:
    """The caption of the button that switches to the other size."""
    return phrase("True size") if enlarged else phrase("Enlarge")


class TargetCard(Card):
    """The signature to imitate. "True size" is the scale of the forger's own ink on the pad."""

    def __init__(self, pixel: PixelsPerUnit | None = None) -> None:
        """`pixel` is the true scale for a target that is not in millimetres, if it is known."""
        self.view = SignatureView(phrase("The signature to imitate"))
        self.size_note = ElidedLabel(role="muted")
        self._zoom = button(zoom_caption(False), self._switch_size, "Z")
        self._zoom.setProperty("compact", True)
        self.pixel_scale = pixel
        self._ink_scale: PixelsPerUnit | None = None
        self._enlarged = False
        super().__init__((self.view, 1), row((self.size_note, 1), self._zoom), spacing=0)
        self.body.setContentsMargins(8, 6, 8, 6)
        self.view.resized.connect(self._update_size_note)
        for key in self.findChildren(QShortcut):  # The card may be on the signer's monitor.
            key.setContext(Qt.ShortcutContext.ApplicationShortcut)

    def display(self, target: Signature | None) -> None:
        self.view.display(target)
        self._rescale()

    def match_scale(self, pixels_per_mm: float | None) -> None:
        """Give the scale of the forger's own ink, or None where it is not known."""
        self._ink_scale = (pixels_per_mm, pixels_per_mm) if pixels_per_mm else None
        self._rescale()

    def _true_scale(self) -> PixelsPerUnit | None:
        target = self.view.signature
        return self._ink_scale if target is not None and target.in_mm else self.pixel_scale

    def _rescale(self) -> None:
        self.view.set_true_scale(None if self._enlarged else self._true_scale())
        self._zoom.setVisible(self._true_scale() is not None)
        set_caption(self._zoom, zoom_caption(self._enlarged))
        self._update_size_note()

    def _update_size_note(self) -> None:
        if (scale := self._true_scale()) is None:
            note = phrase("Not to scale")
        elif (percent := round(100 * self.view.share_of(scale))) == 100:
            note = phrase("True size")
        elif percent < 100:
            note = phrase("Reduced to {percent} %", percent=percent)
        else:
            note = phrase("Enlarged to {percent} %", percent=percent)
        self.size_note.setText(note)

    def _switch_size(self) -> None:
        self._enlarged = not self._enlarged
        self._rescale()
