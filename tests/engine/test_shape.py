import numpy as np
import pytest

from sigcap import SigcapError, dtw_distances
from sigcap.engine.measures import complexity, shape_counts, variability
from sigcap.synthetic import SyntheticSigner
from tests.engine.traces import moved, retimed, trace

GENUINE = SyntheticSigner(2, duration=3).sign(5)


def through(*corners, in_air=()):
    """Straight lines through the corners; `in_air` numbers those drawn with the pen up."""
    steps = np.arange(0, len(corners) - 0.99, 0.02).round(2)
    x, y = (np.interp(steps, range(len(corners)), axis) for axis in zip(*corners, strict=True))
    return trace(x, y, bridged=np.isin(steps // 1, in_air) & (steps % 1 > 0))


def test_a_five_pointed_star():
    angles = np.pi / 2 + np.arange(6) * 4 * np.pi / 5
    star = through(*zip(np.cos(angles), np.sin(angles), strict=True))
    length = 5 * 2 * np.sin(2 * np.pi / 5) / star.radius
    assert shape_counts(star) == pytest.approx((3, 4, 5, length, 4 * 144 / 90))


def test_only_ink_counts():
    cross = through((0, 0), (2, 2), (2, 0), (0, 2), in_air=[1])
    assert shape_counts(cross) == pytest.approx((0, 0, 1, 2 * 8**0.5 / cross.radius, 0))


def test_jitter_slowness_and_units_hardly_move_complexity():
    rng = np.random.default_rng(0)
    clean, slow = [retimed(each, 1) for each in GENUINE], [retimed(each, 5) for each in GENUINE]
    shaky = [trace(*rng.normal((each.x, each.y), 0.003 * each.radius)) for each in slow]
    assert complexity(shaky) == pytest.approx(complexity(clean), rel=0.1)
    assert complexity([moved(each, 1e3, 50) for each in clean]) == pytest.approx(complexity(clean))


def test_variability_is_the_mean_dtw_distance_over_the_radius():
    mean = dtw_distances(GENUINE)[np.triu_indices(5, 1)].mean()
    expected = mean / np.mean([each.radius for each in GENUINE])
    assert variability(GENUINE) == pytest.approx(expected, rel=1e-4)


def test_too_few_signatures_are_refused():
    with pytest.raises(SigcapError, match="two signatures"):
        variability(GENUINE[:1])
    with pytest.raises(SigcapError, match="one signature"):
        complexity([])
