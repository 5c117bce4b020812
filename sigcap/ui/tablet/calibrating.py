"""The two ways to calibrate: tapping a printed sheet, and typing the tablet's size."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QLineEdit

from sigcap.capture.samples import Frame, Sample
from sigcap.errors import SigcapError
from sigcap.flows.tablet import Calibrator, TapOutcome
from sigcap.ui.pen.pad import Pad
from sigcap.ui.pen.screens import desktop_area, screen_setup
from sigcap.ui.widgets.basics import Card, button, label, row, set_caption


class CalibrationCard(Card):
    tapping_changed = Signal()
    tapped = Signal()
    refused = Signal(str)
    saved = Signal()

    def __init__(self, calibrator: Calibrator, pad: Pad, print_sheet: Callable[[], None]) -> None:
        self.status = label(wrap=True)
        super().__init__(label("Calibration", "heading"), self.status)
        self._calibrator, self._pad = calibrator, pad
        self.width_mm, self.height_mm = self._size_field("Width"), self._size_field("Height")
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
        tapping = self._calibrator.is_tapping
        set_caption(self._tap_button, "Stop tapping" if tapping else "Tap the sheet")
        self._mapping.setVisible(len(QGuiApplication.screens()) > 1)
        self.status.setText(self._calibrator.status(self._pad.pen_name, screen_setup()))

    def toggle_tapping(self) -> None:
        if self._calibrator.is_tapping:
            self._calibrator.stop_tapping()
        else:
            self._calibrator.start_tapping()
        self._pad.clear()
        self.tapping_changed.emit()

    def use_stated_size(self) -> None:
        covers_all = self._mapping.currentIndex() > 0
        area = desktop_area(*QGuiApplication.screens() if covers_all else [self._pad.screen()])
        mapped = Frame(area.left(), area.top(), area.width(), area.height())
        self._calibrator.use_stated_size(
            self.width_mm.text(), self.height_mm.text(), mapped, self._pad.pen_name, screen_setup()
        )
        self._calibrated()

    def _size_field(self, name: str) -> QLineEdit:
        field = QLineEdit(placeholderText=f"{name} in mm")
        field.setAccessibleName(f"{name} of the active area in millimetres")
        field.returnPressed.connect(self.use_stated_size)
        return field

    def _sampled(self, sample: Sample) -> None:
        if not self._calibrator.is_tapping:  # Spares asking Qt for the monitors at every sample.
            return
        try:
            outcome = self._calibrator.add_sample(sample, self._pad.pen_name, screen_setup())
        except SigcapError as error:
            self.refused.emit(str(error))
            return
        if outcome is TapOutcome.CALIBRATED:
            self._calibrated()
        elif outcome is TapOutcome.NEXT_CROSS:
            self.tapped.emit()

    def _calibrated(self) -> None:
        self._pad.clear()
        self.saved.emit()
