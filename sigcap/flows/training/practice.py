"""One trainee's attempts at one target, on their way to their scores and into the study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from sigcap.capture.samples import Capture
from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.checks import check_capture
from sigcap.engine.coach import Feedback
from sigcap.errors import SigcapError
from sigcap.findings import DOUBLED, Finding, faults
from sigcap.flows.jobs import Runner
from sigcap.flows.pauses import judge_pause
from sigcap.flows.pieces import Joiner
from sigcap.flows.training.scoring import (
    Judgement,
    UnscorableError,
    judge_attempt,
    judge_if_whole,
    prepare,
)
from sigcap.flows.training.targets import TrainingTarget, lesson_on, stored_target
from sigcap.flows.training.trainee import CurvePoint, Trainee, kept_attempts
from sigcap.phrases import joined, phrase
from sigcap.signature import Signature
from sigcap.study.errors import StorageError
from sigcap.study.records import Attempt
from sigcap.study.study import Study

STAGES = ForgeryKind.STILL, ForgeryKind.REPLAY, ForgeryKind.TRACED
_ATTEMPTS_PER_STAGE = 3
_DOUBLED_PROBLEM = phrase(
    "That seems to hold more than one attempt, so it has no score: write it once, then wait."
)


@dataclass(eq=False, slots=True)
class _Submission:
    """An attempt on its way to its scores and into the study."""

    capture: Capture
    attempt: Attempt
    sent: bool = False  # To be scored.
    said_whole: bool = False  # By the trainee.
    set_aside_as: str = ""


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
        self.curve, self.outdated_attempts = history.curve(target), history.outdated(target)
        self.stage = self.curve[-1].stage if self.curve else STAGES[0]
        self.attempt: Signature | None = None
        self.feedback: Feedback | None = None  # About `attempt`, the latest that was scored.
        self.problem = ""
        self.refused = False  # The latest take did not count, and `problem` says why.
        self.joined: Capture | None = None  # The latest take, if it was joined from pieces.
        earlier = [
            take
            for take in kept_attempts(study, trainee)
            if stored_target(take) == target.stored_as
        ]
        self._scored = [study.takes.signature(take.id) for take in earlier[-ENROLMENT_K:]]
        self._joiner = Joiner(run, lambda _: self.lesson.references, self._settled)
        self._latest: _Submission | None = None  # The latest that was scored.
        self._fragment: _Submission | None = None
        self._unjudged: list[_Submission] = []
        self._unsaved: list[_Submission] = []
        self._warned_of_loss = False
        run(partial(prepare, self.lesson), lambda _: None)

    @property
    def is_judging(self) -> bool:
        return bool(self._unjudged or self._joiner.waiting)

    @property
    def has_fragment(self) -> bool:
        """Whether the latest take is not the whole target, and so has not been scored."""
        return self._fragment is not None

    @property
    def suggested_stage(self) -> ForgeryKind | None:
        """The next stage, after three attempts at this one, unless it has been tried."""
        tried = [point.stage for point in self.curve]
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

    def _entry(self, capture: Capture) -> _Submission:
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
        self._unjudged = [each for each in self._unjudged if each.capture not in pieces]
        if (entry := self._latest) and entry.capture in pieces:
            del self.curve[-1], self._scored[-1]
            self._latest = self.attempt = self.feedback = None
            self._set_aside(entry, "joined into the next attempt")

    def _score(self, entry: _Submission) -> None:
        self._unjudged.append(entry)
        self._score_next()

    def _score_next(self) -> None:
        """One at a time, since an attempt's RE depends on which of those before it count."""
        if self._unjudged and not (entry := self._unjudged[0]).sent:
            entry.sent = True
            recent = [*self._scored, entry.capture.signature][-ENROLMENT_K:]
            judge = judge_attempt if entry.said_whole else judge_if_whole
            job = partial(judge, self.lesson, recent, entry.attempt.kind)
            self._run(job, partial(self._judged, entry), partial(self._failed, entry))

    def _judged(self, entry: _Submission, judgement: Judgement | Finding) -> None:
        if entry not in self._unjudged:  # It was joined, or `finish` has taken it.
            return
        self._unjudged.remove(entry)
        self._set_fragment_aside()
        if isinstance(judgement, Finding) and judgement.code == DOUBLED:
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
            self.curve.append(CurvePoint(kind, closeness, judgement.relative_entropy))
            entry.attempt = replace(entry.attempt, scores=judgement.scores)
            self._unsaved.append(entry)
            self._save()
        self._score_next()
        self._changed()

    def _failed(self, entry: _Submission, error: BaseException) -> None:
        is_crash = not isinstance(error, UnscorableError)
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
            self._set_aside(entry, "not the whole target")

    def _set_aside(self, entry: _Submission, reason: str) -> None:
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


def _fault_of(capture: Capture) -> Finding | None:
    return next(iter(faults(check_capture(capture))), None)
