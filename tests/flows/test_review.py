import shutil
from datetime import date, timedelta

import pytest

from sigcap.analysis.survey import survey
from sigcap.corpus import Take, Writer
from sigcap.engine.norms import Norms
from sigcap.errors import SigcapError
from sigcap.flows.demo import create_demo
from sigcap.flows.review.signers import ConcernKind, matching, protocol_concerns
from sigcap.flows.review.state import FolderReview, StudyReview
from sigcap.flows.review.takes import TakeGroup, folder_takes
from sigcap.study.records import OperatorAnswer
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.analysis.corpora import as_folder, signing_in
from tests.engine.coach.distortions import retimed
from tests.flows.runner import HeldJobs
from tests.study.collecting import QUERY, collect, new_study, short


class Display:
    is_open = True

    def __init__(self):
        self.messages = []

    def show_review(self):
        pass

    def notify(self, text, tone):
        self.messages.append((tone, text))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    create_demo(path := tmp_path_factory.mktemp("demo") / "demo.sigcap", 4)
    return path


@pytest.fixture
def display():
    return Display()


@pytest.fixture
def jobs():
    return HeldJobs()


@pytest.fixture
def review(demo, tmp_path, jobs, display):
    with Study.open(shutil.copy(demo, tmp_path)) as study:
        review = StudyReview(study, jobs, display)
        review.refresh()
        jobs.finish()
        yield review


def concern_kinds(review, code):
    return [concern.kind for concern in review.concerns if concern.code == code]


def test_rows_show_progress_and_profiles_are_measured_once(review, jobs):
    progress = [(row.genuine, row.forgeries, row.forgeries_goal) for row in review.rows]
    assert progress == [(25, 15, 25), (25, 10, 25), (25, 5, 25), (25, 0, 25)]
    assert all(row.animals for row in review.rows)
    review.refresh()
    assert not jobs.waiting


def test_takes_are_grouped(review):
    first, second = (row.code for row in review.rows[:2])
    groups = review.takes(second)
    assert [len(groups[group]) for group in TakeGroup] == [25, 10, 5, 0]
    assert groups[TakeGroup.MADE][0].title == f"Forgery of {first}"


def test_excluding_and_restoring_move_a_take_and_the_measures(review, jobs):
    code, before = review.rows[0].code, review.rows[0].profile
    take = review.takes(code)[TakeGroup.OWN][0]
    review.exclude(take.id, " sneezed ")
    review.annotate(take.id, "had a cold")
    jobs.finish()
    (aside,) = review.takes(code)[TakeGroup.SET_ASIDE]
    assert aside.remarks == ["Note: had a cold", "Excluded: sneezed."]
    assert ConcernKind.SIGNATURES in concern_kinds(review, code)
    assert review.rows[0].profile.personal_entropy != before.personal_entropy
    review.restore(take.id)
    jobs.finish()
    assert review.rows[0].profile == before


def test_a_change_while_measuring_is_measured_too(review, jobs):
    for row in review.rows[:2]:
        review.exclude(review.takes(row.code)[TakeGroup.OWN][0].id, "")
    assert len(jobs.waiting) == 1
    jobs.finish()
    assert [row.profile.genuine for row in review.rows] == [24, 24, 25, 25]


@pytest.mark.parametrize(
    ("answer", "kept"), [(OperatorAnswer.AGREED, 24), (OperatorAnswer.OVERRULED, 25)]
)
def test_a_query_comes_first_until_it_is_answered(review, answer, kept):
    code = review.rows[3].code
    take = review.takes(code)[TakeGroup.OWN][4]
    review.study.takes.set_findings(take.id, [QUERY])
    review.refresh()
    assert (review.concerns[0].kind, review.concerns[0].take) == (ConcernKind.QUERY, take.id)
    assert review.takes(code)[TakeGroup.OWN][4].has_open_query
    review.answer(take.id, answer)
    assert ConcernKind.QUERY not in concern_kinds(review, code)
    assert review.rows[3].genuine == kept


def test_a_damaged_take_is_listed_so_that_it_can_be_excluded(review, jobs):
    code = review.rows[0].code
    damaged, other = review.takes(code)[TakeGroup.OWN][:2]
    review.study.store.run("UPDATE signatures SET data = x'00' WHERE take = ?", damaged.id)
    review.exclude(other.id, "")
    jobs.finish()
    assert review.rows[0].profile.genuine == 23
    assert review.takes(code)[TakeGroup.OWN][0].signature is None
    review.exclude(damaged.id, "damaged")
    jobs.finish()
    assert review.rows[0].profile.genuine == 23


def test_forgers_are_ranked_again_only_after_a_change(review, jobs):
    for _ in range(2):
        review.rank_forgers()
        jobs.finish()
    assert {forger.id for forger in review.forgers} == {row.code for row in review.rows[1:]}
    assert jobs.done.count("Ranking forgers") == 1
    review.exclude(review.takes(review.rows[0].code)[TakeGroup.FORGED][0].id, "")
    review.rank_forgers()
    jobs.finish()
    assert jobs.done.count("Ranking forgers") == 2


def answer_late(jobs, change):
    """Do the next job, make a change, and only then deliver the answer."""
    _, job, then, _ = jobs.waiting.pop(0)
    answer = job()
    change()
    then(answer)
    jobs.finish()


def test_norms_adopted_while_measuring_label_everyone_as_analyze_does(review, jobs, tmp_path):
    review.save_norms(path := tmp_path / "own.json")
    jobs.finish()
    review.exclude(review.takes(review.rows[0].code)[TakeGroup.OWN][0].id, "")
    answer_late(jobs, lambda: review.adopt_norms(path))
    analysed = survey(review.study.corpus()).profiles
    assert all(row.profile.norms == Norms.read(path) for row in review.rows)
    assert all(row.profile.animals == analysed[row.code].animals for row in review.rows)


def test_a_profile_that_arrives_after_its_takes_changed_is_made_again(review, jobs):
    first, second, *_ = review.takes(review.rows[0].code)[TakeGroup.OWN]
    review.exclude(first.id, "")
    answer_late(jobs, lambda: review.exclude(second.id, ""))
    assert review.rows[0].profile.genuine == 23


def test_a_ranking_that_arrives_after_its_takes_changed_is_not_shown(review, jobs):
    take = review.takes(review.rows[0].code)[TakeGroup.FORGED][0]
    review.rank_forgers()
    answer_late(jobs, lambda: review.exclude(take.id, ""))
    assert review.forgers == survey(review.study.corpus()).forgers


def test_saved_norms_can_be_adopted_and_dropped(review, jobs, display, tmp_path):
    builtin, path = review.norms, tmp_path / "own.json"
    with pytest.raises(SigcapError, match=r"\.json"):
        review.save_norms(review.study.path)
    review.save_norms(path)
    jobs.finish()
    assert "only 4 signers" in display.messages[-1][1]
    review.adopt_norms(path)
    jobs.finish()
    assert all(row.profile.norms == Norms.read(path) != builtin for row in review.rows)
    path.write_text("{}")
    with pytest.raises(SigcapError, match="cannot be used"):
        review.adopt_norms(path)
    review.adopt_norms(None)
    assert review.norms == builtin


def test_someone_between_sessions_needs_attention_only_when_due(tmp_path):
    with new_study(tmp_path, protocol=short(sessions=2, days_between_sessions=14)) as study:
        collect(study, 1)
        (person,) = study.overview.all_progress()
    assert not list(protocol_concerns(person, date.today()))
    (concern,) = protocol_concerns(person, date.today() + timedelta(15))
    assert concern.kind is ConcernKind.DUE


def test_a_folder_is_listed_measured_and_filtered(tmp_path, jobs, display):
    folder = as_folder(signing_in([1, 4, 4]), tmp_path)
    spoilt = sorted(folder.glob("3/*/*"))[0]
    spoilt.write_text("spoilt")
    review = FolderReview(folder, jobs, display)
    review.refresh()
    jobs.finish()
    assert [(row.code, row.genuine) for row in review.rows] == [("1", 5), ("2", 5), ("3", 4)]
    assert spoilt.name in review.concerns[0].text
    assert concern_kinds(review, "3") == [ConcernKind.SIGNATURES]
    assert len(review.takes("1")[TakeGroup.OWN]) == 5
    for text, name, code in (
        ("GOAT", "Everyone", "1"),
        ("sheep 2", "Incomplete", "2"),
        ("", "No animal yet", "3"),
    ):
        assert [row.code for row in matching(review.rows, text, name)] == [code]


def test_a_folder_without_signatures_says_so(tmp_path, jobs, display):
    review = FolderReview(tmp_path, jobs, display)
    review.refresh()
    with pytest.raises(SigcapError, match="holds no signature files"):
        jobs.finish()
    assert not review.working


def test_a_job_that_fails_unexpectedly_is_no_longer_under_way(review, jobs):
    review.rank_forgers()
    *_, failed = jobs.waiting.pop()
    with pytest.raises(MemoryError):
        failed(MemoryError())
    assert review.working == []


def test_a_fluent_forgery_among_slow_ones_is_not_called_a_fragment():
    signatures = SyntheticSigner(2).sign(10)
    own = [Take(f"own {n}", each) for n, each in enumerate(signatures[:5])]
    forged = [
        Take(f"forged {n}", retimed(each, slice(None), slowness)[0])
        for n, (each, slowness) in enumerate(zip(signatures[5:], (4, 4, 4, 1, 0.3), strict=True))
    ]
    takes = folder_takes(Writer("ann", own, forged))[TakeGroup.FORGED]
    assert [take.id for take in takes if "fragment" in " ".join(take.remarks)] == ["forged 4"]


def test_those_who_only_forged_are_listed_last(tmp_path, jobs, display):
    with new_study(tmp_path) as study:
        forger = study.signers.enrol(None, forge_only=True).code
        signers = collect(study, 2)
        review = StudyReview(study, jobs, display)
        review.refresh()
        assert [row.code for row in review.rows] == [*signers, forger]
