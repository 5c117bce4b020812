"""The visit: full screen, with the pen confined to the pad and every action on a key."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer

from sigcap.capture.samples import Capture
from sigcap.flows.visit import Phase, Visit
from sigcap.flows.visit_words import heading
from sigcap.study.study import Study
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.visit.keys import Keys
from sigcap.ui.visit.messages import Messages
from sigcap.ui.visit.panel import LivePanel
from sigcap.ui.visit.progress import ProgressMarks
from sigcap.ui.visit.signer_view import SignerView
from sigcap.ui.widgets.basics import (
    STRETCH,
    Line,
    Notice,
    button,
    column,
    keys_only,
    label,
    panel,
    row,
    set_caption,
)
from sigcap.ui.widgets.dialogs import pick_new_file
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.take_strip import TakeStrip

_RETRY_MS = 2000
_HELD = "The take is held in memory, and saving is tried again every few seconds."
_UNCHECKED = (
    "The takes are saved, but some could not be checked. Try again, or pause and leave for now: "
    "they are checked when the visit resumes."
)


class VisitScreen(Screen):
    full_screen = True

    def __init__(
        self, shell: Shell, study: Study, code: str, over: Callable[[], None], early: bool = False
    ) -> None:
        """`over` is called once the screen has closed."""
        super().__init__(shell, code)
        self.visit = visit = Visit(study, code, self.run, self._assessed, early)
        self._over = over
        self._once_checked: Callable[[], object] | None = None
        self._asked: str | None = None
        self.signer_view = SignerView(visit)
        self.pad = self.signer_view.pad
        self._second_screen = SecondScreen(self.signer_view)
        self._keys = Keys(visit, self.signer_view, self._act, self._second_screen.switch())
        self._marks = ProgressMarks()
        self.device = Line(role="muted")
        self.panel = LivePanel(visit)
        self._no_panel = label("This protocol shows results when the visit is done.", "caption")
        self.messages = Messages(visit, self.pad, self._act)
        self._curves = LineChart("Speed and pressure over time")
        self._strip = TakeStrip()
        self.unsaved = Notice(button("Continue in a copy…", self._move_study, "C"))
        self._retry = QTimer(self, interval=_RETRY_MS)
        self._lay_out()
        self._connect()
        visit.start()

    def _lay_out(self) -> None:
        self.header.takeAt(self.header.count() - 1)
        self.header.addWidget(self._marks, 1)
        self.header.addWidget(self.device)
        traces = row((self._strip, 3), (self._curves, 2), spacing=14)
        side = panel(column((self.panel, 100), self._no_panel, STRETCH, (self.messages, 1000)))
        side.setFixedWidth(370)
        desk = panel(column((self.signer_view, 1), traces))
        self.body.addWidget(self.unsaved)
        self.body.addLayout(row((desk, 1), side, spacing=16), 1)
        self.body.addWidget(self._keys)
        keys_only(self)

    def _connect(self) -> None:
        self._retry.timeout.connect(partial(self._act, self.visit.save_held_takes))
        self._second_screen.open_changed.connect(self.refresh)
        self._keys.joined.connect(self._show_joined)
        self._keys.leave_asked.connect(partial(self._after_checks, self.shell.pop))
        self._keys.end_asked.connect(self._ask_to_end)
        self.pad.take_started.connect(self._take_started)
        self.pad.take_finished.connect(self._take_finished)
        self.pad.input_changed.connect(self.device.setText)
        # Queued, so that the answer which has just come is shown first.
        self.shell.engine.busy_changed.connect(
            self._go_if_checked, Qt.ConnectionType.QueuedConnection
        )

    def entered(self) -> None:
        # A full garbage collection holds up the ink for several frames, so have it now.
        gc.collect()
        gc.freeze()
        self.refresh()

    def left(self) -> None:
        gc.unfreeze()
        self._second_screen.close()
        self.pad.disarm()

    def go_back(self) -> None:
        self._act(self._switch_pause)

    def may_close(self) -> bool:
        self.pad.finish()
        if self.visit.unsaved:
            self.shell.notify("A take is not saved yet, and closing now would lose it.", "bad")
        return not self.visit.unsaved

    def closed(self) -> None:
        self._retry.stop()
        self._once_checked = None
        self._over()

    def refresh(self) -> None:
        visit, apart = self.visit, self._second_screen.is_open
        visit.feedback_visible = visit.study.protocol.show_feedback and not apart
        self.pad.hold() if visit.paused or visit.unsaved else self.pad.arm()
        self.title.setText(heading(visit))
        set_caption(self.back_button, "Resume" if visit.paused else "Pause")
        self.device.setVisible(apart)  # Otherwise the pad says it.
        self._marks.display(visit.sets)
        self.signer_view.refresh()
        self._second_screen.echo(self.signer_view.prompt.text())
        self.panel.setVisible(visit.feedback_visible or apart or visit.phase is Phase.DONE)
        self._no_panel.setVisible(self.panel.isHidden())
        self._show_results()
        self._keys.refresh()
        self.unsaved.say(f"{visit.save_error} {_HELD}" if visit.unsaved else "", "bad")
        self._retry.start() if visit.unsaved else self._retry.stop()

    def continue_in(self, path: Path) -> None:
        self.shell.notify(self.visit.study.continue_in(path), "warn")
        self.shell.settings.remember_study(path)
        self._act(self.visit.save_held_takes)

    def _show_results(self) -> None:
        visit = self.visit
        self.panel.refresh()
        self.messages.refresh()
        takes = visit.set_takes
        self._strip.display(
            [visit.live.signature(take.id) for take in takes],
            visit.last_step.total if visit.last_step else 0,
            [place for place, take in enumerate(takes) if take.findings],
        )

    def _act(self, action: Callable[[], object]) -> None:
        self._once_checked = None  # Whoever does something else is no longer leaving.
        try:
            action()
        finally:
            if self.is_open:
                self.refresh()

    def _switch_pause(self) -> None:
        if not self.visit.paused:  # On resuming, a signature just begun is kept whole.
            self.pad.finish()
        self.visit.paused = not self.visit.paused

    def _take_started(self) -> None:
        self._once_checked = None
        self.visit.pen_started()
        self._keys.refresh()
        self.messages.refresh()

    def _take_finished(self, capture: Capture) -> None:
        visit, before = self.visit, self.visit.phase
        visit.frames_used = self.pad.frame_index if visit.study.protocol.paper else 0
        sound = Sound.ATTENTION
        try:
            self._act(partial(visit.pen_finished, capture))
            if not (visit.unsaved or visit.keepable or visit.wrote_unasked):
                sound = Sound.TAKEN if visit.phase is before else Sound.FINISHED
        finally:
            self._plot(capture)
            self.shell.play(sound)

    def _assessed(self) -> None:
        self._show_results()
        question = self.visit.question
        if question and question.id != self._asked:
            self._asked = question.id
            self.shell.play(Sound.ATTENTION)

    def _plot(self, capture: Capture) -> None:
        signature = capture.signature
        speed = signature.speed
        curves = [ChartLine("speed", signature.t, speed / (speed.max() or 1))]
        if signature.pressure is not None:
            curves.append(
                ChartLine("pressure", signature.t, signature.pressure, "muted", dashed=True)
            )
        self._curves.plot(*curves, y_range=(0, 1), note=f"{signature.duration:.1f} s")

    def _show_joined(self, whole: Capture) -> None:
        self.pad.show_take(whole)
        self._plot(whole)

    def _move_study(self) -> None:
        suggestion = Path.home() / self.visit.study.path.name
        pick_new_file(self, "Continue in a copy", suggestion, self.continue_in)

    def _ask_to_end(self) -> None:
        if self.visit.live.unanswered and not self.shell.engine.busy:
            self.visit.start()
        self._after_checks(self._end)

    def _after_checks(self, go: Callable[[], object]) -> None:
        """The signer stays in the chair until their last takes have been checked."""
        self._once_checked = go
        if self.shell.engine.busy:
            self.shell.notify("Checking the last takes…")
        self._go_if_checked()

    def _go_if_checked(self) -> None:
        if self._once_checked and not self.shell.engine.busy:
            go, self._once_checked = self._once_checked, None
            self.shell.toast.say("")
            go()

    def _end(self) -> None:
        if self.visit.live.unanswered:
            self.shell.notify(_UNCHECKED, "warn")
        elif self.visit.question:
            self.shell.notify("Decide about the take in question first: Y or K.", "warn")
        else:
            self.visit.end()
            self.shell.pop()
