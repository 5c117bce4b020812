"""The end of a take on real signatures: splits, waits, joins, and the queries on forgeries.

Each database is judged with weights fitted to the other alone. The last rows, of `check_forgery`
and of time, use the shipped weights.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import mean, median

import numpy as np

import sigcap
from benchmarks.harness import SVC2004, Figure, median_seconds
from sigcap.corpus import ENROLMENT_K, Corpus
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks import check_forgery
from sigcap.engine.checks.ending import SHORTEST_WAIT_S, is_one_take, wait_s
from sigcap.engine.checks.forgery import check_wholeness
from sigcap.engine.checks.wholeness import CueWeights, InkMatch
from sigcap.synthetic import SyntheticSigner
from tools.ending_trials import EndingTrial, Writing, ending_trials
from tools.fit_ending import NEARLY_WHOLE_SHARE, examples, fit_weights

FOLDERS = {"SVC2004": SVC2004, "NFI": SVC2004.with_name("sigcomp2009-nfi")}
SPLIT_PAUSE_S = 2.0
LAST_TOUCH_SHARE = 0.15  # Of the ink: a dot, a bar or a short underline.

Change = Callable[[Writing, np.random.Generator], Writing]

FORGERS: dict[str, Change] = {
    "at 0.5 x 0.7 of the size": lambda take, _: take.scaled(0.5, 0.7),
    "with two more lifts": Writing.with_extra_lifts,
    "with a stroke out of turn": Writing.reordered,
    "writing x2, pauses x3": lambda take, _: take.slowed(2, 3),
    "writing x4, pauses x5": lambda take, _: take.slowed(4, 5),
    "writing x2, pauses x5": lambda take, _: take.slowed(2, 5),
}


def run() -> Iterator[Figure]:
    if all(folder.is_dir() for folder in FOLDERS.values()):
        corpora = {name: sigcap.load(folder) for name, folder in FOLDERS.items()}
        fits = [fit_weights(examples(corpus)) for corpus in corpora.values()]
        for (name, corpus), weights in zip(corpora.items(), reversed(fits), strict=True):
            for figure in measure(corpus, weights):
                yield replace(figure, work=f"{name}: {figure.work}")
    else:
        yield Figure("The end of a take", "not measured: SVC2004 Task 2 or NFI is absent")
    yield from timings()


def measure(corpus: Corpus, weights: CueWeights) -> Iterator[Figure]:
    for count in 1, 2, ENROLMENT_K, 25:
        trials = list(ending_trials(corpus, [count]))
        for imitating, kind in (False, "genuine"), (True, "forgeries"):
            chosen = [trial for trial in trials if trial.imitating == imitating]
            yield Figure(f"{kind}, {count} references", waits(chosen, weights))
    trials = list(ending_trials(corpus, [ENROLMENT_K]))
    forgeries = [trial for trial in trials if trial.imitating]
    unguided = [replace(trial, references=[]) for trial in forgeries]
    yield Figure("forgeries, no references", waits(unguided, weights))
    random = np.random.default_rng(1)
    for name, change in FORGERS.items():
        changed = [replace(trial, take=change(trial.take, random)) for trial in forgeries]
        yield Figure(f"forgeries {name}", waits(changed, weights))
    yield from joins(trials, weights)
    yield from queries(forgeries, weights)
    yield Figure("findings on whole forgeries", findings(corpus))


def waits(trials: Sequence[EndingTrial], weights: CueWeights) -> str:
    def wait(trial: EndingTrial, stop: int | None = None) -> float:
        so_far = trial.take.part(0, stop).signature
        if not trial.references:
            return sigcap.pause_limit(so_far, imitating=trial.imitating)
        return wait_s(InkMatch(so_far, trial.references), trial.imitating, weights)

    def is_split(trial: EndingTrial) -> bool:
        take = trial.take
        return any(take.pauses[cut - 1] >= wait(trial, cut) for cut in take.cuts(SHORTEST_WAIT_S))

    last = list(map(wait, trials))
    split = share(map(is_split, trials))
    return f"{split} split; median {median(last):.2f} s, mean {mean(last):.2f} s"


def joins(trials: Sequence[EndingTrial], weights: CueWeights) -> Iterator[Figure]:
    def joined(trial: EndingTrial, first: Writing, second: Writing) -> bool:
        pieces = first.signature, second.signature, first.then(second).signature
        return is_one_take(*pieces, trial.references, weights)

    random, slipping = np.random.default_rng(1), np.random.default_rng(2)
    outcomes = defaultdict(list)
    for trial in trials:
        take = trial.take
        if splits := [joined(trial, *pair) for pair in trial.real_splits(SPLIT_PAUSE_S)]:
            kind = "two pieces" if len(splits) == 1 else "three or more pieces"
            outcomes[f"{kind}, cut at pauses of 2 s"].append(all(splits))
        if count := len(take.pauses):
            body, last = take.part(0, count), take.part(count)
            kind = "touch" if last.ink_length < LAST_TOUCH_SHARE * take.ink_length else "stroke"
            outcomes[f"a take and its last {kind}"].append(joined(trial, body, last))
        for kind, pair in trial.separate_takes(random).items():
            outcomes[kind].append(joined(trial, *pair))
        slip = take.slip(slipping)
        outcomes["a take, then a slip of the pen"].append(joined(trial, take, slip))
        outcomes["a slip of the pen, then a take"].append(joined(trial, slip, take))
    for kind, outcome in sorted(outcomes.items()):
        yield Figure(f"joined: {kind}", share(outcome))


def queries(trials: Sequence[EndingTrial], weights: CueWeights) -> Iterator[Figure]:
    random = np.random.default_rng(1)
    outcomes, largest_loss = defaultdict(list), 0.0
    for trial in trials:
        take = trial.take
        longest = max(take.strokes, key=len)
        cases = [
            ("whole forgeries", take),
            ("whole forgeries with a stroke out of turn", take.reordered(random)),
            ("0.5 s of a stroke", Writing((longest[:50],), ())),
            ("doubled forgeries", take.then(trial.next_take.placed_after(take, random))),
        ]
        cases += [
            ("pieces, cut at pauses of 2 s", piece)
            for piece in take.pieces(SPLIT_PAUSE_S)
            if piece.ink_length < NEARLY_WHOLE_SHARE * take.ink_length
        ]
        for kind, case in cases:
            is_queried = bool(check_wholeness(InkMatch(case.signature, trial.references), weights))
            outcomes[kind].append(is_queried)
            if kind.startswith("pieces") and not is_queried:
                largest_loss = max(largest_loss, 1 - case.ink_length / take.ink_length)
    for kind, outcome in outcomes.items():
        yield Figure(f"queried: {kind}", share(outcome))
    yield Figure("most ink missing from such a piece without a query", f"{largest_loss:.0%}")


def findings(corpus: Corpus) -> str:
    """Beside the forger's own signatures where they are known, and four earlier targets."""
    genuine = {
        name: list(map(CachedSignature.of, writer.genuine[:ENROLMENT_K]))
        for name, writer in corpus.items()
    }
    codes: Counter[str] = Counter()
    for name, writer in corpus.items():
        others = [takes[:1] for other, takes in genuine.items() if other != name][:4]
        for take in writer.forged_takes:
            own = genuine.get(take.forger or "", [])
            found = check_forgery(take.signature, genuine[name], own, others)
            codes.update([finding.code for finding in found] or ["none"])
    total = sum(len(writer.forged_takes) for writer in corpus.values())
    return ", ".join(f"{code} {count / total:.1%}" for code, count in codes.most_common())


def timings() -> Iterator[Figure]:
    *references, take = SyntheticSigner(1, duration=4).sign(26)
    cached = list(map(CachedSignature.of, references))
    for seconds in 4, 90:
        slow = sigcap.Signature.from_points(
            take.t * seconds / take.duration, take.x, take.y, take.pressure
        )
        for kind, target in ("new", references), ("cached", cached):
            spent = median_seconds(partial(sigcap.pause_limit, slow, target, True), repeats=21)
            yield Figure(
                f"pause_limit, {seconds} s take, 25 {kind} references", f"{1000 * spent:.1f} ms"
            )


def share(outcomes: Iterable[bool]) -> str:
    outcomes = list(outcomes)
    return f"{sum(outcomes)} of {len(outcomes)} ({mean(outcomes):.1%})"
