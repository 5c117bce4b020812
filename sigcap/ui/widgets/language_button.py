"""The button with which a signer's language is chosen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from sigcap.languages import ENGLISH, Language, available_languages, load_language
from sigcap.languages.catalogues import full_name, own_name
from sigcap.ui.widgets.basics import add_action, button, row, set_caption


class LanguageButton(QWidget):
    """Names the language in use, and drops down the others. `chosen` is given the new one."""

    def __init__(self, chosen: Callable[[Language], None]) -> None:
        super().__init__()
        self._chosen = chosen
        self.menu = QMenu(self)
        self.button = button("", self._drop_down, "Ctrl+L")
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space ends a take.
        self.setLayout(row(self.button))
        self.display(ENGLISH)

    def display(self, language: Language) -> None:
        self.language = language
        set_caption(self.button, f"{own_name(language.code)} ▾")
        self.button.setAccessibleName("The signer's language")

    def choose(self, code: str) -> None:
        self.display(load_language(code))
        self._chosen(self.language)

    def _drop_down(self) -> None:
        self.menu.clear()  # Listed anew, so that a lab's new file needs no restart.
        for code in available_languages():
            entry = add_action(self.menu, full_name(code), partial(self.choose, code))
            if code == self.language.code:
                self.menu.setActiveAction(entry)
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
