"""The editor's page for the language of the lab's own texts, and its translations of them."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QPlainTextEdit

from sigcap.flows.own_translations import SignerText
from sigcap.flows.protocol_form import ProtocolForm
from sigcap.languages import available_languages
from sigcap.languages.catalogues import full_name
from sigcap.study.translations import SettingPath
from sigcap.ui.protocol.fields import ProtocolPage
from sigcap.ui.widgets.basics import column, label, row
from sigcap.ui.widgets.dialogs import choice
from sigcap.ui.widgets.dialogs import form as labelled

_HINT = (
    "sigcap translates only the texts that it ships, so your own come first in this list. "
    "A tick marks what you have translated."
)


class LanguagesPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        own = form.get("language")
        codes = dict.fromkeys((*form.get("translations"), *available_languages(), own))
        languages = [(full_name(code), code) for code in codes]
        self.into = choice(languages)
        self.into.setCurrentIndex(next((at for at, code in enumerate(codes) if code != own), 0))
        self.into.currentIndexChanged.connect(self.draw)
        self._paths: list[SettingPath] = []
        self.texts = QListWidget()
        self.texts.setAccessibleName("Texts")
        self.texts.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.texts.currentRowChanged.connect(self._draw_text)
        self.original = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.original.setAccessibleName("Original")
        self.translation = QPlainTextEdit(tabChangesFocus=True, placeholderText="Your translation")
        self.translation.setAccessibleName("Translation")
        self.translation.textChanged.connect(
            lambda: form.translate(self.into.currentData(), self._path(), self._typed())
        )
        settings = labelled(
            ("Your texts are in", self.one_of("language", languages)), ("Translate into", self.into)
        )
        both = row((self.texts, 1), (column(self.original, self.translation), 1), spacing=14)
        self.setLayout(column(settings, label(_HINT, "muted", wrap=True), (both, 1)))

    def draw(self) -> None:
        super().draw()
        code, wording = self.into.currentData(), self.form.wording()
        paths = list(wording)
        captions = [
            ("✓ " if self.form.translations.get(code, path) else "")
            + ", ".join(filter(None, _as_lines(text).splitlines()))
            for path, text in wording.items()
        ]
        shown = [self.texts.item(index).text() for index in range(self.texts.count())]
        if (captions, paths) != (shown, self._paths):
            current = self.texts.currentRow() if paths == self._paths else 0
            with QSignalBlocker(self.texts):
                self.texts.clear()
                self.texts.addItems(captions)
                self.texts.setCurrentRow(current)
            self._paths = paths
        self._draw_text()

    def _path(self) -> SettingPath:
        return self._paths[self.texts.currentRow()]

    def _typed(self) -> SignerText:
        text = self.translation.toPlainText().strip()
        if isinstance(self.form.wording()[self._path()], list):
            return [line.strip() for line in text.splitlines() if line.strip()]
        return text

    def _draw_text(self) -> None:
        original = _as_lines(self.form.wording()[self._path()])
        if original != self.original.toPlainText():
            self.original.setPlainText(original)
        translation = self.form.translations.get(self.into.currentData(), self._path())
        if translation != (self._typed() or ""):
            with QSignalBlocker(self.translation):
                self.translation.setPlainText(_as_lines(translation))


def _as_lines(text: SignerText) -> str:
    return text if isinstance(text, str) else "\n".join(text)
