"""Pictures of a signature's ink. They carry no timing, so they cannot be read back."""

import io

import numpy as np

from sigcap.arrays import Floats
from sigcap.formats.serializing import as_text
from sigcap.signature import Signature

_LONG_SIDE_PX = 1000  # In SVG, a pixel is a user unit.
_MARGIN_PX = 20
_PEN_WIDTH_PX = 5
_OVERSAMPLING = 2


def write_svg(signature: Signature) -> bytes:
    """At true size if the signature is in millimetres."""
    strokes, (width, height), scale = _pixel_layout(signature)
    size = f'width="{width}" height="{height}"'
    if signature.in_mm:
        size = f'width="{width / scale:.2f}mm" height="{height / scale:.2f}mm"'
    path = "".join(f"M{as_text(stroke, (1, 1), ',').decode()}" for stroke in strokes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">\n'
        f'<path fill="none" stroke="black" stroke-width="{_PEN_WIDTH_PX}" stroke-linecap="round" '
        f'stroke-linejoin="round" d="{" ".join(path.split())}"/>\n</svg>\n'
    ).encode()


def write_png(signature: Signature) -> bytes:
    """Black on white, with the resolution that prints it at true size where that is known."""
    from PIL import Image, ImageDraw

    strokes, (width, height), scale = _pixel_layout(signature)
    picture = Image.new("L", (width * _OVERSAMPLING, height * _OVERSAMPLING), "white")
    pen = ImageDraw.Draw(picture)
    for stroke in strokes:
        points = stroke * _OVERSAMPLING
        pen.line(points.ravel().tolist(), "black", _PEN_WIDTH_PX * _OVERSAMPLING)
        for point in points.tolist():  # Round joints and ends.
            pen.circle(point, (_PEN_WIDTH_PX * _OVERSAMPLING - 1) / 2, "black")
    file = io.BytesIO()
    dpi = (scale * 25.4,) * 2 if signature.in_mm else None
    picture.reduce(_OVERSAMPLING).save(file, "PNG", dpi=dpi, compress_level=1)
    return file.getvalue()


def _pixel_layout(signature: Signature) -> tuple[list[Floats], tuple[int, int], float]:
    """The strokes in pixels with y down, the picture's size, and the pixels per unit."""
    points = np.column_stack((signature.x, -signature.y))
    ink = points[signature.contact]
    extent = np.ptp(ink, axis=0)
    scale = (_LONG_SIDE_PX - 2 * _MARGIN_PX) / max(extent.max(), 1 if signature.in_mm else 1e-9)
    pixels = (points - ink.min(axis=0)) * scale + _MARGIN_PX
    width, height = (round(side * scale) + 2 * _MARGIN_PX for side in extent.tolist())
    strokes = [pixels[stroke] for stroke in signature.strokes]
    # A dot needs two points to be drawn.
    strokes = [stroke if len(stroke) > 1 else stroke.repeat(2, axis=0) for stroke in strokes]
    return strokes, (width, height), scale
