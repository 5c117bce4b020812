"""Why a signature is kept out of the writer models: the one place that decides it."""

import math
from collections.abc import Sequence
from enum import StrEnum
from statistics import median

import numpy as np

from sigcap.arrays import Bools, Floats, runs
from sigcap.engine.cache import memoized
from sigcap.signature import RATE_HZ, Signature

LONGEST_GAP = RATE_HZ  # Points: a gap with no samples counts as 1 s at most.


def kept_points(signature: Signature) -> Bools:
    """Which points count: all but the surplus of long gaps, which are thinned evenly."""
    kept = np.ones(len(signature), bool)
    if np.count_nonzero(signature.bridged) > LONGEST_GAP:
        for start, stop in runs(signature.bridged):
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


SMALLEST_RADIUS_MM = 0.5
THINNEST_AXIS_RATIO = 0.02
SHORTEST_S = 0.3
LONGEST_S = 180
SMALLEST_FRAGMENT = 0.4
# The RMS step between points over the RMS radius. White noise has 1.4, handwriting under 0.5.
_JITTER_STEP = 0.7


class Flaw(StrEnum):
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
            Flaw.DOT: "a dot, or the jitter of a pen that stood still",
            Flaw.LINE: "a straight line",
            Flaw.TOO_SHORT: f"shorter than {SHORTEST_S} s",
            Flaw.TOO_LONG: f"longer than {LONGEST_S} s",
            Flaw.FRAGMENT: f"a fragment, under {SMALLEST_FRAGMENT:.0%} of the usual duration",
            Flaw.COPY: "an exact copy of another",
        }[self]


def why_unusable(signature: Signature, others: Sequence[Signature] = ()) -> Flaw | None:
    """The flaw that keeps a signature out of a model of `others`, the same hand's other takes."""
    return flaws([*others, signature])[-1]


def flaws(signatures: Sequence[Signature]) -> list[Flaw | None]:
    """Each signature's flaw within a set by one hand. Of identical takes the first is sound."""
    return points_and_flaws(signatures)[1]


def points_and_flaws(
    signatures: Sequence[Signature], target_s: float = math.inf
) -> tuple[list[Floats], list[Flaw | None]]:
    """Each signature's centred points, and `flaws`.

    For forgeries, `target_s` is the genuine signature's usual duration: a fluent forgery among
    slow ones is no fragment.
    """
    judged = list(map(_judged_alone, signatures))
    points, found = [xy for xy, _ in judged], [flaw for _, flaw in judged]
    sound = [index for index, flaw in enumerate(found) if flaw is None]
    usual = median(duration_of(points[index]) for index in sound) if sound else 0.0
    by_length: dict[int, list[Floats]] = {}
    for index in sound:
        xy = points[index]
        earlier = by_length.setdefault(xy.shape[1], [])
        if duration_of(xy) < SMALLEST_FRAGMENT * min(usual, target_s):
            found[index] = Flaw.FRAGMENT
        elif any(radius_of(xy - other) < 1e-6 * radius_of(xy) for other in earlier):
            found[index] = Flaw.COPY
        else:
            earlier.append(xy)
    return points, found


@memoized
def _judged_alone(signature: Signature) -> tuple[Floats, Flaw | None]:
    points = centred_points(signature)
    return points, _own_flaw(points, signature.in_mm)


def _own_flaw(points: Floats, in_mm: bool) -> Flaw | None:
    (xx, xy), (_, yy) = (points @ points.T / points.shape[1]).tolist()
    radius = math.sqrt(xx + yy)
    steps = points[:, 1:] - points[:, :-1]
    if not np.count_nonzero(steps) or (in_mm and radius < SMALLEST_RADIUS_MM):
        return Flaw.DOT
    if duration_of(points) < SHORTEST_S:
        return Flaw.TOO_SHORT
    if duration_of(points) > LONGEST_S:
        return Flaw.TOO_LONG
    if not radius_of(steps) < _JITTER_STEP * radius:
        return Flaw.DOT
    mean, half_gap = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
    if mean - half_gap < THINNEST_AXIS_RATIO**2 * (mean + half_gap):
        return Flaw.LINE
    return None
