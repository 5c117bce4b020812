"""The tuned verifier's error rates on SVC2004 Task 2, on writers that it was not fitted to.

Five folds of eight writers. On the other 32, every candidate design is fitted and the one with
the least loss is kept; it then scores the eight.

    python -m benchmarks.accuracy
"""

from collections.abc import Iterator

import numpy as np

import sigcap
from benchmarks.harness import SVC2004, Figure
from sigcap.analysis.error_rates import WriterScores, performance
from sigcap.analysis.tuning.trials import as_recorded, from_60_hz, position_only
from sigcap.arrays import Bools, Floats
from sigcap.engine.verifiers import TunedTemplate
from sigcap.signature import Signature
from tools.fit_verifier import (
    SEED,
    SHIPPED_DESIGN,
    Comparisons,
    FittedDesign,
    candidate_designs,
    fit,
)

FOLDS = 5


def position_from_60_hz(signature: Signature) -> Signature:
    return position_only(from_60_hz(signature))


# Each has a simulated device, and whether the probes come from another session.
BASELINE = "references from all 20"
CONDITIONS = {
    BASELINE: (as_recorded, False),
    "references from session 1, probes from session 2": (as_recorded, True),
    "no pressure or tilt": (position_only, False),
    "resampled from 60 Hz": (from_60_hz, False),
    "60 Hz, no pressure or tilt": (position_from_60_hz, False),
    "60 Hz, no pressure or tilt, across sessions": (position_from_60_hz, True),
}


def run() -> Iterator[Figure]:
    if not SVC2004.is_dir():
        yield Figure("Accuracy", "not measured: SVC2004 Task 2 is absent")
        return
    corpus = sigcap.load(SVC2004)
    conditions = {name: Comparisons(corpus, *condition) for name, condition in CONDITIONS.items()}
    folds = [np.arange(len(corpus)) % FOLDS == fold for fold in range(FOLDS)]
    fits = [best_fit(conditions[BASELINE], ~fold) for fold in folds]
    for name, comparisons in conditions.items():
        scores = np.concatenate(
            [fitted.log_odds(comparisons)[fold] for fitted, fold in zip(fits, folds, strict=True)]
        )
        target = "3.0 % and 1.5 %" if name == BASELINE else ""
        yield Figure(f"EER held out, {name}", rates(scores, comparisons), target=target)
    for number, fitted in enumerate(fits, 1):
        yield Figure(f"Chosen without fold {number}", str(fitted))
    shipped = fit(SHIPPED_DESIGN, conditions[BASELINE])
    yield Figure("The shipped design, fitted to all writers", str(shipped))
    for name, comparisons in conditions.items():
        scores = comparisons.shipped_scores()
        genuine, forged = comparisons.split(scores <= TunedTemplate.threshold)
        frr, far = 1 - genuine.mean(), forged.mean()
        measured = f"{rates(scores, comparisons)}; at its threshold FRR {frr:.1%}, FAR {far:.1%}"
        yield Figure(f"EER as shipped (fitted to all writers), {name}", measured)


def best_fit(comparisons: Comparisons, writers: Bools) -> FittedDesign:
    fits = (fit(design, comparisons, writers) for design in candidate_designs())
    return min(fits, key=lambda fitted: fitted.loss)


def rates(scores: Floats, comparisons: Comparisons) -> str:
    result = performance([WriterScores(*comparisons.split(row)) for row in scores], SEED)
    return (
        "{:.2%} ({:.1%} to {:.1%}) with one threshold, {:.2%} ({:.1%} to {:.1%}) per writer".format(
            result.eer, *result.eer_interval, result.eer_per_writer, *result.eer_per_writer_interval
        )
    )


if __name__ == "__main__":
    for figure in run():
        print(f"{figure.work}: {figure.measured}", flush=True)
