"""What every chart in the window shares: a pyqtgraph plot in the theme's colours and fonts.

Importing pyqtgraph takes a quarter of a second, so neither the start screen nor the enrolment
screen may import this module.
"""

import html

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QSizePolicy, QWidget

from sigcap.ui.theme import Colors, colors
from sigcap.ui.widgets.basics import column
from sigcap.ui.widgets.canvas import SMALL_FONT_PX
from sigcap.ui.widgets.speech import is_language_change, say


class Chart(QWidget):
    """A transparent plot without ticks, which cannot be panned, zoomed or focused and has no menu.

    A subclass adds its items to `plot_item`, colours them in `restyle`, and calls that once.
    """

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.name = accessible_name
        self.setAccessibleName(accessible_name)
        self.view = pg.PlotWidget(background=None, enableMenu=False)
        self.view.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)  # A cache would be opaque.
        self.view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # Qt's spatial index loses items that are moved while hidden, and so few items need none.
        self.view.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.plot_item = self.view.plotItem
        self.destroyed.connect(self.plot_item.ctrlMenu.deleteLater)  # It has no parent.
        self.plot_item.setMouseEnabled(False, False)
        self.plot_item.hideButtons()
        self.plot_item.disableAutoRange()
        for side in ("bottom", "left"):
            axis = self.plot_item.getAxis(side)
            axis.setTicks([])
            axis.setStyle(tickLength=0, showValues=False)
        self.setLayout(column(self.view))

    def restyle(self, theme: Colors) -> None:
        """Colour the chart. It is called again whenever the theme or the language changes."""
        for side in ("bottom", "left"):
            axis = self.plot_item.getAxis(side)
            axis.setPen(theme.line)
            axis.setTextPen(theme.muted)

    def changeEvent(self, event: QEvent) -> None:
        if is_language_change(event):
            self.setAccessibleName(say(self, self.name))
        if (
            event.type() == QEvent.Type.PaletteChange or is_language_change(event)
        ) and self.layout():
            self.restyle(colors())

    def caption_html(self, text: str) -> str:
        """`text` as a muted caption. pyqtgraph reads every label as HTML, so it is escaped here."""
        style = f"color: {colors().muted}; font-size: {SMALL_FONT_PX}px"
        return f'<span style="{style}">{html.escape(say(self, text))}</span>'
