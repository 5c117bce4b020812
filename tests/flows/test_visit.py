from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import sigcap
from sigcap.capture.derive import derive
from sigcap.capture.samples import Source
from sigcap.errors import SigcapError
from sigcap.flows.visit import Phase, Visit
from sigcap.flows.visit_words import heading, name_of, prompt
from sigcap.signature import Signature
from sigcap.study.protocol import Protocol
from sigcap.study.records import OperatorAnswer, Role, Status
from sigcap.study.storage.connection import StorageError
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.flows.runner import run_now
from tests.study.collecting import ALL, capture, collect, new_study, short

HAND, STRANGER = SyntheticSigner(2, duration=2), SyntheticSigner(14, duration=2)
DOT = Signature.from_points([0, 0.05], [0, 0.01], [0, 0.01], [0.5, 0.5], in_mm=True)


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=Protocol.load("mcyt")) as made:
        yield made


def sit(study, code=None, run=run_now):
    visit = Visit(study, code or study.signers.enrol(ALL).code, run, lambda: None)
    visit.start()
    return visit


def write(visit, *signatures):
    for each in signatures:
        visit.pen_started()
        visit.pen_finished(capture(each) if isinstance(each, Signature) else each)


def refuse(draft):
    raise StorageError("The disk is full.")


def halves(signature):
    recording = as_recording(signature)
    cut = signature.strokes[len(signature.strokes) // 2].start - 2
    later = recording.samples[cut:].copy()
    later["stamp_ms"] += 2500
    later["arrival_ns"] += 2_500_000_000
    return [derive(replace(recording, samples=part)) for part in (recording.samples[:cut], later)]


def test_six_signers_complete_the_full_protocol(study):
    hands = {}

    def attend(code):
        visit, hand = sit(study, code), hands[code]
        while visit.phase is not Phase.DONE:
            if visit.phase is not Phase.SIGNING:
                visit.proceed()
                continue
            take, target = len(visit.takes), visit.step.target
            made = hand.imitation(hands[target], 0.7, take) if target else hand.gesture(take)
            write(visit, made.signature())
            while visit.question:
                visit.answer(visit.question, OperatorAnswer.OVERRULED)
        visit.end()

    for seed in range(6):
        code = study.signers.enrol(ALL).code
        hands[code] = SyntheticSigner(seed, duration=1.5)
        attend(code)
    codes = list(hands)
    sixth = [take.target for take in study.takes.by(codes[5])]
    assert sixth == [who for target in codes[4::-1] for who in [None] * 5 + [target] * 5]
    assert [gap.forgers_owed for gap in study.overview.gaps()] == [1, 2, 3, 4, 5]

    for code in codes[:5]:
        attend(code)
    assert study.overview.gaps() == []
    for code, writer in study.corpus().items():
        assert len(writer.genuine) == 25
        forgers = Counter(take.forger for take in writer.forged_takes)
        assert forgers == {other: 5 for other in codes if other != code}


def test_the_category_appears_with_the_fifth_signature(study):
    visit, takes = sit(study), HAND.sign(5)
    write(visit, *takes[:4])
    assert visit.live.profiles[visit.code].animal is None
    write(visit, takes[4])
    profile = visit.live.profiles[visit.code]
    assert profile.personal_entropy == pytest.approx(sigcap.personal_entropy(takes), rel=1e-3)
    assert profile.animals == ("sheep",)
    assert profile.relative_entropy is None


def test_forging_waits_for_a_key_and_practice_is_recorded(study):
    (target,) = collect(study, 1)
    visit = sit(study)
    write(visit, *HAND.sign(5))
    assert (visit.phase, visit.target_signature) == (Phase.WAITING, None)
    write(visit, *HAND.sign(1, 5))
    assert visit.wrote_unasked
    assert len(visit.takes) == 5
    visit.proceed()
    write(visit, *STRANGER.sign(2))
    assert (visit.phase, visit.step.number, visit.subject) == (Phase.PRACTISING, 1, target)
    visit.proceed()
    write(visit, *STRANGER.sign(5, 2))
    forgery = visit.takes[-1]
    assert (forgery.role, forgery.circumstances.practice_takes) == (Role.FORGERY, 2)
    assert study.takes.get(forgery.circumstances.shown).signer == target
    assert visit.live.profiles[target].relative_entropy > 0


def test_a_fault_is_redone_without_asking_but_can_be_overruled(study):
    visit = sit(study)
    write(visit, DOT)
    assert (visit.step.number, visit.question) == (1, None)
    assert prompt(visit).startswith(study.protocol.prompts.redo)
    visit.keep_last()
    assert (visit.step.number, visit.takes[0].answer) == (2, OperatorAnswer.OVERRULED)


@pytest.mark.parametrize(
    ("answer", "counted"), [(OperatorAnswer.AGREED, 4), (OperatorAnswer.OVERRULED, 5)]
)
def test_a_strangers_take_among_the_first_five_is_put_to_the_operator(study, answer, counted):
    visit = sit(study)
    write(visit, *HAND.sign(1), *STRANGER.sign(1), *HAND.sign(3, 1))
    assert name_of(visit.question, visit) == "Signature 2"
    assert visit.question.counts
    visit.answer(visit.question, answer)
    assert (visit.question, len(visit.set_takes)) == (None, counted)
    assert study.takes.by(visit.code)[1].answer is answer


def test_a_take_belongs_to_what_was_asked_when_it_began(study):
    (target,) = collect(study, 1)
    visit = sit(study)
    write(visit, *HAND.sign(4), *STRANGER.sign(1))
    visit.proceed()
    visit.proceed()
    visit.pen_started()
    visit.answer(visit.question, OperatorAnswer.AGREED)
    visit.pen_finished(capture())
    assert visit.takes[-1].target == target
    assert (visit.phase, visit.step.target, visit.step.number) == (Phase.WAITING, None, 5)


def test_redo_reaches_back_into_a_finished_set(study):
    visit = sit(study)
    write(visit, *HAND.sign(5))
    assert heading(visit).endswith("signatures, set 2 of 5")
    visit.redo()
    assert (visit.phase, visit.step.set_number, visit.step.number) == (Phase.SIGNING, 1, 5)
    assert visit.takes[-1].status is Status.REDONE
    assert visit.live.profiles[visit.code].animal is None


@pytest.mark.parametrize("before", [0, 4])
def test_a_split_take_is_joined_even_at_the_end_of_a_set(study, before):
    visit, (whole, *others) = sit(study), HAND.sign(5)
    write(visit, *others[:before], *halves(whole))
    visit.join_last_two()
    counted = [take for take in visit.takes if take.counts]
    assert len(counted) == before + 1
    joined = study.takes.signature(counted[-1].id)
    assert joined.duration == pytest.approx(whole.duration + 2.5, abs=0.03)
    assert np.ptp(joined.x) == pytest.approx(np.ptp(whole.x), rel=0.01)
    assert visit.question is None
    assert not visit.can_join


def test_skipping_and_resuming(study):
    visit = sit(study)
    write(visit, *HAND.sign(2))
    visit.skip()
    again = sit(study, visit.code)
    assert (again.step.number, len(again.set_takes)) == (4, 2)
    again.skip(whole_set=True)
    assert (again.phase, again.step.set_number) == (Phase.WAITING, 2)


@pytest.mark.parametrize("place", [1, 5, 7])
def test_resuming_checks_every_take_whose_checks_were_cut_off(study, place):
    visit, takes = sit(study, run=lambda job, then: None), HAND.sign(8)
    takes.insert(place, STRANGER.sign(1)[0])
    write(visit, *takes[:5])
    visit.proceed()
    write(visit, *takes[5:])
    assert visit.question is None
    assert sit(study, visit.code).question.id == visit.takes[place].id


def test_redo_never_falls_on_the_good_take_before_one_that_is_set_aside(study):
    visit = sit(study)
    write(visit, *HAND.sign(1), DOT)
    visit.redo()
    write(visit, *HAND.sign(1, 1))
    visit.redo()
    visit.redo()
    assert [take.counts for take in visit.takes] == [True, False, False]


def test_a_redo_after_resuming_can_be_undone(study):
    visit = sit(study)
    write(visit, *HAND.sign(2))
    again = sit(study, visit.code)
    again.redo()
    again.keep_last()
    assert [take.counts for take in again.takes] == [True, True]


def test_a_held_take_that_is_then_refused_does_not_block_the_visit(study, monkeypatch):
    visit = sit(study)
    with monkeypatch.context() as patch:
        patch.setattr(study.takes, "save", refuse)
        write(visit, capture(source=Source.MOUSE))
    with pytest.raises(SigcapError, match="mouse"):
        visit.save_held_takes()
    assert visit.unsaved == []


def test_a_take_that_cannot_be_saved_is_held_until_it_can(study, monkeypatch):
    visit = sit(study)
    with monkeypatch.context() as patch:
        patch.setattr(study.takes, "save", refuse)
        write(visit, *HAND.sign(1))
        visit.save_held_takes()
    assert (len(visit.unsaved), visit.save_error, visit.step.number) == (1, "The disk is full.", 1)
    visit.save_held_takes()
    assert (visit.unsaved, len(visit.takes), visit.step.number) == ([], 1, 2)


@pytest.mark.parametrize("allowed", [False, True])
def test_a_mouse_enters_only_a_study_that_allows_it(tmp_path, allowed):
    with new_study(tmp_path, protocol=short(allow_mouse=allowed)) as study:
        visit, take = sit(study), capture(source=Source.MOUSE)
        if allowed:
            write(visit, take)
        else:
            with pytest.raises(SigcapError, match="mouse"):
                write(visit, take)
        assert ([each.source for each in visit.takes], visit.unsaved) == (["mouse"] * allowed, [])


def test_a_redo_uses_up_a_paper_frame(tmp_path):
    with new_study(tmp_path, protocol=short(paper=True, show_feedback=False)) as study:
        visit = sit(study)
        write(visit, DOT, *HAND.sign(1))
        assert [take.circumstances.paper_frame for take in visit.takes] == [1, 2]
        assert {take.circumstances.feedback_visible for take in visit.takes} == {False}
