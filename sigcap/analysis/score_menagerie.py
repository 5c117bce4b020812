"""The menagerie as a verifier's scores draw it (2016 paper, 2.3), and how menageries agree."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sigcap.analysis.error_rates import WriterScores
from sigcap.engine.clustering import CATEGORIES, Clustering
from sigcap.engine.menagerie import Animal, Level, animals_of


@dataclass(frozen=True, slots=True)
class Place:
    """A writer in a menagerie. High `genuine` is a Goat, like high PE; low `forged` is a Lamb."""

    genuine: Level
    forged: Level | None
    animals: tuple[Animal, ...]


Menagerie = Mapping[str, Place]


@dataclass(frozen=True, slots=True)
class Agreement:
    """Two menageries, over the writers that both place. Shares are None where there are none.

    `kappa` is Cohen's, on the set of animals: 1 is full agreement and 0 what chance would give.
    """

    first: str
    second: str
    writers: int
    same_animals: float | None
    kappa: float | None
    same_genuine_level: float | None
    same_forged_level: float | None


def score_menagerie(scores: Mapping[str, WriterScores]) -> dict[str, Place]:
    """Ward's three clusters of the writers' mean genuine scores, and of their forgeries'."""
    genuine = _levels({name: s.genuine.mean() for name, s in scores.items() if len(s.genuine)})
    forged = _levels({name: s.forged.mean() for name, s in scores.items() if len(s.forged)})
    return {
        name: Place(level, forged.get(name), animals_of(level, forged.get(name)))
        for name, level in genuine.items()
    }


def agreement(first: str, second: str, menageries: Mapping[str, Menagerie]) -> Agreement:
    ours, theirs = menageries[first], menageries[second]
    pairs = [(place, theirs[name]) for name, place in ours.items() if name in theirs]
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
    if len(set(means.values())) < CATEGORIES:
        return {}
    boundaries = Clustering(list(means.values())).boundaries
    return {name: boundaries.level(mean) for name, mean in means.items()}


def _share(matches: Sequence[bool]) -> float | None:
    return sum(matches) / len(matches) if matches else None
