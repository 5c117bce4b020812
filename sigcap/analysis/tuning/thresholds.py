"""Choosing the quality checks' thresholds on some writers, and measuring them on the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sigcap.analysis.tuning.trials import DEVICES, CheckTrial, ProbeKind, trials
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.checks import check_forgery
from sigcap.engine.checks.identity import IdentityCheck
from sigcap.engine.checks.outline import least_distance, outline
from sigcap.engine.checks.thresholds import ScoreLimits, Thresholds
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported

_MIN_WRITERS = 8


@dataclass(frozen=True)
class CheckTuning:
    """Thresholds fitted to all the writers, and rates from two-fold cross-validation."""

    thresholds: Thresholds
    queried: dict[str, dict[ProbeKind, float]]  # The share put to the operator, by device.
    false_alarms: dict[str, dict[ProbeKind, tuple[int, int]]]  # By writer: queries, checks.
    forgeries_queried: dict[str, float]  # The share, by what was written.


def tune_checks(corpus: Corpus, progress: Progress = unreported) -> CheckTuning:
    """Fit the thresholds to each half of the writers, and count the queries on the other half."""
    writers = eligible_writers(corpus)
    halves = writers[::2], writers[1::2]
    queried: dict[str, dict[ProbeKind, list[bool]]] = defaultdict(lambda: defaultdict(list))
    alarms: dict[str, dict[ProbeKind, list[bool]]] = {
        writer.id: defaultdict(list) for writer in writers
    }
    forgeries: dict[str, list[bool]] = defaultdict(list)
    for half, (training, held_out) in enumerate((halves, halves[::-1])):
        thresholds = choose_thresholds(training, corpus.name)
        for step, device in enumerate(DEVICES):
            progress(half * len(DEVICES) + step, 2 * len(DEVICES))
            for trial in trials([_on_device(device, writer) for writer in held_out]):
                for kind, outcomes in _queried(trial, thresholds).items():
                    queried[device][kind] += outcomes
                    if step == 0 and kind in (ProbeKind.SAME_SESSION, ProbeKind.OTHER_SESSION):
                        alarms[trial.writer][kind] += outcomes
        for attempt, outcome in _forgeries_queried(held_out, thresholds):
            forgeries[attempt].append(outcome)
    return CheckTuning(
        choose_thresholds(writers, corpus.name),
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


def eligible_writers(corpus: Corpus) -> list[Writer]:
    """The writers with enough signatures. Raises SigcapError if they cannot set thresholds."""
    writers = [writer for writer in corpus.values() if len(writer.genuine_takes) > ENROLMENT_K]
    if len(writers) < _MIN_WRITERS or not all(writer.forged_takes for writer in writers):
        raise SigcapError(
            f"Setting the thresholds needs {_MIN_WRITERS} writers with over {ENROLMENT_K}"
            f" signatures, and forgeries of each, which {corpus.name} does not have."
        )
    return writers


def choose_thresholds(writers: Sequence[Writer], name: str) -> Thresholds:
    """Fit every threshold to these writers. `name` is their corpus's, for `Thresholds.origin`."""
    all_trials = list(trials(writers))
    skilled, unrelated = [], []
    for writer, previous in _with_previous(writers):
        target = [outline(take) for take in writer.genuine[:ENROLMENT_K]]
        skilled += [least_distance(outline(take), target) for take in writer.forgeries]
        unrelated += [least_distance(outline(take), target) for take in previous.forgeries]
    return Thresholds(
        f"{name}, {len(writers)} writers",
        tuple(_score_limits(all_trials, count) for count in range(1, ENROLMENT_K + 1)),
        _midpoint(skilled, unrelated),
    )


def _score_limits(all_trials: Sequence[CheckTrial], references: int) -> ScoreLimits:
    scores: dict[ProbeKind, list[float]] = defaultdict(list)
    for trial in all_trials:
        template = enroll(trial.references[:references])
        for kind in (ProbeKind.SAME_SESSION, ProbeKind.OTHER_SESSION, ProbeKind.STRANGER):
            scores[kind] += template.scores(trial.probes[kind]).tolist()
    unusual = round(float(np.quantile(scores[ProbeKind.SAME_SESSION], 0.99)), 3)
    worst_case = scores[ProbeKind.OTHER_SESSION] or scores[ProbeKind.SAME_SESSION]
    return ScoreLimits(unusual, _midpoint(worst_case, scores[ProbeKind.STRANGER]))


def _midpoint(good: Sequence[float], bad: Sequence[float]) -> float:
    """Midway between the 99th percentile of `good` and the 1st of `bad`, for the widest margin."""
    return round(float(np.quantile(good, 0.99) + np.quantile(bad, 0.01)) / 2, 3)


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
    for writer, previous in _with_previous(writers):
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


def _with_previous(writers: Sequence[Writer]) -> Iterator[tuple[Writer, Writer]]:
    return ((writer, writers[index - 1]) for index, writer in enumerate(writers))


def _on_device(device: str, writer: Writer) -> Writer:
    simulate = DEVICES[device]
    takes = (replace(take, signature=simulate(take.signature)) for take in writer.genuine_takes)
    return Writer(writer.id, tuple(takes))
