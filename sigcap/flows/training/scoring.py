"""The jobs that score attempts. Their process keeps the coach from one attempt to the next."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.checks import check_forgery
from sigcap.engine.coach import Coach, Feedback
from sigcap.errors import SigcapError
from sigcap.findings import DOUBLED, FRAGMENT, Finding
from sigcap.flows.training.targets import Lesson
from sigcap.signature import Signature


@dataclass(frozen=True, slots=True)
class Judgement:
    feedback: Feedback
    relative_entropy: float | None

    @property
    def scores(self) -> dict[str, float | None]:
        """What is stored with the attempt."""
        names = "closeness", "tuned_score", "accepted", "shape", "rhythm", "pressure"
        scores = {name: getattr(self.feedback, name) for name in names}
        return scores | {"relative_entropy": self.relative_entropy}


class UnscorableError(SigcapError):
    """The coach cannot score this attempt. A crash of the job is a different error."""


def prepare(lesson: Lesson) -> None:
    """Fit the coach and load its kernels while the trainee is still looking at the target."""
    with suppress(UnscorableError):
        judge_if_whole(lesson, lesson.references[:ENROLMENT_K], ForgeryKind.STILL)


def judge_if_whole(
    lesson: Lesson, recent: Sequence[Signature], stage: ForgeryKind
) -> Judgement | Finding:
    """As `judge_attempt`, but more or less than one signature gets the finding that says so."""
    findings = check_forgery(recent[-1], lesson.references)
    not_whole = next((found for found in findings if found.code in (FRAGMENT, DOUBLED)), None)
    return not_whole or judge_attempt(lesson, recent, stage)


def judge_attempt(lesson: Lesson, recent: Sequence[Signature], stage: ForgeryKind) -> Judgement:
    """Score the last of the `recent` attempts, and measure the RE of them all."""
    coach = _coach(lesson)
    try:
        return Judgement(coach.assess(recent[-1], stage), coach.relative_entropy(recent))
    except SigcapError as error:
        raise UnscorableError(str(error)) from error


@lru_cache(maxsize=1)
def _coach(lesson: Lesson) -> Coach:
    return Coach(lesson.references, lesson.shown)
