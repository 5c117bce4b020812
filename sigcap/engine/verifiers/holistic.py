"""The 2016 paper's global verifier: the mean Hamming distance over 40 holistic features.

The paper does not list its features, so these are standard ones of our choosing. Each is a
logarithm, a share or a correlation, so a difference means about as much in one as in another.
A feature differs when it is further from a reference's than three standard deviations of the
references, and further than 0.02.
"""

from collections.abc import Sequence

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.engine.usable import centred_points, kept_points, radius_of
from sigcap.engine.verifiers.dynamics import slope
from sigcap.engine.verifiers.template import Template
from sigcap.signature import Signature

_TOLERATED_DEVIATIONS = 3.0
_MIN_TOLERANCE = 0.02
_DIRECTION_BINS = 8
_EPSILON = 1e-6  # In RMS radii. Keeps the features of a dot or a line finite.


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
        points /= radius
        contact = signature.contact[kept_points(signature)]
        velocity = np.array([slope(axis) for axis in points])
        return np.concatenate(
            (
                _timing(contact, len(signature.strokes)),
                _shape(points[:, contact], radius),
                _motion(velocity, contact),
                _directions(velocity[:, contact]),
            )
        )

    def compare(self, probe: Floats) -> float:
        differing = np.count_nonzero(np.abs(self._features - probe) > self._tolerance)
        return float(differing / len(self._features))


def _timing(contact: Bools, strokes: int) -> list[float]:
    """4 features: duration, strokes, and the shares of time in contact and in stroke 1."""
    first_stroke = np.append(contact, False).argmin()
    return [np.log(len(contact)), np.log(strokes), contact.mean(), first_stroke / len(contact)]


def _shape(ink: Floats, radius: float) -> Floats:
    """14 features: size, aspect, slant, extent, and the ink's ends, centroid and extremes."""
    low, extent = ink.min(axis=1), np.ptp(ink, axis=1) + _EPSILON
    centre, std = ink.mean(axis=1), ink.std(axis=1) + _EPSILON
    slant = (ink[0] - centre[0]) @ (ink[1] - centre[1]) / ink.shape[1] / std.prod()
    positions = (np.array((ink[:, 0], ink[:, -1], centre)) - low) / extent
    peaks = np.array((ink[0].argmax(), ink[1].argmax(), ink[1].argmin())) / ink.shape[1]
    sizes = np.log((radius, std[0] / std[1], *extent))
    return np.concatenate((sizes, [slant], positions.ravel(), peaks))


def _motion(velocity: Floats, contact: Bools) -> Floats:
    """14 features: ink length, speed, acceleration, and each axis's direction and reversals."""
    acceleration = np.hypot(*(slope(axis)[contact] for axis in velocity))
    velocity = velocity[:, contact]
    speed = np.hypot(*velocity)
    mean, forward = speed.mean() + _EPSILON, velocity > _EPSILON
    magnitudes = np.array(
        (speed.sum(), mean, speed.max(), speed.std(), acceleration.mean(), acceleration.max())
    )
    return np.concatenate(
        (
            np.log(magnitudes + _EPSILON),
            [speed.argmax() / len(speed), np.count_nonzero(speed < mean / 2) / len(speed)],
            np.log(np.abs(velocity).mean(axis=1) + _EPSILON),
            forward.mean(axis=1),
            np.log1p((forward[:, 1:] != forward[:, :-1]).sum(axis=1)),
        )
    )


def _directions(velocity: Floats) -> Floats:
    """8 features: the share of the ink's length in each of eight compass directions."""
    sectors = (
        np.round(np.arctan2(*velocity) / (2 * np.pi) * _DIRECTION_BINS).astype(int)
        % _DIRECTION_BINS
    )
    lengths = np.bincount(sectors, np.hypot(*velocity), _DIRECTION_BINS)
    shares: Floats = lengths / (lengths.sum() + _EPSILON)
    return shares
