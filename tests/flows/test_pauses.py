from dataclasses import replace

import pytest

from sigcap.capture.derive import derive
from sigcap.errors import SigcapError
from sigcap.flows.pauses import judge_pause, try_join
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.flows.runner import run_now

*REFERENCES, TAKE, NEXT = SyntheticSigner(1, duration=2).sign(7)
WHOLE = as_recording(TAKE)
LIFT, LANDING = TAKE.strokes[0].stop + 1, TAKE.strokes[1].start
FIRST = derive(replace(WHOLE, samples=WHOLE.samples[:LIFT]))
REST = replace(WHOLE, samples=WHOLE.samples[LANDING:])


def later(recording, seconds):
    samples = recording.samples.copy()
    samples["stamp_ms"] += seconds * 1000
    samples["arrival_ns"] += seconds * 10**9
    return derive(replace(recording, samples=samples))


def crash(job, then, failed):
    failed(SigcapError("The background process stopped."))


def no_job(*_):
    pytest.fail("No job was needed.")


def joined(run, first, second, references=REFERENCES):
    answers = []
    try_join(run, first, second, references, answers.append)
    (answer,) = answers
    return answer


def test_a_pause_is_judged_or_else_gets_the_default():
    limits = []
    judge_pause(run_now, TAKE, REFERENCES, False, 2.5, limits.append)
    judge_pause(run_now, TAKE, [], False, 2.5, limits.append)
    judge_pause(crash, TAKE, REFERENCES, False, 2.5, limits.append)
    assert limits == [0.7, 2.5, 2.5]


def test_pieces_are_joined_with_their_true_pause():
    whole = joined(run_now, FIRST, later(REST, 5))
    assert whole.signature.duration == pytest.approx(TAKE.duration + 5, abs=0.03)


def test_whole_takes_stay_apart_and_so_do_pieces_if_the_job_fails():
    assert joined(run_now, derive(WHOLE), later(as_recording(NEXT), 5)) is None
    assert joined(crash, FIRST, later(REST, 5)) is None


def test_what_cannot_be_one_take_needs_no_job():
    other_pen = replace(REST, device=replace(REST.device, name="Other"))
    assert joined(no_job, FIRST, later(other_pen, 5)) is None
    assert joined(no_job, FIRST, later(REST, 100)) is None
    assert joined(no_job, later(REST, 5), FIRST) is None
    assert joined(no_job, FIRST, later(REST, 5), references=[]) is None
