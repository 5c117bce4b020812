"""The scale from pixels to millimetres on the tablet.

It is found by `from_taps` or `from_stated_size`, and kept in calibrations.json for each pen and
arrangement of monitors (`screens`). A driver's mapping can change unseen, so it is checked daily.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sigcap.capture.samples import Calibration, CalibrationCheck, CheckOutcome, Frame
from sigcap.capture.sheets import CROSSES, Point, Size
from sigcap.errors import SigcapError
from sigcap.files import app_folder, keep_unreadable, write_atomically

if TYPE_CHECKING:
    from pydantic import TypeAdapter

TABLET_MM = (20, 1000)  # The shortest and longest side that a tablet may have.
_MIN_SPAN_PX = 40
_CORNER_SIGNS = np.sign(CROSSES)


@dataclass(frozen=True, slots=True)
class Gauge:
    """A rectangle of known size, whose corners are tapped clockwise from the top left."""

    name: str
    size_mm: Size
    max_error_mm: float


SHEET = Gauge("calibration sheet", tuple(np.ptp(CROSSES, axis=0).astype(float).tolist()), 1.5)
# ISO/IEC 7810 ID-1. Its corners are round, so taps are less exact.
CARD = Gauge("bank card", (85.6, 54.0), 3.0)


@dataclass(frozen=True, slots=True)
class PenCalibration:
    """A calibration, the pen that it is for, and the pixel under the centre of a paper sheet."""

    calibration: Calibration
    device: str
    centre: Point

    @property
    def stretch(self) -> float:
        """How much wider than tall a circle drawn on the tablet appears on the screen."""
        return self.calibration.mm_per_px_y / self.calibration.mm_per_px_x

    @property
    def has_failed(self) -> bool:
        check = self.calibration.check
        return check is not None and check.outcome is CheckOutcome.FAILED

    @property
    def is_due_a_check(self) -> bool:
        check = self.calibration.check
        return _today() not in (self.calibration.confirmed, check and check.day)


def from_taps(taps: Sequence[Point], device: str, screens: str) -> PenCalibration:
    """Calibrate from taps on the four crosses of the printed sheet, in their order."""
    across, down = np.divide(SHEET.size_mm, _size_px(taps, SHEET)).tolist()
    centre = tuple(np.mean(taps, axis=0).tolist())
    return PenCalibration(Calibration(across, down, "sheet", screens, _today()), device, centre)


def from_stated_size(size_mm: Size, mapped: Frame, device: str, screens: str) -> PenCalibration:
    """Calibrate from the tablet's active area, which the driver stretches over `mapped`."""
    low, high = TABLET_MM
    if not all(low <= side <= high for side in size_mm):
        raise SigcapError(
            f"A tablet's sides measure {low} to {high} mm, not {size_mm[0]:g} x {size_mm[1]:g}: "
            "give its active area in millimetres."
        )
    scale = size_mm[0] / mapped.width, size_mm[1] / mapped.height
    centre = mapped.left + mapped.width / 2, mapped.top + mapped.height / 2
    return PenCalibration(Calibration(*scale, "stated size", screens, _today()), device, centre)


def after_check(stored: PenCalibration, taps: Sequence[Point], gauge: Gauge) -> PenCalibration:
    """`stored`, with the result of measuring a gauge whose corners were tapped."""
    scale = stored.calibration
    measured = np.multiply(_size_px(taps, gauge), (scale.mm_per_px_x, scale.mm_per_px_y))
    passed = np.abs(measured - gauge.size_mm).max() <= gauge.max_error_mm
    outcome = CheckOutcome.PASSED if passed else CheckOutcome.FAILED
    check = CalibrationCheck(_today(), outcome, gauge.size_mm, tuple(measured.round(1).tolist()))
    confirmed = check.day if passed else scale.confirmed
    return replace(stored, calibration=replace(scale, confirmed=confirmed, check=check))


def left_unchecked(stored: PenCalibration) -> PenCalibration:
    """`stored`, with the record that today's check was skipped."""
    check = CalibrationCheck(_today(), CheckOutcome.SKIPPED)
    return replace(stored, calibration=replace(stored.calibration, check=check))


def save_calibration(pen_calibration: PenCalibration) -> None:
    """Store a calibration, replacing any for the same pen and screens. Failed ones stay listed."""
    key = pen_calibration.device, pen_calibration.calibration.screens
    try:
        earlier = _read()
        if earlier is None:
            keep_unreadable(_file())
        others = [
            each
            for each in earlier or ()
            if (each.device, each.calibration.screens) != key or each.has_failed
        ]
        write_atomically(_file(), _file_layout().dump_json([pen_calibration, *others], indent=2))
    except OSError as error:
        raise SigcapError(f"The calibration could not be saved: {error}.") from error


def stored_calibration(screens: str, device: str | None = None) -> PenCalibration | None:
    """The `latest_calibration`, unless that has failed its check."""
    stored = latest_calibration(screens, device)
    return None if stored is None or stored.has_failed else stored


def latest_calibration(screens: str, device: str | None = None) -> PenCalibration | None:
    """The calibration of `device` on these screens. Without a device, the latest of any pen."""
    matching = (
        stored
        for stored in stored_calibrations()
        if stored.calibration.screens == screens and device in (None, stored.device)
    )
    return next(matching, None)


def why_uncalibrated(screens: str, device: str | None = None) -> str:
    """Why no calibration applies, as a sentence for the operator, or "" if one does."""
    if stored_calibration(screens, device):
        return ""
    if _read() is None:
        return (
            f"{_file()} cannot be read, so takes are stored in pixels. Put that right, or "
            "calibrate again, which keeps a copy of the file beside it."
        )
    if latest_calibration(screens, device):
        cause = "The calibration failed its check"
    elif latest_calibration(screens):
        cause = "The calibration was made with another tablet"
    elif stored_calibrations():
        cause = "The screen set-up has changed"
    else:
        cause = "The tablet's size is not known"
    return f"{cause}, so takes are stored in pixels until the tablet is calibrated."


def stored_calibrations() -> list[PenCalibration]:
    """Every calibration made on this computer, the latest first."""
    return _read() or []


def _read() -> list[PenCalibration] | None:
    """None if there is a file that cannot be read."""
    try:
        content = _file().read_bytes()
        return _file_layout().validate_json(content)
    except FileNotFoundError:
        return []
    except (OSError, ValueError):
        return None


def _size_px(taps: Sequence[Point], gauge: Gauge) -> Size:
    """The width and height of the upright rectangle that best fits the taps on a gauge."""
    offsets = np.array(taps) - np.mean(taps, axis=0)
    size = 2 * (offsets * _CORNER_SIGNS).mean(axis=0)
    if (size < _MIN_SPAN_PX).any():
        raise SigcapError(
            f"Those taps are not the corners of the {gauge.name}: lay it upright on the tablet and "
            "tap clockwise from the top left."
        )
    error_mm = np.hypot(*((offsets / size - _CORNER_SIGNS / 2) * gauge.size_mm).T).max()
    if error_mm > gauge.max_error_mm:
        raise SigcapError(
            f"The taps miss a rectangle by {error_mm:.1f} mm, and {gauge.max_error_mm:g} mm is "
            f"allowed: lay the {gauge.name} straight, set the driver to pen mode (not mouse mode) "
            "and tap again."
        )
    return tuple(size.tolist())


def _today() -> str:
    return date.today().isoformat()


def _file() -> Path:
    return app_folder() / "calibrations.json"


@cache
def _file_layout() -> "TypeAdapter[list[PenCalibration]]":
    from pydantic import TypeAdapter  # Takes a tenth of a second, so not until there is a file.

    return TypeAdapter(list[PenCalibration])
