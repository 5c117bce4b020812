"""The visit's screen: it forwards the pen and the keys to a `Visit`, and then redraws."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from sigcap.capture.samples import Capture
from sigcap.flows import visit_words
from sigcap.flows.visit import ExitState, TakeOutcome, Visit
from sigcap.flows.visit_keys import VisitKey, keys_on_offer
from sigcap.study.records import OperatorAnswer
from sigcap.study.study import Study
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.printing import print_sheets
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.visit.operator_view import LivePanel, Messages, ProgressMarks
from sigcap.ui.visit.signer_view import SignerView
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
from sigcap.ui.widgets.dialogs import pick_new_file
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.signature_view import TakeStrip

_SAVE_RETRY_MS = 2000
_SIDE_WIDTH_PX = 370
_SOUNDS = {
    TakeOutcome.KEPT: Sound.TAKEN,
    TakeOutcome.ENDED_SET: Sound.FINISHED,
    TakeOutcome.NOT_KEPT: Sound.ATTENTION,
}
_MESSAGE_KEYS = VisitKey.AGREE, VisitKey.OVERRULE
_PRIMARY_KEYS = VisitKey.BEGIN, VisitKey.START_FORGING, VisitKey.FINISH, VisitKey.FINISH_WITH_SLIP


class VisitScreen(Screen):
    """Full screen, with the pen kept off the controls and every action on a key."""

    full_screen = True

    def __init__(
        self,
        shell: Shell,
        study: Study,
        code: str,
        on_over: Callable[[], None],
        early: bool = False,
    ) -> None:
        """`on_over` is called once the screen has closed."""
        super().__init__(shell, code)
        self.visit = visit = Visit(study, code, self.run, self._checked, early)
        self._on_over = on_over
        self._exit_shown: ExitState | None = None
        self.signer_view = SignerView(visit)
        self.pad = self.signer_view.pad
        self._second_screen = SecondScreen(self.signer_view)
        self._buttons = self._make_buttons()
        self._marks = ProgressMarks()
        self.device = ElidedLabel(role="muted")
        self.panel = LivePanel(visit)
        self._panel_hidden = label(visit_words.PANEL_HIDDEN, "caption")
        self.messages = Messages(visit, self._buttons)
        self._curves = LineChart("Speed and pressure over time")
        self._strip = TakeStrip()
        self.unsaved = Notice(button("Continue in a copy…", self._ask_where_to_continue, "C"))
        self._save_retry = QTimer(self, interval=_SAVE_RETRY_MS)
        self._lay_out()
        self._connect()
        visit.start()

    def entered(self) -> None:
        # A full garbage collection holds up the ink for several frames, so do it now.
        gc.collect()
        gc.freeze()
        self.refresh()

    def left(self) -> None:
        gc.unfreeze()
        self._second_screen.close()
        self.pad.disarm()

    def go_back(self) -> None:
        self._act(self.visit.resume if self.visit.paused else self._pause)

    def may_close(self) -> bool:
        self.pad.finish()
        if self.visit.unsaved:
            self.shell.notify(*visit_words.CANNOT_CLOSE)
        return not self.visit.unsaved

    def closed(self) -> None:
        self._save_retry.stop()
        self._on_over()

    def continue_in(self, path: Path) -> None:
        self.shell.notify(self.visit.continue_in(path), "warn")
        self.shell.settings.remember_study(path)
        self._act(self.visit.save_held_takes)

    # Building

    def _make_buttons(self) -> dict[VisitKey, QWidget]:
        visit = self.visit
        actions: dict[VisitKey, Callable[[], object]] = {
            VisitKey.END_TAKE: self.pad.finish,
            VisitKey.REDO: self._redo,
            VisitKey.JOIN: self._join,
            VisitKey.SKIP: visit.skip,
            VisitKey.REPLAY: self.signer_view.replay,
            VisitKey.BEGIN: self._proceed,
            VisitKey.START_FORGING: self._proceed,
            VisitKey.FINISH: partial(self._request_exit, visit.end),
            VisitKey.LEAVE: partial(self._request_exit, visit.leave),
            VisitKey.END_VISIT: partial(self._request_exit, visit.end),
            VisitKey.SKIP_SET: partial(visit.skip, whole_set=True),
            VisitKey.NEW_SHEET: visit.new_sheet,
            VisitKey.PRINT_TARGET: self._print_target,
            VisitKey.AGREE: partial(visit.answer, OperatorAnswer.AGREED),
            VisitKey.OVERRULE: partial(visit.answer, OperatorAnswer.OVERRULED),
            VisitKey.UNDO: visit.undo,
            VisitKey.COUNT: visit.count,
            VisitKey.FINISH_WITH_SLIP: partial(self._request_exit, visit.end),
        }
        buttons: dict[VisitKey, QWidget] = {}
        for key, action in actions.items():
            caption, shortcut = key.value
            act = partial(self._act, action)
            buttons[key] = button(caption, act, shortcut, primary=key in _PRIMARY_KEYS)
        # In a panel, because the button hides itself while there is only one monitor.
        buttons[VisitKey.OTHER_MONITOR] = panel(row(self._second_screen.toggle_button()))
        return buttons

    def _lay_out(self) -> None:
        self.header.takeAt(self.header.count() - 1)  # The marks take the place of the stretch.
        self.header.addWidget(self._marks, 1)
        self.header.addWidget(self.device)
        traces = row((self._strip, 3), (self._curves, 2), spacing=14)
        signing = panel(column((self.signer_view, 1), traces))
        side = panel(column((self.panel, 100), self._panel_hidden, STRETCH, (self.messages, 1000)))
        side.setFixedWidth(_SIDE_WIDTH_PX)
        left = [
            self._buttons[key] for key in self._buttons if key not in _MESSAGE_KEYS + _PRIMARY_KEYS
        ]
        right = [self._buttons[key] for key in _PRIMARY_KEYS]
        self.body.addWidget(self.unsaved)
        self.body.addLayout(row((signing, 1), side, spacing=16), 1)
        self.body.addWidget(panel(row(*left, STRETCH, *right, spacing=6)))
        keep_focus_off_buttons(self)

    def _connect(self) -> None:
        self._save_retry.timeout.connect(partial(self._act, self.visit.save_held_takes))
        self._second_screen.open_changed.connect(self._signer_view_moved)
        self.pad.take_started.connect(self._take_started)
        self.pad.take_finished.connect(self._take_finished)
        self.pad.input_changed.connect(self._input_changed)

    # Forwarding to the flow

    def _act(self, action: Callable[[], object]) -> None:
        """Perform an action and redraw, even if it raises."""
        try:
            action()
        finally:
            if self.is_open:
                self.refresh()

    def _take_started(self) -> None:
        self.visit.pen_started()
        self._show_keys()
        self.messages.refresh()

    def _take_finished(self, capture: Capture) -> None:
        outcome = TakeOutcome.NOT_KEPT
        try:
            outcome = self.visit.pen_finished(capture, self.pad.frame_index)
        finally:
            self.refresh()
            self._plot(capture)
            self.shell.play(_SOUNDS[outcome])

    def _input_changed(self, description: str) -> None:
        self.visit.pen_changed(self.pad.pen_name, screen_setup())
        self.device.setText(description)
        self.messages.refresh()

    def _signer_view_moved(self, to_other_monitor: bool) -> None:
        self.visit.signer_view_moved(to_other_monitor)
        self.refresh()

    def _pause(self) -> None:
        self.pad.finish()
        self.visit.pause()

    def _redo(self) -> None:
        self.pad.finish()
        self.visit.redo()

    def _join(self) -> None:
        self.pad.finish()
        self.visit.join()

    def _proceed(self) -> None:
        self.pad.finish()
        self.visit.proceed()
        self.pad.clear()

    def _print_target(self) -> None:
        print_sheets(self, self.visit.study, self.visit.signature_to_trace)
        self.visit.new_sheet()

    def _request_exit(self, request: Callable[[], None]) -> None:
        self._exit_shown = None  # Asking again repeats the answer.
        request()
        self._show_exit()

    def _ask_where_to_continue(self) -> None:
        suggestion = Path.home() / self.visit.study.path.name
        pick_new_file(self, "Continue in a copy", suggestion, self.continue_in)

    # Drawing

    def refresh(self) -> None:
        visit = self.visit
        self.title.setText(visit_words.heading(visit))
        set_caption(self.back_button, "Resume" if visit.paused else "Pause")
        self.device.setVisible(visit.on_other_monitor)  # Otherwise the pad's caption names it.
        self._marks.display(visit.sets)
        self.signer_view.refresh()
        self._second_screen.show_prompt(self.signer_view.prompt.text())
        self.panel.setVisible(visit.shows_panel)
        self._panel_hidden.setVisible(not visit.shows_panel)
        self._show_results()
        self.unsaved.say(*visit_words.unsaved_message(visit))
        if visit.unsaved:
            self._save_retry.start()
        else:
            self._save_retry.stop()

    def _checked(self, is_new_query: bool) -> None:
        self._show_results()
        if is_new_query:
            self.shell.play(Sound.ATTENTION)
        if self.visit.exit_state:
            QTimer.singleShot(0, self, self._show_exit)  # After the job's error, if it has one.

    def _show_results(self) -> None:
        visit, takes = self.visit, self.visit.shown_takes[-5:]
        self.panel.refresh()
        self.messages.refresh()
        self._strip.display(
            [visit.live.signature(take.id) for take in takes],
            visit.shown_step.total if visit.shown_step else 0,
            [index for index, take in enumerate(takes) if take.findings],
        )
        self._show_keys()

    def _show_keys(self) -> None:
        offered = keys_on_offer(self.visit, self.pad.writing)
        for key, widget in self._buttons.items():
            widget.setVisible(key in offered)
            widget.setEnabled(offered.get(key, False))

    def _show_exit(self) -> None:
        state = self.visit.exit_state
        if state is None or state is self._exit_shown or not self.is_open:
            return
        self._exit_shown = state
        self.shell.notify(*visit_words.EXIT_MESSAGES[state])
        if state is ExitState.OVER:
            self.shell.pop()

    def _plot(self, capture: Capture) -> None:
        signature = capture.signature
        speed = signature.speed
        curves = [ChartLine("speed", signature.t, speed / (speed.max() or 1))]
        if signature.pressure is not None:
            curves.append(
                ChartLine("pressure", signature.t, signature.pressure, "muted", dashed=True)
            )
        self._curves.plot(*curves, y_range=(0, 1), note=f"{signature.duration:.1f} s")
