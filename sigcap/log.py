"""What the user is told of an error, and the log of those that are faults of sigcap.

The log has an error's type and traceback, never its text, which can quote pen data or a passphrase.
"""

import logging
import pickle
import platform
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from logging.handlers import RotatingFileHandler
from traceback import format_tb

from sigcap.errors import SigcapError
from sigcap.files import app_folder

_MAX_LOG_BYTES = 1_000_000
_TRACEBACK_NOTE = "In another process:\n"

# What a user should hear of although nothing failed, such as takes that had to be put back.
# Its errors say that something was left out.
notices = logging.getLogger("sigcap.notices")


class _NoticeHandler(logging.Handler):
    def __init__(self, show: Callable[[str], object]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())


def show_notices(show: Callable[[str], object] | None) -> None:
    """Have `show` called with each notice, on any thread. With None they go to standard error."""
    notices.handlers = [_NoticeHandler(show)] if show else []


@contextmanager
def held_notices() -> Iterator[list[tuple[int, str]]]:
    """Collect each notice's level and text, in place of showing it."""
    held: list[tuple[int, str]] = []

    def hold(notice: logging.LogRecord) -> bool:
        held.append((notice.levelno, notice.getMessage()))
        return False

    notices.filters.insert(0, hold)  # Any other filter sees them when they are passed on.
    try:
        yield held
    finally:
        notices.removeFilter(hold)


def explain(error: BaseException) -> str:
    """What to tell the user. An error that they cannot put right is logged first."""
    if isinstance(error, SigcapError):
        return str(error)
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return f"{error.strerror or error}{where}".rstrip(".") + "."
    details = log_error(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory: close other programs, and try again."
    return (
        f"That failed through a fault in sigcap ({type(error).__name__}), and not through "
        f"anything you did. Saved takes are safe. {details}"
    )


def log_error(error: BaseException) -> str:
    """Add an error to the log, and return a sentence that says where that is."""
    from importlib.metadata import version

    versions = f"sigcap {version('sigcap')}, Python {platform.python_version()}"
    entry = f"{versions}, {platform.system()}\n{_traceback(error)}"
    try:
        path = app_folder("logs") / "sigcap.log"
        with closing(RotatingFileHandler(path, "a", _MAX_LOG_BYTES, 1, "utf-8")) as log:
            log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.emit(logging.makeLogRecord({"msg": entry}))
    except OSError:
        return f"The log cannot be written, so here are the details. {entry}"
    return f"The details are in {path}."


def sendable(error: Exception) -> Exception:
    """An error in a form that reaches another process with its traceback, which pickling drops."""
    note = _TRACEBACK_NOTE + _traceback(error)
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(type(error).__name__)
    copy.__notes__ = [note]
    return copy


def _traceback(error: BaseException) -> str:
    """The type and traceback of an error, and of each that led to it."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return "After ".join(
        f"{type(each).__name__}\n"
        + "".join(format_tb(each.__traceback__))
        + "".join(n for n in getattr(each, "__notes__", ()) if n.startswith(_TRACEBACK_NOTE))
        for each in chain
    )
