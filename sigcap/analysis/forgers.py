"""Ranking forgers, and kinds of forgery, by how close they come to their targets."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median, median_high

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.corpus import ENROLMENT_K, ForgeryKind, Writer
from sigcap.engine.clustering import CATEGORY_COUNT, Clustering
from sigcap.engine.verifiers import enroll
from sigcap.engine.writer_sets import UsableSignatures, WriterSets
from sigcap.signature import Signature

# The shares of RE, the tuned score and pace in log skill. On NFI, signal over variance gives the
# first two as 1 to 5. Pace says nothing of the shape, so it gets no more say than the tuned score:
# forgers differ over three times as much in it.
_SHARES = np.array([1, 5, 2]) / 8
# The evidence that a Wolf needs.
_WOLF_MIN_SHARED_TARGETS = 3  # Targets whom someone else forged too.
_WOLF_MIN_FORGERS = 5  # Forgers with that many such targets, to be compared with.
_WOLF_MIN_STANDARD_ERRORS = 2.5  # Of log skill above zero.
# Ridge penalties, in trials. Targets differ far more than forgers do, so theirs is weaker.
_TARGET_RIDGE = 0.1
_FORGER_RIDGE = 0.5
_BACKFITTING_ITERATIONS = 200
# Forgers of one target share its references, so few suffice: on SVC2004, blocks of five forgeries
# scored this way correlate 0.97 with five attempts against five references, at a third of the cost.
_REFERENCES_PER_TARGET = 2
_SCORED_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class ForgeryTrial:
    """One forger's attempts of one kind at one target."""

    target: str
    forger: str | None
    kind: ForgeryKind | None
    relative_entropy: float
    tuned_score: float
    pace: float = 1.0  # The factor, 1 or more, by which they are slower or faster than the signer.


@dataclass(frozen=True, slots=True)
class ForgerRank:
    """A forger or a kind of forgery.

    `re_skill`, `tuned_skill` and `pace_skill` are 1 for a typical one; at 2, RE, the tuned score
    or the factor in duration is half the typical. `skill` is their weighted geometric mean.
    """

    id: str
    skill: float
    re_skill: float
    tuned_skill: float
    pace_skill: float
    targets: int
    median_relative_entropy: float
    wolf: bool = False


def rank_forgers(trials: Sequence[ForgeryTrial]) -> list[ForgerRank]:
    """The named forgers, best first by RE, the tuned score and pace together.

    A Wolf is in the top of three clusters of skill, significantly better than typical, and better
    than typical by RE alone and by the tuned score alone.
    """
    named = [trial for trial in trials if trial.forger is not None]
    ranks, residual_sd = _rank(named, [str(trial.forger) for trial in named])
    forgers_by_target: dict[str, set[str | None]] = defaultdict(set)
    for trial in named:
        forgers_by_target[trial.target].add(trial.forger)
    shared_targets = Counter(
        forger for group in forgers_by_target.values() if len(group) > 1 for forger in group
    )
    skills = [
        forger.skill for forger in ranks if shared_targets[forger.id] >= _WOLF_MIN_SHARED_TARGETS
    ]
    if len(skills) < _WOLF_MIN_FORGERS or len(set(skills)) < CATEGORY_COUNT:
        return ranks
    top_cluster_from = Clustering(skills, log=True).boundaries.high

    def is_wolf(forger: ForgerRank) -> bool:
        return (
            shared_targets[forger.id] >= _WOLF_MIN_SHARED_TARGETS
            and forger.skill > top_cluster_from
            and min(forger.re_skill, forger.tuned_skill) > 1
            and math.log(forger.skill)
            > _WOLF_MIN_STANDARD_ERRORS * residual_sd / math.sqrt(shared_targets[forger.id])
        )

    return [replace(forger, wolf=is_wolf(forger)) for forger in ranks]


def rank_kinds(trials: Sequence[ForgeryTrial]) -> list[ForgerRank]:
    """The kinds of forgery, the closest first."""
    known = [trial for trial in trials if trial.kind is not None]
    return _rank(known, [str(trial.kind) for trial in known])[0]


def trials_of(writer: Writer, sets: WriterSets) -> list[ForgeryTrial]:
    """Measure each named forger or kind against this writer, all on the same number of takes."""
    groups: dict[tuple[str | None, ForgeryKind | None], list[Signature]] = defaultdict(list)
    for take in writer.forged_takes:
        if take.forger is not None or take.kind is not None:
            groups[take.forger, take.kind].append(take.signature)
    usable = {key: sets.forgeries.among(group) for key, group in groups.items()}
    counts = [len(attempts) for attempts in usable.values() if attempts]
    if not counts or not sets.genuine:
        return []
    k = min(ENROLMENT_K, len(sets.genuine), median_high(counts))
    template = enroll(sets.genuine.chosen(_REFERENCES_PER_TARGET))
    return [
        ForgeryTrial(
            writer.id,
            forger,
            kind,
            sets.relative_entropy(k, attempts),
            fmean(template.scores(attempts.chosen(_SCORED_ATTEMPTS))),
            math.exp(abs(_log_duration(attempts) - _log_duration(sets.genuine))),
        )
        for (forger, kind), attempts in usable.items()
        if len(attempts) >= k
    ]


def _log_duration(signatures: UsableSignatures) -> float:
    """The median, so that one long pause to look at the target does not decide."""
    return math.log(median(each.duration for each in signatures))


def _rank(trials: Sequence[ForgeryTrial], names: list[str]) -> tuple[list[ForgerRank], float]:
    """Rank the names, one of which goes with each trial. Also gives log skill's residual SD."""
    if not trials:
        return [], 0.0
    by_name: dict[str, list[ForgeryTrial]] = defaultdict(list)
    for name, trial in zip(names, trials, strict=True):
        by_name[name].append(trial)
    targets, forgers = _indices([trial.target for trial in trials]), _indices(names)
    measured = [(trial.relative_entropy, trial.tuned_score, trial.pace) for trial in trials]
    logs = np.log(np.maximum(measured, 1e-3))
    by_re, by_score, by_pace = (_forger_effects(each, targets, forgers)[0] for each in logs.T)
    by_all, residual_sd = _forger_effects(logs @ _SHARES, targets, forgers)
    ranks = [
        ForgerRank(
            name,
            skill=math.exp(-by_all[index]),
            re_skill=math.exp(-by_re[index]),
            tuned_skill=math.exp(-by_score[index]),
            pace_skill=math.exp(-by_pace[index]),
            targets=len({trial.target for trial in own}),
            median_relative_entropy=median(trial.relative_entropy for trial in own),
        )
        for index, (name, own) in enumerate(by_name.items())
    ]
    return sorted(ranks, key=lambda rank: -rank.skill), residual_sd


def _indices(names: list[str]) -> Ints:
    """Number the distinct names from 0, in order of first appearance."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _forger_effects(logs: Floats, targets: Ints, forgers: Ints) -> tuple[Floats, float]:
    """Fit log value = target's effect + forger's effect, by backfitting with ridge penalties.

    Returns the forgers' effects and the residual SD. Unlike a ratio to the target's mean, this
    allows for the skill of each target's other forgers.
    """
    logs = logs - logs.mean()
    per_target, per_forger = np.bincount(targets), np.bincount(forgers)
    effects = np.zeros(len(per_forger))
    for _ in range(_BACKFITTING_ITERATIONS):
        target_effects = np.bincount(targets, logs - effects[forgers]) / (
            per_target + _TARGET_RIDGE
        )
        effects = np.bincount(forgers, logs - target_effects[targets]) / (
            per_forger + _FORGER_RIDGE
        )
    residuals = logs - target_effects[targets] - effects[forgers]
    degrees_of_freedom = max(len(logs) - len(per_target) - len(per_forger) + 1, 1)
    return effects, math.sqrt(residuals @ residuals / degrees_of_freedom)
