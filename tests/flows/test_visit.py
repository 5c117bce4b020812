import random
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pytest

import sigcap
from sigcap.capture.derive import derive
from sigcap.capture.samples import Source
from sigcap.errors import SigcapError
from sigcap.exchange.provenance import Provenance
from sigcap.exchange.study_cells import StudyCells
from sigcap.flows.review.takes import takes_to_approve
from sigcap.flows.visit import TakeOutcome, Visit
from sigcap.flows.visit_exit import ExitState
from sigcap.flows.visit_keys import VisitKey, keys_on_offer
from sigcap.flows.visit_state import Phase
from sigcap.flows.visit_undo import VisitAction
from sigcap.flows.visit_words import (
    heading,
    hint,
    panel_caption,
    prompt,
    query_heading,
    station_message,
    status_message,
    take_name,
    unsaved_message,
)
from sigcap.signature import Signature
from sigcap.study.errors import StorageError
from sigcap.study.integrity import check_integrity
from sigcap.study.protocol import Protocol
from sigcap.study.records import OperatorAnswer, Role, Status
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.flows.runner import run_now
from tests.study.collecting import ALL, capture, collect, new_study, short

SIGNER, STRANGER = SyntheticSigner(2, duration=2), SyntheticSigner(14, duration=2)
ARROWS = "EARLIER", "LATER"
DOT = Signature.from_points([0, 0.05], [0, 0.01], [0, 0.01], [0.5, 0.5], in_mm=True)


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=Protocol.load("mcyt")) as made:
        yield made


def begin_visit(study, code=None, run=run_now):
    visit = Visit(study, code or study.signers.enrol(ALL).code, run, lambda is_new_query: None)
    visit.start()
    return visit


def write(visit, *signatures):
    for each in signatures:
        visit.pen_started()
        visit.pen_finished(capture(each) if isinstance(each, Signature) else each)


class SlowRunner(list):
    """Holds jobs back until `finish`."""

    def __call__(self, *call):
        self.append(call)

    def finish(self):
        while self:
            run_now(*self.pop(0))


def outcome_of(visit, signature):
    visit.pen_started()
    return visit.pen_finished(capture(signature))


def working_keys(visit, writing=False):
    return {key.name for key, works in keys_on_offer(visit, writing).items() if works}


def counted_takes(visit):
    return [take for take in visit.takes if take.counts]


def visit_is_open(visit):
    return visit.study.overview.interrupted_signer() == visit.code


def refuse(*_):
    raise StorageError("The disk is full.")


def halves(signature):
    recording = as_recording(signature)
    cut = signature.strokes[len(signature.strokes) // 2].start - 2
    later = recording.samples[cut:].copy()
    later["stamp_ms"] += 2500
    later["arrival_ns"] += 2_500_000_000
    return [derive(replace(recording, samples=part)) for part in (recording.samples[:cut], later)]


def test_a_targets_signatures_are_let_go_when_the_next_target_comes(tmp_path):
    with new_study(tmp_path) as study:
        first, second = collect(study, 2)
        live = begin_visit(study).live
        live.assess_target(first, None, [])
        held = live.references(first)[0]
        live.assess_target(first, None, [])
        assert held is live.references(first)[0]
        live.assess_target(second, None, [])
        assert held is not live.references(first)[0]


def test_six_signers_complete_the_full_protocol(study):
    signers = {}

    def attend(code):
        visit, signer = begin_visit(study, code), signers[code]
        while visit.phase is not Phase.DONE:
            if visit.phase is not Phase.SIGNING:
                visit.proceed()
                continue
            take, target = len(visit.takes), visit.step.target
            made = signer.imitation(signers[target], 0.7, take) if target else signer.gesture(take)
            write(visit, made.signature())
            while visit.queries:
                visit.answer(OperatorAnswer.OVERRULED)
        visit.end()
        assert visit.exit_state is ExitState.OVER

    for seed in range(6):
        code = study.signers.enrol(ALL).code
        signers[code] = SyntheticSigner(seed, duration=1.5)
        attend(code)
    codes = list(signers)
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
    visit, takes = begin_visit(study), SIGNER.sign(5)
    write(visit, *takes[:4])
    assert visit.live.profiles[visit.code].animal is None
    write(visit, takes[4])
    profile = visit.live.profiles[visit.code]
    assert profile.personal_entropy == pytest.approx(sigcap.personal_entropy(takes), rel=1e-3)
    assert profile.animals == ("sheep",)
    assert profile.relative_entropy is None


def test_forging_waits_for_a_key_and_practice_is_recorded(study):
    (target,) = collect(study, 1)
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(5))
    assert (visit.phase, visit.target_signature) == (Phase.WAITING, None)
    write(visit, *SIGNER.sign(1, 5))
    assert [take.counts for take in visit.takes] == [True] * 5 + [False]
    visit.proceed()
    write(visit, *STRANGER.sign(2))
    assert (visit.phase, visit.step.number, visit.panel_writer) == (Phase.PRACTISING, 1, target)
    visit.proceed()
    write(visit, *STRANGER.sign(5, 2))
    forgery = visit.takes[-1]
    assert (forgery.role, forgery.circumstances.practice_takes) == (Role.FORGERY, 2)
    assert study.takes.get(forgery.circumstances.shown).signer == target
    assert visit.live.profiles[target].relative_entropy > 0


def test_a_fault_is_redone_without_asking_but_can_be_overruled(study):
    visit = begin_visit(study)
    write(visit, DOT)
    assert (visit.step.number, visit.queries) == (1, [])
    assert prompt(visit).startswith(study.protocol.prompts.redo)
    visit.count()
    assert (visit.step.number, visit.takes[0].answers) == (2, {"dot": OperatorAnswer.OVERRULED})


@pytest.mark.parametrize(
    ("answer", "counted"), [(OperatorAnswer.AGREED, 4), (OperatorAnswer.OVERRULED, 5)]
)
def test_a_strangers_take_among_the_first_five_is_put_to_the_operator(study, answer, counted):
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(1), *STRANGER.sign(1), *SIGNER.sign(3, 1))
    ((take, query),) = visit.queries
    assert (take_name(take, visit), take.counts) == ("Signature 2", True)
    visit.answer(answer)
    assert (visit.queries, len(counted_takes(visit))) == ([], counted)
    assert study.takes.by(visit.code)[1].answers == {query.code: answer}


def test_a_take_belongs_to_what_was_asked_when_it_began(study):
    (target,) = collect(study, 1)
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(5))
    visit.proceed()
    visit.proceed()
    visit.pen_started()
    visit.select(visit.takes[0].id)
    visit.redo()
    visit.pen_finished(capture())
    assert visit.takes[-1].target == target
    assert (visit.phase, visit.step.target, visit.step.number) == (Phase.WAITING, None, 5)


def test_redo_reaches_back_into_a_finished_set(study):
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(5))
    assert heading(visit).endswith("signatures, set 2 of 5")
    visit.redo()
    assert (visit.phase, visit.step.set_number, visit.step.number) == (Phase.SIGNING, 1, 5)
    assert visit.takes[-1].status is Status.REDONE
    assert visit.live.profiles[visit.code].animal is None


@pytest.mark.parametrize("before", [1, 2, 4])
def test_a_split_take_is_joined_unasked_even_at_the_end_of_a_set(study, before):
    visit, (whole, *others) = begin_visit(study), SIGNER.sign(5)
    write(visit, *others[:before], *halves(whole))
    assert len(counted_takes(visit)) == before + 1
    joined = study.takes.signature(counted_takes(visit)[-1].id)
    assert joined.duration == pytest.approx(whole.duration + 2.5, abs=0.03)
    assert np.ptp(joined.x) == pytest.approx(np.ptp(whole.x), rel=0.01)
    assert visit.queries == []
    assert "joined to the one before" in status_message(visit).text


def test_a_split_first_take_is_joined_once_there_is_a_reference(study):
    visit, (whole, other) = begin_visit(study), SIGNER.sign(2)
    write(visit, *halves(whole))
    assert len(counted_takes(visit)) == 2
    write(visit, other)
    durations = [take.duration for take in counted_takes(visit)]
    assert durations == pytest.approx([whole.duration + 2.5, other.duration], abs=0.03)
    assert visit.queries == []


def test_a_join_that_was_undone_stays_undone_and_can_be_made_by_hand(study):
    visit, (whole, *others) = begin_visit(study), SIGNER.sign(4)
    write(visit, *others[:2], *halves(whole))
    visit.undo()
    second_piece = visit.takes[-1]
    write(visit, others[2])
    assert len(counted_takes(visit)) == 5
    again = begin_visit(study, visit.code)
    again.select(second_piece.id)
    again.join()
    assert (len(counted_takes(again)), again.queries) == (4, [])


def test_a_join_of_practice_is_not_offered_for_undoing_after_its_set(study):
    collect(study, 1)
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(5))
    visit.proceed()
    write(visit, *halves(STRANGER.sign(1)[0]))
    if visit.joinable:
        visit.join()
    assert visit.undoable is VisitAction.JOIN
    visit.proceed()
    write(visit, *STRANGER.sign(5, 1))
    assert visit.undoable is None


def test_undo_reaches_back_over_no_finished_set(study):
    visit = begin_visit(study)
    write(visit, *STRANGER.sign(1))
    visit.redo()
    write(visit, *SIGNER.sign(5))
    assert visit.undoable is VisitAction.REDO
    visit.proceed()
    write(visit, *SIGNER.sign(5, 1))
    visit.undo()
    assert [take.counts for take in visit.takes] == [False] + [True] * 10


def test_the_whole_of_an_undone_join_has_no_place_in_a_set_or_a_pass(study):
    visit, (whole, *others) = begin_visit(study), SIGNER.sign(4)
    write(visit, *others[:2], *halves(whole))
    visit.undo()
    write(visit, others[2])
    counted, cells = counted_takes(visit), StudyCells(Provenance(study, internal=True))
    assert [cells.take_cells(take.id)["set"] for take in counted] == [1] * 5
    assert [take.record for take in takes_to_approve(study, visit.code)] == counted


def test_a_piece_that_the_operator_had_redone_is_not_joined_to_the_next_try(study):
    visit, (whole, *others) = begin_visit(study), SIGNER.sign(3)
    first, second = halves(whole)
    write(visit, *others, first)
    visit.answer(OperatorAnswer.AGREED)
    write(visit, second)
    assert [take.status for take in visit.takes[2:]] == [Status.REDONE, Status.KEPT]
    assert query_heading(visit) == "Query: Signature 3"


def test_skipping_and_resuming(study):
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(2))
    visit.skip()
    again = begin_visit(study, visit.code)
    assert (again.step.number, len(again.shown_takes)) == (4, 2)
    again.skip(whole_set=True)
    assert (again.phase, again.step.set_number) == (Phase.WAITING, 2)


@pytest.mark.parametrize("place", [1, 5, 7])
def test_resuming_checks_every_take_whose_checks_were_cut_off(study, place):
    visit, takes = begin_visit(study, run=lambda *call: None), SIGNER.sign(8)
    takes.insert(place, STRANGER.sign(1)[0])
    write(visit, *takes[:5])
    visit.proceed()
    write(visit, *takes[5:])
    assert visit.queries == []
    resumed = begin_visit(study, visit.code)
    assert [take.id for take, _ in resumed.queries] == [visit.takes[place].id]


def test_redo_never_falls_on_the_good_take_before_one_that_is_set_aside(study):
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(1), DOT)
    visit.redo()
    write(visit, *SIGNER.sign(1, 1))
    visit.redo()
    visit.redo()
    assert [take.counts for take in visit.takes] == [True, False, False]


def test_a_redo_after_resuming_can_be_undone(study):
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(2))
    again = begin_visit(study, visit.code)
    again.redo()
    again.undo()
    assert [take.counts for take in again.takes] == [True, True]


def test_a_held_take_that_is_then_refused_does_not_block_the_visit(study, monkeypatch):
    visit = begin_visit(study)
    with monkeypatch.context() as patch:
        patch.setattr(study.takes, "save", refuse)
        write(visit, capture(source=Source.MOUSE))
    with pytest.raises(SigcapError, match="mouse"):
        visit.save_held_takes()
    assert visit.unsaved == []


def test_a_take_that_cannot_be_saved_is_held_until_it_can(study, monkeypatch):
    visit = begin_visit(study)
    with monkeypatch.context() as patch:
        patch.setattr(study.takes, "save", refuse)
        write(visit, *SIGNER.sign(1))
        visit.save_held_takes()
    assert (len(visit.unsaved), visit.save_error, visit.step.number) == (1, "The disk is full.", 1)
    visit.save_held_takes()
    assert (visit.unsaved, len(visit.takes), visit.step.number) == ([], 1, 2)


@pytest.mark.parametrize("allowed", [False, True])
def test_a_mouse_enters_only_a_study_that_allows_it(tmp_path, allowed):
    with new_study(tmp_path, protocol=short(allow_mouse=allowed)) as study:
        visit, take = begin_visit(study), capture(source=Source.MOUSE)
        if allowed:
            write(visit, take)
        else:
            with pytest.raises(SigcapError, match="mouse"):
                write(visit, take)
        assert ([each.source for each in visit.takes], visit.unsaved) == (
            ["mouse"] if allowed else [],
            [],
        )


def test_a_redo_uses_up_a_paper_frame(tmp_path):
    with new_study(tmp_path, protocol=short(paper=True, show_feedback=False)) as study:
        visit = begin_visit(study)
        write(visit, DOT, *SIGNER.sign(1))
        assert [take.circumstances.paper_frame for take in visit.takes] == [1, 2]
        assert {take.circumstances.feedback_visible for take in visit.takes} == {False}


@pytest.mark.parametrize(
    "name", ["feedback_visible", "frames_used", "replays", "paused", "phase", "step", "unsaved"]
)
def test_the_state_is_read_only(study, name):
    with pytest.raises(AttributeError):
        setattr(begin_visit(study), name, None)


def test_each_take_has_an_outcome_and_a_message(study):
    visit, takes = begin_visit(study), SIGNER.sign(6)
    assert (outcome_of(visit, DOT), status_message(visit).tone) == (TakeOutcome.NOT_KEPT, "bad")
    assert (outcome_of(visit, takes[0]), status_message(visit).tone) == (TakeOutcome.KEPT, "good")
    write(visit, *takes[1:4])
    assert outcome_of(visit, takes[4]) is TakeOutcome.ENDED_SET
    assert outcome_of(visit, takes[5]) is TakeOutcome.NOT_KEPT
    assert status_message(visit).text.endswith("C counts it as a signature.")


def test_a_new_query_is_announced_once(study):
    announced = []
    visit = Visit(study, study.signers.enrol(ALL).code, run := SlowRunner(), announced.append)
    write(visit, *SIGNER.sign(4), *STRANGER.sign(1))
    visit.start()
    run.finish()
    assert announced.count(True) == 1
    assert query_heading(visit) == "Query: Signature 5"


def test_the_keys_follow_the_visit(study):
    collect(study, 1)
    visit = begin_visit(study)
    assert working_keys(visit) == {"SKIP"}
    assert working_keys(visit, writing=True) == {"END_TAKE", "REDO"}
    write(visit, DOT)
    assert working_keys(visit) == {"SKIP", "COUNT", *ARROWS}
    assert working_keys(visit, writing=True) == {"END_TAKE", "REDO", "JOIN"}
    write(visit, *SIGNER.sign(4), *STRANGER.sign(1))
    assert working_keys(visit) == {"REDO", "JOIN", "AGREE", "OVERRULE", *ARROWS}
    visit.answer(OperatorAnswer.OVERRULED)
    assert working_keys(visit) == {"REDO", "JOIN", "BEGIN", "UNDO", *ARROWS}
    visit.proceed()
    assert working_keys(visit) == {"START_FORGING", "UNDO", *ARROWS}  # A still image: no replay.
    visit.pause()
    assert working_keys(visit) >= {"LEAVE", "END_VISIT", "SKIP_SET", "OTHER_MONITOR"}
    assert (visit.invites_writing, prompt(visit)) == (False, study.protocol.prompts.paused)
    visit.resume()
    assert visit.invites_writing


def test_an_unsaved_take_stops_the_pen_and_the_keys(study, monkeypatch):
    visit, (first, second) = begin_visit(study), SIGNER.sign(2)
    write(visit, first)
    monkeypatch.setattr(study.takes, "save", refuse)
    assert outcome_of(visit, second) is TakeOutcome.NOT_KEPT
    assert (visit.invites_writing, working_keys(visit)) == (False, set())
    assert unsaved_message(visit).text.startswith("The disk is full. The take is held")
    visit.redo()
    assert visit.takes[0].counts


def test_a_forgery_records_the_replays_of_its_own_set(study):
    collect(study, 1)
    visit = begin_visit(study)
    visit.replay_shown()
    write(visit, *SIGNER.sign(5))
    visit.proceed()
    visit.replay_shown()
    visit.replay_shown()
    visit.proceed()
    write(visit, *STRANGER.sign(1))
    assert visit.takes[-1].circumstances.replays == 2


def test_a_signer_at_another_monitor_sees_no_feedback(study):
    visit = begin_visit(study)
    for moved, signature in zip((True, False), SIGNER.sign(2), strict=True):
        visit.signer_view_moved(moved)
        write(visit, signature)
        assert visit.shows_panel
    assert [take.circumstances.feedback_visible for take in visit.takes] == [False, True]


def test_paper_frames_follow_the_pen_and_a_new_sheet(tmp_path):
    with new_study(tmp_path, protocol=short(paper=True)) as study:
        visit = begin_visit(study)
        visit.pen_finished(capture(), frame=3)
        assert (visit.takes[0].circumstances.paper_frame, visit.frames_used) == (4, 4)
        visit.pause()
        assert keys_on_offer(visit, writing=False)[VisitKey.NEW_SHEET]
        visit.new_sheet()
        visit.new_sheet()
        visit.resume()
        assert visit.frames_used == len(visit.sheet)
        assert study.protocol.prompts.new_sheet in prompt(visit)


def test_the_calibration_warning_gives_way_to_a_fault(study):
    visit = begin_visit(study)
    visit.pen_changed("Some pen", "one monitor")
    assert station_message(visit).text
    write(visit, DOT)
    assert not station_message(visit).text


def test_ending_waits_for_the_checks_and_for_the_answer_to_their_query(study):
    visit = begin_visit(study, run=(run := SlowRunner()))
    write(visit, *SIGNER.sign(4), *STRANGER.sign(1))
    visit.end()
    assert visit.exit_state is ExitState.CHECKING
    run.finish()
    assert (visit.exit_state, visit_is_open(visit)) == (ExitState.QUERY_OPEN, True)
    visit.answer(OperatorAnswer.OVERRULED)
    assert visit.exit_state is None
    visit.end()
    run.finish()
    assert (visit.exit_state, visit_is_open(visit)) == (ExitState.OVER, False)


def test_leaving_waits_for_the_checks_but_not_for_an_answer(study):
    visit = begin_visit(study, run=(run := SlowRunner()))
    write(visit, *SIGNER.sign(4), *STRANGER.sign(1))
    visit.leave()
    assert visit.exit_state is ExitState.CHECKING
    run.finish()
    assert visit.queries
    assert (visit.exit_state, visit_is_open(visit)) == (ExitState.OVER, True)


@pytest.mark.parametrize("action", [Visit.pen_started, Visit.resume, Visit.skip, Visit.redo])
def test_any_other_action_withdraws_the_request_to_end(study, action):
    visit = begin_visit(study, run=(run := SlowRunner()))
    write(visit, *SIGNER.sign(1))
    visit.end()
    action(visit)
    run.finish()
    assert (visit.exit_state, visit_is_open(visit)) == (None, True)


def test_failed_checks_hold_the_visit_open_and_are_repeated(study):
    visit = begin_visit(study, run=(run := SlowRunner()))
    run.finish()
    write(visit, *SIGNER.sign(1))
    visit.end()
    _, _, failed = run.pop(0)
    with pytest.raises(MemoryError):
        failed(MemoryError())
    run.finish()
    assert (visit.exit_state, visit_is_open(visit)) == (ExitState.CHECKS_FAILED, True)
    visit.end()
    assert visit.exit_state is ExitState.CHECKING
    run.finish()
    assert visit.exit_state is ExitState.OVER


def test_findings_do_not_wait_for_the_profile(study):
    visit = begin_visit(study, run=(run := SlowRunner()))
    write(visit, *SIGNER.sign(4))
    run.finish()
    write(visit, *STRANGER.sign(1))
    while not visit.queries:
        run_now(*run.pop(0))
    assert visit.live.profiles[visit.code].genuine == 4
    run.finish()
    assert visit.live.profiles[visit.code].k == 5


def forging(study):
    """A visit whose practice is over, and the hand that imitates its target."""
    target = begin_visit(study)
    while target.step:
        write(target, *STRANGER.sign(5, len(target.takes)))
        target.proceed()
    target.end()
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(5))
    visit.proceed()
    visit.proceed()
    return visit, iter(SIGNER.forge(STRANGER, 0.8, 9))


def test_a_stranger_is_caught_at_the_third_take_and_never_becomes_a_reference(study):
    visit, own, strangers = begin_visit(study), SIGNER.sign(6), STRANGER.sign(2)
    write(visit, *own[:2], strangers[0])
    assert query_heading(visit) == "Query: Signature 3"
    visit.answer(OperatorAnswer.OVERRULED)
    write(visit, *own[2:4])
    visit.proceed()
    write(visit, *own[4:], strangers[1])
    assert query_heading(visit) == "Query: Signature 8"


def test_queries_are_counted_and_come_gravest_first(study):
    visit, own = begin_visit(study), SIGNER.sign(4)
    write(visit, *own[:3], halves(own[3])[0], *STRANGER.sign(1))
    assert [query.code for _, query in visit.queries] == ["not_this_signer", "cut_short"]
    assert query_heading(visit) == "Query 1 of 2: Signature 5"
    assert visit.compared_with(visit.queries[0][0]).duration in [take.duration for take in own[:3]]


def test_no_set_begins_while_a_query_waits(study):
    visit = begin_visit(study)
    write(visit, *SIGNER.sign(4), *STRANGER.sign(1))
    visit.pen_gestured()
    visit.proceed()
    assert (visit.phase, prompt(visit)) == (Phase.WAITING, study.protocol.prompts.wait)


@pytest.mark.parametrize("allowed", [False, True])
def test_the_gesture_begins_a_set_unless_the_protocol_turns_it_off(tmp_path, allowed):
    with new_study(tmp_path, protocol=short(pen_gesture=allowed)) as study:
        visit = begin_visit(study)
        write(visit, *SIGNER.sign(2))
        visit.pen_gestured()
        assert visit.phase is (Phase.SIGNING if allowed else Phase.WAITING)


def position(visit):
    takes = [(take.id, take.role, take.status, take.answers) for take in visit.shown_takes]
    return visit.phase, visit.step, takes, [query.code for _, query in visit.queries]


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_actions_is_undone_step_by_step(study, seed):
    visit, forgeries = forging(study)
    write(visit, next(forgeries), DOT, *SIGNER.sign(1, 9), next(forgeries))
    actions = [
        visit.redo,
        visit.count,
        visit.skip,
        partial(visit.answer, OperatorAnswer.AGREED),
        partial(visit.answer, OperatorAnswer.OVERRULED),
    ]
    rng, before = random.Random(seed), []
    while len(before) < 8:
        visit.select(rng.choice(visit.shown_takes).id)
        was = position(visit)
        rng.choice(actions)()
        if position(visit) != was:
            before.append(was)
    for was in reversed(before):
        visit.undo()
        assert position(visit) == was
    assert check_integrity(study).problems == []


def test_ending_the_practice_and_beginning_a_set_are_undone_even_after_resuming(study):
    visit, _ = forging(study)
    visit.undo()
    assert visit.phase is Phase.PRACTISING
    visit.undo()
    assert visit.phase is Phase.WAITING
    visit.proceed()
    visit.proceed()
    visit.skip()
    again = begin_visit(study, visit.code)
    again.undo()
    assert (again.phase, again.step.number) == (Phase.SIGNING, 1)
    again.undo()
    assert again.phase is Phase.PRACTISING


@pytest.mark.parametrize("written", [0, 1])
def test_resuming_returns_to_the_very_forgery_and_paper_frame(tmp_path, written):
    with new_study(tmp_path, protocol=Protocol.load("mcyt").adjusted(paper=True)) as study:
        visit, forgeries = forging(study)
        write(visit, *islice(forgeries, written))
        again = begin_visit(study, visit.code)
        assert (again.phase, again.step.number) == (Phase.SIGNING, 1 + written)
        assert again.frames_used == 5 + written


def test_a_signature_written_too_early_is_kept_and_one_key_counts_it(study):
    visit, forgeries = forging(study)
    write(visit, *islice(forgeries, 5))
    assert (visit.phase, visit.invites_writing) == (Phase.WAITING, False)
    write(visit, *SIGNER.sign(1, 5))
    assert len(study.corpus()[visit.code].genuine) == 5
    visit.count()
    take = visit.takes[-1]
    assert (take.role, take.target, take.circumstances.shown) == (Role.GENUINE, None, None)
    assert (visit.phase, visit.step.number, take.counts) == (Phase.SIGNING, 2, True)
    visit.undo()
    assert (visit.phase, len(study.corpus()[visit.code].genuine)) == (Phase.WAITING, 5)


def test_counting_a_take_in_a_full_set_replaces_its_last(study):
    visit, forgeries = forging(study)
    target = visit.step.target
    visit.undo()
    write(visit, next(forgeries))
    practice = visit.takes[-1]
    visit.proceed()
    write(visit, *islice(forgeries, 5))
    last = visit.takes[-1]
    visit.select(practice.id)
    visit.count()
    ids = [take.id for take in study.corpus()[target].forged_takes]
    assert (len(ids), practice.id in ids, last.id in ids) == (5, True, False)
    assert "set was full" in status_message(visit).text


def test_the_operator_is_told_how_practice_compares_with_real_forgeries(study):
    visit, _ = forging(study)
    visit.undo()
    messages = []
    for attempts in SIGNER.forge(STRANGER, 0.1, 3), STRANGER.sign(5, 30):
        write(visit, *attempts)
        messages.append(status_message(visit).text)
    assert all("skilled" in message for message in messages)
    assert messages[0] != messages[1]
    visit.proceed()
    assert visit.practice_advice == ""


def test_what_is_written_while_paused_is_stored_and_not_counted(study):
    visit = begin_visit(study)
    visit.pause()
    write(visit, *SIGNER.sign(1))
    assert [take.counts for take in study.takes.by(visit.code)] == [False]


def test_the_signer_is_never_shown_the_targets_code(study):
    visit, _ = forging(study)
    write(visit, *SIGNER.sign(1, 9))
    assert visit.queries
    words = [say(visit) for say in (prompt, hint, heading, panel_caption, query_heading)]
    assert visit.step.target not in " ".join([*words, visit.queries[0][1].message])
