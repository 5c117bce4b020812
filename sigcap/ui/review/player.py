"""Replay of one take, with a time slider, beside charts of its speed, pressure and tilt."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from sigcap.capture.samples import pen_tilts
from sigcap.signature import RATE_HZ, Signature
from sigcap.ui.widgets.basics import button, column, label, row, set_caption
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.signature_view import SignatureView

_MAX_CURVE_POINTS = 600  # More than a chart is wide in pixels. Further points only cost time.
_SLOW_REPLAY_SPEED = 0.25


class Player(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.view = SignatureView("The take", "No take to show")
        self.speed, self.pressure, self.tilt = (
            LineChart("Speed"),
            LineChart("Pressure"),
            LineChart("Tilt"),
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(RATE_HZ // 4)
        self.slider.setAccessibleName("Time in the take")
        self._play = button("Replay", self._play_or_stop, "P")
        self._slow = button("Slow", self._change_speed, "L")
        self._slow.setCheckable(True)
        self._time = label(role="muted")
        charts = column(self.speed, self.pressure, self.tilt, spacing=4)
        controls = row(self._play, self._slow, (self.slider, 1), self._time)
        self.setLayout(column((row((self.view, 1), (charts, 1), spacing=16), 1), controls))
        self.slider.valueChanged.connect(self._scrub)
        self.view.time_changed.connect(self._show_time)
        self.view.replay_finished.connect(self.stop)
        self.display(None)

    def display(self, signature: Signature | None) -> None:
        self.view.display(signature)
        self.setEnabled(signature is not None)
        if signature is None:
            for chart in (self.speed, self.pressure, self.tilt):
                chart.plot()
        else:
            self._plot(signature)
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(0 if signature is None else len(signature) - 1)
        self._show_time(self.slider.maximum() / RATE_HZ)
        set_caption(self._play, "Replay")

    def stop(self) -> None:
        self._scrub(self.slider.value())

    def _plot(self, signature: Signature) -> None:
        points = min(len(signature), _MAX_CURVE_POINTS)
        shown = np.linspace(0, len(signature) - 1, points).astype(int)
        t, speed = signature.t[shown], signature.speed[shown]
        unit = "mm/s" if signature.in_mm else "units/s"
        self.speed.plot(ChartLine("Speed", t, speed), note=f"0 to {speed.max():,.0f} {unit}")
        if signature.pressure is not None:
            curve = ChartLine("Pressure", t, signature.pressure[shown])
            self.pressure.plot(curve, y_range=(0, 1), note="0 to 100 %")
        else:
            self.pressure.plot(note="not recorded")
        if signature.azimuth is not None and signature.altitude is not None:
            x, y = pen_tilts(signature.azimuth[shown], signature.altitude[shown])
            low, high = np.floor(min(*x, *y)) - 1, np.ceil(max(*x, *y)) + 1
            curves = ChartLine("Tilt x", t, x), ChartLine("y", t, y, "text", dashed=True)
            self.tilt.plot(*curves, y_range=(low, high), note=f"{low:.0f}° to {high:.0f}°")
        else:
            self.tilt.plot(note="not recorded")

    def _play_or_stop(self) -> None:
        if self.view.replaying:
            self.stop()
        else:
            self._play_from(self.slider.value() % max(self.slider.maximum(), 1))

    def _change_speed(self) -> None:
        if self.view.replaying:
            self._play_from(self.slider.value())

    def _play_from(self, point: int) -> None:
        self.view.replay(_SLOW_REPLAY_SPEED if self._slow.isChecked() else 1.0, point / RATE_HZ)
        set_caption(self._play, "Stop")

    def _scrub(self, point: int) -> None:
        self.view.seek(point / RATE_HZ if point < self.slider.maximum() else None)
        self._show_time(point / RATE_HZ)
        set_caption(self._play, "Replay")

    def _show_time(self, seconds: float) -> None:
        duration = self.slider.maximum() / RATE_HZ
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(seconds * RATE_HZ))
        self._time.setText(f"{seconds:.2f} / {duration:.2f} s" if duration else "")
        for chart in (self.speed, self.pressure, self.tilt):
            chart.set_cursor(seconds if seconds < duration else None)
