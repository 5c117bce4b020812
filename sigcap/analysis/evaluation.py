"""How verifiers do on a corpus: overall, by entropy category and by animal."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from sigcap.analysis import scores as protocol
from sigcap.analysis.error_rates import (
    Performance,
    WriterScores,
    accepted_share,
    performance,
    spanning,
)
from sigcap.analysis.score_menagerie import Agreement, Menagerie, Place, agreement, score_menagerie
from sigcap.analysis.survey import SELF_CLUSTERING_WRITERS, Survey, survey
from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.menagerie import Animal, Level
from sigcap.engine.verifiers import VERIFIERS, Template, verifier_named
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, map_writers, unreported

ENTROPY = "entropy"  # The name of the entropy-based menagerie among the score-based ones.

Scores = Mapping[str, WriterScores]


@dataclass(frozen=True)
class VerifierResult:
    """One verifier on one corpus. Groups are those of the entropies, and empty ones are kept.

    An EER counts only the writers with both kinds of score. `frr_by_pe` and `far_by_re` count
    everyone with the kind they need, give a rate at each of `thresholds`, and lack empty groups.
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

    def as_json(self) -> dict[str, object]:
        return self.overall.as_json() | {
            "by_animal": {animal: each.as_json() for animal, each in self.by_animal.items()},
            "by_personal_entropy": {level: each.as_json() for level, each in self.by_pe.items()},
            "by_relative_entropy": {level: each.as_json() for level, each in self.by_re.items()},
            "by_writer": [self._writer_json(name) for name in self.scores],
        }

    def _writer_json(self, name: str) -> dict[str, object]:
        scores, place = self.scores[name], self.menagerie.get(name)
        return {
            "id": name,
            "eer": scores.eer if scores.complete else None,
            "mean_genuine": scores.genuine.mean() if len(scores.genuine) else None,
            "mean_forged": scores.forged.mean() if len(scores.forged) else None,
            "score_animals": place.animals if place else (),
        }


@dataclass(frozen=True)
class Evaluation:
    """`left_out` says, for each writer whom the protocol gives no EER, why not."""

    verifiers: dict[str, VerifierResult]
    agreements: list[Agreement]
    left_out: dict[str, str]
    notes: list[str]
    norms: str
    animals: dict[Animal, list[str]]
    seed: int

    @property
    def has_error_rates(self) -> bool:
        """Whether any verifier has both genuine and forgery scores for any writer."""
        return any(result.overall.writers for result in self.verifiers.values())

    def as_json(self) -> dict[str, object]:
        return {
            "verifiers": {name: each.as_json() for name, each in self.verifiers.items()},
            "agreements": [asdict(each) for each in self.agreements],
            "left_out": self.left_out,
            "notes": self.notes,
            "reference": self.norms,
            "protocol": {
                "draws": protocol.DRAWS,
                "references": ENROLMENT_K,
                "genuine_probes": protocol.GENUINE_PROBES,
                "forged_probes": protocol.FORGED_PROBES,
                "seed": self.seed,
            },
        }


def evaluate(
    corpus: Corpus,
    progress: Progress = unreported,
    *,
    verifiers: Iterable[str] = tuple(VERIFIERS),
    scores: Mapping[str, Scores] | None = None,
    labels: Survey | None = None,
    seed: int = 0,
) -> Evaluation:
    """Run the built-in `verifiers` under the 2016 paper's protocol, and assess them.

    `scores` adds other verifiers by name, each with its scores by writer. `labels` gives the
    categories, and saves surveying the corpus again.
    """
    kinds = {name: verifier_named(name) for name in verifiers}
    for name in scores or ():
        if name in (*kinds, ENTROPY):
            raise SigcapError(f"The name {name!r} is taken; give those scores another.")
    surveyed = 0 if labels else len(corpus)
    steps = surveyed + len(corpus)
    labels = labels or survey(corpus, lambda done, _: progress(done, steps), forgers=False)
    tried = partial(_tried, kinds, seed)
    results = map_writers(tried, corpus, lambda done, _: progress(surveyed + done, steps))
    by_writer = dict(zip(corpus, results, strict=True))
    built_in = {name: {w: found[name] for w, (found, _) in by_writer.items()} for name in kinds}
    assessed = {
        name: _assess(found, labels, seed) for name, found in {**built_in, **(scores or {})}.items()
    }
    menageries = {ENTROPY: _entropy_menagerie(labels)}
    menageries |= {name: each.menagerie for name, each in assessed.items()}
    left_out = {writer: why for writer, (_, why) in by_writer.items() if why}
    return Evaluation(
        assessed,
        [agreement(*pair, menageries) for pair in combinations(menageries, 2)],
        left_out,
        _notes(len(corpus), left_out, assessed, scores or ()),
        labels.norms.name,
        labels.animals,
        seed,
    )


def _tried(
    kinds: Mapping[str, type[Template[Any]]], seed: int, writer: Writer
) -> tuple[dict[str, WriterScores], str | None]:
    found = {name: protocol.protocol_scores(writer, kinds[name], seed) for name in kinds}
    return found, _why_left_out(writer) if kinds else None


def _assess(scores: Scores, labels: Survey, seed: int) -> VerifierResult:
    def group(names: Iterable[str]) -> list[WriterScores]:
        return [scores[name] for name in names if name in scores]

    pe, re = labels.levels("personal_entropy"), labels.levels("relative_entropy")
    genuine = {level: [s.genuine for s in group(pe[level]) if len(s.genuine)] for level in pe}
    forged = {level: [s.forged for s in group(re[level]) if len(s.forged)] for level in re}
    thresholds = spanning(scores.values())
    return VerifierResult(
        scores,
        performance(scores.values(), seed),
        {level: performance(group(names), seed) for level, names in pe.items()},
        {level: performance(group(names), seed) for level, names in re.items()},
        {animal: performance(group(names), seed) for animal, names in labels.animals.items()},
        thresholds,
        {k: 1 - accepted_share(np.concatenate(v), thresholds) for k, v in genuine.items() if v},
        {k: accepted_share(np.concatenate(v), thresholds) for k, v in forged.items() if v},
        score_menagerie(scores),
    )


def _entropy_menagerie(labels: Survey) -> Menagerie:
    return {
        name: Place(profile.pe_level, profile.re_level, profile.animals)
        for name, profile in labels.profiles.items()
        if profile.pe_level
    }


def _why_left_out(writer: Writer) -> str | None:
    if len(writer.genuine_takes) <= ENROLMENT_K:
        return f"fewer than {ENROLMENT_K + 1} genuine signatures"
    return None if writer.forged_takes else "no forgeries"


def _notes(
    total: int,
    left_out: Mapping[str, str],
    assessed: Mapping[str, VerifierResult],
    own: Iterable[str],
) -> list[str]:
    reasons = list(left_out.values())
    notes = [
        f"{reasons.count(why)} of {total} writers have {why}, and so no EER."
        for why in dict.fromkeys(reasons)
    ]
    notes += [
        f"{name} lacks genuine or forgery scores for {missing} of {total} writers."
        for name in own
        if (missing := total - assessed[name].overall.writers)
    ]
    most = max((each.overall.writers for each in assessed.values()), default=0)
    if not most:
        notes.append("No writer has both genuine and forgery scores, so there is no EER.")
    elif most < SELF_CLUSTERING_WRITERS:
        notes.append(f"Only {most} of the writers could be scored: rates and clusters say little.")
    if not all(each.menagerie for each in assessed.values()):
        notes.append("A score-based menagerie needs three writers with different scores.")
    return notes
