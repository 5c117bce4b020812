"""Fitting a writer model beside hmmlearn, and analysing SVC2004 and large studies."""

import logging
import time
from collections.abc import Iterator

import numpy as np
from hmmlearn.hmm import GMMHMM
from threadpoolctl import threadpool_limits

from benchmarks.harness import SVC2004, Figure, command_cost, command_seconds, median_seconds
from benchmarks.study import large_study
from sigcap import Signature, fit_writer_model
from sigcap.engine.usable import centred_points
from sigcap.synthetic import SyntheticSigner

ITERATIONS = 20
_PARAMETERS = "startprob_", "transmat_", "weights_", "means_", "covars_"


def run() -> Iterator[Figure]:
    for seconds in (1.5, 3, 8):
        yield _fitting(SyntheticSigner(2, duration=seconds).sign(10), seconds)
    if SVC2004.is_dir():
        whole = command_seconds("analyze", SVC2004)
        yield Figure("`analyze` SVC2004 Task 2, whole process", f"{whole:.2f} s", target="2 s")
    for signers in (200, 2000):
        yield Figure(
            f"`analyze` a study of {signers:,} signers, 50 takes and 5 forgers each",
            command_cost("analyze", "--json", large_study(signers)),
            target="20 s and 1 GB for 2,000; linear",
        )


def _fitting(signatures: list[Signature], seconds: float) -> Figure:
    with threadpool_limits(1):
        ours = median_seconds(lambda: fit_writer_model(signatures, ITERATIONS, tolerance=0), 25)
        theirs = min(_hmmlearn_seconds(signatures, name) for name in ("scaling", "log"))
    return Figure(
        f"Fit a writer model: 10 synthetic signatures of {seconds} s, {ITERATIONS} iterations",
        f"{ours * 1000:.2f} ms, {theirs / ours:.0f}x",
        peer=f"hmmlearn GMMHMM, its faster implementation: {theirs * 1000:.0f} ms",
        target="400x",
    )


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
