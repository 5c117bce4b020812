"""A visit goes on although a take that it once used can no longer be read."""

import pytest

from sigcap.errors import SigcapError
from sigcap.flows.visit import Visit
from sigcap.flows.visit_state import Phase
from sigcap.study.importing import import_study
from sigcap.study.records import OperatorAnswer
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.flows.runner import run_now
from tests.study.collecting import ALL, capture, collect, new_study, tamper, visit

SIGNATURES = SyntheticSigner(1, duration=1).sign(8)


def half_done(study):
    """A signer who has signed a set and forged one, and the take that they were shown."""
    collect(study, 3)
    code = study.signers.enrol(ALL).code
    return code, visit(study, code, takes=4)[-1].circumstances.shown


def write(flow, signature):
    while flow.queries:
        flow.answer(OperatorAnswer.OVERRULED)
    for _ in range(2):  # Past the pause between sets, and past practice.
        if flow.phase is not Phase.SIGNING:
            flow.proceed()
    flow.pen_started()
    flow.pen_finished(capture(signature))


def resumed(study, code):
    flow = Visit(study, code, run_now, lambda is_new_query: None)
    flow.start()
    return flow


def assert_can_be_finished(study, code):
    flow = resumed(study, code)
    for signature in SIGNATURES:
        if study.schedule.advance(code):
            write(flow, signature)
    forgeries = [take for take in flow.takes if take.counts and take.target]
    assert (len(forgeries), study.schedule.advance(code)) == (4, None)
    assert all(flow.compared_with(take) for take in forgeries)


def test_after_an_import_that_left_the_shown_take_behind(tmp_path):
    with new_study(tmp_path, "a") as first, new_study(tmp_path, "b", station="B") as second:
        code, shown = half_done(first)
        first.takes.exclude(shown, "smudged")
        collect(second, 3)
        import_study(second, first)
        assert_can_be_finished(second, code)


def test_after_the_shown_take_is_damaged(tmp_path):
    with new_study(tmp_path) as study:
        code, shown = half_done(study)
    tamper(study.path, f"UPDATE signatures SET data = x'00' WHERE take = '{shown}'")
    with Study.open(study.path) as study:
        assert_can_be_finished(study, code)


def test_a_check_that_cannot_start_does_not_hold_the_step_back(tmp_path, monkeypatch):
    def refuse(*_):
        raise SigcapError("No check today.")

    with new_study(tmp_path) as study:
        flow = resumed(study, study.signers.enrol(ALL).code)
        monkeypatch.setattr(flow.live, "assess_signer", refuse)
        with pytest.raises(SigcapError, match="No check"):
            write(flow, SIGNATURES[0])
        assert flow.step == study.schedule.advance(flow.code)
        assert flow.step.number == 2
