"""The visit: full screen, with the pen confined to the pad and every action on a key."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from sigcap.capture.samples import Capture
from sigcap.flows.visit import Phase, Visit
from sigcap.flows.visit_words import heading
from sigcap.study.study import Study
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.screen import Screen
from sigcap.ui.shell import Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.study.paper import print_sheets, sheet_of
from sigcap.ui.visit.messages import Messages
from sigcap.ui.visit.panel import LivePanel
from sigcap.ui.visit.progress import ProgressMarks
from sigcap.ui.visit.signer_view import SignerView
from sigcap.ui.widgets.basics import STRETCH, Notice, button, column, label, panel, row, set_caption
from sigcap.ui.widgets.curves import Curve, Curves
from sigcap.ui.widgets.dialogs import pick_new_file
from sigcap.ui.widgets.take_strip import TakeStrip

_RETRY_MS = 2000
_PROCEED = {Phase.WAITING: "Begin", Phase.PRACTISING: "Start forging", Phase.DONE: "Finish"}


class VisitScreen(Screen):
    full_screen = True

    def __init__(
        self, shell: Shell, study: Study, code: str, over: Callable[[], None], early: bool = False
    ) -> None:
        """`over` is called once the screen has closed."""
        super().__init__(shell, code)
        self.visit = visit = Visit(study, code, self.run, self._assessed, early)
        self._over = over
        self._leaving = False
        self._asked: str | None = None
        self.signer_view = SignerView(visit)
        self.pad = self.signer_view.pad
        self._second_screen = SecondScreen(self.signer_view)
        self._marks = ProgressMarks()
        self.device = label(role="muted")
        self.panel = LivePanel(visit)
        self.messages = Messages(visit, self._act)
        self._curves = Curves("Speed and pressure over time")
        self._curves.setFixedHeight(58)
        self._strip = TakeStrip()
        self.unsaved = Notice(button("Continue in a copy…", self._move_study, "C"))
        self._retry = QTimer(self, interval=_RETRY_MS)
        self._make_buttons()
        self._lay_out()
        self._retry.timeout.connect(partial(self._act, visit.save_held_takes))
        self._second_screen.open_changed.connect(self.refresh)
        self.pad.take_started.connect(self._take_started)
        self.pad.take_finished.connect(self._take_finished)
        self.pad.input_changed.connect(self.device.setText)
        shell.engine.busy_changed.connect(self._leave_if_checked)
        visit.start()

    def _make_buttons(self) -> None:
        def key(text: str, action: Callable[[], object], name: str) -> QPushButton:
            return button(text, partial(self._act, action, ends_take=True), name)

        visit = self.visit
        self._end_take = key("End take", self.pad.finish, "Space")
        self._redo = key("Redo", visit.redo, "R")
        self._join = key("Join", self._join_takes, "J")
        self._skip = key("Skip", visit.skip, "S")
        self._replay = button("Replay", self.signer_view.replay, "P")
        self._proceed = key("", self._go_on, "Enter")
        self._proceed.setProperty("primary", True)
        self._monitor = key("Monitor 2", self._switch_monitor, "M")
        self._while_signing = panel(
            row(self._end_take, self._redo, self._join, self._skip, self._replay, spacing=6)
        )
        self._skip_set = key("Skip set", partial(visit.skip, whole_set=True), "Shift+S")
        self._new_sheet = key("New sheet", self._take_new_sheet, "N")
        self._new_sheet.setVisible(visit.study.protocol.paper)
        self._print = key("Print target…", self._print_target, "T")
        self._while_paused = panel(
            row(
                key("Leave for now", self._leave, "L"),
                key("End the visit", self._end, "E"),
                self._skip_set,
                self._new_sheet,
                self._print,
                self._monitor,
                spacing=6,
            )
        )

    def _lay_out(self) -> None:
        self.header.takeAt(self.header.count() - 1)
        self.header.addWidget(self._marks, 1)
        self.header.addWidget(self.device)
        traces = row((self._strip, 3), (self._curves, 2), spacing=14)
        keys = row(self._while_signing, self._while_paused, STRETCH, self._proceed)
        side = panel(column((self.panel, 100), STRETCH, self.messages))
        side.setFixedWidth(350)
        desk = panel(column((self.signer_view, 1), traces, keys))
        self.body.addWidget(self.unsaved)
        self.body.addLayout(row((desk, 1), side, spacing=16), 1)
        for each in self.findChildren(QPushButton):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space must only ever end a take.

    def entered(self) -> None:
        self.refresh()

    def left(self) -> None:
        self._second_screen.close()
        self.pad.disarm()

    def go_back(self) -> None:
        self.pad.finish()
        self.visit.paused = not self.visit.paused
        self._leaving = False
        self.refresh()

    def may_close(self) -> bool:
        self.pad.finish()
        if self.visit.unsaved:
            self.shell.notify("A take is not saved yet, and closing now would lose it.", "bad")
        return not self.visit.unsaved

    def closed(self) -> None:
        self._retry.stop()
        self._second_screen.deleteLater()
        self._over()

    def refresh(self) -> None:
        visit = self.visit
        halted = visit.paused or bool(visit.unsaved)
        apart = self._second_screen.is_open
        visit.feedback_visible = visit.study.protocol.show_feedback and not apart
        self.pad.hold() if halted else self.pad.arm()
        self.title.setText(heading(visit))
        self.device.setVisible(apart)  # Otherwise the pad says it.
        self._marks.display(visit.sets)
        self.signer_view.refresh()
        self.panel.setVisible(visit.feedback_visible or apart or visit.phase is Phase.DONE)
        self._show_results()
        self._show_buttons()
        held = "The take is held in memory, and saving is tried again every few seconds."
        self.unsaved.say(f"{visit.save_error} {held}" if visit.unsaved else "", "bad")
        self._retry.start() if visit.unsaved else self._retry.stop()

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

    def _show_buttons(self) -> None:
        visit = self.visit
        set_caption(self.back_button, "Resume" if visit.paused else "Pause")
        self._while_signing.setVisible(not visit.paused)
        self._while_paused.setVisible(visit.paused)
        self._while_paused.setEnabled(not visit.unsaved)
        self._while_signing.setEnabled(not visit.unsaved)
        self._end_take.setEnabled(self.pad.writing)
        self._redo.setEnabled(self.pad.writing or visit.redoable is not None)
        self._join.setEnabled(visit.can_join or (self.pad.writing and bool(visit.last_take)))
        self._skip.setEnabled(visit.step is not None)
        self._skip_set.setEnabled(visit.step is not None)
        self._replay.setVisible(visit.may_replay)
        protocol = visit.study.protocol
        traced_on_paper = protocol.paper and protocol.forger_sees == "traced"
        self._print.setVisible(traced_on_paper and visit.target_signature is not None)
        self._monitor.setVisible(len(QGuiApplication.screens()) > 1)
        self._proceed.setVisible(visit.phase in _PROCEED and not (visit.paused or visit.unsaved))
        set_caption(self._proceed, _PROCEED.get(visit.phase, ""))

    def _act(self, action: Callable[[], object], ends_take: bool = False) -> None:
        try:
            if ends_take:
                self.pad.finish()
            action()
        finally:
            if self.is_open:
                self.refresh()

    def _take_started(self) -> None:
        self.visit.pen_started()
        self._show_buttons()

    def _take_finished(self, capture: Capture) -> None:
        visit, before = self.visit, self.visit.phase
        visit.frames_used = self.pad.frame_index if visit.study.protocol.paper else 0
        self._plot(capture)
        self._act(partial(visit.pen_finished, capture))
        if visit.unsaved or visit.keepable or visit.wrote_unasked:
            self.shell.play(Sound.ATTENTION)
        else:
            self.shell.play(Sound.TAKEN if visit.phase is before else Sound.FINISHED)

    def _assessed(self) -> None:
        self._show_results()
        question = self.visit.question
        if question and question.id != self._asked:
            self._asked = question.id
            self.shell.play(Sound.ATTENTION)

    def _plot(self, capture: Capture) -> None:
        signature = capture.signature
        speed = signature.speed
        curves = [Curve("speed", signature.t, speed / (speed.max() or 1))]
        if signature.pressure is not None:
            curves.append(Curve("pressure", signature.t, signature.pressure, "muted", dashed=True))
        self._curves.plot(*curves, y_range=(0, 1), note=f"{signature.duration:.1f} s")

    def _join_takes(self) -> None:
        if whole := self.visit.join_last_two():
            self.pad.show_take(whole)
            self._plot(whole)

    def _go_on(self) -> None:
        if self.visit.phase is Phase.DONE:
            self._end()
        else:
            self.visit.proceed()
            self.pad.clear()

    def _take_new_sheet(self) -> None:
        self.visit.frames_used += -self.visit.frames_used % len(sheet_of(self.visit.study.protocol))

    def _print_target(self) -> None:
        print_sheets(self, self.visit.study, self.visit.target_signature)
        self._take_new_sheet()

    def _switch_monitor(self) -> None:
        self._second_screen.close() if self._second_screen.is_open else self._second_screen.open()

    def _move_study(self) -> None:
        suggestion = Path.home() / self.visit.study.path.name
        pick_new_file(self, "Continue in a copy", suggestion, self.continue_in)

    def continue_in(self, path: Path) -> None:
        self.visit.study.continue_in(path)
        self.shell.settings.remember_study(path)
        self._act(self.visit.save_held_takes)

    def _leave(self) -> None:
        self.shell.pop()

    def _end(self) -> None:
        """The signer stays in the chair until their last takes have been checked."""
        self._leaving = True
        if self.shell.engine.busy:
            self.shell.notify("Checking the last takes…")
        self._leave_if_checked()

    def _leave_if_checked(self) -> None:
        QTimer.singleShot(0, self, self._finish)  # After the answer that has just come is shown.

    def _finish(self) -> None:
        if not self._leaving or self.shell.engine.busy or self.visit.unsaved:
            return
        self._leaving = False
        if self.visit.question:
            self.shell.notify("Decide about the take in question first: Y or K.", "warn")
        else:
            self.visit.end()
            self.shell.pop()
