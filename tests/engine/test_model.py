import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sigcap import SigcapError, fit_writer_model
from sigcap.engine import kernels
from sigcap.engine.model import PooledPoints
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
    np.testing.assert_array_equal(model.viterbi(probe), peer.predict(points))


@pytest.mark.parametrize("probe", PROBES.values(), ids=PROBES)
def test_a_path_skips_no_state_and_ends_as_far_on_as_it_can(model, probe):
    path = model.viterbi(probe)
    assert set(np.diff(path)) <= {0, 1}
    assert (path[0], path[-1]) == (0, min(model.states, len(probe)) - 1)


def resting(signature, points):
    jitter = np.random.default_rng(0).normal(0, 0.02, (2, points))
    x, y = (
        np.insert(v, 60, v[60] + j) for v, j in zip((signature.x, signature.y), jitter, strict=True)
    )
    return trace(x, y)


TRAINING_SETS = {
    "one writer": GENUINE,
    "one signature": GENUINE[:1],
    "two writers": GENUINE[:3] + OTHER[:2],
    "one take 30 times longer": [*GENUINE[:4], retimed(GENUINE[4], 30)],
    "a resting pen": [*GENUINE[:4], resting(GENUINE[4], 600)],
    "loops that align many ways": [loops(150 + 20 * n, turns=3 + n) for n in range(5)],
}


@pytest.mark.parametrize("signatures", TRAINING_SETS.values(), ids=TRAINING_SETS)
def test_pruning_changes_nothing_beyond_rounding(signatures):
    pruned, full = fit_writer_model(signatures, tolerance=0), unpruned_fit(signatures)
    np.testing.assert_allclose(pruned.components, full.components, atol=1e-5)
    np.testing.assert_allclose(pruned.advance, full.advance, atol=1e-7)
    pooled = PooledPoints.of_usable(signatures)
    paths = pruned.decode(pooled, pruned.training_bands)[0], pruned.decode(pooled)[0]
    np.testing.assert_array_equal(*paths)


def test_pruning_changes_nothing_on_these_real_forgeries(svc):
    for writer in ("3", "22", "36"):
        signatures = svc[writer].forgeries[::4]
        pruned, full = fit_writer_model(signatures, tolerance=0), unpruned_fit(signatures)
        np.testing.assert_allclose(pruned.components, full.components, atol=1e-6)


def test_a_band_that_cuts_off_the_posterior_is_noticed(model):
    x, y = np.pad(centred_points(GENUINE[0]) / model.radius, ((0, 0), (0, kernels.posterior.LANES)))
    gaussians, length = kernels.hmm.as_gaussians(model.components), len(GENUINE[0])
    band = np.empty((model.states, 2), np.int64)
    kernels.viterbi.find_band(gaussians, model.advance, x[:length], y[:length], band)

    def wide_enough():
        columns = kernels.posterior.column_starts(band)
        cells = np.zeros((kernels.posterior.CELL_ROWS, columns[-1]))
        kernels.posterior.emissions(gaussians, x, y, band, columns, cells)
        kernels.posterior.forward(model.advance, band, columns, cells)
        kernels.posterior.backward(band, columns, cells)
        return kernels.posterior.band_is_wide_enough(band, columns, cells)

    assert wide_enough()
    band[0, 1] = band[1, 0] + 1
    assert not wide_enough()


def test_one_step_gives_hmmlearns_weights_means_and_transitions():
    peer = fit_writer_model(GENUINE, iterations=0).to_hmmlearn().set_params(n_iter=1)
    peer.fit(np.concatenate([centred_points(each).T for each in GENUINE]), list(map(len, GENUINE)))
    ours = fit_writer_model(GENUINE, iterations=1).to_hmmlearn()
    for name in ("weights_", "means_", "transmat_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(peer, name), atol=1e-7)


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


@given(st.floats(-700, 700))
def test_the_series_for_exp2(power):
    assert kernels.mixture.exp2(power) == pytest.approx(2.0**power, rel=1e-11)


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
