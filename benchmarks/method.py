"""The evidence on SVC2004 and NFI for the choices that docs/method.md explains.

Run it with `python -m benchmarks.method`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from operator import eq, ne

import numpy as np
from scipy.stats import spearmanr

import sigcap
from benchmarks.harness import SVC2004, Figure
from sigcap.analysis.evaluation import evaluate
from sigcap.analysis.population import Population
from sigcap.analysis.survey import Survey, survey
from sigcap.corpus import ForgeryKind
from sigcap.engine.clustering import Clustering, Method
from sigcap.engine.measures import variability
from sigcap.engine.model import PooledPoints
from sigcap.engine.norms import PE, RE
from sigcap.engine.own_norms import MILESTONES, label
from sigcap.engine.poor_forgeries import are_poor
from sigcap.engine.profile import Profile
from sigcap.engine.writer_sets import WriterSets

_NFI = SVC2004.with_name("sigcomp2009-nfi")
_ORDERS_OF_ARRIVAL = 20


def run() -> Iterator[Figure]:
    if SVC2004.is_dir():
        writers = list(sigcap.load(SVC2004).values())
        yield from _personal(writers)
        yield from _relative(writers)
    for folder, kind in ((SVC2004, ForgeryKind.REPLAY), (_NFI, ForgeryKind.STILL)):
        if folder.is_dir():
            corpus = sigcap.load(folder)
            clustered = survey(corpus, cluster=True, forgers=False)
            for figure in chain(
                _churn(clustered, kind),
                _poor_forgeries(list(corpus.values()), kind),
                _forgers(list(corpus.values()), clustered),
                _claims(corpus, clustered),
            ):
                yield replace(figure, work=f"{corpus.name}: {figure.work}")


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
    pairs = {
        "1-10 against 21-30": lambda w: (w.genuine[:10], w.forgeries[:10]),
        "11-20 against 31-40": lambda w: (w.genuine[10:], w.forgeries[10:]),
        "1-5 against 21-25": lambda w: (w.genuine[:5], w.forgeries[:5]),
        "1-10 against 21-30 at twice the size": lambda w: (
            w.genuine[:10],
            _enlarged(w.forgeries[:10]),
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


def _churn(clustered: Survey, kind: ForgeryKind) -> Iterator[Figure]:
    """Add the writers one at a time, in many orders, and count changes of the others' animals."""
    profiles = [replace(profile, forgery_kind=kind) for profile in clustered.profiles.values()]

    def steadied(writers: list[Profile]) -> list[Profile]:
        return list(label("", dict(enumerate(writers)))[1].values())

    def afresh(writers: list[Profile]) -> list[Profile]:
        if len(writers) < MILESTONES[0]:
            return steadied(writers)
        measures = [
            {(PE, 5): each.personal_entropy}
            | {(RE, k): each.relative_entropy for k in (5, 10) if each.re_k}
            for each in writers
        ]
        norms = Population("", measures).clustered()
        return [replace(each, norms=norms) for each in writers]

    for name, rule in (("own norms", steadied), ("Ward afresh", afresh)):
        generator, totals, worst, moving = np.random.default_rng(0), [], [], []
        for _ in range(_ORDERS_OF_ARRIVAL):
            order = [profiles[index] for index in generator.permutation(len(profiles))]
            steps = [[each.animals for each in rule(order[:n])] for n in range(1, len(order) + 1)]
            changes = np.array([sum(map(ne, *pair)) for pair in pairwise(steps)])
            totals.append(changes.sum() / len(order))
            worst.append((changes / np.arange(1, len(order))).max())
            moving.append(np.count_nonzero(changes))
        yield Figure(
            f"churn under {name}",
            f"{np.mean(totals):.2f} changes a writer, at {np.mean(moving):.1f} arrivals; "
            f"the worst arrival moves {np.mean(worst):.0%}",
        )
    own = steadied(list(clustered.profiles.values()))
    agreeing = map(eq, (p.animals for p in own), (p.animals for p in clustered.profiles.values()))
    counts = Counter(str(animal) for profile in own for animal in profile.animals)
    yield Figure("own norms", f"{dict(counts)}; {sum(agreeing)} of {len(own)} as by Ward")
    yield Figure("own norms: withheld", str(sum(profile.unearned for profile in own)))


def _poor_forgeries(writers: list[sigcap.Writer], kind: ForgeryKind) -> Iterator[Figure]:
    forged = [(index, writer) for index, writer in enumerate(writers) if writer.forgeries]
    cases = {
        "real forgeries": lambda i, w: w.forgeries,
        "forgeries at twice the size": lambda i, w: _enlarged(w.forgeries),
        "a stranger's signatures": lambda i, w: writers[i - 1].genuine,
    }
    for name, forgeries in cases.items():
        sets = [WriterSets(w.genuine, forgeries(i, w)) for i, w in forged]
        known, unknown = (sum(are_poor(each, told) for each in sets) for told in (kind, None))
        yield Figure(f"poor, {name}", f"{known} of {len(sets)} as {kind}, {unknown} as unknown")


def _forgers(writers: list[sigcap.Writer], surveyed: Survey) -> Iterator[Figure]:
    """What RE owes to hover, to the forgers' pace, and to who forged."""
    pairs = [(w.genuine[:5], w.forgeries[:5]) for w in writers if w.forgeries]
    recorded = np.median([sigcap.relative_entropy(*pair) for pair in pairs])
    bridged = np.median([sigcap.relative_entropy(*map(_without_hover, pair)) for pair in pairs])
    yield Figure("median RE at K = 5, as recorded and bridged", f"{recorded:.2f}, {bridged:.2f}")
    sets = [WriterSets(w.genuine, w.forgeries) for w in writers if w.forgeries]
    pace = np.median([each.forgeries.duration / each.genuine.duration for each in sets])
    yield Figure("forgers' duration over the writer's", f"{pace:.1f}")
    if ranges := [each.re_range for each in surveyed.profiles.values() if each.re_range]:
        spread = np.median([high / low for low, high in ranges])
        yield Figure("greatest RE over least, among a writer's forgers", f"{spread:.1f}")


def _claims(corpus: sigcap.Corpus, surveyed: Survey) -> Iterator[Figure]:
    """The papers' claims, on plain Ward clusters."""
    yield Figure("Ward on PE", str(surveyed.norms.pe_boundaries(10)))
    yield Figure("K-means on PE", str(surveyed.cluster_sizes(PE, Method.KMEANS)))
    for (first, second), rho in surveyed.correlations.items():
        if second in ("complexity", "variability") and first in (PE, "instability"):
            yield Figure(f"ρ of {first} with {second}", f"{rho:+.2f}")
    for measure in (PE, RE):
        indices = surveyed.clustering(measure).validity
        highest = max(indices, key=lambda row: row.krzanowski_lai or 0).k
        lowest = min(indices, key=lambda row: row.c_index).k
        yield Figure(f"best k for {measure}", f"Krzanowski-Lai {highest}, C index {lowest}")
    counts = (f"{animal} {len(names)}" for animal, names in surveyed.animals.items())
    yield Figure("animals", ", ".join(counts))
    verifiers = evaluate(corpus, labels=surveyed).verifiers
    entropies = surveyed.values(RE)
    eers = {name: [result.scores[w].eer for w in entropies] for name, result in verifiers.items()}
    yield _rho("RE and the writer's own EER", list(entropies.values()), **eers)
    for name, result in verifiers.items():
        for what, curves in (("FRR by PE", result.frr_by_pe), ("FAR by RE", result.far_by_re)):
            rates = (
                f"{level} {np.interp(result.overall.threshold, result.thresholds, curve):.1%}"
                for level, curve in curves.items()
            )
            yield Figure(f"{what} at the EER threshold, {name}", ", ".join(rates))
        for key, groups in result.as_json().items():
            if key in ("by_animal", "by_personal_entropy", "by_relative_entropy"):
                rates = (
                    f"{g} {v['eer']:.1%} ({v['writers']})"
                    for g, v in groups.items()
                    if v["eer"] is not None
                )
                yield Figure(f"EER {key.replace('_', ' ')}, {name}", ", ".join(rates))


def _enlarged(signatures: list[sigcap.Signature]) -> list[sigcap.Signature]:
    return [replace(take, x=take.x * 2, y=take.y * 2) for take in signatures]


def _without_hover(signatures: list[sigcap.Signature]) -> list[sigcap.Signature]:
    """The points in the air replaced by straight lines."""

    def bridged(take: sigcap.Signature, axis: np.ndarray) -> np.ndarray:
        return np.interp(take.t, take.t[take.contact], axis[take.contact])

    return [replace(take, x=bridged(take, take.x), y=bridged(take, take.y)) for take in signatures]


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
