from dataclasses import fields, replace

import numpy as np
import pytest

from sigcap.capture.samples import Source
from sigcap.corpus import ForgeryKind
from sigcap.errors import SigcapError
from sigcap.findings import FRAGMENT, Finding, Severity
from sigcap.signature import Signature
from sigcap.study.records import Attempt, Draft, OperatorAnswer, Status
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from tests.study.collecting import (
    ALL,
    FAULT,
    NOTE,
    QUERY,
    capture,
    collect,
    new_study,
    short,
    write,
)


@pytest.mark.parametrize("absent", [(), ("pressure",), ("pressure", "azimuth", "altitude")])
def test_a_capture_comes_back_exactly(study, code, absent):
    sent = capture(replace(capture().signature, **dict.fromkeys(absent)))
    take = study.takes.save(Draft(study.schedule.advance(code), sent))
    stored = study.takes.capture(take.id)
    assert stored.recording.samples.tobytes() == sent.recording.samples.tobytes()
    assert stored.timing == sent.timing
    for name in ("device", "calibration", "frame"):
        assert getattr(stored.recording, name) == getattr(sent.recording, name)
    for field in fields(Signature):
        assert np.array_equal(*(getattr(c.signature, field.name) for c in (stored, sent)))


def test_saving_a_draft_again_adds_nothing(study, code):
    draft = Draft(study.schedule.advance(code), capture())
    assert study.takes.save(draft) == study.takes.save(draft)
    assert len(study.takes.by(code)) == 1


def test_a_mouse_enters_only_a_study_that_allows_it(study, code, tmp_path):
    by_mouse = capture(source=Source.MOUSE)
    with pytest.raises(SigcapError, match="mouse"):
        study.takes.save(Draft(study.schedule.advance(code), by_mouse))
    with new_study(tmp_path, "trial", short(allow_mouse=True)) as trial:
        step = trial.schedule.advance(trial.signers.enrol(ALL).code)
        assert trial.takes.save(Draft(step, by_mouse)).source is Source.MOUSE


def test_a_redone_take_stays_with_its_reason_and_is_asked_for_again(study, code):
    study.takes.redo(write(study, code).id, "sneezed")
    assert study.schedule.advance(code).number == 1
    assert [(t.status, t.reason) for t in study.takes.by(code)] == [(Status.REDONE, "sneezed")]


@pytest.mark.parametrize(
    ("finding", "answer", "counts"),
    [
        (NOTE, None, True),
        (QUERY, None, True),
        (QUERY, OperatorAnswer.AGREED, False),
        (QUERY, OperatorAnswer.OVERRULED, True),
        (FAULT, None, False),
        (FAULT, OperatorAnswer.OVERRULED, True),
    ],
)
def test_findings_and_the_operator_decide_what_counts(study, code, finding, answer, counts):
    take = write(study, code, findings=[finding])
    if answer:
        study.takes.answer(take.id, answer)
    take = study.takes.set_findings(take.id, [finding, NOTE])  # The engine answers later.
    assert (take.counts, take.findings) == (counts, (finding, NOTE))
    assert take.answers == ({finding.code: answer} if answer else {})
    assert study.schedule.advance(code).number == 1 + counts
    assert study.takes.open_queries() == ([take] if finding == QUERY and not answer else [])


def test_a_query_that_comes_after_an_answer_is_asked_too(study, code):
    cut = Finding("cut_short", "Unfinished?", Severity.QUERY)
    take = write(study, code, findings=[cut])
    study.takes.answer(take.id, OperatorAnswer.OVERRULED, cut.code)
    assert study.takes.open_queries() == []
    take = study.takes.set_findings(take.id, [cut, QUERY])
    assert (take.open_queries, study.takes.open_queries()) == ([QUERY], [take])
    study.takes.redo(take.id, "a slip")
    assert study.takes.restore(take.id).open_queries == [QUERY]


def test_an_answer_stored_by_the_first_release_covers_the_whole_take(study, code):
    take = write(study, code, findings=[QUERY, NOTE])
    study.store.run("UPDATE takes SET decision = 'overruled' WHERE id = ?", take.id)
    assert study.takes.get(take.id).answers == {QUERY.code: OperatorAnswer.OVERRULED}
    assert not study.takes.set_findings(take.id, [QUERY, NOTE]).awaits_answer


def test_a_take_that_was_ever_in_doubt_is_no_reference(study, code):
    sound, noted, kept = (write(study, code, findings=found) for found in ([], [NOTE], [QUERY]))
    study.takes.answer(kept.id, OperatorAnswer.OVERRULED)
    assert study.takes.references(code) == [sound.id, noted.id]


def test_a_fragment_completes_no_target_unless_the_operator_keeps_it(study):
    (target,) = collect(study, 1)
    forger = study.signers.enrol(ALL, forge_only=True).code
    write(study, forger)
    piece = write(study, forger, findings=[Finding(FRAGMENT, "Part of it?", Severity.QUERY)])
    assert study.overview.progress_of(study.signers.get(target)).forgers == 0
    study.takes.answer(piece.id, OperatorAnswer.OVERRULED, FRAGMENT)
    assert study.overview.progress_of(study.signers.get(target)).forgers == 1


def test_excluding_restoring_and_annotating_are_recorded(study, code):
    take = write(study, code)
    study.takes.exclude(take.id, "blot")
    assert code not in study.corpus()
    study.takes.annotate(take.id, "first thought")
    study.takes.restore(take.id)
    assert study.takes.annotate(take.id, "'; <b>fine").note == "'; <b>fine"
    assert len(study.corpus()[code].genuine) == 1
    history = [action for _, action in study.takes.history(take.id)]
    assert history[:3] == ["excluded: blot", "annotated: first thought", "restored"]


def test_a_joined_take_supersedes_its_first_part(study, code):
    step = study.schedule.advance(code)
    first = study.takes.save(Draft(step, capture()))
    whole = study.takes.join([first.id], capture(), [])
    assert [take.id for take in study.corpus()[code].genuine_takes] == [whole.id]
    with pytest.raises(SigcapError, match="piece of a joined"):
        study.takes.restore(first.id)


def test_a_forgery_records_what_led_up_to_it(study):
    (target,) = collect(study, 1)
    forger = study.signers.enrol(None, forge_only=True).code
    for aim in ({"target": target}, {"synthetic_target": "14"}):
        scores = {"closeness": np.float32(61.5)}
        study.takes.save_attempt(Attempt(forger, capture(), ForgeryKind.STILL, scores, **aim))
    study.signers.set_consent(forger, ALL)
    for _ in range(3):
        write(study, forger, practice=True)
    take = write(
        study, forger, kind=ForgeryKind.TRACED, replays=4, paper_frame=7, feedback_visible=False
    )
    known = take.circumstances
    assert (known.practice_takes, known.training_attempts, known.training_on_target) == (3, 2, 1)
    assert (known.replays, known.paper_frame, known.feedback_visible) == (4, 7, False)
    assert study.takes.get(known.shown).signer == target
    (counted,) = study.corpus()[target].forged_takes
    assert (counted.id, counted.forger, counted.kind) == (take.id, forger, ForgeryKind.TRACED)
    assert [t.circumstances.scores for t in study.takes.attempts(forger)] == [scores] * 2


def test_training_on_a_signer_needs_their_consent(study, code):
    (target,) = collect(study, 1, Consent(forged=True))
    with pytest.raises(SigcapError, match="training target"):
        study.takes.save_attempt(Attempt(code, capture(), ForgeryKind.STILL, {}, target))


def test_the_default_training_file_keeps_attempts():
    with Study.for_training() as training:
        trainee = training.signers.enrol(None, forge_only=True).code
        pen = capture(source=Source.MOUSE)
        training.takes.save_attempt(Attempt(trainee, pen, ForgeryKind.REPLAY, {}, None, "14"))
    with Study.for_training() as training:
        assert [t.circumstances.synthetic_target for t in training.takes.attempts(trainee)] == [
            "14"
        ]


def test_a_forgery_is_not_restored_against_its_target_s_wish(study):
    target, _ = collect(study, 2)
    forgery = study.takes.redo(study.takes.imitating(target)[0].id, "blot")
    study.signers.set_consent(target, Consent())
    with pytest.raises(SigcapError, match="not consented"):
        study.takes.restore(forgery.id)
    with pytest.raises(SigcapError, match="not consented"):
        study.takes.answer(forgery.id, OperatorAnswer.OVERRULED)


def test_a_part_of_a_joined_take_cannot_come_to_count_by_a_detour(study, code):
    part = write(study, code)
    study.takes.join([part.id], capture(), [])
    with pytest.raises(SigcapError, match="piece of a joined one"):
        study.takes.exclude(part.id, "to be restored")


def test_neither_a_malformed_take_nor_a_forgery_of_oneself_is_saved(study, code):
    step, pen = study.schedule.advance(code), capture()
    malformed = replace(pen.signature, x=pen.signature.x * float("nan"))
    for mistake, message in (
        (lambda: Draft(step, malformed), "NaN"),
        (lambda: Draft(step, replace(pen, signature=malformed)), "NaN"),
        (lambda: Draft(None, pen), "`step` must be a Step"),
        (lambda: Draft(replace(step, target=code), pen), "their own signature"),
    ):
        with pytest.raises(SigcapError, match=message):
            study.takes.save(mistake())
    assert study.takes.by(code) == []
