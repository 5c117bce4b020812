import pickle
from itertools import count

import numpy as np
import pytest
from dtaidistance import dtw_ndim
from hypothesis import given
from hypothesis import strategies as st

import sigcap
from sigcap.engine import dtw
from sigcap.engine.dtw import ResidualSeries, Series
from sigcap.synthetic import SyntheticSigner

lengths = st.sampled_from([1, 2, 3, 16, 17, 31, 32, 33, 64, 65, 90])


def costs(first, second):
    return np.linalg.norm(first[:, None] - second, axis=2)


def brute_force(first, second, weight):
    total = np.full((len(first) + 1, len(second) + 1), np.inf)
    total[0, 0] = 0
    for (i, j), cost in np.ndenumerate(costs(first, second)):
        straight = min(total[i, j + 1], total[i + 1, j]) + cost
        total[i + 1, j + 1] = min(total[i, j] + weight * cost, straight)
    return total[-1, -1] / (len(first) + len(second))


@given(lengths, lengths, st.sampled_from([2, 9]), st.sampled_from([1, 2]), st.booleans())
def test_distance_and_path_are_those_of_brute_force(n, m, channels, weight, with_ties):
    points = np.random.default_rng([n, m]).normal(size=(n + m, channels))
    first, second = np.split(points.round() if with_ties else points, [n])
    expected = pytest.approx(brute_force(first, second, weight), rel=1e-5)
    assert Series(first, weight).distance(Series(second, weight)) == expected

    path = Series(first, weight).path(Series(second, weight))
    steps = np.diff(path, prepend=-1)
    assert set(map(tuple, steps.T.tolist())) <= {(0, 1), (1, 0), (1, 1)}
    assert path[:, 0].tolist() == [0, 0]
    assert path[:, -1].tolist() == [n - 1, m - 1]
    paid = costs(first, second)[*path] @ np.where(steps.all(axis=0), weight, 1)
    assert paid / (n + m) == expected


@given(lengths, st.lists(lengths, max_size=5), st.sampled_from([1, 2]))
def test_sequences_that_are_taken_end_to_end_keep_their_own_distances(n, ms, weight):
    random = np.random.default_rng([n, *ms])
    first, *others = (random.normal(size=(length, 2)) for length in (n, *ms))
    distances = Series(first, weight).distances([Series(each, weight) for each in others])
    expected = [brute_force(first, each, weight) for each in others]
    assert distances.tolist() == pytest.approx(expected, rel=1e-5)


def test_all_pairs_agree_with_dtaidistance():
    signatures = [SyntheticSigner(n, duration=n).sign(1)[0] for n in (1, 2, 3, 7, 20)]
    traces = [np.column_stack((s.x - s.x.mean(), s.y - s.y.mean())) for s in signatures]
    totals = [
        [dtw_ndim.distance(a, b, use_c=True, inner_dist="euclidean") for b in traces]
        for a in traces
    ]
    sizes = np.array([len(trace) for trace in traces])
    expected = totals / (sizes + sizes[:, None])
    np.testing.assert_allclose(sigcap.dtw_distances(signatures), expected, rtol=1e-5)


def test_no_signature_and_one():
    assert sigcap.dtw_distances([]).shape == (0, 0)
    assert sigcap.dtw_distances(SyntheticSigner(0).sign(1)).tolist() == [[0]]


def test_the_path_undoes_a_known_warp():
    points = np.random.default_rng(0).normal(size=(40, 2))
    source = np.repeat(np.arange(40), np.arange(40) % 3 + 1)
    assert Series(points[source]).path(Series(points)).tolist() == [
        list(range(len(source))),
        source.tolist(),
    ]


@pytest.mark.parametrize("shape", [(5, 3), (0, 2)])
def test_what_the_kernel_cannot_index_is_refused(shape):
    with pytest.raises(ValueError, match=r"channels|point"):
        Series(np.zeros((5, 2))).path(Series(np.zeros(shape)))


def padded(points):
    return ResidualSeries(np.pad(points, ((0, 0), (0, 13))), warped=2, compared=3)


@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 7), (40, 23), (30, 30)])
def test_residuals_are_read_along_the_path_of_the_warped_channels(n, m):
    random = np.random.default_rng(n)
    a, b = random.normal(size=(n, 3)), random.normal(size=(m, 3))
    i, j = Series(a[:, :2], diagonal_weight=2).path(Series(b[:, :2], diagonal_weight=2))
    weights = np.diff(i, prepend=-1) + np.diff(j, prepend=-1)
    differences = np.abs(a[i] - b[j])
    log_costs = np.log(np.hypot(*differences[:, :2].T) + 0.06)
    expected = [
        *np.average(differences, axis=0, weights=weights),
        np.exp(np.average(log_costs, weights=weights)) - 0.06,
        (weights == 1).mean(),
    ]
    for first, second in ((a, b), (b, a)):
        np.testing.assert_allclose(padded(first).residuals([padded(second)]), [expected], rtol=1e-5)


@given(lengths, lengths)
def test_either_order_gives_the_same_residuals_even_with_ties(n, m):
    for sizes in ((n, m), (n, n)):
        a, b = (np.random.default_rng([i, n]).integers(2, size=(k, 3)) for i, k in enumerate(sizes))
        np.testing.assert_array_equal(
            padded(a).residuals([padded(b)]), padded(b).residuals([padded(a)])
        )


def test_an_old_series_keeps_nothing_of_the_probes_that_it_meets():
    random = np.random.default_rng(0)
    reference = Series(random.normal(size=(9, 2)))
    size = len(pickle.dumps(reference))
    reference.distances([Series(random.normal(size=(9, 2))) for _ in range(50)])
    assert len(pickle.dumps(reference)) == size


@pytest.mark.parametrize("verifier", ["local", "tuned"])
def test_a_template_scores_alike_in_the_process_that_unpickles_it(verifier, monkeypatch):
    references, probes = SyntheticSigner(1).sign(5), SyntheticSigner(2).sign(8)
    monkeypatch.setattr(dtw, "_serial_numbers", count())
    template = sigcap.enroll(references, verifier)
    expected, _ = template.scores(probes), template.own_scores
    stored = pickle.dumps(template)
    monkeypatch.setattr(dtw, "_serial_numbers", count())  # As a new process counts.
    np.testing.assert_array_equal(pickle.loads(stored).scores(probes), expected)
