"""A small line chart, light enough to redraw with every take and every frame of a replay."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGraphicsItem

from sigcap.arrays import Floats
from sigcap.ui.theme import Colors, colors
from sigcap.ui.widgets.canvas import pen
from sigcap.ui.widgets.chart import Chart

_LEGEND_HEIGHT_PX = 19
_LEGEND_GAP = "&emsp;"
_MARGIN_PX = 3  # Room for half a dot.


@dataclass(frozen=True)
class ChartLine:
    """One curve. `color` names a colour of the theme, and `dots` marks each of its points."""

    name: str
    x: Floats
    y: Floats
    color: Literal["accent", "muted", "text", "good", "warn", "bad"] = "accent"
    dashed: bool = False
    dots: bool = False


class LineChart(Chart):
    """Curves on common axes, under a legend. While it has none, it shows its own name."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__(accessible_name)
        self.setMinimumHeight(48)
        self.view.setInteractive(False)  # Or the legend could be dragged, and clicked to hide.
        self.lines: Sequence[ChartLine] = ()
        self.note = ""
        self._curves: list[pg.PlotDataItem] = []

        plot = self.plot_item
        plot.hideAxis("left")
        plot.getAxis("bottom").setHeight(1)
        plot.getAxis("bottom").setZValue(plot.vb.zValue() - 1)  # Behind the curves.
        plot.layout.setContentsMargins(_MARGIN_PX, _LEGEND_HEIGHT_PX, _MARGIN_PX, _MARGIN_PX)
        plot.vb.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self._legend = pg.LegendItem(frame=False, colCount=8, horSpacing=0)
        self._legend.layout.setContentsMargins(0, 0, 0, 0)
        self._title, self._note = pg.LabelItem(), pg.LabelItem(justify="right")
        for item, side, shift in ((self._legend, 0, 3), (self._title, 0, -4), (self._note, 1, 4)):
            item.setParentItem(plot)
            item.anchor((side, 0), (side, 0), offset=(shift, -4))
        self._cursor = pg.InfiniteLine()
        self._cursor.setZValue(1)
        self._cursor.hide()
        plot.addItem(self._cursor)
        self.restyle(colors())

    def plot(
        self, *lines: ChartLine, y_range: tuple[float, float] | None = None, note: str = ""
    ) -> None:
        """Replace the curves, and hide the cursor.

        By default the y axis runs from 0 to the highest value. `note` is shown at the top right.
        """
        previous, self.lines = self.lines, [line for line in lines if len(line.x)]
        if list(map(_appearance, previous)) != list(map(_appearance, self.lines)):
            self._make_curves(colors())
        if note != self.note:
            self.note = note
            self._note.setText(self.caption_html(note))
        self.set_cursor(None)
        if not self.lines:
            return
        left = min(line.x.min() for line in self.lines)
        span = max(line.x.max() for line in self.lines) - left or 1.0
        low, high = y_range or (0.0, max(line.y.max() for line in self.lines) or 1.0)
        self.plot_item.setRange(xRange=(left, left + span), yRange=(low, high), padding=0)
        for curve, line in zip(self._curves, self.lines, strict=True):
            curve.setData(line.x, line.y.clip(low, high))

    def set_cursor(self, x: float | None) -> None:
        """Show a vertical line at `x`, or none."""
        (left, right), _ = self.plot_item.viewRange()
        self._cursor.setVisible(bool(self.lines and x is not None and left <= x <= right))
        if x is not None:
            self._cursor.setPos(x)

    def restyle(self, theme: Colors) -> None:
        super().restyle(theme)
        self._cursor.setPen(theme.text)
        self._note.setText(self.caption_html(self.note))
        self._title.setText(self.caption_html(self.accessibleName()))
        plotted = [curve.getOriginalDataset() for curve in self._curves]
        self._make_curves(theme)
        for curve, (x, y) in zip(self._curves, plotted, strict=True):
            curve.setData(x, y)

    def _make_curves(self, theme: Colors) -> None:
        """Make an empty curve and a legend entry for each line: too slow to do for every take."""
        self._legend.clear()
        for curve in self._curves:
            self.plot_item.vb.removeItem(curve)
        self._curves = [_curve(line, theme) for line in self.lines]
        for curve, line in zip(self._curves, self.lines, strict=True):
            self.plot_item.vb.addItem(curve)
            self._legend.addItem(curve, self.caption_html(line.name) + _LEGEND_GAP)
        self._title.setVisible(not self.lines)


def _appearance(line: ChartLine) -> tuple[str, str, bool, bool]:
    return line.name, line.color, line.dashed, line.dots


def _curve(line: ChartLine, theme: Colors) -> pg.PlotDataItem:
    color = getattr(theme, line.color)
    stroke = pen(color, style=Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine)
    stroke.setCosmetic(True)  # One pixel wide: wider pens take Qt many times as long.
    dots = {"symbol": "o", "symbolSize": 6, "symbolPen": None, "symbolBrush": color}
    return pg.PlotDataItem(
        pen=stroke, antialias=True, dynamicRangeLimit=None, **(dots if line.dots else {})
    )
