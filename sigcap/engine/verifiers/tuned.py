"""The tuned verifier: DTW over the pen's dynamics, scaled by the references' own spread."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sigcap.arrays import Floats, Ints
from sigcap.engine.dtw import Series, mutual_distances
from sigcap.engine.verifiers.template import Template
from sigcap.signature import Signature

_MAX_POINTS = 2000


@dataclass(frozen=True)
class Alignment:
    """Point `probe_points[k]` of the probe goes with point `reference_points[k]` of a reference.

    Both run from the first point to the last without going back or skipping one.
    """

    reference: int
    probe_points: Ints
    reference_points: Ints


@dataclass(frozen=True)
class Dynamics:
    points: Ints
    motion: Series
    pressed: Series | None


class TunedTemplate(Template[Dynamics]):
    threshold = 0.77

    def __init__(self, references: Sequence[Dynamics]) -> None:
        super().__init__(references)
        self._pressed = all(each.pressed is not None for each in references)
        self._spreads: dict[bool, float] = {}

    @staticmethod
    def describe(signature: Signature) -> Dynamics:
        count = min(len(signature), _MAX_POINTS)
        points = np.linspace(0, len(signature) - 1, count).round().astype(np.int64)
        dx, dy = _slope(signature.x), _slope(signature.y)
        speed = np.hypot(dx, dy)
        angle = np.arctan2(dy, dx)
        channels = [dx, dy, speed, np.cos(angle), np.sin(angle), _slope(speed)]
        pressure = signature.pressure
        channels.append(np.zeros(len(signature)) if pressure is None else pressure)
        table = np.column_stack(channels)[points]
        table = (table - table.mean(0)) / np.maximum(table.std(0), 1e-12)
        motion = table * [1, 1, 1, 1, 1, 1, 0]
        return Dynamics(points, Series(motion), None if pressure is None else Series(table))

    def compare(self, probe: Dynamics) -> float:
        pressed = self._pressed and probe.pressed is not None
        if pressed not in self._spreads:
            mutual = mutual_distances([_series(each, pressed) for each in self.references])
            pairs = mutual[np.triu_indices(len(mutual), 1)]
            self._spreads[pressed] = max(pairs.mean(), 0.2) if len(pairs) else 0.5
        distances = self._distances(probe)
        return float((distances.min() + distances.mean()) / 2 / self._spreads[pressed] ** 0.5)

    def align(self, probe: Signature, reference: int | None = None) -> Alignment:
        """Pair the probe's points with those of one reference: by default, the nearest."""
        described = self.describe(probe)
        index = int(self._distances(described).argmin()) if reference is None else reference
        pressed = self._pressed and described.pressed is not None
        target = self.references[index]
        ours, theirs = _series(described, pressed).path(_series(target, pressed))
        corners = np.array([described.points[ours], target.points[theirs]])
        steps = np.concatenate(([0], np.diff(corners).max(0).cumsum()))
        filled = (np.interp(np.arange(steps[-1] + 1), steps, side) + 0.5 for side in corners)
        return Alignment(index, *(side.astype(np.int64) for side in filled))

    def _distances(self, probe: Dynamics) -> Floats:
        pressed = self._pressed and probe.pressed is not None
        ours = _series(probe, pressed)
        return np.array([ours.distance(_series(each, pressed)) for each in self.references])


def _series(dynamics: Dynamics, pressed: bool) -> Series:
    return dynamics.pressed if pressed and dynamics.pressed else dynamics.motion


def _slope(values: Floats) -> Floats:
    padded = np.concatenate((values[:1], values[:1], values, values[-1:], values[-1:]))
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10
