"""Forger training: one trainee practising one target, and what their attempts add up to."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import pairwise
from statistics import median

from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K, FULL_K, ForgeryKind
from sigcap.engine.checks import check_capture
from sigcap.engine.coach import Coach, Feedback
from sigcap.engine.measures import UsableSignatures
from sigcap.engine.profile import Profile
from sigcap.errors import SigcapError
from sigcap.findings import Severity
from sigcap.flows.jobs import Runner
from sigcap.flows.profiles import stored_profiles
from sigcap.signature import Signature
from sigcap.study.records import Attempt, TakeRecord
from sigcap.study.storage.connection import StorageError
from sigcap.study.storage.store import new_id
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner

# Stored attempts name a synthetic target by its seed, so a letter must keep its seed.
_SYNTHETIC_SEEDS = dict(zip("ABCDEFGHIJ", (26, 28, 4, 18, 34, 2, 14, 32, 17, 24), strict=True))
_LEVELS, _LEVEL_EDGES = ("Easy", "Medium", "Hard"), (1.8, 3.2)


@dataclass(frozen=True, slots=True)
class TrainingTarget:
    """A signer of the study, named by their code, or the synthetic signer with `seed`."""

    name: str
    duration: float
    difficulty: float
    seed: int | None = None

    @property
    def level(self) -> str:
        return _LEVELS[bisect(_LEVEL_EDGES, self.difficulty)]

    @property
    def stored_as(self) -> tuple[str | None, str | None]:
        """The `target` and the `synthetic_target` of an attempt at it."""
        return (self.name, None) if self.seed is None else (None, str(self.seed))


@dataclass(frozen=True, slots=True)
class Lesson:
    """A target's signatures. Only copies of one lesson are equal, so a worker can cache by it."""

    shown: Signature = field(compare=False)
    references: list[Signature] = field(compare=False)
    id: str = field(default_factory=new_id)


def target_of(attempt: TakeRecord) -> tuple[str | None, str | None]:
    """As `Target.stored_as`."""
    return attempt.target, attempt.circumstances.synthetic_target


def training_targets(study: Study) -> list[TrainingTarget]:
    """The signers whose consent covers training, and the synthetic ones."""
    profiles = stored_profiles(study)
    targets = [
        TrainingTarget(code, duration, duration * _resistance(profiles.get(code)))
        for code, duration in study.overview.training_targets().items()
    ]
    for letter, seed in _SYNTHETIC_SEEDS.items():
        duration = SyntheticSigner(seed).gesture(0).duration
        targets.append(TrainingTarget(f"Synthetic {letter}", duration, duration, seed))
    return sorted(targets, key=lambda target: target.difficulty)


def lesson_on(target: TrainingTarget, study: Study) -> Lesson:
    if target.seed is not None:
        takes = SyntheticSigner(target.seed).sign(FULL_K)
        return Lesson(takes[0], takes)
    consent = study.signers.get(target.name).consent
    if not (consent and consent.training):
        raise SigcapError(f"{target.name} has not consented to being a training target.")
    usable = UsableSignatures.of_usable(study.corpus()[target.name].genuine)
    if usable.k is None:
        raise SigcapError(
            f"A training target needs {ENROLMENT_K} usable signatures, "
            f"and {target.name} has {len(usable)}."
        )
    return Lesson(study.takes.signature(study.takes.typical(target.name)), usable.chosen(usable.k))


def _resistance(profile: Profile | None) -> float:
    """RE as a multiple of a middling writer's; 1 until the signer has been forged."""
    if profile is None or profile.relative_entropy is None or profile.unearned:
        return 1.0
    middling = math.sqrt(profile.re_boundaries.low * profile.re_boundaries.high)
    return profile.relative_entropy / middling


STAGES = ForgeryKind.STILL, ForgeryKind.REPLAY, ForgeryKind.TRACED
GOOD_MARK = 50  # Nearly nine in ten of SVC2004's skilled forgeries stay below it.
_ATTEMPTS_A_STAGE = 3


@dataclass(frozen=True, slots=True)
class Mark:
    """One point of a learning curve."""

    stage: ForgeryKind
    closeness: float
    relative_entropy: float | None  # Over this attempt and the four before it.


@dataclass(frozen=True, slots=True)
class Judgement:
    feedback: Feedback
    relative_entropy: float | None


class Trainee:
    """What someone's stored attempts say about them."""

    def __init__(self, study: Study, code: str) -> None:
        self._study, self.code = study, code
        self._marks: defaultdict[object, list[Mark]] = defaultdict(list)
        for take in study.takes.attempts(code):
            scores = take.circumstances.scores
            if take.kind and (closeness := scores.get("closeness")) is not None:
                mark = Mark(take.kind, closeness, scores["relative_entropy"])
                self._marks[target_of(take)].append(mark)

    def marks(self, target: TrainingTarget) -> list[Mark]:
        return list(self._marks.get(target.stored_as, ()))

    @property
    def is_good(self) -> bool:
        """Whether five attempts in a row at one target ever had a median of GOOD_MARK."""
        return any(
            median(mark.closeness for mark in marks[end - ENROLMENT_K : end]) >= GOOD_MARK
            for marks in self._marks.values()
            for end in range(ENROLMENT_K, len(marks) + 1)
        )

    def take_on_owed(self) -> list[str]:
        """Assign them sets of forgeries that the study lacks, and return the targets' codes."""
        if not self.is_good:
            raise SigcapError(
                f"{self.code} needs a median closeness of {GOOD_MARK} over {ENROLMENT_K} attempts "
                "at one target first."
            )
        schedule = self._study.schedule
        # Sets that were assigned earlier and are still undone come first.
        held = [part.target for part in schedule.sets(self.code) if part.target and part.is_open]
        targets = held or schedule.give_owed(self.code)
        if not targets:
            raise SigcapError(f"The study lacks no forgeries that {self.code} could give.")
        return targets


class Practice:
    """Takes attempts, has them judged, and keeps them. `changed` is called as answers arrive."""

    def __init__(
        self,
        study: Study,
        trainee: str,
        target: TrainingTarget,
        run: Runner,
        changed: Callable[[], None],
    ) -> None:
        if trainee == target.name:
            raise SigcapError(f"{trainee} cannot train on their own signature.")
        self._study, self._run, self._changed = study, run, changed
        self.trainee, self.target = trainee, target
        self.lesson = lesson_on(target, study)
        self.marks = Trainee(study, trainee).marks(target)
        self.stage = self.marks[-1].stage if self.marks else STAGES[0]
        self.attempt: Signature | None = None
        self.feedback: Feedback | None = None  # Of `attempt`.
        self.problem = ""
        self.refused = False  # The latest take was no attempt, and `problem` says why.
        earlier = [
            take for take in study.takes.attempts(trainee) if target_of(take) == target.stored_as
        ]
        self._recent = [study.takes.signature(take.id) for take in earlier[-ENROLMENT_K:]]
        self._unjudged: list[Attempt] = []
        self._unsaved: list[Attempt] = []
        run(partial(_prepare, self.lesson), lambda _: None)

    @property
    def is_judging(self) -> bool:
        return bool(self._unjudged)

    @property
    def suggested_stage(self) -> ForgeryKind | None:
        """The next stage, once this one has had its attempts and that one has had none."""
        tried = [mark.stage for mark in self.marks]
        following = dict(pairwise(STAGES)).get(self.stage)
        is_due = tried.count(self.stage) >= _ATTEMPTS_A_STAGE and following not in tried
        return following if is_due else None

    def submit(self, capture: Capture) -> None:
        faults = [each for each in check_capture(capture) if each.severity is Severity.FAULT]
        self.problem, self.refused = faults[0].message if faults else "", bool(faults)
        if not faults:
            attempt = Attempt(self.trainee, capture, self.stage, {}, *self.target.stored_as)
            self._unjudged.append(attempt)
            self._recent = [*self._recent, capture.signature][-ENROLMENT_K:]
            job = partial(_judge, self.lesson, self._recent)
            self._run(job, partial(self._judged, attempt, capture.signature))
        self._changed()

    def finish(self) -> bool:
        """Store what is still waiting, with or without its scores. False if that failed."""
        self._unsaved += self._unjudged
        self._unjudged = []
        self._save()
        return not self._unsaved

    def _judged(self, attempt: Attempt, signature: Signature, answer: Judgement | str) -> None:
        if attempt not in self._unjudged:
            return
        self._unjudged.remove(attempt)
        if isinstance(answer, str):
            self.problem, self.refused = answer, True
            self._recent = [each for each in self._recent if each is not signature]
        else:
            self.attempt, self.feedback = signature, answer.feedback
            self.marks.append(
                Mark(attempt.kind, answer.feedback.closeness, answer.relative_entropy)
            )
            self._unsaved.append(replace(attempt, scores=_scores(answer)))
            self._save()
        self._changed()

    def _save(self) -> None:
        while self._unsaved:
            try:
                self._study.takes.save_attempt(self._unsaved[0])
            except StorageError as error:
                self.problem = f"Not saved yet, and tried again after the next attempt. {error}"
                return
            except SigcapError as error:
                self.problem = f"This attempt is not kept. {error}"
            del self._unsaved[0]


def _scores(judgement: Judgement) -> dict[str, float | None]:
    names = "closeness", "accepted", "shape", "rhythm", "pressure"
    scores = {name: getattr(judgement.feedback, name) for name in names}
    return scores | {"relative_entropy": judgement.relative_entropy}


@lru_cache(maxsize=1)
def _coach(lesson: Lesson) -> Coach:
    return Coach(lesson.references, lesson.shown)


def _prepare(lesson: Lesson) -> None:
    """Runs while the trainee studies the target, so that no attempt waits for a kernel."""
    _judge(lesson, lesson.references[:ENROLMENT_K])


def _judge(lesson: Lesson, recent: Sequence[Signature]) -> Judgement | str:
    """Judge the last of the `recent` attempts, or say why that cannot be done."""
    coach = _coach(lesson)
    try:
        return Judgement(coach.assess(recent[-1]), coach.relative_entropy(recent))
    except SigcapError as error:
        return str(error)
