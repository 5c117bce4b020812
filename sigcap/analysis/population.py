"""Making norms from a population of writers: category boundaries and percentiles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sigcap.corpus import ENROLMENT_K, FULL_K, Corpus, Writer
from sigcap.engine.clustering import CATEGORY_COUNT, Clustering, Method
from sigcap.engine.menagerie import Boundaries
from sigcap.engine.norms import (
    MEASURES,
    PE,
    PERCENTS,
    RE,
    Norms,
    NormsAtK,
    builtin_norms,
)
from sigcap.engine.writer_sets import WriterSets
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported

Measures = Mapping[tuple[str, int], float]
"""One writer's values by measure and K."""


@dataclass(frozen=True)
class Population:
    """The measures of a corpus's writers, leaving out those with too few usable signatures."""

    name: str
    writers: Sequence[Measures]

    @classmethod
    def of(cls, corpus: Corpus, progress: Progress = unreported) -> Self:
        measured = corpus.map(_measure, progress, threads=True)
        return cls(corpus.name, [measures for measures in measured if measures])

    def clustered(self, method: Method = Method.WARD, raw_re: bool = False) -> Norms:
        """Norms from clustering these writers.

        With under three distinct values of RE, the RE boundaries are the built-in ones.
        """
        pe = [writer.get((PE, FULL_K), writer[PE, ENROLMENT_K]) for writer in self.writers]
        pe_boundaries = Clustering(pe, method).boundaries
        origin = f"{method.description} on the PE of {len(pe)} writers of {self.name}"

        # RE depends on K, so only values made with one K are clustered together.
        most_are_full = 2 * len(self.values(RE, FULL_K)) >= len(self.values(RE, ENROLMENT_K))
        k = (
            FULL_K
            if most_are_full and len(self.values(RE, FULL_K)) >= CATEGORY_COUNT
            else ENROLMENT_K
        )
        re = self.values(RE, k)
        if len(set(re)) >= CATEGORY_COUNT:
            re_boundaries = self._re_boundaries_at_each_k(
                Clustering(re, method, not raw_re).boundaries, k
            )
            origin += f", and on the {'RE' if raw_re else 'log RE'} of {len(re)} at K = {k}"
        else:
            re_boundaries = None
            origin += "; too few were forged, so the RE boundaries are the built-in ones"
        return self._norms(origin, pe_boundaries, re_boundaries)

    def with_builtin_boundaries(self) -> Norms:
        """The built-in boundaries, with these writers' percentiles."""
        if len(self.writers) < CATEGORY_COUNT:
            raise SigcapError(
                f"Norms need {CATEGORY_COUNT} writers with {ENROLMENT_K} usable signatures, "
                f"not {len(self.writers)}."
            )
        builtin = builtin_norms()
        origin = f"built-in boundaries; percentiles from {len(self.writers)} writers of {self.name}"
        return self._norms(origin, builtin.pe_boundaries(FULL_K), None)

    def _norms(self, origin: str, pe: Boundaries, re: Mapping[int, Boundaries] | None) -> Norms:
        """`re` is None to keep the built-in RE boundaries, those for each kind included."""
        scales = {}
        for k, builtin in builtin_norms().scales.items():
            quantiles = {measure: self._quantiles(measure, k) for measure in MEASURES}
            scales[k] = (
                NormsAtK(pe, re[k], quantiles)
                if re
                else replace(builtin, pe=pe, quantiles=quantiles)
            )
        return Norms(self.name, origin, scales)

    def values(self, measure: str, k: int) -> list[float]:
        """One measure at one K, for each writer who has it."""
        return [writer[measure, k] for writer in self.writers if (measure, k) in writer]

    def _quantiles(self, measure: str, k: int) -> tuple[float, ...]:
        values = self.values(measure, k)
        if len(values) < CATEGORY_COUNT:
            return builtin_norms().scales[k].quantiles[measure]
        return tuple(
            np.interp(PERCENTS, np.linspace(0, 100, len(values)), sorted(values)).round(4).tolist()
        )

    def _re_boundaries_at_each_k(self, boundaries: Boundaries, k: int) -> dict[int, Boundaries]:
        """Add the RE boundaries that cut off the same shares of writers at the other K."""
        other_k = ENROLMENT_K + FULL_K - k
        both = [writer for writer in self.writers if (RE, FULL_K) in writer]
        at_k, at_other = (sorted(writer[RE, n] for writer in both) for n in (k, other_k))
        if not (both and at_k[0] < boundaries.low and boundaries.high < at_k[-1]):
            # These writers do not span the boundaries: scale by the built-in norms' medians.
            medians = [builtin_norms().quantile(RE, 50, n) for n in (k, other_k)]
            at_k, at_other = ([0.0, boundaries.high * m / medians[0]] for m in medians)
        mapped = np.interp([boundaries.low, boundaries.high], at_k, at_other).round(4)
        return {k: boundaries, other_k: Boundaries(*mapped.tolist())}


def measures_at_each_k(sets: WriterSets) -> Measures:
    """A writer's measures at K = 10 and at K = 5. With ten takes, K = 5 uses the first five."""
    genuine, forgeries = sets.genuine, sets.forgeries
    first_five = genuine.first(ENROLMENT_K) if genuine.k == FULL_K else genuine
    values = {}
    for k, takes in ((ENROLMENT_K, first_five), (FULL_K, genuine)):
        if len(takes) >= k:
            values[PE, k] = takes.fitted(k).personal_entropy
            values["instability", k] = takes.fitted(k).instability
            values["complexity", k] = takes.complexity(k)
            values["variability", k] = takes.variability(k)
    if sets.re_k:
        values[RE, sets.re_k] = sets.relative_entropy(sets.re_k)
    if sets.re_k == FULL_K:
        forged = forgeries.first(ENROLMENT_K).fitted(ENROLMENT_K)
        values[RE, ENROLMENT_K] = first_five.fitted(ENROLMENT_K).relative_entropy(forged)
    return values


def _measure(writer: Writer) -> Measures:
    return measures_at_each_k(WriterSets(writer.genuine, writer.forgeries))
