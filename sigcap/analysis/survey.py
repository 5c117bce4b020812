"""The menagerie of a whole corpus: all that `analyze` prints and the report and review draw."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from statistics import median
from typing import NamedTuple

import numpy as np

from sigcap.analysis.forgers import ForgerRank, ForgeryTrial, rank_forgers, rank_kinds, trials_of
from sigcap.analysis.population import Measures, Population, measures_at_each_k
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.clustering import CATEGORIES, Clustering, Method
from sigcap.engine.measures import WriterSets
from sigcap.engine.menagerie import Animal, Level
from sigcap.engine.norms import MEASURES, Norms, norms_of
from sigcap.engine.profile import Profile, profile_of
from sigcap.parallel import Progress, map_writers, unreported

PE, RE = "personal_entropy", "relative_entropy"
ENTROPIES = {PE: "PE", RE: "RE"}  # With their abbreviations.
SELF_CLUSTERING_WRITERS = 20
_EXAMPLES = 3


@dataclass(frozen=True, slots=True)
class Share:
    """`share` is of the writers who have what the category needs, and None if nobody has."""

    writers: int
    share: float | None


@dataclass(frozen=True)
class Survey:
    """Every writer's profile, in the corpus's order, labelled by `norms`."""

    name: str
    profiles: Mapping[str, Profile]
    norms: Norms
    forgers: list[ForgerRank]
    kinds: list[ForgerRank]
    method: Method
    raw_re: bool
    named_forgers: bool

    def values(self, measure: str) -> dict[str, float]:
        """One of MEASURES, for the writers who have it."""
        pairs = ((name, getattr(profile, measure)) for name, profile in self.profiles.items())
        return {name: value for name, value in pairs if value is not None}

    @cached_property
    def animals(self) -> dict[Animal, list[str]]:
        """The writers that are each animal, empty categories included."""
        return {
            animal: [name for name, profile in self.profiles.items() if animal in profile.animals]
            for animal in Animal
            if animal is not Animal.WOLF
        }

    def levels(self, measure: str) -> dict[Level, list[str]]:
        """The writers in each category of "personal_entropy" or "relative_entropy"."""
        field = {"personal_entropy": "pe_level", "relative_entropy": "re_level"}[measure]
        return {
            level: [name for name, each in self.profiles.items() if getattr(each, field) is level]
            for level in Level
        }

    def animal_shares(self) -> dict[Animal, Share]:
        """How many writers are each animal, and their share of those who have a PE category."""
        total = len(self.values(PE))
        return {animal: _share(names, total) for animal, names in self.animals.items()}

    def level_shares(self, measure: str) -> dict[Level, Share]:
        """How many writers are in each of `levels(measure)`, and their share of all in those."""
        total = len(self.values(measure))
        return {level: _share(names, total) for level, names in self.levels(measure).items()}

    def examples(self, measure: str) -> dict[Level, list[str]]:
        """For each category, the few writers nearest its median, whose signatures typify it."""
        values = self.values(measure)

        def typical(names: list[str]) -> list[str]:
            middle = median(values[name] for name in names) if names else 0.0
            return sorted(names, key=lambda name: abs(values[name] - middle))[:_EXAMPLES]

        return {level: typical(names) for level, names in self.levels(measure).items()}

    def clustering(self, measure: str, method: Method | None = None) -> Clustering | None:
        """The dendrogram and validity indices of `values(measure)`; None with too few writers."""
        values = list(self.values(measure).values())
        if len(set(values)) < CATEGORIES:
            return None
        log = measure == "relative_entropy" and not self.raw_re
        return Clustering(values, method or self.method, log)

    def cluster_sizes(self, measure: str, method: Method) -> dict[Level, int] | None:
        """How `method` would split these writers, whichever reference labels them."""
        clustering = self.clustering(measure, method)
        if clustering is None:
            return None
        return dict(zip(Level, np.bincount(clustering.labels(CATEGORIES)).tolist(), strict=True))

    @cached_property
    def correlations(self) -> dict[tuple[str, str], float | None]:
        """Spearman's ρ across writers, for each pair of MEASURES."""
        values = {measure: self.values(measure) for measure in MEASURES}
        return {(a, b): _spearman(values[a], values[b]) for a, b in combinations(MEASURES, 2)}

    @property
    def notes(self) -> list[str]:
        """Sentences on what the corpus is too small or too incomplete to show."""
        total, labelled = len(self.profiles), len(self.values("personal_entropy"))
        counts = {
            f"no category, having under {ENROLMENT_K} usable genuine signatures": total - labelled,
            f"no Relative Entropy, having under {ENROLMENT_K} usable forgeries": (
                labelled - len(self.values("relative_entropy"))
            ),
            "signatures left out as dots, lines, fragments or copies": (
                sum(profile.left_out > 0 for profile in self.profiles.values())
            ),
        }
        notes = [f"{count} of {total} writers: {what}." for what, count in counts.items() if count]
        if labelled < SELF_CLUSTERING_WRITERS:
            notes.append(f"With {labelled} labelled writers, shares and clusters say little.")
        if not self.named_forgers and self.values("relative_entropy"):
            notes.append("The forgeries do not name their forgers, so there is no ranking of them.")
        return notes

    def as_json(self) -> dict[str, object]:
        return {
            "writers": [profile.as_json(name) for name, profile in self.profiles.items()],
            "forgers": [asdict(standing) for standing in self.forgers],
            "kinds": [asdict(standing) for standing in self.kinds],
            "animals": {animal: asdict(share) for animal, share in self.animal_shares().items()},
            "categories": {measure: self._categories_json(measure) for measure in ENTROPIES},
            "correlations": [
                {"measures": pair, "spearman": rho} for pair, rho in self.correlations.items()
            ],
            "reference": {
                "name": self.norms.name,
                "origin": self.norms.origin,
                "boundaries": {
                    k: {"personal_entropy": asdict(scale.pe), "relative_entropy": asdict(scale.re)}
                    for k, scale in self.norms.scales.items()
                },
            },
            "notes": self.notes,
        }

    def _categories_json(self, measure: str) -> dict[str, object]:
        clustering = self.clustering(measure)
        return {
            "writers": {level: len(names) for level, names in self.levels(measure).items()},
            "clustered": {method: self.cluster_sizes(measure, method) for method in Method},
            "examples": self.examples(measure),
            "validity": [asdict(row) for row in clustering.validity] if clustering else [],
        }


def survey(
    corpus: Corpus,
    progress: Progress = unreported,
    *,
    norms: Norms | None = None,
    cluster: bool = False,
    method: Method = Method.WARD,
    raw_re: bool = False,
    forgers: bool = True,
) -> Survey:
    """Measure and label every writer, and rank the forgers unless `forgers` is False.

    Labels come from `norms` if one is given. Otherwise a study uses the one it has adopted,
    and a data-set folder is clustered on itself if 20 writers have enough signatures. `cluster`
    forces that on any corpus.
    """
    large_folder = not corpus.is_study and len(corpus) >= SELF_CLUSTERING_WRITERS
    may_cluster = cluster or (large_folder and norms is None)
    labels = norms or norms_of(corpus.norms)
    results = map_writers(partial(_measure, labels, may_cluster, forgers), corpus, progress)
    measured = [each.measures for each in results if each.measures]
    if cluster or len(measured) >= SELF_CLUSTERING_WRITERS:
        fewest = CATEGORIES if cluster else SELF_CLUSTERING_WRITERS
        labels = Population(corpus.name, measured).clustered(method, raw_re, fewest)
    profiles = (replace(each.profile, norms=labels) for each in results)
    trials = [trial for each in results for trial in each.trials]
    return Survey(
        corpus.name,
        dict(zip(corpus, profiles, strict=True)),
        labels,
        rank_forgers(trials),
        rank_kinds(trials),
        method,
        raw_re,
        named_forgers=any(each.named_forgers for each in results),
    )


class _WriterResult(NamedTuple):
    profile: Profile
    measures: Measures
    trials: list[ForgeryTrial]
    named_forgers: bool


def _measure(labels: Norms, may_cluster: bool, forgers: bool, writer: Writer) -> _WriterResult:
    subject = WriterSets(writer.genuine, writer.forgeries)
    profile = profile_of(subject, labels)
    if may_cluster:
        # Where "high RE" begins is not known yet, so every writer's forgeries are vetted.
        profile = replace(profile, crude_forgeries=subject.crude_forgeries)
    return _WriterResult(
        profile,
        measures_at_each_k(subject) if may_cluster else {},
        trials_of(writer, subject) if forgers else [],
        any(take.forger is not None for take in writer.forged_takes),
    )


def _share(names: list[str], total: int) -> Share:
    return Share(len(names), len(names) / total if total else None)


def _spearman(first: Mapping[str, float], second: Mapping[str, float]) -> float | None:
    ranks = []
    for values in (first, second):
        shared = [values[name] for name in first if name in second]
        _, places, ties = np.unique(shared, return_inverse=True, return_counts=True)
        if len(ties) < CATEGORIES:
            return None
        ranks.append((ties.cumsum() - ties / 2)[places])
    return float(np.corrcoef(ranks)[0, 1])
