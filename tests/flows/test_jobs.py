import multiprocessing
import os
import pickle
import time
from functools import partial

import psutil
import pytest

from sigcap.errors import SigcapError
from sigcap.flows.jobs import BackgroundProcess, _serve, ahead, report_progress, while_open
from tests.flows.runner import run_now
from tests.remote import wait_for
from tests.worker_jobs import leaving_a_cycle


@pytest.fixture
def process():
    made = BackgroundProcess()
    yield made
    made.stop()


def test_jobs_run_elsewhere_and_report_progress(process):
    assert process.submit(os.getpid).result() != os.getpid()
    process.submit(partial(report_progress, 3, 7)).result()
    assert list(process.progress) == [3, 7]


def test_a_crashed_process_is_replaced(process):
    with pytest.raises(SigcapError, match="stopped"):
        process.submit(partial(os._exit, 1)).result()
    assert process.submit(partial(pow, 2, 3)).result() == 8


def test_a_file_that_ends_early_is_no_crash(process):
    with pytest.raises(EOFError):
        process.submit(partial(pickle.loads, b"")).result()


def test_releasing_ends_the_process_and_loses_no_job(process):
    before, _, after = process.submit(os.getpid), process.release(), process.submit(os.getpid)
    assert after.result() != before.result()
    assert not psutil.pid_exists(before.result())


def test_an_idle_process_frees_what_its_jobs_left(process, tmp_path):
    process.submit(partial(leaving_a_cycle, tmp_path / "freed")).result()
    wait_for((tmp_path / "freed").exists)


def test_stopping_does_not_wait_for_the_job(process):
    pid = process.submit(os.getpid).result()
    process.submit(partial(time.sleep, 3600))
    process.submit(partial(len, bytes(10_000_000)))  # More than a pipe holds.
    time.sleep(0.1)
    process.stop()
    assert not psutil.pid_exists(pid)


def test_stopping_does_not_wait_for_a_process_that_is_still_starting(process):
    job = process.submit(os.getpid)
    wait_for(lambda: process._child)
    process.stop()
    assert job.done()
    assert process.submit(partial(pow, 2, 3)).result() == 8


def test_an_open_owner_gets_the_result_or_the_error():
    run, results, errors = while_open(run_now, lambda: True), [], []
    run(partial(int, "8"), results.append, errors.append)
    run(partial(int, "x"), results.append, errors.append)
    assert results == [8]
    assert [type(error) for error in errors] == [ValueError]
    with pytest.raises(ValueError, match="x"):
        run(partial(int, "x"), results.append)


def test_a_process_whose_window_has_gone_before_it_is_ready_ends_quietly():
    context = multiprocessing.get_context("spawn")
    window, connection = context.Pipe()
    window.close()
    child = context.Process(target=_serve, args=(connection, [0, 0]))
    child.start()
    child.join()
    assert child.exitcode == 0


def test_a_closed_owner_is_not_called_back_but_the_error_is_still_raised():
    run, calls = while_open(run_now, lambda: False), []
    run(partial(int, "8"), calls.append, calls.append)
    with pytest.raises(ValueError, match="x"):
        run(partial(int, "x"), calls.append, calls.append)
    assert calls == []


def test_a_job_done_ahead_answers_the_same_job_once_and_no_other(process):
    submitted = []
    ahead(lambda job, *callbacks: submitted.append(process.submit(job)))(partial(os.urandom, 16))
    assert len(process.submit(partial(os.urandom, 17)).result()) == 17
    first, second = (process.submit(partial(os.urandom, 16)).result() for _ in range(2))
    assert first == submitted[0].result() != second


def test_a_job_that_fails_ahead_is_silent_and_fails_when_it_is_wanted(process):
    ahead(run_now)(partial(int, "x"), pytest.fail, pytest.fail)
    ahead(lambda job, *callbacks: process.submit(job))(partial(int, "x"))
    with pytest.raises(ValueError, match="invalid literal"):
        process.submit(partial(int, "x")).result()
