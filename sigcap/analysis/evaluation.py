"""How verifiers do on a corpus: overall, by entropy category and by animal."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sigcap.analysis.error_rates import (
    Performance,
    WriterScores,
    accepted_share,
    curve_thresholds,
    performance,
)
from sigcap.analysis.score_menagerie import (
    Agreement,
    Menagerie,
    MenagerieLabel,
    agreement,
    score_menagerie,
)
from sigcap.analysis.scores import DEFAULT_PLAN, Draw, Scorer, ScoringPlan
from sigcap.analysis.survey import SELF_CLUSTERING_WRITERS, Survey, survey_from_profiles
from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats
from sigcap.corpus import Corpus, Writer
from sigcap.engine.cache import with_cached_signatures
from sigcap.engine.menagerie import Animal, Level
from sigcap.engine.norms import PE, RE, builtin_norms
from sigcap.engine.profile import Profile, entropy_profile, prevailing_kind
from sigcap.engine.verifiers import VERIFIERS, verifier_named
from sigcap.engine.writer_sets import WriterSets, with_usable_takes
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, stream_on_threads, unreported
from sigcap.words import counted

ENTROPY = "entropy"  # The name of the entropy-based menagerie among the score-based ones.
_NEVER_FORGED = "no forgeries"

Scores = Mapping[str, WriterScores]  # By writer.


@dataclass(frozen=True)
class VerifierResult:
    """One verifier's error rates on one corpus, overall and by the groups of its survey.

    Attributes
    ----------
    scores : mapping of str to WriterScores
        By writer.
    overall : Performance
        Over the writers who have both genuine and skilled forgery scores.
    by_pe, by_re, by_animal : dict of Level or Animal to Performance
        The same for each category and animal, empty ones included.
    thresholds : ndarray, shape (n,)
        Rising, in the verifier's units.
    frr_by_pe, far_by_re : dict of Level to ndarray, shape (n,)
        The fraction of genuine signatures rejected, or of forgeries accepted, at each threshold.
        They count every writer who has that one kind of score, and omit empty categories.
    menagerie : mapping of str to MenagerieLabel
        Each writer's animals by this verifier's mean scores, in place of the entropies.
    random : Performance
        On random forgeries, over all who have such scores, whether or not they were forged.
    random_by_pe : dict of Level to Performance
        The same for each category of PE.
    """

    scores: Scores
    overall: Performance
    by_pe: dict[Level, Performance]
    by_re: dict[Level, Performance]
    by_animal: dict[Animal, Performance]
    thresholds: Floats
    frr_by_pe: dict[Level, Floats]
    far_by_re: dict[Level, Floats]
    menagerie: Menagerie
    random: Performance
    random_by_pe: dict[Level, Performance]

    def as_json(self) -> dict[str, object]:
        random_by_pe = {level: group.as_json() for level, group in self.random_by_pe.items()}
        return self.overall.as_json() | {
            "by_animal": {animal: group.as_json() for animal, group in self.by_animal.items()},
            "by_personal_entropy": {level: group.as_json() for level, group in self.by_pe.items()},
            "by_relative_entropy": {level: group.as_json() for level, group in self.by_re.items()},
            "by_writer": [self._writer_json(name) for name in self.scores],
            "random": self.random.as_json() | {"by_personal_entropy": random_by_pe},
        }

    def _writer_json(self, name: str) -> dict[str, object]:
        scores, label = self.scores[name], self.menagerie.get(name)
        return {
            "id": name,
            "eer": scores.eer if scores.complete else None,
            "mean_genuine": scores.genuine.mean() if len(scores.genuine) else None,
            "mean_forged": scores.forged.mean() if len(scores.forged) else None,
            "score_animals": label.animals if label else (),
        }


@dataclass(frozen=True)
class Evaluation:
    """The verifiers' results on one corpus. Made by `evaluate`.

    Attributes
    ----------
    verifiers : dict of str to VerifierResult
    agreements : list of Agreement
        For each pair of menageries: the one by entropy, and each verifier's.
    left_out : dict of str to str
        For each writer who has no EER on skilled forgeries, the reason.
    notes : list of str
        Sentences on what the corpus is too small or too incomplete to show.
    norms : str
        The name of the norms that gave the categories.
    animals : dict of Animal to list of str
        The writers who are each animal by entropy.
    seed : int
    plan : ScoringPlan
    built_in : list of str
        The verifiers that were run here, under `plan`. The others' scores were given.
    draws : dict of str to list of Draw
        By writer, the takes that those verifiers compared.
    """

    verifiers: dict[str, VerifierResult]
    agreements: list[Agreement]
    left_out: dict[str, str]
    notes: list[str]
    norms: str
    animals: dict[Animal, list[str]]
    seed: int
    plan: ScoringPlan
    built_in: list[str]
    draws: dict[str, list[Draw]]

    @property
    def has_error_rates(self) -> bool:
        """Whether any verifier has both genuine and skilled forgery scores for any writer."""
        return any(result.overall.writers for result in self.verifiers.values())

    def as_json(self) -> dict[str, object]:
        """What `sigcap evaluate --json` prints, apart from the files that could not be read."""
        return {
            "verifiers": {name: result.as_json() for name, result in self.verifiers.items()},
            "agreements": [asdict(pair) for pair in self.agreements],
            "left_out": self.left_out,
            "notes": self.notes,
            "reference": self.norms,
            "protocol": self.plan.as_json() | {"seed": self.seed},
        }


@checks_arguments
def evaluate(
    corpus: Corpus,
    progress: Progress = unreported,
    *,
    verifiers: Iterable[str] = tuple(VERIFIERS),
    scores: Mapping[str, Scores] | None = None,
    labels: Survey | None = None,
    seed: int = 0,
    plan: ScoringPlan = DEFAULT_PLAN,
) -> Evaluation:
    """Measure verifiers' error rates on skilled and random forgeries, overall and by group.

    The default protocol is that of [1]_. For each writer, five references are drawn five times,
    and each draw is tested with up to 10 other genuine signatures and 15 skilled forgeries. A probe
    is accepted if its score is at most the threshold t, and the equal error rate is FRR(t) where
    FRR(t) = FAR(t).

    Parameters
    ----------
    corpus : Corpus
    progress : callable, optional
        Called with the number of steps done and their total.
    verifiers : iterable of str
        Which of "local", "global" and "tuned" to run.
    scores : mapping, optional
        Other verifiers' scores: for each one's name, a mapping of writer id to `WriterScores`.
    labels : Survey, optional
        A survey of the same corpus, which gives the categories. By default they are those that
        `survey` would give.
    seed : int
        For the draws of references and the bootstrap.
    plan : ScoringPlan, optional
        How many references, whether the first or drawn ones, and how many random forgeries.

    Returns
    -------
    Evaluation

    Raises
    ------
    SigcapError
        If a verifier is unknown, or a name in `scores` is "entropy" or among `verifiers`.

    References
    ----------
    .. [1] N. Houmani and S. Garcia-Salicetti, "On hunting animals of the biometric menagerie for
       online signature", PLoS ONE, 2016, doi:10.1371/journal.pone.0151691.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.analysis.evaluation import evaluate
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     result = evaluate(corpus.subset(list(corpus)[:3]), verifiers=["local"])
    >>> overall = result.verifiers["local"].overall
    >>> overall.writers, round(overall.eer, 2)
    (3, 0.19)
    """
    verifiers = list(verifiers)
    for name in scores or ():
        if name in (*verifiers, ENTROPY):
            raise SigcapError(f"The name {name!r} is taken; give those scores another.")
    evaluator = Evaluator(corpus, verifiers, plan, seed)
    if labels is None:
        works = evaluator, _Profiler()
        scored, profiles = corpus.measured(works, progress, with_cached_signatures)
        labels = survey_from_profiles(corpus, profiles)
    else:
        (scored,) = corpus.measured([evaluator], progress)
    return evaluator.evaluation(scored, labels, scores or {})


class ScoredWriter(NamedTuple):
    draws: list[Draw]
    scores: dict[str, WriterScores]  # By verifier.
    why_left_out: str | None  # Why the writer gives no EER.
    unusable: int  # How many takes were not scored, being dots, lines, fragments or copies.


class Evaluator:
    """The two halves of `evaluate`: call it with each writer, and give `evaluation` the results."""

    def __init__(
        self, corpus: Corpus, verifiers: Iterable[str], plan: ScoringPlan, seed: int
    ) -> None:
        templates = {name: verifier_named(name) for name in verifiers}
        self._scorer = Scorer(corpus, templates, plan, seed)
        self._verifiers, self._plan, self._seed = list(templates), plan, seed

    def __call__(self, writer: Writer) -> ScoredWriter:
        usable = with_usable_takes(writer) if self._verifiers else writer
        why = _why_left_out(usable, self._plan.references) if self._verifiers else None
        unusable = len(writer.genuine + writer.forgeries) - len(usable.genuine + usable.forgeries)
        return ScoredWriter(*self._scorer.score(usable), why, unusable)

    def evaluation(
        self, scored: Mapping[str, ScoredWriter], labels: Survey, given: Mapping[str, Scores]
    ) -> Evaluation:
        """`scored` is by writer, and `given` has other verifiers' scores."""
        own = {
            name: {writer: each.scores[name] for writer, each in scored.items()}
            for name in self._verifiers
        }
        every = {**own, **given}
        result = partial(_verifier_result, surveyed=labels, seed=self._seed)
        results = dict(zip(every, stream_on_threads(result, every.values()), strict=True))
        menageries = {ENTROPY: _entropy_menagerie(labels)}
        menageries |= {name: result.menagerie for name, result in results.items()}
        left_out = {name: each.why_left_out for name, each in scored.items() if each.why_left_out}
        return Evaluation(
            results,
            [agreement(*pair, menageries) for pair in combinations(menageries, 2)],
            left_out,
            _notes(scored.values(), left_out, results, given),
            labels.norms.name,
            labels.animals,
            self._seed,
            self._plan,
            self._verifiers,
            {name: each.draws for name, each in scored.items()},
        )


class _Profiler:
    """Makes only as much of a writer's profile as their categories need."""

    def __call__(self, writer: Writer) -> Profile:
        sets = WriterSets(writer.genuine, writer.forgeries)
        kind = prevailing_kind(take.kind for take in writer.forged_takes)
        return entropy_profile(sets, builtin_norms(), kind)


def _verifier_result(scores: Scores, surveyed: Survey, seed: int) -> VerifierResult:
    def group(names: Iterable[str]) -> list[WriterScores]:
        return [scores[name] for name in names if name in scores]

    against_random = {name: writer.against_random() for name, writer in scores.items()}

    def on_random(names: Iterable[str]) -> Performance:
        return performance((against_random[name] for name in names if name in scores), seed)

    pe, re = surveyed.levels(PE), surveyed.levels(RE)
    genuine = {level: [s.genuine for s in group(pe[level]) if len(s.genuine)] for level in pe}
    forged = {level: [s.forged for s in group(re[level]) if len(s.forged)] for level in re}
    thresholds = curve_thresholds(scores.values())
    return VerifierResult(
        scores,
        performance(scores.values(), seed),
        {level: performance(group(names), seed) for level, names in pe.items()},
        {level: performance(group(names), seed) for level, names in re.items()},
        {animal: performance(group(names), seed) for animal, names in surveyed.animals.items()},
        thresholds,
        {k: 1 - accepted_share(np.concatenate(v), thresholds) for k, v in genuine.items() if v},
        {k: accepted_share(np.concatenate(v), thresholds) for k, v in forged.items() if v},
        score_menagerie(scores),
        on_random(scores),
        {level: on_random(names) for level, names in pe.items()},
    )


def _entropy_menagerie(surveyed: Survey) -> Menagerie:
    return {
        name: MenagerieLabel(profile.pe_level, profile.re_level, profile.animals)
        for name, profile in surveyed.profiles.items()
        if profile.pe_level
    }


def _why_left_out(writer: Writer, references: int) -> str | None:
    if len(writer.genuine_takes) <= references:
        return f"fewer than {references + 1} genuine signatures"
    return None if writer.forged_takes else _NEVER_FORGED


def _notes(
    writers: Collection[ScoredWriter],
    left_out: Mapping[str, str],
    results: Mapping[str, VerifierResult],
    external: Iterable[str],
) -> list[str]:
    total = len(writers)
    reasons, everyone = Counter(left_out.values()), counted(total, "writer")
    notes = [
        f"{count:,} of {everyone} {'has' if count == 1 else 'have'} {why}, and so no EER."
        for why, count in reasons.items()
    ]
    if unusable := sum(writer.unusable for writer in writers):
        notes.append(
            f"Not scored, being dots, lines, fragments or copies: {counted(unusable, 'take')}."
        )
    has_random = any(result.random.writers for result in results.values())
    if has_random and _NEVER_FORGED in reasons:
        notes.append("Writers who were never forged do count in the rates on random forgeries.")
    notes += [
        f"{name} lacks genuine or forgery scores for {missing:,} of {everyone}."
        for name in external
        if (missing := total - results[name].overall.writers)
    ]
    scored = max((result.overall.writers for result in results.values()), default=0)
    which = " on skilled forgeries" if has_random else ""
    if not scored:
        notes.append(f"No writer has both genuine and forgery scores, so there is no EER{which}.")
    elif scored < SELF_CLUSTERING_WRITERS:
        notes.append(
            f"Only {scored} of the writers could be scored{which}: rates and clusters say little."
        )
    if not all(result.menagerie for result in results.values()):
        notes.append("A score-based menagerie needs three writers with different scores.")
    return notes
