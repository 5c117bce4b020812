import errno
import io
import sqlite3
import sys
import threading

import pytest

from sigcap import SigcapError
from sigcap.cli import main
from sigcap.flows.jobs import BackgroundProcess
from sigcap.flows.pauses import judge_pause
from sigcap.log import explain, sendable

SECRET = "open" + " sesame"


@pytest.fixture
def log(private_home):
    return private_home / "logs" / "sigcap.log"


def broken_query(**_):
    try:
        sqlite3.connect(":memory:").execute(f"SELECT [{SECRET}]")
    except sqlite3.Error as error:
        error.add_note(SECRET)
        raise TypeError(SECRET) from error


def run_command(monkeypatch, app):
    monkeypatch.setattr(main, "app", app)
    monkeypatch.setattr(main, "allow_processes", lambda: None)
    monkeypatch.setattr(sys, "argv", ["sigcap", "verify"])
    with pytest.raises(SystemExit) as stopped:
        main.main()
    return stopped.value.code


def test_a_command_logs_a_fault_with_its_cause_and_without_its_text(monkeypatch, log):
    message = run_command(monkeypatch, broken_query)
    assert "a fault in sigcap (TypeError)" in message
    assert str(log) in message
    assert "After OperationalError" in log.read_text()
    assert "in broken_query" in log.read_text()
    assert SECRET not in message + log.read_text()


def test_a_pipe_that_closes_on_windows_ends_a_command_in_silence(monkeypatch, tmp_path):
    class ClosedPipe(io.FileIO):
        def write(self, content):
            if self.is_broken:
                raise OSError(errno.EINVAL, "Invalid argument")
            return len(content)

    with io.TextIOWrapper(io.BufferedWriter(pipe := ClosedPipe(tmp_path / "a", "w"))) as output:
        pipe.is_broken = True
        monkeypatch.setattr(sys, "stdout", output)
        assert run_command(monkeypatch, lambda **_: print("a table")) == 1
        pipe.is_broken = False


def test_what_the_user_can_put_right_is_not_a_fault(log):
    assert explain(SigcapError("Choose another.")) == "Choose another."
    assert explain(OSError(errno.ENOSPC, "No space left", "a.csv")) == "No space left: a.csv."
    assert not log.exists()


def test_without_a_log_the_message_has_the_details(log):
    log.mkdir(parents=True)
    with pytest.raises(TypeError) as raised:
        broken_query()
    assert "in broken_query" in explain(raised.value)


def test_a_background_job_is_logged_with_its_own_traceback(log):
    process = BackgroundProcess()
    try:
        explain(process.submit(broken_query).exception())
    finally:
        process.stop()
    assert "in broken_query" in log.read_text()
    assert "After OperationalError" in log.read_text()
    assert SECRET not in log.read_text()


def test_an_error_that_cannot_be_pickled_still_arrives(log):
    explain(sendable(KeyError(threading.Lock())))
    assert "KeyError" in log.read_text()


def test_a_pause_that_cannot_be_judged_is_logged_without_the_errors_text(log):
    limits = []
    judge_pause(
        lambda job, then, failed: failed(KeyError(SECRET)), None, [], False, 2, limits.append
    )
    assert limits == [2]
    assert "KeyError" in log.read_text()
    assert SECRET not in log.read_text()
