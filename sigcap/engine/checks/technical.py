"""Technical checks of one take: unusable ink, lost samples, spikes, pressure, frame and size.

They need NumPy alone, so the window can run them the moment a take ends.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sigcap.arrays import Bools, Floats, runs
from sigcap.capture.glitches import FLICKERS, STUCK_POSITIONS
from sigcap.capture.samples import Capture, Recording, Source
from sigcap.engine.usable import SMALLEST_RADIUS_MM, Flaw, why_unusable
from sigcap.findings import CUT_SHORT, Finding, Severity
from sigcap.phrases import and_joined, phrase, times
from sigcap.sampling.resampling import MIN_HOVER_POINTS
from sigcap.signature import RATE_HZ, Signature

_LOST_NOTE_S = 0.02
_LOST_FAULT_S = 0.1  # About one up or down stroke: more than this cannot be bridged faithfully.
_MOVING_SPEED_SHARE = 0.2  # Of the mean speed.
_LONE_GAP_S = 0.1

_SMALL_RADIUS_MM = 1.5
_GREATEST_RADIUS_M = 0.05  # A smaller radius in unknown units may be in metres.
_FAR_SMALLER_RATIO = 0.3  # Of a reference's radius.

# The frame is only a guide: most real signatures are larger than MCYT's.
_BEYOND_SHARE = 0.45  # Of the ink, beyond one side of the frame.
_BEYOND_SHARE_IF_WELL_BEGUN = 0.9
_WELL_BEGUN_ACROSS, _WELL_BEGUN_DOWN = (-0.1, 0.4), (0.2, 0.8)  # The first touch, in the frame.
_NEEDLESS_SHARE = 0.3  # Of the frame: how much further out the ink reaches than its size explains.
_MAX_FRAMES_WIDE, _MAX_FRAMES_TALL = 2, 3  # On paper, such a take runs through its neighbours.

_MIN_FLICKERS = 3
_BRIEF_LIFT_POINTS = 2
_MIN_BRIEF_LIFTS, _MIN_BRIEF_LIFTS_PER_S = 6, 2  # More than a bouncing tip makes.
_STUCK_NOTE_S = 0.05

_CLIPPED_LEVEL = 0.99
_CLIPPED_SHARE = 0.2
_CONSTANT_RANGE = 0.01  # Of the 90th percentile of pressure.
_LIGHT_LEVEL = 0.1

_SPIKE_INK_RADII = 0.2
_SPIKE_HOVER_RADII = 1.0  # Tablets track a hovering pen poorly near the top of their range.
_SPIKE_MIN_MM = 1.5  # Less is the scatter of a pen that lands or lifts.
_SPIKE_MAX_POINTS = 3  # How far resampling spreads one wild sample.
_RINGING_POINTS = 2  # On either side of a spike, which the low-pass filter disturbs too.
_NEIGHBOUR_POINTS = 4  # On either side, for the running median and the background noise.
_SPIKE_TO_NOISE_RATIO = 4
_SPIKE_NET_SHARE = 0.6  # The share of the jump that may remain after the return.

_SPIKE_MESSAGE = phrase(
    "The pen's position jumped out and back:"
    " move phones and metal away from the tablet, then redo the take."
)

_UNFINISHED = Finding(
    CUT_SHORT,
    phrase("The take ended with the pen still down: if the signer had not finished, redo it."),
    Severity.QUERY,
)
_CONSTANT_PRESSURE = Finding(
    "pressure_constant",
    phrase("Pressure never changed: run the tablet check and look at the pen's driver settings."),
    Severity.NOTE,
)


def check_capture(capture: Capture) -> list[Finding]:
    """Check a take that has just been recorded for technical faults and poor pressure.

    Parameters
    ----------
    capture : Capture
        The raw samples, with the signature derived from them.

    Returns
    -------
    list of Finding
        Empty for a good take. An unusable take, such as a dot, gets that one fault alone.

    Examples
    --------
    >>> from dataclasses import replace
    >>> from sigcap.capture.derive import derive
    >>> from sigcap.engine.checks import check_capture
    >>> from sigcap.synthetic import SyntheticSigner, as_recording
    >>> (take,) = SyntheticSigner(14).sign(1)
    >>> heavy = replace(take, pressure=(3 * take.pressure).clip(max=1))
    >>> [finding.code for finding in check_capture(derive(as_recording(heavy)))]
    ['pressure_clipped']
    """
    return _check_usable(capture.signature) or check_pen_data(capture)


def check_pen_data(capture: Capture) -> list[Finding]:
    """The checks of `check_capture` that hold whatever was written."""
    signature, recording = capture.signature, capture.recording
    findings = _check_lost_samples(capture.timing.lost_s) + _check_spikes(signature)
    findings += _check_glitches(capture)
    if capture.timing.repairs.get("unfinished stroke"):
        findings.append(_UNFINISHED)
    # A pen whose pressure never varies is stored without the channel, which hides the fault.
    if signature.pressure is None and recording.device.source is Source.PEN:
        findings.append(_CONSTANT_PRESSURE)
    return findings + _check_pressure(signature) + _check_frame(recording)


def check_signature(signature: Signature) -> list[Finding]:
    """The checks of `check_capture` that need no raw samples, for an imported signature."""
    if unusable := _check_usable(signature):
        return unusable
    return (
        _check_lost_samples(_bridged_writing_s(signature))
        + _check_spikes(signature)
        + _check_pressure(signature)
    )


def check_size(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """Catch a tiny signature. Unknown units are read as millimetres, as they mostly are.

    A reference in the same units that is about as small shows that the size is normal.
    """
    radius = signature.radius
    references = [other for other in references if other.in_mm == signature.in_mm]
    if radius >= _SMALL_RADIUS_MM or any(
        radius > _FAR_SMALLER_RATIO * other.radius for other in references
    ):
        return []
    could_be_metres = radius < _GREATEST_RADIUS_M and not references
    is_speck = radius < SMALLEST_RADIUS_MM and not could_be_metres
    message = phrase(
        "The take is tiny, with a radius of {radius:.2g} {unit}: sign at the usual size.",
        radius=radius,
        unit=phrase("mm") if signature.in_mm else phrase("mm (if mm is its unit)"),
    )
    return [Finding("tiny", message, Severity.QUERY if is_speck else Severity.NOTE)]


def check_lone_gap(signature: Signature, references: Sequence[Signature]) -> list[Finding]:
    """Catch lost samples where the source has neither hover nor pressure to show a lift.

    A source that omits its lifts mostly has several gaps, and so do the references. A single
    gap is therefore suspect.
    """
    gaps_are_usual = any(other.bridged.any() or len(other.strokes) > 1 for other in references)
    if gaps_are_usual or _records_lifts(signature):
        return []
    gaps = _gaps_in_motion(signature, signature.bridged)
    if len(signature.strokes) > 2 or sum(gaps) < _LONE_GAP_S:
        return []
    message = phrase(
        "The take has no points for {time:.0f} ms:"
        " unless the pen was lifted there, check the tablet's cable and sign again.",
        time=sum(gaps) * 1000,
    )
    return [Finding("samples_lost", message, Severity.QUERY if references else Severity.NOTE)]


def _check_usable(signature: Signature) -> list[Finding]:
    if not (flaw := why_unusable(signature)):
        return []
    # One distant outlier can make a whole signature look like a dot or a line.
    if flaw in (Flaw.DOT, Flaw.LINE) and why_unusable(_without_spikes(signature)) is None:
        return [Finding("spikes", _SPIKE_MESSAGE, Severity.FAULT)]
    message = phrase("The take is {flaw}: write one whole signature.", flaw=flaw.description)
    return [Finding(flaw.value, message, Severity.FAULT)]


def _without_spikes(signature: Signature) -> Signature:
    clean, t = _spike_sizes(signature) == 0, signature.t
    x, y = (np.interp(t, t[clean], values[clean]) for values in (signature.x, signature.y))
    return replace(signature, x=x, y=y)


def _bridged_writing_s(signature: Signature) -> float:
    """The time for which ink was interpolated, where the source can tell that from a lift."""
    if not _records_lifts(signature):
        return 0.0
    return sum(_gaps_in_motion(signature, signature.bridged & signature.contact))


def _records_lifts(signature: Signature) -> bool:
    """Whether its source had hover or pressure, which tell a lift from lost samples."""
    if np.count_nonzero(~signature.contact & ~signature.bridged) >= MIN_HOVER_POINTS:
        return True
    return signature.pressure is not None and bool(np.ptp(signature.pressure[signature.contact]))


def _gaps_in_motion(signature: Signature, gaps: Bools) -> list[float]:
    """The length in seconds of each run of `gaps` in which the pen cannot have rested.

    It moved during the gap, or it was moving on both sides, as when a whole loop is missing.
    """
    if not gaps.any():
        return []
    steps = np.abs(np.diff(signature.x + 1j * signature.y, prepend=np.nan, append=np.nan))
    threshold = _MOVING_SPEED_SHARE * np.nanmean(steps[1:][signature.contact])
    padded = np.pad(steps, 1)
    return [
        (stop - start) / RATE_HZ
        for start, stop in runs(gaps)
        if steps[start] > threshold or (padded[start] > threshold and padded[stop + 2] > threshold)
    ]


def _check_lost_samples(lost_s: float) -> list[Finding]:
    if lost_s < _LOST_NOTE_S:
        return []
    is_fault = lost_s >= _LOST_FAULT_S
    message = phrase(
        "{time:.0f} ms of writing did not arrive from the tablet: {remedy}.",
        time=lost_s * 1000,
        remedy=phrase("check its cable and close busy programs, then write it again")
        if is_fault
        else phrase("if it recurs, check its cable and close busy programs"),
    )
    return [Finding("samples_lost", message, Severity.FAULT if is_fault else Severity.NOTE)]


def _check_glitches(capture: Capture) -> list[Finding]:
    """Note the glitches that were mended by guessing at ink, and that the operator can cure."""
    signature, timing, findings = capture.signature, capture.timing, []
    flickers = timing.repairs.get(FLICKERS, 0)
    # Without a pressure that varies they cannot be told from real lifts, except by their number.
    brief = sum(stop - start <= _BRIEF_LIFT_POINTS for start, stop in runs(~signature.contact))
    if brief >= max(_MIN_BRIEF_LIFTS, _MIN_BRIEF_LIFTS_PER_S * signature.duration):
        flickers += brief
    if flickers >= _MIN_FLICKERS:
        message = phrase(
            "The pen's contact flickered {times} in mid-stroke:"
            " change the nib, or lower the driver's click threshold.",
            times=times(flickers),
        )
        findings.append(Finding("contact_flickers", message, Severity.NOTE))
    stuck_s = timing.repairs.get(STUCK_POSITIONS, 0) / (timing.rate_hz or RATE_HZ)
    if stuck_s >= _STUCK_NOTE_S:
        message = phrase(
            "The pen's position stuck for {time:.0f} ms, now drawn as straight lines:"
            " turn off press-and-hold and the double-click distance in the driver.",
            time=stuck_s * 1000,
        )
        findings.append(Finding("position_stuck", message, Severity.NOTE))
    return findings


def _check_frame(recording: Recording) -> list[Finding]:
    frame, ink = recording.frame, recording.samples[recording.samples["contact"]]
    if frame is None or min(frame.width, frame.height) <= 0:
        return []
    across, down = (ink["x"] - frame.left) / frame.width, (ink["y"] - frame.top) / frame.height
    ways = []
    for place, (low, high), back, forward in (
        (across, _WELL_BEGUN_ACROSS, phrase("further left"), phrase("further right")),
        (down, _WELL_BEGUN_DOWN, phrase("higher"), phrase("lower")),
    ):
        share = _BEYOND_SHARE_IF_WELL_BEGUN if low <= place[0] <= high else _BEYOND_SHARE
        ways += [way for way, at in ((back, place), (forward, 1 - place)) if _is_beyond(at, share)]
    wide, tall = (float(np.ptp(_reach(place))) for place in (across, down))
    if ways:
        message = phrase(
            "Much of the take lies outside the frame: write {where}.", where=and_joined(ways)
        )
    elif wide > _MAX_FRAMES_WIDE or tall > _MAX_FRAMES_TALL:
        message = phrase(
            "The take is {size} as the frame: unless that is its usual size, write smaller.",
            size=phrase("{ratio:.1f} times as wide", ratio=wide)
            if wide > _MAX_FRAMES_WIDE
            else phrase("{ratio:.1f} times as tall", ratio=tall),
        )
    else:
        return []
    return [Finding("left_frame", message, Severity.NOTE)]


def _is_beyond(place: Floats, share: float) -> bool:
    """Whether `share` of the ink lies needlessly beyond 1, where the frame runs from 0 to 1."""
    # How far it could move back without leaving the other side.
    needless = min(place.min(), _reach(place)[1] - 1)
    return bool(np.mean(place > 1) >= share and needless > _NEEDLESS_SHARE)


def _reach(place: Floats) -> Floats:
    """Where the ink begins and ends, leaving out any wild sample."""
    return np.quantile(place, (0.01, 0.99))


def _check_pressure(signature: Signature) -> list[Finding]:
    if signature.pressure is None:
        return []
    pressure = signature.pressure[signature.contact]
    # Quantiles, because resampling leaves a few points on the ramps at each stroke's ends.
    low, high = np.quantile(pressure, (0.1, 0.9))
    if np.ptp(pressure) < _CONSTANT_RANGE * high:  # Even at the limit: no hand lands so abruptly.
        return [_CONSTANT_PRESSURE]
    varies = high - low >= _CONSTANT_RANGE * high
    # A pen or its driver may top out below the full scale, which shows as a plateau.
    limit = (
        min(_CLIPPED_LEVEL, pressure.max()) if varies and high > _LIGHT_LEVEL else _CLIPPED_LEVEL
    )
    clipped = np.mean(pressure >= limit)
    if clipped >= _CLIPPED_SHARE:
        message = phrase(
            "Pressure at its limit for {share:.0%} of the take: press more lightly.", share=clipped
        )
        return [Finding("pressure_clipped", message, Severity.NOTE)]
    if not varies:
        return [_CONSTANT_PRESSURE]
    if high < _LIGHT_LEVEL:
        message = phrase("The pen barely registers, so strokes may break up: press more firmly.")
        return [Finding("pressure_light", message, Severity.NOTE)]
    return []


def _check_spikes(signature: Signature) -> list[Finding]:
    sizes = _spike_sizes(signature)
    if not sizes.any():
        return []
    if sizes[signature.contact].max() < 1:
        message = phrase(
            "The pen's position jumped slightly, or while in the air:"
            " if it recurs, move phones and metal away from the tablet."
        )
        return [Finding("spikes", message, Severity.NOTE)]
    # Not a fault: a signer whose quick flick looked like this would be made to redo every take.
    return [Finding("spikes", _SPIKE_MESSAGE, Severity.QUERY)]


def _spike_sizes(signature: Signature) -> Floats:
    """The size of the spike at each point: 1 is the limit for a query, and under 0.5 counts as 0.

    A residual is a step minus the running median of steps, so writing speed does not count. A spike
    is one large residual that a second one cancels, with small ones around them. A quick flick has
    large residuals around it too, and a pen that lands elsewhere has only one.
    """
    spikes = np.zeros(len(signature))
    if len(signature) <= _SPIKE_MAX_POINTS + 1:
        return spikes
    steps = np.diff(signature.x + 1j * signature.y)
    residuals = steps - (_running_median(steps.real) + 1j * _running_median(steps.imag))
    size, contact = np.abs(residuals), signature.contact
    # Medians, since one wild point can be most of a signature's spread.
    radius = np.hypot(_running_median(signature.x).std(), _running_median(signature.y).std())
    threshold = max(_SPIKE_INK_RADII * radius, _SPIKE_MIN_MM if signature.in_mm else 0.0)
    if not threshold:
        return spikes
    for out in np.flatnonzero(size > threshold / 2).tolist():
        for back in range(out + 1, min(out + 1 + _SPIKE_MAX_POINTS, len(residuals))):
            jump, greater = sorted((size[out], size[back]))
            displaced = slice(out + 1, back + 1)
            if (
                jump > (threshold / 2 if contact[displaced].all() else _SPIKE_HOVER_RADII * radius)
                and _reverses(steps[out], steps[back], jump / 2)
                and abs(residuals[out] + residuals[back]) < _SPIKE_NET_SHARE * greater
                and jump > _SPIKE_TO_NOISE_RATIO * _background_noise(size, out, back)
            ):
                spikes[displaced] = np.maximum(spikes[displaced], jump / threshold)
    return spikes


def _reverses(out: complex, back: complex, threshold: float) -> bool:
    """Whether two steps point opposite ways. A halt and a spurt have opposite residuals only."""
    return (out * back.conjugate()).real < 0 and min(abs(out), abs(back)) > threshold


def _background_noise(size: Floats, out: int, back: int) -> float:
    """The greatest residual shortly before a jump or after its return."""
    before = size[: max(out - _RINGING_POINTS, 0)][-_NEIGHBOUR_POINTS:]
    after = size[back + 1 + _RINGING_POINTS :][:_NEIGHBOUR_POINTS]
    return float(max(before.max(initial=0), after.max(initial=0)))


def _running_median(values: Floats) -> Floats:
    windows = sliding_window_view(
        np.pad(values, _NEIGHBOUR_POINTS, mode="edge"), 2 * _NEIGHBOUR_POINTS + 1
    )
    return np.sort(windows)[:, _NEIGHBOUR_POINTS]
