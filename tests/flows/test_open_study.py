from datetime import date, timedelta

import pytest

from sigcap.errors import SigcapError
from sigcap.exchange.exporting import export
from sigcap.flows.open_study import OpenStudy, create_study, is_early, permissions_to_ask
from sigcap.flows.profiles import stored_profiles
from sigcap.study.records import Draft
from sigcap.study.signers import Consent, Details
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.flows.runner import HeldJobs
from tests.study.collecting import ALL, capture, collect, new_study, short


class Window:
    is_signing = False

    def __init__(self):
        self.run_job, self.live_jobs, self.warnings = HeldJobs(), HeldJobs(), []

    def run(self, job, then, failed=None):
        self.live_jobs("live", job, then, failed)

    @property
    def is_busy(self):
        return bool(self.run_job.waiting)

    def warn(self, text):
        self.warnings.append(text)


@pytest.fixture
def window():
    return Window()


@pytest.fixture
def flow(tmp_path, window):
    study = new_study(tmp_path, station="A")
    collect(study, 2)
    made = OpenStudy(study, window, lambda: None)
    yield made
    made.close()


def codes(flow):
    return [person.signer.code for person in flow.study.overview.all_progress()]


def test_consent_comes_before_a_visit(flow):
    code = flow.study.signers.enrol(None).code
    assert flow.needs_consent(code)
    flow.record_consent(code, Consent(), Details())
    assert not flow.needs_consent(code)


def test_whoever_only_forges_is_asked_only_about_publication(flow):
    forger = flow.study.signers.get(flow.enrol(Consent(), Details(), forge_only=True))
    assert permissions_to_ask(forger) == permissions_to_ask(None, True) == ("published",)
    assert permissions_to_ask(None) == ("forged", "training", "published")


def test_a_session_is_early_until_its_day(tmp_path):
    with new_study(tmp_path, protocol=short(sessions=2, days_between_sessions=7)) as study:
        collect(study, 1)
        (person,) = study.overview.all_progress()
    assert is_early(person, person.due_back - timedelta(1))
    assert not is_early(person, person.due_back)


def test_someone_with_no_session_to_come_is_never_early(flow):
    assert not is_early(flow.study.overview.all_progress()[0], date.today())


def test_a_code_may_be_typed_loosely_or_in_part(flow):
    code = codes(flow)[0]
    assert flow.code_to_find(code.lower().replace("-", " ")) == code
    assert flow.code_to_find(" a-0 ") == "A-0"


def test_a_closed_collection_takes_nobody_new(flow):
    everyone = flow.study.overview.all_progress()
    flow.close_collection()
    assert (flow.accepts_signers, flow.needs_forgers(everyone)) == (False, False)
    flow.reopen_collection()
    assert (flow.accepts_signers, flow.needs_forgers(everyone)) == (True, True)


def test_only_a_visit_with_takes_can_be_reassigned(flow):
    first, second = codes(flow)
    signer = flow.study.signers.get(first)
    (visit,) = flow.reassignable_visits(signer)
    flow.reassign(visit.id, second)
    with pytest.raises(SigcapError, match="no visit with takes"):
        flow.reassignable_visits(signer)


def test_closing_waits_for_the_backup_after_a_visit(flow, window, tmp_path):
    (folder := tmp_path / "copies").mkdir()
    flow.set_backup_folder(folder)
    before = set(folder.rglob("*.sigcap"))
    flow.visit_ended()
    flow.close()
    assert set(folder.rglob("*.sigcap")) - before
    assert window.warnings == []


def test_a_failed_backup_is_a_warning(flow, window, monkeypatch):
    def fail(study):
        raise OSError("The disk is full.")

    monkeypatch.setattr("sigcap.study.storage.backups.Backups.make", fail)
    flow.visit_ended()
    flow.close()
    assert window.warnings == ["The study is saved, but its backup failed. The disk is full."]


def test_measuring_waits_for_other_work_and_for_the_signer(flow, window):
    window.run_job("Other", dict, lambda _: None)
    flow.measure_profiles()
    window.run_job.finish()
    window.is_signing = True
    flow.resume_measuring()
    assert not window.is_busy
    window.is_signing = False
    flow.resume_measuring()
    window.run_job.finish()
    assert window.run_job.done == ["Other", "Measuring signers"]
    assert set(stored_profiles(flow.study)) == set(codes(flow))


def test_profiles_that_arrive_after_closing_are_dropped(flow, window):
    flow.measure_profiles()
    flow.close()
    window.run_job.finish()
    with Study.open(flow.study.path) as study:
        assert stored_profiles(study) == {}


def test_a_withdrawal_needs_the_code_and_then_holds_the_file(flow, window):
    (first, second), outcomes = codes(flow), []
    with pytest.raises(SigcapError, match=f"Type {first}"):
        flow.withdraw(first, second, outcomes.append)
    assert not flow.held_by_job
    flow.withdraw(first, f" {first.lower()} ", outcomes.append)
    assert flow.held_by_job
    window.run_job.finish()
    assert not flow.held_by_job
    assert ([outcome.code for outcome in outcomes], codes(flow)) == ([first], [second])


def test_the_study_is_reopened_after_a_failed_job(flow, window, tmp_path):
    summaries = []
    with pytest.raises(SigcapError, match="full path"):
        flow.export("relative", "csv", summaries.append, raw=False, internal=False)
    flow.export(str(tmp_path), "csv", summaries.append, raw=False, internal=False)
    with pytest.raises(SigcapError):
        window.run_job.finish()
    assert (summaries, flow.held_by_job) == ([], False)
    assert flow.enrol(ALL, Details()) in codes(flow)


def test_one_bad_path_does_not_stop_an_import(flow, window, tmp_path):
    with new_study(tmp_path, "other", station="B") as other:
        collect(other, 1)
        folder = export(other, tmp_path / "set").folder
    lines = []
    flow.import_paths([tmp_path / "missing", folder], lines.extend)
    window.run_job.finish()
    assert "missing" in lines[0]
    assert lines[1].startswith("set: ")
    assert len(stored_profiles(flow.study)) == 3


@pytest.mark.parametrize(("stays_open", "queries"), [(True, 1), (False, 0)])
def test_an_interrupted_visit_is_checked_on_opening(tmp_path, window, stays_open, queries):
    study = new_study(tmp_path, protocol=short(genuine_per_set=10))
    code = study.signers.enrol(ALL).code
    own, stranger = SyntheticSigner(17, duration=2), SyntheticSigner(14, duration=2)
    for signature in (*own.sign(5), *stranger.sign(1)):
        study.takes.save(Draft(study.schedule.advance(code), capture(signature)))
    flow = OpenStudy(study, window, lambda: None)
    if stays_open:
        window.live_jobs.finish()
    flow.close()
    window.live_jobs.finish()
    with Study.open(study.path) as reopened:
        assert len(reopened.takes.open_queries()) == queries


@pytest.mark.parametrize(
    ("name", "folder", "again", "problem"),
    [
        (" ", "{}", "", "a name"),
        ("a/b", "{}", "", "a name without"),
        ("a", "relative", "", "full path"),
        ("a", "{}", "typo", "differ"),
    ],
)
def test_a_mistake_in_the_form_creates_nothing(tmp_path, name, folder, again, problem):
    with pytest.raises(SigcapError, match=problem):
        create_study(name, folder.format(tmp_path / "new"), short(), {}, passphrase_again=again)
    assert not (tmp_path / "new").exists()
