"""The screen that asks for four taps before a day's first visit."""

from collections.abc import Callable

from sigcap.capture.calibration import SHEET
from sigcap.capture.samples import Sample
from sigcap.capture.sheets import Sheet
from sigcap.flows.daily_check import DailyCheck
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.tablet.screen import FIRST_TOUCH_S, TabletScreen
from sigcap.ui.widgets.basics import (
    STRETCH,
    Notice,
    button,
    column,
    label,
    panel,
    row,
    set_caption,
)

_WHY = (
    "sigcap cannot see a change of mapping inside the tablet's driver, which would make every "
    "millimetre wrong. Four taps a day show it."
)
_SOUNDS = {"plain": Sound.TAKEN, "good": Sound.FINISHED}


class DailyCheckScreen(Screen):
    full_screen = True  # The pen reaches the app only where it has a window.

    def __init__(self, shell: Shell, sheet: Sheet, then: Callable[[], None]) -> None:
        """`then` is called once the screen has closed, unless the operator went back."""
        super().__init__(shell, "Today's calibration check")
        self.check, self._then = DailyCheck(screen_setup()), then
        self.instruction, self.message = label(role="heading", wrap=True), Notice()
        self.pad = Pad()
        self.pad.expect_pen(FIRST_TOUCH_S)
        self.pad.sampled.connect(self._sampled)
        self.pad.pen_problem_changed.connect(self._show_pen_problem)
        pen_side = panel(column(self.instruction, (self.pad, 1)))
        self._second_screen = SecondScreen(pen_side)
        self._gauge = button("", self._change_gauge, "G")
        self._skip = button("", self._go_on, "S")
        self._continue = button("Continue", self._go_on, "Enter", primary=True)
        recalibrate = button("Tablet check", lambda: shell.push(TabletScreen(shell, sheet)), "K")
        self.header.addWidget(self._second_screen.toggle_button())
        self.body.addWidget(label(_WHY, "muted", wrap=True))
        self.body.addWidget(pen_side, 1)
        self.body.addWidget(self.message)
        self.body.addLayout(row(recalibrate, self._gauge, STRETCH, self._skip, self._continue))

    def entered(self) -> None:
        self.check.restart()
        self._refresh()

    def left(self) -> None:
        self._second_screen.close()
        self.pad.disarm()

    def _sampled(self, sample: Sample) -> None:
        if self.check.add_sample(sample, self.pad.pen_name):
            self.shell.play(_SOUNDS.get(self.check.message.tone, Sound.ATTENTION))
            self._refresh()

    def _show_pen_problem(self, problem: str) -> None:
        self.message.say(*(problem, "bad") if problem else self.check.message)

    def _change_gauge(self) -> None:
        self.check.change_gauge()
        self._refresh()

    def _go_on(self) -> None:
        try:
            self.check.skip()
        finally:  # A full disk must not keep the visit from starting.
            self.shell.pop()
            self._then()

    def _refresh(self) -> None:
        check = self.check
        self.pad.hold()
        self.pad.set_prompt("" if check.is_done else "Tap with the pen")
        self.instruction.setText(check.instruction)
        self._second_screen.show_prompt(check.instruction)
        self.message.say(*check.message)
        set_caption(self._gauge, "Use a bank card" if check.gauge is SHEET else "Use the sheet")
        set_caption(self._skip, "Go on in pixels" if check.has_failed else "Skip for today")
        self._gauge.setHidden(check.is_done)
        self._skip.setHidden(check.is_done)
        self._continue.setVisible(check.is_done)
