"""Opens a study that is double-clicked on macOS, which sends an event and not an argument."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent

from sigcap.files import STUDY_SUFFIX
from sigcap.ui import navigation
from sigcap.ui.shell import Shell


class FileOpener(QObject):
    """An event filter for the application."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # macOS also sends the event for the script that Python was started with.
        if not isinstance(event, QFileOpenEvent) or not event.file().lower().endswith(STUDY_SUFFIX):
            return False
        path = Path(event.file())
        QTimer.singleShot(0, self, lambda: self._open(path))
        return True

    def _open(self, path: Path) -> None:
        if self._shell.is_signing:
            self._shell.notify("Finish here first, then open that study again.", "warn")
        else:
            navigation.open_study(self._shell, path)
