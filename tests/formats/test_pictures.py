"""A picture may be published where a recording may not, so it must give away only the shape."""

import re

import numpy as np
import pytest
from scipy.spatial import KDTree

from sigcap import Signature
from sigcap.formats.pictures import write_svg
from sigcap.synthetic import SyntheticSigner


def strokes_in(svg):
    path = re.search(r' d="M(.*?)"', svg.decode())[1]
    return [np.array(re.findall(r"[\d.]+", part), float).reshape(-1, 2) for part in path.split("M")]


def loops(progress):
    """One curve, written at the pace that `progress` gives, from 0 to 1."""
    turn = 25 * progress
    return Signature.from_points(
        np.arange(len(turn)) / 100, 2 * turn + 8 * np.cos(turn), 8 * np.sin(turn)
    )


STEADY = np.linspace(0, 1, 201)


@pytest.mark.parametrize(
    "progress",
    [np.linspace(0, 1, 700), STEADY**2, STEADY + np.sin(8 * np.pi * STEADY) / 30, 1 - STEADY],
)
def test_neither_pace_nor_direction_changes_the_vertices(progress):
    (steady,), (other,) = (strokes_in(write_svg(loops(each))) for each in (STEADY, progress))
    assert abs(len(steady) - len(other)) <= 1
    assert KDTree(steady).query(other)[0].max() < 2
    assert np.abs(steady[0] - other[0]).max() < 0.5


def test_speed_shows_neither_in_the_spacing_nor_in_corners():
    """On a circle, any straight piece between two samples would show as uneven turning."""
    turn = 6 * (STEADY[::5] + np.sin(4 * np.pi * STEADY[::5]) / 16)
    circle = Signature.from_points(np.arange(len(turn)) / 100, np.cos(turn), np.sin(turn))
    (vertices,) = strokes_in(write_svg(circle))
    assert circle.speed.max() > 5 * circle.speed.min()
    assert np.hypot(*np.diff(vertices, axis=0).T) == pytest.approx(3, abs=0.15)
    radii = np.hypot(*(vertices - (vertices.min(axis=0) + vertices.max(axis=0)) / 2).T)
    assert np.ptp(radii[40:-40]) < 0.6  # Straight pieces would sag by 4 pixels.


def test_pressure_and_the_order_of_strokes_leave_no_trace():
    written = SyntheticSigner(1, duration=2).sign(1)[0]
    backwards = Signature(
        written.x[::-1], written.y[::-1], written.contact[::-1], written.bridged, in_mm=True
    )
    pairs = zip(*(strokes_in(write_svg(each)) for each in (written, backwards)), strict=True)
    for one, other in pairs:
        np.testing.assert_allclose(one, other, atol=0.11)


def test_a_dot_is_drawn_the_same_however_long_the_pen_rested():
    brief, long = (Signature.from_points(np.arange(n) / 100, [1] * n, [1] * n) for n in (1, 50))
    assert write_svg(brief) == write_svg(long)
    assert len(strokes_in(write_svg(brief))[0]) == 2
