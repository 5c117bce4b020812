"""Brings a background process's results back to the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sigcap.flows.jobs import BackgroundProcess, Result


class Worker(QObject):
    progressed = Signal(int, int)
    busy_changed = Signal(bool)
    _finished = Signal(object)

    def __init__(self, parent: QObject, *, tries: int = 1) -> None:
        """`tries` is how often a job is begun if the process dies under it."""
        super().__init__(parent)
        self._process = BackgroundProcess(tries)
        self._waiting: set[object] = set()
        self._poll = QTimer(self, interval=100)
        self._poll.timeout.connect(lambda: self.progressed.emit(*self._process.steps))
        self._finished.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def run(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """Without `failed`, an error is raised on the window's thread and shown like any other."""

        def deliver(future: Future[Result]) -> None:
            if future not in self._waiting:
                return
            self._waiting.remove(future)
            self._announce()
            if failed and (error := future.exception()):
                failed(error)
            else:
                then(future.result())

        future = self._process.submit(job)
        self._waiting.add(future)
        self._announce()
        future.add_done_callback(lambda done: self._finished.emit(partial(deliver, done)))

    def stop(self) -> None:
        """Abandon every job. The next one starts a new process."""
        self._waiting.clear()
        self._process.stop()
        self._announce()

    def _call(self, deliver: Callable[[], None]) -> None:
        deliver()

    def _announce(self) -> None:
        if self.busy == self._poll.isActive():
            return
        if self.busy:
            self._poll.start()
        else:
            self._poll.stop()
            self._process.steps[:] = 0, 0
        self.busy_changed.emit(self.busy)
