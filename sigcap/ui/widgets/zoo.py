"""The zoo plot: every writer by Personal and Relative Entropy, with an animal in each corner."""

import html
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QGraphicsRectItem, QSizePolicy

from sigcap.engine.menagerie import Animal, Boundaries
from sigcap.engine.profile import Profile
from sigcap.languages import Language
from sigcap.phrases import joined, phrase
from sigcap.ui.theme import Colors, colors
from sigcap.ui.widgets.basics import label
from sigcap.ui.widgets.canvas import SMALL_FONT_PX
from sigcap.ui.widgets.chart import Chart
from sigcap.ui.widgets.speech import is_language_change, language_of

# Both axes are logarithmic, and scaled to put the category boundaries at 1 and 2. Writers measured
# with different K have different boundaries, and this way each still appears in their category.
_AXIS_MIN, _AXIS_MAX = -0.5, 3.5
_CORNERS = {  # Whether each animal's corner is on the right, and at the top.
    Animal.CHAMELEON: (False, False),
    Animal.WORM: (True, False),
    Animal.DOVE: (False, True),
    Animal.PHANTOM: (True, True),
}
# Each caption and entry of the key has a short form, for a small plot.
_PE_CAPTION = phrase("PE: harder to recognise →")
_RE_CAPTIONS = phrase("RE: harder to forge →"), phrase("harder to forge →")
_KEYS_NOT_FORGED = phrase("▲ not forged yet"), phrase("▲ not forged")
_KEYS_UNEARNED = phrase("○ poor forgeries: no Dove or Phantom yet"), phrase("○ poor forgeries")
_HARD_TO_FORGE = phrase("hard to forge")
_FULL_KEY_WIDTH_PX = 400
_FULL_CAPTION_HEIGHT_PX = 140

_RING_PX = 14
_CLEARANCE_PX = _RING_PX / 2 + 1  # Between a dot's centre and any label.
_MAX_LABEL_SHARE = 0.16  # Of the plot's height, for each of the two rows of labels.


class _Place(NamedTuple):
    x: float
    y: float | None  # None until the writer has an RE.
    unearned: bool


class ZooPlot(Chart):
    """A dot for each writer, hollow if their RE is high only because the forgeries are poor.

    The animals are named above and below the area in which dots can fall, so the two never meet.
    Writers without an RE yet are triangles in a row of their own, under it all.
    """

    writer_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__("Zoo plot")
        self.setMinimumSize(250, 150)
        self._places: dict[str, _Place] = {}
        self._marked: _Place | None = None
        self._no_re_y = _AXIS_MIN
        self._boundaries = pg.PlotCurveItem(
            x=np.array([1, 1, 2, 2, *(_AXIS_MIN, _AXIS_MAX) * 2]),
            y=np.array([*(_AXIS_MIN, _AXIS_MAX) * 2, 1, 1, 2, 2]),
            connect="pairs",
        )
        self._cells = [_corner_cell(*corner) for corner in _CORNERS.values()]
        self.corners = {animal: _corner_label(*corner) for animal, corner in _CORNERS.items()}
        self.band = pg.PlotCurveItem(x=np.zeros(2), y=np.array([_AXIS_MIN, _AXIS_MAX]))
        self._with_re = pg.ScatterPlotItem(size=7, pen=None)
        self._unearned = pg.ScatterPlotItem(size=7, brush=None)
        self._without_re = pg.ScatterPlotItem(size=8, pen=None, symbol="t1")
        self._ring = pg.ScatterPlotItem(size=_RING_PX, brush=None)
        for item in (*self._cells, self._boundaries, *self.corners.values(), self.band, self._ring):
            self.plot_item.addItem(item)
        for dots in (self._with_re, self._unearned, self._without_re):
            dots.sigClicked.connect(lambda _, hit, event: self.writer_clicked.emit(hit[0].data()))
            self.plot_item.addItem(dots)
        self.band.hide()
        self.key = label(role="caption")
        self.key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.key.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        layout = self.layout()
        assert layout is not None
        layout.setSpacing(0)
        layout.addWidget(self.key)
        self.plot_item.vb.sigResized.connect(self._arrange)
        self.restyle(colors())
        self._arrange()

    def show_writers(self, profiles: Mapping[str, Profile]) -> None:
        """Plot the profiles, given by writer id. Those without a PE are left out."""
        self._places = {
            writer: place for writer, profile in profiles.items() if (place := _place(profile))
        }
        self._arrange()

    def mark(self, writer: str | Profile | None) -> None:
        """Draw a ring around one writer, given by id or by a profile newer than the plotted one."""
        place = self._places.get(writer) if isinstance(writer, str) else _place(writer)
        if place == self._marked:  # Repainting the plot takes milliseconds.
            return
        key, self._marked = self._key_text(), place
        if key == self._key_text():
            self._draw_ring()
        else:
            self._arrange()

    def show_band(self, profile: Profile | None) -> None:
        """Show a signer whose RE is not known yet as a vertical band at their PE."""
        place = _place(profile)
        self.band.setVisible(place is not None)
        if place:
            self.band.setPos(place.x, 0)

    def restyle(self, theme: Colors) -> None:
        super().restyle(theme)
        self._caption_axes()
        for corner in self.corners.values():
            corner.setColor(theme.muted)
        for cell in self._cells:
            cell.setBrush(_translucent(theme.muted, 0.08))
        self._boundaries.setPen(_translucent(theme.muted, 0.4), style=Qt.PenStyle.DashLine)
        band = pg.mkPen(_translucent(theme.accent, 0.3), width=12)
        band.setCapStyle(Qt.PenCapStyle.FlatCap)
        self.band.setPen(band)
        for dots in (self._with_re, self._without_re):
            dots.setBrush(_translucent(theme.muted, 0.75))
        self._unearned.setPen(theme.muted, width=1.2)
        self._ring.setPen(theme.accent, width=2)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if is_language_change(event):
            self._arrange()

    def _caption_axes(self) -> None:
        is_short = self.plot_item.vb.height() < _FULL_CAPTION_HEIGHT_PX
        for side, caption in (("bottom", _PE_CAPTION), ("left", _RE_CAPTIONS[is_short])):
            axis, markup = self.plot_item.getAxis(side), self.caption_html(caption)
            if axis.labelText != markup:
                axis.setLabel(markup)

    def _key_text(self) -> str:
        places = [*self._places.values(), *([self._marked] if self._marked else [])]
        entries = {
            _KEYS_NOT_FORGED: any(place.y is None for place in places),
            _KEYS_UNEARNED: any(place.unearned for place in places),
        }
        is_short = self.width() < _FULL_KEY_WIDTH_PX
        return joined(
            *(forms[is_short] for forms, is_used in entries.items() if is_used), separator="    "
        )

    def _arrange(self) -> None:
        """Widen the view by the pixels that the labels need, and draw the writers in it."""
        self.key.setText(self._key_text())
        self.key.setVisible(bool(self.key.text()))
        self._caption_axes()
        box = self.plot_item.vb
        width, height = max(box.width(), 100), max(box.height(), 90)
        labels_px = self._word_corners(width, height)
        has_row = self._key_text().startswith(_KEYS_NOT_FORGED)
        row_px = 2 * _CLEARANCE_PX if has_row else 0
        span = _AXIS_MAX - _AXIS_MIN
        x_per_px = span / (width - 2 * _CLEARANCE_PX)
        y_per_px = span / (height - 2 * (labels_px + _CLEARANCE_PX) - row_px)
        left, right = _AXIS_MIN - _CLEARANCE_PX * x_per_px, _AXIS_MAX + _CLEARANCE_PX * x_per_px
        below, above = _AXIS_MIN - _CLEARANCE_PX * y_per_px, _AXIS_MAX + _CLEARANCE_PX * y_per_px
        bottom, top = below - (labels_px + row_px) * y_per_px, above + labels_px * y_per_px
        self.plot_item.setRange(xRange=(left, right), yRange=(bottom, top), padding=0)
        for animal, (is_right, is_top) in _CORNERS.items():
            self.corners[animal].setPos(
                _AXIS_MAX if is_right else _AXIS_MIN, above if is_top else below
            )
        self._no_re_y = bottom + row_px / 2 * y_per_px
        self._draw_writers()

    def _word_corners(self, width: float, height: float) -> float:
        """Give the corners the fullest wording that has room, and return its height in pixels."""
        for separator in (", ", ",<br>", None):  # In the end the axes' captions give the meaning.
            for animal, corner in self.corners.items():
                _word_corner(corner, animal, separator, language_of(self))
            sizes = [corner.textItem.boundingRect() for corner in self.corners.values()]
            widest, highest = max(s.width() for s in sizes), max(s.height() for s in sizes)
            if widest <= width / 2 - 2 * _CLEARANCE_PX and highest <= height * _MAX_LABEL_SHARE:
                break
        return float(highest)

    def _draw_writers(self) -> None:
        for dots in (self._with_re, self._unearned, self._without_re):
            own = {
                writer: self._position(place)
                for writer, place in self._places.items()
                if self._dots_for(place) is dots
            }
            dots.setData(*np.array(list(own.values())).reshape(-1, 2).T, data=list(own))
        self._draw_ring()

    def _draw_ring(self) -> None:
        self._ring.setData(pos=[self._position(self._marked)] if self._marked else [])

    def _dots_for(self, place: _Place) -> pg.ScatterPlotItem:
        if place.y is None:
            return self._without_re
        return self._unearned if place.unearned else self._with_re

    def _position(self, place: _Place) -> tuple[float, float]:
        return place.x, self._no_re_y if place.y is None else place.y


def _place(profile: Profile | None) -> _Place | None:
    if profile is None or profile.personal_entropy is None:
        return None
    x, re = _on_axis(profile.personal_entropy, profile.pe_boundaries), profile.relative_entropy
    return _Place(x, None if re is None else _on_axis(re, profile.re_boundaries), profile.unearned)


def _on_axis(entropy: float, boundaries: Boundaries) -> float:
    medium_width = np.log(boundaries.high / boundaries.low) or 1.0
    position = 1 + np.log(max(entropy, 1e-9) / boundaries.low) / medium_width
    return float(min(max(position, _AXIS_MIN), _AXIS_MAX))


def _corner_cell(is_right: bool, is_top: bool) -> QGraphicsRectItem:
    """The tinted area of a corner's animal."""
    side = 1 - _AXIS_MIN
    cell = QGraphicsRectItem(2 if is_right else _AXIS_MIN, 2 if is_top else _AXIS_MIN, side, side)
    cell.setPen(Qt.PenStyle.NoPen)
    return cell


def _corner_label(is_right: bool, is_top: bool) -> pg.TextItem:
    corner = pg.TextItem(anchor=(int(is_right), int(is_top)))
    font = QFont()
    font.setPixelSize(SMALL_FONT_PX)
    corner.setFont(font)
    corner.textItem.document().setDocumentMargin(0)
    return corner


def _word_corner(
    corner: pg.TextItem, animal: Animal, separator: str | None, language: Language
) -> None:
    """`separator` goes between the two halves of the meaning. None leaves the meaning out."""
    is_right, is_top = _CORNERS[animal]
    halves = (
        (Animal.GOAT if is_right else Animal.SHEEP).meaning,
        _HARD_TO_FORGE if is_top else Animal.LAMB.meaning,
    )
    name, *said = (html.escape(language.say(each)) for each in (animal.caption, *halves))
    meaning = f"<br>{separator.join(said)}" if separator else ""
    side = "right" if is_right else "left"
    corner.setTextWidth(-1)
    corner.setHtml(f"<div align={side}><b>{name}</b>{meaning}</div>")
    corner.setTextWidth(corner.textItem.document().idealWidth())  # Alignment needs a set width.
    corner.setToolTip(language.say(animal.meaning.capitalize()))


def _translucent(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result
