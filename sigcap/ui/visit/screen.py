"""The visit's screen: it forwards the pen and the keys to a `Visit`, and then redraws."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer
from PySide6.QtGui import QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QDialog, QPushButton, QSizePolicy, QWidget

from sigcap.capture.samples import Capture
from sigcap.flows import visit_words
from sigcap.flows.jobs import Result
from sigcap.flows.signer_language import SignerLanguage
from sigcap.flows.visit import TakeOutcome, Visit
from sigcap.flows.visit_exit import ExitState
from sigcap.flows.visit_keys import VisitKey, keys_on_offer
from sigcap.languages import ENGLISH, Language
from sigcap.signature import Signature
from sigcap.study.records import OperatorAnswer
from sigcap.study.study import Study
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.printing import print_target
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.slip import offer_slip
from sigcap.ui.sounds import Sound
from sigcap.ui.visit.operator_view import ProgressMarks, SideColumn, StatusLine
from sigcap.ui.visit.signer_view import SignerView
from sigcap.ui.visit.thumbnails import VisitThumbnails
from sigcap.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    keep_focus_off_buttons,
    panel,
    row,
    set_caption,
)
from sigcap.ui.widgets.dialogs import pick_new_file
from sigcap.ui.widgets.double_press import note_step_ended
from sigcap.ui.widgets.language_button import LanguageButton
from sigcap.ui.widgets.speech import set_language

_FIRST_TOUCH_S = 30  # Time for a signer to sit down and pick up the pen.
_SAVE_RETRY_MS = 2000
_SOUNDS = {
    TakeOutcome.KEPT: Sound.TAKEN,
    TakeOutcome.ENDED_SET: Sound.FINISHED,
    TakeOutcome.NOT_KEPT: Sound.ATTENTION,
}
_ANSWER_KEYS = VisitKey.AGREE, VisitKey.OVERRULE
_TAKE_KEYS = VisitKey.REDO, VisitKey.COUNT, VisitKey.JOIN
_ARROWS = {VisitKey.EARLIER: "‹", VisitKey.LATER: "›"}  # noqa: RUF001
_PRIMARY_KEYS = VisitKey.BEGIN, VisitKey.START_FORGING, VisitKey.FINISH_WITH_SLIP


class VisitScreen(Screen):
    """Full screen, with the pen kept off the controls and every action on a key.

    The parts' sizes follow from the screen's alone, so that no message moves the pad under the pen.
    """

    full_screen = True

    def __init__(
        self,
        shell: Shell,
        study: Study,
        code: str,
        on_over: Callable[[], None],
        early: bool = False,
        language: Language | None = None,
    ) -> None:
        """`on_over` is called once the screen has closed."""
        super().__init__(shell, code)
        self.visit = visit = Visit(
            study,
            code,
            self._run_and_paint,
            self._checked,
            early,
            operator=shell.settings.operator,
            language=language,
        )
        self._on_over = on_over
        self._in_english = SignerLanguage(study, chosen=ENGLISH)  # For the operator's monitor.
        self._wants_slip = self._dialog_is_open = False
        self._inked_id: str | None = None  # The take that the pad and the plot show.
        self._to_plot: Signature | None = None  # The last take, until its findings are painted.
        self.signer_view = SignerView(visit)
        self.pad = self.signer_view.pad
        self.pad.expect_pen(_FIRST_TOUCH_S)
        self._second_screen = SecondScreen(self.signer_view)
        self.buttons = self._make_buttons()
        self._marks = ProgressMarks()
        self.device = ElidedLabel(role="muted")
        self.side = SideColumn(visit, *(self.buttons[key] for key in _ANSWER_KEYS))
        self.panel, self.question = self.side.panel, self.side.question
        self.thumbnails = VisitThumbnails(visit)
        rescue = button("Continue in a copy…", self._ask_where_to_continue, "C")
        self.status_line = StatusLine(visit, self.buttons[VisitKey.UNDO], rescue)
        self._save_retry = QTimer(self, interval=_SAVE_RETRY_MS)
        self.language_button = LanguageButton(self._language_chosen)
        self._lay_out()
        self._connect()
        self._speak()
        visit.start()

    def entered(self) -> None:
        # A full garbage collection holds up the ink for several frames, so do it now.
        gc.collect()
        gc.freeze()
        self.refresh()
        self._warn_of_missing_translations()

    def left(self) -> None:
        gc.unfreeze()
        self._second_screen.close()
        self.pad.disarm()

    def go_back(self) -> None:
        self._act(self._after_take(self.visit.resume if self.visit.paused else self.visit.pause))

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

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.side.setFixedWidth(max(316, round(0.23 * self.width())))
        self._takes_row.setFixedHeight(max(72, self.height() // 11))
        self.status_line.setFixedHeight(max(42, self.height() // 20))

    # Building

    def _make_buttons(self) -> dict[VisitKey, QPushButton]:
        visit, after_take = self.visit, self._after_take
        actions: dict[VisitKey, Callable[[], object]] = {
            VisitKey.END_TAKE: self.pad.finish,
            VisitKey.SKIP: visit.skip,
            VisitKey.UNDO: visit.undo,
            VisitKey.REPLAY: self.signer_view.replay,
            VisitKey.BEGIN: after_take(visit.proceed),
            VisitKey.START_FORGING: after_take(visit.proceed),
            VisitKey.FINISH_WITH_SLIP: partial(self._request_exit, visit.end, slip=True),
            VisitKey.FINISH_WITHOUT_SLIP: partial(self._request_exit, visit.end),
            VisitKey.EARLIER: partial(visit.select_neighbour, -1),
            VisitKey.LATER: partial(visit.select_neighbour, 1),
            VisitKey.REDO: after_take(visit.redo),
            VisitKey.COUNT: visit.count,
            VisitKey.JOIN: after_take(visit.join),
            VisitKey.AGREE: partial(visit.answer, OperatorAnswer.AGREED),
            VisitKey.OVERRULE: partial(visit.answer, OperatorAnswer.OVERRULED),
            VisitKey.LEAVE: partial(self._request_exit, visit.leave),
            VisitKey.END_VISIT: partial(self._request_exit, visit.end, slip=True),
            VisitKey.SKIP_SET: after_take(partial(visit.skip, whole_set=True)),
            VisitKey.NEW_SHEET: after_take(visit.new_sheet),
            VisitKey.PRINT_TARGET: self._print_target,
        }
        buttons = {}
        for key, action in actions.items():
            caption, shortcut = key.value
            act = partial(self._act, action)
            buttons[key] = button(caption, act, shortcut, primary=key in _PRIMARY_KEYS)
            buttons[key].setProperty("compact", key in (*_TAKE_KEYS, *_ARROWS))
        for key, arrow in _ARROWS.items():
            buttons[key].setToolTip(buttons[key].text())
            buttons[key].setText(arrow)
            buttons[key].setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
            for shortcut_of_arrow in buttons[key].findChildren(QShortcut):
                shortcut_of_arrow.setAutoRepeat(True)
        undo = buttons[VisitKey.UNDO]
        QShortcut(QKeySequence("Ctrl+Z"), undo, undo.click, autoRepeat=False)
        return buttons

    def _lay_out(self) -> None:
        buttons = self.buttons
        set_caption(self.back_button, "Resume")  # The wider caption: a toast may stand beside it.
        self.back_button.setMinimumWidth(self.back_button.sizeHint().width())
        self.header.takeAt(self.header.count() - 1)  # The marks take the place of the stretch.
        self.header.addWidget(self._marks, 1)
        self.header.addWidget(self.device)
        for_take = panel(column(*(buttons[key] for key in _TAKE_KEYS), spacing=4))
        for_take.setFixedWidth(buttons[VisitKey.COUNT].sizeHint().width())
        earlier, later = (buttons[key] for key in _ARROWS)
        self._takes_row = panel(row(earlier, (self.thumbnails, 1), later, for_take, spacing=6))
        signing = panel(column((self.signer_view, 1), self._takes_row))
        # In a panel, because the button hides itself while there is only one monitor.
        self._other_monitor = panel(row(self._second_screen.toggle_button()))
        on_right = VisitKey.FINISH_WITHOUT_SLIP, *_PRIMARY_KEYS
        elsewhere = VisitKey.UNDO, *_ANSWER_KEYS, *_TAKE_KEYS, *_ARROWS, *on_right
        left = [buttons[key] for key in buttons if key not in elsewhere]
        right = [buttons[key] for key in on_right]
        keys = panel(
            row(*left, self._other_monitor, self.language_button, STRETCH, *right, spacing=6)
        )
        keys.setFixedHeight(self.back_button.sizeHint().height())
        self.body.setSpacing(8)
        self.body.addLayout(row((signing, 1), self.side, spacing=12), 1)
        self.body.addWidget(self.status_line)
        self.body.addWidget(keys)
        keep_focus_off_buttons(self)

    def _connect(self) -> None:
        self._save_retry.timeout.connect(partial(self._act, self.visit.save_held_takes))
        self._second_screen.open_changed.connect(self._signer_view_moved)
        self.question.became_answerable.connect(self._show_keys)
        self.thumbnails.clicked.connect(self._select)
        self.pad.take_started.connect(self._take_started)
        self.pad.take_closing.connect(self._take_closing)
        self.pad.take_finished.connect(self._take_finished)
        self.pad.gesture_made.connect(self._gesture_made)
        self.pad.input_changed.connect(self._input_changed)
        self.pad.pen_problem_changed.connect(self._pen_problem_changed)

    # Forwarding to the flow

    def _act(self, action: Callable[[], object]) -> None:
        """Perform an action and redraw, even if it raises."""
        try:
            action()
        finally:
            if self.is_open:
                self.refresh()

    def _after_take(self, action: Callable[[], None]) -> Callable[[], None]:
        """`action`, preceded by the end of any take that is under way."""

        def finish_and_act() -> None:
            self.pad.finish()
            action()

        return finish_and_act

    def _take_started(self) -> None:
        self.visit.pen_started()
        self.language_button.hide()  # A visit has one language.
        self.status_line.refresh()
        self._show_keys()

    def _take_closing(self, capture: Capture) -> None:
        if take_id := self.visit.pen_closing(capture):
            self.thumbnails.prepare(take_id)

    def _take_finished(self, capture: Capture) -> None:
        outcome = TakeOutcome.NOT_KEPT
        try:
            outcome = self.visit.pen_finished(capture, self.pad.frame_index)
        finally:
            self._inked_id = self.visit.selected.id if self.visit.selected else None
            self._to_plot = capture.signature
            self.refresh()
            self.shell.play(_SOUNDS[outcome])

    def _gesture_made(self) -> None:
        if self.visit.accepts_gesture:
            self._act(self.visit.pen_gestured)
            note_step_ended()  # The operator may have reached for Enter at the same moment.
            self.shell.play(Sound.GESTURE)

    def _select(self, take_id: str) -> None:
        if not self.pad.writing:
            self._act(partial(self.visit.select, take_id))

    def _input_changed(self, description: str) -> None:
        self.visit.pen_changed(self.pad.pen_name, screen_setup())
        self.device.setText(description)
        self.side.refresh()

    def _pen_problem_changed(self, problem: str) -> None:
        self.visit.pen_problem_changed(problem)
        self.side.refresh()

    def _signer_view_moved(self, to_other_monitor: bool) -> None:
        self.visit.signer_view_moved(to_other_monitor)
        self._speak()
        self.refresh()

    def _language_chosen(self, language: Language) -> None:
        self.visit.choose_language(language)
        self._speak()
        self.refresh()
        self.shell.notify("")
        self._warn_of_missing_translations()

    def _speak(self) -> None:
        language = self.visit.signer_language.language
        self.language_button.display(language)
        set_language(self.signer_view, language)
        self.side.speak(ENGLISH if self.visit.on_other_monitor else language)

    def _warn_of_missing_translations(self) -> None:
        if warning := self.visit.signer_language.warning("prompts", "tasks"):
            self.shell.notify(warning)  # It goes by itself, since it covers the visit's progress.

    def _request_exit(self, request: Callable[[], None], *, slip: bool = False) -> None:
        self.pad.finish()
        self._wants_slip = slip
        request()
        self._exit_if_over()

    # Dialogs

    def _print_target(self) -> None:
        visit = self.visit
        if (step := visit.step) and (target := step.target) and (shown := step.shown):
            self._ask(
                lambda parent: print_target(
                    parent, visit.study, target, shown, visit.signer_language.language
                )
            )
            visit.new_sheet()

    def _ask_where_to_continue(self) -> None:
        name = Path.home() / self.visit.study.path.name
        self._ask(
            lambda parent: pick_new_file(parent, "Continue in a copy", name, self.continue_in)
        )

    def _ask(self, open_dialog: Callable[[QWidget], None]) -> None:
        """Open a dialog, with the pad disarmed for as long as it stays."""
        self.pad.finish()
        self.pad.disarm()
        open_dialog(self)
        for dialog in self.findChildren(QDialog):
            self._dialog_is_open = True
            dialog.finished.connect(self._dialog_closed, Qt.ConnectionType.QueuedConnection)

    def _dialog_closed(self) -> None:
        self._dialog_is_open = False
        if self.is_open and self.visit.exit_state is ExitState.OVER:
            self.shell.pop()
        elif self.is_open:
            self.refresh()

    # Drawing

    def refresh(self) -> None:
        """Each part repaints only if what it shows has changed."""
        visit = self.visit
        if self._dialog_is_open or visit.exit_state is ExitState.OVER:
            self.pad.disarm()
        elif visit.records_pen:
            self.pad.arm()
        else:
            self.pad.hold()
        self.title.setText(visit_words.heading(visit))
        set_caption(self.back_button, "Resume" if visit.paused else "Pause")
        self.device.setVisible(visit.on_other_monitor)  # Otherwise the pad's caption names it.
        self._marks.display(visit.sets)
        self.signer_view.refresh()
        self._second_screen.show_prompt(visit_words.prompt(visit, self._in_english))
        self._show_selected_ink()
        if self._to_plot is not None and not visit.live.is_busy:
            self.side.plot(self._to_plot)
            self._to_plot = None
        self.side.refresh()
        self.thumbnails.refresh()
        self.status_line.refresh()
        self._show_keys()
        if not visit.unsaved:
            self._save_retry.stop()
        elif not self._save_retry.isActive():
            self._save_retry.start()

    def _run_and_paint(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """A Runner that paints each answer at once, so that findings do not wait for the charts."""

        def answered(result: Result) -> None:
            then(result)
            self.paint_now()

        self.run(job, answered, failed)

    def paint_now(self) -> None:
        for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
            QCoreApplication.sendPostedEvents(None, kind)

    def _checked(self, is_new_query: bool) -> None:
        self.refresh()
        if is_new_query:
            self.shell.play(Sound.ATTENTION)
        if self.visit.exit_state:
            QTimer.singleShot(0, self, self._exit_if_over)  # After the job's error, if it has one.

    def _show_selected_ink(self) -> None:
        """A new set starts with nothing selected, and so with a clean pad."""
        take = self.visit.selected
        if (take_id := take.id if take else None) == self._inked_id:
            return
        self._inked_id, self._to_plot = take_id, None
        capture = self.visit.study.takes.capture(take_id) if take_id else None
        self.side.plot(capture.signature if capture else None)
        if capture:
            self.pad.show_take(capture)
        elif not self.pad.writing:
            self.pad.clear()

    def _show_keys(self) -> None:
        offered = keys_on_offer(self.visit, self.pad.writing)
        for key, widget in self.buttons.items():
            is_too_soon = key in _ANSWER_KEYS and not self.question.is_answerable
            widget.setVisible(key in offered)
            widget.setEnabled(offered.get(key, False) and not is_too_soon)
        self._other_monitor.setVisible(VisitKey.OTHER_MONITOR in offered)
        set_caption(self.buttons[VisitKey.UNDO], visit_words.undo_caption(self.visit))

    def _exit_if_over(self) -> None:
        visit = self.visit
        if visit.exit_state is not ExitState.OVER or self._dialog_is_open or not self.is_open:
            return
        if self._wants_slip:  # Over this screen: the study's own lists everyone's code.
            self._ask(lambda parent: offer_slip(parent, visit.study, visit.code))
        else:
            self.shell.pop()
