"""Fit the weights that judge whether a take is whole, and rewrite the file that sigcap ships.

Every lift of every take is an example of "unfinished", and every end one of "finished". Forgeries
are also given extra lifts and another order of strokes, as forgers elsewhere would.
`python -m benchmarks ending` measures such fits on the database that they have not seen.
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]

import sigcap
from sigcap.corpus import Corpus
from sigcap.engine.checks.wholeness import WEIGHTS_FILE, Cues, CueWeights, Hypothesis, InkMatch
from sigcap.errors import SigcapError
from tools.ending_trials import EndingTrial, Writing, ending_trials

NEARLY_WHOLE_SHARE = 0.8  # Of a take's ink. A larger piece is not held up as a fragment.

_REFERENCE_COUNTS = (1, 5, 2, 5, 5)
_LONG_PAUSE_S = 1.0  # Takes are cut at such pauses, or else at their longest.

Example = tuple[Hypothesis, Cues, bool]  # With whether the hypothesis is right.


def examples(corpus: Corpus) -> Iterator[Example]:
    random = np.random.default_rng(0)
    for index, trial in enumerate(ending_trials(corpus, _REFERENCE_COUNTS)):
        takes = [trial.take]
        if trial.imitating:
            takes.append((trial.take.reordered, trial.take.with_extra_lifts)[index % 2](random))
            yield from _forgery_examples(trial, takes, random)
        for take in takes:
            yield from _lift_examples(trial, take)
        if trial.imitating or index % 3 == 0:  # It is mostly forgeries that get split.
            yield from _join_examples(trial, random)


def fit_weights(all_examples: Iterable[Example]) -> CueWeights:
    """One logistic regression for each hypothesis."""
    rows, weights = list(all_examples), {}
    for hypothesis in Hypothesis:
        cues = [row[1] for row in rows if row[0] is hypothesis]
        labels = [row[2] for row in rows if row[0] is hypothesis]
        if len(set(labels)) < 2:
            raise SigcapError("Fitting needs genuine signatures and forgeries with pen lifts.")
        table = [list(each.values()) for each in cues]
        model = LogisticRegression(C=2, solver="newton-cholesky").fit(table, labels)
        values = np.r_[model.intercept_, model.coef_[0]].round(2).tolist()
        weights[hypothesis.value] = dict(zip(("bias", *cues[0]), values, strict=True))
    return weights


def long_pause_s(take: Writing) -> float:
    return min(_LONG_PAUSE_S, max(take.pauses, default=0))


def _lift_examples(trial: EndingTrial, take: Writing) -> Iterator[Example]:
    hypothesis = Hypothesis.UNFINISHED_FORGERY if trial.imitating else Hypothesis.UNFINISHED_GENUINE
    for count in range(1, len(take.strokes) + 1):
        cues = _match(trial, take.part(0, count)).unfinished_cues(trial.imitating)
        yield hypothesis, cues, count < len(take.strokes)


def _forgery_examples(
    trial: EndingTrial, wholes: list[Writing], random: np.random.Generator
) -> Iterator[Example]:
    for whole in wholes:
        match = _match(trial, whole)
        yield Hypothesis.FRAGMENT, match.fragment_cues(), False
        yield Hypothesis.DOUBLED, match.doubled_cues(), False
    take = trial.take
    for cut in take.cuts(long_pause_s(take)):
        for piece in take.part(0, cut), take.part(cut):
            if piece.ink_length < NEARLY_WHOLE_SHARE * take.ink_length:
                yield Hypothesis.FRAGMENT, _match(trial, piece).fragment_cues(), True
    doubled = take.then(trial.next_take.placed_after(take, random))
    yield Hypothesis.DOUBLED, _match(trial, doubled).doubled_cues(), True


def _join_examples(trial: EndingTrial, random: np.random.Generator) -> Iterator[Example]:
    splits = list(trial.real_splits(long_pause_s(trial.take)))
    for pair in (*splits, *trial.separate_takes(random).values()):
        first, second = pair
        match = _match(trial, first.then(second))
        cues = match.split_cues(_match(trial, first), _match(trial, second))
        yield Hypothesis.SPLIT, cues, any(pair is split for split in splits)


def _match(trial: EndingTrial, take: Writing) -> InkMatch:
    return InkMatch(take.signature, trial.references)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", metavar="DATA_SET", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=WEIGHTS_FILE)
    options = parser.parse_args(arguments)
    rows: list[Example] = []
    origins = []
    try:
        for path in options.paths:
            with sigcap.load(path) as corpus:
                rows += examples(corpus)
                origins.append(f"{corpus.name}, {len(corpus)} writers")
        text = json.dumps({"origin": origins, "weights": fit_weights(rows)}, indent=2)
        options.out.write_text(text + "\n", "utf-8")
    except (SigcapError, OSError) as error:
        sys.exit(str(error))
    print(f"Wrote {options.out}.")


if __name__ == "__main__":
    main()
