"""The profile panel and the zoo plot never contradict themselves, or overlap."""

from dataclasses import replace
from itertools import combinations, product

import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, QRectF

from sigcap.engine.norms import builtin_norms
from sigcap.engine.profile import Profile
from sigcap.ui.widgets.profile_panel import ProfilePanel
from sigcap.ui.widgets.zoo import ZooPlot


def profile(pe, re=None, poor=False):
    return Profile(builtin_norms(), 10, 10, 0, 10, re and 10, pe, re, poor_forgeries=poor)


@pytest.fixture
def panel(no_leaks):
    widget = ProfilePanel()
    yield widget
    widget.deleteLater()


@pytest.fixture
def zoo(no_leaks):
    widget = ZooPlot()
    yield widget
    widget.deleteLater()


@pytest.mark.parametrize("pe", [1, 4, 9])
def test_the_meaning_begins_with_the_name_of_the_markers_zone(panel, pe):
    panel.show_profile(profile(pe))
    assert panel.meaning.text().lower().startswith(panel.personal.zone)


def test_pe_shows_from_the_first_signature_as_provisional(panel):
    panel.show_profile(Profile(builtin_norms(), 1, 0, 0, personal_entropy=3))
    assert panel.animal.text() == "No animal yet"
    assert panel.personal.reading == "3.00 bit/s so far"
    assert panel.basis.text() == "Provisional, from 1 signature."
    assert panel.strength.value is None


def test_strength_and_the_range_of_re_show_and_are_cleared(panel):
    panel.show_profile(replace(profile(3, 2), strength=80, re_range=(1.5, 4)))
    assert panel.strength.reading == "Strong, 80 of 100"
    assert panel.basis.text().endswith("RE by forger: 1.50 to 4.00.")
    panel.show_profile(None)
    assert (panel.strength.value, panel.basis.text()) == (None, "")


@pytest.mark.parametrize(
    ("pe", "re", "strength", "reading", "explained"),
    [
        (4, 0.1, 80, "80 of 100", True),
        (9, None, 80, "80 of 100", True),
        (9, None, 30, "Below average, 30 of 100", True),
        (1, None, 2, "Weak, 2 of 100", True),
        (9, 9, 2, "Weak, 2 of 100", True),
        (1, 9, 80, "Strong, 80 of 100", False),
        (9, 0.1, 2, "Weak, 2 of 100", False),
    ],
)
def test_a_strength_at_odds_with_the_animal(panel, pe, re, strength, reading, explained):
    shown = replace(profile(pe, re), strength=strength)
    panel.show_profile(shown)
    assert ("rhythm" in panel.basis.text()) == ("rhythm" in str(shown.notes)) == explained
    assert panel.strength.reading == reading


def test_an_animal_withheld_for_poor_forgeries_is_explained_in_words_and_plot(panel, zoo):
    unearned = profile(1, 9, poor=True)
    panel.show_profile(unearned)
    assert (panel.animal.text(), panel.relative.zone) == ("Sheep", "poor forgeries")
    assert "Not a Dove yet: the forgeries are too poor" in panel.meaning.text()
    zoo.show_writers({"earned": profile(1, 9)})
    assert zoo.key.text() == ""
    zoo.mark(unearned)
    assert "poor forgeries" in zoo.key.text()


@pytest.mark.parametrize("size", [(250, 150), (300, 220), (440, 420), (900, 300)])
def test_labels_meet_neither_dots_nor_each_other(zoo, qtbot, size):
    extremes = product((0.01, 1, 2, 4, 8, 500), (None, 0.01, 0.8, 3, 500), (False, True))
    zoo.show_writers({str(each): profile(*each) for each in extremes})
    zoo.resize(*size)
    zoo.show()
    qtbot.wait(20)
    zoo.grab()
    labels = [corner.textItem.sceneBoundingRect() for corner in zoo.corners.values()]
    dots = [
        QRectF(
            item.mapToScene(spot.pos()) - QPointF(7, 7), item.mapToScene(spot.pos()) + QPointF(7, 7)
        )
        for item in zoo.view.items()
        if isinstance(item, pg.ScatterPlotItem)
        for spot in item.points()
    ]
    assert len(dots) == 60
    assert not any(label.intersects(dot) for label, dot in product(labels, dots))
    assert not any(one.intersects(other) for one, other in combinations(labels, 2))
    shown = zoo.plot_item.vb.sceneBoundingRect().adjusted(-1, -1, 1, 1)
    assert all(map(shown.contains, labels + dots))
