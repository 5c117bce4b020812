"""What all three verifiers promise."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

from sigcap import SigcapError, Signature, dtw_distances, enroll
from sigcap.engine.verifiers import VERIFIERS
from sigcap.synthetic import SyntheticSigner

SIGNER = SyntheticSigner(2, duration=2.5)
REFERENCES, LATER = SIGNER.sign(5), SIGNER.sign(5, start=5)
T = np.arange(200) / 100
ODD = {
    "one point": Signature.from_points([0], [1], [1], [0.5]),
    "dot": Signature.from_points(T, T * 0 + 0.1, T * 0 + 0.1, T * 0 + 0.5),
    "line": Signature.from_points(T, T, T * 0),
    "noise": Signature.from_points(T, *np.random.default_rng(0).random((3, 200))),
    "30 times slower": Signature.from_points(LATER[0].t * 30, LATER[0].x, LATER[0].y),
}

each_verifier = pytest.mark.parametrize("verifier", VERIFIERS)


@each_verifier
@pytest.mark.parametrize("count", [1, 2, 5])
def test_own_signatures_are_closer_than_other_peoples(verifier, count):
    template = enroll(REFERENCES[:count], verifier)
    others = [SyntheticSigner(seed).sign(1)[0] for seed in range(10, 20)]
    assert template.scores(LATER).max() < template.scores(others).min()


@each_verifier
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
def test_degenerate_input_scores_finitely_on_either_side(verifier, odd):
    for references in ([odd], [odd] * 5, [odd, *REFERENCES], REFERENCES):
        template = enroll(references, verifier)
        scores = np.append(template.scores([odd, LATER[0]]), template.own_scores)
        assert np.isfinite(scores).all()
        assert verifier != "tuned" or scores.min() > 0


@each_verifier
@pytest.mark.parametrize("factor", [1e-3, 1e3])
def test_units_and_position_change_nothing_but_the_local_scale(verifier, factor):
    def converted(signatures):
        return [replace(s, x=(s.x + 500) * factor, y=(s.y - 90) * factor) for s in signatures]

    expected = enroll(REFERENCES, verifier).scores(LATER) * (factor if verifier == "local" else 1)
    scores = enroll(converted(REFERENCES), verifier).scores(converted(LATER))
    np.testing.assert_allclose(scores, expected, rtol=1e-4)


@each_verifier
def test_own_scores_leave_each_reference_out(verifier):
    expected = [
        enroll([other for other in REFERENCES if other is not one], verifier).score(one)
        for one in REFERENCES
    ]
    np.testing.assert_allclose(enroll(REFERENCES, verifier).own_scores, expected, rtol=1e-5)


@each_verifier
def test_a_template_can_be_sent_to_another_process(verifier):
    template = enroll(REFERENCES, verifier)
    score = template.score(LATER[0])
    assert pickle.loads(pickle.dumps(template)).score(LATER[0]) == score


def test_the_local_score_is_the_least_distance():
    least = dtw_distances([LATER[0], *REFERENCES])[0, 1:].min()
    assert enroll(REFERENCES, "local").score(LATER[0]) == pytest.approx(least)


def test_the_global_score_counts_differing_features_of_forty():
    one = REFERENCES[0]
    template = enroll([one], "global")
    assert template.describe(one).shape == (40,)
    assert template.score(one) == 0
    assert template.score(replace(one, x=one.x * 2, y=one.y * 2)) == 1  # The size alone.


def test_mistakes_are_named():
    with pytest.raises(SigcapError, match="at least one reference"):
        enroll([])
    with pytest.raises(SigcapError, match="local, global, tuned"):
        enroll(REFERENCES, "best")
