"""Which signatures, and which of their points, are fit for the writer model.

Dots, lines, fragments and copies would distort the model, so every measure and check asks here.
Throughout, `points` are centred x and y, shape (2, n), in the signature's units.
"""

import math
from collections.abc import Sequence
from enum import StrEnum
from statistics import median

import numpy as np

from sigcap.arrays import Bools, Floats, runs
from sigcap.engine.cache import memoized
from sigcap.phrases import phrase
from sigcap.signature import RATE_HZ, Signature

MAX_GAP_POINTS = RATE_HZ  # In points: a gap with no samples counts as 1 s at most.
SMALLEST_RADIUS_MM = 0.5
_MIN_AXIS_RATIO = 0.02  # The shorter principal axis over the longer; below it is a line.
_MIN_DURATION_S = 0.3
_MAX_DURATION_S = 180
_MIN_SHARE_OF_MEDIAN_DURATION = 0.4  # Below it is a fragment.
_MAX_COPY_DISTANCE_RADII = 1e-6
# The RMS step between points over the RMS radius. White noise has 1.4, handwriting under 0.5.
_MAX_STEP_RADII = 0.7


class Flaw(StrEnum):
    """Why a signature is not usable."""

    DOT = "dot"
    LINE = "line"
    TOO_SHORT = "too_short"
    TOO_LONG = "too_long"
    FRAGMENT = "fragment"
    COPY = "copy"

    @property
    def description(self) -> str:
        """Completes "The signature is ..."."""
        return {
            Flaw.DOT: phrase("a dot, or the jitter of a pen that stood still"),
            Flaw.LINE: phrase("a straight line"),
            Flaw.TOO_SHORT: phrase("shorter than {time} s", time=_MIN_DURATION_S),
            Flaw.TOO_LONG: phrase("longer than {time} s", time=_MAX_DURATION_S),
            Flaw.FRAGMENT: phrase(
                "a fragment, under {share:.0%} of the usual duration",
                share=_MIN_SHARE_OF_MEDIAN_DURATION,
            ),
            Flaw.COPY: phrase("an exact copy of another"),
        }[self]


def why_unusable(signature: Signature, others: Sequence[Signature] = ()) -> Flaw | None:
    """The signature's flaw, or None if it is usable.

    `others` are the same writer's other signatures, which show whether it is a fragment or a copy.
    """
    return flaws([*others, signature])[-1]


def flaws(signatures: Sequence[Signature]) -> list[Flaw | None]:
    """The flaw, or None, of each of one writer's signatures. Of copies, the first is usable."""
    return points_and_flaws(signatures)[1]


def points_and_flaws(
    signatures: Sequence[Signature], genuine_duration_s: float = math.inf
) -> tuple[list[Floats], list[Flaw | None]]:
    """Each signature's `centred_points`, and the set's `flaws`.

    For forgeries, give the genuine signatures' median duration, so that a fluent forgery among slow
    ones is not taken for a fragment.
    """
    judged = list(map(_points_and_own_flaw, signatures))
    points, found = [xy for xy, _ in judged], [flaw for _, flaw in judged]
    candidates = [index for index, flaw in enumerate(found) if flaw is None]
    median_s = median(duration_of(points[index]) for index in candidates) if candidates else 0.0
    shortest_s = _MIN_SHARE_OF_MEDIAN_DURATION * min(median_s, genuine_duration_s)
    usable_by_length: dict[int, list[Floats]] = {}
    for index in candidates:
        xy = points[index]
        earlier = usable_by_length.setdefault(xy.shape[1], [])
        if duration_of(xy) < shortest_s:
            found[index] = Flaw.FRAGMENT
        elif any(_is_copy(xy, other) for other in earlier):
            found[index] = Flaw.COPY
        else:
            earlier.append(xy)
    return points, found


def kept_points(signature: Signature) -> Bools:
    """A mask of the points to model: all, except that a gap is thinned evenly to MAX_GAP_POINTS."""
    kept = np.ones(len(signature), bool)
    if np.count_nonzero(signature.bridged) > MAX_GAP_POINTS:
        for start, stop in runs(signature.bridged):
            if stop - start > MAX_GAP_POINTS:
                kept[start:stop] = False
                kept[np.linspace(start, stop - 1, MAX_GAP_POINTS).round().astype(int)] = True
    return kept


@memoized
def centred_points(signature: Signature) -> Floats:
    """The kept points as rows x and y, shape (2, n), with their centroid at the origin."""
    points = np.array((signature.x, signature.y), float)
    if np.count_nonzero(signature.bridged) > MAX_GAP_POINTS:
        points = points.compress(kept_points(signature), axis=1)
    points -= points.sum(axis=1, keepdims=True) / points.shape[1]
    return points


def radius_of(points: Floats) -> float:
    """The root-mean-square distance of centred points from the origin."""
    return math.sqrt(np.vdot(points, points) / points.shape[1])


def duration_of(points: Floats) -> float:
    """Seconds from the first kept point to the last."""
    return float(points.shape[1] - 1) / RATE_HZ


@memoized
def _points_and_own_flaw(signature: Signature) -> tuple[Floats, Flaw | None]:
    points = centred_points(signature)
    return points, _own_flaw(points, signature.in_mm)


def _own_flaw(points: Floats, in_mm: bool) -> Flaw | None:
    """The flaw that shows without comparing the signature with others."""
    (xx, xy), (_, yy) = (points @ points.T / points.shape[1]).tolist()
    radius = math.sqrt(xx + yy)
    steps = points[:, 1:] - points[:, :-1]
    if not np.count_nonzero(steps) or (in_mm and radius < SMALLEST_RADIUS_MM):
        return Flaw.DOT
    if duration_of(points) < _MIN_DURATION_S:
        return Flaw.TOO_SHORT
    if duration_of(points) > _MAX_DURATION_S:
        return Flaw.TOO_LONG
    if not radius_of(steps) < _MAX_STEP_RADII * radius:
        return Flaw.DOT
    # The covariance's eigenvalues, the squared principal axes, are mean ± half_gap.
    mean, half_gap = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
    if mean - half_gap < _MIN_AXIS_RATIO**2 * (mean + half_gap):
        return Flaw.LINE
    return None


def _is_copy(points: Floats, other: Floats) -> bool:
    return radius_of(points - other) < _MAX_COPY_DISTANCE_RADII * radius_of(points)
