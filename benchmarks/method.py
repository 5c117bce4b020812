"""The evidence on SVC2004 for the choices that docs/method.md explains.

Run it with `python -m benchmarks.method`.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

import sigcap
from benchmarks.harness import SVC2004, Figure
from sigcap.analysis.evaluation import evaluate
from sigcap.analysis.survey import survey
from sigcap.engine.clustering import Clustering
from sigcap.engine.measures import variability
from sigcap.engine.model import PooledPoints


def run() -> Iterator[Figure]:
    if SVC2004.is_dir():
        corpus = sigcap.load(SVC2004)
        yield from _personal(list(corpus.values()))
        yield from _relative(list(corpus.values()))
        yield from _errors(corpus)


def _personal(writers: list[sigcap.Writer]) -> Iterator[Figure]:
    ten = [writer.genuine[:10] for writer in writers]
    pe, raw = list(map(sigcap.personal_entropy, ten)), list(map(_raw_entropy, ten))
    duration = np.array([np.mean([take.duration for take in takes]) for takes in ten])
    size, varied = [takes[0].radius for takes in ten], list(map(variability, ten))
    yield Figure("PE, signatures 1-10: median", f"{np.median(pe):.2f}")
    yield Figure("PE times duration: median", f"{np.median(pe * duration):.2f}")
    for name, values in (("PE", pe), ("PE on raw densities", raw)):
        yield _rho(name, values, duration=duration, size=size, variability=varied)

    five = [writer.genuine[:5] for writer in writers]
    later = list(map(_later_distance, writers))
    unstable = list(map(sigcap.instability, five))
    medians = np.median(unstable), np.median(list(map(sigcap.instability, ten)))
    yield Figure("Instability: median at K = 5, 10", "{:.2f}, {:.2f}".format(*medians))
    yield _rho("Instability of 1-5", unstable, later_distance=later, duration=duration)
    yield _rho("PE of 1-5", list(map(sigcap.personal_entropy, five)), later_distance=later)
    sessions = pe, [sigcap.personal_entropy(writer.genuine[10:]) for writer in writers]
    yield Figure(
        "PE category changed, signatures 11-20 against 1-10",
        _share_changing_category(*sessions, log=False),
    )


def _relative(writers: list[sigcap.Writer]) -> Iterator[Figure]:
    def enlarged(signatures: list[sigcap.Signature]) -> list[sigcap.Signature]:
        return [replace(take, x=take.x * 2, y=take.y * 2) for take in signatures]

    pairs = {
        "1-10 against 21-30": lambda w: (w.genuine[:10], w.forgeries[:10]),
        "11-20 against 31-40": lambda w: (w.genuine[10:], w.forgeries[10:]),
        "1-5 against 21-25": lambda w: (w.genuine[:5], w.forgeries[:5]),
        "1-10 against 21-30 at twice the size": lambda w: (
            w.genuine[:10],
            enlarged(w.forgeries[:10]),
        ),
        "odd against even genuine": lambda w: (w.genuine[::2], w.genuine[1::2]),
        "first against second session": lambda w: (w.genuine[:10], w.genuine[10:]),
    }
    values = [[sigcap.relative_entropy(*f(w)) for w in writers] for f in pairs.values()]
    for name, entropies in zip(pairs, values, strict=True):
        yield Figure(f"RE, {name}: median", f"{np.median(entropies):.2f}")
    yield Figure(
        "RE category changed, second half against first",
        _share_changing_category(*values[:2], log=True),
    )


def _errors(corpus: sigcap.Corpus) -> Iterator[Figure]:
    surveyed = survey(corpus)
    verifiers = evaluate(corpus, labels=surveyed).verifiers
    eers = {name: [result.scores[w].eer for w in corpus] for name, result in verifiers.items()}
    yield _rho(
        "RE and the writer's own EER", list(surveyed.values("relative_entropy").values()), **eers
    )
    for name, result in verifiers.items():
        for what, curves in (("FRR by PE", result.frr_by_pe), ("FAR by RE", result.far_by_re)):
            rates = (
                f"{level} {np.interp(result.overall.threshold, result.thresholds, curve):.1%}"
                for level, curve in curves.items()
            )
            yield Figure(f"{what} at the EER threshold, {name}", ", ".join(rates))


def _raw_entropy(takes: list[sigcap.Signature]) -> float:
    """The papers' formula read literally, with densities in the signatures' own units."""
    model = sigcap.fit_writer_model(takes)
    bits = model.decode(PooledPoints.of_usable(takes))[1] - 2 * np.log2(model.radius)
    return -(2**bits @ bits) / model.states * np.mean([1 / take.duration for take in takes])


def _later_distance(writer: sigcap.Writer) -> float:
    """How far signatures 6-20 land from the nearest of 1-5, over the signature's size."""
    nearest = sigcap.dtw_distances(writer.genuine)[5:, :5].min(axis=1)
    return nearest.mean() / np.mean([take.radius for take in writer.genuine[:5]])


def _share_changing_category(first: list[float], second: list[float], log: bool) -> str:
    before, after = (Clustering(values, log=log).labels(3) for values in (first, second))
    return f"{(before != after).mean():.0%}"


def _rho(name: str, values: list[float], **others: object) -> Figure:
    rhos = (f"{key} {spearmanr(values, other).statistic:+.3f}" for key, other in others.items())
    return Figure(f"{name}: Spearman's ρ", ", ".join(rhos).replace("_", " "))


if __name__ == "__main__":
    for figure in run():
        print(f"{figure.work}: {figure.measured}")
