"""Hands jobs to a background process, and brings their answers to the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from sigcap.flows.jobs import BackgroundProcess, Result, warm_up


class Worker(QObject):
    """One BackgroundProcess, with signals for the progress bar."""

    progressed = Signal(int, int)
    busy_changed = Signal(bool)
    _finished = Signal(object)

    def __init__(self, parent: QObject, *, tries: int = 1) -> None:
        """`tries` is how many times a job is started if the process dies while running it."""
        super().__init__(parent)
        self._process = BackgroundProcess(tries)
        self._pending: set[object] = set()
        self._progress_timer = QTimer(self, interval=100)
        self._progress_timer.timeout.connect(lambda: self.progressed.emit(*self._process.progress))
        self._finished.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def run(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """A Runner whose owner is the window."""

        def deliver(future: Future[Result]) -> None:
            if future not in self._pending:  # Abandoned by `stop`.
                return
            self._pending.remove(future)
            self._update_busy()
            if failed and (error := future.exception()):
                failed(error)
            else:
                then(future.result())

        future = self._process.submit(job)
        self._pending.add(future)
        self._update_busy()
        # This callback runs on another thread: the queued signal brings it to the window's.
        future.add_done_callback(lambda done: self._finished.emit(partial(deliver, done)))

    def warm_up(self) -> None:
        """Load the kernels. A process that had to compile them is 120 MB larger: replace it."""

        def replace_if(has_compiled: bool) -> None:
            if has_compiled:
                self._process.release()
                self.run(warm_up, lambda _: None)

        self.run(warm_up, replace_if)

    def release_when_idle(self, milliseconds: int) -> None:
        """End the process whenever it has had no job for so long."""
        idle = QTimer(self, interval=milliseconds, singleShot=True)
        idle.timeout.connect(self._process.release)
        self.busy_changed.connect(lambda busy: idle.stop() if busy else idle.start())

    def stop(self) -> None:
        """Abandon every job. The next one starts a new process."""
        self._pending.clear()
        self._process.stop()
        self._update_busy()

    def _call(self, deliver: Callable[[], None]) -> None:
        deliver()

    def _update_busy(self) -> None:
        if self.busy == self._progress_timer.isActive():
            return
        if self.busy:
            self._progress_timer.start()
        else:
            self._progress_timer.stop()
            self._process.progress[:] = 0, 0
        self.busy_changed.emit(self.busy)
