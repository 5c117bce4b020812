import json
from dataclasses import replace

import pytest

import sigcap
from sigcap.capture.derive import derive
from sigcap.capture.samples import Device, Source
from sigcap.engine.enrolment import EnrolmentOutcome
from sigcap.engine.verification import verify_signature
from sigcap.errors import SigcapError
from sigcap.flows import verification_words as words
from sigcap.flows.enrolment import MAX_FAULTS, Enrolment
from sigcap.flows.enrolment_folder import read_enrolment
from sigcap.flows.verification import MAX_PAUSE_S, Verification
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.engine.checks.takes import DOT, LINE, captured, slowed
from tests.flows.pieces import HeldRunner, in_pieces
from tests.flows.runner import run_now

SIGNER = SyntheticSigner(14, duration=2.6)
OWN = SIGNER.sign(7)
(FORGERY,) = SyntheticSigner(3).forge(SIGNER, 0.2, 1)
NUMBER = "../<b>007 ü"


def enrolled(signatures=OWN[:5]):
    run = HeldRunner()
    flow = Enrolment(run, lambda: None, clerk_number=NUMBER)
    for signature in signatures:
        flow.add(captured(signature))
    run.finish()
    return flow


@pytest.fixture(scope="module")
def enrolment(tmp_path_factory):
    return read_enrolment(enrolled().record.save_under(tmp_path_factory.mktemp("saved")))


def after(enrolment, *captures, run=run_now, **options):
    flow = Verification(enrolment, run, lambda: None, **options)
    for capture in captures:
        flow.add(capture)
    return flow


def by_mouse(signature):
    return derive(replace(as_recording(signature), device=Device("Mouse", Source.MOUSE)))


def test_the_signer_is_accepted_with_the_librarys_score_and_a_forger_is_not(enrolment):
    own = after(enrolment, captured(OWN[5])).record.as_json()
    assert (own["accepted"], own["clerk_number"], own["findings"]) == (True, NUMBER, [])
    assert own["score"] == pytest.approx(sigcap.enroll(OWN[:5]).score(OWN[5]), rel=0.05)
    assert after(enrolment, captured(FORGERY)).record.as_json()["accepted"] is False


def test_faults_are_asked_for_again_and_only_a_kiosk_gives_up(enrolment):
    faults = [captured(LINE) for _ in range(MAX_FAULTS + 1)]
    flow = after(enrolment, *[captured(DOT)] * 9, *faults[1:], kiosk=True)
    assert (flow.is_over, flow.fault.code) == (False, "line")
    flow.add(faults[0])
    assert (flow.is_over, flow.record) == (True, None)
    assert after(enrolment, *faults, captured(OWN[5])).record.result.accepted


def test_a_mouse_is_not_compared_with_a_pen(enrolment):
    flow = after(enrolment, by_mouse(OWN[5]))
    assert flow.record is None
    assert "use the pen" in words.take_remark(flow, None).text


def test_pieces_are_joined_but_a_second_signature_is_no_second_try(enrolment):
    run = HeldRunner()
    split = after(enrolment, *in_pieces(OWN[5], 0.5), run=run)
    twice = after(enrolment, captured(FORGERY), captured(OWN[5]), run=run)
    run.finish()
    assert split.record.probe.signature.duration > OWN[5].duration
    assert (split.record.result.accepted, twice.record.result.accepted) == (True, False)


def test_the_result_waits_for_ink_that_may_be_the_rest(enrolment):
    first, second = in_pieces(OWN[5], 0.5)
    writing = [True]
    flow = after(enrolment, first, is_writing=lambda: bool(writing))
    assert (flow.waits_for_pen, flow.record) == (True, None)
    writing.clear()
    flow.add(second)
    assert flow.record.result.accepted


def test_an_unfinished_take_gets_a_forgers_time_and_a_slip_does_not(enrolment):
    limits = []
    for so_far in in_pieces(slowed(OWN[5], 3), 0.3)[0].signature, OWN[5], LINE:
        after(enrolment).judge_pause(so_far, limits.append)
    assert limits[0] == MAX_PAUSE_S
    assert limits[1] < 2
    assert limits[2] <= 4


def test_nobody_signs_after_seeing_the_enrolled_signature(enrolment):
    flow = after(enrolment, captured(FORGERY))
    flow.sign_again()
    flow.reveal()
    assert flow.revealed is None
    flow.add(captured(FORGERY))
    flow.reveal()
    flow.sign_again()
    assert (flow.record.attempt, flow.is_signing) == (2, False)
    kiosk = after(enrolment, captured(FORGERY), kiosk=True)
    kiosk.reveal()
    assert kiosk.revealed is None


def test_a_saved_check_is_no_enrolment(enrolment, tmp_path):
    record = after(enrolment, captured(OWN[5])).record
    record.save(tmp_path)
    assert json.loads((tmp_path / "check.json").read_text()) == record.as_json()
    with pytest.raises(SigcapError, match="not an enrolment"):
        read_enrolment(tmp_path)


def test_an_extra_take_is_saved_but_is_no_reference(tmp_path):
    folder = enrolled(OWN[:6]).record.save_under(tmp_path)
    assert "007" not in "".join(path.name for path in tmp_path.rglob("*"))
    corpus = sigcap.load(folder)
    assert ([len(writer.genuine) for writer in corpus.values()], corpus.problems) == ([5], ())
    extra = sigcap.read(folder / "raw" / "extra-1.csv")
    assert extra.duration == pytest.approx(OWN[5].duration, abs=0.011)


def test_a_strangers_take_is_no_reference_unless_the_clerk_accepts_it(tmp_path):
    stranger = SyntheticSigner(24).sign(2)
    flow = enrolled([*OWN[:2], stranger[0], *OWN[3:5]])
    flow.decline()
    saved = read_enrolment(flow.record.save_under(tmp_path / "flagged"))
    durations = [each.duration for each in (*OWN[:2], *OWN[3:5])]
    assert [each.duration for each in saved.references] == pytest.approx(durations, abs=0.011)
    assert after(saved, captured(OWN[5])).record.result.accepted
    assert not after(saved, captured(stranger[1])).record.result.accepted
    flow.overrule(EnrolmentOutcome.ACCEPT, "I watched her write all five")
    assert len(read_enrolment(flow.record.save_under(tmp_path / "accepted")).references) == 5


def test_what_cannot_be_checked_against_gets_a_sentence(tmp_path):
    def refuses(folder, sentence, number=""):
        with pytest.raises(SigcapError, match=sentence):
            read_enrolment(folder, number)

    flow = enrolled()
    flow.record.save(good := tmp_path / "good")
    refuses(tmp_path / "missing", "no folder")
    refuses(tmp_path, "such as good")
    refuses(good, "not '8'", "8")
    next(good.glob("*/genuine/*.csv")).unlink()
    refuses(good, "damaged.*missing")
    for content in b"", b"[]", b"\xff", b'{"id": "a", "verdict": []}':
        (good / "verdict.json").write_bytes(content)
        refuses(good, "holds no verdict")
    flow.overrule(EnrolmentOutcome.FLAG, "Signed in a hurry")
    verdict = flow.record.save_under(tmp_path / "flagged") / "verdict.json"
    verdict.write_text(json.dumps(json.loads(verdict.read_text()) | {"takes": [1]}))
    refuses(verdict.parent, "holds no verdict")
    flow.overrule(EnrolmentOutcome.REJECT, "Not the card's holder")
    refuses(flow.record.save_under(tmp_path), "was rejected")


def test_real_forgeries_are_refused_and_marked_more_than_the_signers_own(nfi):
    writer = next(writer for writer in nfi.values() if writer.forgeries)
    own, forged = (
        verify_signature(probe, writer.genuine[:5])
        for probe in (writer.genuine[5], writer.forgeries[0])
    )
    assert (own.accepted, forged.accepted) == (True, False)
    assert own.shape_heat.mean() < forged.shape_heat.mean()
    assert own.pace_heat.mean() < forged.pace_heat.mean()
