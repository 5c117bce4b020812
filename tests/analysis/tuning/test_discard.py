import numpy as np
import pytest

from sigcap.analysis.tuning.discard import DISCARDED_SHARES, discard_curve, error_versus_discard
from sigcap.errors import SigcapError
from sigcap.synthetic import synthetic_corpus


def test_a_worked_curve():
    rejected = np.array([1.0, 0.5] + [0.0] * 18)
    curve = dict(zip(DISCARDED_SHARES, discard_curve(rejected, rejected), strict=True))
    assert (curve[0], curve[0.05], curve[0.1]) == pytest.approx((1.5 / 20, 0.5 / 19, 0))
    assert discard_curve(-rejected, rejected)[-1] == pytest.approx(1.5 / 10)


def test_strength_predicts_the_margin_and_the_flagged_have_twice_the_errors(svc):
    verdicts = error_versus_discard(svc).verdicts
    flagged, rest = verdicts.errors_of_flagged, verdicts.errors_of_rest
    assert flagged.refused + flagged.accepted > 2 * (rest.refused + rest.accepted)
    assert verdicts.rho > 0.5


def test_the_winner_predicts_rejections_among_synthetic_signers():
    result = error_versus_discard(synthetic_corpus(24, genuine=12, forgeries=8))
    curve = result.curves["local"][result.winner]
    assert curve[-1] < 0.7 * curve[0]


def test_too_few_writers_are_refused():
    with pytest.raises(SigcapError, match=r"needs 10 writers .* has 3"):
        error_versus_discard(synthetic_corpus(3, genuine=6, forgeries=1))
