"""The tuned verifier's error rates on SVC2004 Task 2 and NFI, each fitted to the other alone.

python -m benchmarks.accuracy
"""

from collections.abc import Iterator, Sequence

import numpy as np

import sigcap
from benchmarks.harness import SVC2004, Figure
from sigcap.analysis.error_rates import performance
from sigcap.analysis.tuning.trials import as_recorded, from_60_hz
from sigcap.engine.verifiers import TunedTemplate
from sigcap.engine.verifiers.dynamics import Detail
from sigcap.engine.verifiers.evidence import Weights, shipped_weights
from tools.fit_verifier import SEED, Comparisons, Probes, fit, scores

FOLDERS = {"SVC2004": SVC2004, "NFI": SVC2004.with_name("sigcomp2009-nfi")}
CONDITIONS = {
    "as recorded": (Detail.TILT, as_recorded),
    "no tilt": (Detail.PRESSURE, as_recorded),
    "no pressure or tilt": (Detail.LIFTS, as_recorded),
    "60 Hz, no pressure or tilt": (Detail.LIFTS, from_60_hz),
}
TARGETS = {
    "SVC2004, as recorded, drawn": "2.0 %",
    "SVC2004, as recorded, later": "5 %",
    "SVC2004, no pressure or tilt, drawn": "2.6 %",
    "NFI, as recorded, drawn": "1.2 %",
}


def run() -> Iterator[Figure]:
    if not all(folder.is_dir() for folder in FOLDERS.values()):
        yield Figure("Accuracy", "not measured: SVC2004 Task 2 or NFI is absent")
        return
    corpora = [sigcap.load(folder) for folder in FOLDERS.values()]
    for condition, (detail, device) in CONDITIONS.items():
        databases = [Comparisons(corpus, detail, device) for corpus in corpora]
        for name, measured, other in zip(FOLDERS, databases, databases[::-1], strict=True):
            held_out = fit([other])
            for protocol, writers in (("drawn", measured.drawn), ("later", measured.later)):
                case = f"{name}, {condition}, {protocol}"
                target = TARGETS.get(case, "")
                yield Figure(f"{case}; held out", rates(held_out, writers), target=target)
                yield Figure(f"{case}; as shipped", rates(shipped_weights(detail), writers))


def rates(weights: Weights, writers: Sequence[Probes]) -> str:
    """EERs over the writers who were forged. Refusals count every writer."""
    scored = scores(weights, writers)
    result = performance([writer for writer in scored if len(writer.forged)], SEED)
    refused = np.concatenate([writer.genuine for writer in scored]) > TunedTemplate.threshold
    accepted = np.concatenate([writer.forged for writer in scored]) <= TunedTemplate.threshold
    low, high = result.eer_interval
    return (
        f"EER {result.eer:.2%} ({low:.1%} to {high:.1%}), {result.eer_per_writer:.2%} per writer;"
        f" at the threshold FRR {refused.mean():.1%}, FAR {accepted.mean():.1%}"
    )


if __name__ == "__main__":
    for figure in run():
        print(f"{figure.work}: {figure.measured}", flush=True)
