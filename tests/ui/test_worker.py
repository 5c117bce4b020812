import os
from functools import partial

import psutil
import pytest

from sigcap.ui.worker import Worker


def test_an_idle_process_ends_and_the_next_job_starts_another(qtbot, qapp):
    worker, pids = Worker(qapp), []
    worker.release_when_idle(1)
    for count in (1, 2):
        worker.run(os.getpid, pids.append)
        qtbot.waitUntil(lambda count=count: len(pids) == count)
        qtbot.waitUntil(lambda: not psutil.pid_exists(pids[-1]))
    worker.stop()
    worker.deleteLater()
    assert pids[0] != pids[1]


@pytest.mark.parametrize("has_compiled", [False, True])
def test_only_a_process_that_compiled_the_kernels_is_replaced(
    qtbot, qapp, monkeypatch, has_compiled
):
    monkeypatch.setattr("sigcap.ui.worker.warm_up", partial(bool, has_compiled))
    worker, pids = Worker(qapp), []
    worker.run(os.getpid, pids.append)
    worker.warm_up()
    qtbot.waitUntil(lambda: not worker.busy)
    worker.run(os.getpid, pids.append)
    qtbot.waitUntil(lambda: not worker.busy)
    worker.stop()
    worker.deleteLater()
    assert (pids[0] != pids[1]) == has_compiled
