import json

import numpy as np
import pytest

from sigcap import enroll
from sigcap.analysis.error_rates import equal_error
from sigcap.analysis.tuning.trials import position_only
from sigcap.engine.verifiers.dynamics import Detail, residual_names, summary_names
from sigcap.engine.verifiers.evidence import WEIGHTS_FILE, shipped_weights
from sigcap.errors import SigcapError
from sigcap.synthetic import synthetic_corpus
from tools import fit_verifier
from tools.fit_verifier import Comparisons, fit, scores


@pytest.fixture(scope="module")
def databases(svc, nfi):
    return Comparisons(svc, Detail.TILT), Comparisons(nfi, Detail.TILT)


def pooled(weights, writers):
    forged_writers = [writer for writer in scores(weights, writers) if len(writer.forged)]
    genuine = np.concatenate([writer.genuine for writer in forged_writers])
    return genuine, np.concatenate([writer.forged for writer in forged_writers])


def test_both_databases_give_the_shipped_weights(databases):
    fitted, shipped = fit(databases), shipped_weights(Detail.TILT)
    last_digit = 0.0011  # Processors sum single-precision numbers in different orders.
    for name in ("residuals", "differences", "typical_spread", "offset"):
        assert getattr(fitted, name) == pytest.approx(getattr(shipped, name), abs=last_digit)


def test_each_database_is_verified_well_with_the_weights_of_the_other(databases):
    svc, nfi = databases
    from_svc, from_nfi = fit([svc]), fit([nfi])
    assert equal_error(*pooled(from_nfi, svc.drawn))[0] < 0.02
    assert equal_error(*pooled(from_nfi, svc.later))[0] < 0.05
    assert equal_error(*pooled(from_svc, nfi.drawn))[0] < 0.012


def test_the_threshold_suits_later_signatures(databases):
    for database in databases:
        genuine, forged = pooled(shipped_weights(Detail.TILT), database.later)
        assert max((genuine > 1).mean(), (forged <= 1).mean()) < 0.05


@pytest.mark.parametrize("detail", Detail)
def test_no_difference_makes_a_probe_look_closer(detail):
    weights = shipped_weights(detail)
    assert list(weights.residuals) == residual_names(detail)
    assert list(weights.differences) == summary_names(detail)
    assert min(*weights.residuals.values(), *weights.differences.values()) > 0


def test_what_is_fitted_is_the_score_that_enrolling_gives():
    corpus = synthetic_corpus(2, genuine=6, forgeries=2)
    writer, _ = corpus.values()
    fitted, _ = scores(shipped_weights(Detail.LIFTS), Comparisons(corpus, Detail.LIFTS).later)
    expected = enroll(map(position_only, writer.genuine[:5])).scores(writer.forgeries)
    np.testing.assert_allclose(fitted.forged[:2], expected)


def test_it_writes_weights_for_every_level_of_detail(monkeypatch, tmp_path):
    monkeypatch.setattr(fit_verifier, "WEIGHTS_FILE", tmp_path / "weights.json")
    fit_verifier.fit_verifier([synthetic_corpus(3, genuine=7, forgeries=3)])
    written = json.loads((tmp_path / "weights.json").read_bytes())
    assert list(written) == list(json.loads(WEIGHTS_FILE.read_bytes()))


def test_a_corpus_without_forgeries_is_refused():
    with pytest.raises(SigcapError, match="needs a forged writer"):
        Comparisons(synthetic_corpus(2, genuine=6, forgeries=0), Detail.TILT)
