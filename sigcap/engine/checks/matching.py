"""Comparing one take with references, and finding which of a signer's takes agree."""

from collections.abc import Sequence
from itertools import combinations
from statistics import median

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.engine.cache import memoized
from sigcap.engine.checks.outline import least_distance, outline, part_outline
from sigcap.engine.checks.thresholds import Thresholds
from sigcap.engine.dtw import Series
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.engine.verifiers import enroll
from sigcap.findings import CUT_SHORT, DOUBLED, Finding, Severity
from sigcap.phrases import phrase
from sigcap.signature import Signature

# Ratios of a take's contact time to the references' median.
_SHORT_RATIO = 0.95  # Below this, test whether it is part of a signature.
_LONG_RATIO = 1.2  # Above this, test whether it holds more than one.
_STRANGER_RATIO = 2.5  # No genuine take is so slow, and the score penalises slowness only mildly.

# A part must fit better than the whole by this ratio of distances. People often add or drop a
# flourish, so the less that seems to be missing, the clearer the evidence must be.
_CLOSER_RATIO_BY_SHARE = {0.65: 0.8, 0.95: 0.45}
# Parts are tried at these shares of a signature, within a quarter of the share that time suggests.
_PART_SHARES = tuple(0.9 / 1.11**step for step in range(28))
_PACE_RATIO = 1.27

_SEEMS_CUT_SHORT = Finding(
    CUT_SHORT,
    phrase("Part of the signature seems to be missing: if the signer had not finished, redo it."),
    Severity.QUERY,
)
_SEEMS_DOUBLED = Finding(
    DOUBLED,
    phrase("The take seems to hold more than one signature: redo it, and sign once, then wait."),
    Severity.QUERY,
)
STRANGER = Finding(
    "not_this_signer",
    phrase(
        "This does not look like the signer's other signatures:"
        " check who signed, and redo if wrong."
    ),
    Severity.QUERY,
)
UNUSUAL = Finding(
    "unusual",
    phrase(
        "This differs more than usual from the signer's others: ask for their everyday signature."
    ),
    Severity.NOTE,
)


class Matcher:
    """One to five references that are taken on trust, enrolled once for many takes."""

    def __init__(self, references: Sequence[Signature], thresholds: Thresholds) -> None:
        self.limits = thresholds.scores[len(references) - 1]
        self.references = references
        self._thresholds = thresholds
        self._template = enroll(references)
        self._outlines = [outline(reference) for reference in references]
        self._contact_points = median(map(_contact_points, references))
        self._parts_by_share: dict[float, list[Series]] = {}

    def mismatch(self, take: Signature) -> float:
        """The tuned score plus the weighted outline distance.

        A signer who returns keeps their outline better than their dynamics, and a stranger with a
        like rhythm seldom has a like outline, so the sum leaves a wider margin than either.
        """
        distance = least_distance(outline(take), self._outlines)
        return self._template.score(take) + self._thresholds.outline_weight * distance

    def finding(self, take: Signature) -> Finding | None:
        """What is wrong with a take that has no flaw of its own, if anything."""
        ratio = _contact_points(take) / self._contact_points
        if ratio < _SHORT_RATIO and self._is_part(take, ratio):
            return _SEEMS_CUT_SHORT
        if ratio > _LONG_RATIO and self._holds_more(take, 1 / ratio):
            return _SEEMS_DOUBLED
        mismatch = self.mismatch(take)
        if mismatch > self.limits.stranger or ratio > _STRANGER_RATIO:
            return STRANGER
        if why_unusable(take, self.references) is Flaw.FRAGMENT:
            return _SEEMS_CUT_SHORT
        return UNUSUAL if mismatch > self.limits.unusual else None

    def accepts(self, take: Signature) -> bool:
        """Whether the take raises no query."""
        return self.finding(take) in (None, UNUSUAL)

    def _is_part(self, take: Signature, share: float) -> bool:
        """Whether the take is the references' beginning or end."""
        parts = (part for near in _shares_near(share) for part in self._reference_parts(near))
        return self._part_fits_better(least_distance(outline(take), parts), take, share)

    def _holds_more(self, take: Signature, share: float) -> bool:
        """Whether the take's beginning or end is a whole signature."""
        parts = (part for near in {0.5, *_shares_near(share)} for part in _ends(take, near))
        distance = min(least_distance(part, self._outlines) for part in parts)
        return self._part_fits_better(distance, take, share)

    def _part_fits_better(self, part_distance: float, take: Signature, share: float) -> bool:
        # Duration alone proves nothing, since people vary their speed. The evidence is that a
        # part fits much better than the whole, which holds on any device.
        ratios = _CLOSER_RATIO_BY_SHARE
        closer = float(np.interp(share, list(ratios), list(ratios.values())))
        whole_distance = least_distance(outline(take), self._outlines)
        return part_distance < min(self._thresholds.stranger_outline, closer * whole_distance)

    def _reference_parts(self, share: float) -> list[Series]:
        if share not in self._parts_by_share:
            parts = [part for reference in self.references for part in _ends(reference, share)]
            self._parts_by_share[share] = parts
        return self._parts_by_share[share]


def largest_groups(takes: Sequence[Signature], thresholds: Thresholds) -> list[list[int]]:
    """The indices of the largest group of takes in which every two agree, and of its equals.

    Each take is compared with each other alone, since a wrong take among several references widens
    their spread and shifts their length. There is more than one group only where groups of the
    same size share no take, so that nobody can tell which is the signer's.
    """
    mismatches, agree = compare_pairs(takes, thresholds)

    def grown_from(seed: int) -> list[int]:
        group = [seed]
        for other in np.argsort(mismatches[seed]).tolist():
            if other != seed and agree[other, group].all():
                group.append(other)
        return sorted(group)

    def size_then_tightness(group: list[int]) -> tuple[int, float]:
        return -len(group), mismatches[np.ix_(group, group)].sum()

    groups: list[list[int]] = []
    for group in sorted(map(grown_from, range(len(takes))), key=size_then_tightness):
        if all(len(group) == len(kept) and set(group).isdisjoint(kept) for kept in groups):
            groups.append(group)
    return groups


def compare_pairs(takes: Sequence[Signature], thresholds: Thresholds) -> tuple[Floats, Bools]:
    """For every two of n takes, their mismatch and whether they agree. Both have shape (n, n)."""
    mismatches, agree = np.zeros((len(takes), len(takes))), np.eye(len(takes), dtype=bool)
    # The longer take is the probe, because the score is lenient to a short one.
    by_length = sorted(range(len(takes)), key=lambda index: _contact_points(takes[index]))
    for shorter, longer in combinations(by_length, 2):
        pair = [shorter, longer], [longer, shorter]
        mismatches[pair], agree[pair] = _compare(takes[longer], takes[shorter], thresholds)
    return mismatches, agree


@memoized  # After each take of a visit, most of the same pairs come up again.
def _compare(take: Signature, reference: Signature, thresholds: Thresholds) -> tuple[float, bool]:
    matcher = Matcher([reference], thresholds)
    return matcher.mismatch(take), matcher.accepts(take)


def _contact_points(signature: Signature) -> int:
    return int(np.count_nonzero(signature.contact))


def _shares_near(share: float) -> list[float]:
    return [near for near in _PART_SHARES if 1 / _PACE_RATIO < near / share < _PACE_RATIO]


def _ends(signature: Signature, share: float) -> tuple[Series, Series]:
    """The outlines of the first and of the last `share` of the contact time."""
    return part_outline(signature, 0, share), part_outline(signature, 1 - share, 1)
