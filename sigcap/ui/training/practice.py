"""The screen on which a trainee practises one target."""

from functools import partial
from itertools import cycle

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton

from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.flows.profiles import norms_and_profiles
from sigcap.flows.training import words
from sigcap.flows.training.state import Training
from sigcap.flows.training.targets import TrainingTarget
from sigcap.phrases import joined, phrase
from sigcap.ui.pen.pad import Pad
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
from sigcap.ui.widgets.speech import set_language

_REPLAY_SPEEDS = (
    (1.0, phrase("Full speed")),
    (0.5, phrase("Half speed")),
    (0.25, phrase("Quarter speed")),
)
_LEGEND = phrase("Thick, red ink departs from the target.")
_LEGEND_WITH_HALO = phrase("Thick, red ink departs from the target. The halo marks the hint.")


class PracticeScreen(Screen):
    full_screen = True

    def __init__(self, shell: Shell, training: Training, target: TrainingTarget) -> None:
        super().__init__(shell, phrase("Practising {target}", target=target.name))
        study = training.study
        self.practice = training.practise(target, self.run, self._show_feedback)
        self._unannounced = False  # A take has ended, and has not had its sound.
        self._pen_problem = ""
        self._inked: Capture | None = None
        self._speeds = cycle(_REPLAY_SPEEDS)
        self._speed, speed_name = next(self._speeds)
        self._chose_enlarged: bool | None = None
        self._wants_true_size = False

        self.pad = Pad()
        self.pad.set_end_delay(study.protocol.end_of_take_s)
        self.pad.set_pause_judge(self.practice.judge_pause)
        self.pad.pen_problem_changed.connect(self._show_pen_problem)
        self.pad.scale_changed.connect(self._show_signatures)
        self.pad.take_started.connect(self._show_signatures)
        self.pad.take_finished.connect(self._submit)
        self.target_view = SignatureView(phrase("Target"))
        self.attempt_view = SignatureView(
            phrase("Your attempt"), phrase("Your attempt appears here")
        )
        self.speeds = LineChart(phrase("Speed, yours laid along the target's"))
        self.target_view.time_changed.connect(self.speeds.set_cursor)
        self.target_view.replay_finished.connect(lambda: self.speeds.set_cursor(None))
        self._keep_button = button(phrase("Score it as it is"), self.practice.score_fragment, "K")
        self.hint = Notice(self._keep_button)
        self.scores = ScoreCard(norms_and_profiles(study)[0].re_boundaries(ENROLMENT_K))
        self._attempt_caption = label(phrase("Your attempt"), "muted")
        self._target_caption = label(role="muted")
        self._stage_buttons = {
            stage: _checkable(button(name, partial(self._set_stage, stage), str(number)))
            for number, (stage, name) in enumerate(words.STAGE_NAMES.items(), 1)
        }
        self._replay_button = button(phrase("Replay"), self._replay, "P")
        self._speed_button = button(speed_name, self._next_speed, "L")
        self._size_button = button("", self._switch_size, "Z")
        self._lay_out()
        set_language(self, training.language)

    @property
    def _enlarged(self) -> bool:
        """Unless the trainee chooses: true size to copy from, then large enough to compare."""
        if self._chose_enlarged is None:
            return self.practice.feedback is not None
        return self._chose_enlarged

    def entered(self) -> None:
        self.pad.arm()
        self._show_feedback()
        self._set_stage(self.practice.stage)

    def left(self) -> None:
        self.pad.disarm()

    def may_close(self) -> bool:
        if self.practice.leave():
            return True
        self.hint.say(*words.unsaved_remark(self.practice))
        return False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.speeds.setFixedHeight(max(self.height() // 11, 64))
        self._fit_target()

    def _lay_out(self) -> None:
        self.header.addWidget(label(phrase("Stage"), "muted"))
        for toggle in self._stage_buttons.values():
            self.header.addWidget(toggle)
        self._signatures = signatures = Card(
            row(
                (column(self._target_caption, (self.target_view, 1), spacing=0), 1),
                (column(self._attempt_caption, (self.attempt_view, 1), spacing=0), 1),
                spacing=24,
            )
        )
        keys = row(
            button(phrase("End take"), self.pad.finish, "Space"),
            button(phrase("Redo"), self._start_over, "R"),
            self._replay_button,
            self._speed_button,
            self._size_button,
            STRETCH,
            spacing=6,
        )
        # The pad must not move under the pen when a longer or shorter hint appears.
        self.hint.setFixedHeight(56)
        self.scores.setFixedWidth(300)
        signatures.body.setStretch(0, 1)
        signatures.body.addWidget(self.speeds)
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
        self.pad.set_prompt(words.STAGE_PROMPTS[stage])
        self.pad.set_underlay(practice.signature_to_trace)
        if not self.pad.writing:
            self.pad.clear()
        self._show_hint()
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
        self._chose_enlarged = not self._enlarged
        self._show_signatures()

    def _start_over(self) -> None:
        self.pad.clear()
        self.practice.start_over()

    def _submit(self, capture: Capture) -> None:
        self._unannounced = True
        self.practice.submit(capture)

    def _show_pen_problem(self, problem: str) -> None:
        self._pen_problem = problem
        self._show_hint()

    def _show_hint(self) -> None:
        self._keep_button.setVisible(self.practice.has_fragment)
        if self._pen_problem:
            self.hint.say(self._pen_problem, "bad")
        else:
            self.hint.say(*words.hint(self.practice))

    def _show_feedback(self) -> None:
        practice, shown = self.practice, self.practice.lesson.shown
        self._show_hint()
        if practice.is_judging:
            return
        if self._unannounced:
            self._unannounced = False
            self.shell.play(
                Sound.ATTENTION if practice.refused or practice.problem else Sound.TAKEN
            )
        if practice.joined and practice.joined is not self._inked:
            self._inked = practice.joined
            self.pad.show_take(practice.joined)
        self.scores.show_scores(practice.feedback, practice.curve)
        self._show_signatures()
        if practice.feedback and practice.attempt:
            duration = practice.attempt.duration
            self._attempt_caption.setText(
                phrase("Attempt {number} · {time:.1f} s", number=len(practice.curve), time=duration)
            )
            self.speeds.plot(
                ChartLine(
                    phrase("target's speed"),
                    shown.t,
                    shown.speed * shown.contact,
                    "muted",
                    dashed=True,
                ),
                ChartLine(
                    phrase("yours"), shown.t, practice.feedback.aligned_speed * shown.contact
                ),
                note=_LEGEND_WITH_HALO if practice.feedback.hint.target_part else _LEGEND,
            )

    def _show_signatures(self) -> None:
        """While the trainee writes, the target is shown without the last attempt's colouring."""
        practice, feedback = self.practice, self.practice.feedback
        # True size is the scale of the trainee's own ink, and not that of the monitor.
        pixels = self.pad.pixels_per_mm if practice.lesson.shown.in_mm else None
        scale = (pixels, pixels) if pixels and not self._enlarged else None
        self._wants_true_size = scale is not None
        self._size_button.setEnabled(pixels is not None)
        set_caption(self._size_button, zoom_caption(self._enlarged))
        overlay = None if self.pad.writing else feedback
        # On one scale, so that an attempt that is too large looks it.
        both = [practice.lesson.shown, practice.attempt] if practice.attempt else []
        scaled_with = both if all(each.in_mm for each in both) else []
        self.target_view.display(
            practice.lesson.shown,
            heat=overlay.target_divergence if overlay else None,
            highlight=overlay.hint.target_part if overlay else None,
            true_scale=scale,
            scaled_with=scaled_with if scale is None else (),
        )
        self._fit_target()
        if feedback and practice.attempt:
            self.attempt_view.display(
                practice.attempt,
                heat=feedback.attempt_divergence,
                highlight=feedback.hint.attempt_part,
                true_scale=scale if practice.attempt.in_mm else None,
                scaled_with=scaled_with,
            )
        else:
            self.attempt_view.display(None)

    def _fit_target(self) -> None:
        """The speed curves give way if that lets the target be shown at true size."""
        practice = self.practice
        for with_curves in (True, False, True):
            self.speeds.setVisible(with_curves)
            self._signatures.body.activate()
            if self.target_view.at_true_size or not self._wants_true_size:
                break
        timing = (
            phrase("{time:.1f} s", time=practice.lesson.shown.duration) if practice.feedback else ""
        )
        size = phrase("true size") if self.target_view.at_true_size else phrase("not to scale")
        self._target_caption.setText(joined(phrase("Target"), timing, size, separator=" · "))


def _checkable(toggle: QPushButton) -> QPushButton:
    toggle.setCheckable(True)
    return toggle
