"""Forger training.

`Training` is the choice of a trainee and a target, and `Practice` is one trainee's attempts at one
target. `Trainee` reads someone's learning curves from the study. `training_words` has the text.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from sigcap.study.errors import StorageError
from sigcap.study.records import Attempt, TakeRecord, new_id
from sigcap.study.signers import Participation
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner

STAGES = ForgeryKind.STILL, ForgeryKind.REPLAY, ForgeryKind.TRACED
GOOD_CLOSENESS = 50  # Nearly nine in ten of SVC2004's skilled forgeries stay below it.

_ATTEMPTS_PER_STAGE = 3
_LEVELS = "Easy", "Medium", "Hard"
_LEVEL_BOUNDARIES = 1.8, 3.2  # Of `TrainingTarget.difficulty`.
# Stored attempts name a synthetic target by its seed, so a letter must keep its seed.
_SYNTHETIC_SEEDS = dict(zip("ABCDEFGHIJ", (26, 28, 4, 18, 34, 2, 14, 32, 17, 24), strict=True))


@dataclass(frozen=True, slots=True)
class TrainingTarget:
    """A signer of the study, named by their code, or the synthetic signer with `seed`."""

    name: str
    duration: float  # The mean, in seconds.
    difficulty: float  # The duration, scaled up for a high RE and down for a low one.
    seed: int | None = None

    @property
    def level(self) -> str:
        return _LEVELS[bisect(_LEVEL_BOUNDARIES, self.difficulty)]

    @property
    def stored_as(self) -> tuple[str | None, str | None]:
        """The `target` and the `synthetic_target` of an attempt at it."""
        return (self.name, None) if self.seed is None else (None, str(self.seed))


@dataclass(frozen=True, slots=True)
class Lesson:
    """A target's signatures. It is compared by `id` alone, so that jobs can cache by it."""

    shown: Signature = field(compare=False)
    references: list[Signature] = field(compare=False)
    id: str = field(default_factory=new_id)


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """One point of a learning curve."""

    stage: ForgeryKind
    closeness: float
    relative_entropy: float | None  # Over this attempt and the four before it.


class Training:
    """Who is training, and what they can train on. `trainee` is None for someone new."""

    def __init__(self, study: Study | None = None) -> None:
        """Without a study, attempts go to the user's own training file."""
        self.uses_own_file = study is None
        self.study = study or Study.for_training()
        self.trainee: Trainee | None = None
        self.codes = [
            signer.code
            for signer in self.study.signers.all()
            if signer.participation is not Participation.IMPORTED
        ]
        if self.uses_own_file and self.codes:
            self.choose(self.codes[-1])

    def choose(self, code: str | None) -> None:
        """Choose the trainee, and read their attempts afresh."""
        self.trainee = Trainee(self.study, code) if code else None

    def enrol_if_new(self) -> str:
        """Give a new trainee a code, and return the trainee's code."""
        if self.trainee is None:
            self.codes.append(self.study.signers.enrol(None, forge_only=True).code)
            self.trainee = Trainee(self.study, self.codes[-1])
        return self.trainee.code

    def close(self) -> None:
        if self.uses_own_file:
            self.study.close()

    def offers(self, target: TrainingTarget) -> bool:
        """Nobody is offered their own signature."""
        return self.trainee is None or target.name != self.trainee.code

    def marks(self, target: TrainingTarget | None) -> list[CurvePoint]:
        return self.trainee.marks(target) if self.trainee and target else []

    def best_closeness(self, target: TrainingTarget) -> int | None:
        return max((int(mark.closeness) for mark in self.marks(target)), default=None)

    @property
    def trainee_is_good(self) -> bool:
        return self.trainee is not None and self.trainee.is_good

    @property
    def study_lacks_forgeries(self) -> bool:
        if self.uses_own_file or self.study.is_closed:
            return False
        return bool(self.study.overview.gaps())


class Practice:
    """Has attempts scored, and stores them. `changed` is called on each attempt and score."""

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
        self.feedback: Feedback | None = None  # About `attempt`, the latest that was scored.
        self.problem = ""
        self.refused = False  # The latest take did not count, and `problem` says why.
        earlier = [
            take
            for take in study.takes.attempts(trainee)
            if _stored_target(take) == target.stored_as
        ]
        self._recent = [study.takes.signature(take.id) for take in earlier[-ENROLMENT_K:]]
        self._unjudged: list[Attempt] = []
        self._unsaved: list[Attempt] = []
        self._warned_of_loss = False
        run(partial(_prepare, self.lesson), lambda _: None)

    @property
    def is_judging(self) -> bool:
        return bool(self._unjudged)

    @property
    def suggested_stage(self) -> ForgeryKind | None:
        """The next stage, after three attempts at this one, unless it has been tried."""
        tried = [mark.stage for mark in self.marks]
        following = dict(pairwise(STAGES)).get(self.stage)
        is_due = tried.count(self.stage) >= _ATTEMPTS_PER_STAGE and following not in tried
        return following if is_due else None

    @property
    def may_replay(self) -> bool:
        return self.stage is not ForgeryKind.STILL

    @property
    def signature_to_trace(self) -> Signature | None:
        return self.lesson.shown if self.stage is ForgeryKind.TRACED else None

    def set_stage(self, stage: ForgeryKind) -> None:
        self.stage = stage

    def submit(self, capture: Capture) -> None:
        """Have what was just written scored, unless it has a fault."""
        faults = [found for found in check_capture(capture) if found.severity is Severity.FAULT]
        self.refused = bool(faults)
        self.problem = faults[0].message if faults else ""
        if not faults:
            signature = capture.signature
            attempt = Attempt(self.trainee, capture, self.stage, {}, *self.target.stored_as)
            self._unjudged.append(attempt)
            self._recent = [*self._recent, signature][-ENROLMENT_K:]
            self._run(
                partial(_judge, self.lesson, self._recent),
                partial(self._judged, attempt, signature),
                partial(self._failed, attempt, signature),
            )
        self._changed()

    def finish(self) -> bool:
        """Store what is still waiting, with or without its scores. False if that failed."""
        self._unsaved += self._unjudged
        self._unjudged = []
        self._save()
        return not self._unsaved

    def leave(self) -> bool:
        """Finish, and say whether the trainee may go. Unsaved attempts hold them back once."""
        if self.finish() or self._warned_of_loss:
            return True
        self._warned_of_loss = True
        return False

    def _judged(self, attempt: Attempt, signature: Signature, judgement: "_Judgement") -> None:
        if attempt not in self._unjudged:  # `finish` has taken it.
            return
        self._unjudged.remove(attempt)
        self.attempt, self.feedback = signature, judgement.feedback
        self.marks.append(
            CurvePoint(attempt.kind, self.feedback.closeness, judgement.relative_entropy)
        )
        self._unsaved.append(replace(attempt, scores=_scores(judgement)))
        self._save()
        self._changed()

    def _failed(self, attempt: Attempt, signature: Signature, error: BaseException) -> None:
        if not isinstance(error, _UnscorableError):
            raise error  # The attempt stays, and `finish` stores it without scores.
        if attempt in self._unjudged:
            self._unjudged.remove(attempt)
            self.problem, self.refused = str(error), True
            self._recent = [other for other in self._recent if other is not signature]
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


class Trainee:
    """Someone's learning curves, read from their stored attempts."""

    def __init__(self, study: Study, code: str) -> None:
        self._study, self.code = study, code
        self._marks: defaultdict[object, list[CurvePoint]] = defaultdict(list)
        for take in study.takes.attempts(code):
            scores = take.circumstances.scores
            if take.kind and (closeness := scores.get("closeness")) is not None:
                mark = CurvePoint(take.kind, closeness, scores["relative_entropy"])
                self._marks[_stored_target(take)].append(mark)

    def marks(self, target: TrainingTarget) -> list[CurvePoint]:
        return list(self._marks.get(target.stored_as, ()))

    @property
    def is_good(self) -> bool:
        """Whether five attempts in a row at one target ever had a median of GOOD_CLOSENESS."""
        return any(
            median(mark.closeness for mark in marks[end - ENROLMENT_K : end]) >= GOOD_CLOSENESS
            for marks in self._marks.values()
            for end in range(ENROLMENT_K, len(marks) + 1)
        )

    def take_on_owed(self) -> list[str]:
        """Assign them sets of forgeries that the study lacks, and return the targets' codes."""
        if not self.is_good:
            raise SigcapError(
                f"{self.code} needs a median closeness of {GOOD_CLOSENESS} over {ENROLMENT_K} "
                "attempts at one target first."
            )
        schedule = self._study.schedule
        # Sets that were assigned earlier and are still undone come first.
        sets = schedule.sets(self.code)
        assigned = [progress.target for progress in sets if progress.target and progress.is_open]
        targets = assigned or schedule.assign_owed_sets(self.code)
        if not targets:
            raise SigcapError(f"The study lacks no forgeries that {self.code} could give.")
        return targets


def training_targets(study: Study) -> list[TrainingTarget]:
    """The signers whose consent covers training, and the synthetic ones, easiest first."""
    profiles = stored_profiles(study)
    targets = [
        TrainingTarget(code, duration, duration * _re_ratio(profiles.get(code)))
        for code, duration in study.overview.training_targets().items()
    ]
    for letter, seed in _SYNTHETIC_SEEDS.items():
        duration = SyntheticSigner(seed).gesture(0).duration
        targets.append(TrainingTarget(f"Synthetic {letter}", duration, duration, seed))
    return sorted(targets, key=lambda target: target.difficulty)


def lesson_on(target: TrainingTarget, study: Study) -> Lesson:
    """The signature to show a trainee, and the references to score them against."""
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


def _re_ratio(profile: Profile | None) -> float:
    """RE over the middle of the norms' medium category; 1 until the signer has been forged."""
    if profile is None or profile.relative_entropy is None or profile.unearned:
        return 1.0
    typical = math.sqrt(profile.re_boundaries.low * profile.re_boundaries.high)
    return profile.relative_entropy / typical


def _stored_target(attempt: TakeRecord) -> tuple[str | None, str | None]:
    """Equal to the `stored_as` of the attempt's target."""
    return attempt.target, attempt.circumstances.synthetic_target


# Scoring attempts


@dataclass(frozen=True, slots=True)
class _Judgement:
    feedback: Feedback
    relative_entropy: float | None


class _UnscorableError(SigcapError):
    """The coach cannot score this attempt. A crash of the job is a different error."""


def _scores(judgement: _Judgement) -> dict[str, float | None]:
    names = "closeness", "accepted", "shape", "rhythm", "pressure"
    scores = {name: getattr(judgement.feedback, name) for name in names}
    return scores | {"relative_entropy": judgement.relative_entropy}


@lru_cache(maxsize=1)
def _coach(lesson: Lesson) -> Coach:
    return Coach(lesson.references, lesson.shown)


def _prepare(lesson: Lesson) -> None:
    """Fit the coach and load its kernels while the trainee is still looking at the target."""
    with suppress(_UnscorableError):
        _judge(lesson, lesson.references[:ENROLMENT_K])


def _judge(lesson: Lesson, recent: Sequence[Signature]) -> _Judgement:
    """Score the last of the `recent` attempts, and measure the RE of them all."""
    coach = _coach(lesson)
    try:
        return _Judgement(coach.assess(recent[-1]), coach.relative_entropy(recent))
    except SigcapError as error:
        raise _UnscorableError(str(error)) from error
