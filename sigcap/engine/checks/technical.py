"""What one take shows by itself. NumPy only, so the window can ask the moment a take ends."""

from dataclasses import replace

import numpy as np

from sigcap.arrays import Bools
from sigcap.capture.samples import Capture, Recording, Source
from sigcap.engine.checks.spikes import spike_sizes
from sigcap.engine.degenerate import Flaw, why_unusable
from sigcap.findings import Finding, Severity
from sigcap.sampling.resampling import MIN_HOVER_POINTS
from sigcap.signature import RATE_HZ, Signature

_LOST_NOTE_S = 0.02
_LOST_FAULT_S = 0.1  # About one up or down stroke: more than this cannot be bridged faithfully.
_MOVING_SPEED = 0.2  # Of the mean speed.
_OUTSIDE_SHARE = 0.02
_CLIPPED_LEVEL = 0.99
_CLIPPED_SHARE = 0.2
_CONSTANT_RANGE = 0.01
_LIGHT_LEVEL = 0.1

_SPIKE_CURE = "move phones and metal away from the tablet"
_JUMPED = f"The pen's position jumped out and back: {_SPIKE_CURE}, then redo the take."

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
    # One point far off makes a whole signature look like a dot or a line beside it.
    if flaw in (Flaw.DOT, Flaw.LINE) and why_unusable(_without_spikes(signature)) is None:
        return [Finding("spikes", _JUMPED, Severity.FAULT)]
    message = f"The take is {flaw.description}: write one whole signature."
    return [Finding(flaw.value, message, Severity.FAULT)]


def _without_spikes(signature: Signature) -> Signature:
    sound, t = spike_sizes(signature) == 0, signature.t
    x, y = (np.interp(t, t[sound], values[sound]) for values in (signature.x, signature.y))
    return replace(signature, x=x, y=y)


def _bridged_writing_s(signature: Signature) -> float:
    """The time for which ink was interpolated, where the source can tell that from a lift."""
    if not shows_lifts(signature):
        return 0.0
    return sum(gaps_in_motion(signature, signature.bridged & signature.contact))


def shows_lifts(signature: Signature) -> bool:
    """Whether its source had hover or pressure, by which a lift differs from lost samples."""
    if np.count_nonzero(~signature.contact & ~signature.bridged) >= MIN_HOVER_POINTS:
        return True
    return signature.pressure is not None and bool(np.ptp(signature.pressure[signature.contact]))


def gaps_in_motion(signature: Signature, gaps: Bools) -> list[float]:
    """The length in seconds of each run of `gaps` in which the pen cannot have rested.

    It got elsewhere, or it was under way on both sides, as when a whole loop is missing.
    """
    if not gaps.any():
        return []
    steps = np.abs(np.diff(signature.x + 1j * signature.y, prepend=np.nan, append=np.nan))
    least = _MOVING_SPEED * np.nanmean(steps[1:][signature.contact])
    runs = np.flatnonzero(np.diff(gaps, prepend=False, append=False)).reshape(-1, 2)
    beside = np.pad(steps, 1)
    return [
        (stop - start) / RATE_HZ
        for start, stop in runs.tolist()
        if steps[start] > least or (beside[start] > least and beside[stop + 2] > least)
    ]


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
    varies = high - low >= _CONSTANT_RANGE * high
    # A pen or its driver may top out below the full scale, which shows as a plateau.
    limit = (
        min(_CLIPPED_LEVEL, pressure.max()) if varies and high > _LIGHT_LEVEL else _CLIPPED_LEVEL
    )
    clipped = np.mean(pressure >= limit)
    if clipped >= _CLIPPED_SHARE:
        message = f"Pressure at its limit for {clipped:.0%} of the take: press more lightly."
        return [Finding("pressure_clipped", message, Severity.NOTE)]
    if not varies:
        return [_CONSTANT_PRESSURE]
    if high < _LIGHT_LEVEL:
        message = "The pen barely registers, so strokes may break up: press more firmly."
        return [Finding("pressure_light", message, Severity.NOTE)]
    return []


def _spikes(signature: Signature) -> list[Finding]:
    sizes = spike_sizes(signature)
    if not sizes.any():
        return []
    if sizes[signature.contact].max() < 1:
        message = f"The pen's position jumped a little, or in the air: if it recurs, {_SPIKE_CURE}."
        return [Finding("spikes", message, Severity.NOTE)]
    # Not a fault: a signer whose quick flick looked like this would be made to redo every take.
    return [Finding("spikes", _JUMPED, Severity.QUERY)]
