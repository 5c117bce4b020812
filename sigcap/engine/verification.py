"""Whether one signature is accepted against an enrolment, and where it differs."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from sigcap.arrays import Complexes, Floats, Ints
from sigcap.engine import kernels
from sigcap.engine.checks.forgery import check_wholeness
from sigcap.engine.checks.thresholds import builtin_thresholds
from sigcap.engine.checks.wholeness import InkMatch
from sigcap.engine.verifiers import enroll
from sigcap.findings import DOUBLED, FRAGMENT, Finding
from sigcap.signature import Signature

# The differences at which heat is 0 and 1.
_SHAPE_RANGE_RADII = (0.08, 0.35)
_PACE_RANGE_LOG = (0.2, 0.8)
_PACE_WINDOW_POINTS = 15


@dataclass(frozen=True, slots=True)
class VerificationResult:
    """The tuned verifier's decision. The heats and ratios describe, and decide nothing."""

    score: float
    threshold: float
    shape_heat: Floats  # 0..1 at each point of the probe: how far it lies from the references.
    pace_heat: Floats  # The same for its speed.
    duration_ratio: float  # To the references' median.
    pressure_ratio: float | None
    findings: list[Finding]  # Whether a refused probe may be less, or more, than one signature.

    @property
    def accepted(self) -> bool:
        return self.score <= self.threshold


def verify_signature(probe: Signature, references: Sequence[Signature]) -> VerificationResult:
    """Score a usable probe against an enrolment's signatures, and compare it point by point."""
    template = enroll(references)
    score = float(template.score(probe))
    shapes, paces = [], []
    for index, reference in enumerate(references):
        matched = template.align(probe, index).first_matches
        shapes.append(shape_difference(probe, reference, matched))
        paces.append(_pace_difference(probe, reference, matched))
    is_refused = score > template.threshold
    return VerificationResult(
        score,
        template.threshold,
        # The nearest, so that what the writer varies anyway is not marked.
        np.interp(np.min(shapes, axis=0), _SHAPE_RANGE_RADII, (0, 1)),
        np.interp(np.median(paces, axis=0), _PACE_RANGE_LOG, (0, 1)),
        probe.duration / median(each.duration for each in references),
        _pressure_ratio(probe, references),
        _excuses(InkMatch(probe, references)) if is_refused else [],
    )


def _excuses(match: InkMatch) -> list[Finding]:
    """Only where some part fits: a stranger's signature is shorter or longer too."""
    distances = {FRAGMENT: match.distance_to_parts, DOUBLED: match.distance_from_parts}
    limit = builtin_thresholds().stranger_outline
    return [found for found in check_wholeness(match) if distances[found.code] < limit]


def shape_difference(probe: Signature, reference: Signature, matched: Ints) -> Floats:
    """For each point of the probe, the distance in radii to its match."""

    def standardised(points: Complexes) -> Complexes:
        ink = points[probe.contact]
        return np.asarray((points - ink.mean()) / (ink.std() or 1))

    theirs = (reference.x + 1j * reference.y)[matched]
    return np.abs(standardised(probe.x + 1j * probe.y) - standardised(theirs))


def _pace_difference(probe: Signature, reference: Signature, matched: Ints) -> Floats:
    """Around each point of the probe, the absolute log ratio of its speed to its match's."""

    def log_speed(signature: Signature) -> Floats:
        speed = signature.speed / signature.radius
        floor = kernels.motion.SLOW_SHARE * speed[signature.contact].mean()
        return np.asarray(np.log(speed + floor))

    in_contact = (log_speed(probe) - log_speed(reference)[matched]) * probe.contact
    window = np.ones(_PACE_WINDOW_POINTS)
    counts = np.convolve(probe.contact, window, "same").clip(min=1)
    return np.asarray(np.abs(np.convolve(in_contact, window, "same") / counts))


def _pressure_ratio(probe: Signature, references: Sequence[Signature]) -> float | None:
    means = []
    for signature in probe, *references:
        if signature.pressure is None or not signature.pressure.any():
            return None
        means.append(float(signature.pressure[signature.contact].mean()))
    return means[0] / median(means[1:])
