"""Fit the tuned verifier's weights, and write them to sigcap/engine/verifiers/weights.json.

The logarithm of the score is linear in its terms, so logistic regression of forged against genuine
gives the weights. `python -m benchmarks.accuracy` fits on one database and measures on the other.
"""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

from sigcap.analysis.error_rates import WriterScores
from sigcap.analysis.tuning.trials import as_recorded
from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, Corpus
from sigcap.engine.verifiers import TunedTemplate
from sigcap.engine.verifiers.dynamics import Detail, Dynamics, residual_names, summary_names
from sigcap.engine.verifiers.evidence import SPREAD_POWER, WEIGHTS_FILE, Evidence, Weights
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from tools.command import run_on_data_sets

DRAWS = 20  # Random choices of references for each writer.
SEED = 0
RIDGE = 0.3  # So strong that the terms, in standard deviations, weigh nearly the same.
REFUSED = 0.04  # The threshold's share of later signatures, in the database where it is highest.
DIGITS = 3


class Probes(NamedTuple):
    """One writer's evidence, from each draw of references that had such probes."""

    genuine: list[Evidence]
    forged: list[Evidence]


class Comparisons:
    """DRAWS enrolments of each writer at one level of detail, under two protocols.

    In `drawn`, references come from all the genuine signatures and the rest are probes. In `later`,
    they come from the first half, and the second half are probes. Both try every forgery.
    """

    def __init__(
        self, corpus: Corpus, detail: Detail, device: Callable[[Signature], Signature] = as_recorded
    ) -> None:
        self.detail = detail
        self.drawn: list[Probes] = []
        self.later: list[Probes] = []
        self._random = np.random.default_rng(SEED)
        for writer in corpus.values():
            genuine, forged = (
                [each for each in map(Dynamics, map(device, signatures)) if each.detail >= detail]
                for signatures in (writer.genuine, writer.forgeries)
            )
            if len(genuine) > ENROLMENT_K:
                half = max(len(genuine) // 2, ENROLMENT_K)
                self.drawn.append(self._probe(genuine, None, forged))
                self.later.append(self._probe(genuine[:half], genuine[half:], forged))
        if not any(probes.forged for probes in self.drawn):
            raise SigcapError(
                f"Fitting needs a forged writer with over {ENROLMENT_K} genuine signatures, with"
                f" pressure and tilt, which {corpus.name} does not have."
            )

    def _probe(
        self, candidates: list[Dynamics], later: list[Dynamics] | None, forged: list[Dynamics]
    ) -> Probes:
        probes = Probes([], [])
        for _ in range(DRAWS):
            shuffled = [candidates[index] for index in self._random.permutation(len(candidates))]
            template = TunedTemplate(shuffled[:ENROLMENT_K])
            for found, tried in zip(probes, (later or shuffled[ENROLMENT_K:], forged), strict=True):
                if tried:
                    found.append(template.evidence(tried, self.detail))
        return probes


def scores(weights: Weights, writers: Sequence[Probes]) -> list[WriterScores]:
    return [
        WriterScores(*(np.concatenate([[], *map(weights.scores, side)]) for side in probes))
        for probes in writers
    ]


def fit(databases: Sequence[Comparisons]) -> Weights:
    """Fit to both protocols. Every database weighs the same, and so do its two classes."""
    groups = [
        [
            each
            for probes in database.drawn + database.later
            for each in probes[side]
            if _has_spread(each)
        ]
        for database in databases
        for side in (0, 1)
    ]
    evidence = [each for group in groups for each in group]
    sizes = np.array([sum(len(each.residuals) for each in group) for group in groups])
    forged = np.repeat(np.arange(len(groups)) % 2, sizes)
    shares = np.repeat(1 / sizes / len(groups), sizes)

    spreads = np.array([each.spread for each in evidence for _ in each.residuals])
    relative = np.concatenate([each.residuals for each in evidence]) - SPREAD_POWER * spreads
    terms = np.column_stack((relative, np.concatenate([each.differences for each in evidence])))
    deviations = np.sqrt(shares @ (terms - shares @ terms) ** 2)
    regression = LogisticRegression(C=1 / RIDGE, solver="newton-cholesky", tol=1e-10)
    coefficients = regression.fit(terms / deviations, forged, shares).coef_[0] / deviations

    # Residuals' weights that sum to 1 make the score a geometric mean of them.
    detail = databases[0].detail
    names = residual_names(detail)
    coefficients = (coefficients / coefficients[: len(names)].sum()).round(DIGITS)
    of_residuals, of_differences = np.split(coefficients, [len(names)])
    weights = Weights(
        residuals=dict(zip(names, of_residuals.tolist(), strict=True)),
        differences=dict(zip(summary_names(detail), of_differences.tolist(), strict=True)),
        typical_spread=round(float(shares @ spreads @ of_residuals), DIGITS),
        offset=0.0,
    )
    threshold = max(np.quantile(_later_scores(weights, each), 1 - REFUSED) for each in databases)
    return replace(weights, offset=round(-math.log(threshold), DIGITS))


def weights_json(corpora: Sequence[Corpus]) -> str:
    """The text of weights.json: a fit for each level of detail."""
    fits = {
        detail.name.lower(): asdict(fit([Comparisons(corpus, detail) for corpus in corpora]))
        for detail in (Detail.LIFTS, Detail.PRESSURE, Detail.TILT)
    }
    return json.dumps(fits, indent=1) + "\n"


def fit_verifier(corpora: Sequence[Corpus]) -> str:
    WEIGHTS_FILE.write_text(weights_json(corpora), encoding="utf-8", newline="\n")
    return f"Wrote {WEIGHTS_FILE}"


def _has_spread(evidence: Evidence) -> bool:
    return evidence.spread is not None


def _later_scores(weights: Weights, database: Comparisons) -> Floats:
    return np.concatenate([writer.genuine for writer in scores(weights, database.later)])


if __name__ == "__main__":
    run_on_data_sets(fit_verifier, __doc__)
