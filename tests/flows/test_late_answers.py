"""A job's answer arrives after its input has changed. The outcome is as if it had come at once.

The open study and the review have such tests in their own files. The tablet check runs no job.
"""

import pytest

from sigcap.corpus import ForgeryKind
from sigcap.flows.enrolment import Enrolment
from sigcap.flows.enrolment_folder import read_enrolment
from sigcap.flows.training.practice import Practice
from sigcap.flows.training.targets import training_targets
from sigcap.flows.verification import Verification
from sigcap.flows.visit import Visit
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft
from sigcap.synthetic import SyntheticSigner
from tests.engine.checks.takes import captured
from tests.flows.pieces import HeldRunner, in_pieces
from tests.flows.runner import run_now
from tests.study.collecting import ALL, new_study

SIGNER = SyntheticSigner(14, duration=2.6)
OWN = [captured(each) for each in SIGNER.sign(8)]
STRANGER = captured(SyntheticSigner(2, duration=2.6).sign(1)[0])
FORGED = [captured(each) for each in SyntheticSigner(3).forge(SIGNER, 0.8, 5)]
PIECES = in_pieces(OWN[7].signature, 0.5)
CATCH_UP = "catch_up"


def outcomes(begin, write, outcome, script):
    """Follow a script with prompt answers, and with answers held back until CATCH_UP or the end.

    A step is a capture to write, the name of an action, or a function of the flow.
    """
    held = HeldRunner()
    for run in (run_now, held):
        flow = begin(run)
        for step in script:
            if step is CATCH_UP:
                held.finish()
            elif isinstance(step, str):
                getattr(flow, step)()
            elif callable(step):
                step(flow)
            else:
                write(flow, step)
        assert run is run_now or held.waiting
        held.finish()
        yield outcome(flow)


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=Protocol.load("mcyt").adjusted(genuine_per_set=10)) as made:
        yield made


@pytest.mark.parametrize(
    "script",
    [
        pytest.param([STRANGER, "redo", OWN[5]], id="a stranger is redone"),
        pytest.param([STRANGER, "redo", "undo"], id="and counted again"),
        pytest.param([*PIECES, "redo"], id="a split take is redone"),
        pytest.param([*PIECES, "redo", OWN[5]], id="and written again"),
        pytest.param([*PIECES, "redo", "undo"], id="and that is undone"),
        pytest.param([*PIECES, "skip"], id="the next take is skipped"),
        pytest.param([*PIECES, "end"], id="the visit ends"),
        pytest.param([OWN[5], "end"], id="the visit ends with nothing to join"),
    ],
)
def test_a_visit(study, script):
    def begin(run):
        return Visit(study, study.signers.enrol(ALL).code, run, lambda _: None)

    def write(visit, capture):
        visit.pen_started()
        visit.pen_finished(capture)

    def outcome(visit):
        counted = [len(visit.live.signature(take.id)) for take in visit.takes if take.counts]
        queries = [query.code for _, query in visit.queries]
        return counted, queries, visit.live.profiles[visit.code], visit.exit_state

    prompt, late = outcomes(begin, write, outcome, [*OWN[:5], CATCH_UP, *script])
    assert late == prompt


@pytest.mark.parametrize(
    "script",
    [
        pytest.param([*OWN[:4], *PIECES], id="the fifth take grows"),
        pytest.param([*OWN[:2], CATCH_UP, *PIECES, "redo", *OWN[2:5]], id="a split take is redone"),
        pytest.param([*OWN[:3], STRANGER, "redo", *OWN[3:5]], id="a stranger is redone"),
        pytest.param([*OWN[:5], CATCH_UP, "forge", *FORGED[:2], "decline"], id="forging stops"),
        pytest.param(
            [*OWN[:5], CATCH_UP, "forge", FORGED[0], "redo", *FORGED], id="a forgery is redone"
        ),
    ],
)
def test_an_enrolment(script):
    def outcome(flow):
        takes = sorted(len(take.signature) for take in (*flow.takes, *flow.forgeries))
        return flow.phase, takes, flow.record.result.verdict, flow.record.result.profile.animals

    prompt, late = outcomes(
        lambda run: Enrolment(run, lambda: None), Enrolment.add, outcome, script
    )
    assert late == prompt


def test_a_verification_whose_probe_grows(tmp_path):
    enrolment, writing = Enrolment(run_now, lambda: None), []
    for capture in OWN[:5]:
        enrolment.add(capture)
    saved = read_enrolment(enrolment.record.save_under(tmp_path))

    def begin(run):
        writing.append(True)
        return Verification(saved, run, lambda: None, is_writing=lambda: bool(writing))

    script = [PIECES[0], lambda _: writing.clear(), PIECES[1]]
    prompt, late = outcomes(begin, Verification.add, lambda flow: flow.record.as_json(), script)
    assert late == prompt
    assert late["accepted"]


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(in_pieces(FORGED[0].signature, 0.5), id="an attempt grows"),
        pytest.param([FORGED[0], "start_over", FORGED[1]], id="the trainee starts over"),
        pytest.param(
            [*FORGED[:2], lambda flow: flow.set_stage(ForgeryKind.TRACED), FORGED[2]],
            id="the stage changes",
        ),
    ],
)
def test_training(study, script):
    code = study.signers.enrol(ALL).code
    for capture in OWN:
        study.takes.save(Draft(study.schedule.advance(code), capture))
    study.schedule.end_visit(code)
    (target,) = (each for each in training_targets(study) if each.code == code)

    def begin(run):
        trainee = study.signers.enrol(ALL, forge_only=True).code
        return Practice(study, trainee, target, run, lambda: None)

    prompt, late = outcomes(begin, Practice.submit, lambda flow: flow.curve, script)
    assert late == prompt != []


@pytest.mark.parametrize("after", [[], OWN[2:4]], ids=["and that is all", "and two more follow"])
def test_a_redo_drops_both_pieces_of_an_enrolments_take(after):
    def lengths(flow):
        return [len(take.signature) for take in flow.takes]

    script = [*OWN[:2], CATCH_UP, *PIECES, "redo", *after]
    prompt, late = outcomes(
        lambda run: Enrolment(run, lambda: None), Enrolment.add, lengths, script
    )
    assert late == prompt == [len(take.signature) for take in (*OWN[:2], *after)]
