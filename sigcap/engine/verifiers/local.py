"""The 2016 paper's local verifier: the least DTW distance to a reference, on centred (x, y)."""

from collections.abc import Sequence

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.dtw import Series
from sigcap.engine.usable import centred_points
from sigcap.engine.verifiers.template import Template, thinned
from sigcap.signature import Signature


class LocalTemplate(Template[Series]):
    """Scores are in the signatures' units of length."""

    @staticmethod
    def describe(signature: Signature) -> Series:
        points = centred_points(signature).T
        return Series(points[thinned(len(points))])

    def compare(self, probes: Sequence[Series]) -> Floats:
        nearest: Floats = np.min([each.distances(probes) for each in self.references], axis=0)
        return nearest
