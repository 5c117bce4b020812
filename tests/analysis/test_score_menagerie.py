import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from sigcap.analysis.error_rates import WriterScores
from sigcap.analysis.score_menagerie import agreement, score_menagerie


def menagerie(means):
    scores = {name: WriterScores(np.array([g]), np.array(f)) for name, (g, *f) in means.items()}
    return score_menagerie(scores)


def test_each_corner_gets_its_animal():
    means = {"worm": (9, 1), "phantom": (9, 9), "chameleon": (1, 1), "dove": (1, 9)}
    found = menagerie(means | {"sheep": (5, 5), "lamb": (5, 1), "goat": (9,)})
    assert [label.animals[-1] for label in found.values()] == list(found)
    assert len(found) == 7


def test_agreement_is_cohens_kappa():
    random = np.random.default_rng(0)
    means = random.random((60, 2))
    first, second = (
        menagerie(dict(enumerate(means + random.normal(0, 0.1, (60, 2))))) for _ in "12"
    )
    result = agreement("a", "b", {"a": first, "b": second})
    labels = [[" ".join(label.animals) for label in each.values()] for each in (first, second)]
    assert result.kappa == pytest.approx(cohen_kappa_score(*labels))
    assert result.same_animals == np.mean(np.equal(*labels))


def test_two_writers_make_no_menagerie():
    tiny = menagerie({"a": (1, 2), "b": (2, 3)})
    result = agreement("a", "b", {"a": tiny, "b": tiny})
    assert (tiny, result.writers, result.same_animals, result.kappa) == ({}, 0, None, None)
