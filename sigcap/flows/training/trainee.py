"""A trainee's learning curves, and whether they are good enough to forge for the study."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine.coach import GOOD_CLOSENESS
from sigcap.engine.coach.closeness import real_forgeries
from sigcap.errors import SigcapError
from sigcap.flows.training.targets import TrainingTarget, stored_target
from sigcap.study.records import Status, TakeRecord
from sigcap.study.study import Study


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """One point of a learning curve."""

    stage: ForgeryKind
    closeness: float
    relative_entropy: float | None  # Over this attempt and the four before it.


class Trainee:
    """Someone's learning curves, read from their stored attempts.

    Closeness is worked out afresh from each stored tuned score. Earlier versions stored only a
    closeness, on a scale that cannot be converted, so those attempts are outdated and left out.
    """

    def __init__(self, study: Study, code: str) -> None:
        self._study, self.code = study, code
        self._curves: defaultdict[object, list[CurvePoint]] = defaultdict(list)
        self._outdated: Counter[object] = Counter()
        for take in kept_attempts(study, code):
            scores = take.circumstances.scores
            if take.kind and (score := scores.get("tuned_score")) is not None:
                closeness = real_forgeries().closeness(score)
                point = CurvePoint(take.kind, closeness, scores["relative_entropy"])
                self._curves[stored_target(take)].append(point)
            elif "closeness" in scores:
                self._outdated[stored_target(take)] += 1

    def outdated(self, target: TrainingTarget) -> int:
        return self._outdated[target.stored_as]

    def curve(self, target: TrainingTarget) -> list[CurvePoint]:
        return list(self._curves.get(target.stored_as, ()))

    @property
    def is_good(self) -> bool:
        """Whether five attempts in a row at one target ever had a median of GOOD_CLOSENESS."""
        return any(
            median(point.closeness for point in curve[end - ENROLMENT_K : end]) >= GOOD_CLOSENESS
            for curve in self._curves.values()
            for end in range(ENROLMENT_K, len(curve) + 1)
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


def kept_attempts(study: Study, trainee: str) -> list[TakeRecord]:
    attempts = study.takes.attempts(trainee)
    return [take for take in attempts if take.status is Status.KEPT and not take.is_lost]
