"""The scale from pixels to millimetres on the tablet.

It is found by `from_taps` or `from_stated_size`, and kept in calibrations.json for each pen and
arrangement of monitors (`screens`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sigcap.capture.samples import Calibration, Frame
from sigcap.capture.sheets import CROSSES, Point, Size
from sigcap.errors import SigcapError
from sigcap.files import app_folder, keep_unreadable, write_atomically

if TYPE_CHECKING:
    from pydantic import TypeAdapter

TABLET_MM = (20, 1000)  # The shortest and longest side that a tablet may have.
_MAX_TAP_ERROR_MM = 1.5
_MIN_SPAN_PX = 40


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


def from_taps(taps: Sequence[Point], device: str, screens: str) -> PenCalibration:
    """Calibrate from taps on the four crosses of the printed sheet, in their order."""
    pixels, crosses = np.array(taps), np.array(CROSSES)
    centre = pixels.mean(axis=0)
    # A least-squares fit for each axis. The crosses are centred on the origin.
    px_per_mm = ((pixels - centre) * crosses).sum(axis=0) / (crosses**2).sum(axis=0)
    if (px_per_mm * np.ptp(crosses, axis=0) < _MIN_SPAN_PX).any():
        raise SigcapError(
            "Those taps are not the corners of the sheet: lay it upright on the tablet and tap "
            "the crosses in the order of their numbers."
        )
    error_mm = np.hypot(*((pixels - centre) / px_per_mm - crosses).T).max()
    if error_mm > _MAX_TAP_ERROR_MM:
        raise SigcapError(
            f"The taps miss a rectangle by {error_mm:.1f} mm, and {_MAX_TAP_ERROR_MM} mm is "
            "allowed: lay the sheet straight, set the driver to pen mode (not mouse mode) "
            "and tap again."
        )
    across, down = (1 / px_per_mm).tolist()
    return PenCalibration(
        Calibration(across, down, "sheet", screens), device, tuple(centre.tolist())
    )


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
    return PenCalibration(Calibration(*scale, "stated size", screens), device, centre)


def save_calibration(pen_calibration: PenCalibration) -> None:
    """Store a calibration, replacing any for the same pen and screens."""
    key = pen_calibration.device, pen_calibration.calibration.screens
    try:
        earlier = _read()
        if earlier is None:
            keep_unreadable(_file())
        others = [each for each in earlier or () if (each.device, each.calibration.screens) != key]
        write_atomically(_file(), _file_layout().dump_json([pen_calibration, *others], indent=2))
    except OSError as error:
        raise SigcapError(f"The calibration could not be saved: {error}.") from error


def stored_calibration(screens: str, device: str | None = None) -> PenCalibration | None:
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
    if stored_calibration(screens):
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


def _file() -> Path:
    return app_folder() / "calibrations.json"


@cache
def _file_layout() -> "TypeAdapter[list[PenCalibration]]":
    from pydantic import TypeAdapter  # Takes a tenth of a second, so not until there is a file.

    return TypeAdapter(list[PenCalibration])
