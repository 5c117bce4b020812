"""The zoo plot: every writer by Personal and Relative Entropy, among the animals' territories.

Importing pyqtgraph takes a third of a second, so import this module only when it is needed.
"""

import re
from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigcap.arrays import Floats
from sigcap.engine.menagerie import Animal, Boundaries
from sigcap.engine.profile import Profile
from sigcap.ui.theme import colors
from sigcap.ui.widgets.basics import column

# Both axes count zones: the boundaries lie at 1 and 2, with a logarithmic scale through them.
# A writer then stands in the right territory whatever number of signatures was used.
_LOW, _HIGH = -0.5, 3.5
_UNFORGED_Y = _LOW + 0.1
_CORNERS = {
    Animal.CHAMELEON: (_LOW, _LOW + 0.2, (0, 1)),
    Animal.WORM: (_HIGH, _LOW + 0.2, (1, 1)),
    Animal.DOVE: (_LOW, _HIGH, (0, 0)),
    Animal.PHANTOM: (_HIGH, _HIGH, (1, 0)),
}


def _in_zones(value: float, boundaries: Boundaries) -> float:
    zone = np.log(boundaries.high / boundaries.low) or 1.0
    position = 1 + np.log(max(value, 1e-9) / boundaries.low) / zone
    return float(min(max(position, _LOW + 0.25), _HIGH - 0.1))


def _place(profile: Profile | None) -> tuple[float, float] | None:
    if profile is None or profile.personal_entropy is None:
        return None
    x = _in_zones(profile.personal_entropy, profile.pe_boundaries)
    if profile.relative_entropy is None:
        return x, _UNFORGED_Y
    return x, _in_zones(profile.relative_entropy, profile.re_boundaries)


class ZooPlot(QWidget):
    """Writers who have not been forged yet are triangles along the bottom edge."""

    writer_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Zoo plot")
        self.setMinimumSize(250, 150)
        self._places: dict[str, tuple[float, float]] = {}
        self._ringed: tuple[float, float] | None = None
        self._plot = pg.PlotWidget(enableMenu=False)
        self.destroyed.connect(self._plot.plotItem.ctrlMenu.deleteLater)  # It has no parent.
        self._plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._plot.setMouseEnabled(False, False)
        self._plot.hideButtons()
        self._plot.setRange(xRange=(_LOW, _HIGH), yRange=(_LOW, _HIGH), padding=0)
        self._lines = [pg.InfiniteLine(at, angle) for at in (1, 2) for angle in (0, 90)]
        self._names = [self._territory(animal) for animal in _CORNERS]
        self.band = pg.InfiniteLine(0, 90)
        self._forged = pg.ScatterPlotItem(size=7, pen=None)
        self._unforged = pg.ScatterPlotItem(size=8, pen=None, symbol="t1")
        self._marked = pg.ScatterPlotItem(size=14, brush=None)
        for item in (*self._lines, *self._names, self.band, self._marked):
            self._plot.addItem(item)
        for dots in (self._forged, self._unforged):
            dots.sigClicked.connect(lambda _, hit, event: self.writer_clicked.emit(hit[0].data()))
            self._plot.addItem(dots)
        self.setLayout(column(self._plot))
        self.band.hide()
        self._restyle()

    def show_writers(self, profiles: Mapping[str, Profile]) -> None:
        self._places = {id: place for id, each in profiles.items() if (place := _place(each))}
        ids = np.array(list(self._places), object)
        places: Floats = np.array(list(self._places.values())).reshape(-1, 2)
        forged = places[:, 1] != _UNFORGED_Y
        for dots, chosen in ((self._forged, forged), (self._unforged, ~forged)):
            dots.setData(*places[chosen].T, data=ids[chosen].tolist())

    def mark(self, writer: str | Profile | None) -> None:
        """Ring one writer, given by id or by a profile newer than the plotted one."""
        place = self._places.get(writer) if isinstance(writer, str) else _place(writer)
        if place != self._ringed:  # Repainting the plot takes milliseconds.
            self._ringed = place
            self._marked.setData(*([[place[0]], [place[1]]] if place else [[], []]))

    def show_band(self, profile: Profile | None) -> None:
        """Show a signer whose RE is still open as a band at their PE."""
        place = _place(profile)
        self.band.setVisible(place is not None)
        if place:
            self.band.setPos(place[0])

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.layout():
            self._restyle()

    def _territory(self, animal: Animal) -> pg.TextItem:
        x, y, anchor = _CORNERS[animal]
        side = "right" if anchor[0] else "left"
        meaning = re.sub(" (and|but) ", ",<br>", animal.meaning)
        html = f"<div align={side}><b>{animal.title()}</b><br>{meaning}</div>"
        text = pg.TextItem(html=html, anchor=anchor)
        text.setFont(_small_font())
        text.setTextWidth(text.textItem.document().idealWidth())  # Or it would not be aligned.
        text.setPos(x, y)
        return text

    def _restyle(self) -> None:
        shades = colors()
        self._plot.setBackground(shades.surface)
        for side, caption in (
            ("bottom", "PE: harder to recognise →"),
            ("left", "RE: harder to forge →"),
        ):
            axis = self._plot.getAxis(side)
            axis.setPen(shades.line)
            axis.setTextPen(shades.muted)
            axis.setStyle(tickLength=0, showValues=False)
            axis.setLabel(caption, color=shades.muted, **{"font-size": "11px"})
        for text in self._names:
            text.setColor(shades.muted)
        band, dots, lines = QColor(shades.accent), QColor(shades.muted), QColor(shades.muted)
        lines.setAlphaF(0.4)
        for line in self._lines:
            line.setPen(pg.mkPen(lines, style=Qt.PenStyle.DashLine))
        band.setAlphaF(0.3)
        dots.setAlphaF(0.75)
        self.band.setPen(pg.mkPen(band, width=12))
        self._forged.setBrush(dots)
        self._unforged.setBrush(dots)
        self._marked.setPen(pg.mkPen(shades.accent, width=2))


def _small_font() -> QFont:
    font = QFont()
    font.setPixelSize(10)
    return font
