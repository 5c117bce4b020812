"""What is done ahead, in the pause that ends a take, is what it needs, and changes nothing."""

from concurrent.futures import Future

import pytest

from sigcap.flows.enrolment import Enrolment, EnrolmentPhase
from sigcap.flows.enrolment_folder import read_enrolment
from sigcap.flows.jobs import BackgroundProcess
from sigcap.flows.verification import Verification
from sigcap.flows.visit import Visit
from sigcap.flows.visit_state import Phase
from sigcap.study.protocol import Protocol
from sigcap.study.records import OperatorAnswer
from sigcap.synthetic import SyntheticSigner
from tests.flows.runner import run_now
from tests.study.collecting import ALL, capture, collect, new_study

SIGNER, STRANGER = SyntheticSigner(2, duration=2), SyntheticSigner(14, duration=2)


class Worker(BackgroundProcess):
    """A Runner that works in this process. `late` names the jobs that were not done ahead."""

    def __init__(self):
        super().__init__()
        self.late, self._waiting = [], []

    def __call__(self, job, then, failed=None):
        self._waiting.append((self.submit(job), then))

    def finish(self):
        while self._waiting:
            future, then = self._waiting.pop(0)
            then(future.result())

    def _run(self, job):
        self.late += [job.func.__name__] if hasattr(job, "func") else []
        run_now(job, (answer := Future()).set_result)
        return answer.result()


@pytest.fixture
def worker():
    made = Worker()
    yield made
    made.stop()


def in_a_row(signatures):
    """Captures that follow one another closely enough to be tried as pieces."""
    captures = [capture(signature) for signature in signatures]
    for number, each in enumerate(captures):
        each.recording.samples["arrival_ns"] += number * 10**10
        each.recording.samples["stamp_ms"] += number * 10**4
    return captures


def attend(folder, worker, before_the_end):
    """Gives a visit of seven signatures, one of them a stranger's, and two forgeries."""
    folder.mkdir()
    settings = {"sets": ["genuine", "forgery"], "genuine_per_set": 7, "forgeries_per_set": 2}
    with new_study(folder, protocol=Protocol.of(settings)) as study:
        collect(study, 1)
        visit = Visit(study, study.signers.enrol(ALL).code, worker, lambda is_new_query: None)
        for take in in_a_row([*SIGNER.sign(6), *STRANGER.sign(1), *SIGNER.sign(2, 6)]):
            while visit.queries:
                visit.answer(OperatorAnswer.OVERRULED)
            while visit.phase is not Phase.SIGNING:
                visit.proceed()
            visit.pen_started()
            before_the_end(visit, take)
            worker.finish()
            worker.late.clear()
            visit.pen_finished(take)
            worker.finish()
            stored = study.takes.capture(visit.selected.id)
            assert stored.recording.samples.tobytes() == take.recording.samples.tobytes()
            assert visit.live.signature(visit.selected.id).x.tolist() == take.signature.x.tolist()
            entropy = visit.live.profiles[visit.code].personal_entropy
            yield ([each.findings for each in visit.takes], entropy), list(worker.late)


def test_a_visit_finds_the_same_whether_its_takes_are_foreseen_rightly_wrongly_or_not(
    tmp_path, worker
):
    def wrongly(visit, take):
        visit.pen_closing(capture(STRANGER.sign(1, 9)[0]))

    plain, needed = zip(*attend(tmp_path / "a", worker, lambda *_: None), strict=True)
    foreseen, late = zip(*attend(tmp_path / "b", worker, Visit.pen_closing), strict=True)
    misled, _ = zip(*attend(tmp_path / "c", worker, wrongly), strict=True)
    assert plain == foreseen == misled
    assert {"not_this_signer", "own_signature"} <= {
        found.code for findings in plain[-1][0] for found in findings
    }
    assert len({name for names in needed for name in names}) == 4
    assert not any(late)


def test_a_verdict_and_a_verification_are_ready_when_the_take_ends(tmp_path, worker):
    def write(flow, signatures):
        for take in in_a_row(signatures):
            flow.foresee(take)
            flow.add(take)
            worker.finish()

    enrolment = Enrolment(worker, lambda: None)
    write(enrolment, SIGNER.sign(5))
    enrolment.forge()
    write(enrolment, STRANGER.forge(SIGNER, 0.8, 5))
    assert (enrolment.phase, len(enrolment.record.forgeries)) == (EnrolmentPhase.VERDICT, 5)
    saved = read_enrolment(enrolment.record.save_under(tmp_path))
    verification = Verification(saved, worker, lambda: None)
    write(verification, SIGNER.sign(1, 5))
    assert verification.record
    assert worker.late == []
