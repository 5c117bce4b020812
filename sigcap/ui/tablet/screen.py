"""The screen on which an operator checks and calibrates the tablet before collecting."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from sigcap.capture.health import Grade, TabletReading
from sigcap.capture.samples import Capture
from sigcap.capture.sheets import Sheet
from sigcap.flows.messages import Tone
from sigcap.flows.paper import pages_for
from sigcap.flows.tablet import TabletCheck
from sigcap.ui.pen import platforms
from sigcap.ui.pen.listener import MODEL_SETTING
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.printing import offer_pdf
from sigcap.ui.sheet_pdfs import save_calibration_sheet, save_frame_sheets
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.sounds import Sound
from sigcap.ui.tablet.calibrating import CalibrationCard
from sigcap.ui.widgets.basics import (
    Card,
    Notice,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
    set_tone,
)

FIRST_TOUCH_S = 10  # An operator who is asked to use the pen has done so by then.
_END_DELAY_S = 1.2
_MCYT_TAKES = 50
_SIDE_WIDTH_PX = 430
_MCYT_SHEET = Sheet()


class TabletScreen(Screen):
    full_screen = True  # The pen reaches the app only where it has a window.
    _smoothing_found = Signal(str)

    def __init__(self, shell: Shell, sheet: Sheet = _MCYT_SHEET) -> None:
        super().__init__(shell, "Tablet check")
        self.check = TabletCheck()
        self._sheet = sheet
        self._asked_driver_about = ""
        self.pad = Pad()
        self.pad.set_end_delay(_END_DELAY_S)
        self.pad.expect_pen(FIRST_TOUCH_S)
        self.pad.take_finished.connect(self._take_finished)
        self.pad.input_changed.connect(self._input_changed)
        self._smoothing_found.connect(self._note_smoothing)
        self.instruction = label(role="heading", wrap=True)
        self.message = Notice()
        self.pad.pen_problem_changed.connect(lambda problem: self.message.say(problem, "bad"))
        self.readings = Readings()
        print_calibration_sheet = partial(self._print, "calibration", save_calibration_sheet)
        self.calibration = card = CalibrationCard(
            self.check.calibrator, self.pad, print_calibration_sheet
        )
        card.tapping_changed.connect(self._refresh)
        card.tapped.connect(partial(self._report, Sound.TAKEN, "plain", ""))
        card.refused.connect(partial(self._report, Sound.ATTENTION, "bad"))
        card.saved.connect(
            partial(self._report, Sound.FINISHED, "good", "The calibration is saved.")
        )
        self._signer_side = panel(column(self.instruction, (self.pad, 1)))
        self._second_screen = SecondScreen(self._signer_side)
        self.header.addWidget(self._second_screen.toggle_button())
        pages = pages_for(_MCYT_TAKES, sheet)
        print_frames = partial(self._print, "frames", partial(save_frame_sheets, pages=pages))
        self.header.addWidget(button("Print sheets of frames…", print_frames, "F"))
        self.header.addWidget(button("Check again", self.restart, "R"))
        readings = scrolling(self.readings, "Results")
        results = Card(label("Results", "heading"), self._model_field(), (readings, 1))
        side = panel(column((results, 1), card, spacing=12))
        side.setFixedWidth(_SIDE_WIDTH_PX)
        self.body.addLayout(
            row((column((self._signer_side, 1), self.message), 1), side, spacing=14)
        )

    def entered(self) -> None:
        self._refresh()

    def left(self) -> None:
        self._second_screen.close()
        self.pad.disarm()

    def go_back(self) -> None:
        if self.check.calibrator.is_tapping:
            self.calibration.toggle_tapping()
        else:
            super().go_back()

    def restart(self) -> None:
        self.check.restart()
        self._asked_driver_about = ""
        self.pad.clear()
        self._input_changed()

    def _model_field(self) -> QLineEdit:
        def remember() -> None:
            self.shell.settings.set(MODEL_SETTING, self.model.text().strip())
            self.pad.read_model()
            self._refresh()

        self.model = QLineEdit(self.shell.settings.text(MODEL_SETTING), maxLength=60)
        self.model.setPlaceholderText("Tablet model, which this system does not tell")
        self.model.setAccessibleName("Tablet model")
        self.model.setHidden(QGuiApplication.platformName() not in ("windows", "cocoa"))
        self.model.editingFinished.connect(remember)
        return self.model

    def _input_changed(self) -> None:
        if self.pad.device:
            self.check.device_seen(self.pad.device)
        if (pen := self.pad.pen_name) and pen != self._asked_driver_about:
            self._asked_driver_about = pen
            # Asking the driver runs a program, which must not hold up the pen.
            thread, platform = ThreadPoolExecutor(1), QGuiApplication.platformName()
            thread.submit(
                lambda: self._smoothing_found.emit(platforms.smoothing_cure(pen, platform))
            )
            thread.shutdown(wait=False)
        self._refresh()

    def _note_smoothing(self, cure: str) -> None:
        if cure:
            self.check.smoothing_found(cure)
            self._refresh()

    def _take_finished(self, capture: Capture) -> None:
        self.check.take(capture)
        self.shell.play(Sound.TAKEN)
        self._refresh()

    def _report(self, sound: Sound, tone: Tone, text: str) -> None:
        self.setFocus()  # Out of the size fields, so that the keys work again.
        self.shell.play(sound)
        self._refresh()
        self.message.say(text, tone)

    def _print(self, name: str, save: Callable[..., None]) -> None:
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        offer_pdf(self, Path(folder, f"sigcap-{name}.pdf"), partial(save, sheet=self._sheet))

    def _refresh(self) -> None:
        check = self.check
        if check.calibrator.is_tapping:
            self.pad.hold()
        else:
            self.pad.arm()
        self.pad.set_prompt("Draw anything to measure it" if check.done else "")
        self.instruction.setText(check.instruction)
        self._second_screen.show_prompt(self.instruction.text())
        self.message.say(*check.message)
        self.readings.display(check.readings, check.awaited)
        self.calibration.refresh()


_GRADE_MARKS: dict[Grade, tuple[str, Tone]] = {
    Grade.GOOD: ("✓", "good"),
    Grade.LIMITED: ("!", "warn"),
    Grade.FAILED: ("✕", "bad"),
}


class Readings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Results")
        self._grid = QGridLayout(self)
        self._grid.setVerticalSpacing(5)
        self._grid.setHorizontalSpacing(10)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnMinimumWidth(0, 14)
        self._grid.setColumnStretch(2, 1)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)

    def display(self, readings: Sequence[TabletReading], awaited: Sequence[str]) -> None:
        for old in self.findChildren(QLabel):
            old.setParent(None)
        for number, reading in enumerate(readings):
            sign, tone = _GRADE_MARKS[reading.grade]
            mark = label(sign, "heading")
            mark.setAccessibleName(reading.grade)
            set_tone(mark, tone)
            cells = mark, label(reading.topic, "muted"), label(reading.value, wrap=True)
            for place, cell in enumerate(cells):
                self._grid.addWidget(cell, 2 * number, place)
            if reading.advice:
                advice = label(reading.advice, "caption", wrap=True)
                advice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
                self._grid.addWidget(advice, 2 * number + 1, 1, 1, 2)
        for number, topic in enumerate(awaited, len(readings)):
            for place, text in enumerate(("·", topic, "Not measured yet")):
                self._grid.addWidget(label(text, "muted"), 2 * number, place)
