"""Fit the tuned verifier's weights, and print them for sigcap/engine/verifiers/tuned.py.

The logarithm of the score is linear in its terms, so logistic regression of forged against genuine
gives the weights. `python -m benchmarks.accuracy` measures such fits on held-out writers.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

from sigcap.analysis.error_rates import equal_error
from sigcap.analysis.tuning.trials import as_recorded, position_only
from sigcap.arrays import Bools, Floats, Ints
from sigcap.corpus import ENROLMENT_K, Corpus
from sigcap.engine.dtw import Series, mutual_distances
from sigcap.engine.verifiers import tuned
from sigcap.engine.verifiers.dynamics import Detail, Dynamics, standardised
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from tools.command import run_on_data_set

DRAWS = 20  # Random choices of references for each writer.
SEED = 0

_SEVEN_CHANNELS = ("dx", "dy", "speed", "cos", "sin", "tangential", "pressure")
_NINE_CHANNELS = (*_SEVEN_CHANNELS, "normal", "pressure_rate")


@dataclass(frozen=True)
class Warping:
    """The settings of DTW."""

    channels: tuple[str, ...]
    ink_only: bool
    diagonal_weight: int


@dataclass(frozen=True)
class Design:
    """One candidate verifier: its DTW, and the terms of its score, "distance" first."""

    warping: Warping
    terms: tuple[str, ...]


SHIPPED_DESIGN = Design(
    Warping(_NINE_CHANNELS, ink_only=True, diagonal_weight=2),
    ("distance", "nearest spread", *tuned.Penalties._fields),
)


def fit_verifier(corpus: Corpus) -> str:
    """The shipped design fitted to all the writers, with its scales, as lines to print."""
    comparisons = Comparisons(corpus)
    fitted = fit(SHIPPED_DESIGN, comparisons)
    without_pressure = Comparisons(corpus, position_only)
    return (
        f"{fitted}\nscale {fitted.scale(comparisons):.2f},"
        f" or {fitted.scale(without_pressure):.2f} without pressure"
    )


class Comparisons:
    """DRAWS enrolments of each writer, each with its genuine probes and then its forgeries.

    Every writer gives as many signatures as the one who has fewest. `device` is applied to each.
    With `across_sessions`, the references come from the first half of the genuine signatures and
    the probes are the second half; otherwise they are all those that were not drawn.
    """

    def __init__(
        self,
        corpus: Corpus,
        device: Callable[[Signature], Signature] = as_recorded,
        across_sessions: bool = False,
    ) -> None:
        writers = list(corpus.values())
        genuine = min((len(writer.genuine) for writer in writers), default=0)
        self.forgery_count = min((len(writer.forgeries) for writer in writers), default=0)
        if genuine <= ENROLMENT_K or not self.forgery_count:
            raise SigcapError(
                f"Fitting needs over {ENROLMENT_K} genuine signatures and a forgery of every"
                f" writer, which {corpus.name} does not have."
            )
        signatures = (w.genuine[:genuine] + w.forgeries[: self.forgery_count] for w in writers)
        self._features = [[Dynamics(device(signature)) for signature in row] for row in signatures]

        order = np.tile(np.arange(genuine + self.forgery_count), (len(writers), DRAWS, 1))
        candidates = order[..., : genuine // 2 if across_sessions else genuine]
        np.random.default_rng(SEED).permuted(candidates, axis=-1, out=candidates)
        self._references: Ints = order[..., :ENROLMENT_K]
        self._probes: Ints = order[..., genuine // 2 if across_sessions else ENROLMENT_K :]
        self._dtw_terms: dict[Warping, dict[str, Floats]] = {}

    def terms(self, design: Design) -> Floats:
        """The terms of the log score, shape (writers, draws, probes, terms)."""
        if design.warping not in self._dtw_terms:
            self._dtw_terms[design.warping] = self._warp(design.warping)
        by_name = self._dtw_terms[design.warping] | self._penalty_terms
        return np.stack(np.broadcast_arrays(*(by_name[name] for name in design.terms)), axis=-1)

    def shipped_scores(self) -> Floats:
        """The scores of the verifier as it is shipped, shape (writers, draws, probes)."""
        return self._for_each_draw(
            lambda references, probes: list(map(tuned.TunedTemplate(references).compare, probes))
        )

    def split(self, values: Floats) -> tuple[Floats, Floats]:
        """The genuine probes' values and the forgeries', flattened. Probes are the last axis."""
        first_forgery = values.shape[-1] - self.forgery_count
        return values[..., :first_forgery].ravel(), values[..., first_forgery:].ravel()

    def _warp(self, warping: Warping) -> dict[str, Floats]:
        def series(dynamics: Dynamics) -> Series:
            channels = dynamics.channels(dynamics.detail)
            table = np.array([channels[name] for name in warping.channels if name in channels])
            points = dynamics.points(dynamics.detail if warping.ink_only else Detail.POSITION)
            return Series(standardised(table[:, points]).T, warping.diagonal_weight)

        matrices = np.array([mutual_distances(list(map(series, row))) for row in self._features])
        writers = np.arange(len(matrices))[:, None, None, None]
        columns = self._references[:, :, None]
        distances = matrices[writers, self._probes[..., None], columns]
        mutual = matrices[writers, self._references[..., None], columns]
        return {
            "distance": np.log((distances.min(axis=-1) + distances.mean(axis=-1)) / 2),
            "nearest spread": np.log([[[tuned.spread(draw)] for draw in row] for row in mutual]),
            "mean spread": np.log(mutual.mean(axis=(2, 3)))[..., None],
        }

    @cached_property
    def _penalty_terms(self) -> dict[str, Floats]:
        def penalties(references: list[Dynamics], probes: list[Dynamics]) -> list[tuned.Penalties]:
            summaries = [reference.summary for reference in references]
            return [tuned.penalties(probe.summary, summaries) for probe in probes]

        table = self._for_each_draw(penalties)
        return dict(zip(tuned.Penalties._fields, np.moveaxis(table, -1, 0), strict=True))

    def _for_each_draw(
        self, work: Callable[[list[Dynamics], list[Dynamics]], Sequence[object]]
    ) -> Floats:
        results = []
        for features, *draws in zip(self._features, self._references, self._probes, strict=True):
            results.append(
                [
                    work([features[i] for i in references], [features[i] for i in probes])
                    for references, probes in zip(*draws, strict=True)
                ]
            )
        return np.array(results)


@dataclass(frozen=True)
class FittedDesign:
    """A design with its regression coefficients, and their log loss on the training writers."""

    design: Design
    coefficients: Floats
    intercept: float
    loss: float

    @property
    def weights(self) -> Floats:
        """Each term's weight in the log score, where the distance has a weight of 1."""
        weights: Floats = self.coefficients / self.coefficients[0]
        return weights

    def log_odds(self, comparisons: Comparisons) -> Floats:
        """Of each probe's being a forgery, shape (writers, draws, probes)."""
        return comparisons.terms(self.design) @ self.coefficients + self.intercept

    def scale(self, comparisons: Comparisons) -> float:
        """The factor that puts the equal error rate at a score of 1."""
        scores = np.exp(comparisons.terms(self.design) @ self.weights)
        _, threshold = equal_error(*comparisons.split(scores))
        return 1 / threshold

    def __str__(self) -> str:
        warping, terms = self.design.warping, zip(self.design.terms, self.weights, strict=True)
        return (
            f"{len(warping.channels)} channels, "
            f"{'ink' if warping.ink_only else 'ink and air'}, "
            f"diagonal weight {warping.diagonal_weight}; "
            + ", ".join(f"{term} {weight:.2g}" for term, weight in terms)
        )


def fit(design: Design, comparisons: Comparisons, writers: Bools | None = None) -> FittedDesign:
    """Fit a design by logistic regression, to the `writers` selected or else to all."""
    table = comparisons.terms(design)
    if writers is not None:
        table = table[writers]
    forged = np.zeros(table.shape[:3], bool)
    forged[..., -comparisons.forgery_count :] = True
    rows, labels = table.reshape(-1, len(design.terms)), forged.ravel()
    regression = LogisticRegression(C=1e4, solver="newton-cholesky").fit(rows, labels)
    loss = np.logaddexp(0, np.where(labels, -1, 1) * regression.decision_function(rows)).mean()
    return FittedDesign(design, regression.coef_[0], regression.intercept_[0], loss)


def candidate_designs() -> Iterator[Design]:
    """The 128 designs among which the shipped one was chosen."""
    settings = product((_SEVEN_CHANNELS, _NINE_CHANNELS), (True, False), (1, 2))
    warpings = [Warping(*choice) for choice in settings]
    penalties = product(*([(), (name,)] for name in tuned.Penalties._fields))
    for chosen, spread, warping in product(penalties, ("nearest spread", "mean spread"), warpings):
        yield Design(warping, ("distance", spread, *sum(chosen, ())))


if __name__ == "__main__":
    run_on_data_set(fit_verifier, __doc__)
