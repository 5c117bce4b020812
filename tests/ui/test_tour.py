"""What every screen and dialog owes its user, checked at each stop of the tour."""

import re
from collections import Counter, defaultdict
from itertools import product

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QLabel, QPushButton, QTableView, QWidget

from sigcap.ui.shell import Screen
from sigcap.ui.widgets.basics import ElidedLabel, FittedLabel
from sigcap.ui.widgets.canvas import Canvas
from sigcap.ui.widgets.chart import Chart
from tests.ui.tour import tour

WIDTH, HEIGHT = 1280, 720
UNDER_BARS = 600  # What a title bar, a task bar and the menus leave of that height.
ONE_OF_MANY = re.compile(r"(?<![\w.,-])1 (?!(is|has|was|needs)\b)([a-z]{2,}s|people)\b")


def visible(parent, kind):
    return [each for each in parent.findChildren(kind) if each.isVisible()]


def too_large(front):
    size = front.minimumSizeHint().expandedTo(front.minimumSize())
    room = HEIGHT if getattr(front, "full_screen", False) else UNDER_BARS
    if size.width() > WIDTH or size.height() > room or front.window().width() > WIDTH:
        yield f"needs {size.toTuple()}"


def unnamed(front):
    for each in visible(front, QWidget):
        is_control = each.focusPolicy() & Qt.TabFocus and not each.focusProxy()
        if not (is_control or isinstance(each, Canvas | Chart | QPushButton)):
            continue
        if not (each.accessibleName() or (each.inherits("QCheckBox") and each.text())):
            yield f"{each!r} has no name"


def unreadable(front):
    for each in visible(front, QLabel):
        if each.textFormat() != Qt.PlainText:
            yield f"{each.text()!r} may be taken for markup"
        if isinstance(each, FittedLabel):
            room = QRect(0, 0, each.width(), 10_000)
            metrics = QFontMetrics(each.fitting_font())
            fits = (
                metrics.boundingRect(room, Qt.TextWordWrap, each.text()).height() <= each.height()
            )
        elif each.wordWrap():
            fits = each.heightForWidth(each.width()) <= each.height()
        else:
            fits = isinstance(each, ElidedLabel) or each.sizeHint().width() <= each.width()
        if each.text() and not fits:
            yield f"{each.text()!r} is cut off"
    for each in visible(front, QPushButton):
        if each.sizeHint().width() > each.width() and not each.layout():
            yield f"{each.text()!r} is cut off"


def ungrammatical(front):
    texts = [each.text() for each in (*visible(front, QLabel), *visible(front, QPushButton))]
    for model in (table.model() for table in visible(front, QTableView)):
        cells = product(range(model.rowCount()), range(model.columnCount()))
        texts += [model.index(*cell).data() for cell in cells]
    return [f"{text!r} has a plural of one" for text in texts if ONE_OF_MANY.search(text)]


def screens_under(base):
    for each in base.__subclasses__():
        yield from list(screens_under(each)) or [each.__name__]


def test_every_screen_fits_is_named_and_uses_the_same_keys(shell, tmp_path):
    shell.resize(WIDTH, UNDER_BARS + 30)
    faults, keys_of, seen = [], defaultdict(set), set()
    for stop, front in tour(shell, tmp_path):
        seen.add(type(front).__name__)
        found = [*too_large(front), *unnamed(front), *unreadable(front), *ungrammatical(front)]
        keyed = [each for each in visible(front, QPushButton) if each.property("key")]
        uses = Counter(each.property("key") for each in keyed)
        found += [f"{key} does two things" for key, count in uses.items() if count > 1]
        for each in keyed:
            keys_of[each.accessibleName()].add(each.property("key"))
        faults += [f"{stop}: {fault}" for fault in found]
    assert faults == []
    assert {name: keys for name, keys in keys_of.items() if len(keys) > 1} == {}
    assert set(screens_under(Screen)) <= seen
