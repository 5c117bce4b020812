from itertools import combinations

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from sigcap import SigcapError
from sigcap.engine.clustering import Clustering, Method
from sigcap.engine.menagerie import Boundaries


def skewed(seed, count=60):
    return np.random.default_rng(seed).lognormal(0, 0.6, count)


def within(values, labels):
    return sum(values[labels == each].var() * (labels == each).sum() for each in set(labels))


@pytest.mark.parametrize("seed", range(10))
def test_ward_agrees_with_scipy(seed):
    values = skewed(seed)
    ours, theirs = Clustering(values), hierarchy.linkage(values[:, None], "ward")
    np.testing.assert_allclose(hierarchy.cophenet(ours.linkage), hierarchy.cophenet(theirs))
    for k in (2, 3, 7):
        assert adjusted_rand_score(ours.labels(k), hierarchy.fcluster(theirs, k, "maxclust")) == 1


@pytest.mark.parametrize("values", [skewed(0), skewed(0).round(1)], ids=["distinct", "tied"])
def test_the_dendrogram_is_drawn_in_the_order_of_the_values(values):
    leaves = hierarchy.dendrogram(Clustering(values).linkage, no_plot=True)["leaves"]
    assert values[leaves].tolist() == sorted(values)


@pytest.mark.parametrize("seed", range(5))
def test_kmeans_finds_the_best_of_all_cuts(seed):
    values = skewed(seed, 20)
    cuts = combinations(np.sort(values)[1:], 2)
    best = min(within(values, np.digitize(values, each)) for each in cuts)
    assert within(values, Clustering(values, Method.KMEANS).labels(3)) == pytest.approx(best)


@pytest.mark.parametrize("method", Method)
def test_boundaries_lie_midway_between_clusters(method):
    assert Clustering([21, 1, 10, 2, 11, 20], method).boundaries == Boundaries(6, 15.5)
    logged = Clustering([0.9, 1, 4, 4.5, 18, 19], method, log=True).boundaries
    assert (logged.low, logged.high) == pytest.approx((2, 9))


@pytest.mark.parametrize("method", Method)
def test_the_indices_follow_their_definitions(method):
    values = skewed(1)
    clustering = Clustering(values, method)
    w = {k: within(values, clustering.labels(k)) for k in (1, 3, 4, 5)}
    labels, row = clustering.labels(4), clustering.validity[2]
    gaps = pdist(values[:, None])
    inside, ordered = gaps[pdist(labels[:, None]) == 0], np.sort(gaps)
    least, most = ordered[: len(inside)].sum(), ordered[-len(inside) :].sum()
    assert row.k == 4
    assert row.krzanowski_lai == pytest.approx(
        abs((9 * w[3] - 16 * w[4]) / (16 * w[4] - 25 * w[5]))
    )
    assert row.c_index == pytest.approx((inside.sum() - least) / (most - least))
    assert row.rmsstd == pytest.approx((w[4] / 56) ** 0.5)
    assert row.r_squared == pytest.approx(1 - w[4] / w[1])
    assert row.semipartial_r_squared == pytest.approx((w[3] - w[4]) / w[1])
    centroids = [values[labels == each].mean() for each in range(4)]
    assert row.centroid_distance == pytest.approx(np.diff(centroids).min())


def test_three_plain_groups_are_found_to_be_three():
    values = np.random.default_rng(0).normal(np.repeat([1, 4, 7], 30), 0.2)
    assert max(Clustering(values).validity, key=lambda row: row.krzanowski_lai).k == 3


@pytest.mark.parametrize("method", Method)
def test_ties_and_tiny_sets(method):
    tied = Clustering([1, 1, 1, 2, 2, 5], method)
    assert tied.boundaries == Boundaries(1.5, 3.5)
    assert [row.k for row in tied.validity] == [2]
    with pytest.raises(SigcapError, match="3 writers with different values, not 2"):
        Clustering([1, 1, 2, 2], method)
