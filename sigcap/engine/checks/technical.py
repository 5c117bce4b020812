"""What one take shows by itself. NumPy only, so the window can ask the moment a take ends."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sigcap.arrays import Bools, Floats, runs
from sigcap.capture.samples import Capture, Recording, Source
from sigcap.engine.usable import SMALLEST_RADIUS_MM, Flaw, why_unusable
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
    beside = np.pad(steps, 1)
    return [
        (stop - start) / RATE_HZ
        for start, stop in runs(gaps)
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


_INK_RADII = 0.2
_HOVER_RADII = 1.0  # Tablets track a hovering pen poorly near the top of their range.
_LEAST_MM = 1.5  # Less is the scatter of a pen that lands or lifts, however small the signature.
_WIDEST = 3  # Points: how far resampling spreads one wild sample.
_RINGING = 2  # Points on either side of it that the low-pass filter disturbs too.
_REACH = 4
_CALM = 4  # How many times a spike's jolts exceed those around it.
_UNDONE = 0.6  # The share of a jolt that may be left after the return.


def spike_sizes(signature: Signature) -> Floats:
    """How far each point leaps out and back: 1 spoils a take, and less than a half counts as 0.

    Each step is compared with the steps around it, so the writing's own speed does not count.
    A glitch is one jolt undone by the next, amid calm. A flick has jolts before and after it,
    and a pen that lands elsewhere has only one.
    """
    spikes = np.zeros(len(signature))
    if len(signature) <= _WIDEST + 1:
        return spikes
    steps = np.diff(signature.x + 1j * signature.y)
    jolts = steps - (_running_median(steps.real) + 1j * _running_median(steps.imag))
    size, contact = np.abs(jolts), signature.contact
    # Medians, since one wild point can be most of a signature's spread.
    radius = np.hypot(_running_median(signature.x).std(), _running_median(signature.y).std())
    least = max(_INK_RADII * radius, _LEAST_MM * signature.in_mm)
    if not least:
        return spikes
    for out in np.flatnonzero(size > least / 2).tolist():
        for back in range(out + 1, min(out + 1 + _WIDEST, len(jolts))):
            leap, greater = sorted((size[out], size[back]))
            away = slice(out + 1, back + 1)
            if (
                leap > (least / 2 if contact[away].all() else _HOVER_RADII * radius)
                and _doubles_back(steps[out], steps[back], leap / 2)
                and abs(jolts[out] + jolts[back]) < _UNDONE * greater
                and leap > _CALM * _unrest(size, out, back)
            ):
                spikes[away] = np.maximum(spikes[away], leap / least)
    return spikes


def _doubles_back(out: complex, back: complex, least: float) -> bool:
    """A quick hand that halts and goes on also gives two opposite jolts, but does not do this."""
    return (out * back.conjugate()).real < 0 and min(abs(out), abs(back)) > least


def _unrest(size: Floats, out: int, back: int) -> float:
    """The greatest jolt shortly before a leap or after its return."""
    before = size[: max(out - _RINGING, 0)][-_REACH:]
    after = size[back + 1 + _RINGING :][:_REACH]
    return float(max(before.max(initial=0), after.max(initial=0)))


def _running_median(values: Floats) -> Floats:
    windows = sliding_window_view(np.pad(values, _REACH, mode="edge"), 2 * _REACH + 1)
    return np.sort(windows)[:, _REACH]


# Doubts about points whose source does not give its units, or cannot show a lift.
#
# A take from the pad leaves no such doubt. The references settle them, where there are any.


_SMALL_RADIUS_MM = 1.5
_GREATEST_RADIUS_M = 0.05
_FAR_SMALLER = 0.3
_LONG_GAP_S = 0.1


def check_size(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """A speck, if positions are in millimetres, as they mostly are even where nobody says so."""
    radius = signature.radius
    references = [each for each in references if each.in_mm == signature.in_mm]
    if radius >= _SMALL_RADIUS_MM or any(radius > _FAR_SMALLER * r.radius for r in references):
        return []
    could_be_metres = radius < _GREATEST_RADIUS_M and not references
    is_speck = radius < SMALLEST_RADIUS_MM and not could_be_metres
    unit = "mm" if signature.in_mm else "if its positions are in mm"
    message = f"The take is tiny, with a radius of {radius:.2g} {unit}: sign at the usual size."
    return [Finding("tiny", message, Severity.QUERY if is_speck else Severity.NOTE)]


def check_lone_gap(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """One hole in a steady stream of points. A source that omits its lifts mostly has several."""
    is_usual = any(each.bridged.any() or len(each.strokes) > 1 for each in references)
    if is_usual or shows_lifts(signature):
        return []
    gaps = gaps_in_motion(signature, signature.bridged)
    if len(signature.strokes) > 2 or sum(gaps) < _LONG_GAP_S:
        return []
    message = (
        f"No points came for {sum(gaps) * 1000:.0f} ms:"
        " unless the pen was lifted there, check the tablet's cable and sign again."
    )
    return [Finding("samples_lost", message, Severity.QUERY if references else Severity.NOTE)]
