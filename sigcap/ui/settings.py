"""What the window remembers between launches."""

from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings

from sigcap.files import app_folder

_MAX_RECENT_STUDIES = 6


class Settings:
    def __init__(self) -> None:
        self._store = QSettings(str(app_folder() / "settings.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default, str))

    def flag(self, key: str) -> bool:
        return bool(self._store.value(key, False, bool))

    def data(self, key: str) -> QByteArray:
        return cast(QByteArray, self._store.value(key, QByteArray()))

    def set(self, key: str, value: str | bool | QByteArray) -> None:
        self._store.setValue(key, value)

    @property
    def recent_studies(self) -> list[Path]:
        return [path for path in map(Path, self.text("recent").splitlines()) if path.is_file()]

    def remember_study(self, path: Path) -> None:
        paths = list(dict.fromkeys([path.resolve(), *self.recent_studies]))
        self.set("recent", "\n".join(map(str, paths[:_MAX_RECENT_STUDIES])))
