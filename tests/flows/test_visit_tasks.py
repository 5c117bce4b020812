from datetime import date

import pytest

from sigcap.flows import study_words
from sigcap.flows.paper import piles_for_session
from sigcap.flows.review.signers import protocol_concerns
from sigcap.flows.review.takes import study_takes
from sigcap.flows.visit import Visit
from sigcap.flows.visit_words import heading, hint, prompt, status_message, take_name
from sigcap.study.records import Role
from sigcap.synthetic import SyntheticSigner
from tests.drawings import capitals, spiral
from tests.engine.checks.takes import DOT
from tests.flows.pieces import HeldRunner, in_pieces
from tests.study.collecting import ALL, capture, collect, new_study, short

SIGNATURES = SyntheticSigner(2, duration=2).sign(3)
TASKS = {
    "capitals": {"prompt": "Capitals, {number} of {total}", "takes": 2},
    "spiral": {"prompt": "A spiral", "frame_mm": [60, 45], "end_of_take_s": 3},
}
PROTOCOL = short(sets=["capitals", "genuine", "spiral", "genuine"], tasks=TASKS)


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path, protocol=PROTOCOL) as made:
        yield made


def begin(study, code=None, jobs=None):
    """No job is ever answered, since a task needs none."""
    code = code or study.signers.enrol(ALL).code
    return Visit(study, code, jobs or HeldRunner(), lambda is_new_query: None)


def write(visit, *signatures):
    for each in signatures:
        visit.pen_started()
        visit.pen_finished(capture(each))


def counted(visit):
    return [take_name(take, visit) for take in visit.takes if take.counts]


def test_a_visit_asks_for_each_task_in_its_own_words(study):
    visit = begin(study)
    assert (prompt(visit), heading(visit)[-20:]) == ("Capitals, 1 of 2", "capitals, set 1 of 1")
    write(visit, capitals("ATE"), capitals("ATE"))
    assert hint(visit).startswith("Next, your own signature")
    visit.proceed()
    write(visit, *SIGNATURES[:2])
    assert hint(visit).startswith("Next, something other")
    visit.proceed()
    assert prompt(visit) == "A spiral"
    write(visit, spiral())
    assert counted(visit) == ["Capitals 1", "Capitals 2", "Signature 1", "Signature 2", "Spiral 1"]


def test_a_task_is_compared_with_nothing(study):
    jobs = HeldRunner()
    visit = begin(study, jobs=jobs)
    write(visit, capitals("ATE"), capitals("LILT"))
    visit.live.check_again()
    assert jobs.waiting == []
    visit.proceed()
    write(visit, SIGNATURES[0])
    assert visit.compared_with(visit.takes[0]) is None


@pytest.mark.parametrize(
    ("written", "found", "counts"),
    [
        (spiral(30), [], True),
        (capitals("TALL ELITE"), [], True),
        (capitals("I"), ["line note"], True),
        (capitals("I", line_s=0.2), ["too_short query"], True),
        (DOT, ["dot fault"], False),
    ],
)
def test_only_a_dot_rules_out_a_task_take(study, written, found, counts):
    visit = begin(study)
    write(visit, written)
    (take,) = visit.takes
    assert [f"{finding.code} {finding.severity}" for finding in take.findings] == found
    assert take.counts == counts


def test_the_pause_limit_is_the_tasks_and_grows_with_the_writers_pauses(study):
    visit, waits = begin(study), []
    for space_s in (0.5, 3, 8):
        visit.pen_paused(capitals("AT LE", space_s), waits.append)
    assert waits == pytest.approx([4, 6.4, 10], abs=0.1)


def test_the_rest_of_a_name_is_joined_to_it_and_never_becomes_a_signature(study):
    visit = begin(study)
    write(visit, capitals("ATE"))
    for piece in in_pieces(capitals("AT LE"), 0.5):
        visit.pen_started()
        visit.pen_finished(piece)
    assert "C counts it as a take of capitals" in status_message(visit).text
    visit.count()
    assert [take.counts for take in visit.takes] == [True, False, True]
    visit.undo()
    visit.join()
    assert counted(visit) == ["Capitals 1", "Capitals 2"]
    assert visit.selected.duration > capitals("AT LE").duration
    visit.proceed()
    write(visit, SIGNATURES[0])
    assert visit.joinable is None


def test_what_follows_forgeries_is_not_offered_as_a_signature_before_a_task(tmp_path):
    protocol = short(sets=["genuine", "forgery", "spiral", "capitals"], tasks=TASKS)
    with new_study(tmp_path, protocol=protocol) as study:
        collect(study, 1)
        visit = begin(study)
        visit.skip(whole_set=True)
        visit.proceed()
        visit.proceed()  # Past the practice.
        write(visit, *SIGNATURES)
        assert visit.role_if_counted(visit.selected) is Role.FORGERY


def test_a_skipped_task_resumes_can_be_undone_and_is_owed(study):
    visit = begin(study)
    write(visit, capitals("ATE"))
    visit.skip()
    visit = begin(study, visit.code)
    assert (visit.step.role, visit.step.number, visit.selected) == (Role.GENUINE, 1, None)
    visit.undo()
    assert (visit.step.task, visit.step.number) == ("capitals", 2)
    (person,) = study.overview.gaps()
    assert study_words.status(person).startswith(
        "Interrupted, owes 4 signatures, 1 take of capitals and 1"
    )


def test_on_paper_another_frame_takes_a_new_sheet_of_its_own_pile(tmp_path):
    protocol = PROTOCOL.adjusted(paper=True)
    with new_study(tmp_path, protocol=protocol) as study:
        visit, asked = begin(study), []
        while visit.step:
            asked.append("new sheet" in prompt(visit))
            write(visit, SIGNATURES[0])
            visit.proceed()
            if len(asked) == 5:
                visit = begin(study, visit.code)
    assert [take.circumstances.paper_frame for take in visit.takes] == [1, 2, 3, 4, 1, 16, 17]
    assert asked == [False] * 4 + [True, True, False]
    piles = [(len(sheet), pages, title) for sheet, pages, title in piles_for_session(protocol)]
    assert piles == [(15, 2, ""), (4, 1, "spiral")]


def test_the_review_shows_task_takes_and_what_is_lacking(study):
    visit = begin(study)
    write(visit, capitals("I"))
    (take,) = (take for group in study_takes(study, visit.code).values() for take in group)
    assert ("capitals" in take.title, len(take.findings)) == (True, 1)
    concerns = protocol_concerns(study.overview.gaps()[0], date.today())
    assert "Ask them back for 1 take of spiral." in [concern.text for concern in concerns]
