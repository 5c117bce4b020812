"""The points of a signature that the engine works on."""

import math

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.signature import RATE_HZ, Signature

LONGEST_GAP = RATE_HZ  # Points: a gap with no samples counts as 1 s at most.


def kept_points(signature: Signature) -> Bools:
    """Which points count: all but the surplus of long gaps, which are thinned evenly."""
    kept = np.ones(len(signature), bool)
    if np.count_nonzero(signature.bridged) > LONGEST_GAP:
        edges = np.flatnonzero(np.diff(signature.bridged, prepend=False, append=False))
        for start, stop in edges.reshape(-1, 2).tolist():
            if stop - start > LONGEST_GAP:
                kept[start:stop] = False
                kept[np.linspace(start, stop - 1, LONGEST_GAP).round().astype(int)] = True
    return kept


def centred_points(signature: Signature) -> Floats:
    """The kept points as rows x and y, shape (2, n), with their centroid at the origin."""
    points = np.array((signature.x, signature.y), float)
    if np.count_nonzero(signature.bridged) > LONGEST_GAP:
        points = points.compress(kept_points(signature), axis=1)
    points -= points.sum(axis=1, keepdims=True) / points.shape[1]
    return points


def radius_of(points: Floats) -> float:
    """The root-mean-square distance of centred points from the origin."""
    return math.sqrt((points * points).sum() / points.shape[1])


def duration_of(points: Floats) -> float:
    """Seconds from the first kept point to the last."""
    return float(points.shape[1] - 1) / RATE_HZ
