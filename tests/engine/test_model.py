import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigcap import SigcapError, fit_writer_model
from sigcap.engine.kernels import hmm
from sigcap.engine.model import PooledPoints, WriterModel
from sigcap.engine.usable import centred_points
from sigcap.synthetic import SyntheticSigner
from tests.engine.traces import loops, retimed, trace
from tests.engine.unpruned import unpruned_fit

SIGNER = SyntheticSigner(2, duration=1.5)
GENUINE = SIGNER.sign(10)
OTHER = SyntheticSigner(14, duration=2).sign(5)
PROBES = {
    "a training signature": GENUINE[3],
    "someone else's": OTHER[0],
    "30 times longer": retimed(OTHER[0], 30),
    "fewer points than states": retimed(GENUINE[0], 1 / 30),
}


@pytest.fixture(scope="module")
def model():
    return fit_writer_model(GENUINE)


@pytest.mark.parametrize("probe", PROBES.values(), ids=PROBES)
def test_agrees_with_hmmlearn_under_the_same_parameters(model, probe):
    peer, points = model.to_hmmlearn(), centred_points(probe).T
    likelihood, posteriors = peer.score_samples(points)
    assert model.log_likelihood(probe) == pytest.approx(likelihood, rel=1e-9)
    np.testing.assert_allclose(model.posteriors(probe), posteriors, atol=1e-6)
    # Paths that tie in single precision may swap, which takes thousands of unlikely points.
    assert np.count_nonzero(model.viterbi(probe) != peer.predict(points)) <= len(probe) // 2000


@pytest.mark.parametrize("probe", PROBES.values(), ids=PROBES)
def test_a_path_skips_no_state_and_ends_as_far_on_as_it_can(model, probe):
    path = model.viterbi(probe)
    assert set(np.diff(path)) <= {0, 1}
    assert (path[0], path[-1]) == (0, min(model.states, len(probe)) - 1)


def resting(signature, points, jitter=0.02):
    moves = np.random.default_rng(0).normal(0, jitter, (2, points))
    x, y = (
        np.insert(v, 60, v[60] + j) for v, j in zip((signature.x, signature.y), moves, strict=True)
    )
    return trace(x, y)


TRAINING_SETS = {
    "one writer": GENUINE,
    "one signature": GENUINE[:1],
    "two writers": GENUINE[:3] + OTHER[:2],
    "one take 30 times longer": [*GENUINE[:4], retimed(GENUINE[4], 30)],
    "a resting pen": [*GENUINE[:4], resting(GENUINE[4], 600)],
    "a long rest in every take": [resting(each, 1500) for each in GENUINE[:5]],
    "more signatures than are taken at once": SIGNER.sign(13),
    "loops that align many ways": [loops(150 + 20 * n, turns=3 + n) for n in range(5)],
}


@pytest.mark.parametrize("signatures", TRAINING_SETS.values(), ids=TRAINING_SETS)
def test_pruning_changes_nothing_beyond_rounding(signatures):
    pruned, full = fit_writer_model(signatures, tolerance=0), unpruned_fit(signatures)
    # Rounding grows with the best path's score, and so with the length.
    rounding = 5e-3 if max(map(len, signatures)) > 500 else 5e-5
    np.testing.assert_allclose(pruned.components, full.components, atol=rounding)
    np.testing.assert_allclose(pruned.advance, full.advance, atol=rounding / 10)
    pooled = PooledPoints.of_usable(signatures)
    paths = pruned.decode(pooled, pruned.training_bands)[0], pruned.decode(pooled)[0]
    np.testing.assert_array_equal(*paths)


def test_pruning_changes_nothing_on_these_real_forgeries(svc):
    for writer in ("3", "22", "36"):
        signatures = svc[writer].forgeries[::4]
        pruned, full = fit_writer_model(signatures, tolerance=0), unpruned_fit(signatures)
        np.testing.assert_allclose(pruned.components, full.components, atol=1e-4)


def test_a_band_that_cuts_off_the_posterior_is_searched_for_again(model):
    pooled = PooledPoints.of_usable(GENUINE)
    x, y = pooled.in_radii(model.radius)

    def e_step(bands):
        moments = np.zeros(model.components.shape)
        likelihood = hmm._expect(*model._in_bits, x, y, pooled.starts, bands, moments)
        return likelihood, moments

    cut = model.training_bands.copy()
    cut[3, :-1] = 0, 1
    cut[3, -1, 0] = 0
    for found, expected in zip(e_step(cut), e_step(model.training_bands.copy()), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    "signatures",
    # A still pen gives hundreds of equal states, and 2 ** 1000 equally likely paths through them.
    [GENUINE, [resting(each, 6000, jitter=0) for each in GENUINE[:5]]],
    ids=["ordinary", "a pen that lies still for a minute"],
)
def test_the_e_step_gives_the_likelihood_of_the_whole_trellis(signatures):
    model, pooled = fit_writer_model(signatures, iterations=2), PooledPoints.of_usable(signatures)
    x, y = pooled.in_radii(model.radius)
    bands, moments = np.zeros_like(model.training_bands), np.zeros(model.components.shape)
    bits = hmm._expect(*model._in_bits, x, y, pooled.starts, bands, moments)
    nats = sum(map(model.log_likelihood, signatures)) + 2 * pooled.starts[-1] * np.log(model.radius)
    assert bits == pytest.approx(nats / np.log(2), rel=1e-5)
    assert moments[..., 0].sum() == pytest.approx(pooled.starts[-1], rel=1e-4)


@given(st.lists(st.integers(2, 200), min_size=1, max_size=12), st.integers(0, 2**32))
def test_any_lengths_fit_and_every_point_is_counted_once(lengths, seed):
    """The kernels check no bounds, and a signature may end anywhere in a vector."""
    random = np.random.default_rng(seed)
    pooled = PooledPoints.of_points([random.normal(size=(2, n)).cumsum(axis=1) for n in lengths])
    model = WriterModel.fit(pooled, iterations=3)
    x, y = pooled.in_radii(model.radius)
    moments = np.zeros(model.components.shape)
    hmm._expect(*model._in_bits, x, y, pooled.starts, model.training_bands, moments)
    assert moments[..., 0].sum() == pytest.approx(sum(lengths), rel=1e-4)
    for path in np.split(model.decode(pooled, model.training_bands)[0], pooled.starts[1:-1]):
        assert np.array_equal(np.unique(path), np.arange(model.states))


def test_one_step_gives_hmmlearns_weights_means_and_transitions():
    peer = fit_writer_model(GENUINE, iterations=0).to_hmmlearn().set_params(n_iter=1)
    peer.fit(np.concatenate([centred_points(each).T for each in GENUINE]), list(map(len, GENUINE)))
    ours = fit_writer_model(GENUINE, iterations=1).to_hmmlearn()
    for name in ("weights_", "means_", "transmat_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(peer, name), atol=1e-5)


def test_each_iteration_raises_the_likelihood():
    models = (fit_writer_model(GENUINE, count, tolerance=0) for count in (0, 1, 2, 5, 20))
    likelihoods = [sum(map(model.log_likelihood, GENUINE)) for model in models]
    assert np.all(np.diff(likelihoods) > 0)


def test_a_loose_tolerance_stops_early():
    stopped = fit_writer_model(GENUINE, tolerance=100)
    np.testing.assert_array_equal(stopped.components, fit_writer_model(GENUINE, 2).components)


def test_the_number_of_states():
    assert fit_writer_model(GENUINE).states == sum(map(len, GENUINE)) // 120
    assert fit_writer_model([loops(50, turns=1)]).states == 1
    many = [loops(40, turns=1 + n / 1000) for n in range(130)]
    model = fit_writer_model(many)
    assert model.states == 40
    assert np.isfinite(model.log_likelihood(GENUINE[0]))


def test_variances_keep_to_their_floor():
    assert fit_writer_model(TRAINING_SETS["a resting pen"]).components[..., 3:].min() == 1e-4


def test_a_model_survives_pickling(model):
    assert pickle.loads(pickle.dumps(model)).log_likelihood(OTHER[0]) == model.log_likelihood(
        OTHER[0]
    )


def test_slow_forgeries_fit_in_little_memory(model):
    slow = [retimed(each, 87 / each.duration) for each in OTHER]
    tracemalloc.start()
    fitted = fit_writer_model(slow, iterations=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.isfinite(fitted.components).all()
    assert peak < 60e6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([],), "No signatures"), ((GENUINE, -1), "0 or more"), ((GENUINE, 5, -1), "0 or more")],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(SigcapError, match=message):
        fit_writer_model(*arguments)


@pytest.mark.parametrize("scale", [1e3, 1e6, 1e9, 1e12, 1e14])
def test_a_signature_in_absurd_units_is_unlikely_on_every_processor(scale):
    huge = replace(GENUINE[0], x=GENUINE[0].x * scale, y=GENUINE[0].y * scale)
    model = fit_writer_model(GENUINE)
    _, log_density = model.decode(PooledPoints.of_usable([huge]))
    # Up to here, doubles are exact to a fraction of a bit, however the sums are ordered.
    assert -1e15 < log_density.min() <= log_density.max() < 0
    assert np.allclose(model.posteriors(huge).sum(axis=1), 1)
