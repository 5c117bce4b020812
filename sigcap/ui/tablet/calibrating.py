"""The two ways to calibrate: tapping a printed sheet, and typing the tablet's size."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QLineEdit

from sigcap.capture import calibration
from sigcap.capture.calibration import PenCalibration
from sigcap.capture.samples import Frame, Sample
from sigcap.errors import SigcapError
from sigcap.flows.tablet import SheetTaps, describe, typed_size
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.widgets.basics import Card, button, label, row, set_caption


class CalibrationCard(Card):
    """`taps` is None unless the sheet is being tapped."""

    tapping_changed = Signal()
    tapped = Signal()
    refused = Signal(str)
    saved = Signal()

    def __init__(self, pad: Pad, print_sheet: Callable[[], None]) -> None:
        self.status = label(wrap=True)
        super().__init__(label("Calibration", "heading"), self.status)
        self._pad = pad
        self.taps: SheetTaps | None = None
        self.width_mm, self.height_mm = self._side_field("Width"), self._side_field("Height")
        self._mapping = QComboBox()
        self._mapping.setAccessibleName("What the tablet covers")
        self._mapping.addItems(["The tablet covers the pad's monitor", "It covers all monitors"])
        self._tap_button = button("", self.toggle_tapping, "T")
        use_size = button("Use", self.use_stated_size, "U")
        self.body.addWidget(label("Best: tap the crosses on a printed sheet.", "caption"))
        self.body.addLayout(row(button("Print the sheet…", print_sheet, "P"), self._tap_button))
        self.body.addWidget(label("Or give the active area from the data sheet.", "caption"))
        self.body.addLayout(row((self.width_mm, 1), label("×"), (self.height_mm, 1), use_size))
        self.body.addWidget(self._mapping)
        pad.sampled.connect(self._sampled)

    def refresh(self) -> None:
        set_caption(self._tap_button, "Stop tapping" if self.taps else "Tap the sheet")
        self._mapping.setVisible(len(QGuiApplication.screens()) > 1)
        screens, pen = screen_setup(), self._pad.pen_name
        setup = calibration.stored_calibration(screens, pen)
        self.status.setText(
            describe(setup) if setup else calibration.why_uncalibrated(screens, pen)
        )

    def toggle_tapping(self) -> None:
        self.taps = None if self.taps else SheetTaps()
        self._pad.clear()
        self.tapping_changed.emit()

    def use_stated_size(self) -> None:
        if not (pen := self._pad.pen_name):
            raise SigcapError(
                "Touch the tablet with the pen first, so that it is known which it is."
            )
        monitor = self._pad.screen()
        area = monitor.virtualGeometry() if self._mapping.currentIndex() else monitor.geometry()
        mapped = Frame(area.left(), area.top(), area.width(), area.height())
        size = typed_size(self.width_mm.text(), self.height_mm.text())
        self._adopt(calibration.from_stated_size(size, mapped, pen, screen_setup()))

    def _side_field(self, name: str) -> QLineEdit:
        field = QLineEdit(placeholderText=f"{name} in mm")
        field.setAccessibleName(f"{name} of the active area in millimetres")
        field.returnPressed.connect(self.use_stated_size)
        return field

    def _sampled(self, sample: Sample) -> None:
        if self.taps is None or (pen := self._pad.pen_name) is None:
            return
        asked = self.taps.instruction
        try:
            if setup := self.taps.add(sample, pen, screen_setup()):
                self._adopt(setup)
            elif self.taps.instruction != asked:
                self.tapped.emit()
        except SigcapError as error:
            self.refused.emit(str(error))

    def _adopt(self, setup: PenCalibration) -> None:
        calibration.save_calibration(setup)
        self.taps = None
        self._pad.clear()
        self.saved.emit()
