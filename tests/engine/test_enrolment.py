from dataclasses import replace

import numpy as np
import pytest

from sigcap.analysis.tuning.trials import cut
from sigcap.engine.enrolment import NO_SIGNATURE, EnrolmentOutcome, judge_enrolment
from sigcap.findings import Finding, Severity
from sigcap.synthetic import SyntheticSigner

SIGNER = SyntheticSigner(14, duration=2.6)
STEADY = SIGNER.sign(5)


@pytest.mark.parametrize(
    ("takes", "decision"),
    [
        (STEADY, EnrolmentOutcome.ACCEPT),
        (SyntheticSigner(24, duration=0.9, unsteadiness=1).sign(5), EnrolmentOutcome.FLAG),
        (SyntheticSigner(24, duration=1.1, unsteadiness=4).sign(5), EnrolmentOutcome.REJECT),
        (
            [SyntheticSigner(seed, duration=4).sign(1)[0] for seed in range(5)],
            EnrolmentOutcome.REJECT,
        ),
    ],
    ids=["steady", "short", "unsteady", "five people"],
)
def test_verdicts(takes, decision):
    result = judge_enrolment(takes)
    assert result.verdict.decision is decision
    assert result.worth_replacing == (decision is EnrolmentOutcome.REJECT)


def test_a_stranger_among_the_five_is_the_odd_one_and_bars_acceptance():
    result = judge_enrolment(
        [*STEADY[:2], SyntheticSigner(2, duration=2.6).sign(1)[0], *STEADY[3:]]
    )
    assert result.odd_one == 2
    assert result.worth_replacing
    assert result.verdict.decision is EnrolmentOutcome.FLAG
    assert result.verdict.reason.startswith("Number 3 ")


def test_a_rejection_names_the_take_in_doubt_too():
    unsteady = SyntheticSigner(24, duration=1.1, unsteadiness=4).sign(5)
    verdict = judge_enrolment(
        unsteady, earlier_findings=[[], [Finding("spikes", "", Severity.QUERY)]]
    ).verdict
    assert verdict.decision is EnrolmentOutcome.REJECT
    assert "number 2" in verdict.reason.lower()


def test_what_capture_found_counts_too():
    spikes = Finding("spikes", "", Severity.QUERY)
    result = judge_enrolment(STEADY, earlier_findings=[[], [], [], [spikes], []])
    assert (result.odd_one, result.findings[3]) == (3, [spikes])
    assert result.verdict.decision is EnrolmentOutcome.FLAG


def test_a_fragment_leaves_too_few_to_judge_and_is_the_one_to_replace():
    result = judge_enrolment([STEADY[0], cut(STEADY[1], 0.3), *STEADY[2:]])
    assert (result.verdict, result.odd_one) == (NO_SIGNATURE, 1)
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


def test_most_real_writers_are_accepted_and_hardly_any_rejected(svc):
    decisions = [judge_enrolment(writer.genuine[10:15]).verdict.decision for writer in svc.values()]
    assert decisions.count(EnrolmentOutcome.ACCEPT) >= 28
    assert decisions.count(EnrolmentOutcome.REJECT) <= 2
