import json
import os
import subprocess
import sys
import time
from functools import partial
from unittest.mock import Mock

import psutil
import pytest
from typer.testing import CliRunner

import sigcap
from sigcap import SigcapError, parallel
from sigcap.analysis.population import Population
from sigcap.analysis.report import tables_folder, write_report
from sigcap.cli.main import app
from sigcap.corpus import Corpus, Writer
from sigcap.exchange import dataset
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.exporting import export
from sigcap.exchange.importing import import_into
from sigcap.exchange.loading import open_corpus
from sigcap.flows.profiles import measuring_job
from sigcap.log import held_notices
from sigcap.study.importing import import_corpus
from sigcap.study.integrity import check_integrity
from sigcap.study.study import Study
from sigcap.synthetic import synthetic_corpus
from tests.exchange.corpora import assert_same, awkward_writers, study_of
from tests.formats.files import save
from tests.study.collecting import collect, new_study, short, tamper
from tests.worker_jobs import dying, refusing, slow_in_a_worker, whose_and_where

NUMBERED = Corpus.of("ids", [Writer(str(number)) for number in range(50)])


@pytest.fixture
def use_processes(monkeypatch):
    def from_now_on(ahead=1):
        """With one item ahead, this process finds none to do itself."""
        monkeypatch.setattr(parallel, "_ITEMS_AHEAD", ahead)
        monkeypatch.setattr(parallel, "_processes_allowed", True)
        monkeypatch.setattr(parallel, "_MIN_WRITERS_FOR_PROCESSES", 1)
        monkeypatch.setattr(parallel, "_PROCESSES", 2)

    return from_now_on


def contents(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


@pytest.mark.parametrize("processes", [False, True])
def test_mapping_keeps_order_reports_progress_and_passes_errors_on(processes, use_processes):
    if processes:
        use_processes()
    steps = []
    results = list(NUMBERED.map(whose_and_where, lambda *step: steps.append(step), threads=True))
    assert [name for name, _ in results] == list(NUMBERED)
    assert {pid != os.getpid() for _, pid in results} == {processes}
    assert steps == [(done, 50) for done in range(1, 51)]
    with pytest.raises(SigcapError, match="Not 7"):
        list(NUMBERED.map(partial(refusing, "7"), threads=True))


def test_a_process_that_has_help_does_its_share_and_keeps_the_order(use_processes, tmp_path):
    use_processes(ahead=20)
    job, results = partial(slow_in_a_worker, os.getpid(), tmp_path / "begun"), []
    with held_notices() as heard, pytest.raises(SigcapError, match="Not 19"):
        results.extend(parallel.stream(job, range(20)))
    assert [number for number, _ in results] == list(range(19))
    assert results[0][1] != os.getpid()
    assert [message for _, message in heard] == list(map(str, range(19)))


def test_few_items_are_shared_only_eagerly(use_processes, monkeypatch):
    use_processes()
    monkeypatch.setattr(parallel, "_MIN_WRITERS_FOR_PROCESSES", 10)
    for eagerly in (False, True):
        meanwhile = Mock()
        ((_, pid),) = parallel.stream(
            whose_and_where, [Writer("ann")], eagerly=eagerly, meanwhile=meanwhile
        )
        assert (pid != os.getpid(), meanwhile.called) == (eagerly, eagerly)


def test_a_folder_read_with_help_is_the_one_read_writer_by_writer(
    use_processes, monkeypatch, tmp_path
):
    for name, peak in {"ann/1": 900, "bo/1": 1500, "cy/1": 800, "cy/2": 4000}.items():
        times = (0, 10, 20) if peak < 4000 else (0, 10, -5000)  # Unreadable, but for its scale.
        rows = (f"{t},{n},{n * n},{peak - n}" for n, t in enumerate(times))
        save(tmp_path, f"{name}.csv", "\n".join(["t_ms,x,y,pressure", *rows]))
    lazy = DataSet(tmp_path)
    writers = dict(lazy)
    use_processes()
    monkeypatch.setattr(parallel, "_MIN_WRITERS_FOR_PROCESSES", 10)
    monkeypatch.setattr(dataset, "_MIN_TAKES_FOR_HELP", 1)
    whole = open_corpus(tmp_path)
    assert_same(whole, writers)
    assert whole["ann"].genuine[0].pressure[0] == pytest.approx(900 / 4095)
    assert (whole.problems, whole.how_read) == (lazy.problems, lazy.how_read)
    assert len(whole.problems) == 1


def test_a_worker_that_dies_is_one_sentence(use_processes):
    use_processes(ahead=20)
    with pytest.raises(SigcapError, match="worker process was stopped"):
        list(NUMBERED.map(partial(dying, os.getpid())))


def test_workers_end_with_a_parent_that_is_killed(tmp_path):
    script = tmp_path / "parent.py"
    script.write_text(
        "import time\n"
        "from sigcap import parallel\n"
        "if __name__ == '__main__':\n"
        "    parallel.allow_processes()\n"
        "    parallel._PROCESSES = 3\n"
        "    for _ in parallel.stream(time.sleep, [0.1] * 1000):\n"
        "        print(flush=True)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()

    def running(worker):
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(running, workers)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(workers) >= 2
    assert not any(map(running, workers))


def test_processes_export_and_import_the_same_files(tmp_path, use_processes):
    study = study_of(tmp_path, *awkward_writers())
    export(study, tmp_path / "alone", raw=True)
    use_processes()
    export(study, tmp_path / "shared", raw=True)
    assert contents(tmp_path / "shared") == contents(tmp_path / "alone")
    assert import_into(tmp_path / "back.sigcap", tmp_path / "shared").problems == []
    assert_same(sigcap.load(tmp_path / "back.sigcap"), sigcap.load(study))

    max((tmp_path / "shared").rglob("*_g02.csv")).write_text("spoilt")
    folder = open_corpus(tmp_path / "shared")
    assert len(folder.problems) == 1
    assert export(tmp_path / "shared", tmp_path / "again", "iso").problems == list(folder.problems)
    assert [name for name, _ in folder.map(whose_and_where)] == list(folder)


def damaged(folder, table):
    """A study in which one genuine take has lost its row of pen data in this table."""
    with new_study(folder) as study:
        take = study.takes.by(collect(study, 2)[1])[0].id
    tamper(study.path, f"UPDATE {table} SET data = x'00' WHERE take = '{take}'")
    return study.path, take


def test_a_damaged_take_met_in_a_worker_is_named_once_and_sets_the_exit_code(
    tmp_path, use_processes
):
    path, take = damaged(tmp_path, "signatures")
    use_processes()
    result = CliRunner().invoke(app, ["analyze", str(path), "--json"])
    (problem,) = json.loads(result.stdout)["problems"]
    assert (result.exit_code, take in problem, result.stderr.count(problem)) == (3, True, 1)


def test_a_subset_and_its_corpus_both_learn_what_a_worker_left_out(tmp_path, use_processes):
    path, take = damaged(tmp_path, "signatures")
    use_processes()
    with sigcap.load(path) as corpus:
        subset = corpus.subset(reversed(list(corpus))).subset(session=1)
        assert [name for name, _ in subset.map(whose_and_where)] == list(corpus)[::-1]
        assert [take in problem for problem in subset.problems + corpus.problems] == [True, True]


def test_a_workers_notices_reach_the_command(tmp_path, use_processes):
    path, take = damaged(tmp_path, "recordings")
    use_processes()
    result = CliRunner().invoke(app, ["export", str(path), str(tmp_path / "out"), "--raw"])
    assert (result.exit_code, result.stderr.count(take)) == (3, 1)


def test_processes_measure_an_encrypted_study_as_threads_do(tmp_path, use_processes):
    def measured(study, name):
        write_report(study, tmp_path / name)
        tables = contents(tables_folder(tmp_path / name))
        return tables, Population.of(study.corpus()), measuring_job(study)()

    with Study.create(tmp_path / "a.sigcap", short(), passphrase="four plain words") as study:
        import_corpus(study, synthetic_corpus(3, genuine=12, forgeries=5), "test")
        alone = measured(study, "alone.html")
        use_processes()
        assert measured(study, "shared.html") == alone


def test_workers_check_a_study_as_one_process_does(tmp_path, use_processes):
    path, take = damaged(tmp_path, "recordings")
    with Study.open(path, read_only=True) as study:
        alone = check_integrity(study)
        use_processes()
        assert check_integrity(study) == alone
    assert [take in problem for problem in alone.problems] == [True]


def test_worker_processes_get_one_blas_thread(monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    monkeypatch.setattr(parallel, "_processes_allowed", False)
    monkeypatch.setattr(parallel, "_PROCESSES", 2)
    parallel.allow_processes()
    assert set(parallel.stream(os.getenv, ["OPENBLAS_NUM_THREADS"] * 150)) == {"1"}
