import numpy as np
import pytest

from sigcap.analysis.tuning.trials import position_only
from sigcap.engine.verifiers import tuned
from sigcap.engine.verifiers.dynamics import Detail
from sigcap.errors import SigcapError
from sigcap.synthetic import synthetic_corpus
from tools.fit_verifier import SHIPPED_DESIGN, Comparisons, candidate_designs, fit, fit_verifier

SHIPPED_WEIGHTS = [1, -tuned.SPREAD_POWER, *tuned.PENALTY_WEIGHTS]


def test_svc2004_gives_about_the_shipped_weights_and_scales(svc):
    """The pressure weight is furthest off: 0.30 fitted, 0.27 shipped."""
    comparisons = Comparisons(svc)
    fitted = fit(SHIPPED_DESIGN, comparisons)
    assert fitted.weights == pytest.approx(SHIPPED_WEIGHTS, rel=0.15)
    scales = fitted.scale(comparisons), fitted.scale(Comparisons(svc, position_only))
    shipped = tuned.SCALES[Detail.PRESSURE], tuned.SCALES[Detail.LIFTS]
    assert scales == pytest.approx(shipped, abs=0.03)


def test_the_terms_that_are_fitted_are_those_of_the_shipped_score():
    comparisons = Comparisons(synthetic_corpus(2, genuine=6, forgeries=2))
    unscaled = np.exp(comparisons.terms(SHIPPED_DESIGN) @ SHIPPED_WEIGHTS)
    expected = comparisons.shipped_scores()
    np.testing.assert_allclose(tuned.SCALES[Detail.PRESSURE] * unscaled, expected, rtol=1e-4)


def test_the_shipped_design_is_one_of_the_candidates():
    designs = set(candidate_designs())
    assert (len(designs), SHIPPED_DESIGN in designs) == (128, True)


def test_it_prints_every_weight_and_both_scales():
    printed = fit_verifier(synthetic_corpus(4, genuine=7, forgeries=4))
    assert all(word in printed for word in (*SHIPPED_DESIGN.terms, "scale", "without pressure"))


def test_a_corpus_without_forgeries_is_refused():
    with pytest.raises(SigcapError, match="a forgery of every writer"):
        fit_verifier(synthetic_corpus(2, genuine=6, forgeries=0))
