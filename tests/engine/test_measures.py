import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import entropy, norm

from sigcap import (
    SigcapError,
    Signature,
    dtw_distances,
    fit_writer_model,
    instability,
    personal_entropy,
    relative_entropy,
)
from sigcap.engine.measures import complexity, shape_counts, variability
from sigcap.engine.usable import centred_points
from sigcap.synthetic import SyntheticSigner
from tests.engine.traces import moved, paused, retimed, trace

SIGNER = SyntheticSigner(2, duration=2)
GENUINE = SIGNER.sign(5)
FORGERIES = SyntheticSigner(3).forge(SIGNER, 0.6, 5)
LONGER = SyntheticSigner(2, duration=3).sign(5)


def measures(genuine=GENUINE, forgeries=FORGERIES):
    return personal_entropy(genuine), instability(genuine), relative_entropy(genuine, forgeries)


def decoded_by_others(peer, signature):
    """States from hmmlearn, and the natural log of each point's density from SciPy."""
    points = centred_points(signature).T
    states = peer.predict(points)
    logs = norm.logpdf(points[:, None], peer.means_[states], np.sqrt(peer.covars_[states]))
    return states, logsumexp(logs.sum(axis=2), b=peer.weights_[states], axis=1)


def test_the_measures_follow_their_definitions():
    peers = [fit_writer_model(each).to_hmmlearn() for each in (GENUINE, FORGERIES)]
    states, logs = np.hstack([decoded_by_others(peers[0], each) for each in GENUINE])
    by_state = [logs[states == state] for state in np.unique(states)]
    bits = np.mean([entropy(np.exp(each), base=2) for each in by_state])
    size = np.hstack([centred_points(each) for each in GENUINE]).var(axis=1).sum()

    def divergence(signature):
        p, q = (decoded_by_others(peer, signature)[1] for peer in peers)
        p, q = p - logsumexp(p), q - logsumexp(q)
        return (np.exp(p) - np.exp(q)) @ (p - q) / np.log(2) / 2

    assert measures() == pytest.approx(
        (
            np.mean([bits / each.duration for each in GENUINE]),
            np.mean([-each.mean() / np.log(2) for each in by_state]) - np.log2(size),
            np.mean([divergence(each) for each in GENUINE + FORGERIES]),
        )
    )


@given(power=st.floats(-6, 6), dx=st.floats(-1e4, 1e4))
def test_units_and_position_change_nothing(power, dx):
    scale = 10**power
    genuine, forgeries = (
        [moved(each, scale, n * dx * scale, -n * scale) for n, each in enumerate(signatures)]
        for signatures in (GENUINE, FORGERIES)
    )
    assert measures(genuine, forgeries) == pytest.approx(measures(), rel=1e-6)


@pytest.mark.parametrize("rate", [60, 133, 200, 400])
def test_the_devices_rate_changes_little(rate):
    def at(hz):
        gestures = [SIGNER.gesture(take) for take in range(10)]
        gestures += [SyntheticSigner(3).imitation(SIGNER, 0.6, take) for take in range(10)]
        signatures = [Signature.from_points(*each.points(hz)[:4]) for each in gestures]
        return measures(signatures[:10], signatures[10:])

    (pe, unstable, re), expected = at(rate), at(100)
    assert pe == pytest.approx(expected[0], rel=0.02)
    assert unstable == pytest.approx(expected[1], abs=0.15)
    assert re == pytest.approx(expected[2], rel=0.15)


def test_a_gap_counts_as_one_second_at_most():
    def with_gap(points):
        return measures([*GENUINE[:4], paused(GENUINE[4], points)])

    assert with_gap(2800) == pytest.approx(with_gap(100), rel=0.01)
    assert with_gap(50)[0] > with_gap(100)[0]


@pytest.mark.parametrize("factor", [30, 1 / 30])
def test_forgeries_far_longer_or_shorter_give_a_finite_value(factor):
    genuine = GENUINE if factor > 1 else [retimed(each, 30) for each in GENUINE]
    forgeries = [retimed(each, max(factor, 1)) for each in FORGERIES]
    assert 0 < relative_entropy(genuine, forgeries) < 1000


def test_relative_entropy_is_symmetric_and_zero_against_the_same_set():
    assert relative_entropy(FORGERIES, GENUINE) == pytest.approx(measures()[2])
    assert relative_entropy(GENUINE, GENUINE) == 0


def test_degenerate_signatures_are_left_out():
    junk = [trace([1], [1]), trace(range(200), range(200)), retimed(GENUINE[0], 0.3), GENUINE[1]]
    assert measures(GENUINE + junk, FORGERIES + junk[:2]) == measures()


def test_a_set_with_nothing_usable_is_refused_with_the_reason():
    with pytest.raises(SigcapError, match=r"None of the forgeries .* a straight line"):
        relative_entropy(GENUINE, [trace(range(200), range(200))] * 5)


def test_an_unsteady_writer_is_less_stable():
    steady, shaky = (SyntheticSigner(5, duration=2, unsteadiness=each).sign(5) for each in (0.5, 3))
    assert instability(shaky) > instability(steady) + 1


def test_the_figures_for_svc2004(svc):
    writers = [svc[str(number)] for number in range(1, 41)]
    pe, unstable, re = np.array([measures(w.genuine[:10], w.forgeries[:10]) for w in writers]).T
    assert pe[:6] == pytest.approx([5.14, 4.75, 3.60, 3.30, 3.33, 3.13], rel=0.03)
    assert re[:6] == pytest.approx([0.97, 1.12, 0.89, 1.08, 1.92, 1.00], rel=0.12)
    assert np.median([pe, unstable, re], axis=1) == pytest.approx([3.1, -2.4, 1.67], rel=0.06)
    alternate = [relative_entropy(w.genuine[::2], w.forgeries[::2]) for w in writers]
    assert np.median(alternate) == pytest.approx(1.36, rel=0.05)
    assert np.median([instability(w.genuine[:5]) for w in writers]) == pytest.approx(-1.6, abs=0.1)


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
    clean, slow = [retimed(each, 1) for each in LONGER], [retimed(each, 5) for each in LONGER]
    shaky = [trace(*rng.normal((each.x, each.y), 0.003 * each.radius)) for each in slow]
    assert complexity(shaky) == pytest.approx(complexity(clean), rel=0.1)
    assert complexity([moved(each, 1e3, 50) for each in clean]) == pytest.approx(complexity(clean))


def test_variability_is_the_mean_dtw_distance_over_the_radius():
    mean = dtw_distances(LONGER)[np.triu_indices(5, 1)].mean()
    expected = mean / np.mean([each.radius for each in LONGER])
    assert variability(LONGER) == pytest.approx(expected, rel=1e-4)


def test_too_few_signatures_are_refused():
    with pytest.raises(SigcapError, match="two signatures"):
        variability(LONGER[:1])
    with pytest.raises(SigcapError, match="one signature"):
        complexity([])
