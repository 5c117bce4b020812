"""Runners for tests, which need neither Qt nor another process."""

import pickle


def run_now(job, then, failed=None):
    """A Runner that answers at once. Pickling proves that the job could cross to a process."""
    job = pickle.loads(pickle.dumps(job))
    try:
        result = job()
    except Exception as error:
        if failed is None:
            raise
        failed(error)
    else:
        then(pickle.loads(pickle.dumps(result)))


class HeldJobs:
    """A NamedRunner that holds jobs back until `finish`, as a busy background process would."""

    def __init__(self):
        self.waiting, self.done = [], []

    def __call__(self, name, job, then, failed=None):
        self.waiting.append((name, job, then, failed))

    def finish(self):
        while self.waiting:
            name, job, then, failed = self.waiting.pop(0)
            self.done.append(name)
            run_now(job, then, failed)
