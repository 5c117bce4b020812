"""A signature as the pieces that long pauses would cut it into, and a Runner that lags behind."""

from dataclasses import replace

import numpy as np

from sigcap.capture.derive import derive
from sigcap.synthetic import as_recording
from tests.flows.runner import HeldJobs

PAUSE_MS = 3000


def in_pieces(signature, *shares):
    """Captures that follow one another, cut after these shares of the ink."""
    recording = as_recording(signature)
    inked = np.flatnonzero(recording.samples["contact"])
    cuts = [inked[round(share * len(inked))] for share in shares]
    pieces = []
    for number, samples in enumerate(np.split(recording.samples.copy(), cuts)):
        samples[samples.dtype.names[0]] += number * PAUSE_MS
        samples["arrival_ns"] += number * PAUSE_MS * 10**6
        samples["contact"][-1], samples["pressure"][-1] = False, 0
        pieces.append(derive(replace(recording, samples=samples)))
    return pieces


class HeldRunner(HeldJobs):
    """A Runner that answers only at `finish`."""

    def __call__(self, job, then, failed=None):
        super().__call__("", job, then, failed)
