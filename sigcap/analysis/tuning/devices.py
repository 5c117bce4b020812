"""A signature as other devices would have recorded it."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sigcap.signature import RATE_HZ, Signature


def as_recorded(signature: Signature) -> Signature:
    return signature


def position_only(signature: Signature) -> Signature:
    return replace(signature, pressure=None, azimuth=None, altitude=None)


def from_60_hz(signature: Signature) -> Signature:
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
    """Gaps filled by a pen that swings wide of the straight line, differently each time."""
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
