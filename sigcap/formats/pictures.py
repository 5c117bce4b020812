"""Pictures of a signature's ink. They give away its shape and nothing of how it was written."""

import io

import numpy as np

from sigcap.arrays import Complexes, Floats
from sigcap.formats.serializing import as_text
from sigcap.signature import Signature

_LONG_SIDE_PX = 1000  # In SVG, a pixel is a user unit.
_MARGIN_PX = 20
_PEN_WIDTH_PX = 5
_OVERSAMPLING = 2
_VERTEX_SPACING = 1 / 320  # Of the ink's long side: 3 pixels.
_MAX_VERTICES = 100_000
_CURVE_POINTS_A_STEP = 8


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
    lines = [np.column_stack((line.real, -line.imag)) for line in _ink_lines(signature)]
    ink = np.concatenate(lines)
    corner, extent = ink.min(axis=0), np.ptp(ink, axis=0)
    scale = (_LONG_SIDE_PX - 2 * _MARGIN_PX) / max(extent.max(), 1 if signature.in_mm else 1e-9)
    width, height = (round(side * scale) + 2 * _MARGIN_PX for side in extent.tolist())
    return [(line - corner) * scale + _MARGIN_PX for line in lines], (width, height), scale


def _ink_lines(signature: Signature) -> list[Complexes]:
    """Each stroke as two or more vertices, x + iy.

    A vertex for each point would give a forger the pen's speed. So they are evenly spaced along a
    smooth curve, and the strokes run from left to right, whatever their order and direction were.
    """
    points = signature.x + 1j * signature.y
    ink = points[signature.contact]
    curves = [_curve_through(points[stroke]) for stroke in signature.strokes]
    distances = [np.append(0, np.abs(np.diff(curve)).cumsum()) for curve in curves]
    spacing = max(
        _VERTEX_SPACING * max(np.ptp(ink.real), np.ptp(ink.imag), 1e-9),
        sum(along[-1] for along in distances) / _MAX_VERTICES,
    )
    lines = []
    for curve, along in zip(curves, distances, strict=True):
        count = max(2, round(along[-1] / spacing) + 1)
        lines.append(np.interp(np.linspace(0, along[-1], count), along, curve))
    return sorted(lines, key=lambda line: _reading_order(line[0]))


def _curve_through(points: Complexes) -> Complexes:
    """A fine curve from the stroke's left end. Corners would show where each point was."""
    from scipy.interpolate import CubicSpline  # Slow to import.

    points = points.compress(np.append(True, points[1:] != points[:-1]))
    if _reading_order(points[-1]) < _reading_order(points[0]):
        points = points[::-1]
    if len(points) == 1:
        return points
    fine = np.linspace(0, len(points) - 1, _CURVE_POINTS_A_STEP * len(points))
    return np.asarray(CubicSpline(np.arange(len(points)), points)(fine))


def _reading_order(point: complex) -> tuple[float, float]:
    return point.real, -point.imag
