import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn.metrics import roc_curve

from sigcap.analysis.error_rates import RESAMPLES, WriterScores, equal_error, performance

tied_scores = st.lists(st.integers(0, 12).map(float), min_size=1, max_size=30).map(np.array)


def sklearn_eer(genuine, forged):
    labels = np.arange(len(genuine) + len(forged)) < len(genuine)
    far, accepted, _ = roc_curve(labels, -np.append(genuine, forged))
    along = np.arange(len(far))
    crossing = brentq(lambda at: np.interp(at, along, far + accepted - 1), 0, along[-1])
    return np.interp(crossing, along, far)


def writers(count, seed=0):
    random = np.random.default_rng(seed)
    return [
        WriterScores(random.normal(shift, size=size), random.normal(shift + 2, size=60))
        for shift, size in zip(
            random.normal(size=count), random.integers(10, 90, count), strict=True
        )
    ]


def pooled(group):
    return np.concatenate([w.genuine for w in group]), np.concatenate([w.forged for w in group])


@given(tied_scores, tied_scores)
def test_the_eer_is_scikit_learns_even_with_ties(genuine, forged):
    assert equal_error(genuine, forged)[0] == pytest.approx(sklearn_eer(genuine, forged), abs=1e-9)


def test_one_threshold_and_each_writers_own():
    group = writers(30)
    result, (genuine, forged) = performance(group, seed=0), pooled(group)
    assert result.eer == pytest.approx(sklearn_eer(genuine, forged))
    assert np.mean(genuine > result.threshold) == pytest.approx(result.eer, abs=2e-3)
    own = [sklearn_eer(writer.genuine, writer.forged) for writer in group]
    assert result.eer_per_writer == pytest.approx(np.mean(own))
    thresholds = result.curve.thresholds[:, None]
    np.testing.assert_allclose(result.curve.frr, (genuine > thresholds).mean(axis=1), atol=1e-12)
    np.testing.assert_allclose(result.curve.far, (forged <= thresholds).mean(axis=1))


def test_the_intervals_are_those_of_a_plain_bootstrap_over_writers():
    group, random = writers(15), np.random.default_rng(5)
    samples = [random.choice(group, len(group)) for _ in range(RESAMPLES)]
    rates = [(equal_error(*pooled(s))[0], np.mean([w.eer for w in s])) for s in samples]
    result = performance(group, seed=0)
    expected = np.percentile(rates, (2.5, 97.5), axis=0).T
    found = [result.eer_interval, result.eer_per_writer_interval]
    np.testing.assert_allclose(found, expected, atol=0.01)


def test_no_writer_gives_no_rate_and_one_no_interval():
    unforged = WriterScores(np.ones(5), np.empty(0))
    assert performance([unforged], seed=0).eer is None
    alone = performance([unforged, *writers(1)], seed=0)
    assert (alone.writers, alone.eer_interval) == (1, None)
    assert alone.eer == alone.eer_per_writer
