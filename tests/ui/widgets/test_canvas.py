"""Fast strokes are drawn as curves."""

import numpy as np
import pytest

from sigcap.ui.widgets.canvas import rounded


def test_a_circle_of_twelve_points_is_drawn_round_and_through_them():
    corners = 100 * np.exp(2j * np.pi * np.arange(25) / 12)
    x, y = rounded(corners.real, corners.imag)
    assert np.allclose((x + 1j * y)[::8], corners)
    assert np.hypot(x, y)[16:-16] == pytest.approx(100, abs=0.3)  # A chord is 3.4 off.


@pytest.mark.parametrize("x", [[], [5], [0, 90], [0, 1, 3, 4]])
def test_dots_bars_and_slow_strokes_get_no_more_points(x):
    x = np.array(x, float)
    assert np.array_equal(rounded(x, -x), (x, -x))
