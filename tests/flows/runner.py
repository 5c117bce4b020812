import pickle


def run_now(job, then):
    """A Runner that answers at once. Pickling proves that the job could cross to a process."""
    then(pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(job))())))
