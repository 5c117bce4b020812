from dataclasses import replace

import numpy as np
import pytest

import sigcap
from sigcap.analysis.tuning.trials import cut, ending, joined, split_at_longest_pause
from sigcap.analysis.tuning.visits import replay
from sigcap.engine.checks import check_drift, check_each_other, check_identity, check_steadiness
from sigcap.engine.checks.identity import choose_references
from sigcap.engine.checks.outline import least_distance, outline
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


MISTAKES = [
    ("not_this_signer", THEIRS[0]),
    ("not_this_signer", cut(THEIRS[0], 0.5)),
    ("not_this_signer", slowed(THEIRS[0], 5)),
    ("cut_short", cut(OWN[9], 0.6)),
    ("cut_short", ending(OWN[9], 0.5)),
    ("doubled", joined(OWN[8], OWN[9])),
]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(("code", "mistake"), MISTAKES)
def test_the_odd_one_of_three_is_named_wherever_it_comes(code, mistake, place):
    takes = [*OWN[:place], mistake, *OWN[place:2]]
    assert list(map(codes, check_each_other(takes))) == [
        [code] if index == place else [] for index in range(3)
    ]


@pytest.mark.parametrize("good", [1, 2, 4])
@pytest.mark.parametrize("mistake", [mistake for _, mistake in MISTAKES])
def test_a_wrong_reference_casts_no_doubt_on_a_good_take(mistake, good):
    assert check_identity(OWN[5], [mistake, *OWN[:good]]) == []


def test_a_stranger_among_the_references_does_not_vouch_for_their_next_take():
    assert codes(check_identity(THEIRS[1], [*OWN[:2], THEIRS[0]])) == ["not_this_signer"]


@pytest.mark.parametrize(
    "takes",
    [
        [OWN[0], THEIRS[0]],
        [*OWN[:2], *THEIRS[:2]],
        [cut(OWN[0], 0.5), ending(OWN[0], 0.5), OWN[1]],
    ],
)
def test_nothing_is_said_while_nobody_can_tell_which_take_is_wrong(takes):
    assert check_each_other(takes) == [[]] * len(takes)
    assert check_identity(OWN[5], takes) == []


def test_the_fourth_take_shows_up_the_pieces_of_the_first():
    takes = [cut(OWN[0], 0.5), ending(OWN[0], 0.5), *OWN[1:4]]
    assert list(map(codes, replay(takes))) == [["cut_short"], ["cut_short"], [], [], []]


def test_a_stranger_is_not_blamed_on_the_signers_steadiness_or_set():
    takes = [OWN[0], THEIRS[0], OWN[1], THEIRS[1], OWN[2]]
    assert check_steadiness(takes) == check_drift(takes, OWN[5:10]) == []
    assert check_drift(OWN[5:10], takes) == []


@pytest.mark.parametrize("place", range(3))
def test_a_real_stranger_is_caught_at_the_third_take(nfi, place):
    own, stranger = nfi["016"].genuine, nfi["093"].genuine[0]
    takes = [*own[:place], stranger, *own[place:4]]
    expected = [["not_this_signer"] if index == place else [] for index in range(5)]
    assert list(map(codes, replay(takes[:3]))) == expected[:3]
    assert list(map(codes, replay(takes))) == expected
    assert "not_this_signer" in codes(sigcap.check(stranger, own[:2]))


def test_the_pieces_of_a_real_take_are_accused_and_not_its_neighbours(nfi):
    own = nfi["016"].genuine
    found = replay([own[0], *split_at_longest_pause(own[1]), *own[2:4]])
    assert found[0] == found[3] == found[4] == []
    assert "cut_short" in codes(found[1] + found[2])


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
    assert "rest" in slower.message
    assert "hurry" in check_drift([slowed(each, 0.6) for each in latest], earlier)[0].message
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


@pytest.mark.filterwarnings("error")
def test_a_pen_that_never_moved_has_an_outline():
    still = replace(OWN[0], x=OWN[0].x * 0, y=OWN[0].y * 0)
    assert np.isfinite(least_distance(outline(still), [outline(OWN[1])]))
