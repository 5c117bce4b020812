import os

import psutil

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
