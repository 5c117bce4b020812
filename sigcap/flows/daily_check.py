"""The check of the calibration that comes before a day's first visit.

A change of mapping inside the tablet's driver cannot be seen, and makes every millimetre wrong. So
the operator taps the corners of something whose size is known.
"""

from sigcap.capture import calibration
from sigcap.capture.calibration import CARD, SHEET, PenCalibration
from sigcap.capture.samples import Sample
from sigcap.capture.taps import CornerTaps
from sigcap.errors import SigcapError
from sigcap.flows.messages import Message
from sigcap.flows.tablet import ask_for_cross

_MOUSE = "That was a mouse, or a pen that arrives as one: the tablet check says what to do."


def is_due(screens: str) -> bool:
    stored = calibration.stored_calibration(screens)
    return stored is not None and stored.is_due_a_check


class DailyCheck:
    """`screens` names the monitors' layout. Each result is saved with the calibration."""

    def __init__(self, screens: str) -> None:
        self._screens = screens
        self._pen: str | None = None
        stored = self._stored()
        self.gauge = SHEET if stored and stored.calibration.method == "sheet" else CARD
        self.restart()

    def restart(self) -> None:
        self._taps, self.message = CornerTaps(), Message()
        stored = self._stored()
        self.has_failed = stored is not None and stored.has_failed
        self.is_done = stored is None or not (stored.has_failed or stored.is_due_a_check)

    @property
    def instruction(self) -> str:
        if self.is_done:
            return "The visit can begin."
        if self.gauge is SHEET:
            return ask_for_cross(self._taps)
        _, corner = self._taps.next_corner
        return f"Lay a bank card on the tablet, long side towards you. Tap its {corner} corner."

    def change_gauge(self) -> None:
        self.gauge = CARD if self.gauge is SHEET else SHEET
        self._taps = CornerTaps()

    def add_sample(self, sample: Sample, pen: str | None) -> bool:
        """Whether the sample ends a tap. `pen` is None for the mouse."""
        if self.is_done or not self._taps.add(sample):
            return False
        self.message = Message()
        try:
            self._tapped(pen)
        except SigcapError as error:
            self._taps, self.message = CornerTaps(), Message(str(error), "bad")
        return True

    def skip(self) -> None:
        """Go on without a result. A calibration that has failed stays out of use."""
        if (stored := self._stored()) and stored.is_due_a_check and not stored.has_failed:
            calibration.save_calibration(calibration.left_unchecked(stored))

    def _stored(self) -> PenCalibration | None:
        return calibration.latest_calibration(self._screens, self._pen)

    def _tapped(self, pen: str | None) -> None:
        if pen is None:
            raise SigcapError(_MOUSE)
        if not (stored := calibration.latest_calibration(self._screens, pen)):
            raise SigcapError(calibration.why_uncalibrated(self._screens, pen))
        self._pen = pen
        if corners := self._taps.take_all_four():
            result = calibration.after_check(stored, corners, self.gauge)
            calibration.save_calibration(result)
            self.restart()
            self.message = self._describe(result)

    def _describe(self, result: PenCalibration) -> Message:
        check, confirmed = result.calibration.check, result.calibration.confirmed
        assert check is not None
        assert check.measured_mm is not None
        found = "The {}'s {:g} × {:g} mm were measured as {:.1f} × {:.1f} mm.".format(
            self.gauge.name, *self.gauge.size_mm, *check.measured_mm
        )
        if not result.has_failed:
            return Message(f"{found} The calibration holds.", "good")
        since = f"since {confirmed}" if confirmed else "with this calibration"
        return Message(
            f"{found} If the taps were exact, the driver's mapping has changed, and takes made "
            f"{since} may have wrong millimetres. Tap again, or calibrate in the tablet check.",
            "bad",
        )
