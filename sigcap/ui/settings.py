"""What the window remembers between launches."""

from contextlib import suppress
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings

from sigcap.errors import SigcapError
from sigcap.files import app_folder, keep_unreadable
from sigcap.study.operators import initials

_MAX_RECENT_STUDIES = 6


class Settings:
    """`problem` is a sentence for the user if the file could not be read, and otherwise ""."""

    def __init__(self) -> None:
        path = app_folder() / "settings.ini"
        self._store = QSettings(str(path), QSettings.Format.IniFormat)
        self._store.allKeys()  # Qt parses a section only when it is asked for.
        self.problem = ""
        if self._store.status() != QSettings.Status.NoError:
            self.problem = f"Some settings in {path} could not be read, and have their defaults."
            with suppress(OSError):  # What Qt cannot open, it does not write either.
                self.problem += f" The file is kept as {keep_unreadable(path).name}."
                self.set("rewritten", True)

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default, str))

    def flag(self, key: str) -> bool:
        return bool(self._store.value(key, False, bool))

    def data(self, key: str) -> QByteArray:
        return cast(QByteArray, self._store.value(key, QByteArray()))

    def set(self, key: str, value: str | bool | QByteArray) -> None:
        self._store.setValue(key, value)

    @property
    def operator(self) -> str | None:
        """The initials that visits are recorded under."""
        with suppress(SigcapError):
            return initials(self.text("operator"))
        return None

    @property
    def recent_studies(self) -> list[Path]:
        return [path for path in map(Path, self.text("recent").splitlines()) if path.is_file()]

    def remember_study(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent_studies]))
        self.set("recent", "\n".join(map(str, paths[:_MAX_RECENT_STUDIES])))
