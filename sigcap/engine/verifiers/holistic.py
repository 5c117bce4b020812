"""The 2016 paper's global verifier: the mean Hamming distance over 40 holistic features.

The paper does not list its features, so these are standard ones of our choosing. Each is a
logarithm, a share or a correlation, so a difference means about as much in one as in another.
"""

from collections.abc import Sequence

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.engine.usable import centred_points, kept_points, radius_of
from sigcap.engine.verifiers.dynamics import slope
from sigcap.engine.verifiers.template import Template
from sigcap.signature import Signature

_TOLERATED_DEVIATIONS = 3.0
_LEAST_TOLERANCE = 0.02
_DIRECTIONS = 8
_TINY = 1e-6  # Of the signature's radius: keeps a dot or a line finite.


class GlobalTemplate(Template[Floats]):
    """Scores run from 0 to 40: how many features differ by more than the writer's tolerance."""

    def __init__(self, references: Sequence[Floats]) -> None:
        super().__init__(references)
        self._table = np.array(references)
        spread = _TOLERATED_DEVIATIONS * self._table.std(axis=0)
        self._tolerance = np.maximum(spread, _LEAST_TOLERANCE)

    @staticmethod
    def describe(signature: Signature) -> Floats:
        points = centred_points(signature)
        radius = radius_of(points) or 1.0
        points /= radius
        down = signature.contact[kept_points(signature)]
        velocity = np.array([slope(axis) for axis in points])
        return np.concatenate(
            (
                _timing(down, len(signature.strokes)),
                _shape(points[:, down], radius),
                _motion(velocity, down),
                _directions(velocity[:, down]),
            )
        )

    def compare(self, probe: Floats) -> float:
        differing = np.count_nonzero(np.abs(self._table - probe) > self._tolerance)
        return float(differing / len(self._table))


def _timing(down: Bools, strokes: int) -> list[float]:
    """4: duration, strokes, and the shares of the time in contact and in the first stroke."""
    first_stroke = np.append(down, False).argmin()
    return [np.log(len(down)), np.log(strokes), down.mean(), first_stroke / len(down)]


def _shape(ink: Floats, radius: float) -> Floats:
    """14: size, aspect, slant, extent, and where the ink starts, ends, centres and peaks."""
    low, extent = ink.min(axis=1), np.ptp(ink, axis=1) + _TINY
    centre, spread = ink.mean(axis=1), ink.std(axis=1) + _TINY
    slant = (ink[0] - centre[0]) @ (ink[1] - centre[1]) / ink.shape[1] / spread.prod()
    places = (np.array((ink[:, 0], ink[:, -1], centre)) - low) / extent
    peaks = np.array((ink[0].argmax(), ink[1].argmax(), ink[1].argmin())) / ink.shape[1]
    sizes = np.log((radius, spread[0] / spread[1], *extent))
    return np.concatenate((sizes, [slant], places.ravel(), peaks))


def _motion(velocity: Floats, down: Bools) -> Floats:
    """14: ink length, speed, acceleration, and how often and how long each axis runs each way."""
    pushed = np.hypot(*(slope(axis)[down] for axis in velocity))
    velocity = velocity[:, down]
    speed = np.hypot(*velocity)
    mean, forward = speed.mean() + _TINY, velocity > _TINY
    levels = np.array((speed.sum(), mean, speed.max(), speed.std(), pushed.mean(), pushed.max()))
    return np.concatenate(
        (
            np.log(levels + _TINY),
            [speed.argmax() / len(speed), np.count_nonzero(speed < mean / 2) / len(speed)],
            np.log(np.abs(velocity).mean(axis=1) + _TINY),
            forward.mean(axis=1),
            np.log1p((forward[:, 1:] != forward[:, :-1]).sum(axis=1)),
        )
    )


def _directions(velocity: Floats) -> Floats:
    """8: the share of the ink's length that heads to each point of the compass."""
    sectors = np.round(np.arctan2(*velocity) / (2 * np.pi) * _DIRECTIONS).astype(int) % _DIRECTIONS
    lengths = np.bincount(sectors, np.hypot(*velocity), _DIRECTIONS)
    shares: Floats = lengths / (lengths.sum() + _TINY)
    return shares
