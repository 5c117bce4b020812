"""True-to-size sheets to lay on the tablet, as PDF."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QLineF, QLocale, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
)

from sigcap.capture.sheets import CROSSES, Sheet
from sigcap.errors import SigcapError
from sigcap.files import write_atomically
from sigcap.flows.paper import Pile
from sigcap.languages import ENGLISH, Language
from sigcap.phrases import phrase
from sigcap.signature import Signature
from sigcap.ui.widgets.canvas import pen
from sigcap.ui.widgets.signature_view import draw_strokes

_DPI = 2540  # A hundred dots to the millimetre.
_PAGE_EXTRA_MM = (16, 90)  # What a page needs beyond the writing area, across and down.
_RULER_MM = 100
_PICTURE_DOTS_PER_MM = 12
_MAX_PICTURE_MM = 420  # The longest side of any paper here.
_INSTRUCTIONS = (
    "Print at 100 % (actual size) and check the ruler. Lay the outline on the tablet's active\n"
    "area against a stop of tape, so that every sheet lies where the calibration sheet lay."
)


def save_calibration_sheet(path: Path, sheet: Sheet) -> None:
    """Four crosses within the outline of `sheet`, so that both are laid in the same place."""

    def draw(painter: QPainter, page: int) -> None:
        _draw_outline_and_ruler(painter, sheet, "sigcap calibration sheet")
        painter.setPen(pen("black", 0.2))
        for number, (x, y) in enumerate(CROSSES, 1):
            painter.drawLines([QLineF(x - 4, y, x + 4, y), QLineF(x, y - 4, x, y + 4)])
            _draw_text(painter, x * 0.9, y * 0.83, str(number), 4)
        _draw_text(painter, 0, 0, "Tap the centre of each cross, from 1 to 4.", 3.5)

    _save(path, sheet, 1, draw)


def save_frame_sheets(
    path: Path,
    sheet: Sheet,
    pages: int = 1,
    target: Signature | None = None,
    language: Language = ENGLISH,
) -> None:
    """Numbered frames for an inking pen, each with a faint `target` to trace if there is one."""
    save_piles(path, [Pile(sheet, pages)], target, language)


def save_piles(
    path: Path, piles: Sequence[Pile], target: Signature | None = None, language: Language = ENGLISH
) -> None:
    """As `save_frame_sheets`, for sheets of several kinds with one writing area."""
    picture = None if target is None else _picture_of(printable(target))
    pages = [(pile, number) for pile in piles for number in range(1, pile.pages + 1)]

    def draw(painter: QPainter, page: int) -> None:
        (sheet, _, title), number = pages[page]
        heading = phrase("Signer ______________    Sheet {number}", number=number)
        _draw_outline_and_ruler(painter, sheet, f"{language.say(heading)}    {title}".strip())
        for index in range(len(sheet)):
            frame = sheet.frame(index)
            box = QRectF(frame.left, frame.top, frame.width, frame.height)
            painter.setPen(pen("black", 0.2))
            painter.drawRect(box)
            painter.setPen(pen("gray", 0.2))
            _draw_text(painter, frame.left + 2, frame.top + 1.7, str(index + 1), 2)
            if picture is not None:
                place = QRectF(QPointF(), picture.size().toSizeF() / _PICTURE_DOTS_PER_MM)
                place.moveCenter(box.center())
                painter.drawImage(place, picture)

    _save(path, piles[0].sheet, len(pages), draw)


def printable(target: Signature) -> Signature:
    if not target.in_mm:
        raise SigcapError(
            "This signature was taken without a calibration, so it cannot be printed at true size."
        )
    return target


def _picture_of(target: Signature) -> QImage:
    """Dots, not lines: the spacing of a line's vertices would give away the pen's speed."""
    scale = _PICTURE_DOTS_PER_MM
    sides_mm = (np.ptp(axis[target.contact]) for axis in (target.x, target.y))
    width, height = (math.ceil((min(side, _MAX_PICTURE_MM) + 1) * scale) for side in sides_mm)
    picture = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:  # Not antialiased, since that darkens slow ink.
        painter.setPen(pen("darkgray", 0.3 * scale))
        draw_strokes(painter, target, QRectF(picture.rect()), (scale, scale))
    return picture


def _save(path: Path, sheet: Sheet, pages: int, draw: Callable[[QPainter, int], None]) -> None:
    """`draw` works in millimetres from the centre of the page."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    page_size = _page_for(sheet)
    writer = QPdfWriter(buffer)
    writer.setCreator("sigcap")
    writer.setResolution(_DPI)
    writer.setPageSize(page_size)
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(_DPI / 25.4, _DPI / 25.4)
        painter.translate(page_size.rect(QPageSize.Unit.Millimeter).center())
        for page in range(pages):
            if page:
                writer.newPage()
            draw(painter, page)
    write_pdf(path, buffer)


def write_pdf(path: Path, pdf: QBuffer) -> None:
    try:
        write_atomically(path, bytes(pdf.data().data()))
    except OSError as error:
        raise SigcapError(f"{path} could not be written: {error.strerror}.") from error


def usual_paper() -> tuple[QPageSize.PageSizeId, ...]:
    """The sizes that are common in this country, the smaller first."""
    sizes = QPageSize.PageSizeId
    in_america = QLocale().territory() in (QLocale.Country.UnitedStates, QLocale.Country.Canada)
    return (sizes.Letter, sizes.Tabloid) if in_america else (sizes.A4, sizes.A3)


def _page_for(sheet: Sheet) -> QPageSize:
    width, height = (side + room for side, room in zip(sheet.area_mm, _PAGE_EXTRA_MM, strict=True))
    for size in usual_paper():
        paper = QPageSize(size).size(QPageSize.Unit.Millimeter)
        if width <= paper.width() and height <= paper.height():
            return QPageSize(size)
    raise SigcapError(
        "A writing area of {:g} x {:g} mm fits on no common paper: make the sheet smaller.".format(
            *sheet.area_mm
        )
    )


def _draw_outline_and_ruler(painter: QPainter, sheet: Sheet, heading: str) -> None:
    width, height = sheet.area_mm
    painter.setPen(pen("gray", 0.15, style=Qt.PenStyle.DashLine))
    painter.drawRect(QRectF(-width / 2, -height / 2, width, height))
    edge = max(height / 2, 36)  # Clear of the crosses too.
    painter.setPen(pen("black", 0.2))
    _draw_text(painter, 0, -edge - 10, heading, 4.5)
    left, base = -_RULER_MM / 2, edge + 12
    painter.drawLine(QLineF(left, base, -left, base))
    for mark in range(0, _RULER_MM + 1, 10):
        painter.drawLine(QLineF(left + mark, base - 2, left + mark, base))
    _draw_text(painter, 0, base + 3.5, f"{_RULER_MM} mm", 3)
    _draw_text(painter, 0, base + 14, _INSTRUCTIONS, 3)


def _draw_text(painter: QPainter, x: float, y: float, text: str, height_mm: float) -> None:
    """Centred on (x, y). Font sizes are integers, so a large font is scaled down."""
    font = QFont()
    font.setPixelSize(round(height_mm * 10))
    painter.save()
    painter.translate(QPointF(x, y))
    painter.scale(0.1, 0.1)
    painter.setFont(font)
    painter.drawText(QRectF(-1000, -100, 2000, 200), Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()
