from dataclasses import replace

import numpy as np
import pytest

import sigcap
from sigcap.analysis.tuning.trials import cut, joined
from sigcap.engine.checks import check_drift, check_each_other, check_steadiness
from sigcap.engine.checks.identity import choose_references
from sigcap.findings import Severity
from sigcap.synthetic import SyntheticSigner
from tests.engine.checks.takes import DOT, codes, slowed

SIGNER, STRANGER = SyntheticSigner(14, duration=2.6), SyntheticSigner(24, duration=2.6)
OWN, THEIRS = SIGNER.sign(26), STRANGER.sign(5)


@pytest.mark.parametrize("count", [1, 2, 5, 25])
def test_each_mistake_is_named_with_any_number_of_references(count):
    references, take = OWN[:count], OWN[25]
    assert sigcap.check(take, references) == []
    mistakes = {
        "not_this_signer": THEIRS[0],
        "cut_short": cut(take, 0.6),
        "doubled": joined(take, take),
    }
    for code, mistake in mistakes.items():
        (finding,) = sigcap.check(mistake, references)
        assert (finding.code, finding.severity) == (code, Severity.QUERY)


@pytest.mark.parametrize("share", [0.25, 0.4, 0.7])
def test_other_cuts_are_caught_too(share):
    assert codes(sigcap.check(cut(OWN[5], share), OWN[:5])) == ["cut_short"]


def test_a_false_start_counts_as_more_than_one_signature():
    assert codes(sigcap.check(joined(cut(OWN[5], 0.5), OWN[6]), OWN[:5])) == ["doubled"]


@pytest.mark.parametrize("factor", [0.7, 1.5])
def test_hurrying_and_dawdling_are_not_mistakes(factor):
    assert not any(each.redo for each in sigcap.check(slowed(OWN[5], factor), OWN[:5]))


def test_a_slowly_drawn_copy_is_not_the_signer():
    assert codes(sigcap.check(slowed(OWN[5], 4), OWN[:5])) == ["not_this_signer"]


def test_a_take_from_another_device_passes_against_older_references():
    t, x, y, pressure, *_ = SIGNER.gesture(30).points(60)
    take = sigcap.Signature.from_points(t, 40 * x, 36 * y, contact=pressure > 0)
    assert sigcap.check(take, OWN[:5]) == []


def test_unusable_references_are_passed_over():
    assert sigcap.check(THEIRS[0], [DOT]) == []
    assert codes(sigcap.check(THEIRS[0], iter([DOT, *OWN[:3], OWN[0]]))) == ["not_this_signer"]


def test_a_copy_of_a_reference_is_labelled():
    (finding,) = sigcap.check(OWN[2], OWN[:5])
    assert (finding.code, finding.redo) == ("copy", False)


def test_five_references_stand_for_all_the_sessions():
    assert choose_references(OWN[:25]) == OWN[0:25:6]


@pytest.mark.parametrize("strangers", [(), (0,), (4,), (1, 3)])
def test_the_first_five_expose_the_minority(strangers):
    takes = [THEIRS[i] if i in strangers else OWN[i] for i in range(5)]
    expected = [["not_this_signer"] if i in strangers else [] for i in range(5)]
    assert list(map(codes, check_each_other(takes))) == expected


def test_the_first_five_expose_a_fragment_and_a_double():
    takes = [cut(OWN[0], 0.3), *OWN[1:4], joined(OWN[4], OWN[5])]
    assert list(map(codes, check_each_other(takes))) == [["cut_short"], [], [], [], ["doubled"]]


@pytest.mark.parametrize("takes", [[], [DOT], OWN[:1], [DOT, DOT]])
def test_too_few_takes_to_compare_raise_nothing(takes):
    assert check_each_other(takes) == [[]] * len(takes)
    assert check_drift(takes, OWN[:5]) == check_drift(OWN[5:10], takes) == []
    assert check_steadiness(takes) == []


def test_drift_says_what_changed():
    latest, earlier = OWN[10:15], OWN[:10]
    assert check_drift(latest, earlier) == []
    (slower,) = check_drift([slowed(each, 1.6) for each in latest], earlier)
    assert (slower.code, slower.redo) == ("drift", False)
    assert "slower" in slower.message
    small = [replace(each, x=each.x / 2, y=each.y / 2) for each in latest]
    assert "smaller" in check_drift(small, earlier)[0].message
    assert check_drift([replace(each, in_mm=False) for each in small], earlier) == []
    assert "differently" in check_drift(THEIRS, earlier)[0].message


def test_an_unsteady_signer_is_labelled_and_a_short_steady_one_is_not():
    def labelled(**traits):
        return np.mean(
            [bool(check_steadiness(SyntheticSigner(seed, **traits).sign(5))) for seed in range(10)]
        )

    assert labelled(duration=1, unsteadiness=1) <= 0.1
    assert labelled(duration=2, unsteadiness=4) >= 0.9
