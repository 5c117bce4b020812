"""A protocol's own translations while its texts are being edited.

Each is kept with the text that it translates. So it lapses when that text changes, returns if the
change is taken back, and follows a task or a question that is renamed.
"""

from typing import Any, NamedTuple

from sigcap.study.translations import Dump, SettingPath, own_translations, put, wording

SignerText = str | list[str]  # A list for a question's choices.


class _Translated(NamedTuple):
    original: SignerText
    text: SignerText


class OwnTranslations:
    def __init__(self, settings: Dump) -> None:
        """`settings` are the form's, which it goes on changing."""
        self._settings = settings
        self._given: dict[tuple[str, SettingPath], _Translated] = {}
        for code in settings["translations"]:
            for path, text in own_translations(settings, code).items():
                self.set(code, path, text)

    def get(self, code: str, path: SettingPath) -> SignerText:
        """Empty if there is none of the text as it now stands."""
        given = self._given.get((code, path))
        return given.text if given and given.original == wording(self._settings).get(path) else ""

    def set(self, code: str, path: SettingPath, text: SignerText) -> None:
        self._given.pop((code, path), None)
        if text:
            self._given[code, path] = _Translated(wording(self._settings)[path], text)

    def rename(self, table: str, old: str, new: str) -> None:
        self._given = {
            (code, (table, new, *path[2:]) if path[:2] == (table, old) else path): given
            for (code, path), given in self._given.items()
        }

    def lapsed(self) -> list[str]:
        """The names of those whose text has changed, such as ``de.prompts.redo``."""
        texts = wording(self._settings)
        return [
            ".".join((code, *path))
            for (code, path), given in self._given.items()
            if texts.get(path, given.original) != given.original
        ]

    def as_setting(self) -> dict[str, Any]:
        """The protocol's `translations`."""
        setting: dict[str, Any] = {}
        texts = wording(self._settings)
        for (code, path), given in self._given.items():
            if texts.get(path) == given.original:
                put(setting, (code, *path), given.text)
                if path == ("consent", "text"):
                    put(setting, (code, "consent", "version"), self._settings["consent"]["version"])
        return setting
