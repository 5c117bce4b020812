"""The interface that every verifier implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import Generic, Self, TypeVar

import numpy as np

from sigcap.arguments import checks_arguments
from sigcap.arrays import Floats, Ints
from sigcap.signature import Signature

Features = TypeVar("Features")

_MAX_DTW_POINTS = 2000
_PROBES_PER_BATCH = 64  # Bounds the features that are in memory at once.


class Template(ABC, Generic[Features]):
    """The features that one verifier keeps of a writer's references. Made by `enroll`.

    Feature extraction (`describe`) is separate from matching (`compare`), so that an evaluation
    extracts each signature's features once, however many templates it is compared with.
    """

    def __init__(self, references: Sequence[Features]) -> None:
        self.references = list(references)

    @staticmethod
    @abstractmethod
    def describe(signature: Signature) -> Features:
        """Extract this verifier's features."""

    @abstractmethod
    def compare(self, probes: Sequence[Features]) -> Floats:
        """Score one or more probes whose features are already extracted."""

    @checks_arguments
    def score(self, probe: Signature) -> float:
        """Score one signature against the references.

        Parameters
        ----------
        probe : Signature

        Returns
        -------
        float
            At least 0, and lower when closer. The scale depends on the verifier.

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> references = SyntheticSigner(14).sign(5)
        >>> sigcap.enroll(references, "local").score(references[0])
        0.0
        """
        return float(self.compare([self.describe(probe)])[0])

    @checks_arguments
    def scores(self, probes: Iterable[Signature]) -> Floats:
        """Score several signatures against the references.

        Parameters
        ----------
        probes : iterable of n Signature

        Returns
        -------
        ndarray, shape (n,)
            The `score` of each.

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> genuine = SyntheticSigner(14).sign(7)
        >>> sigcap.enroll(genuine[:5]).scores(genuine[5:]).round(1)
        array([0.6, 0.5])
        """
        features = map(self.describe, probes)
        batches = iter(lambda: list(islice(features, _PROBES_PER_BATCH)), [])
        return np.concatenate([[], *map(self.compare, batches)])

    @cached_property
    def own_scores(self) -> Floats:
        """Leave-one-out scores: each reference as a probe against the others.

        Returns
        -------
        ndarray, shape (references,)
            Empty if there is only one reference.

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> mixed = SyntheticSigner(14).sign(4) + SyntheticSigner(24).sign(1)
        >>> int(sigcap.enroll(mixed).own_scores.argmax())
        4
        """
        if len(self.references) < 2:
            return np.empty(0)
        pairs = zip(self.without_each, self.references, strict=True)
        return np.concatenate([others.compare([own]) for others, own in pairs])

    @cached_property
    def without_each(self) -> list[Self]:
        """For each of two or more references, the template of the others."""
        every = self.references
        return [type(self)(every[:index] + every[index + 1 :]) for index in range(len(every))]


def thinned(count: int) -> Ints | slice:
    """Which of `count` points DTW gets: at most 2,000, evenly spread, to bound time and memory."""
    if count <= _MAX_DTW_POINTS:
        return slice(None)
    return np.linspace(0, count - 1, _MAX_DTW_POINTS).astype(np.int64)
