import random
import time
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import pytest

from sigcap.errors import SigcapError
from sigcap.study.integrity import check_integrity
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft, Role
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import SyntheticSigner
from tests.study.collecting import (
    ALL,
    NOTE,
    QUERY,
    capture,
    collect,
    new_study,
    short,
    targets,
    visit,
    write,
)

ONE_A_SET = Protocol.load("mcyt").adjusted(genuine_per_set=1, forgeries_per_set=1)


def test_six_signers_complete_mcyt_with_one_return_each(tmp_path):
    with new_study(tmp_path, protocol=Protocol.load("mcyt")) as study:
        codes = collect(study, 6)
        sixth = [take.target for take in study.takes.by(codes[5])]
        assert sixth == [t for earlier in codes[4::-1] for t in [None] * 5 + [earlier] * 5]
        assert [s.forgers_owed for s in study.overview.all_progress()] == [0, 1, 2, 3, 4, 5]
        assert [s.sets_available for s in study.overview.all_progress()] == [5, 4, 3, 2, 1, 0]
        assert [len(visit(study, code)) for code in codes] == [25, 20, 15, 10, 5, 0]
        for code, writer in study.corpus().items():
            assert len(writer.genuine) == 25
            forgers = Counter(take.forger for take in writer.forged_takes)
            assert forgers == {other: 5 for other in codes if other != code}
        assert study.overview.gaps() == []


@pytest.mark.parametrize("signers", [7, 9, 13])
def test_the_first_five_fill_every_gap_in_whatever_order_they_return(tmp_path, signers):
    with new_study(tmp_path, protocol=ONE_A_SET) as study:
        codes = collect(study, signers)
        for code in random.Random(signers).sample(codes[:5], 5):
            visit(study, code)
        assert {
            (s.forgeries, s.forgers, s.forgeries_made) for s in study.overview.all_progress()
        } == {(5, 5, 5)}


@pytest.mark.parametrize("seed", range(6))
def test_people_who_only_forge_complete_an_untidy_collection(tmp_path, seed):
    chance = random.Random(seed)
    with new_study(tmp_path) as study:
        codes = []
        for _ in range(14):
            codes.append(study.signers.enrol(Consent(forged=chance.random() < 0.8)).code)
            visit(study, codes[-1], takes=chance.choice([None, None, chance.randrange(8)]))
            if chance.random() < 0.3:
                visit(study, chance.choice(codes))
            if chance.random() < 0.15:
                withdraw(study, codes.pop(chance.randrange(len(codes))))
        while visit(study, study.signers.enrol(ALL, forge_only=True).code):
            pass
        for progress in map(study.overview.progress_of, map(study.signers.get, codes)):
            forgeries = study.takes.imitating(progress.signer.code)
            sets = Counter(take.signer for take in forgeries)
            forgeable = progress.signer.consent.forged and progress.genuine == 4
            assert list(sets.values()).count(2) == (2 if forgeable else 0)
            assert progress.signer.code not in sets
            assert forgeable or not forgeries
        assert check_integrity(study).problems == []


def test_assignments_pass_over_those_who_left_early_or_refused(study):
    first, second = collect(study, 2)
    visit(study, study.signers.enrol(ALL).code, takes=2)
    refuser = study.signers.enrol(Consent(forged=False)).code
    assert targets(visit(study, refuser)) == [second, first]
    assert targets(visit(study, study.signers.enrol(ALL).code)) == [second]


def test_taking_back_consent_stops_a_set_under_way(study):
    (target,) = collect(study, 1)
    forger = study.signers.enrol(ALL).code
    for _ in range(3):
        write(study, forger)
    held = Draft(study.schedule.advance(forger), capture())
    study.signers.set_consent(target, Consent())
    with pytest.raises(SigcapError, match="not consented to being forged"):
        study.takes.save(held)
    assert study.schedule.advance(forger).role is Role.GENUINE


def test_resuming_is_just_opening(tmp_path):
    with new_study(tmp_path) as study:
        collect(study, 2)
        code = study.signers.enrol(ALL).code
        write(study, code)
        study.schedule.skip(study.schedule.advance(code))
        write(study, code)
        step, sets = study.schedule.advance(code), study.schedule.sets(code)
    with Study.open(study.path) as study:
        collect(study, 1)  # Someone else is seen in between.
        study.schedule.begin_visit(code)
        assert replace(study.schedule.advance(code), visit=step.visit) == step
        assert study.schedule.sets(code) == sets
    assert (step.role, step.number, step.set_number, step.set_total) == (Role.FORGERY, 2, 1, 2)
    assert [(take_set.done, take_set.skipped) for take_set in sets] == [
        (1, 1),
        (1, 0),
        (0, 0),
        (0, 0),
    ]


def test_what_was_skipped_is_asked_for_on_a_return(study):
    (target,) = collect(study, 1)
    code = study.signers.enrol(ALL).code
    study.schedule.skip(study.schedule.advance(code))
    write(study, code)
    study.schedule.skip(study.schedule.advance(code), whole_set=True)
    assert [take.role for take in visit(study, code)] == [Role.GENUINE] * 2
    assert [take.target for take in visit(study, code)] == [target, target, None]


def test_one_skipped_or_excluded_take_does_not_stop_a_signer_being_forged(study):
    (target,) = collect(study, 1)
    study.takes.exclude(study.takes.by(target)[0].id, "smudged")
    assert targets(visit(study, study.signers.enrol(ALL).code)) == [target]


def test_a_gap_held_by_someone_who_never_came_back_can_still_be_filled(study):
    (target,) = collect(study, 1)
    absent = study.signers.enrol(ALL).code
    for _ in range(3):
        write(study, absent)
    for _ in range(2):
        visit(study, study.signers.enrol(ALL, forge_only=True).code)
    assert study.overview.progress_of(study.signers.get(target)).is_complete


def test_a_return_visit_fills_a_gap_held_by_someone_who_never_came_back(study):
    first, second = collect(study, 2)
    absent = study.signers.enrol(Consent()).code
    write(study, absent), write(study, absent), write(study, absent)
    assert study.overview.interrupted_signer() == absent
    visit(study, study.signers.enrol(Consent()).code)
    assert study.overview.interrupted_signer() is None
    assert [progress.sets_available for progress in study.overview.all_progress()[:2]] == [1, 0]
    assert targets(visit(study, first)) == [second]
    assert [progress.sets_available for progress in study.overview.all_progress()] == [0] * 4


def test_a_trainee_is_given_only_as_many_sets_as_asked(study):
    codes = collect(study, 3)
    trainee = study.signers.enrol(ALL, forge_only=True).code
    assert study.schedule.assign_owed_sets(trainee, 1) == [codes[2]]
    assert [take.target for take in visit(study, trainee)] == [codes[2]] * 2


def test_the_target_shown_is_typical_and_unflagged(tmp_path):
    usual, other = SyntheticSigner(2).sign(4), SyntheticSigner(3).sign(1)
    protocol = short(sets=["genuine", "forgery"], genuine_per_set=5)
    with new_study(tmp_path, protocol=protocol) as study:
        target, forger = (study.signers.enrol(ALL).code for _ in range(2))
        ids = [
            study.takes.save(Draft(study.schedule.advance(target), capture(signature))).id
            for signature in other + usual
        ]
        visit(study, forger, takes=5)
        first = write(study, forger).circumstances.shown
        assert first in ids[1:]
        study.takes.set_findings(first, [NOTE])
        assert study.schedule.advance(forger).shown in set(ids[1:]) - {first}
        for take_id in ids:
            study.takes.set_findings(take_id, [NOTE] if take_id == ids[2] else [QUERY])
        assert study.schedule.advance(forger).shown == ids[2]
        study.takes.set_findings(ids[2], [QUERY])
        assert study.schedule.advance(forger) is None


def test_a_second_session_starts_when_it_is_due(tmp_path, monkeypatch):
    protocol = Protocol.load("biosecure-ds2").adjusted(genuine_per_set=1, forgeries_per_set=1)
    with new_study(tmp_path, protocol=protocol) as study:
        codes = collect(study, 5)
        assert {s.due_back for s in study.overview.all_progress()} == {date.today() + timedelta(14)}
        assert visit(study, codes[4]) == []
        assert {take.session for take in visit(study, codes[0], early=True)} == {2}
        later = time.time_ns() + 15 * 86_400 * 10**9
        monkeypatch.setattr("time.time_ns", lambda: later)
        assert [take.role[0] for take in visit(study, codes[4])] == list("gfgfg")
        for code in codes[1:4]:
            visit(study, code)
        for writer in study.corpus().values():
            assert [take.session for take in writer.genuine_takes] == [1, 1, 1, 2, 2, 2]
            assert len({take.forger for take in writer.forged_takes}) == 4
        assert {(s.due_back, s.is_complete) for s in study.overview.all_progress()} == {
            (None, True)
        }


def test_resuming_on_the_same_day_stays_in_its_session(tmp_path):
    with new_study(tmp_path, protocol=short(sessions=2)) as study:
        code = study.signers.enrol(ALL).code
        for _ in range(4):
            write(study, code)
        assert study.schedule.begin_visit(code) == 1
        study.schedule.end_visit(code)
        assert study.schedule.begin_visit(code) == 2


def test_closing_lists_the_gaps_and_accepts_no_more(study):
    codes = collect(study, 3)
    gaps = study.close_collection()
    assert [(gap.signer.code, gap.forgers_owed) for gap in gaps] == [(codes[1], 1), (codes[2], 2)]
    for attempt in (lambda: study.signers.enrol(ALL), lambda: visit(study, codes[0])):
        with pytest.raises(SigcapError, match="closed"):
            attempt()
    study.reopen_collection()
    assert len(visit(study, codes[0])) == 4


def test_asking_for_the_next_step_writes_nothing_and_saving_it_reserves_the_target(study):
    target, _ = collect(study, 2)
    code = study.signers.enrol(ALL).code
    with pytest.raises(SigcapError, match="no visit under way"):
        study.schedule.next_step(code)
    study.schedule.begin_visit(code)
    steps = []
    while True:
        with Study.open(study.path, read_only=True) as reader:
            step = reader.schedule.next_step(code)
        if step is None:
            break
        steps.append(step)
        study.takes.save(Draft(step, capture()))
    assert [step.number for step in steps] == [1, 2] * 4
    assert [take_set.done for take_set in study.schedule.sets(code)] == [2] * 4
    assert len({step.shown for step in steps if step.target == target}) == 1
