"""Small dialogs. None of them blocks the caller, and none may open while a pad is armed."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from sigcap.errors import SigcapError
from sigcap.languages import ENGLISH
from sigcap.log import explain
from sigcap.phrases import Phrase, phrase
from sigcap.ui.widgets.basics import STRETCH, LayoutItem, Notice, button, column, label, panel, row
from sigcap.ui.widgets.double_press import note_step_ended
from sigcap.ui.widgets.speech import language_of, say, set_language

_WIDTH_PX = 640
_FIELD_HEIGHT_PX = 29
_LISTING_LINES = 3, 10


class Dialog(QDialog):
    """A dialog that opens at once, and calls `action` when it is confirmed.

    If `action` raises a SigcapError or an OSError, the dialog shows the message and stays open.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        text: str,
        *parts: LayoutItem,
        confirm: str = "Close",
        action: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(parent)
        self._action = action
        self.problem = Notice()
        self.text = label(text, wrap=True)
        self.confirm_button = button(confirm, self._confirm, primary=True)
        self.confirm_button.setDefault(True)
        cancel = [button(phrase("Cancel"), self.reject)] if action else []
        buttons = row(STRETCH, *cancel, self.confirm_button)
        layout = column(label(title, "title"), self.text, *parts, self.problem, buttons, spacing=14)
        layout.setContentsMargins(22, 18, 22, 18)
        self.setLayout(layout)
        is_for_signer = isinstance(title, Phrase)
        set_language(self, language_of(parent) if is_for_signer else ENGLISH)
        self.setWindowTitle(say(self, title))
        self._fit()
        _open(self, parent)

    def _confirm(self) -> None:
        try:
            if self._action:
                self._action()
        except (SigcapError, OSError) as error:
            self.problem.say(explain(error), "bad")
            self._fit()
            for field in self.findChildren(QLineEdit):
                if field.echoMode() is QLineEdit.EchoMode.Password:
                    field.selectAll()  # Nobody can correct what they cannot read.
        else:
            self.accept()

    def _fit(self) -> None:
        self.ensurePolished()
        self.setFixedSize(_WIDTH_PX, self.heightForWidth(_WIDTH_PX))


def form(*fields: tuple[str, QWidget]) -> QFormLayout:
    """Labelled fields, whose labels are their accessible names too."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(14)
    layout.setVerticalSpacing(8)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for name, field in fields:
        field.setAccessibleName(name or field.accessibleName())
        caption = label(name)
        caption.setMinimumHeight(_FIELD_HEIGHT_PX)  # Level with the field's first line.
        layout.addRow(caption, field)
    return layout


def choice(options: Iterable[tuple[str, object]]) -> QComboBox:
    """A drop-down of captions with their values; read it with `currentData`."""
    box = QComboBox()
    for caption, value in options:
        box.addItem(caption, value)
    return box


def secret_field(placeholder: str = "") -> QLineEdit:
    field = QLineEdit(placeholderText=placeholder)
    field.setEchoMode(QLineEdit.EchoMode.Password)
    return field


def folder_field(path: QLineEdit, within: Callable[[Path], Path] = Path) -> QWidget:
    """A path to type, with a button to choose it instead. `within` makes it from the choice."""

    def browse() -> None:
        pick_folder(path, "Choose a folder", lambda folder: path.setText(str(within(folder))))

    path.setAccessibleName("Folder")
    return panel(row(path, button("Choose…", browse)))


def listing(lines: Sequence[str]) -> list[QWidget]:
    """A read-only text box to unpack into a dialog's parts, or nothing if there are no lines."""
    if not lines:
        return []
    text = QPlainTextEdit("\n".join(lines), readOnly=True, tabChangesFocus=True)
    text.setAccessibleName("Details")
    text.ensurePolished()
    metrics, (least, most) = text.fontMetrics(), _LISTING_LINES
    needed = sum(1 + metrics.horizontalAdvance(line) // (_WIDTH_PX - 100) for line in lines[:most])
    text.setFixedHeight((min(max(needed, least), most) + 1) * metrics.lineSpacing() + 8)
    return [text]


def pick_file(parent: QWidget, title: str, kinds: str, then: Callable[[Path], object]) -> None:
    """Ask for an existing file that matches the name filter `kinds`, and pass it to `then`."""
    _pick(QFileDialog(parent, title, filter=kinds), QFileDialog.FileMode.ExistingFile, then)


def pick_folder(
    parent: QWidget, title: str, then: Callable[[Path], object], start: str = ""
) -> None:
    _pick(QFileDialog(parent, title, start), QFileDialog.FileMode.Directory, then)


def pick_new_file(
    parent: QWidget, title: str, suggestion: Path, then: Callable[[Path], object]
) -> None:
    """Ask where to save a file, and pass the path to `then`."""
    dialog = QFileDialog(parent, title, str(suggestion), f"*{suggestion.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    _pick(dialog, QFileDialog.FileMode.AnyFile, then)


def _pick(dialog: QFileDialog, mode: QFileDialog.FileMode, then: Callable[[Path], object]) -> None:
    dialog.setFileMode(mode)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    dialog.accepted.connect(note_step_ended)
    _open(dialog, dialog.parentWidget())


def _open(dialog: QDialog, parent: QWidget | None) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if parent:  # A kiosk has no window manager to return the keyboard focus.
        dialog.finished.connect(parent.window().activateWindow)
    dialog.open()
