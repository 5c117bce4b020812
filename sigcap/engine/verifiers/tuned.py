"""The tuned verifier: DTW over the pen's dynamics, normalised by the references' own spread.

    score = scale * distance / spread ** a * exp(b * slowness + c * pressure + d * tilt)

`distance` is the mean of the least and the mean DTW distance from the probe to the references.
`python -m tools.fit_verifier` fits a to d and the scale; docs/verifiers.md has the error rates.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.cache import memoized
from sigcap.engine.verifiers.dynamics import Detail, Dynamics, SummaryFeatures
from sigcap.engine.verifiers.template import Template
from sigcap.signature import Signature


class Penalties(NamedTuple):
    """How a probe's summary features differ from the references'. Each is bounded."""

    slowness: float  # Log ratio of durations.
    pressure: float  # Absolute log ratio of mean pressures.
    tilt: float  # Absolute difference of mean altitudes, in degrees.


SPREAD_POWER = 0.58
PENALTY_WEIGHTS = Penalties(slowness=0.22, pressure=0.27, tilt=0.007)

# These put the equal error rate at a score of 1. Without pressure, distances run lower.
SCALES = {Detail.PRESSURE: 1.09, Detail.LIFTS: 1.23, Detail.POSITION: 1.23}

# Typical values for a genuine signature. They replace whatever cannot be measured, so
# that one threshold serves with any device and with a single reference.
_DEFAULT_PENALTIES = Penalties(slowness=0.0, pressure=0.08, tilt=2.0)
_DEFAULT_SPREAD = 0.37
_MIN_SPREAD = 0.1
_COPY_DISTANCE = 1e-3  # Nearer references are copies of one take, and are left out of the spread.


@dataclass(frozen=True)
class Alignment:
    """A warping path between a probe and one reference.

    Attributes
    ----------
    reference : int
        The index of the reference.
    probe_points, reference_points : ndarray of int, shape (steps,)
        Point `probe_points[k]` is paired with point `reference_points[k]`. Both run from the
        first point to the last without going back or skipping one.
    """

    reference: int
    probe_points: Ints
    reference_points: Ints


class TunedTemplate(Template[Dynamics]):
    """The default verifier's template. Its scores are comparable across writers.

    Attributes
    ----------
    threshold : float
        Scores up to this are accepted. It is near the equal error rate on SVC2004 Task 2.
    """

    threshold = 1.0

    def __init__(self, references: Sequence[Dynamics]) -> None:
        super().__init__(references)
        self._detail = min(reference.detail for reference in references)
        self._mutual: dict[Detail, Floats] = {}

    @staticmethod
    @memoized
    def describe(signature: Signature) -> Dynamics:
        return Dynamics(signature)

    def compare(self, probe: Dynamics) -> float:
        detail = min(self._detail, probe.detail)
        probe_penalties = penalties(probe.summary, [other.summary for other in self.references])
        return _score(
            self._distances(probe), self._mutual_distances(detail), probe_penalties, detail
        )

    def align(self, probe: Signature, reference: int | None = None) -> Alignment:
        """Pair the probe's points with those of one reference, by DTW.

        Parameters
        ----------
        probe : Signature
        reference : int, optional
            The index of a reference. By default, the one nearest to the probe.

        Returns
        -------
        Alignment

        Examples
        --------
        >>> import sigcap
        >>> from sigcap.synthetic import SyntheticSigner
        >>> references = SyntheticSigner(14).sign(5)
        >>> alignment = sigcap.enroll(references).align(references[2])
        >>> alignment.reference, alignment.probe_points[:3], alignment.reference_points[:3]
        (2, array([0, 1, 2]), array([0, 1, 2]))
        """
        features = self.describe(probe)
        index = int(self._distances(features).argmin()) if reference is None else reference
        reference_features = self.references[index]
        detail = min(self._detail, features.detail)
        path = features.series(detail).path(reference_features.series(detail))
        paired = np.array(
            (features.points(detail)[path[0]], reference_features.points(detail)[path[1]])
        )
        last = len(probe) - 1, len(reference_features.signature) - 1
        return Alignment(index, *_fill_path(np.column_stack(((0, 0), paired, last))))

    def _distances(self, probe: Dynamics) -> Floats:
        detail = min(self._detail, probe.detail)
        return probe.series(detail).distances([other.series(detail) for other in self.references])

    def _mutual_distances(self, detail: Detail) -> Floats:
        if detail not in self._mutual:
            series = [other.series(detail) for other in self.references]
            lower = np.zeros((len(series), len(series)))
            for row, current in enumerate(series):  # `dtw.mutual_distances` bypasses the cache.
                lower[row, :row] = current.distances(series[:row])
            self._mutual[detail] = lower + lower.T
        return self._mutual[detail]

    def _score_left_out(self, index: int) -> float:
        mutual = self._mutual_distances(self._detail)
        others = np.delete(np.arange(len(mutual)), index)
        summaries = [self.references[other].summary for other in others]
        probe_penalties = penalties(self.references[index].summary, summaries)
        return _score(
            mutual[index, others], mutual[np.ix_(others, others)], probe_penalties, self._detail
        )


def penalties(probe: SummaryFeatures, references: Sequence[SummaryFeatures]) -> Penalties:
    """Compare a probe with the references' means. The bounds keep any one from deciding alone."""

    def difference(value: float | None, others: list[float | None], default: float) -> float:
        known = [other for other in others if other is not None]
        return abs(value - fmean(known)) if value is not None and known else default

    # Forgers are slow, so a fast probe gets a bonus. It is small, since scribbles are fast too.
    slowness = probe.log_duration - fmean([other.log_duration for other in references])
    pressure = difference(
        probe.log_pressure,
        [other.log_pressure for other in references],
        _DEFAULT_PENALTIES.pressure,
    )
    tilt = difference(
        probe.altitude, [other.altitude for other in references], _DEFAULT_PENALTIES.tilt
    )
    return Penalties(min(max(slowness, -0.3), 1.0), min(pressure, 0.7), min(tilt, 15.0))


def spread(mutual: Floats) -> float:
    """The mean nearest-neighbour distance, from the references' (k, k) distance matrix."""
    nearest = mutual.min(axis=1, where=mutual > _COPY_DISTANCE, initial=np.inf)
    if nearest.max() == np.inf:
        return _DEFAULT_SPREAD
    return max(fmean(nearest.tolist()), _MIN_SPREAD)


def _score(distances: Floats, mutual: Floats, probe_penalties: Penalties, detail: Detail) -> float:
    values: list[float] = distances.tolist()
    distance = (min(values) + fmean(values)) / 2
    penalty = sum(
        weight * value for weight, value in zip(PENALTY_WEIGHTS, probe_penalties, strict=True)
    )
    return SCALES[detail] * distance / math.pow(spread(mutual), SPREAD_POWER) * math.exp(penalty)


def _fill_path(paired: Ints) -> Ints:
    """Interpolate a (2, steps) warping path, so that it skips no point on either side."""
    steps_so_far = np.concatenate(([0], np.diff(paired).max(axis=0).cumsum()))
    steps = np.arange(steps_so_far[-1] + 1)
    return np.array([np.interp(steps, steps_so_far, side) + 0.5 for side in paired]).astype(
        np.int64
    )
