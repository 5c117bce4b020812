"""The monitors: how they are arranged, and how large their pixels are."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

_MM_PER_INCH = 25.4
_PLAUSIBLE_DPI = (40, 400)


def screen_setup() -> str:
    """The arrangement of monitors, as text. A calibration holds only while this stays the same."""
    return "; ".join(
        sorted(
            "{2}x{3} at {0},{1} scale {4:g}".format(
                *screen.geometry().getRect(),  # type: ignore[misc]
                screen.devicePixelRatio(),
            )
            for screen in QGuiApplication.screens()
        )
    )


def true_scale(widget: QWidget) -> tuple[float, float]:
    """Pixels per physical millimetre, in x and y, on the monitor that shows `widget`."""
    screen, (low, high) = widget.screen(), _PLAUSIBLE_DPI
    across, down = screen.physicalDotsPerInchX(), screen.physicalDotsPerInchY()
    if not (low < across < high and low < down < high):  # Projectors report false sizes.
        across = down = screen.logicalDotsPerInch()
    return across / _MM_PER_INCH, down / _MM_PER_INCH
