"""What a signature says about its samples, so that a 100 Hz recording is not stored twice.

Stored studies depend on every bit of these results, so they must never change. Hence only the
four operations and square roots are used, which every platform rounds alike. Sines do not.
"""

import numpy as np

from sigcap.arrays import Floats
from sigcap.capture.samples import Calibration
from sigcap.signature import Signature

_RADIANS_PER_DEGREE = np.pi / 180
_HALVINGS = 5  # Of an angle, after which three terms give its arctangent.


def echoes(signature: Signature, calibration: Calibration | None, count: int) -> dict[str, Floats]:
    """The signature as fields of `count` samples, up to an offset. Empty if the counts differ."""
    if not 0 < count == len(signature):
        return {}
    scale_x, scale_y = (calibration.mm_per_px_x, calibration.mm_per_px_y) if calibration else (1, 1)
    with np.errstate(all="ignore"):
        fields = {"x": signature.x / scale_x, "y": signature.y / -scale_y}
        if signature.pressure is not None:
            fields["pressure"] = signature.pressure
        if signature.azimuth is not None and signature.altitude is not None:  # As `pen_tilts`.
            azimuth, altitude = signature.azimuth, signature.altitude
            sines = _sine(np.array([90 - altitude, altitude, 180 - azimuth, azimuth - 90]))
            lean = sines[0] / sines[1]
            fields["x_tilt"], fields["y_tilt"] = _arctangent(lean * sines[2:])
    return fields


def _sine(degrees: Floats) -> Floats:
    radians = degrees * _RADIANS_PER_DEGREE
    square, series = radians * radians, np.ones_like(radians)
    for power in range(26, 0, -2):
        series = 1 - series * square / (power * (power + 1))
    return radians * series


def _arctangent(slope: Floats) -> Floats:
    for _ in range(_HALVINGS):
        slope = slope / (1 + np.sqrt(1 + slope * slope))
    square = slope * slope
    return slope * (1 - square * (1 / 3 - square / 5)) * ((1 << _HALVINGS) / _RADIANS_PER_DEGREE)
