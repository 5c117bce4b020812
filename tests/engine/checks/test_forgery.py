from dataclasses import replace

import numpy as np
import pytest

import sigcap
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks import check_forgery
from sigcap.engine.checks.forgery import _breaks_message
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.signature import Signature
from sigcap.synthetic import SyntheticSigner
from tests.engine.checks.takes import DOT, LINE, codes, slowed
from tools.ending_trials import Writing

TARGET, FORGER, EARLIER = (SyntheticSigner(seed, duration=2.5) for seed in (14, 2, 17))
(GOOD,) = FORGER.forge(TARGET, 0.8, 1)


def found(forgery):
    return check_forgery(forgery, TARGET.sign(25), FORGER.sign(5), [EARLIER.sign(5)])


def test_a_fluent_forgery_raises_nothing_whatever_its_size():
    assert found(GOOD) == found(replace(GOOD, x=GOOD.x * 50, y=GOOD.y * 30, in_mm=False)) == []


def test_pressure_that_drops_out_for_one_sample_is_no_break():
    pressure = GOOD.pressure.copy()
    pressure[np.flatnonzero(GOOD.contact)[10::20]] = 0
    assert found(Signature.from_points(GOOD.t, GOOD.x, GOOD.y, pressure)) == []


def test_mistaken_signatures_are_put_to_the_operator():
    (own,), (wrong,) = found(FORGER.sign(1, start=7)[0]), found(FORGER.forge(EARLIER, 0.6, 1)[0])
    assert (own.code, own.redo) == ("own_signature", True)
    assert (wrong.code, wrong.redo) == ("wrong_target", True)


def test_a_forgery_like_nobody_is_labelled_and_kept():
    finding, *_ = found(replace(GOOD, x=GOOD.y, y=GOOD.x))
    assert (finding.code, finding.redo) == ("unlike_target", False)


def test_a_forgery_thirty_times_too_slow_is_still_of_the_right_target():
    findings = found(slowed(GOOD, 30))
    assert "forgery_slow" in codes(findings)
    assert not {"wrong_target", "own_signature", "unlike_target"} & set(codes(findings))


def test_lifts_and_halts_are_both_breaks():
    lifted = replace(GOOD, contact=GOOD.contact & (np.arange(len(GOOD)) % 40 < 37))
    held = np.repeat(np.arange(len(GOOD)), np.where(np.arange(len(GOOD)) % 40 == 20, 25, 1))
    halted = Signature(GOOD.x[held], GOOD.y[held], GOOD.contact[held], GOOD.bridged[held])
    assert codes(found(lifted)) == ["forgery_breaks"]
    assert "forgery_breaks" in codes(found(halted))


@pytest.mark.parametrize(
    ("breaks", "target_breaks", "words"),
    [
        (2, [0, 0, 0], "twice; in the original it never does:"),
        (3, [0, 0, 1], "3 times; in the original it seldom does:"),
        (4, [1, 1, 2], "4 times; in the original it usually does so once:"),
    ],
)
def test_breaks_are_compared_with_the_original_in_words(breaks, target_breaks, words):
    assert words in _breaks_message(breaks, target_breaks)


def test_the_pace_of_a_real_forger_gets_no_note():
    assert found(slowed(GOOD, 4)) == []


@pytest.mark.parametrize("pace", [1, 5])
def test_a_beginning_an_end_or_one_stroke_is_a_fragment(pace):
    take = Writing.of(GOOD).slowed(pace, pace)
    ink = np.concatenate(take.strokes)
    for points in ink[: len(ink) // 2], ink[len(ink) // 2 :], ink[60:110]:
        (finding,) = found(Writing((points,), ()).signature)
        assert (finding.code, finding.redo) == ("fragment", True)
    assert codes(found(LINE)) == ["fragment"]


def test_two_attempts_in_one_take_are_queried():
    (finding,) = found(Writing.of(GOOD).then(Writing.of(GOOD)).signature)
    assert (finding.code, finding.redo) == ("doubled", True)


def test_a_forgery_gets_the_technical_checks_and_is_no_stranger():
    slow, target = slowed(GOOD, 4), TARGET.sign(5)
    assert codes(sigcap.check(slow, target)) != []
    assert sigcap.check(slow, target, imitating=True) == sigcap.check(slow, imitating=True) == []
    assert codes(sigcap.check(DOT, target, imitating=True)) == ["dot"]


@pytest.mark.parametrize("name", ["NFI-01601077", "NFI-05902077"])
def test_the_pieces_of_a_real_forgery_are_queried(nfi, nfi_folder, name):
    take = Writing.of(sigcap.read(nfi_folder / "forgeries" / f"{name}.hwr"))
    pieces = take.pieces(2.0)
    assert len(pieces) > 1
    for piece in pieces:
        findings = sigcap.check(piece.signature, nfi["077"].genuine, imitating=True)
        assert "fragment" in codes(findings) or why_unusable(piece.signature) is Flaw.DOT
        assert any(finding.redo for finding in findings)


def test_few_whole_real_forgeries_get_any_finding(nfi):
    findings = [
        check_forgery(forgery, target)
        for writer in nfi.values()
        for target in [list(map(CachedSignature.of, writer.genuine[:5]))]
        for forgery in writer.forgeries
    ]
    assert np.mean([any(finding.redo for finding in each) for each in findings]) < 0.04
    assert np.mean(list(map(bool, findings))) < 0.16


def test_nothing_is_said_of_a_dot_or_without_a_target():
    assert found(DOT) == check_forgery(GOOD, []) == []
