import json
from dataclasses import replace

import pytest

import sigcap
from sigcap.capture.derive import derive
from sigcap.capture.samples import Device, Source
from sigcap.engine.enrolment import NO_SIGNATURE, EnrolmentOutcome
from sigcap.flows.enrolment import MAX_FAULTS, MAX_REQUESTS, Enrolment, EnrolmentPhase
from sigcap.flows.enrolment_words import take_remark, verdict_remark
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.engine.checks.takes import DOT, LINE, captured, slowed
from tests.flows.pieces import HeldRunner, in_pieces
from tests.flows.runner import run_now

SIGNER = SyntheticSigner(14, duration=2.6)
OWN = SIGNER.sign(9)
(STRANGER,) = SyntheticSigner(2, duration=2.6).sign(1)
POOR = SyntheticSigner(24, duration=1.1, unsteadiness=5).sign(9)
FORGERIES = SyntheticSigner(3).forge(SIGNER, 0.8, 5)


def after(*signatures, flow=None):
    flow = flow or Enrolment(run_now, lambda: None)
    for signature in signatures:
        flow.add(captured(signature))
    return flow


def durations(signatures):
    return pytest.approx([each.duration for each in signatures], abs=0.011)


def taken(flow):
    return [take["duration"] for take in flow.record.as_json()["takes"]]


def test_five_good_takes_give_a_verdict_and_store_nothing(private_home):
    flow = after(*OWN[:4])
    assert (flow.phase, flow.record) == (EnrolmentPhase.SIGNING, None)
    result = after(OWN[4], flow=flow).record.as_json()
    assert (result["verdict"], result["requests"], result["animals"]) == ("accept", 0, ["sheep"])
    assert result["personal_entropy"] == pytest.approx(sigcap.personal_entropy(OWN[:5]), rel=0.01)
    assert taken(flow) == durations(OWN[:5])
    assert list(private_home.iterdir()) == []


def test_faults_and_redone_takes_do_not_count():
    flow = after(OWN[0], *[DOT] * 10, LINE)
    assert (flow.finding.code, len(flow.takes)) == ("line", 1)
    after(STRANGER, flow=flow).redo()
    assert taken(after(*OWN[1:5], flow=flow)) == durations(OWN[:5])


def test_a_take_written_while_the_engine_works_is_kept_and_offered():
    run = HeldRunner()
    flow = after(*OWN[:6], flow=Enrolment(run, lambda: None))
    assert (flow.phase, flow.invites_pen) == (EnrolmentPhase.JUDGING, False)
    run.finish()
    assert taken(flow) == durations(OWN[:5])
    assert flow.record.as_json()["extra_takes"] == 1
    assert "One extra take" in verdict_remark(flow).text
    flow.replace(2, with_extra=True)
    run.finish()
    assert taken(flow) == durations([*OWN[:2], OWN[5], *OWN[3:5]])
    assert flow.record.extra_takes == 0


def test_an_extra_take_answers_the_request_to_sign_once_more():
    run = HeldRunner()
    flow = after(OWN[0], STRANGER, *OWN[2:5], OWN[1], flow=Enrolment(run, lambda: None))
    run.finish()
    assert taken(flow) == durations(OWN[:5])
    assert "counts as number 2" in verdict_remark(flow).text


def test_the_verdict_waits_for_a_take_under_way():
    writing = [True]
    flow = after(*OWN[:5], flow=Enrolment(run_now, lambda: None, is_writing=lambda: bool(writing)))
    assert (flow.waits_for_pen, flow.record) == (True, None)
    writing.clear()
    assert after(OWN[5], flow=flow).record.extra_takes == 1


@pytest.mark.parametrize("split", [1, 3, 4])
@pytest.mark.parametrize("slow_engine", [False, True])
def test_the_pieces_of_a_signature_are_joined_wherever_it_comes(split, slow_engine):
    run = HeldRunner() if slow_engine else run_now
    flow = after(*OWN[:split], flow=Enrolment(run, lambda: None, kiosk=True))
    for piece in in_pieces(OWN[split], 0.5):
        flow.add(piece)
    if not slow_engine:
        assert "joined" in take_remark(flow).text
    after(*OWN[split + 1 : 5], flow=flow)
    if slow_engine:
        run.finish()
    assert (flow.is_over, flow.record.extra_takes) == (True, 0)
    lengths = taken(flow)
    assert lengths.pop(split) > OWN[split].duration
    assert lengths == durations(OWN[:split] + OWN[split + 1 : 5])


def test_nothing_is_joined_to_a_take_that_was_redone():
    flow = after(*OWN[:2])
    first, second = in_pieces(OWN[2], 0.5)
    flow.add(first)
    flow.redo()
    flow.add(second)
    assert (flow.joined, flow.takes[-1] is second) == (None, True)


@pytest.mark.parametrize("then", ["carries on", "writes it again", "is overruled"])
def test_part_of_a_forgery_never_completes_the_five(then):
    flow = after(*OWN[:5])
    flow.forge()
    first, second = in_pieces(FORGERIES[4], 0.4)
    after(*FORGERIES[:4], flow=flow).add(first)
    assert (flow.phase, len(flow.forgeries)) == (EnrolmentPhase.FORGING, 4)
    assert "Not counted" in take_remark(flow).text
    if then == "carries on":
        flow.add(second)
    elif then == "writes it again":
        after(FORGERIES[4], flow=flow)
    else:
        flow.keep_fragment()
    is_whole = flow.record.forgeries[4].signature.duration > 0.9 * FORGERIES[4].duration
    assert is_whole == (then != "is overruled")


def test_a_pause_is_judged_by_the_takes_that_are_not_in_doubt(monkeypatch):
    asked = []
    monkeypatch.setattr("sigcap.flows.enrolment.judge_pause", lambda *call: asked.append(call[2:4]))
    flow = after(OWN[0], STRANGER, *OWN[2:5])
    flow.judge_pause(OWN[1], print)
    after(OWN[1], flow=flow).forge()
    flow.judge_pause(FORGERIES[0], print)
    assert [(len(references), imitating) for references, imitating in asked] == [
        (4, False),
        (5, True),
    ]


def test_the_odd_one_out_is_asked_for_again():
    flow = after(OWN[0], STRANGER, *OWN[2:5])
    assert (flow.phase, flow.replacing, flow.record) == (EnrolmentPhase.ONCE_MORE, 1, None)
    after(OWN[1], flow=flow)
    assert (flow.record.verdict.outcome, flow.record.requests) == (EnrolmentOutcome.ACCEPT, 1)
    assert taken(flow) == durations(OWN[:5])


def test_a_declined_request_leaves_the_doubt_in_the_verdict():
    flow = after(OWN[0], STRANGER, *OWN[2:5])
    flow.decline()
    result = flow.record.as_json()
    assert result["verdict"] == "flag"
    assert [each["code"] for each in result["takes"][1]["findings"]] == ["not_this_signer"]


def test_requests_are_bounded():
    flow = after(*POOR[: 4 + MAX_REQUESTS])
    assert flow.phase is EnrolmentPhase.ONCE_MORE
    assert after(POOR[8], flow=flow).record.verdict.outcome is EnrolmentOutcome.REJECT


def test_someone_who_can_only_make_a_line_gets_an_answer():
    flow = after(*[LINE] * (MAX_FAULTS + 1))
    result = flow.record.as_json()
    assert flow.record.verdict == NO_SIGNATURE
    assert (result["takes"], result["personal_entropy"]) == ([], None)


def test_a_stray_touch_costs_nothing_even_after_many_faults():
    flow = after(*[LINE] * MAX_FAULTS, *OWN[:4], DOT, OWN[4])
    assert flow.record.verdict.outcome is EnrolmentOutcome.ACCEPT


def test_a_tablet_that_always_loses_samples_ends_in_a_flag():
    flow = Enrolment(run_now, lambda: None)
    for capture in map(captured, SIGNER.sign(MAX_FAULTS + 5 + MAX_REQUESTS)):
        flow.add(replace(capture, timing=replace(capture.timing, lost_s=0.2)))
    assert flow.record.verdict.outcome is EnrolmentOutcome.FLAG


def test_a_mouse_is_labelled_in_the_result():
    flow = Enrolment(run_now, lambda: None)
    for signature in OWN[:5]:
        flow.add(derive(replace(as_recording(signature), device=Device("Mouse", Source.MOUSE))))
    for take in flow.record.as_json()["takes"]:
        assert (take["source"], take["findings"][0]["code"]) == ("mouse", "mouse")


def test_an_overruling_needs_a_reason_and_lapses_with_a_new_take():
    flow = after(*OWN[:5])
    with pytest.raises(sigcap.SigcapError, match="reason"):
        flow.overrule(EnrolmentOutcome.REJECT, " ")
    flow.overrule(EnrolmentOutcome.REJECT, "Not the name on the card")
    result = flow.record.as_json()
    assert (result["verdict"], result["reason"]) == ("reject", "Not the name on the card")
    assert result["overruled"]["verdict"] == "accept"
    flow.replace(0)
    assert after(OWN[5], flow=flow).record.as_json()["overruled"] is None


def test_five_forgeries_give_relative_entropy():
    flow = after(*OWN[:5])
    flow.forge()
    after(FORGERIES[0], LINE, slowed(FORGERIES[1], 10), flow=flow)
    assert (len(flow.forgeries), flow.finding.code) == (2, "forgery_slow")
    flow.redo()
    value = after(*FORGERIES[1:], flow=flow).record.as_json()["relative_entropy"]
    assert value == pytest.approx(sigcap.relative_entropy(OWN[:5], FORGERIES), rel=0.05)
    flow.forge()
    after(FORGERIES[0], flow=flow).decline()
    assert (len(flow.record.forgeries), flow.record.as_json()["relative_entropy"]) == (5, value)


def test_a_saved_check_reads_back_and_is_never_overwritten(tmp_path):
    flow = after(*OWN[:5])
    flow.forge()
    record, folder = after(*FORGERIES, flow=flow).record, tmp_path / "saved"
    record.save(folder)
    corpus = sigcap.load(folder)
    assert corpus.problems == ()
    assert [each.duration for each in corpus[record.id].genuine] == durations(OWN[:5])
    assert [each.duration for each in corpus[record.id].forgeries] == durations(FORGERIES)
    assert json.loads((folder / "verdict.json").read_text()) == record.as_json()
    with pytest.raises(sigcap.SigcapError, match="already exists"):
        record.save(folder)


def test_redo_is_offered_only_where_it_would_drop_the_last_take():
    flow = after()
    assert not flow.can_redo
    assert after(OWN[0], flow=flow).can_redo
    assert (after(LINE, flow=flow).can_redo, flow.needs_attention) == (False, True)
    after(STRANGER, *OWN[2:5], flow=flow)
    assert (flow.phase, flow.can_redo) == (EnrolmentPhase.ONCE_MORE, False)


@pytest.mark.parametrize("kiosk", [False, True])
def test_a_kiosk_needs_no_clerk_to_decline_or_to_end(kiosk):
    flow = after(STRANGER, *OWN[:4], flow=Enrolment(run_now, lambda: None, kiosk=kiosk))
    assert (flow.declines_on_timeout, flow.clerk_can_decline) == (kiosk, not kiosk)
    assert not flow.is_over
    flow.decline()
    assert flow.is_over is kiosk


@pytest.mark.parametrize("kiosk", [False, True])
def test_a_failed_job_is_raised_and_ends_a_kiosk(kiosk):
    flow = Enrolment(lambda job, then, failed: failed(MemoryError()), lambda: None, kiosk=kiosk)
    with pytest.raises(MemoryError):
        after(*OWN[:5], flow=flow)
    assert (flow.is_over, flow.record) == (kiosk, None)
