"""Fitting a writer model beside hmmlearn."""

import logging
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from hmmlearn.hmm import GMMHMM
from threadpoolctl import threadpool_limits

from benchmarks.harness import Figure, median_seconds, speed_ups, with_avx2
from sigcap import Signature, fit_writer_model
from sigcap.engine.usable import centred_points
from sigcap.synthetic import SyntheticSigner

ITERATIONS = 20
DURATIONS_S = 1.5, 3, 8
_PARAMETERS = "startprob_", "transmat_", "weights_", "means_", "covars_"


def run() -> Iterator[Figure]:
    timings = zip(DURATIONS_S, our_seconds(), with_avx2(our_seconds), strict=True)
    for duration, ours, avx2 in timings:
        with threadpool_limits(1):
            signatures = _signatures(duration)
            theirs = min(_hmmlearn_seconds(signatures, name) for name in ("scaling", "log"))
        yield Figure(
            f"Fit a writer model: 10 synthetic signatures of {duration} s, {ITERATIONS} iterations",
            speed_ups(theirs, ours, avx2),
            peer=f"hmmlearn GMMHMM, its faster implementation: {theirs * 1000:.0f} ms",
            target="500x",
        )


def _signatures(duration: float) -> list[Signature]:
    return SyntheticSigner(2, duration=duration).sign(10)


def our_seconds() -> list[float]:
    fit = partial(fit_writer_model, iterations=ITERATIONS, tolerance=0)
    return [median_seconds(partial(fit, _signatures(each)), 25) for each in DURATIONS_S]


def _hmmlearn_seconds(signatures: list[Signature], implementation: str) -> float:
    """Time hmmlearn from sigcap's starting model. A fit that underflows does not count."""
    start = fit_writer_model(signatures, iterations=0).to_hmmlearn()
    points = [centred_points(signature).T for signature in signatures]
    peer = _PresetGMMHMM(
        start.n_components,
        start.n_mix,
        n_iter=ITERATIONS,
        tol=-np.inf,
        init_params="",
        params="tmcw",
        implementation=implementation,
    )
    for name in _PARAMETERS:
        setattr(peer, name, getattr(start, name))
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    began = time.perf_counter()
    try:
        with np.errstate(all="ignore"):
            peer.fit(np.concatenate(points), [len(xy) for xy in points])
    except ValueError:
        return np.inf
    return time.perf_counter() - began


class _PresetGMMHMM(GMMHMM):
    """Skips the K-means initialisation, which hmmlearn runs even when given its start."""

    def _init(self, points, lengths=None):
        self.n_features = points.shape[1]
