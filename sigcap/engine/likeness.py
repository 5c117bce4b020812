"""How close any set of signatures, such as a generator's output, comes to a writer's own."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.measures import WriterSets
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.signature import Signature


@dataclass(frozen=True, slots=True)
class Likeness:
    """Lower is closer. RE is from `k` signatures a side; the verifier sees every usable one."""

    k: int
    relative_entropy: float
    own_relative_entropy: float | None  # Between two sets of k genuine ones: the best possible.
    tuned_score: float
    accepted: float  # The share that the tuned verifier takes for genuine.
    scored: int
    left_out: int


def likeness(genuine: Iterable[Signature], candidates: Iterable[Signature]) -> Likeness:
    """Score `candidates` against a writer's `genuine` signatures."""
    candidates = list(candidates)
    subject = WriterSets(list(genuine), candidates)
    own, theirs = subject.genuine, subject.forgeries
    k = min(FULL_K, len(own), len(theirs))
    if not k:
        raise SigcapError(
            f"Scoring needs usable signatures on both sides, and has {len(own)} genuine "
            f"and {len(theirs)} to score."
        )
    baseline = None
    if len(own) >= 2 * k:
        both = own.chosen(2 * k)
        baseline = own.among(both[::2]).fitted(k).relative_entropy(own.among(both[1::2]).fitted(k))
    template = enroll(own.chosen(ENROLMENT_K))
    scores = template.scores(theirs.chosen(len(theirs))).tolist()
    return Likeness(
        k,
        subject.relative_entropy(k),
        baseline,
        tuned_score=fmean(scores),
        accepted=fmean(score <= template.threshold for score in scores),
        scored=len(theirs),
        left_out=len(candidates) - len(theirs),
    )
