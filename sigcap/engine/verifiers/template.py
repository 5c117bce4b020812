"""What every verifier's enrolment has in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Generic, TypeVar

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.signature import Signature

Features = TypeVar("Features")

_MAX_POINTS = 2000


class Template(ABC, Generic[Features]):
    """One writer's reference signatures, as one verifier sees them. Lower scores are closer.

    Describing a signature is kept apart from comparing it, so that an evaluation describes
    each signature once however many enrolments it meets.
    """

    def __init__(self, references: Sequence[Features]) -> None:
        self.references = list(references)

    @staticmethod
    @abstractmethod
    def describe(signature: Signature) -> Features: ...

    @abstractmethod
    def compare(self, probe: Features) -> float: ...

    def score(self, probe: Signature) -> float:
        return self.compare(self.describe(probe))

    def scores(self, probes: Iterable[Signature]) -> Floats:
        return np.array([self.score(probe) for probe in probes])

    @cached_property
    def own_scores(self) -> Floats:
        """Each reference's score against the others; empty where there is only one."""
        if len(self.references) < 2:
            return np.empty(0)
        return np.array([self._score_left_out(index) for index in range(len(self.references))])

    def _score_left_out(self, index: int) -> float:
        others = self.references[:index] + self.references[index + 1 :]
        return type(self)(others).compare(self.references[index])


def thinned(count: int) -> Ints | slice:
    """Which of `count` points to warp: at most 2,000, evenly spread, to bound time and memory."""
    if count <= _MAX_POINTS:
        return slice(None)
    return np.linspace(0, count - 1, _MAX_POINTS).astype(np.int64)
