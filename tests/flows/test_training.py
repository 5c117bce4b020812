from dataclasses import replace

import pytest

from sigcap import SigcapError, relative_entropy
from sigcap.analysis.tuning.trials import joined
from sigcap.capture.derive import derive
from sigcap.capture.samples import Device, Source
from sigcap.corpus import ForgeryKind
from sigcap.engine.coach import Coach
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.findings import Finding, Severity
from sigcap.flows.profiles import measuring_job, store_profiles
from sigcap.flows.training.practice import Practice
from sigcap.flows.training.state import Training
from sigcap.flows.training.targets import lesson_on, training_targets
from sigcap.flows.training.trainee import Trainee
from sigcap.flows.training.words import hint, trainee_line
from sigcap.study.errors import StorageError
from sigcap.study.protocol import Protocol
from sigcap.study.records import Attempt, Draft, Status
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.flows.pieces import HeldRunner, in_pieces
from tests.flows.runner import run_now

FORGER = SyntheticSigner(500)
WILLING = Consent(forged=True, training=True)


@pytest.fixture
def study(tmp_path):
    protocol = Protocol.load("mcyt").adjusted(sets=["genuine", "genuine", "forgery"])
    with Study.create(tmp_path / "lab.sigcap", protocol) as made:
        yield made


def add_signer(study, signer, consent=WILLING, takes=10):
    code = study.signers.enrol(consent).code
    with study.transaction():
        for signature in signer.sign(takes):
            study.takes.save(Draft(study.schedule.advance(code), signature))
        study.schedule.end_visit(code)
    return code


def target_named(study, name):
    return next(target for target in training_targets(study) if name in (target.name, target.code))


def practice_on(study, name, trainee=None, run=run_now):
    trainee = trainee or study.signers.enrol(Consent(), forge_only=True).code
    return Practice(study, trainee, target_named(study, name), run, lambda: None)


def attempt(practice, signer, skill, count=1):
    forgeries = FORGER.forge(signer, skill, count, start=len(practice.curve))
    captures = [derive(as_recording(forgery)) for forgery in forgeries]
    for capture in captures:
        practice.submit(capture)
    return [capture.signature for capture in captures]


def test_only_consenting_signers_with_five_signatures_are_targets_the_easiest_first(study):
    long = add_signer(study, SyntheticSigner(1, duration=5))
    short = add_signer(study, SyntheticSigner(2, duration=1.2))
    add_signer(study, SyntheticSigner(3), Consent(forged=True, published=True))
    add_signer(study, SyntheticSigner(4), takes=4)
    targets = training_targets(study)
    assert [(each.name, each.code, each.level) for each in targets if each.seed is None] == [
        ("Signature 1", short, "Easy"),
        ("Signature 2", long, "Hard"),
    ]
    assert {each.level for each in targets if each.seed} == {"Easy", "Medium", "Hard"}


def test_a_signer_whom_forgers_matched_closely_counts_as_easier(study):
    signer = SyntheticSigner(1, duration=3)
    code = add_signer(study, signer)
    before = target_named(study, code).difficulty
    forger = study.signers.enrol(WILLING, forge_only=True).code
    for forgery in signer.sign(5, start=10):
        study.takes.save(Draft(study.schedule.advance(forger), forgery))
    store_profiles(study, measuring_job(study)())
    assert target_named(study, code).difficulty < 0.8 * before


def test_a_consent_taken_back_ends_training_on_that_signer(study):
    code = add_signer(study, SyntheticSigner(1))
    target = target_named(study, code)
    study.signers.set_consent(code, Consent(forged=True))
    with pytest.raises(SigcapError, match="has not consented to being a training target"):
        lesson_on(target, study)


def test_nobody_trains_on_their_own_signature(study):
    code = add_signer(study, SyntheticSigner(1))
    with pytest.raises(SigcapError, match="their own signature"):
        practice_on(study, code, trainee=code)


def test_relative_entropy_is_that_of_the_last_five_attempts_even_after_leaving(study):
    signer = SyntheticSigner(2)
    first = practice_on(study, "Synthetic F")
    made = attempt(first, signer, 0.3, 4)
    assert [point.relative_entropy for point in first.curve] == [None] * 4
    second = practice_on(study, "Synthetic F", first.trainee)
    made += attempt(second, signer, 0.8, 3)
    genuine = UsableSignatures.of_usable(signer.sign(10)).chosen(5)
    expected = relative_entropy(genuine, made[-5:])
    assert second.curve[-1].relative_entropy == pytest.approx(expected, rel=0.02)


def test_the_learning_curve_is_kept_by_trainee_and_target_in_the_default_file():
    with Study.for_training() as study:
        practice = practice_on(study, "Synthetic F")
        for skill in (0.1, 0.5, 0.9):
            attempt(practice, SyntheticSigner(2), skill)
        other = practice_on(study, "Synthetic F").trainee
    with Study.for_training() as study:
        curve = Trainee(study, practice.trainee).curve(practice.target)
        assert curve == practice.curve
        assert curve[0].closeness < curve[1].closeness < curve[2].closeness
        assert Trainee(study, other).curve(practice.target) == []
        assert Trainee(study, practice.trainee).curve(target_named(study, "Synthetic A")) == []


def test_the_stages_lead_from_still_to_replay_to_tracing_and_are_recorded(study):
    practice = practice_on(study, "Synthetic F")
    for following in (ForgeryKind.REPLAY, ForgeryKind.TRACED, None):
        attempt(practice, SyntheticSigner(2), 0.5, 2)
        assert practice.suggested_stage is None
        attempt(practice, SyntheticSigner(2), 0.5)
        assert practice.suggested_stage is following
        practice.set_stage(following)
    kinds = [take.kind for take in study.takes.attempts(practice.trainee)]
    assert kinds == ["still"] * 3 + ["replay"] * 3 + ["traced"] * 3
    assert practice_on(study, "Synthetic F", practice.trainee).stage is ForgeryKind.TRACED


def test_a_good_trainee_gives_owed_forgeries_which_record_the_training(study):
    signer = SyntheticSigner(2)
    code = add_signer(study, signer)
    practice = practice_on(study, code)
    attempt(practice, signer, 0.1, 5)
    with pytest.raises(SigcapError, match="needs a median closeness of 40"):
        Trainee(study, practice.trainee).take_on_owed()
    attempt(practice, signer, 0.95, 3)
    assert study.corpus()[code].forgeries == []

    trainee = Trainee(study, practice.trainee)
    assert trainee.take_on_owed() == trainee.take_on_owed() == [code]
    step = study.schedule.advance(trainee.code)
    forgery = study.takes.save(Draft(step, FORGER.forge(signer, 0.9, 1, start=50)[0]))
    assert (forgery.target, forgery.circumstances.training_on_target) == (code, 8)
    assert len(study.corpus()[code].forgeries) == 1


def test_closeness_on_the_older_scale_is_off_the_curve_and_qualifies_nobody(study):
    first = practice_on(study, "Synthetic F")
    for forgery in FORGER.forge(SyntheticSigner(2), 0.5, 5):
        capture, scores = derive(as_recording(forgery)), {"closeness": 90, "relative_entropy": None}
        old = Attempt(first.trainee, capture, ForgeryKind.STILL, scores, *first.target.stored_as)
        study.takes.save_attempt(old)
    practice = practice_on(study, "Synthetic F", first.trainee)
    assert (practice.curve, Trainee(study, first.trainee).is_good) == ([], False)
    assert "older scale" in hint(practice).text
    attempt(practice, SyntheticSigner(2), 0.5)
    assert len(Trainee(study, first.trainee).curve(first.target)) == 1
    assert "older scale" not in hint(practice).text


def test_a_doubled_attempt_is_said_to_be_so_and_set_aside(study):
    practice = practice_on(study, "Synthetic F")
    practice.submit(derive(as_recording(joined(*FORGER.forge(SyntheticSigner(2), 0.8, 2)))))
    assert "more than one attempt" in hint(practice).text
    assert (practice.refused, practice.curve) == (True, [])
    (stored,) = study.takes.attempts(practice.trainee)
    assert stored.status is not Status.KEPT
    attempt(practice, SyntheticSigner(2), 0.8)
    assert (practice.refused, practice.problem, len(practice.curve)) == (False, "", 1)


@pytest.mark.parametrize("stage", [ForgeryKind.STILL, ForgeryKind.REPLAY])
def test_the_hint_suits_the_stage(study, stage):
    practice = practice_on(study, "Synthetic F")
    practice.set_stage(stage)
    shown = practice.lesson.shown
    practice.submit(derive(as_recording(replace(shown, pressure=shown.pressure / 2))))
    assert ("Press harder" in hint(practice).text) == (stage is ForgeryKind.REPLAY)


def test_a_good_trainee_is_told_when_nothing_is_owed(study):
    practice = practice_on(study, "Synthetic F")
    attempt(practice, SyntheticSigner(2), 1, 5)
    with pytest.raises(SigcapError, match="lacks no forgeries"):
        Trainee(study, practice.trainee).take_on_owed()


def test_signatures_that_are_owed_are_not_missing_forgeries(study):
    add_signer(study, SyntheticSigner(2), Consent(forged=False), takes=3)
    assert not Training(study).study_lacks_forgeries
    add_signer(study, SyntheticSigner(3))
    assert Training(study).study_lacks_forgeries


def test_a_take_in_doubt_is_no_reference_for_a_trainee(study):
    code = add_signer(study, SyntheticSigner(2), takes=6)
    doubted, *sound = study.takes.by(code)
    query = Finding("not_this_signer", "Whose is it?", Severity.QUERY)
    study.takes.set_findings(doubted.id, [query])
    lesson = lesson_on(target_named(study, code), study)
    assert [each.duration for each in lesson.references] == [take.duration for take in sound]
    study.takes.set_findings(sound[0].id, [query])
    assert code not in [target.code for target in training_targets(study)]


def test_a_straight_line_is_no_attempt(study):
    practice = practice_on(study, "Synthetic F")
    (own,) = SyntheticSigner(2).sign(1)
    practice.submit(derive(as_recording(replace(own, y=own.x / 4))))
    assert practice.refused
    assert "straight line" in practice.problem
    assert study.takes.attempts(practice.trainee) == practice.curve == []


def test_a_mouse_gets_feedback_but_stays_out_of_a_study_that_forbids_it(study):
    practice = practice_on(study, "Synthetic F")
    recording = as_recording(SyntheticSigner(2).sign(1, start=20)[0])
    practice.submit(derive(replace(recording, device=Device("Mouse", Source.MOUSE))))
    assert practice.feedback.pressure is None
    assert "not kept" in practice.problem
    assert study.takes.attempts(practice.trainee) == []


def test_an_attempt_that_could_not_be_saved_is_held_until_it_can_be(study, monkeypatch):
    def full_disk(_):
        raise StorageError("The disk is full.")

    practice = practice_on(study, "Synthetic F")
    with monkeypatch.context() as broken:
        broken.setattr(study.takes, "save_attempt", full_disk)
        attempt(practice, SyntheticSigner(2), 0.5)
        assert "The disk is full." in practice.problem
        assert not practice.finish()
        assert [practice.leave(), practice.leave()] == [False, True]
    attempt(practice, SyntheticSigner(2), 0.5)
    assert practice.problem == ""
    assert Trainee(study, practice.trainee).curve(practice.target) == practice.curve


def test_leaving_before_the_answer_keeps_the_attempt_once(study):
    waiting = []
    practice = practice_on(study, "Synthetic F", run=lambda *job: waiting.append(job))
    attempt(practice, SyntheticSigner(2), 0.5)
    assert practice.is_judging
    assert practice.finish()
    for job in waiting:
        run_now(*job)
    assert len(study.takes.attempts(practice.trainee)) == 1
    assert Trainee(study, practice.trainee).curve(practice.target) == []


def test_an_attempt_that_the_coach_cannot_score_is_refused(study, monkeypatch):
    def refuse(*_):
        raise SigcapError("It cannot be aligned.")

    monkeypatch.setattr(Coach, "assess", refuse)
    practice = practice_on(study, "Synthetic F")
    attempt(practice, SyntheticSigner(2), 0.5)
    assert (practice.refused, hint(practice)) == (True, ("It cannot be aligned.", "warn"))
    assert practice.finish()
    assert study.takes.attempts(practice.trainee) == []


def test_an_attempt_whose_job_crashed_is_kept_without_scores(study):
    waiting = []
    practice = practice_on(study, "Synthetic F", run=lambda *call: waiting.append(call))
    attempt(practice, SyntheticSigner(2), 0.5)
    _, _, failed = waiting[-1]
    with pytest.raises(SigcapError, match="stopped"):
        failed(SigcapError("The background process stopped."))
    assert practice.finish()
    assert len(study.takes.attempts(practice.trainee)) == 1


def test_the_own_file_asks_no_consent_offers_no_real_target_and_keeps_the_last_code_hidden():
    first = Training()
    add_signer(first.study, SyntheticSigner(1), takes=5)
    first.choose(None)
    assert all(target.seed for target in first.targets())
    code = first.practise(first.targets()[0], run_now, lambda: None).trainee
    assert first.study.signers.get(code).consent is None
    assert code in trainee_line(first)
    first.close()
    second = Training()
    assert (second.trainee.code, second.study_lacks_forgeries) == (code, False)
    assert code not in trainee_line(second)
    second.close()


def test_in_a_study_nobody_sees_a_real_signature_or_is_recorded_before_consenting(study):
    target = add_signer(study, SyntheticSigner(1))
    earlier = study.signers.enrol(None, forge_only=True)
    training = Training(study)
    assert all(each.seed for each in training.targets())
    for person in (None, earlier):
        assert training.needs_consent(person)
        with pytest.raises(SigcapError, match="consents before"):
            training.choose(person)
    for name in (target, "Synthetic F"):
        with pytest.raises(SigcapError, match="has not consented"):
            practice_on(study, name, earlier.code)
    assert len(study.signers.all()) == 2

    study.signers.set_consent(earlier.code, Consent(published=True))
    training.choose(training.find(earlier.code.lower()))
    assert not training.needs_consent(study.signers.get(earlier.code))
    assert [each.code for each in training.targets() if each.code] == [target]


def test_a_closed_collection_says_so_before_the_consent_form(study):
    study.close_collection()
    with pytest.raises(SigcapError, match="closed"):
        Training(study).find(" ")


def kept(study, practice):
    attempts = study.takes.attempts(practice.trainee)
    return [take.duration for take in attempts if take.status is Status.KEPT]


@pytest.mark.parametrize("cuts", [(0.35,), (0.3, 0.6)])
@pytest.mark.parametrize("slow_engine", [False, True])
def test_the_pieces_of_an_attempt_are_joined_and_scored_once(study, cuts, slow_engine):
    run = HeldRunner() if slow_engine else run_now
    practice = practice_on(study, "Synthetic F", run=run)
    (forgery,) = FORGER.forge(SyntheticSigner(2), 0.8, 1)
    for piece in in_pieces(forgery, *cuts):
        practice.submit(piece)
    if slow_engine:
        run.finish()
    assert hint(practice).text.startswith("Joined")
    assert len(practice.curve) == 1
    assert Trainee(study, practice.trainee).curve(practice.target) == practice.curve
    (duration,) = kept(study, practice)
    assert duration > forgery.duration


def test_a_piece_that_was_scored_leaves_the_curve_once_it_is_joined(study):
    practice = practice_on(study, "Synthetic F")
    first, second = in_pieces(FORGER.forge(SyntheticSigner(2), 0.8, 1)[0], 0.4)
    practice.submit(first)
    assert (practice.curve, hint(practice).tone) == ([], "warn")
    practice.score_fragment()
    assert len(practice.curve) == len(kept(study, practice)) == 1
    practice.submit(second)
    assert len(practice.curve) == len(kept(study, practice)) == 1
    assert len(study.takes.attempts(practice.trainee)) == 2


def test_another_signature_is_not_said_to_be_a_part_of_the_target(study):
    practice = practice_on(study, "Synthetic F")
    practice.submit(derive(as_recording(SyntheticSigner(14, duration=0.9).sign(1)[0])))
    assert practice.has_fragment
    assert "or another signature" in hint(practice).text


def test_part_of_a_signature_is_stored_but_never_scored(study):
    practice = practice_on(study, "Synthetic F")
    practice.submit(in_pieces(FORGER.forge(SyntheticSigner(2), 0.8, 1)[0], 0.4)[0])
    assert "only part" in hint(practice).text
    assert practice.finish()
    assert (practice.curve, kept(study, practice)) == ([], [])
    assert len(study.takes.attempts(practice.trainee)) == 1
