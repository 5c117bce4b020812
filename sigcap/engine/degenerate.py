"""Why a signature is kept out of the writer models: the one place that decides it."""

import math
from collections.abc import Sequence
from enum import StrEnum
from statistics import median

import numpy as np

from sigcap.arrays import Floats
from sigcap.engine.familiar import remembered
from sigcap.engine.points import centred_points, duration_of, radius_of
from sigcap.signature import Signature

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


@remembered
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
