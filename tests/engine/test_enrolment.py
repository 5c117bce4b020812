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
    appraisal = judge_enrolment(takes)
    assert appraisal.verdict.decision is decision
    assert appraisal.worth_replacing == (decision is EnrolmentOutcome.REJECT)


def test_a_stranger_among_the_five_is_the_odd_one_and_bars_acceptance():
    appraisal = judge_enrolment(
        [*STEADY[:2], SyntheticSigner(2, duration=2.6).sign(1)[0], *STEADY[3:]]
    )
    assert appraisal.odd_one == 2
    assert appraisal.worth_replacing
    assert appraisal.verdict.decision is EnrolmentOutcome.FLAG
    assert appraisal.verdict.reason.startswith("Number 3 ")


def test_a_rejection_names_the_take_in_doubt_too():
    unsteady = SyntheticSigner(24, duration=1.1, unsteadiness=4).sign(5)
    verdict = judge_enrolment(unsteady, known=[[], [Finding("spikes", "", Severity.QUERY)]]).verdict
    assert verdict.decision is EnrolmentOutcome.REJECT
    assert "number 2" in verdict.reason.lower()


def test_what_capture_found_counts_too():
    spikes = Finding("spikes", "", Severity.QUERY)
    appraisal = judge_enrolment(STEADY, known=[[], [], [], [spikes], []])
    assert (appraisal.odd_one, appraisal.findings[3]) == (3, [spikes])
    assert appraisal.verdict.decision is EnrolmentOutcome.FLAG


def test_a_fragment_leaves_too_few_to_judge_and_is_the_one_to_replace():
    appraisal = judge_enrolment([STEADY[0], cut(STEADY[1], 0.3), *STEADY[2:]])
    assert (appraisal.verdict, appraisal.odd_one) == (NO_SIGNATURE, 1)
    assert judge_enrolment([]).verdict is NO_SIGNATURE


def test_forgeries_complete_the_animal_and_leave_the_verdict():
    before, after = (
        judge_enrolment(STEADY),
        judge_enrolment(STEADY, SyntheticSigner(3).forge(SIGNER, 0.9, 5)),
    )
    assert before.profile.relative_entropy is None
    assert after.profile.relative_entropy > 0
    assert after.verdict == before.verdict


@pytest.mark.parametrize("centre", [0.2, 0.5])
def test_the_colour_falls_where_the_hand_wavers(centre):
    def bump(signature):
        return np.exp(-(((signature.t / signature.duration - centre) / 0.07) ** 2))

    takes = [
        replace(each, y=each.y + lift * each.radius * bump(each))
        for each, lift in zip(STEADY, (-0.6, -0.3, 0, 0.3, 0.6), strict=True)
    ]
    appraisal = judge_enrolment(takes)
    wavering = bump(takes[appraisal.typical]) > 0.6
    assert appraisal.heat[wavering].mean() > 2 * appraisal.heat[~wavering].mean()


def test_most_real_writers_are_accepted_and_hardly_any_rejected(svc):
    decisions = [judge_enrolment(writer.genuine[10:15]).verdict.decision for writer in svc.values()]
    assert decisions.count(EnrolmentOutcome.ACCEPT) >= 28
    assert decisions.count(EnrolmentOutcome.REJECT) <= 2
