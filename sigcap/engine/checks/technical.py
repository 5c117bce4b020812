"""What one take shows by itself. NumPy only, so the window can ask the moment a take ends."""

import numpy as np

from sigcap.capture.samples import Capture, Recording, Source
from sigcap.engine.checks.spikes import spiking_points
from sigcap.engine.degenerate import why_unusable
from sigcap.findings import Finding, Severity
from sigcap.signature import RATE_HZ, Signature

_LOST_NOTE_S = 0.02
_LOST_FAULT_S = 0.1  # About one up or down stroke: more than this cannot be bridged faithfully.
_RESTING_SPEED = 0.05  # Of the mean speed.
_HOVER_POINTS = 10
_OUTSIDE_SHARE = 0.02
_CLIPPED_LEVEL = 0.99
_CLIPPED_SHARE = 0.2
_CONSTANT_RANGE = 0.01
_LIGHT_LEVEL = 0.1

_UNFINISHED = Finding(
    "cut_short",
    "The take ended with the pen still down: if the signer had not finished, redo it.",
    Severity.QUERY,
)
_CONSTANT_PRESSURE = Finding(
    "pressure_constant",
    "Pressure never changed: run the tablet check and look at the pen's driver settings.",
    Severity.NOTE,
)


def check_capture(capture: Capture) -> list[Finding]:
    """Technical faults and poor pressure in a take that has just been recorded."""
    signature, recording = capture.signature, capture.recording
    if unusable := _unusable(signature):
        return unusable
    findings = _lost_samples(capture.timing.lost_s) + _spikes(signature)
    if capture.timing.repairs.get("unfinished stroke"):
        findings.append(_UNFINISHED)
    # A pen whose pressure never varies is stored without the channel, which hides the fault.
    if signature.pressure is None and recording.device.source is Source.PEN:
        findings.append(_CONSTANT_PRESSURE)
    return findings + _pressure(signature) + _left_frame(recording)


def check_signature(signature: Signature) -> list[Finding]:
    """The part of `check_capture` that needs no raw samples."""
    if unusable := _unusable(signature):
        return unusable
    return _lost_samples(_bridged_writing_s(signature)) + _spikes(signature) + _pressure(signature)


def _unusable(signature: Signature) -> list[Finding]:
    if not (flaw := why_unusable(signature)):
        return []
    message = f"The take is {flaw.description}: write one whole signature."
    return [Finding(flaw.value, message, Severity.FAULT)]


def _bridged_writing_s(signature: Signature) -> float:
    """The time for which ink was interpolated, where the source can tell that from a lift."""
    if np.count_nonzero(~signature.contact & ~signature.bridged) < _HOVER_POINTS:
        return 0.0
    speed = signature.speed
    moving = speed > _RESTING_SPEED * speed[signature.contact].mean()
    return int(np.count_nonzero(signature.bridged & signature.contact & moving)) / RATE_HZ


def _lost_samples(lost_s: float) -> list[Finding]:
    if lost_s < _LOST_NOTE_S:
        return []
    lost = f"{lost_s * 1000:.0f} ms of writing did not arrive from the tablet"
    cure = "check its cable and close busy programs"
    if lost_s < _LOST_FAULT_S:
        return [Finding("samples_lost", f"{lost}: if it recurs, {cure}.", Severity.NOTE)]
    return [Finding("samples_lost", f"{lost}: {cure}, then sign again.", Severity.FAULT)]


def _left_frame(recording: Recording) -> list[Finding]:
    frame, ink = recording.frame, recording.samples[recording.samples["contact"]]
    if frame is None:
        return []
    x, y = ink["x"] - frame.left, ink["y"] - frame.top
    outside = np.mean((x < 0) | (x > frame.width) | (y < 0) | (y > frame.height))
    if outside < _OUTSIDE_SHARE:
        return []
    message = f"{outside:.0%} of the ink lies outside the frame: start nearer its left edge."
    return [Finding("left_frame", message, Severity.NOTE)]


def _pressure(signature: Signature) -> list[Finding]:
    if signature.pressure is None:
        return []
    pressure = signature.pressure[signature.contact]
    # Quantiles, because resampling leaves a few points on the ramps at each stroke's ends.
    low, high = np.quantile(pressure, (0.1, 0.9))
    clipped = np.mean(pressure >= _CLIPPED_LEVEL)
    if clipped >= _CLIPPED_SHARE:
        message = f"Pressure at its limit for {clipped:.0%} of the take: press more lightly."
        return [Finding("pressure_clipped", message, Severity.NOTE)]
    if high - low < _CONSTANT_RANGE * high:
        return [_CONSTANT_PRESSURE]
    if high < _LIGHT_LEVEL:
        message = "The pen barely registers, so strokes may break up: press more firmly."
        return [Finding("pressure_light", message, Severity.NOTE)]
    return []


def _spikes(signature: Signature) -> list[Finding]:
    spike = spiking_points(signature)
    if not spike.any():
        return []
    cure = "move phones and metal away from the tablet"
    if not (spike & signature.contact).any():
        message = f"The hovering pen's position jumped: if it recurs, {cure}."
        return [Finding("spikes", message, Severity.NOTE)]
    # Not a fault: a signer whose quick flick looked like this would be made to redo every take.
    message = f"The pen's position jumped out and back: {cure}, then redo the take."
    return [Finding("spikes", message, Severity.QUERY)]
