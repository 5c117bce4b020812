from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sigcap
from sigcap import SigcapError, Signature
from sigcap.engine.checks.ending import LONGEST_WAIT_S, SHORTEST_WAIT_S, is_one_take
from sigcap.synthetic import SyntheticSigner
from tests.engine.checks.takes import DOT, LINE
from tools.ending_trials import Writing, ending_trials

SIGNER = SyntheticSigner(1, duration=2)
*REFERENCES, TAKE = SIGNER.sign(6)
FORGERY, NEXT = map(Writing.of, SyntheticSigner(2).forge(SIGNER, 0.7, 2))


def forger_limit(take, references=REFERENCES):
    return sigcap.pause_limit(take.signature, references, imitating=True)


def joins(first, second, references=REFERENCES):
    return is_one_take(first.signature, second.signature, first.then(second).signature, references)


def splits_and_waits(trials):
    def limit(trial, stop=None):
        so_far = trial.take.part(0, stop).signature
        return sigcap.pause_limit(so_far, trial.references, trial.imitating)

    splits = [
        any(t.take.pauses[cut - 1] >= limit(t, cut) for cut in t.take.cuts(SHORTEST_WAIT_S))
        for t in trials
    ]
    return np.mean(splits), list(map(limit, trials))


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_whole_signature_ends_soon_and_a_beginning_does_not(count):
    assert sigcap.pause_limit(TAKE, REFERENCES[:count]) < 0.8
    assert sigcap.pause_limit(Writing.of(TAKE).part(0, 1).signature, REFERENCES[:count]) > 3


def test_a_forger_gets_longer_the_slower_they_are():
    assert forger_limit(FORGERY) < forger_limit(FORGERY.slowed(4, 5)) < 4
    assert 10 < forger_limit(FORGERY.part(0, 1)) < forger_limit(FORGERY.part(0, 1).slowed(4, 5))
    assert forger_limit(FORGERY.part(0, 1).slowed(60, 1)) <= LONGEST_WAIT_S


@pytest.mark.parametrize("imitating", [False, True])
@pytest.mark.parametrize("scale", [1e-3, 400])
def test_size_units_pressure_and_hover_play_no_part(imitating, scale):
    (take,) = SyntheticSigner(2).forge(SIGNER, 0.3, 1)
    bare = Writing.of(take).scaled(scale, scale).signature
    expected = sigcap.pause_limit(take, REFERENCES, imitating)
    assert sigcap.pause_limit(bare, iter(REFERENCES), imitating) == pytest.approx(
        expected, abs=0.02
    )


def test_one_reference_with_a_long_pause_does_not_hold_up_the_signer():
    interrupted = Writing.of(REFERENCES[0]).slowed(1, 100).signature
    assert sigcap.pause_limit(TAKE, [interrupted, *REFERENCES[1:]]) == SHORTEST_WAIT_S


@pytest.mark.parametrize("references", [[], [DOT, LINE]])
def test_the_default_holds_with_nothing_to_judge_by(references):
    assert sigcap.pause_limit(TAKE, references) == 2
    assert sigcap.pause_limit(TAKE, references, True, default=3.5) == 3.5
    slow = FORGERY.slowed(1, 20)
    assert forger_limit(slow, references) > 2 * max(slow.pauses) > 2


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 2, st.booleans()), max_size=30), st.booleans())
def test_any_scrap_of_ink_gets_a_limit(points, imitating):
    x, y, contact = np.array([(1, 1, True), *points]).T
    scrap = Signature(x / 10, y / 10, contact, np.zeros(len(x)))
    assert SHORTEST_WAIT_S <= sigcap.pause_limit(scrap, REFERENCES, imitating) <= LONGEST_WAIT_S


@pytest.mark.parametrize("function", [sigcap.pause_limit, sigcap.check])
@pytest.mark.parametrize(
    ("take", "references"),
    [
        (None, []),
        (TAKE, None),
        (TAKE, TAKE),
        (TAKE, ["take.svc"]),
        (replace(TAKE, x=TAKE.x * np.nan), []),
        (TAKE, [replace(TAKE, contact=TAKE.contact & False)]),
    ],
)
def test_what_is_no_signature_is_refused(function, take, references):
    with pytest.raises(SigcapError, match=r"[Ss]ignature"):
        function(take, references)


@pytest.mark.parametrize("default", [0, -1, np.nan, np.inf, "2", None])
def test_a_default_that_is_no_wait_is_refused(default):
    with pytest.raises(SigcapError, match=r"(positive|finite) number"):
        sigcap.pause_limit(TAKE, default=default)


def test_pieces_are_joined_one_after_another():
    assert [
        joins(*pair) for pair in ((FORGERY.part(0, n), FORGERY.part(n, n + 1)) for n in (1, 2))
    ] == [True, True]
    assert not joins(FORGERY.part(0, 1), FORGERY.part(1), references=[DOT])


def test_separate_takes_are_not_joined():
    assert not joins(FORGERY, NEXT)
    assert not joins(FORGERY.part(0, 1), NEXT)
    assert not joins(FORGERY, NEXT.part(0, 1))
    assert not joins(FORGERY, Writing.of(SyntheticSigner(2).sign(1)[0]))


@pytest.fixture(scope="module", params=["svc", "nfi"])
def trials(request):
    return list(ending_trials(request.getfixturevalue(request.param), [1, 2, 5]))


def test_real_signers_are_not_split_and_do_not_wait(trials):
    split, waits = splits_and_waits([trial for trial in trials if not trial.imitating])
    assert split <= 0.003
    assert np.median(waits) <= 0.72


def test_real_forgers_are_not_split_even_if_far_slower(trials):
    forgeries = [trial for trial in trials if trial.imitating]
    split, waits = splits_and_waits(forgeries)
    assert split <= 0.01
    assert np.mean(waits) < 4
    slower = [replace(trial, take=trial.take.slowed(2, 3)) for trial in forgeries]
    assert splits_and_waits(slower)[0] <= 0.01


def test_real_splits_are_joined_and_real_takes_are_not(trials):
    random = np.random.default_rng(0)
    right = [joins(*pair, t.references) for t in trials for pair in t.real_splits(2.0)]
    wrong = [
        joins(*pair, t.references)
        for t in trials[::20]
        for pair in t.separate_takes(random).values()
    ]
    assert np.mean(right) > 0.8
    assert np.mean(wrong) < 0.015


def test_a_slip_of_the_pen_is_not_joined_to_a_real_signature(trials):
    random = np.random.default_rng(0)
    genuine = [trial for trial in trials if not trial.imitating][::10]
    slipped = [(trial.take, trial.take.slip(random), trial.references) for trial in genuine]
    assert np.mean([joins(take, slip, references) for take, slip, references in slipped]) < 0.05
    assert np.mean([joins(slip, take, references) for take, slip, references in slipped]) < 0.05
