"""Widgets that each show and change one setting of a protocol form."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from sigcap.flows.protocol_form import ProtocolForm
from sigcap.study.questions import as_number
from sigcap.ui.widgets.basics import label, panel, row
from sigcap.ui.widgets.dialogs import choice

_MAX_LINE = 1_000_000  # Qt would cut a longer text short without a word.


class ProtocolPage(QWidget):
    """A page of the editor. Each method makes a widget for the setting at `path`.

    The widget's object name is that path. A page that shows one table of several, such as a task,
    overrides `prefix`.
    """

    def __init__(self, form: ProtocolForm) -> None:
        super().__init__()
        self.form = form
        self._shown: list[tuple[QWidget, str, Callable[[], Any], Callable[[Any], None]]] = []

    def prefix(self) -> str:
        return ""

    def draw(self) -> None:
        """Show the form's settings. A widget that is up to date keeps its cursor."""
        for widget, path, read, write in self._shown:
            value = self.form.get(self.prefix() + path)
            if value is not None and value != read():
                with QSignalBlocker(widget):
                    write(value)

    def count(self, path: str, minimum: int = 1, maximum: int = 100) -> QSpinBox:
        box = QSpinBox(minimum=minimum, maximum=maximum)
        box.valueChanged.connect(self._tie(box, path, box.value, box.setValue))
        return box

    def number(self, path: str, minimum: float, maximum: float, suffix: str) -> QDoubleSpinBox:
        box = QDoubleSpinBox(minimum=minimum, maximum=maximum, singleStep=0.5, decimals=1)
        box.setSuffix(f" {suffix}")
        box.valueChanged.connect(self._tie(box, path, box.value, box.setValue))
        return box

    def size_mm(self, path: str) -> QWidget:
        width, height = (self.number(f"{path}.{index}", 5, 1000, "mm") for index in (0, 1))
        width.setAccessibleName("Width")
        height.setAccessibleName("Height")
        return panel(row((width, 1), label("wide by"), (height, 1), label("high")))

    def switch(self, path: str, text: str) -> QCheckBox:
        box = QCheckBox(text)
        box.toggled.connect(self._tie(box, path, box.isChecked, box.setChecked))
        return box

    def one_of(self, path: str, options: Iterable[tuple[str, object]]) -> QComboBox:
        box = choice(options)

        def write(value: object) -> None:
            box.setCurrentIndex(box.findData(value))

        box.currentIndexChanged.connect(self._tie(box, path, box.currentData, write))
        return box

    def line(self, path: str, placeholder: str = "") -> QLineEdit:
        field = QLineEdit(placeholderText=placeholder, maxLength=_MAX_LINE)

        def write(text: str) -> None:
            field.setText(text)
            field.setCursorPosition(0)

        field.textChanged.connect(self._tie(field, path, field.text, write))
        return field

    def paragraphs(self, path: str, placeholder: str = "") -> QPlainTextEdit:
        field = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)
        field.textChanged.connect(self._tie(field, path, field.toPlainText, field.setPlainText))
        return field

    def lines(self, path: str, placeholder: str) -> QPlainTextEdit:
        """For a list of texts."""
        field = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)

        def read() -> list[str]:
            return [line.strip() for line in field.toPlainText().splitlines() if line.strip()]

        def write(lines: list[str]) -> None:
            field.setPlainText("\n".join(lines))

        field.textChanged.connect(self._tie(field, path, read, write))
        return field

    def figure(self, path: str) -> QLineEdit:
        """For a number of any size. What is no number goes to the form as typed, to be refused."""
        field = QLineEdit()

        def read() -> float | str:
            return number if math.isfinite(number := as_number(field.text())) else field.text()

        def write(value: float | str) -> None:
            field.setText(value if isinstance(value, str) else f"{value:.10g}")

        field.textChanged.connect(self._tie(field, path, read, write))
        return field

    def _tie(
        self, widget: QWidget, path: str, read: Callable[[], Any], write: Callable[[Any], None]
    ) -> Callable[..., None]:
        """Returns what to call when the widget changes."""
        widget.setObjectName(path)
        self._shown.append((widget, path, read, write))
        return lambda *_: self.form.set(self.prefix() + path, read())
