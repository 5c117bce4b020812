"""Choosing the quality checks' thresholds on some writers, and measuring them on the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sigcap.analysis.tuning.trials import DEVICES, Case, CheckTrial, trials
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.checks import check_forgery
from sigcap.engine.checks.identity import IdentityCheck
from sigcap.engine.checks.outline import nearest, outline
from sigcap.engine.checks.thresholds import ScoreLimits, Thresholds
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported

_FEWEST_WRITERS = 8


@dataclass(frozen=True)
class Tuning:
    """Thresholds from all the writers, and rates from each half under the other half's."""

    thresholds: Thresholds
    queried: dict[str, dict[Case, float]]  # The share put to the operator, by device.
    false_alarms: dict[str, dict[Case, tuple[int, int]]]  # By writer: how many, of how many.
    forgeries_queried: dict[str, float]


def tune_checks(corpus: Corpus, progress: Progress = unreported) -> Tuning:
    writers = eligible_writers(corpus)
    halves = writers[::2], writers[1::2]
    queried: dict[str, dict[Case, list[bool]]] = defaultdict(lambda: defaultdict(list))
    alarms: dict[str, dict[Case, list[bool]]] = {each.id: defaultdict(list) for each in writers}
    forgeries: dict[str, list[bool]] = defaultdict(list)
    for half, (chosen_on, held_out) in enumerate((halves, halves[::-1])):
        thresholds = choose_thresholds(chosen_on, corpus.name)
        for step, device in enumerate(DEVICES):
            progress(half * len(DEVICES) + step, 2 * len(DEVICES))
            for trial in trials([_as_if_on(device, writer) for writer in held_out]):
                for case, outcomes in _queried(trial, thresholds).items():
                    queried[device][case] += outcomes
                    if step == 0 and case in (Case.SAME_SITTING, Case.OTHER_SITTING):
                        alarms[trial.writer][case] += outcomes
        for kind, outcome in _forgeries_queried(held_out, thresholds):
            forgeries[kind].append(outcome)
    return Tuning(
        choose_thresholds(writers, corpus.name),
        {
            device: {case: float(np.mean(each)) for case, each in cases.items() if each}
            for device, cases in queried.items()
        },
        {
            writer: {case: (sum(each), len(each)) for case, each in cases.items()}
            for writer, cases in alarms.items()
        },
        {kind: float(np.mean(outcomes)) for kind, outcomes in forgeries.items()},
    )


def eligible_writers(corpus: Corpus) -> list[Writer]:
    """The writers with enough signatures. Raises SigcapError if they cannot set thresholds."""
    writers = [writer for writer in corpus.values() if len(writer.genuine_takes) > ENROLMENT_K]
    if len(writers) < _FEWEST_WRITERS or not all(writer.forged_takes for writer in writers):
        raise SigcapError(
            f"Setting the thresholds needs {_FEWEST_WRITERS} writers with over {ENROLMENT_K}"
            f" signatures, and forgeries of each, which {corpus.name} does not have."
        )
    return writers


def choose_thresholds(writers: Sequence[Writer], name: str) -> Thresholds:
    made = list(trials(writers))
    skilled, unrelated = [], []
    for writer, previous in _with_previous(writers):
        target = [outline(each) for each in writer.genuine[:ENROLMENT_K]]
        skilled += [nearest(outline(each), target) for each in writer.forgeries]
        unrelated += [nearest(outline(each), target) for each in previous.forgeries]
    return Thresholds(
        f"{name}, {len(writers)} writers",
        tuple(_score_limits(made, count) for count in range(1, ENROLMENT_K + 1)),
        _between(skilled, unrelated),
    )


def _score_limits(made: Sequence[CheckTrial], references: int) -> ScoreLimits:
    scores: dict[Case, list[float]] = defaultdict(list)
    for trial in made:
        template = enroll(trial.references[:references])
        for case in (Case.SAME_SITTING, Case.OTHER_SITTING, Case.STRANGER):
            scores[case] += template.scores(trial.probes[case]).tolist()
    unusual = round(float(np.quantile(scores[Case.SAME_SITTING], 0.99)), 3)
    worst_case = scores[Case.OTHER_SITTING] or scores[Case.SAME_SITTING]
    return ScoreLimits(unusual, _between(worst_case, scores[Case.STRANGER]))


def _between(good: Sequence[float], bad: Sequence[float]) -> float:
    """The middle of the gap between two kinds of take, which leaves room for other devices."""
    return round(float(np.quantile(good, 0.99) + np.quantile(bad, 0.01)) / 2, 3)


def _queried(trial: CheckTrial, thresholds: Thresholds) -> dict[Case, list[bool]]:
    likeness = IdentityCheck(trial.references, thresholds)
    return {
        case: [any(finding.redo for finding in likeness.check(probe)) for probe in probes]
        for case, probes in trial.probes.items()
    }


def _forgeries_queried(
    writers: Sequence[Writer], thresholds: Thresholds
) -> Iterator[tuple[str, bool]]:
    """Each writer's neighbour plays both the forger and the target before this one."""
    for writer, previous in _with_previous(writers):
        target, theirs = writer.genuine[:ENROLMENT_K], previous.genuine[:ENROLMENT_K]
        attempts = {
            "right target": writer.forgeries,
            "wrong target": previous.forgeries,
            "own signature": previous.genuine[ENROLMENT_K:],
        }
        for kind, signatures in attempts.items():
            for each in signatures:
                findings = check_forgery(each, target, others=[theirs], thresholds=thresholds)
                yield kind, any(finding.redo for finding in findings)


def _with_previous(writers: Sequence[Writer]) -> Iterator[tuple[Writer, Writer]]:
    return ((writer, writers[index - 1]) for index, writer in enumerate(writers))


def _as_if_on(device: str, writer: Writer) -> Writer:
    change = DEVICES[device]
    takes = (replace(take, signature=change(take.signature)) for take in writer.genuine_takes)
    return Writer(writer.id, tuple(takes))
