"""The screen on which a trainee practises one target."""

from functools import partial
from itertools import cycle

from PySide6.QtWidgets import QPushButton

from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.norms import norms_of
from sigcap.flows import training_words
from sigcap.flows.training import Practice, TrainingTarget
from sigcap.study.study import Study
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import true_scale
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.training.scores import ScoreCard
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    Notice,
    button,
    column,
    keep_focus_off_buttons,
    label,
    row,
    set_caption,
)
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.signature_view import SignatureView, zoom_caption

_REPLAY_SPEEDS = (1.0, "Full speed"), (0.5, "Half speed"), (0.25, "Quarter speed")
_LEGEND = "Thick, red ink departs from the target. The halo marks the hint."


class PracticeScreen(Screen):
    full_screen = True

    def __init__(self, shell: Shell, study: Study, trainee: str, target: TrainingTarget) -> None:
        super().__init__(shell, f"{trainee} practises {target.name}")
        self.practice = Practice(study, trainee, target, self.run, self._show_feedback)
        self._speeds = cycle(_REPLAY_SPEEDS)
        self._speed, speed_name = next(self._speeds)
        self._enlarged = True

        self.pad = Pad()
        self.pad.set_end_delay(study.protocol.end_of_take_s)
        self.pad.take_started.connect(self._show_signatures)
        self.pad.take_finished.connect(self._submit)
        self.target_view = SignatureView("Target")
        self.attempt_view = SignatureView("Your attempt", "Your attempt appears here")
        self.speeds = LineChart("Speed, yours laid along the target's")
        self.target_view.time_changed.connect(self.speeds.set_cursor)
        self.target_view.replay_finished.connect(lambda: self.speeds.set_cursor(None))
        self.hint = Notice()
        self.scores = ScoreCard(norms_of(study.norms).re_boundaries(ENROLMENT_K))
        self._attempt_caption = label("Your attempt", "muted")
        self._target_caption = label(role="muted")
        self._stage_buttons = {
            stage: _checkable(button(name, partial(self._set_stage, stage), str(number)))
            for number, (stage, name) in enumerate(training_words.STAGE_NAMES.items(), 1)
        }
        self._replay_button = button("Replay", self._replay, "P")
        self._speed_button = button(speed_name, self._next_speed, "L")
        self._size_button = button("", self._switch_size, "Z")
        self._size_button.setEnabled(self.practice.lesson.shown.in_mm)
        self._lay_out()

    def entered(self) -> None:
        self.pad.arm()
        self._enlarged = not (self._size_button.isEnabled() and self.pad.calibration)
        self._show_feedback()
        self._set_stage(self.practice.stage)

    def left(self) -> None:
        self.pad.disarm()

    def may_close(self) -> bool:
        if self.practice.leave():
            return True
        self.hint.say(*training_words.unsaved_remark(self.practice))
        return False

    def _lay_out(self) -> None:
        self.header.addWidget(label("Stage", "muted"))
        for toggle in self._stage_buttons.values():
            self.header.addWidget(toggle)
        signatures = Card(
            (
                row(
                    (column(self._target_caption, (self.target_view, 1), spacing=0), 1),
                    (column(self._attempt_caption, (self.attempt_view, 1), spacing=0), 1),
                    spacing=24,
                ),
                5,
            ),
            (self.speeds, 2),
            spacing=4,
        )
        keys = row(
            button("End take", self.pad.finish, "Space"),
            button("Redo", self.pad.clear, "R"),
            self._replay_button,
            self._speed_button,
            self._size_button,
            STRETCH,
            spacing=6,
        )
        # The pad must not move under the pen when a longer or shorter hint appears.
        self.hint.setFixedHeight(56)
        self.scores.setFixedWidth(300)
        work = column((signatures, 6), self.hint, (self.pad, 5), keys, spacing=8)
        self.body.addLayout(row((work, 1), self.scores, spacing=12))
        keep_focus_off_buttons(self)

    def _set_stage(self, stage: ForgeryKind) -> None:
        practice = self.practice
        practice.set_stage(stage)
        for other, toggle in self._stage_buttons.items():
            toggle.setChecked(other is stage)
        self._replay_button.setEnabled(practice.may_replay)
        self._speed_button.setEnabled(practice.may_replay)
        self.pad.set_prompt(training_words.STAGE_PROMPTS[stage])
        self.pad.set_underlay(practice.signature_to_trace)
        if not self.pad.writing:
            self.pad.clear()
        self.hint.say(*training_words.hint(practice))
        if stage is ForgeryKind.REPLAY:
            self._replay()
        else:
            self.target_view.seek(None)

    def _replay(self) -> None:
        self.target_view.replay(self._speed)

    def _next_speed(self) -> None:
        self._speed, name = next(self._speeds)
        set_caption(self._speed_button, name)
        self._replay()

    def _switch_size(self) -> None:
        self._enlarged = not self._enlarged
        self._show_signatures()

    def _submit(self, capture: Capture) -> None:
        self.practice.submit(capture)
        self.shell.play(Sound.ATTENTION if self.practice.problem else Sound.TAKEN)

    def _show_feedback(self) -> None:
        practice, shown = self.practice, self.practice.lesson.shown
        self.hint.say(*training_words.hint(practice))
        if practice.is_judging:
            return
        self.scores.show_scores(practice.feedback, practice.marks)
        self._show_signatures()
        if practice.feedback and practice.attempt:
            duration = practice.attempt.duration
            self._attempt_caption.setText(f"Attempt {len(practice.marks)} · {duration:.1f} s")
            self.speeds.plot(
                ChartLine(
                    "target's speed", shown.t, shown.speed * shown.contact, "muted", dashed=True
                ),
                ChartLine("yours", shown.t, practice.feedback.aligned_speed * shown.contact),
                note=_LEGEND,
            )

    def _show_signatures(self) -> None:
        """While the trainee writes, the target is shown without the last attempt's colouring."""
        practice, feedback = self.practice, self.practice.feedback
        scale = None if self._enlarged else true_scale(self)
        set_caption(self._size_button, zoom_caption(self._enlarged))
        overlay = None if self.pad.writing else feedback
        self.target_view.display(
            practice.lesson.shown,
            heat=overlay.target_divergence if overlay else None,
            highlight=overlay.hint.target_part if overlay else None,
            true_scale=scale,
        )
        timing = f" · {practice.lesson.shown.duration:.1f} s" if feedback else ""
        size = " · true size" if self.target_view.at_true_size else ""
        self._target_caption.setText("Target" + timing + size)
        if feedback and practice.attempt:
            self.attempt_view.display(
                practice.attempt,
                heat=feedback.attempt_divergence,
                highlight=feedback.hint.attempt_part,
                true_scale=scale if practice.attempt.in_mm else None,
            )


def _checkable(toggle: QPushButton) -> QPushButton:
    toggle.setCheckable(True)
    return toggle
