import pytest
from PySide6.QtWidgets import QLabel

from sigcap.ui.widgets.table import Column, TableView


@pytest.fixture
def width(qtbot):
    """Of eight digits, whatever the font."""
    qtbot.addWidget(label := QLabel())
    label.ensurePolished()
    return label.fontMetrics().horizontalAdvance("0" * 8)


@pytest.fixture(params=[False, True], ids=["plain", "wrapping"])
def table(qtbot, width, request):
    columns = [Column("PE", str, width), Column("Rest", str, width)]
    qtbot.addWidget(made := TableView("Numbers", columns, key=str, wraps=request.param))
    made.resize(5 * width, 200)
    return made


def width_for(table, digits):
    table.show_rows(["0" * digits])
    table.grab()
    return table.columnWidth(0)


def test_a_column_grows_to_show_its_text_but_not_without_limit_nor_against_the_user(table, width):
    assert width_for(table, 1) == width
    assert width_for(table, 10) == table.sizeHintForColumn(0) > width
    assert width_for(table, 100) == 2 * width
    table.setColumnWidth(0, width)
    assert width_for(table, 10) == width


def test_a_column_does_not_push_the_last_out_of_view(table, width):
    table.setFixedWidth(5 * width // 2)
    assert width_for(table, 100) == width
