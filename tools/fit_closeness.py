"""Tabulate the tuned scores of real skilled forgeries, on which training's closeness stands.

Each data set weighs the same. With several, it also measures each on a table of the others.
Run it again whenever the tuned verifier changes.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.checks.identity import choose_references
from sigcap.engine.coach.closeness import GOOD_CLOSENESS, TABLE_FILE, ForgeryScores
from sigcap.engine.usable import why_unusable
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from tools.command import run_on_data_sets

_WORSE_PERCENT = [99, 98, *range(95, 0, -5), 2, 1]


def forgery_scores(corpus: Corpus) -> Floats:
    """The tuned score of each usable forgery, against five of its target's signatures."""
    scores = [score for scores in corpus.map(_writer_scores) for score in scores]
    if len(scores) < len(_WORSE_PERCENT):
        raise SigcapError(
            f"A table needs {len(_WORSE_PERCENT)} forgeries of writers with {ENROLMENT_K} "
            f"signatures, and {corpus.name} has {len(scores)}."
        )
    return np.array(scores)


def tabulate(data_sets: Mapping[str, Floats]) -> ForgeryScores:
    """The percentiles of the data sets' scores, with each data set weighing the same."""
    scores = np.concatenate(list(data_sets.values()))
    weights = np.concatenate([np.full(len(each), 1 / len(each)) for each in data_sets.values()])
    order = scores.argsort()
    below = (weights[order].cumsum() - weights[order] / 2) / len(data_sets)
    knots = np.interp(1 - np.array(_WORSE_PERCENT) / 100, below, scores[order])
    origin = " and ".join(f"{len(each)} forgeries of {name}" for name, each in data_sets.items())
    return ForgeryScores(origin, knots.round(3).tolist(), _WORSE_PERCENT)


def fit_closeness(corpora: Sequence[Corpus], out: Path = TABLE_FILE) -> str:
    """Write the table to `out`, and return how each data set fares on it and on the others'."""
    data_sets = {corpus.name: forgery_scores(corpus) for corpus in corpora}
    if len(data_sets) < len(corpora):
        raise SigcapError("Two data sets have the same name: rename one, or give it once.")
    table = tabulate(data_sets)
    out.write_bytes(json.dumps(asdict(table), indent=1).encode() + b"\n")
    lines = [f"Saved {out}: {table.origin}."]
    for name, scores in data_sets.items():
        lines.append(f"{name}, on this table: {_standing(scores, table)}")
        if others := {other: each for other, each in data_sets.items() if other != name}:
            lines.append(f"{name}, on a table of the rest: {_standing(scores, tabulate(others))}")
    return "\n".join(lines)


def _writer_scores(writer: Writer) -> list[float]:
    references = choose_references(writer.genuine)
    if len(references) < ENROLMENT_K:
        return []
    template = enroll(references)
    return [template.score(each) for each in writer.forgeries if not why_unusable(each)]


def _standing(scores: Floats, table: ForgeryScores) -> str:
    closeness = np.array([table.closeness(score) for score in scores])
    good = np.mean(closeness >= GOOD_CLOSENESS)
    return f"median closeness {np.median(closeness):.0f}, and {good:.0%} reach {GOOD_CLOSENESS}."


if __name__ == "__main__":
    run_on_data_sets(fit_closeness, __doc__)
