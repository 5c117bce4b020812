"""The screen on which an operator checks and calibrates the tablet before collecting."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit

from sigcap.capture import calibration, health
from sigcap.capture.calibration import Setup
from sigcap.capture.samples import Capture, Frame, Sample, Source
from sigcap.capture.sheets import Sheet
from sigcap.errors import SigcapError
from sigcap.flows.tablet import SheetTaps, TabletCheck, describe, typed_size
from sigcap.ui.pen import platforms
from sigcap.ui.pen.listener import MODEL_SETTING
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.pen.second_screen import SecondScreen
from sigcap.ui.screen import Screen
from sigcap.ui.sounds import Sound
from sigcap.ui.tablet.printing import save_calibration_sheet, save_frame_sheets
from sigcap.ui.tablet.readings import Readings
from sigcap.ui.widgets.basics import (
    Card,
    Notice,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
    set_caption,
)

if TYPE_CHECKING:
    from sigcap.ui.shell import Shell

_END_DELAY_S = 1.2
_FRAMES_A_SIGNER = 60  # Fifty takes, and some to redo.
_SIDE_WIDTH = 430
_MCYT_SHEET = Sheet()


class TabletScreen(Screen):
    full_screen = True  # The pen reaches the app only where it has a window.
    _smoothing_found = Signal(str)

    def __init__(self, shell: "Shell", sheet: Sheet = _MCYT_SHEET) -> None:
        super().__init__(shell, "Tablet check")
        self.check = TabletCheck()
        self.taps: SheetTaps | None = None
        self._sheet = sheet
        self._asked_driver_about = ""
        self.pad = Pad()
        self.pad.set_end_delay(_END_DELAY_S)
        self.pad.take_finished.connect(self._take)
        self.pad.input_changed.connect(self._input_changed)
        self.pad.sampled.connect(self._sampled)
        self._smoothing_found.connect(self._note_smoothing)
        self.instruction = label(role="heading", wrap=True)
        self.remark = Notice()
        self.readings = Readings()
        self.status = label(wrap=True)
        self._signer_side = panel(column(self.instruction, (self.pad, 1)))
        self._second_screen = SecondScreen(self._signer_side)
        if len(QGuiApplication.screens()) > 1:
            self.header.addWidget(button("Other monitor", self._switch_monitor, "M"))
        pages = -(-_FRAMES_A_SIGNER // len(sheet))
        frames = partial(self._print, "frames", partial(save_frame_sheets, pages=pages))
        self.header.addWidget(button("Sheets of frames…", frames, "F"))
        self.header.addWidget(button("Check again", self.restart, "R"))
        results = Card(
            label("Results", "heading"), self._model_field(), (scrolling(self.readings), 1)
        )
        side = panel(column((results, 1), self._calibration_card(), spacing=12))
        side.setFixedWidth(_SIDE_WIDTH)
        self.body.addLayout(row((column((self._signer_side, 1), self.remark), 1), side, spacing=14))

    def entered(self) -> None:
        self._refresh()

    def left(self) -> None:
        self._second_screen.close()
        self.pad.disarm()

    def go_back(self) -> None:
        if self.taps:
            self.toggle_tapping()
        else:
            super().go_back()

    def restart(self) -> None:
        self.check, self.taps, self._asked_driver_about = TabletCheck(), None, ""
        self.pad.clear()
        self._input_changed()

    def toggle_tapping(self) -> None:
        self.taps = None if self.taps else SheetTaps()
        self.pad.clear()
        self._refresh()

    def use_stated_size(self) -> None:
        if not (pen := self._pen_name()):
            raise SigcapError(
                "Touch the tablet with the pen first, so that it is known which it is."
            )
        monitor = self.pad.screen()
        area = monitor.virtualGeometry() if self._mapping.currentIndex() else monitor.geometry()
        mapped = Frame(area.left(), area.top(), area.width(), area.height())
        size = typed_size(self.width_mm.text(), self.height_mm.text())
        self._adopt(calibration.from_stated_size(size, mapped, pen, screen_setup()))

    def _model_field(self) -> QLineEdit:
        def remember() -> None:
            self.shell.settings.set(MODEL_SETTING, self.model.text().strip())
            self._refresh()

        self.model = QLineEdit(self.shell.settings.text(MODEL_SETTING), maxLength=60)
        self.model.setPlaceholderText("Tablet model, which Windows does not tell")
        self.model.setAccessibleName("Tablet model")
        self.model.setHidden(QGuiApplication.platformName() != "windows")
        self.model.editingFinished.connect(remember)
        return self.model

    def _calibration_card(self) -> Card:
        self.width_mm = _side_field("Width", self.use_stated_size)
        self.height_mm = _side_field("Height", self.use_stated_size)
        self._mapping = QComboBox()
        self._mapping.setAccessibleName("What the tablet covers")
        self._mapping.addItems(["The tablet covers the pad's monitor", "It covers all monitors"])
        self._mapping.setHidden(len(QGuiApplication.screens()) == 1)
        self._tap_button = button("", self.toggle_tapping, "T")
        sheet = partial(self._print, "calibration", save_calibration_sheet)
        use_size = button("Use", self.use_stated_size, "U")
        return Card(
            label("Calibration", "heading"),
            self.status,
            label("Best: tap the crosses on a printed sheet.", "caption"),
            row(button("Sheet to print…", sheet, "P"), self._tap_button),
            label("Or give the active area from the tablet's data sheet.", "caption"),
            row((self.width_mm, 1), label("×"), (self.height_mm, 1), use_size),
            self._mapping,
        )

    def _pen_name(self) -> str | None:
        device = self.pad.device
        return device.name if device and device.source is Source.PEN else None

    def _input_changed(self) -> None:
        if self.pad.device and not self.check.done:
            self.check.note(health.read_device(self.pad.device))
        if (pen := self._pen_name()) and pen != self._asked_driver_about:
            self._asked_driver_about = pen
            thread = ThreadPoolExecutor(1)  # Asking runs a program, and the pen is on its way down.
            thread.submit(lambda: self._smoothing_found.emit(platforms.smoothing_cure(pen)))
            thread.shutdown(wait=False)
        self._refresh()

    def _note_smoothing(self, cure: str) -> None:
        if cure:
            self.check.note(health.read_smoothing(cure))
            self._refresh()

    def _take(self, capture: Capture) -> None:
        self.check.take(capture)
        self.shell.play(Sound.TAKEN)
        self._refresh()

    def _sampled(self, sample: Sample) -> None:
        if self.taps is None or (pen := self._pen_name()) is None:
            return
        asked = self.taps.instruction
        try:
            if setup := self.taps.add(sample, pen, screen_setup()):
                self._adopt(setup)
            elif self.taps.instruction != asked:
                self.shell.play(Sound.TAKEN)
                self._refresh()
        except SigcapError as error:
            self.shell.play(Sound.ATTENTION)
            self._refresh()
            self.remark.say(str(error), "bad")

    def _adopt(self, setup: Setup) -> None:
        calibration.save_setup(setup)
        self.taps = None
        self.setFocus()  # Out of the size fields, so that the keys work again.
        self.pad.clear()
        self.shell.play(Sound.FINISHED)
        self._refresh()
        self.remark.say("The calibration is saved.", "good")

    def _print(self, name: str, save: Callable[[Path, Sheet], None]) -> None:
        folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        proposed = str(Path(folder) / f"sigcap-{name}.pdf")
        self.pad.disarm()
        path, _ = QFileDialog.getSaveFileName(self, "Save the sheet", proposed, "PDF (*.pdf)")
        self._refresh()
        if path:
            save(Path(path), self._sheet)
            self.remark.say(f"Saved as {path}. Print it at 100 % (actual size).", "good")
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))

    def _switch_monitor(self) -> None:
        self._second_screen.close() if self._second_screen.is_open else self._second_screen.open()

    def _refresh(self) -> None:
        self.pad.hold() if self.taps else self.pad.arm()
        self.pad.set_prompt("Draw anything to measure it" if self.check.done else "")
        self.instruction.setText((self.taps or self.check).instruction)
        self.remark.say(
            "" if self.taps else self.check.remark, "plain" if self.check.done else "warn"
        )
        self.readings.display(self.check.readings, self.check.awaited)
        set_caption(self._tap_button, "Stop tapping" if self.taps else "Tap the sheet")
        screens, pen = screen_setup(), self._pen_name()
        setup = calibration.stored_setup(screens, pen)
        self.status.setText(
            describe(setup) if setup else calibration.why_uncalibrated(screens, pen)
        )


def _side_field(name: str, entered: Callable[[], None]) -> QLineEdit:
    field = QLineEdit(placeholderText=f"{name} in mm")
    field.setAccessibleName(f"{name} of the active area in millimetres")
    field.returnPressed.connect(entered)
    return field
