"""Forger training: how soon the feedback comes, and how right it is."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sigcap
from benchmarks.harness import SVC2004, Figure
from sigcap.capture.derive import derive
from sigcap.flows.jobs import BackgroundProcess
from sigcap.flows.training.practice import Practice
from sigcap.flows.training.targets import training_targets
from sigcap.study.protocol import Protocol
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner, as_recording, synthetic_corpus
from tests.analysis.ranking import ranking_repeats
from tests.engine.coach import distortions, measuring

NFI = SVC2004.with_name("sigcomp2009-nfi")


def run() -> Iterator[Figure]:
    yield from _timings()
    corpora = {"40 synthetic signers": synthetic_corpus(40, genuine=20, forgeries=20)}
    if SVC2004.is_dir():
        svc = corpora["SVC2004"] = sigcap.load(SVC2004)
        for name, chosen in (
            ("every second signature", measuring.EVERY_SECOND),
            ("the first session", measuring.FIRST_TEN),
        ):
            auc = measuring.closeness_auc(svc, chosen)
            work = f"Closeness, own signatures against forgeries: SVC2004, {name} as references"
            yield Figure(work, f"AUC {auc:.3f}", target="0.97")
    if NFI.is_dir():
        nfi = corpora["NFI"] = sigcap.load(NFI)
        for (name, other), rho in ranking_repeats(nfi, splits=200).items():
            work = f"Ranking of forgers by {name} on half of the targets, {other} on the rest: NFI"
            yield Figure(work, f"ρ {rho:.2f}", target="0.8" if other == "skill" else "")
    for name, corpus in corpora.items():
        for fault, hits in measuring.hits(corpus, takes_each=10).items():
            work = f"Matching hint at the right place, {fault}: {name}"
            yield Figure(work, f"{np.mean(hits):.0%} of {len(hits)}")
        for fault, hits in measuring.whole_hits(corpus, takes_each=3).items():
            yield Figure(
                f"Hint about the whole, {fault}: {name}", f"{np.mean(hits):.0%} of {len(hits)}"
            )


def _timings() -> Iterator[Figure]:
    """Through a real worker process, with the checks, RE and the durable save."""
    worker = BackgroundProcess()
    with (
        TemporaryDirectory() as folder,
        Study.create(Path(folder, "training.sigcap"), Protocol.load("mcyt")) as study,
    ):
        trainee, targets = study.signers.enrol(Consent()).code, training_targets(study)
        for target, slowness in ((targets[0], 1), (targets[-1], 1), (targets[-1], 12)):
            practice = Practice(
                study,
                trainee,
                target,
                lambda job, then, failed=None: then(worker.submit(job).result()),
                lambda: None,
            )
            seconds = []
            for forgery in SyntheticSigner(0).forge(SyntheticSigner(target.seed), 0.5, 25):
                slowed, _ = distortions.retimed(forgery, slice(None), slowness)
                capture, start = derive(as_recording(slowed)), time.perf_counter()
                practice.submit(capture)
                seconds.append(time.perf_counter() - start)
            work = f"Training attempt of {slowed.duration:.0f} s to its feedback, saved"
            yield Figure(work, f"{statistics.median(seconds[5:]) * 1000:.0f} ms")
    worker.stop()
