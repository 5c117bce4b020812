"""Ranking forgers, and kinds of forgery, by how close they come to their targets."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median, median_high

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.corpus import ENROLMENT_K, ForgeryKind, Writer
from sigcap.engine.clustering import CATEGORIES, Clustering
from sigcap.engine.measures import WriterSets
from sigcap.engine.verifiers import enroll
from sigcap.signature import Signature

# A Wolf needs this many targets shared with others, among this many such forgers, and a lead
# of this many standard errors.
WOLF_TARGETS = 3
WOLF_RIVALS = 5
_WOLF_LEAD = 2.5
# In trials: how strongly an effect is drawn to zero. Targets differ far more than forgers do.
_TARGET_PRIOR = 0.1
_FORGER_PRIOR = 0.5
_SWEEPS = 200
# Forgers of one target share its references, so few suffice: on SVC2004, blocks of five forgeries
# scored this way correlate 0.97 with five attempts against five references, at a third of the cost.
_REFERENCES = 2
_SCORED_ATTEMPTS = 3


@dataclass(frozen=True, slots=True)
class ForgeryTrial:
    """One forger's attempts of one kind at one target."""

    target: str
    forger: str | None
    kind: ForgeryKind | None
    relative_entropy: float
    tuned_score: float


@dataclass(frozen=True, slots=True)
class ForgerRank:
    """A forger or a kind of forgery. Skill 1 is typical; at 2, RE or the score is half that."""

    id: str
    skill: float
    tuned_skill: float
    targets: int
    median_relative_entropy: float
    wolf: bool = False


def trials_of(writer: Writer, subject: WriterSets) -> list[ForgeryTrial]:
    """Measure each named forger or kind against this writer, all on the same number of takes."""
    groups: dict[tuple[str | None, ForgeryKind | None], list[Signature]] = defaultdict(list)
    for take in writer.forged_takes:
        if take.forger is not None or take.kind is not None:
            groups[take.forger, take.kind].append(take.signature)
    usable = {key: subject.forgeries.among(group) for key, group in groups.items()}
    counts = [len(attempts) for attempts in usable.values() if attempts]
    if not counts or not subject.genuine:
        return []
    k = min(ENROLMENT_K, len(subject.genuine), median_high(counts))
    template = enroll(subject.genuine.chosen(_REFERENCES))
    return [
        ForgeryTrial(
            writer.id,
            forger,
            kind,
            subject.genuine.fitted(k).relative_entropy(attempts.fitted(k)),
            fmean(map(template.score, attempts.chosen(_SCORED_ATTEMPTS))),
        )
        for (forger, kind), attempts in usable.items()
        if len(attempts) >= k
    ]


def rank_forgers(trials: Sequence[ForgeryTrial]) -> list[ForgerRank]:
    """Best first by RE, with the Wolves marked."""
    named = [trial for trial in trials if trial.forger is not None]
    standings, scatter = _standings(named, [str(trial.forger) for trial in named])
    rivals: dict[str, set[str | None]] = defaultdict(set)
    for trial in named:
        rivals[trial.target].add(trial.forger)
    shared = Counter(forger for group in rivals.values() if len(group) > 1 for forger in group)
    skills = [each.skill for each in standings if shared[each.id] >= WOLF_TARGETS]
    if len(skills) < WOLF_RIVALS or len(set(skills)) < CATEGORIES:
        return standings
    best_group = Clustering(skills, log=True).boundaries.high

    def is_wolf(each: ForgerRank) -> bool:
        return (
            shared[each.id] >= WOLF_TARGETS
            and each.skill > best_group
            and each.tuned_skill > 1
            and math.log(each.skill) > _WOLF_LEAD * scatter / math.sqrt(shared[each.id])
        )

    return [replace(each, wolf=is_wolf(each)) for each in standings]


def rank_kinds(trials: Sequence[ForgeryTrial]) -> list[ForgerRank]:
    """The kinds of forgery, the closest by RE first."""
    known = [trial for trial in trials if trial.kind is not None]
    return _standings(known, [str(trial.kind) for trial in known])[0]


def _standings(trials: Sequence[ForgeryTrial], names: list[str]) -> tuple[list[ForgerRank], float]:
    """Each name's standing, and the scatter of log RE that target and name leave unexplained."""
    if not trials:
        return [], 0.0
    by_name: dict[str, list[ForgeryTrial]] = defaultdict(list)
    for name, trial in zip(names, trials, strict=True):
        by_name[name].append(trial)
    targets, forgers = _numbered([trial.target for trial in trials]), _numbered(names)
    by_re, scatter = _effects([trial.relative_entropy for trial in trials], targets, forgers)
    by_score, _ = _effects([trial.tuned_score for trial in trials], targets, forgers)
    standings = [
        ForgerRank(
            name,
            skill=math.exp(-by_re[index]),
            tuned_skill=math.exp(-by_score[index]),
            targets=len({trial.target for trial in own}),
            median_relative_entropy=median(trial.relative_entropy for trial in own),
        )
        for index, (name, own) in enumerate(by_name.items())
    ]
    return sorted(standings, key=lambda each: -each.skill), scatter


def _numbered(names: list[str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _effects(values: list[float], targets: Ints, forgers: Ints) -> tuple[Floats, float]:
    """Fit log value = target's effect + forger's effect, by backfitting.

    Unlike a plain ratio to the target's mean, this allows for the strength of a forger's rivals,
    who differ from target to target.
    """
    logs = np.log(np.maximum(values, 1e-3))
    logs -= logs.mean()
    per_target, per_forger = np.bincount(targets), np.bincount(forgers)
    effects = np.zeros(len(per_forger))
    for _ in range(_SWEEPS):
        ease = np.bincount(targets, logs - effects[forgers]) / (per_target + _TARGET_PRIOR)
        effects = np.bincount(forgers, logs - ease[targets]) / (per_forger + _FORGER_PRIOR)
    residuals = logs - ease[targets] - effects[forgers]
    freedom = max(len(logs) - len(per_target) - len(per_forger) + 1, 1)
    return effects, math.sqrt(residuals @ residuals / freedom)
