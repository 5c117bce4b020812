"""Complexity and variability, the two criteria that the 2008 paper sets beside entropy."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sigcap.engine import kernels
from sigcap.engine.dtw import Series, mutual_distances
from sigcap.engine.points import centred_points, kept_points, radius_of
from sigcap.errors import SigcapError
from sigcap.signature import Signature

_TOLERANCE = 0.02  # Of the radius: smaller wiggles are jitter.
_CUSP = math.radians(120)
_CHANGE_OF_DIRECTION = math.radians(90)


class ShapeCounts(NamedTuple):
    extrema_of_y: int
    cusps: int
    crossings: int
    length: float  # Of the ink, in radii.
    changes_of_direction: float  # The total turning, in quarter turns.


def shape_counts(signature: Signature) -> ShapeCounts:
    """Counted on the ink alone, after simplifying it so that jitter counts for nothing."""
    points = centred_points(signature)
    x, y = points / (radius_of(points) or 1.0)
    contact = signature.contact[kept_points(signature)]
    drawn = contact[:-1] & contact[1:]
    corner = np.ones(len(x), bool)
    corner[1:-1] = drawn[:-1] != drawn[1:]
    kernels.shape.mark_corners(x, y, _TOLERANCE, corner)

    x, y, inked = x[corner], y[corner], drawn[corner[:-1]]
    steps = x[1:] - x[:-1] + 1j * (y[1:] - y[:-1])
    turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))[inked[1:] & inked[:-1]]
    # A level step neither rises nor falls; a lift of the pen ends the run.
    climb = (steps.imag * inked)[~inked | (np.abs(steps.imag) > _TOLERANCE)]
    return ShapeCounts(
        extrema_of_y=int(np.count_nonzero(climb[1:] * climb[:-1] < 0)),
        cusps=int(np.count_nonzero(turns > _CUSP)),
        crossings=kernels.shape.count_crossings(x, y, inked),
        length=float(np.abs(steps[inked]).sum()),
        changes_of_direction=float(turns.sum()) / _CHANGE_OF_DIRECTION,
    )


def complexity(genuine: Sequence[Signature]) -> float:
    """The Euclidean norm of the five ShapeCounts, averaged over the signatures."""
    if not genuine:
        raise SigcapError("Complexity needs at least one signature.")
    return fmean(math.hypot(*shape_counts(signature)) for signature in genuine)


def variability(genuine: Sequence[Signature]) -> float:
    """The mean DTW distance between two of the signatures, over their mean radius."""
    points = [centred_points(signature) for signature in genuine]
    if len(points) < 2 or not (radius := fmean(map(radius_of, points))):
        raise SigcapError("Variability needs at least two signatures that are more than dots.")
    distances = mutual_distances([Series(each.T / radius) for each in points])
    return float(distances.sum()) / (len(points) * (len(points) - 1))
