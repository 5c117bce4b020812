"""Good and bad takes made from a corpus, and simulated devices, to test the checks on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

import numpy as np

from sigcap.corpus import ENROLMENT_K, Writer
from sigcap.engine.usable import flaws
from sigcap.signature import RATE_HZ, Signature, at_points

_STRANGERS_PER_TRIAL = 10
_DOUBLED_PAUSE_S = 0.5


class ProbeKind(StrEnum):
    """What is checked against a trial's references. The values are keys in the JSON."""

    SAME_SESSION = "same sitting"
    OTHER_SESSION = "other sitting"
    STRANGER = "other people"
    CUT = "cut at 60 %"
    DOUBLED = "doubled"

    @property
    def heading(self) -> str:
        return self.value.replace("sitting", "session")


@dataclass(frozen=True)
class CheckTrial:
    """Five consecutive takes of one session as references, and the probes of each kind."""

    writer: str
    references: list[Signature]
    probes: dict[ProbeKind, list[Signature]]


def trials(writers: Sequence[Writer]) -> Iterator[CheckTrial]:
    """Two trials for each session with over five usable takes: its first five, and its last."""
    random = np.random.default_rng(0)
    for writer in writers:
        others = [other.genuine for other in writers if other is not writer and other.genuine]
        sessions: dict[int, list[Signature]] = {}
        for take, flaw in zip(writer.genuine_takes, flaws(writer.genuine), strict=True):
            if not flaw:
                sessions.setdefault(take.session, []).append(take.signature)
        for session, signatures in sessions.items():
            if len(signatures) <= ENROLMENT_K:
                continue
            other_sessions = [take for key in sessions if key != session for take in sessions[key]]
            for ordered in (signatures, signatures[::-1]):
                rest = ordered[ENROLMENT_K:]
                strangers = [
                    others[i] for i in random.permutation(len(others))[:_STRANGERS_PER_TRIAL]
                ]
                probes = {
                    ProbeKind.SAME_SESSION: rest,
                    ProbeKind.OTHER_SESSION: other_sessions,
                    ProbeKind.STRANGER: [
                        theirs[random.integers(len(theirs))] for theirs in strangers
                    ],
                    ProbeKind.CUT: [cut(take, 0.6) for take in rest],
                    ProbeKind.DOUBLED: [joined(*pair) for pair in pairwise([*rest, rest[0]])],
                }
                yield CheckTrial(writer.id, ordered[:ENROLMENT_K], probes)


def cut(signature: Signature, share: float) -> Signature:
    """The take of a signer who stopped after that share of the time."""
    return _piece(signature, 0, round(share * len(signature)))


def ending(signature: Signature, share: float) -> Signature:
    """The last `share` of a take's time, as when its beginning went into another take."""
    return _piece(signature, round((1 - share) * len(signature)), len(signature))


def split_at_longest_pause(signature: Signature) -> list[Signature]:
    """The two pieces of a take that was ended at its longest lift, or none if it has no lift."""
    lifts = [(before.stop, after.start) for before, after in pairwise(signature.strokes)]
    if not lifts:
        return []
    stop, start = max(lifts, key=lambda lift: lift[1] - lift[0])
    return [_piece(signature, 0, stop), _piece(signature, start, len(signature))]


def _piece(signature: Signature, start: int, stop: int) -> Signature:
    ink = start + np.flatnonzero(signature.contact[start:stop])
    return at_points(signature, slice(ink[0], ink[-1] + 1))


def joined(first: Signature, second: Signature) -> Signature:
    """The take of a signer who signed twice without waiting."""
    pause = round(_DOUBLED_PAUSE_S * RATE_HZ)
    pressure = None
    if first.pressure is not None and second.pressure is not None:
        pressure = np.r_[first.pressure, np.zeros(pause), second.pressure]
    return Signature(
        np.r_[first.x, np.linspace(first.x[-1], second.x[0], pause), second.x],
        np.r_[first.y, np.linspace(first.y[-1], second.y[0], pause), second.y],
        np.r_[first.contact, np.zeros(pause, bool), second.contact],
        np.r_[first.bridged, np.ones(pause, bool), second.bridged],
        pressure,
        in_mm=first.in_mm,
    )


def as_recorded(signature: Signature) -> Signature:
    return signature


def position_only(signature: Signature) -> Signature:
    """As from a device without pressure or tilt. Pen lifts are kept."""
    return replace(signature, pressure=None, azimuth=None, altitude=None)


def from_60_hz(signature: Signature) -> Signature:
    """As if sampled at 60 Hz, and then resampled to 100 Hz."""
    t = np.arange(0, signature.duration, 1 / 60)
    contact = signature.contact[np.round(t * RATE_HZ).astype(int)]
    x, y = (np.interp(t, signature.t, axis) for axis in (signature.x, signature.y))
    pressure, altitude = (
        None if channel is None else np.interp(t, signature.t, channel)
        for channel in (signature.pressure, signature.altitude)
    )
    return Signature.from_points(
        t, x, y, pressure, contact=contact, altitude=altitude, in_mm=signature.in_mm
    )


def _on_another_tablet(signature: Signature) -> Signature:
    """Unknown units, stretched as a 16:10 tablet is on a 16:9 screen, and a soft pressure curve."""
    pressure = None if signature.pressure is None else np.sqrt(signature.pressure)
    return replace(
        signature, x=signature.x * 40, y=signature.y * 36, pressure=pressure, in_mm=False
    )


def _with_hover(signature: Signature) -> Signature:
    """Lifts filled with random smooth curves, as a device with hover would record."""
    random = np.random.default_rng(len(signature))
    swing = np.zeros((2, len(signature)))
    for before, after in pairwise(signature.strokes):
        phase = np.linspace(0, np.pi, after.start - before.stop + 2)[1:-1]
        reach = 0.3 * signature.radius * min(1, len(phase) / 20)
        waves = np.sin(np.outer((1, 2, 3), phase)) / [[1], [2], [3]]
        swing[:, before.stop : after.start] = random.normal(0, reach, (2, 3)) @ waves
    x, y = signature.x + swing[0], signature.y + swing[1]
    return replace(signature, x=x, y=y, bridged=np.zeros(len(signature), bool))


DEVICES: dict[str, Callable[[Signature], Signature]] = {
    "as recorded": as_recorded,
    "without pressure": position_only,
    "at 60 Hz": from_60_hz,
    "other units and pressure curve": _on_another_tablet,
    "simulated hover": _with_hover,
}
