"""The monitors: how they are arranged, and how large their pixels are.

On Windows and X11, Qt scales each monitor about its own corner, so a position depends on which
monitor's window reports it. Samples are therefore kept in *desktop pixels*: those of the primary
monitor, continued evenly over all the others.
"""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QGuiApplication, QScreen, QTransform
from PySide6.QtWidgets import QWidget

_PLATFORMS_WITH_EVEN_PIXELS = "cocoa", "wayland"  # There the system does the scaling, not Qt.
_MM_PER_INCH = 25.4
_PLAUSIBLE_DPI = (40, 400)


def screen_setup() -> str:
    """The arrangement of monitors, as text. A calibration holds only while this stays the same."""
    monitors = QGuiApplication.screens()
    text = "; ".join(sorted(map(_describe, monitors)))
    if all(to_desktop(monitor).isIdentity() for monitor in monitors):
        return text
    return f"{text}; in the pixels of {_describe(QGuiApplication.primaryScreen())}"


def to_desktop(monitor: QScreen) -> QTransform:
    """The transform to desktop pixels from the positions that a window on `monitor` reports."""
    primary = QGuiApplication.primaryScreen()
    if monitor == primary or QGuiApplication.platformName() in _PLATFORMS_WITH_EVEN_PIXELS:
        return QTransform()
    return _to_physical(monitor) * _to_physical(primary).inverted()[0]


def desktop_area(*monitors: QScreen) -> QRectF:
    """The rectangle around `monitors`, in desktop pixels."""
    area = QRectF()
    for monitor in monitors:
        area = area.united(to_desktop(monitor).mapRect(QRectF(monitor.geometry())))
    return area


def true_scale(widget: QWidget) -> tuple[float, float]:
    """Pixels per physical millimetre, in x and y, on the monitor that shows `widget`."""
    screen, (low, high) = widget.screen(), _PLAUSIBLE_DPI
    across, down = screen.physicalDotsPerInchX(), screen.physicalDotsPerInchY()
    if not (low < across < high and low < down < high):  # Projectors report false sizes.
        across = down = screen.logicalDotsPerInch()
    return across / _MM_PER_INCH, down / _MM_PER_INCH


def _describe(monitor: QScreen) -> str:
    area, scale = monitor.geometry(), monitor.devicePixelRatio()
    return f"{area.width()}x{area.height()} at {area.x()},{area.y()} scale {scale:g}"


def _to_physical(monitor: QScreen) -> QTransform:
    corner, scale = monitor.geometry().topLeft(), monitor.devicePixelRatio()
    return QTransform(scale, 0, 0, scale, corner.x() * (1 - scale), corner.y() * (1 - scale))
