"""The zoo plot: every writer by Personal and Relative Entropy, with an animal in each corner."""

import re
from collections.abc import Mapping

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QFont

from sigcap.arrays import Floats
from sigcap.engine.menagerie import Animal, Boundaries
from sigcap.engine.profile import Profile
from sigcap.ui.theme import Colors, colors
from sigcap.ui.widgets.chart import Chart, caption_html

# Both axes are logarithmic, and scaled to put the category boundaries at 1 and 2. Writers measured
# with different K have different boundaries, and this way each still appears in their category.
_AXIS_MIN, _AXIS_MAX = -0.5, 3.5
_NO_RE_Y = _AXIS_MIN + 0.1
_AXIS_CAPTIONS = {"bottom": "PE: harder to recognise →", "left": "RE: harder to forge →"}
_CORNERS = {  # The x, y and anchor of each animal's label.
    Animal.CHAMELEON: (_AXIS_MIN, _AXIS_MIN + 0.2, (0, 1)),
    Animal.WORM: (_AXIS_MAX, _AXIS_MIN + 0.2, (1, 1)),
    Animal.DOVE: (_AXIS_MIN, _AXIS_MAX, (0, 0)),
    Animal.PHANTOM: (_AXIS_MAX, _AXIS_MAX, (1, 0)),
}
_CORNER_FONT_PX = 10


class ZooPlot(Chart):
    """A dot for each writer. Those without an RE yet are triangles along the bottom edge."""

    writer_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__("Zoo plot")
        self.setMinimumSize(250, 150)
        self._positions: dict[str, tuple[float, float]] = {}
        self._ring_position: tuple[float, float] | None = None
        limits = _AXIS_MIN, _AXIS_MAX
        self.plot_item.setRange(xRange=limits, yRange=limits, padding=0)
        self._boundaries = [pg.InfiniteLine(at, angle) for at in (1, 2) for angle in (0, 90)]
        self._corners = [_corner_label(animal) for animal in _CORNERS]
        self.band = pg.InfiniteLine(0, 90)
        self._with_re = pg.ScatterPlotItem(size=7, pen=None)
        self._without_re = pg.ScatterPlotItem(size=8, pen=None, symbol="t1")
        self._ring = pg.ScatterPlotItem(size=14, brush=None)
        for item in (*self._boundaries, *self._corners, self.band, self._ring):
            self.plot_item.addItem(item)
        for dots in (self._with_re, self._without_re):
            dots.sigClicked.connect(lambda _, hit, event: self.writer_clicked.emit(hit[0].data()))
            self.plot_item.addItem(dots)
        self.band.hide()
        self.restyle(colors())

    def show_writers(self, profiles: Mapping[str, Profile]) -> None:
        """Plot the profiles, given by writer id. Those without a PE are left out."""
        self._positions = {
            writer: position
            for writer, profile in profiles.items()
            if (position := _position(profile))
        }
        ids = np.array(list(self._positions), object)
        positions: Floats = np.array(list(self._positions.values())).reshape(-1, 2)
        has_re = positions[:, 1] != _NO_RE_Y
        for dots, chosen in ((self._with_re, has_re), (self._without_re, ~has_re)):
            dots.setData(*positions[chosen].T, data=ids[chosen].tolist())

    def mark(self, writer: str | Profile | None) -> None:
        """Draw a ring around one writer, given by id or by a profile newer than the plotted one."""
        position = self._positions.get(writer) if isinstance(writer, str) else _position(writer)
        if position != self._ring_position:  # Repainting the plot takes milliseconds.
            self._ring_position = position
            self._ring.setData(pos=[position] if position else [])

    def show_band(self, profile: Profile | None) -> None:
        """Show a signer whose RE is not known yet as a vertical band at their PE."""
        position = _position(profile)
        self.band.setVisible(position is not None)
        if position:
            self.band.setPos(position[0])

    def restyle(self, theme: Colors) -> None:
        super().restyle(theme)
        for side, caption in _AXIS_CAPTIONS.items():
            self.plot_item.getAxis(side).setLabel(caption_html(caption))
        for label in self._corners:
            label.setColor(theme.muted)
        for line in self._boundaries:
            line.setPen(_translucent(theme.muted, 0.4), style=Qt.PenStyle.DashLine)
        self.band.setPen(_translucent(theme.accent, 0.3), width=12)
        for dots in (self._with_re, self._without_re):
            dots.setBrush(_translucent(theme.muted, 0.75))
        self._ring.setPen(theme.accent, width=2)


def _position(profile: Profile | None) -> tuple[float, float] | None:
    if profile is None or profile.personal_entropy is None:
        return None
    x = _on_axis(profile.personal_entropy, profile.pe_boundaries)
    if profile.relative_entropy is None:
        return x, _NO_RE_Y
    return x, _on_axis(profile.relative_entropy, profile.re_boundaries)


def _on_axis(entropy: float, boundaries: Boundaries) -> float:
    medium_width = np.log(boundaries.high / boundaries.low) or 1.0
    position = 1 + np.log(max(entropy, 1e-9) / boundaries.low) / medium_width
    return float(min(max(position, _AXIS_MIN + 0.25), _AXIS_MAX - 0.1))


def _corner_label(animal: Animal) -> pg.TextItem:
    x, y, anchor = _CORNERS[animal]
    side = "right" if anchor[0] else "left"
    meaning = re.sub(" (and|but) ", ",<br>", animal.meaning)
    html = f"<div align={side}><b>{animal.title()}</b><br>{meaning}</div>"
    label = pg.TextItem(html=html, anchor=anchor)
    font = QFont()
    font.setPixelSize(_CORNER_FONT_PX)
    label.setFont(font)
    label.setTextWidth(label.textItem.document().idealWidth())  # Alignment needs a set width.
    label.setPos(x, y)
    return label


def _translucent(color: str, opacity: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(opacity)
    return result
