"""The main window: a stack of screens, and the services that they share."""

from collections.abc import Callable
from typing import NamedTuple

import shiboken6
from PySide6.QtCore import QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QPixmapCache, QResizeEvent, QScreen
from PySide6.QtWidgets import (
    QLabel,
    QMainWindow,
    QProgressBar,
    QStackedWidget,
    QWidget,
)

from sigcap.flows.jobs import Result, Runner, while_open
from sigcap.flows.messages import Message, Tone
from sigcap.languages import Language
from sigcap.log import show_notices
from sigcap.phrases import phrase
from sigcap.ui import sounds
from sigcap.ui.settings import Settings
from sigcap.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    Notice,
    button,
    column,
    keep_focus_off_buttons,
    label,
    panel,
    row,
    set_caption,
)
from sigcap.ui.widgets.canvas import Canvas
from sigcap.ui.widgets.dialogs import Dialog
from sigcap.ui.widgets.language_button import LanguageButton
from sigcap.ui.widgets.speech import set_language
from sigcap.ui.widgets.text_keys import ShortcutsFirst
from sigcap.ui.worker import Worker

_IDLE_WORKER_MS = 15_000  # The process for long work holds 200 MB, but is slow to start.
_TOAST_DURATION_MS = 6000
_TOAST_MARGIN_PX = 6
_TOAST_MIN_WIDTH_PX = 500
_TITLE_BAR_SIZE = QSize(0, 40)


class Loss(NamedTuple):
    """The words with which a user is asked whether to discard unsaved work."""

    question: str
    consequence: str


class Screen(QWidget):
    """One page of the window. Subclasses fill `body`, and may add buttons to `header`."""

    full_screen = False

    def __init__(self, shell: "Shell", title: str) -> None:
        super().__init__()
        self.shell = shell
        self.back_button = button(phrase("Back"), self.go_back, "Esc")
        self.title = ElidedLabel(title, "title")
        self.header = row(self.back_button, self.title, STRETCH, spacing=14)
        self.body = column(spacing=12)
        layout = column(self.header, (self.body, 1), spacing=12)
        layout.setContentsMargins(18, 14, 18, 16)
        self.setLayout(layout)
        self.setAccessibleName(title)

    def run(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """A Runner for what a signer waits for, whose owner is this screen."""
        while_open(self.shell.run, lambda: self.is_open)(job, then, failed)

    @property
    def is_open(self) -> bool:
        return shiboken6.isValid(self) and self in self.shell.screens

    def spare_header(self) -> QRect:
        """The part of the header after the Back button that holds no control."""
        back, right = self.back_button.geometry(), self.header.geometry().right()
        for index in range(1, self.header.count()):
            item = self.header.itemAt(index)
            if item and not item.isEmpty() and not isinstance(item.widget(), QLabel | Canvas):
                right = min(right, item.geometry().left() - _TOAST_MARGIN_PX)
        left, top = back.right() + _TOAST_MARGIN_PX, _TOAST_MARGIN_PX
        return QRect(left, top, right - left, self.body.geometry().top() - 2 * top)

    def rename_back(self, caption: str) -> None:
        """Change the Back button, and keep any message clear of the header's controls."""
        set_caption(self.back_button, caption)
        self.shell.place_toast()

    def offer_languages(self, chosen: Callable[[Language], None] | None = None) -> None:
        """Put the choice of language in the header. `chosen` is told of each new choice."""

        def choose(language: Language) -> None:
            self.speak(language)
            if chosen:
                chosen(language)

        self.language_button = LanguageButton(choose)
        self.header.addWidget(self.language_button)

    def speak(self, language: Language) -> None:
        """Show every phrase on the finished screen in a language, after `offer_languages`."""
        self.language_button.display(language)
        set_language(self, language)

    def go_back(self) -> None:
        self.confirm_loss(self.shell.pop)

    def loss(self) -> Loss | None:
        """The unsaved work that closing would discard, if there is any."""
        return None

    def confirm_loss(self, then: Callable[[], object], *parts: QWidget) -> Dialog | None:
        """Call `then` at once if there is no `loss`, and otherwise if the user accepts it.

        `parts` are shown under the question.
        """
        if loss := self.loss():
            return Dialog(self, *loss, *parts, confirm="Discard", action=then)
        then()
        return None

    def entered(self) -> None:
        """The screen has come to the front, for the first time or again."""

    def left(self) -> None:
        """The screen is no longer in front: it was covered or is about to close."""

    def may_close(self) -> bool:
        """If closing would lose what must be kept, tell the user why and return False."""
        return True

    def closed(self) -> None:
        """The screen has closed and is about to be deleted."""


class Shell(QMainWindow):
    """Shows the last of `screens`, with a progress bar and messages below it."""

    _warned = Signal(str)
    _called = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings()
        self.screens: list[Screen] = []
        self.live_worker = Worker(self, tries=2)  # For what a signer waits for.
        self.long_worker = Worker(self)  # For long work.
        self.long_worker.release_when_idle(_IDLE_WORKER_MS)
        self._warned.connect(self._show_warning)
        show_notices(self.warn)
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)
        ShortcutsFirst(self)
        self._stack = QStackedWidget()
        self._job_name = label(role="muted")
        self._job_bar = self._make_job_bar()
        self._central = panel(column((self._stack, 1), self._job_bar, spacing=0))
        self.setCentralWidget(self._central)
        self.toast = Notice(button("Dismiss", self._dismiss_toast, "Ctrl+D"), fitted=True)
        self._toast_message = self._held_warning = Message()
        keep_focus_off_buttons(self.toast)
        self.toast.setObjectName("toast")
        self.toast.setParent(self)
        self._toast_timer = QTimer(self, singleShot=True, interval=_TOAST_DURATION_MS)
        self._toast_timer.timeout.connect(self._dismiss_toast)
        self.setWindowTitle("sigcap")
        self.setMinimumSize(960, 540)  # Otherwise a screen could force the window larger.
        self.resize(QSize(1280, 720).boundedTo(self.screen().availableSize() - _TITLE_BAR_SIZE))
        self.restoreGeometry(self.settings.data("geometry"))
        self._windowed_geometry = self.saveGeometry()

    @property
    def run(self) -> Runner:
        """The Runner for what a signer waits for, whose owner is the window."""
        return self.live_worker.run

    @property
    def is_busy(self) -> bool:
        """Whether long work is under way."""
        return self.long_worker.busy

    @property
    def is_signing(self) -> bool:
        """Whether a screen for signing is open. Those are the full-screen ones."""
        return any(screen.full_screen for screen in self.screens)

    def push(self, screen: Screen) -> None:
        if self.screens:
            self.screens[-1].left()
        self.screens.append(screen)
        self._stack.addWidget(screen)
        self._show_top()

    def pop(self, then: Screen | None = None) -> bool:
        """Close the top screen, and show `then` or the one below. False if it refuses to close."""
        if not self._close_top():
            return False
        if then:
            self.screens.append(then)
            self._stack.addWidget(then)
        if self.screens:
            self._show_top()
        else:
            self.close()
        return True

    def pop_to_first(self, retry: Callable[[], object] | None = None) -> bool:
        """With `retry`, stop to ask about unsaved work, and call it once that is discarded."""
        while len(self.screens) > 1:
            if (retry and self._asks_to_discard(retry)) or not self.pop():
                return False
        return True

    def notify(self, text: str, tone: Tone = "plain") -> None:
        """Show a message clear of every control. Never modal: a dialog would block the pen."""
        self._toast_message = Message(text, tone)
        self.toast.say(text, tone)
        self.place_toast()
        if text and tone in ("plain", "good"):
            self._toast_timer.start()
        else:  # Warnings and errors stay until they are dismissed.
            self._toast_timer.stop()

    def warn(self, text: str) -> None:
        """Show a warning. Unlike `notify`, this may be called from any thread."""
        self._warned.emit(text)

    def call_soon(self, callback: Callable[[], object]) -> None:
        """From any thread, have `callback` called on the window's."""
        self._called.emit(callback)

    def play(self, sound: sounds.Sound) -> None:
        if not self.settings.flag("muted"):
            QTimer.singleShot(20, self, lambda: sounds.play(sound))  # Let the screen paint first.

    def run_job(
        self,
        name: str,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """The NamedRunner for long work. The job moves the progress bar with `report_progress`."""
        self._job_name.setText(name)
        self.long_worker.run(job, then, failed)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.place_toast()

    def closeEvent(self, event: QCloseEvent) -> None:
        while self.screens:
            if self._asks_to_discard(self.close):
                event.ignore()
                return
            if not self._close_top():
                self._show_top()
                event.ignore()
                return
        geometry = self._windowed_geometry if self.isFullScreen() else self.saveGeometry()
        self.settings.set("geometry", geometry)
        show_notices(None)
        self.live_worker.stop()
        self.long_worker.stop()

    def _asks_to_discard(self, then: Callable[[], object]) -> bool:
        """If the top screen has unsaved work, ask whether to close it and go on with `then`."""
        screen = self.screens[-1]
        if not screen.loss():
            return False
        if not any(dialog.isVisible() for dialog in screen.findChildren(Dialog)):
            self._show_top()
            screen.confirm_loss(lambda: self.pop() and then())
        return True

    def _close_top(self) -> bool:
        screen = self.screens[-1]
        if not screen.may_close():
            return False
        screen.left()
        self.screens.pop()
        screen.closed()
        self._stack.removeWidget(screen)
        screen.deleteLater()
        QPixmapCache.clear()  # Its thumbnails, which would pile up to 10 MB.
        return True

    def _show_top(self) -> None:
        screen = self.screens[-1]
        self._stack.setCurrentWidget(screen)
        self._update_job_bar()
        bar = self.menuBar()
        bar.setVisible(not screen.full_screen and bool(bar.actions()))
        for menu in bar.actions():  # On macOS a hidden bar's shortcuts still work.
            menu.setEnabled(not screen.full_screen)
        if screen.full_screen and not self.isFullScreen():
            self._windowed_geometry = self.saveGeometry()
            fill_screen(self, self.screen())
            self._hold_toast()
        elif self.isFullScreen() and not screen.full_screen:
            self.showNormal()
            self.restoreGeometry(self._windowed_geometry)
            self._release_toast()
        self.place_toast()
        screen.setFocus()
        screen.entered()

    def _make_job_bar(self) -> QWidget:
        progress = QProgressBar(textVisible=False, maximum=0)
        progress.setAccessibleName("Progress")
        bar = panel(row(self._job_name, (progress, 1)))
        bar.setContentsMargins(18, 0, 18, 10)
        bar.hide()

        def show_progress(done: int, total: int) -> None:
            progress.setMaximum(total)
            progress.setValue(done)

        self.long_worker.progressed.connect(show_progress)
        self.long_worker.busy_changed.connect(self._update_job_bar)
        return bar

    def _update_job_bar(self) -> None:
        """Keep the bar hidden on a full-screen page, where showing it would move the pad."""
        signing = bool(self.screens) and self.screens[-1].full_screen
        self._job_bar.setVisible(self.long_worker.busy and not signing)

    def _call(self, callback: Callable[[], object]) -> None:
        callback()

    def _show_warning(self, text: str) -> None:
        self.notify(text, "warn")

    def place_toast(self) -> None:
        """The screen makes room below it. Where that would move a pad, the title makes way."""
        central, margin = self._central, _TOAST_MARGIN_PX
        central.setContentsMargins(0, 0, 0, 0)
        if not self.toast.text():
            return
        place = QRect()
        if self.screens and (screen := self.screens[-1]).full_screen:
            for widget in (self, central, self._stack, screen):  # It may only just have opened.
                if layout := widget.layout():
                    layout.activate()
            place = screen.spare_header()
            place.moveTopLeft(screen.mapTo(self, place.topLeft()))
        if place.width() < _TOAST_MIN_WIDTH_PX:
            width = self.width() - 2 * margin
            height = min(self.toast.height_wanted(width), self.height() // 4)
            place = QRect(margin, self.height() - height - margin, width, height)
            central.setContentsMargins(0, 0, 0, height + margin)
        self.toast.setGeometry(place)
        self.toast.raise_()

    def _dismiss_toast(self) -> None:
        self.notify("")

    def _hold_toast(self) -> None:
        """What the operator was told before may name people, so a signer is not shown it."""
        if self._toast_message.tone in ("warn", "bad"):
            self._held_warning = self._toast_message
        self._dismiss_toast()

    def _release_toast(self) -> None:
        held, self._held_warning = self._held_warning, Message()
        if held.text:
            self.notify(f"{held.text} {self.toast.text()}".strip(), held.tone)


def fill_screen(window: QWidget, monitor: QScreen) -> None:
    window.setScreen(monitor)
    window.setGeometry(monitor.geometry())  # Needed where there is no window manager.
    window.showFullScreen()
