"""The menagerie by a verifier's mean scores (2016 paper, section 2.3), and how menageries agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sigcap.analysis.error_rates import WriterScores
from sigcap.engine.clustering import CATEGORY_COUNT, Clustering
from sigcap.engine.menagerie import Animal, Level, animals_of


@dataclass(frozen=True, slots=True)
class MenagerieLabel:
    """A writer's categories and animals. High `genuine` means a Goat, and low `forged` a Lamb.

    The categories are of mean genuine and forgery scores, or of PE and RE in their place.
    """

    genuine: Level
    forged: Level | None
    animals: tuple[Animal, ...]


Menagerie = Mapping[str, MenagerieLabel]  # By writer.


@dataclass(frozen=True, slots=True)
class Agreement:
    """Two menageries, over the writers that both label. Shares are None if there are none.

    `kappa` is Cohen's, on the set of animals: 1 is full agreement and 0 what chance would give.
    """

    first: str
    second: str
    writers: int
    same_animals: float | None
    kappa: float | None
    same_genuine_level: float | None
    same_forged_level: float | None


def score_menagerie(scores: Mapping[str, WriterScores]) -> dict[str, MenagerieLabel]:
    """Label writers by three Ward clusters of mean genuine scores, and three of forgery scores."""
    genuine = _levels({name: s.genuine.mean() for name, s in scores.items() if len(s.genuine)})
    forged = _levels({name: s.forged.mean() for name, s in scores.items() if len(s.forged)})
    return {
        name: MenagerieLabel(level, forged.get(name), animals_of(level, forged.get(name)))
        for name, level in genuine.items()
    }


def agreement(first: str, second: str, menageries: Mapping[str, Menagerie]) -> Agreement:
    """Compare the two of `menageries` that are named `first` and `second`."""
    ours, theirs = menageries[first], menageries[second]
    pairs = [(label, theirs[name]) for name, label in ours.items() if name in theirs]
    same = _share([a.animals == b.animals for a, b in pairs])
    left, right = (Counter(pair[side].animals for pair in pairs) for side in (0, 1))
    chance = sum(count * right[animals] / len(pairs) ** 2 for animals, count in left.items())
    return Agreement(
        first,
        second,
        len(pairs),
        same,
        kappa=None if same is None or chance == 1 else (same - chance) / (1 - chance),
        same_genuine_level=_share([a.genuine is b.genuine for a, b in pairs]),
        same_forged_level=_share([a.forged is b.forged for a, b in pairs if a.forged and b.forged]),
    )


def _levels(means: Mapping[str, float]) -> dict[str, Level]:
    if len(set(means.values())) < CATEGORY_COUNT:
        return {}
    boundaries = Clustering(list(means.values())).boundaries
    return {name: boundaries.level(mean) for name, mean in means.items()}


def _share(matches: Sequence[bool]) -> float | None:
    return sum(matches) / len(matches) if matches else None
