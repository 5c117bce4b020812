from dataclasses import replace

import pytest

from sigcap import SigcapError, relative_entropy
from sigcap.engine.likeness import likeness
from sigcap.synthetic import SyntheticSigner
from tests.engine.traces import trace

SIGNER = SyntheticSigner(2, duration=2)
GENUINE = SIGNER.sign(10)


def test_the_writers_own_signatures_score_far_better_than_poor_forgeries():
    poor = SyntheticSigner(3).forge(SIGNER, 0.1, 5)
    own, forged = likeness(GENUINE, SIGNER.sign(5, start=10)), likeness(GENUINE, poor)
    assert own.relative_entropy < forged.relative_entropy
    assert own.tuned_score < forged.tuned_score
    assert own.accepted >= 0.8 > 0.2 >= forged.accepted
    assert forged.own_relative_entropy == relative_entropy(GENUINE[::2], GENUINE[1::2])


def test_one_signature_can_be_scored_and_none_cannot():
    dot = trace([0], [0])
    result = likeness(GENUINE[:1], [GENUINE[1], dot])
    assert (result.k, result.scored, result.left_out) == (1, 1, 1)
    assert result.own_relative_entropy is None
    with pytest.raises(SigcapError, match="10 genuine and 0 to score"):
        likeness(GENUINE, [dot])


@pytest.mark.parametrize(("genuine_in_mm", "factor"), [(True, 4), (False, 0.25), (False, 40)])
def test_other_units_do_not_count_against_a_set(genuine_in_mm, factor):
    own = SIGNER.sign(5, start=10)
    genuine = [replace(each, in_mm=genuine_in_mm) for each in GENUINE]
    scaled = [replace(s, x=s.x * factor, y=s.y * factor, in_mm=factor < 1) for s in own]
    same, other = likeness(GENUINE, own), likeness(genuine, scaled)
    assert (same.rescaled, other.rescaled) == (0, 5)
    assert other.relative_entropy == pytest.approx(same.relative_entropy, abs=0.3)


def test_a_wrong_size_in_millimetres_does_count():
    large = [replace(each, x=each.x * 4, y=each.y * 4) for each in GENUINE]
    assert likeness(GENUINE, large).relative_entropy > 10
