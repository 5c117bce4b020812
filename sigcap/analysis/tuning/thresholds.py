"""Choosing the quality checks' thresholds on some writers, and measuring them on the others."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sigcap.analysis.tuning.trials import DEVICES, CheckTrial, ProbeKind, trials
from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks import check_forgery
from sigcap.engine.checks.identity import UNSTEADY_PERCENTILE, IdentityCheck, unsteadiness
from sigcap.engine.checks.outline import least_distance, outline
from sigcap.engine.checks.thresholds import ScoreLimits, Thresholds
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported
from sigcap.signature import Signature

_MIN_WRITERS = 8
_MIN_FORGED_WRITERS = 4  # Two in each half, so that one can be the other's wrong target.
_OUTLINE_SHARE = 0.5  # How much the outline counts beside the score, each in its own spread.
_TAIL = 0.01  # The share of good takes, and of bad ones, that a limit may disregard.
_FORGERY_TAIL = 0.05  # Poor forgeries are as far from their target as other names are.
_GENUINE_KINDS = (ProbeKind.SAME_SESSION, ProbeKind.OTHER_SESSION)

# For each kind of probe, rows of the tuned score and the outline distance.
_MeasuresByProbe = dict[ProbeKind, Floats]


@dataclass(frozen=True)
class CheckTuning:
    """Fitted thresholds, and the rates on writers that they were not fitted to."""

    thresholds: Thresholds
    queried: dict[str, dict[ProbeKind, float]]  # The share put to the operator, by device.
    false_alarms: dict[str, dict[ProbeKind, tuple[int, int]]]  # By writer: queries, checks.
    forgeries_queried: dict[str, float]  # The share, by what was written.


def tune_checks(
    corpus: Corpus, progress: Progress = unreported, fit_on: Corpus | None = None
) -> CheckTuning:
    """Count the queries on each of `folds`."""
    writers, held_out_folds = eligible_writers(corpus), folds(corpus, fit_on)
    queried: dict[str, dict[ProbeKind, list[bool]]] = defaultdict(lambda: defaultdict(list))
    alarms: dict[str, dict[ProbeKind, list[bool]]] = {
        writer.id: defaultdict(list) for writer in writers
    }
    forgeries: dict[str, list[bool]] = defaultdict(list)
    for fold, (thresholds, held_out) in enumerate(held_out_folds):
        for step, device in enumerate(DEVICES):
            progress(fold * len(DEVICES) + step, len(held_out_folds) * len(DEVICES))
            for trial in trials([_with_signatures(DEVICES[device], writer) for writer in held_out]):
                for kind, outcomes in _queried(trial, thresholds).items():
                    queried[device][kind] += outcomes
                    if step == 0 and kind in _GENUINE_KINDS:
                        alarms[trial.writer][kind] += outcomes
        for attempt, outcome in _forgeries_queried(held_out, thresholds):
            forgeries[attempt].append(outcome)
    return CheckTuning(
        held_out_folds[0][0] if fit_on else choose_thresholds({corpus.name: writers}),
        {
            device: {kind: float(np.mean(outcomes)) for kind, outcomes in kinds.items() if outcomes}
            for device, kinds in queried.items()
        },
        {
            writer: {kind: (sum(outcomes), len(outcomes)) for kind, outcomes in kinds.items()}
            for writer, kinds in alarms.items()
        },
        {kind: float(np.mean(outcomes)) for kind, outcomes in forgeries.items()},
    )


def folds(corpus: Corpus, fit_on: Corpus | None = None) -> list[tuple[Thresholds, list[Writer]]]:
    """The corpus's writers, in groups, each with thresholds that were fitted without them.

    The thresholds are those of `fit_on`, or without it those of the other half of the writers.
    """
    writers = eligible_writers(corpus)
    if fit_on is not None:
        return [(choose_thresholds({fit_on.name: eligible_writers(fit_on)}), writers)]
    writers.sort(key=lambda writer: not writer.forged_takes)  # Share out the forged ones evenly.
    halves = writers[::2], writers[1::2]
    return [
        (choose_thresholds({corpus.name: training}), held_out)
        for training, held_out in (halves, halves[::-1])
    ]


def eligible_writers(corpus: Corpus) -> list[Writer]:
    """The writers with enough signatures. Raises SigcapError if they cannot set thresholds."""
    writers = [writer for writer in corpus.values() if len(writer.genuine_takes) > ENROLMENT_K]
    forged = sum(bool(writer.forged_takes) for writer in writers)
    if len(writers) < _MIN_WRITERS or forged < _MIN_FORGED_WRITERS:
        raise SigcapError(
            f"Setting the thresholds needs {_MIN_WRITERS} writers with over {ENROLMENT_K}"
            f" signatures, and forgeries of {_MIN_FORGED_WRITERS} of them, which {corpus.name}"
            " does not have."
        )
    return [_with_signatures(CachedSignature.of, writer) for writer in writers]


def choose_thresholds(data_sets: Mapping[str, Sequence[Writer]]) -> Thresholds:
    """Fit every threshold to these writers, who are given by the name of their data set.

    Each limit answers to the hardest data set, so that a large or tidy one cannot outvote another.
    Nothing here assumes a scale for the tuned score.
    """
    groups = data_sets.values()
    measures = [
        [_measures(writers, references) for writers in groups]
        for references in range(1, ENROLMENT_K + 1)
    ]
    genuine = np.concatenate([each[ProbeKind.SAME_SESSION] for each in measures[-1]])
    score_spread, outline_spread = np.subtract(*np.quantile(genuine, (0.75, 0.25), axis=0))
    weight = _rounded(_OUTLINE_SHARE * score_spread / outline_spread)
    skilled, unrelated = zip(*map(_forgery_distances, groups), strict=True)
    thresholds = Thresholds(
        "; ".join(f"{name}, {len(writers)} writers" for name, writers in sorted(data_sets.items())),
        tuple(_score_limits(by_data_set, weight) for by_data_set in measures),
        _midpoint(skilled, unrelated, _FORGERY_TAIL),
        _midpoint(*_good_and_bad(measures[-1], (0, 1))),
        weight,
        unsteady=np.inf,
    )
    unsteady = max(
        np.percentile(
            [unsteadiness(writer.genuine[:ENROLMENT_K], thresholds) for writer in writers],
            UNSTEADY_PERCENTILE,
        )
        for writers in groups
    )
    # Populations differ, so leave room: halfway to where a signer's typical pair is itself unusual.
    return replace(thresholds, unsteady=_rounded((unsteady + thresholds.scores[0].unusual) / 2))


def _measures(writers: Sequence[Writer], references: int) -> _MeasuresByProbe:
    rows: dict[ProbeKind, list[tuple[float, float]]] = defaultdict(list)
    for trial in trials(writers):
        template = enroll(trial.references[:references])
        outlines = list(map(outline, trial.references[:references]))
        for kind in (*_GENUINE_KINDS, ProbeKind.STRANGER):
            for probe in trial.probes[kind]:
                rows[kind].append((template.score(probe), least_distance(outline(probe), outlines)))
    if not rows:
        raise SigcapError(
            f"Setting the thresholds needs sessions with over {ENROLMENT_K} usable signatures."
        )
    return {kind: np.array(each) for kind, each in rows.items()}


def _score_limits(by_data_set: Sequence[_MeasuresByProbe], outline_weight: float) -> ScoreLimits:
    good, bad = _good_and_bad(by_data_set, (1, outline_weight))
    stranger = _midpoint(good, bad)
    return ScoreLimits(min(_rounded(_highest(good)), stranger), stranger)


def _good_and_bad(
    by_data_set: Sequence[_MeasuresByProbe], weights: tuple[float, float]
) -> tuple[list[Floats], list[Floats]]:
    """Weighted sums of the measures: for each kind of genuine take, and for other people's."""

    def sums(*kinds: ProbeKind) -> list[Floats]:
        present = (each[kind] for each in by_data_set for kind in kinds if kind in each)
        return [rows @ np.array(weights, float) for rows in present]

    return sums(*_GENUINE_KINDS), sums(ProbeKind.STRANGER)


def _forgery_distances(writers: Sequence[Writer]) -> tuple[Floats, Floats]:
    """The outline distances to each target of its forgeries, and of another target's."""
    skilled, unrelated = [], []
    for writer, previous in _forged_with_previous(writers):
        target = [outline(take) for take in writer.genuine[:ENROLMENT_K]]
        skilled += [least_distance(outline(take), target) for take in writer.forgeries]
        unrelated += [least_distance(outline(take), target) for take in previous.forgeries]
    return np.array(skilled), np.array(unrelated)


def _midpoint(good: Sequence[Floats], bad: Sequence[Floats], tail: float = _TAIL) -> float:
    """Midway between the highest of `good` and the lowest of `bad`, each less its `tail`."""
    lowest_bad = min(float(np.quantile(each, tail)) for each in bad)
    return _rounded((_highest(good, tail) + lowest_bad) / 2)


def _highest(good: Sequence[Floats], tail: float = _TAIL) -> float:
    return max(float(np.quantile(each, 1 - tail)) for each in good)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _queried(trial: CheckTrial, thresholds: Thresholds) -> dict[ProbeKind, list[bool]]:
    identity = IdentityCheck(trial.references, thresholds)
    return {
        kind: [any(finding.redo for finding in identity.check(probe)) for probe in probes]
        for kind, probes in trial.probes.items()
    }


def _forgeries_queried(
    writers: Sequence[Writer], thresholds: Thresholds
) -> Iterator[tuple[str, bool]]:
    """Whether each attempt is queried. The previous writer acts as forger and as wrong target."""
    for writer, previous in _forged_with_previous(writers):
        target, theirs = writer.genuine[:ENROLMENT_K], previous.genuine[:ENROLMENT_K]
        attempts = {
            "right target": writer.forgeries,
            "wrong target": previous.forgeries,
            "own signature": previous.genuine[ENROLMENT_K:],
        }
        for kind, signatures in attempts.items():
            for signature in signatures:
                findings = check_forgery(signature, target, others=[theirs], thresholds=thresholds)
                yield kind, any(finding.redo for finding in findings)


def _forged_with_previous(writers: Sequence[Writer]) -> Iterator[tuple[Writer, Writer]]:
    forged = [writer for writer in writers if writer.forged_takes]
    return ((writer, forged[index - 1]) for index, writer in enumerate(forged))


def _with_signatures(change: Callable[[Signature], Signature], writer: Writer) -> Writer:
    takes = (replace(take, signature=change(take.signature)) for take in writer.genuine_takes)
    return replace(writer, genuine_takes=tuple(takes))
