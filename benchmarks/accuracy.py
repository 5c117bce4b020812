"""The tuned verifier's error rates on SVC2004 Task 2, on writers that it was not fitted to.

Five folds of eight writers. On the other 32, every design below is fitted by logistic
regression and the one with the least loss is kept; it then scores the eight.

    python -m benchmarks.accuracy
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression

import sigcap
from benchmarks.harness import SVC2004, Figure
from sigcap.analysis.error_rates import WriterScores, performance
from sigcap.analysis.tuning.trials import as_recorded, from_60_hz, position_only
from sigcap.arrays import Bools, Floats, Ints
from sigcap.engine.dtw import Series, mutual_distances
from sigcap.engine.verifiers import tuned
from sigcap.engine.verifiers.dynamics import Detail, Dynamics, standardised
from sigcap.signature import Signature

WRITERS, GENUINE, FORGED, SESSION = 40, 20, 20, 10
FOLDS, DRAWS, REFERENCES, SEED = 5, 20, 5, 0

_BASIC = ("dx", "dy", "speed", "cos", "sin", "tangential", "pressure")
CHANNELS = (_BASIC, (*_BASIC, "normal", "pressure_rate"))
SHIPPED_TERMS = ("distance", "nearest spread", *tuned.Penalties._fields)

Condition = Callable[[Signature], Signature]


@dataclass(frozen=True)
class Warping:
    channels: tuple[str, ...]
    ink_only: bool
    diagonal_weight: int


@dataclass(frozen=True)
class Model:
    warping: Warping
    terms: tuple[str, ...]
    weights: Floats
    bias: float
    loss: float

    def __str__(self) -> str:
        terms = zip(self.terms, self.weights / self.weights[0], strict=True)
        return (
            f"{len(self.warping.channels)} channels, "
            f"{'ink' if self.warping.ink_only else 'ink and air'}, "
            f"diagonal weight {self.warping.diagonal_weight}; "
            + ", ".join(f"{term} {weight:.2g}" for term, weight in terms)
        )


def position_from_60_hz(signature: Signature) -> Signature:
    return position_only(from_60_hz(signature))


CASES = (
    ("references from all 20", as_recorded, False),
    ("references from session 1, probes from session 2", as_recorded, True),
    ("no pressure or tilt", position_only, False),
    ("resampled from 60 Hz", from_60_hz, False),
    ("60 Hz, no pressure or tilt", position_from_60_hz, False),
    ("60 Hz, no pressure or tilt, across sessions", position_from_60_hz, True),
)


def run() -> Iterator[Figure]:
    if not SVC2004.is_dir():
        yield Figure("Accuracy", "not measured: SVC2004 Task 2 is absent")
        return
    folds = [np.arange(WRITERS) % FOLDS == fold for fold in range(FOLDS)]
    models = [best_model(~fold) for fold in folds]
    for name, condition, across in CASES:
        by_fold = [
            evidence(model.warping, model.terms, condition, across)[fold] @ model.weights
            + model.bias
            for model, fold in zip(models, folds, strict=True)
        ]
        target = "3.0 % and 1.5 %" if name == CASES[0][0] else ""
        yield Figure(f"EER held out, {name}", rates(np.concatenate(by_fold)), target=target)
    for number, model in enumerate(models, 1):
        yield Figure(f"Chosen without fold {number}", str(model))
    shipped = fitted(Warping(CHANNELS[1], True, 2), SHIPPED_TERMS, np.ones(WRITERS, bool))
    yield Figure("The shipped design, fitted to all writers", str(shipped))
    for name, condition, across in CASES:
        scores = shipped_scores(condition, across)
        accepted = scores <= tuned.TunedTemplate.threshold
        frr, far = 1 - accepted[..., :-FORGED].mean(), accepted[..., -FORGED:].mean()
        measured = f"{rates(scores)}; at its threshold FRR {frr:.1%}, FAR {far:.1%}"
        yield Figure(f"EER as shipped (fitted to all writers), {name}", measured)


def best_model(training: Bools) -> Model:
    warpings = [Warping(*choice) for choice in product(CHANNELS, (True, False), (1, 2))]
    habits = product(*([(), (habit,)] for habit in tuned.Penalties._fields))
    designs = product(habits, ("nearest spread", "mean spread"), warpings)
    models = (
        fitted(warping, ("distance", spread, *sum(chosen, ())), training)
        for chosen, spread, warping in designs
    )
    return min(models, key=lambda model: model.loss)


def fitted(warping: Warping, terms: tuple[str, ...], training: Bools) -> Model:
    table = evidence(warping, terms, as_recorded, False)[training]
    forged = np.broadcast_to(np.arange(table.shape[2]) >= table.shape[2] - FORGED, table.shape[:3])
    rows, labels = table.reshape(-1, len(terms)), forged.ravel()
    fit = LogisticRegression(C=1e4, solver="newton-cholesky").fit(rows, labels)
    loss = np.logaddexp(0, np.where(labels, -1, 1) * fit.decision_function(rows)).mean()
    return Model(warping, terms, fit.coef_[0], fit.intercept_[0], loss)


def evidence(
    warping: Warping, terms: tuple[str, ...], condition: Condition, across: bool
) -> Floats:
    """The terms of the score, shaped (writers, draws, probes, terms)."""
    known = warped_terms(warping, condition, across) | habit_terms(condition, across)
    return np.stack(np.broadcast_arrays(*(known[term] for term in terms)), axis=-1)


@cache
def warped_terms(warping: Warping, condition: Condition, across: bool) -> dict[str, Floats]:
    def series(dynamics: Dynamics) -> Series:
        channels = dynamics.channels(dynamics.detail)
        table = np.array([channels[name] for name in warping.channels if name in channels])
        points = dynamics.points(dynamics.detail if warping.ink_only else Detail.POSITION)
        return Series(standardised(table[:, points]).T, warping.diagonal_weight)

    matrices = np.array([mutual_distances(list(map(series, row))) for row in described(condition)])
    references, probes = draws(across)
    writer, columns = np.arange(WRITERS)[:, None, None, None], references[:, :, None]
    distances = matrices[writer, probes[..., None], columns]
    mutual = matrices[writer, references[..., None], columns]
    return {
        "distance": np.log((distances.min(axis=-1) + distances.mean(axis=-1)) / 2),
        "nearest spread": np.log([[[tuned.spread(draw)] for draw in row] for row in mutual]),
        "mean spread": np.log(mutual.mean(axis=(2, 3)))[..., None],
    }


@cache
def habit_terms(condition: Condition, across: bool) -> dict[str, Floats]:
    def departed(references: list[Dynamics], probes: list[Dynamics]) -> list[tuned.Penalties]:
        habits = [each.summary for each in references]
        return [tuned.penalties(probe.summary, habits) for probe in probes]

    table = for_each_draw(departed, condition, across)
    return dict(zip(tuned.Penalties._fields, np.moveaxis(table, -1, 0), strict=True))


def shipped_scores(condition: Condition, across: bool) -> Floats:
    def scored(references: list[Dynamics], probes: list[Dynamics]) -> list[float]:
        return list(map(tuned.TunedTemplate(references).compare, probes))

    return for_each_draw(scored, condition, across)


def for_each_draw(work: Callable[..., list], condition: Condition, across: bool) -> Floats:
    return np.array(
        [
            [
                work([row[i] for i in chosen], [row[i] for i in tried])
                for chosen, tried in zip(references, probes, strict=True)
            ]
            for row, references, probes in zip(described(condition), *draws(across), strict=True)
        ]
    )


@cache
def described(condition: Condition) -> list[list[Dynamics]]:
    writers = sigcap.load(SVC2004).values()
    return [[Dynamics(condition(each)) for each in w.genuine + w.forgeries] for w in writers]


def draws(across: bool) -> tuple[Ints, Ints]:
    """Indices of the references and of the probes, forgeries last, for each writer and draw."""
    order = np.tile(np.arange(GENUINE + FORGED), (WRITERS, DRAWS, 1))
    pool = order[..., : SESSION if across else GENUINE]
    np.random.default_rng(SEED).permuted(pool, axis=-1, out=pool)
    return order[..., :REFERENCES], order[..., SESSION if across else REFERENCES :]


def rates(scores: Floats) -> str:
    writers = [WriterScores(row[:, :-FORGED].ravel(), row[:, -FORGED:].ravel()) for row in scores]
    result = performance(writers, SEED)
    return (
        "{:.2%} ({:.1%} to {:.1%}) with one threshold, {:.2%} ({:.1%} to {:.1%}) per writer".format(
            result.eer, *result.eer_interval, result.eer_per_writer, *result.eer_per_writer_interval
        )
    )


if __name__ == "__main__":
    for figure in run():
        print(f"{figure.work}: {figure.measured}", flush=True)
