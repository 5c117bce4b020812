"""The 2016 paper's global verifier: the mean Hamming distance over 40 holistic features.

The paper does not list its features, so these are standard ones of our choosing. Each is a
logarithm, a share or a correlation, so a difference means about as much in one as in another.
A feature differs when it is further from a reference's than three standard deviations of the
references, and further than 0.02.
`kernels.holistic` lists and computes them.
"""

from collections.abc import Sequence

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine import kernels
from sigcap.engine.usable import centred_points, kept_points, radius_of
from sigcap.engine.verifiers.template import Template
from sigcap.signature import Signature

_TOLERATED_DEVIATIONS = 3.0
_MIN_TOLERANCE = 0.02


class GlobalTemplate(Template[Floats]):
    """Scores run from 0 to 40: how many features differ by more than the writer's tolerance."""

    def __init__(self, references: Sequence[Floats]) -> None:
        super().__init__(references)
        self._features = np.array(references)
        tolerance = _TOLERATED_DEVIATIONS * self._features.std(axis=0)
        self._tolerance = np.maximum(tolerance, _MIN_TOLERANCE)

    @staticmethod
    def describe(signature: Signature) -> Floats:
        points = centred_points(signature)
        radius = radius_of(points) or 1.0
        x, y = points / radius
        return kernels.holistic.features(x, y, signature.contact[kept_points(signature)], radius)

    def compare(self, probes: Sequence[Floats]) -> Floats:
        differs = np.abs(np.array(probes)[:, None] - self._features) > self._tolerance
        scores: Floats = differs.sum(axis=(1, 2)) / len(self._features)
        return scores
