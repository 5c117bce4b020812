"""Background processes that start at once, as forks of one that has loaded the kernels.

A spawned process spends over a second on that, and most tests of the window start one or two.
`flows/test_jobs.py`, `ui/test_worker.py` and every `RemoteApp` spawn theirs as the app does.
"""

import os
from multiprocessing.context import ForkServerContext, ForkServerProcess


class _Process(ForkServerProcess):
    """Has the environment of the test that makes it, as a spawned process would."""

    def __init__(self, **options):
        super().__init__(**options)
        self.environ = dict(os.environ)

    def run(self):
        os.environ.clear()
        os.environ.update(self.environ)
        super().run()


class Forking(ForkServerContext):
    Process = _Process

    def __init__(self):
        self.set_forkserver_preload(["tests.warm_up"])
