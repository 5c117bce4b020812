import queue
import threading
from datetime import date, timedelta

import pytest

from sigcap.errors import SigcapError
from sigcap.exchange.exporting import export
from sigcap.flows.open_study import OpenStudy, create_study, is_early, open_file
from sigcap.flows.profiles import stored_profiles
from sigcap.study.records import Draft
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from tests.flows.runner import HeldJobs
from tests.study.collecting import ALL, capture, collect, new_study, short


class Window:
    is_signing = False

    def __init__(self):
        self.run_job, self.live_jobs, self.warnings = HeldJobs(), HeldJobs(), []
        self.soon = queue.Queue()

    def run(self, job, then, failed=None):
        self.live_jobs("live", job, then, failed)

    @property
    def is_busy(self):
        return bool(self.run_job.waiting)

    def warn(self, text):
        self.warnings.append(text)

    def call_soon(self, callback):
        self.soon.put(callback)


@pytest.fixture
def window():
    return Window()


@pytest.fixture
def flow(tmp_path, window):
    study = new_study(tmp_path, station="A")
    collect(study, 2)
    made = OpenStudy(study, window, lambda: None)
    yield made
    if made.has_file:
        made.close()


def codes(flow):
    return [person.signer.code for person in flow.study.overview.all_progress()]


def test_consent_comes_before_a_visit(flow):
    code = flow.study.signers.enrol(None).code
    assert flow.needs_consent(code)
    flow.study.signers.set_consent(code, Consent())
    assert not flow.needs_consent(code)


def test_a_session_is_early_until_its_day(tmp_path):
    with new_study(tmp_path, protocol=short(sessions=2, days_between_sessions=7)) as study:
        collect(study, 1)
        (person,) = study.overview.all_progress()
    assert is_early(person, person.due_back - timedelta(1))
    assert not is_early(person, person.due_back)


def test_someone_with_no_session_to_come_is_never_early(flow):
    assert not is_early(flow.study.overview.all_progress()[0], date.today())


def test_a_code_may_be_typed_loosely_or_in_part(flow):
    first, second = codes(flow)

    def found(typed):
        return list(filter(flow.code_finder(typed), codes(flow)))

    assert found(first.lower().replace("-", " ")) == found(f"a1{first[-1]}") == [first]
    assert found("a002") == [second]
    assert found(" a-0 ") == found("") == [first, second]
    assert found(first[:-1] + second[-1]) == []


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


@pytest.fixture
def finish_backup(flow, tmp_path, monkeypatch):
    """A backup into "copies" is under way until this is called."""
    may_finish, backups = threading.Event(), type(flow.study.backups)
    make = backups.make
    monkeypatch.setattr(backups, "make", lambda self: may_finish.wait(10) and make(self))
    (tmp_path / "copies").mkdir()
    flow.set_backup_folder(str(tmp_path / "copies"))
    return may_finish.set


def test_a_backup_goes_on_after_closing_and_delays_only_reopening(flow, tmp_path, finish_backup):
    flow.close()
    finish_backup()
    with open_file(flow.study.path):
        assert list((tmp_path / "copies").rglob("*.sigcap"))


def test_long_work_starts_after_a_backup_without_holding_up_the_window(
    flow, window, tmp_path, finish_backup
):
    (first, second), outcomes = codes(flow), []
    flow.withdraw(first, first, outcomes.append)
    assert (flow.held_by_job, window.is_busy) == (True, False)
    finish_backup()
    window.soon.get(timeout=60)()
    window.run_job.finish()
    (backup,) = (tmp_path / "copies").rglob("*.sigcap")
    with Study.open(backup, read_only=True) as copy:
        assert list(copy.corpus()) == codes(flow) == [second]


def test_a_result_is_given_even_if_the_study_cannot_be_opened_again(flow, window, tmp_path):
    first, outcomes, path = codes(flow)[0], [], flow.study.path
    flow.withdraw(first, first, outcomes.append)
    _, job, then, _ = window.run_job.waiting.pop()
    result = job()
    unplugged = path.rename(tmp_path / "elsewhere")
    then(result)
    assert (outcomes, flow.has_file, flow.held_by_job) == ([result], False, False)
    unplugged.rename(path)
    flow.reopen()
    assert (len(codes(flow)), flow.problem) == (1, "")


def test_profiles_that_arrive_after_a_visit_was_reassigned_are_not_believed(flow, window):
    first, second = codes(flow)
    flow.measure_profiles()
    _, job, then, _ = window.run_job.waiting.pop()
    stale = job()
    flow.reassign(flow.reassignable_visits(flow.study.signers.get(first))[0].id, second)
    then(stale)
    assert stored_profiles(flow.study) == {}
    window.run_job.finish()
    assert stored_profiles(flow.study)[second].genuine > stale[second].profile.genuine


def test_profiles_that_arrive_after_a_withdrawal_began_are_dropped(flow, window):
    first, second = codes(flow)
    flow.measure_profiles()
    flow.withdraw(first, first, lambda _: None)
    window.run_job.finish()
    assert set(stored_profiles(flow.study)) == {second}


def test_a_failed_backup_is_a_warning(flow, window, monkeypatch):
    def fail(study):
        raise OSError("The disk is full.")

    monkeypatch.setattr("sigcap.study.storage.backups.Backups.make", fail)
    flow.visit_ended()
    flow.close()
    open_file(flow.study.path).close()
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


def test_a_visits_profiles_need_no_process_for_long_work(flow, window):
    flow.visit_ended()
    flow.measure_profiles()
    window.live_jobs.finish()
    assert not window.is_busy
    assert set(stored_profiles(flow.study)) == set(codes(flow))


def test_profiles_that_fail_after_a_visit_are_tried_again_as_long_work(flow, window):
    flow.visit_ended()
    flow.measure_profiles()
    *_, failed = window.live_jobs.waiting.pop()
    failed(SigcapError("The process stopped."))
    window.run_job.finish()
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
    flow.export(str(tmp_path / "out"), "no format", summaries.append, raw=False, internal=False)
    with pytest.raises(SigcapError):
        window.run_job.finish()
    assert (summaries, flow.held_by_job) == ([], False)
    assert flow.study.signers.enrol(ALL).code in codes(flow)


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
        create_study(name, folder.format(tmp_path / "new"), short(), passphrase_again=again)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("in_force", ["old", "new"])
def test_a_failed_change_of_passphrase_leaves_the_study_open(tmp_path, window, in_force):
    flow = OpenStudy(new_study(tmp_path, passphrase="old"), window, lambda: None)
    flow.change_passphrase("new", "new", print)
    _, job, _, failed = window.run_job.waiting.pop()
    if in_force == "new":
        job()
    with pytest.raises(SigcapError, match="gone"):
        failed(SigcapError("The disk is gone."))
    assert (flow.has_file, flow.study.passphrase) == (True, in_force)
    flow.close()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "full path"),
        ("relative", "full path"),
        ("~nobody-here", "full path"),
        ("{}/new", "is a file"),
    ],
)
def test_every_form_refuses_what_names_no_folder(flow, window, typed, cause):
    typed = typed.format(flow.study.path)
    for use in (
        flow.set_backup_folder,
        lambda folder: flow.export(folder, "csv", print, raw=False, internal=False),
        lambda folder: create_study("Study", folder, short()),
    ):
        with pytest.raises(SigcapError, match=cause):
            use(typed)
    assert not window.run_job.waiting


def test_a_pasted_backup_folder_gets_a_backup_at_once(flow, tmp_path):
    (copies := tmp_path / "copies").mkdir()
    flow.set_backup_folder(f' "{copies}" ')
    flow.close()
    open_file(flow.study.path).close()
    assert len(list(copies.glob("*.sigcap"))) == 1


def test_an_export_is_offered_a_new_folder_and_refused_a_used_one_at_once(flow, window, tmp_path):
    first = flow.export_folder(tmp_path / "chosen")
    (first / "earlier").mkdir(parents=True)
    assert flow.export_folder(first.parent) == tmp_path / "chosen" / f"{first.name}-2"
    with pytest.raises(SigcapError, match="already exists"):
        flow.export(str(first), "csv", print, raw=False, internal=False)
    assert flow.has_file
