"""From a take's recording to its signature. The recording is stored, so this can be redone."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sigcap.arrays import Floats
from sigcap.capture.glitches import mend
from sigcap.capture.samples import Capture, Recording, Samples, Source, Timing, pen_angles
from sigcap.errors import SigcapError
from sigcap.sampling.clock import unwrap
from sigcap.sampling.resampling import Resampled, checked_points, resample
from sigcap.signature import Signature

# The precise clock is used if this share of the samples have it, and if over the take it drifts
# from the event clock by less than one stall plus a share of the take's duration.
_MIN_PRECISE_SHARE = 0.9
_MAX_DRIFT_SHARE = 0.25
_MAX_STALL_S = 0.5

_WINDOWS_DEFAULT_PRESSURE = 0.5  # What Windows reports for a pen without a pressure sensor.


def derive(recording: Recording) -> Capture:
    """Resample a recording to 100 Hz, using the best of its clocks that gives valid times."""
    samples, repairs = mend(recording)
    channels = _channels(replace(recording, samples=samples))
    *preferred, last_resort = _clocks(samples)
    for clock, t in preferred:
        try:
            return _capture(recording, clock, resample(checked_points(t, **channels)), repairs)
        except SigcapError:
            continue
    clock, t = last_resort
    return _capture(recording, clock, resample(checked_points(t, **channels)), repairs)


def join(first: Recording, second: Recording) -> Capture:
    """Join two takes that a long pause split. The pause keeps its true length."""
    if (first.device, first.calibration) != (second.device, second.calibration):
        raise SigcapError("These takes cannot be joined: the pen or its calibration changed.")
    if second.samples["arrival_ns"][0] < first.samples["arrival_ns"][-1]:
        raise SigcapError("These takes cannot be joined: the second does not follow the first.")
    samples = np.concatenate((first.samples, second.samples))
    samples["entered"][len(first.samples)] = True
    return derive(replace(first, samples=samples))


def _clocks(samples: Samples) -> Iterator[tuple[str, Floats]]:
    """The name and the times in seconds of each clock that the samples have, best first."""
    if not len(samples):
        raise SigcapError("The recording holds no samples.")
    stamps = samples["stamp_ms"] / 1000
    has_precise = samples["precise_ns"] >= 0
    if has_precise.mean() >= _MIN_PRECISE_SHARE:
        precise = (samples["precise_ns"] - samples["precise_ns"][has_precise][0]) / 1e9
        coarse = unwrap(stamps)
        offset = (precise - coarse)[has_precise]
        if abs(offset[-1] - offset[0]) < _MAX_STALL_S + _MAX_DRIFT_SHARE * coarse[-1]:
            yield "precise", np.where(has_precise, precise, coarse + np.median(offset))
    yield "event", stamps
    yield "arrival", (samples["arrival_ns"] - samples["arrival_ns"][0]) / 1e9


def _channels(recording: Recording) -> dict[str, Floats]:
    samples, calibration = recording.samples, recording.calibration
    scale_x, scale_y = (calibration.mm_per_px_x, calibration.mm_per_px_y) if calibration else (1, 1)
    channels = {
        "x": samples["x"] * scale_x,
        "y": samples["y"] * -scale_y,
        "contact": samples["contact"],
        "stroke_starts": samples["entered"],
    }
    if _has_pressure(recording):
        channels["pressure"] = samples["pressure"].clip(0, 1)
    if samples["x_tilt"].any() or samples["y_tilt"].any():
        channels["azimuth"], channels["altitude"] = pen_angles(samples["x_tilt"], samples["y_tilt"])
    return channels


def _has_pressure(recording: Recording) -> bool:
    pressure = recording.samples["pressure"][recording.samples["contact"]]
    if recording.device.platform == "windows" and (pressure == _WINDOWS_DEFAULT_PRESSURE).all():
        return False
    return recording.device.source is not Source.MOUSE and bool(pressure.any())


def _capture(
    recording: Recording, clock: str, resampled: Resampled, mended: dict[str, int]
) -> Capture:
    axis, source = resampled.axis, recording.device.source
    repairs = axis.repairs | mended
    if source is Source.PEN and recording.samples["contact"][-1]:
        repairs["unfinished stroke"] = 1
    timing = Timing(
        f"{clock}, rate fitted" if axis.refitted else clock,
        1 / axis.period if axis.period else 0.0,
        repairs,
        0.0 if source is Source.MOUSE else resampled.lost_s,  # A mouse has no steady rate.
    )
    signature = Signature(**resampled.channels, in_mm=recording.calibration is not None)
    return Capture(recording, signature, timing)
