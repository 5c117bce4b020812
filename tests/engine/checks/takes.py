"""Takes with a known fault, for the tests of the checks and of enrolment."""

import numpy as np

from sigcap.capture.derive import derive
from sigcap.signature import Signature
from sigcap.synthetic import as_recording

T = np.arange(150) / 100
DOT = Signature.from_points(T, 0.1 * np.sin(9 * T), 0.1 * np.cos(7 * T), 0.3 + T / 5, in_mm=True)
LINE = Signature.from_points(T, 30 * T, 4 * T, 0.3 + T / 5, in_mm=True)


def captured(signature):
    return derive(as_recording(signature))


def codes(findings):
    return [finding.code for finding in findings]


def slowed(signature, factor):
    return Signature.from_points(
        signature.t * factor,
        signature.x,
        signature.y,
        signature.pressure,
        in_mm=signature.in_mm,
    )


def mid_stroke(signature):
    longest = max(signature.strokes, key=lambda stroke: stroke.stop - stroke.start)
    return (longest.start + longest.stop) // 2
