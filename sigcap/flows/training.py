"""Forger training.

`Training` is the choice of a trainee and a target, and `Practice` is one trainee's attempts at one
target. `Trainee` reads someone's learning curves from the study. `training_words` has the text.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import pairwise
from statistics import median

from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K, FULL_K, ForgeryKind
from sigcap.engine.checks import check_capture, check_forgery
from sigcap.engine.coach import GOOD_CLOSENESS, Coach, Feedback
from sigcap.engine.coach.closeness import real_forgeries
from sigcap.engine.measures import UsableSignatures
from sigcap.engine.profile import Profile
from sigcap.errors import SigcapError
from sigcap.findings import Finding, Severity
from sigcap.flows.jobs import Runner
from sigcap.flows.pauses import judge_pause
from sigcap.flows.pieces import Joiner, is_among
from sigcap.flows.profiles import stored_profiles
from sigcap.flows.signer_language import SignerLanguage
from sigcap.languages import Language
from sigcap.phrases import joined, phrase
from sigcap.signature import Signature
from sigcap.study.errors import StorageError
from sigcap.study.records import Attempt, Status, TakeRecord, new_id
from sigcap.study.signers import Participation, Signer
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner

STAGES = ForgeryKind.STILL, ForgeryKind.REPLAY, ForgeryKind.TRACED

_ATTEMPTS_PER_STAGE = 3
_DOUBLED_PROBLEM = phrase(
    "That seems to hold more than one attempt, so it has no score: write it once, then wait."
)
_LEVELS = phrase("Easy"), phrase("Medium"), phrase("Hard")
_LEVEL_BOUNDARIES = 1.8, 3.2  # Of `TrainingTarget.difficulty`.
# Stored attempts name a synthetic target by its seed, so a letter must keep its seed.
_SYNTHETIC_SEEDS = dict(zip("ABCDEFGHIJ", (26, 28, 4, 18, 34, 2, 14, 32, 17, 24), strict=True))


@dataclass(frozen=True, slots=True)
class TrainingTarget:
    """The study's signer with `code`, or the synthetic signer with `seed`."""

    name: str  # What the trainee sees. It says nothing of who the signer is.
    duration: float  # The mean, in seconds.
    difficulty: float  # The duration, scaled up for a high RE and down for a low one.
    seed: int | None = None
    code: str | None = None

    @property
    def level(self) -> str:
        return _LEVELS[bisect(_LEVEL_BOUNDARIES, self.difficulty)]

    @property
    def stored_as(self) -> tuple[str | None, str | None]:
        """The `target` and the `synthetic_target` of an attempt at it."""
        return (self.code, None) if self.seed is None else (None, str(self.seed))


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
    """Who is training, and what they can train on. `trainee` is None until someone is chosen.

    In a study a trainee consents like anyone else. The user's own training file asks for no
    consent: it belongs to no collection, and offers only synthetic targets.
    """

    def __init__(self, study: Study | None = None, language: Language | None = None) -> None:
        """Without a study, attempts go to the user's own training file, and its latest trainee."""
        self.uses_own_file = study is None
        self.study = study or Study.for_training()
        self.trainee: Trainee | None = None
        self.chosen_language = language
        self.code_is_known = False  # The trainee typed it or was just given it, so it may be shown.
        if self.uses_own_file and (everyone := self.study.signers.all()):
            self.trainee = Trainee(self.study, everyone[-1].code)

    @property
    def language(self) -> Language:
        """The one that was chosen, or else the trainee's last one."""
        person = self.study.signers.get(self.trainee.code) if self.trainee else None
        return SignerLanguage(self.study, person, self.chosen_language).language

    def choose_language(self, language: Language) -> None:
        self.chosen_language = language

    def find(self, typed: str) -> Signer | None:
        """The person whose code was typed. Nothing typed stands for someone new, who is None."""
        if not typed.strip():
            if self.study.is_closed:
                raise SigcapError(phrase("This collection is closed, and takes no new trainee."))
            return None
        person = self.study.signers.get(typed)
        if person.participation is Participation.IMPORTED:
            raise SigcapError(f"{person.code} is a writer of an imported data set, not a trainee.")
        return person

    def needs_consent(self, person: Signer | None) -> bool:
        if self.uses_own_file:
            return False
        return person is None or bool(self.study.signers.still_to_ask(person))

    def choose(self, person: Signer | None) -> None:
        """Make `person` the trainee. Someone new to a study is enrolled by its consent form."""
        if self.needs_consent(person):
            raise SigcapError("A trainee consents before training in a study.")
        person = person or self.study.signers.enrol(None, forge_only=True)
        self.trainee, self.code_is_known = Trainee(self.study, person.code), True

    def read_attempts(self) -> None:
        """Read the trainee's learning curves afresh."""
        if self.trainee:
            self.trainee = Trainee(self.study, self.trainee.code)

    def targets(self) -> list[TrainingTarget]:
        """What the trainee may imitate. Nobody sees a real signature before they are chosen."""
        if self.uses_own_file or self.trainee is None:
            return _synthetic_targets()
        return training_targets(self.study, but=self.trainee.code)

    def practise(
        self, target: TrainingTarget, run: Runner, changed: Callable[[], None]
    ) -> "Practice":
        if self.trainee is None:
            self.choose(None)
        assert self.trainee is not None
        is_private = self.uses_own_file
        return Practice(self.study, self.trainee.code, target, run, changed, private=is_private)

    def close(self) -> None:
        if self.uses_own_file:
            self.study.close()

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
        return any(person.forgers_owed for person in self.study.overview.all_progress())


class Practice:
    """Has attempts scored, and stores them. `changed` is called on each attempt and score."""

    def __init__(
        self,
        study: Study,
        trainee: str,
        target: TrainingTarget,
        run: Runner,
        changed: Callable[[], None],
        *,
        private: bool = False,
    ) -> None:
        """`private` says that `study` is the user's own training file."""
        if trainee == target.code:
            raise SigcapError(f"{trainee} cannot train on their own signature.")
        if target.code or not private:
            study.signers.consenting(trainee)
        self._study, self._run, self._changed = study, run, changed
        self.trainee, self.target = trainee, target
        self.lesson = lesson_on(target, study)
        history = Trainee(study, trainee)
        self.marks, self.outdated_attempts = history.marks(target), history.outdated(target)
        self.stage = self.marks[-1].stage if self.marks else STAGES[0]
        self.attempt: Signature | None = None
        self.feedback: Feedback | None = None  # About `attempt`, the latest that was scored.
        self.problem = ""
        self.refused = False  # The latest take did not count, and `problem` says why.
        self.joined: Capture | None = None  # The latest take, if it was joined from pieces.
        earlier = [
            take
            for take in _kept_attempts(study, trainee)
            if _stored_target(take) == target.stored_as
        ]
        self._scored = [study.takes.signature(take.id) for take in earlier[-ENROLMENT_K:]]
        self._joiner = Joiner(run, lambda _: self.lesson.references, self._settled, imitating=True)
        self._latest: _Submission | None = None  # The latest that was scored.
        self._fragment: _Submission | None = None
        self._unjudged: list[_Submission] = []
        self._unsaved: list[_Submission] = []
        self._warned_of_loss = False
        run(partial(_prepare, self.lesson), lambda _: None)

    @property
    def is_judging(self) -> bool:
        return bool(self._unjudged or self._joiner.waiting)

    @property
    def has_fragment(self) -> bool:
        """Whether the latest take is only part of the signature, and so has not been scored."""
        return self._fragment is not None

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

    def judge_pause(self, so_far: Signature, then: Callable[[float], None]) -> None:
        """The pad's PauseJudge."""
        default_s = self._study.protocol.end_of_take_s
        judge_pause(self._run, so_far, self.lesson.references, True, default_s, then)

    def submit(self, capture: Capture) -> None:
        """Have what was just written scored, together with the last take if it continues that."""
        self._set_fragment_aside()
        self._joiner.add(capture)
        self._changed()

    def score_fragment(self) -> None:
        """Score a take that seems to be only a part, since the trainee says that it is whole."""
        if entry := self._fragment:
            self._fragment, self.problem, self.refused = None, "", False
            entry.sent, entry.said_whole = False, True
            self._score(entry)
            self._changed()

    def start_over(self) -> None:
        """Let what is written next be a new attempt, whatever came before it."""
        if not self.is_judging:
            self._joiner.clear()
        if self._fragment:
            self.problem, self.refused = "", False
            self._set_fragment_aside()
            self._changed()

    def finish(self) -> bool:
        """Store what is still waiting, with or without its scores. False if that failed."""
        waiting = [capture for capture in self._joiner.waiting if not _fault_of(capture)]
        self._joiner.clear()
        self._unsaved += [*self._unjudged, *map(self._entry, waiting)]
        self._unjudged = []
        self._set_fragment_aside()
        self._save()
        return not self._unsaved

    def leave(self) -> bool:
        """Finish, and say whether the trainee may go. Unsaved attempts hold them back once."""
        if self.finish() or self._warned_of_loss:
            return True
        self._warned_of_loss = True
        return False

    def _entry(self, capture: Capture) -> "_Submission":
        attempt = Attempt(self.trainee, capture, self.stage, {}, *self.target.stored_as)
        return _Submission(capture, attempt)

    def _settled(self, capture: Capture, pieces: Sequence[Capture]) -> None:
        self.joined = capture if pieces else None
        self._take_back(pieces)
        fault = _fault_of(capture)
        self.refused, self.problem = bool(fault), fault.message if fault else ""
        self._set_fragment_aside()
        if not fault:
            self._score(self._entry(capture))
        self._changed()

    def _take_back(self, pieces: Sequence[Capture]) -> None:
        """A piece of a joined attempt is no attempt of its own, even if it has been scored."""
        self._unjudged = [each for each in self._unjudged if not is_among(each.capture, pieces)]
        if (entry := self._latest) and is_among(entry.capture, pieces):
            del self.marks[-1], self._scored[-1]
            self._latest = self.attempt = self.feedback = None
            self._set_aside(entry, "joined into the next attempt")

    def _score(self, entry: "_Submission") -> None:
        self._unjudged.append(entry)
        self._score_next()

    def _score_next(self) -> None:
        """One at a time, since an attempt's RE depends on which of those before it count."""
        if self._unjudged and not (entry := self._unjudged[0]).sent:
            entry.sent = True
            recent = [*self._scored, entry.capture.signature][-ENROLMENT_K:]
            judge = _judge if entry.said_whole else _judge_if_whole
            job = partial(judge, self.lesson, recent, entry.attempt.kind)
            self._run(job, partial(self._judged, entry), partial(self._failed, entry))

    def _judged(self, entry: "_Submission", judgement: "_Judgement | Finding") -> None:
        if entry not in self._unjudged:  # It was joined, or `finish` has taken it.
            return
        self._unjudged.remove(entry)
        self._set_fragment_aside()
        if isinstance(judgement, Finding) and judgement.code == "doubled":
            self.problem, self.refused = _DOUBLED_PROBLEM, True
            self._set_aside(entry, "more than one attempt")
        elif isinstance(judgement, Finding):
            self._fragment, self.refused = entry, True
        else:
            self._latest, self.attempt = entry, entry.capture.signature
            self.feedback = judgement.feedback
            self.refused = self.refused and bool(self.problem)  # A later take may have a fault.
            self._scored = [*self._scored[-ENROLMENT_K:], self.attempt]
            closeness, kind = self.feedback.closeness, entry.attempt.kind
            self.marks.append(CurvePoint(kind, closeness, judgement.relative_entropy))
            entry.attempt = replace(entry.attempt, scores=_scores(judgement))
            self._unsaved.append(entry)
            self._save()
        self._score_next()
        self._changed()

    def _failed(self, entry: "_Submission", error: BaseException) -> None:
        is_crash = not isinstance(error, _UnscorableError)
        if entry in self._unjudged:
            self._unjudged.remove(entry)
            if is_crash:  # The attempt is kept, without scores.
                self._unsaved.append(entry)
                self._save()
            else:
                self.problem, self.refused = str(error), True
            self._score_next()
            self._changed()
        if is_crash:
            raise error

    def _set_fragment_aside(self) -> None:
        if entry := self._fragment:
            self._fragment = None
            self._set_aside(entry, "only part of the signature")

    def _set_aside(self, entry: "_Submission", reason: str) -> None:
        """Keep what was written in the study, but off the learning curve."""
        entry.set_aside_as = reason
        if entry not in self._unsaved:
            self._unsaved.append(entry)
        self._save()

    def _save(self) -> None:
        while self._unsaved:
            entry = self._unsaved[0]
            try:
                with self._study.transaction():
                    self._study.takes.save_attempt(entry.attempt)
                    if entry.set_aside_as:
                        self._study.takes.redo(entry.attempt.id, entry.set_aside_as)
            except StorageError as error:
                self.problem = joined(
                    phrase("Not saved yet, and tried again after the next attempt."), str(error)
                )
                return
            except SigcapError as error:
                name = self.target.name
                why = str(error).replace(self.target.code or name, name)
                self.problem = joined(phrase("This attempt is not kept."), why)
            del self._unsaved[0]


@dataclass(eq=False, slots=True)
class _Submission:
    """An attempt on its way to its scores and into the study."""

    capture: Capture
    attempt: Attempt
    sent: bool = False  # To be scored.
    said_whole: bool = False  # By the trainee.
    set_aside_as: str = ""


class Trainee:
    """Someone's learning curves, read from their stored attempts.

    Closeness is worked out afresh from each stored tuned score. Earlier versions stored only a
    closeness, on a scale that cannot be converted, so those attempts are outdated and left out.
    """

    def __init__(self, study: Study, code: str) -> None:
        self._study, self.code = study, code
        self._marks: defaultdict[object, list[CurvePoint]] = defaultdict(list)
        self._outdated: Counter[object] = Counter()
        for take in _kept_attempts(study, code):
            scores = take.circumstances.scores
            if take.kind and (score := scores.get("tuned_score")) is not None:
                closeness = real_forgeries().closeness(score)
                mark = CurvePoint(take.kind, closeness, scores["relative_entropy"])
                self._marks[_stored_target(take)].append(mark)
            elif "closeness" in scores:
                self._outdated[_stored_target(take)] += 1

    def outdated(self, target: TrainingTarget) -> int:
        return self._outdated[target.stored_as]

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


def training_targets(study: Study, but: str | None = None) -> list[TrainingTarget]:
    """The signers whose consent covers training, and the synthetic ones, easiest first.

    `but` is the trainee's own code. Real signers are numbered by difficulty, since the order in
    which they enrolled would give their codes away.
    """
    profiles = stored_profiles(study)
    ranked = sorted(
        (duration * _re_ratio(profiles.get(code)), duration, code)
        for code, duration in study.overview.training_targets().items()
        if code != but
    )
    real = [
        TrainingTarget(phrase("Signature {number}", number=number), duration, difficulty, code=code)
        for number, (difficulty, duration, code) in enumerate(ranked, 1)
    ]
    return sorted([*real, *_synthetic_targets()], key=lambda target: target.difficulty)


def lesson_on(target: TrainingTarget, study: Study) -> Lesson:
    """The signature to show a trainee, and the references to score them against."""
    if target.seed is not None:
        takes = SyntheticSigner(target.seed).sign(FULL_K)
        return Lesson(takes[0], takes)
    assert target.code is not None
    consent = study.signers.get(target.code).consent
    if not (consent and consent.training):
        raise SigcapError(
            f"The signer of {target.name} has not consented to being a training target."
        )
    references = map(study.takes.signature, study.takes.references(target.code))
    usable = UsableSignatures.of_usable(list(references))
    if usable.k is None:
        raise SigcapError(
            f"A training target needs {ENROLMENT_K} usable signatures, "
            f"and {target.name} has {len(usable)}."
        )
    return Lesson(study.takes.signature(study.takes.typical(target.code)), usable.chosen(usable.k))


def _synthetic_targets() -> list[TrainingTarget]:
    targets = []
    for letter, seed in _SYNTHETIC_SEEDS.items():
        duration = SyntheticSigner(seed).gesture(0).duration
        targets.append(
            TrainingTarget(phrase("Synthetic {letter}", letter=letter), duration, duration, seed)
        )
    return sorted(targets, key=lambda target: target.difficulty)


def _kept_attempts(study: Study, trainee: str) -> list[TakeRecord]:
    return [take for take in study.takes.attempts(trainee) if take.status is Status.KEPT]


def _fault_of(capture: Capture) -> Finding | None:
    faults = (found for found in check_capture(capture) if found.severity is Severity.FAULT)
    return next(faults, None)


def _re_ratio(profile: Profile | None) -> float:
    """RE over the middle of the norms' medium category; 1 until the signer has been forged."""
    if profile is None or profile.relative_entropy is None or profile.unearned:
        return 1.0
    return profile.relative_entropy / profile.re_boundaries.centre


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
    names = "closeness", "tuned_score", "accepted", "shape", "rhythm", "pressure"
    scores = {name: getattr(judgement.feedback, name) for name in names}
    return scores | {"relative_entropy": judgement.relative_entropy}


@lru_cache(maxsize=1)
def _coach(lesson: Lesson) -> Coach:
    return Coach(lesson.references, lesson.shown)


def _prepare(lesson: Lesson) -> None:
    """Fit the coach and load its kernels while the trainee is still looking at the target."""
    with suppress(_UnscorableError):
        _judge_if_whole(lesson, lesson.references[:ENROLMENT_K], STAGES[0])


def _judge_if_whole(
    lesson: Lesson, recent: Sequence[Signature], stage: ForgeryKind
) -> _Judgement | Finding:
    """As `_judge`, but more or less than one signature gets the finding that says so."""
    findings = check_forgery(recent[-1], lesson.references)
    not_whole = next((found for found in findings if found.code in ("fragment", "doubled")), None)
    return not_whole or _judge(lesson, recent, stage)


def _judge(lesson: Lesson, recent: Sequence[Signature], stage: ForgeryKind) -> _Judgement:
    """Score the last of the `recent` attempts, and measure the RE of them all."""
    coach = _coach(lesson)
    try:
        return _Judgement(coach.assess(recent[-1], stage), coach.relative_entropy(recent))
    except SigcapError as error:
        raise _UnscorableError(str(error)) from error
