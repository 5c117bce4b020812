import subprocess
import sys

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor

from sigcap.capture.calibration import from_stated_size, save_calibration
from sigcap.capture.samples import Frame
from sigcap.ui.review.player import Player
from sigcap.ui.theme import DARK, LIGHT, apply_theme
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.zoo import ZooPlot
from tests.engine.checks.takes import LINE

X = np.arange(5.0)
RISING = ChartLine("rising", X, X)


@pytest.fixture
def chart(no_leaks, qtbot):
    widget = LineChart("Test chart")
    widget.resize(400, 58)
    widget.show()
    yield widget
    widget.deleteLater()


def visible_items(chart, kind):
    return [item for item in chart.view.items() if isinstance(item, kind) and item.isVisible()]


def texts(chart):
    labels = visible_items(chart, pg.LabelItem)
    return {label.item.toPlainText().strip() for label in labels} - {""}


def test_an_empty_chart_shows_its_name_and_a_full_one_its_legend(chart):
    assert texts(chart) == {"Test chart"}
    chart.plot(RISING, ChartLine("no points", X[:0], X[:0]), note="4 s")
    assert texts(chart) == {"rising", "4 s"}
    chart.plot()
    assert texts(chart) == {"Test chart"}
    assert not visible_items(chart, pg.PlotDataItem)


def test_text_is_never_read_as_html(chart):
    chart.plot(ChartLine("<b>a & b", X, X), note="<img src=x>")
    assert texts(chart) == {"<b>a & b", "<img src=x>"}


def test_the_axes_fit_the_curves_unless_a_range_is_given(chart):
    chart.plot(RISING)
    assert chart.plot_item.viewRange() == [[0, 4], [0, 4]]
    chart.plot(RISING, y_range=(1, 3))
    assert chart.plot_item.viewRange() == [[0, 4], [1, 3]]
    (curve,) = visible_items(chart, pg.PlotDataItem)
    assert curve.getData()[1].tolist() == [1, 1, 2, 3, 3]
    chart.plot(ChartLine("one point", X[:1], X[:1]))
    assert chart.plot_item.viewRange() == [[0, 1], [0, 1]]


def test_the_cursor_shows_only_over_a_curve(chart):
    chart.set_cursor(0.5)
    assert not visible_items(chart, pg.InfiniteLine)
    chart.plot(RISING)
    chart.set_cursor(2.5)
    assert [line.value() for line in visible_items(chart, pg.InfiniteLine)] == [2.5]
    chart.plot(RISING)
    assert not visible_items(chart, pg.InfiniteLine)


def test_curves_follow_the_theme(chart, qapp):
    chart.plot(RISING)
    for name, theme in (("dark", DARK), ("light", LIGHT)):
        apply_theme(name)
        qapp.processEvents()
        (curve,) = visible_items(chart, pg.PlotDataItem)
        assert curve.opts["pen"].color() == QColor(theme.accent)
        assert curve.getData()[1].tolist() == X.tolist()


def test_a_click_on_the_legend_hides_no_curve(chart, qtbot):
    chart.plot(RISING)
    chart.grab()
    qtbot.mouseClick(chart.view.viewport(), Qt.LeftButton, pos=QPoint(12, 7))
    assert visible_items(chart, pg.PlotDataItem)


def test_charts_are_named_and_take_no_focus_and_no_menu(chart):
    zoo = ZooPlot()
    for widget in (chart, zoo):
        assert widget.accessibleName()
        assert widget.view.focusPolicy() == Qt.NoFocus
        assert not widget.plot_item.vb.menuEnabled()
        assert widget.plot_item.vb.mouseEnabled() == [False, False]
    zoo.deleteLater()


def test_the_player_says_which_channels_were_not_recorded(no_leaks):
    player = Player()
    player.display(LINE)
    assert player.speed.lines
    assert (player.tilt.lines, player.tilt.note) == ([], "not recorded")
    player.display(None)
    assert (player.speed.lines, player.tilt.note) == ([], "")
    player.deleteLater()


LAUNCH = """
import sys
from PySide6.QtWidgets import QApplication
from sigcap.ui import app, start
from sigcap.ui.enrolment import screen
from sigcap.ui.pen.pad import Pad

QApplication([])
pad = Pad()
pad.arm()
pad.grab()
print(*{"pyqtgraph", "pydantic"} & set(sys.modules))
"""


def test_the_start_screen_and_the_enrolment_pad_wait_for_no_slow_import():
    save_calibration(from_stated_size((192, 120), Frame(0, 0, 1920, 1080), "pen", "one"))
    result = subprocess.run([sys.executable, "-c", LAUNCH], capture_output=True, text=True)
    assert (result.returncode, result.stdout.split()) == (0, [])
