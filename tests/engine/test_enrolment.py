from dataclasses import replace

import numpy as np
import pytest

import sigcap
from sigcap.analysis.tuning.trials import cut, joined, position_only
from sigcap.engine.enrolment import NO_SIGNATURE, EnrolmentOutcome, decide, judge_enrolment
from sigcap.engine.strength import WEAK_BELOW, Traits, shipped_scale, strength
from sigcap.engine.verifiers.dynamics import Detail
from sigcap.findings import Finding, Severity
from sigcap.synthetic import SyntheticSigner

SIGNER = SyntheticSigner(14, duration=2.6)
STEADY = SIGNER.sign(5)


@pytest.mark.parametrize(
    ("takes", "outcome"),
    [
        (STEADY, EnrolmentOutcome.ACCEPT),
        (SyntheticSigner(24, duration=0.9, unsteadiness=2).sign(5), EnrolmentOutcome.FLAG),
        (SyntheticSigner(24, duration=1.1, unsteadiness=5).sign(5), EnrolmentOutcome.REJECT),
        (
            [SyntheticSigner(seed, duration=4).sign(1)[0] for seed in range(5)],
            EnrolmentOutcome.REJECT,
        ),
    ],
    ids=["steady", "short", "unsteady", "five people"],
)
def test_verdicts(takes, outcome):
    result = judge_enrolment(takes)
    assert result.verdict.outcome is outcome
    assert result.worth_replacing == (outcome is EnrolmentOutcome.REJECT)
    checked = sigcap.check_enrolment(iter(takes))
    assert (checked.verdict, checked.reason) == (outcome.value, result.verdict.reason)
    assert checked.strength == result.strength == strength(takes)


def test_a_stranger_among_the_five_is_the_odd_one_and_bars_acceptance():
    result = judge_enrolment(
        [*STEADY[:2], SyntheticSigner(2, duration=2.6).sign(1)[0], *STEADY[3:]]
    )
    assert result.odd_one == 2
    assert result.worth_replacing
    assert result.verdict.outcome is EnrolmentOutcome.FLAG
    assert result.verdict.reason.startswith("Number 3 ")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"copy_margin": 0.1, "agreement": 0.3}, "differ from each other"),
        ({"copy_margin": -0.1}, "little quick detail"),
        ({"copy_margin": 0.27, "stroke_time": -2.3}, "brief strokes"),
        ({"copy_margin": 0.3, "contact_s": 1}, "little to compare"),
    ],
)
def test_a_flag_names_the_trait_that_is_lacking(changes, words):
    sound = Traits(Detail.TILT, copy_margin=0.4, agreement=0.42, stroke_time=-0.7, contact_s=2)
    verdict = decide(sound._replace(**changes), [], shipped_scale())
    assert (verdict.outcome, words in verdict.reason) == ("flag", True)


def test_a_rejection_names_one_cause():
    unsteady = SyntheticSigner(24, duration=1.1, unsteadiness=5).sign(5)
    verdict = judge_enrolment(
        unsteady, earlier_findings=[[], [Finding("spikes", "", Severity.QUERY)]]
    ).verdict
    assert verdict.outcome is EnrolmentOutcome.REJECT
    assert verdict.reason == "The five signatures do not agree with each other."


def test_what_capture_found_counts_too():
    spikes = Finding("spikes", "", Severity.QUERY)
    result = judge_enrolment(STEADY, earlier_findings=[[], [], [], [spikes], []])
    assert (result.odd_one, result.findings[3]) == (3, [spikes])
    assert result.verdict.outcome is EnrolmentOutcome.FLAG


def test_a_fragment_leaves_too_few_to_judge_and_is_the_one_to_replace():
    result = judge_enrolment([STEADY[0], cut(STEADY[1], 0.3), *STEADY[2:]])
    assert (result.verdict.outcome, result.odd_one, result.strength) == ("reject", 1, None)
    assert result.verdict.reason.startswith("Number 2 is a fragment")
    assert judge_enrolment([]).verdict is NO_SIGNATURE


def test_forgeries_add_relative_entropy_and_leave_the_verdict():
    before, after = (
        judge_enrolment(STEADY),
        judge_enrolment(STEADY, SyntheticSigner(3).forge(SIGNER, 0.9, 5)),
    )
    assert before.profile.relative_entropy is None
    assert after.profile.relative_entropy > 0
    assert after.verdict == before.verdict


@pytest.mark.parametrize("centre", [0.2, 0.5])
def test_the_colour_falls_where_the_takes_differ(centre):
    def bump(signature):
        return np.exp(-(((signature.t / signature.duration - centre) / 0.07) ** 2))

    takes = [
        replace(each, y=each.y + lift * each.radius * bump(each))
        for each, lift in zip(STEADY, (-0.6, -0.3, 0, 0.3, 0.6), strict=True)
    ]
    result = judge_enrolment(takes)
    wavering = bump(takes[result.typical]) > 0.6
    assert result.heat[wavering].mean() > 2 * result.heat[~wavering].mean()


@pytest.mark.parametrize(
    ("take", "reason"),
    [
        (SyntheticSigner(2, duration=2.6).sign(1)[0], "Number 5 may be someone else's."),
        (cut(STEADY[4], 0.6), "Number 5 may be incomplete."),
        (joined(STEADY[4], STEADY[4]), "Number 5 may hold more than one signature."),
    ],
    ids=["stranger", "cut", "doubled"],
)
def test_a_wrong_take_is_the_one_cause(take, reason):
    checked = sigcap.check_enrolment([*STEADY[:4], take])
    assert (checked.verdict, checked.reason) == ("flag", reason)


def test_takes_keep_their_numbers_when_one_is_passed_over():
    takes = [STEADY[0], *STEADY[:4], SyntheticSigner(2, duration=2.6).sign(1)[0]]
    assert sigcap.check_enrolment(takes).reason.startswith("Number 6 ")


def test_copies_are_rejected_with_no_strength():
    checked = sigcap.check_enrolment([STEADY[0]] * 5)
    assert (checked.verdict, checked.strength) == ("reject", 0)
    assert checked.reason == "Number 2 is an exact copy of another."


@pytest.mark.parametrize("takes", [None, STEADY[0], [], STEADY[:4], "takes", [*STEADY[:4], None]])
def test_bad_input_is_refused(takes):
    with pytest.raises(sigcap.SigcapError):
        sigcap.check_enrolment(takes)


@pytest.mark.parametrize("database", ["svc", "nfi"])
@pytest.mark.parametrize("device", [replace, position_only], ids=["pressure", "no pressure"])
def test_few_real_writers_are_flagged_and_hardly_any_rejected(database, device, request):
    checks = [
        sigcap.check_enrolment(map(device, writer.genuine[:5]))
        for writer in request.getfixturevalue(database).values()
    ]
    verdicts = [check.verdict for check in checks]
    assert verdicts.count("flag") <= 0.2 * len(checks)
    assert verdicts.count("reject") <= 0.02 * len(checks)
    assert all(check.strength >= WEAK_BELOW for check in checks if check.verdict == "accept")
