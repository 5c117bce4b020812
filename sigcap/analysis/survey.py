"""Measuring and labelling every writer of a corpus, for `analyze`, the review and the report."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from statistics import median
from typing import NamedTuple

import numpy as np

from sigcap.analysis.forgers import ForgerRank, ForgeryTrial, rank_forgers, rank_kinds, trials_of
from sigcap.analysis.population import Measures, Population, measures_at_each_k
from sigcap.arguments import checks_arguments
from sigcap.arrays import spearman
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.cache import with_cached_signatures
from sigcap.engine.clustering import CATEGORY_COUNT, Clustering, Method
from sigcap.engine.menagerie import WRITER_ANIMALS, Animal, Level
from sigcap.engine.norms import MEASURES, PE, RE, Norms, adopted_norms
from sigcap.engine.own_norms import label
from sigcap.engine.profile import Profile, profile_in_corpus
from sigcap.engine.writer_sets import WriterSets
from sigcap.parallel import Progress, unreported
from sigcap.words import counted

ENTROPIES = {PE: "PE", RE: "RE"}  # With their abbreviations.
SELF_CLUSTERING_WRITERS = 20  # The fewest whose clusters say much.
_EXAMPLES_PER_CATEGORY = 3


@dataclass(frozen=True, slots=True)
class Share:
    """A category's writers, and their fraction of all who have a category (None if nobody has)."""

    writers: int
    share: float | None


@dataclass(frozen=True)
class Survey:
    """The profiles of a corpus's writers, and the ranking of its forgers. Made by `survey`.

    Attributes
    ----------
    name : str
        The corpus's name.
    profiles : mapping of str to Profile
        Each writer's measures, categories and animals, in the corpus's order.
    norms : Norms
        The boundaries and percentiles that label the profiles.
    forgers, kinds : list of ForgerRank
        The forgers and the kinds of forgery, the closest to their targets first.
    method, raw_re
        As given to `survey`.
    named_forgers : bool
        Whether any forgery says who made it.
    """

    name: str
    profiles: Mapping[str, Profile]
    norms: Norms
    forgers: list[ForgerRank]
    kinds: list[ForgerRank]
    method: Method
    raw_re: bool
    named_forgers: bool

    def values(self, measure: str) -> dict[str, float]:
        """One measure of each writer who has it. A PE from under five signatures is left out.

        Parameters
        ----------
        measure : str
            "personal_entropy" (bits a second), "relative_entropy" (bits), "instability" (bits),
            "complexity" or "variability".

        Returns
        -------
        dict of str to float
            By writer id, in the corpus's order.
        """
        pairs = (
            (name, getattr(profile, measure))
            for name, profile in self.profiles.items()
            if profile.k
        )
        return {name: value for name, value in pairs if value is not None}

    @cached_property
    def animals(self) -> dict[Animal, list[str]]:
        """The ids of the writers who are each animal. A Worm is also a Goat and a Lamb."""
        return {
            animal: [name for name, profile in self.profiles.items() if animal in profile.animals]
            for animal in WRITER_ANIMALS
        }

    def levels(self, measure: str) -> dict[Level, list[str]]:
        """The writers in each category of one entropy.

        Parameters
        ----------
        measure : {"personal_entropy", "relative_entropy"}

        Returns
        -------
        dict of Level to list of str
            The writers' ids, for low, medium and high. A list may be empty.
        """
        field = {PE: "pe_level", RE: "re_level"}[measure]
        return {
            level: [name for name, p in self.profiles.items() if getattr(p, field) is level]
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
        """For each of `levels(measure)`, the three writers nearest to its median."""
        values = self.values(measure)

        def typical(names: list[str]) -> list[str]:
            middle = median(values[name] for name in names) if names else 0.0
            return sorted(names, key=lambda name: abs(values[name] - middle))[
                :_EXAMPLES_PER_CATEGORY
            ]

        return {level: typical(names) for level, names in self.levels(measure).items()}

    def clustering(self, measure: str, method: Method | None = None) -> Clustering | None:
        """Cluster these writers on one measure, whichever norms label them.

        Parameters
        ----------
        measure : str
            As for `values`. RE is clustered on its logarithm, unless `raw_re`.
        method : Method, optional
            Ward's method or K-means; by default the survey's own.

        Returns
        -------
        Clustering or None
            The dendrogram, boundaries and validity indices. None with under three distinct values.
        """
        key = measure, method or self.method
        if key not in self._clusterings:
            values, log = list(self.values(measure).values()), measure == RE and not self.raw_re
            enough = len(set(values)) >= CATEGORY_COUNT
            self._clusterings[key] = Clustering(values, key[1], log) if enough else None
        return self._clusterings[key]

    @cached_property
    def _clusterings(self) -> dict[tuple[str, Method], Clustering | None]:
        return {}

    def cluster_sizes(self, measure: str, method: Method) -> dict[Level, int] | None:
        """The number of writers in each of the three clusters of `clustering`."""
        clustering = self.clustering(measure, method)
        if clustering is None:
            return None
        return dict(
            zip(Level, np.bincount(clustering.labels(CATEGORY_COUNT)).tolist(), strict=True)
        )

    @cached_property
    def correlations(self) -> dict[tuple[str, str], float | None]:
        """Spearman's ρ across writers, for each pair of MEASURES."""
        values = {measure: self.values(measure) for measure in MEASURES}
        return {(a, b): _spearman(values[a], values[b]) for a, b in combinations(MEASURES, 2)}

    def rho(self, first: str, second: str) -> float | None:
        """One of the `correlations`, with its two measures in either order."""
        return self.correlations.get((first, second), self.correlations.get((second, first)))

    @property
    def notes(self) -> list[str]:
        """Sentences on what the corpus is too small or too incomplete to show."""
        total, labelled = len(self.profiles), len(self.values(PE))
        counts = {
            f"no category, having under {ENROLMENT_K} usable genuine signatures": total - labelled,
            f"no Relative Entropy, having under {ENROLMENT_K} usable forgeries": (
                labelled - len(self.values(RE))
            ),
            "signatures left out as dots, lines, fragments or copies": (
                sum(profile.left_out > 0 for profile in self.profiles.values())
            ),
        }
        everyone = counted(total, "writer")
        notes = [f"{count:,} of {everyone}: {what}." for what, count in counts.items() if count]
        if 0 < labelled < SELF_CLUSTERING_WRITERS:
            few = counted(labelled, "labelled writer")
            notes.append(f"With {few}, shares and clusters say little.")
        if not self.named_forgers and self.values(RE):
            notes.append("The forgeries do not name their forgers, so there is no ranking of them.")
        return notes

    def as_json(self) -> dict[str, object]:
        """What `sigcap analyze --json` prints, apart from the files that could not be read."""
        return {
            "writers": [profile.as_json(name) for name, profile in self.profiles.items()],
            "forgers": [asdict(forger) for forger in self.forgers],
            "kinds": [asdict(kind) for kind in self.kinds],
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


@checks_arguments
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
    """Measure and label every writer of a corpus, and rank its forgers.

    Personal and Relative Entropy are each cut into three categories, which together give the
    animals [1]_. The boundaries come from `norms`, if given. Otherwise a study, or its export,
    uses the norms that it has adopted. Failing that, a corpus of 15 writers or more is labelled by
    its own population, and a smaller one by the built-in norms.

    Parameters
    ----------
    corpus : Corpus
    progress : callable, optional
        Called with the number of steps done and their total.
    norms : Norms, optional
        The boundaries and percentiles to label by.
    cluster : bool
        Label by plain clusters of all the writers, however few, even if `norms` is given.
    method : Method
        Ward's method or K-means, wherever the writers are clustered.
    raw_re : bool
        Cluster on RE instead of log RE.
    forgers : bool
        False skips the ranking of forgers and of kinds of forgery, which saves time.

    Returns
    -------
    Survey

    Raises
    ------
    SigcapError
        If `cluster` is set and fewer than three writers can be measured.

    References
    ----------
    .. [1] N. Houmani and S. Garcia-Salicetti, "On hunting animals of the biometric menagerie for
       online signature", PLoS ONE, 2016, doi:10.1371/journal.pone.0151691.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.analysis.survey import survey
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     result = survey(corpus, forgers=False)
    >>> [round(pe, 1) for pe in result.values("personal_entropy").values()][:3]
    [2.2, 2.3, 1.1]
    >>> result.norms.name == corpus.name
    True
    """
    surveyor = Surveyor(cluster, forgers)
    (results,) = corpus.measured([surveyor], progress, with_cached_signatures)
    return surveyor.survey(corpus, results, norms, method, raw_re)


def survey_from_profiles(corpus: Corpus, profiles: Mapping[str, Profile]) -> Survey:
    """Label profiles that are already made, as `survey` would, and rank no forger.

    Examples
    --------
    >>> from sigcap.engine.profile import profile_writer
    >>> from sigcap.synthetic import synthetic_corpus
    >>> corpus = synthetic_corpus(3)
    >>> profiles = {name: profile_writer(each.genuine) for name, each in corpus.items()}
    >>> len(survey_from_profiles(corpus, profiles).values("personal_entropy"))
    3
    """
    norms, labelled = label(corpus.name, profiles, adopted_norms(corpus.norms))
    return Survey(corpus.name, labelled, norms, [], [], Method.WARD, False, named_forgers=False)


class SurveyedWriter(NamedTuple):
    profile: Profile
    measures: Measures
    trials: list[ForgeryTrial]
    named_forgers: bool


@dataclass(frozen=True)
class Surveyor:
    """The two halves of `survey`: call it with each writer, and give `survey` the results."""

    cluster: bool
    forgers: bool

    def __call__(self, writer: Writer) -> SurveyedWriter:
        sets = WriterSets(writer.genuine, writer.forgeries)
        return SurveyedWriter(
            profile_in_corpus(writer, sets),
            measures_at_each_k(sets) if self.cluster else {},
            trials_of(writer, sets) if self.forgers else [],
            any(take.forger is not None for take in writer.forged_takes),
        )

    def survey(
        self,
        corpus: Corpus,
        by_writer: Mapping[str, SurveyedWriter],
        norms: Norms | None = None,
        method: Method = Method.WARD,
        raw_re: bool = False,
    ) -> Survey:
        results = by_writer.values()
        if self.cluster:
            measured = [result.measures for result in results if result.measures]
            norms = Population(corpus.name, measured).clustered(method, raw_re)
        unlabelled = {name: result.profile for name, result in by_writer.items()}
        norms, profiles = label(corpus.name, unlabelled, norms or adopted_norms(corpus.norms))
        trials = [trial for result in results for trial in result.trials]
        return Survey(
            corpus.name,
            profiles,
            norms,
            rank_forgers(trials),
            rank_kinds(trials),
            method,
            raw_re,
            named_forgers=any(result.named_forgers for result in results),
        )


def _share(names: list[str], total: int) -> Share:
    return Share(len(names), len(names) / total if total else None)


def _spearman(first: Mapping[str, float], second: Mapping[str, float]) -> float | None:
    """Over the writers who have both values; None if either takes under three distinct ones."""
    shared = [name for name in first if name in second]
    x, y = [first[name] for name in shared], [second[name] for name in shared]
    if min(len(set(x)), len(set(y))) < CATEGORY_COUNT:
        return None
    return spearman(x, y)
