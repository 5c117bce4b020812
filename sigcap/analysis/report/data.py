"""Everything that the report states, computed from a study or a corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sigcap.analysis.comparison import Comparison, compare, session_of
from sigcap.analysis.evaluation import Evaluation, Evaluator
from sigcap.analysis.scores import ScoringPlan
from sigcap.analysis.sources import corpus_of
from sigcap.analysis.survey import ENTROPIES, Survey, Surveyor
from sigcap.corpus import FULL_K, Corpus, Take, Writer, most_typical
from sigcap.engine.cache import with_cached_signatures
from sigcap.engine.checks.technical import check_signature
from sigcap.engine.menagerie import Level
from sigcap.engine.verifiers import VERIFIERS
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.exchange.columns import FORGERY, GENUINE, TASK
from sigcap.exchange.contents import Contents
from sigcap.exchange.datapackage import description_of
from sigcap.exchange.datasheet import Datasheet
from sigcap.exchange.provenance import Provenance
from sigcap.parallel import Progress
from sigcap.signature import Signature
from sigcap.study.study import Study

_CHANGED_WRITERS_SHOWN = 2


@dataclass(frozen=True)
class ExampleSignatures:
    """Signatures to show, by writer: a few typical of each category, and some who changed it."""

    typical: dict[tuple[str, Level], dict[str, Signature]]
    changed: dict[str, list[Signature]]  # One from each of the two sessions.

    @property
    def writers(self) -> set[str]:
        return set(self.changed).union(*self.typical.values())


class DeviceKind(NamedTuple):
    name: str
    source: str
    pressure: bool
    tilt: bool
    in_mm: bool


class _TakeSummary(NamedTuple):
    """What is counted of one take."""

    session: int
    forger: str | None
    kind: str | None
    device: DeviceKind
    duration: float
    findings: Sequence[tuple[str, str]]


_Summaries = tuple[list[_TakeSummary], list[_TakeSummary]]  # A writer's genuine and forged takes.


class TakeCounts:
    """Counts of a corpus's takes, from each writer's summaries."""

    def __init__(self, corpus: Corpus, summaries: Iterable[_Summaries]) -> None:
        self._corpus = corpus
        self.takes: dict[str, dict[str, int]] = {GENUINE: {}, FORGERY: {}}  # By writer.
        self.durations: dict[str, list[float]] = defaultdict(list)
        self.devices: Counter[DeviceKind] = Counter()
        self.contents = Contents()
        self.kinds: Counter[str] = Counter()
        self.findings: Counter[tuple[str, str]] = Counter()
        for name, (genuine, forged) in zip(corpus, summaries, strict=True):
            self.kinds.update(take.kind or "not stated" for take in forged)
            for role, takes in ((GENUINE, genuine), (FORGERY, forged)):
                self.takes[role][name] = len(takes)
                for take in takes:
                    device = take.device
                    self.contents.count(
                        name, role, take.session, device.name, device.source, forger=take.forger
                    )
                    self.devices[device] += 1
                    self.durations[role].append(take.duration)
                    self.findings.update(take.findings)

    @property
    def first_session_numbers(self) -> list[int]:
        """The first two, or fewer if the corpus has no more."""
        return sorted(self.contents.sessions)[:2]

    def first_sessions(self) -> list[Corpus]:
        return [session_of(self._corpus, number) for number in self.first_session_numbers]


@dataclass(frozen=True)
class ReportData:
    """The results that the sections are made from.

    `unnamed` holds the people who may appear only in totals and as unlabelled dots. `sessions`
    compares the first two sessions, if there are two.
    """

    study: Study | None
    corpus: Corpus
    published_only: bool
    unnamed: set[str]
    sheet: Datasheet
    counts: TakeCounts
    survey: Survey
    evaluation: Evaluation
    sessions: Comparison | None

    @property
    def named(self) -> set[str]:
        return self.counts.contents.forgers.union(self.corpus) - self.unnamed

    def examples(self) -> ExampleSignatures:
        def example(corpus: Corpus, name: str) -> Signature:
            usable = UsableSignatures.of_usable(corpus[name].genuine).chosen(FULL_K)
            return usable[most_typical(usable)]

        named = {n: p for n, p in self.survey.profiles.items() if n not in self.unnamed}
        candidates = replace(self.survey, profiles=named)
        typical = {
            (measure, level): {name: example(self.corpus, name) for name in names}
            for measure in ENTROPIES
            for level, names in candidates.examples(measure).items()
        }
        people = self.sessions.people if self.sessions else []
        changed_ids = [person.id for person in people if person.changed_pe and person.id in named]
        sides = self.counts.first_sessions()
        changed = {
            name: [example(side, name) for side in sides]
            for name in changed_ids[:_CHANGED_WRITERS_SHOWN]
        }
        return ExampleSignatures(typical, changed)


def collect_data(
    source: Study | Corpus,
    progress: Progress,
    published_only: bool,
    cluster: bool,
    seed: int,
    plan: ScoringPlan,
) -> ReportData:
    study = source if isinstance(source, Study) else None
    corpus = corpus_of(source, published_only=published_only)
    unnamed = set(corpus.unpublished)
    surveyor, evaluator = Surveyor(cluster, forgers=True), Evaluator(corpus, VERIFIERS, plan, seed)
    # Otherwise the findings that the study recorded serve.
    summariser = _Summariser(runs_checks=published_only or not corpus.is_study)
    works = summariser, surveyor, evaluator
    summaries, measures, scores = corpus.measured(works, progress, with_cached_signatures)

    counts = TakeCounts(corpus, summaries.values())
    provenance = Provenance(study, internal=not published_only) if study else None
    for take in provenance.task_takes if provenance else ():
        signer = take.signer or ""
        counts.contents.count(signer, TASK, take.session, take.device, take.source, task=take.task)
    sheet = Datasheet(corpus.name, description_of(source), counts.contents, provenance)
    surveyed = surveyor.survey(corpus, measures)
    evaluation = evaluator.evaluation(scores, surveyed, {})
    sessions = None
    if len(counts.contents.sessions) > 1:
        first, second = counts.first_sessions()
        sessions = compare(first, second, progress, norms=surveyed.norms, same_people=True)
    return ReportData(
        study, corpus, published_only, unnamed, sheet, counts, surveyed, evaluation, sessions
    )


@dataclass(frozen=True)
class _Summariser:
    runs_checks: bool

    def __call__(self, writer: Writer) -> _Summaries:
        sides = writer.genuine_takes, writer.forged_takes
        genuine, forged = (list(map(self._summary, takes)) for takes in sides)
        return genuine, forged

    def _summary(self, take: Take) -> _TakeSummary:
        signature = take.signature
        channels = signature.pressure is not None, signature.altitude is not None, signature.in_mm
        device = DeviceKind(take.device, take.source, *channels)
        found = check_signature(signature) if self.runs_checks else []
        findings = [(each.code, each.severity) for each in found]
        return _TakeSummary(
            take.session, take.forger, take.kind, device, signature.duration, findings
        )
