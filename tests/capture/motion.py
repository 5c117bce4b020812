"""A pen movement known in closed form, and the ways in which platforms stamp it."""

import numpy as np

from sigcap.capture.samples import SAMPLE, Device, Recording, Source

PEN = Device("Test pen", Source.PEN, "xcb")


def times(rate_hz, seconds=3):
    return np.arange(round(seconds * rate_hz) + 1) / rate_hz


def position(t):
    turn = 2 * np.pi * t
    return 20 * t + 5 * np.sin(3 * turn) + np.sin(7 * turn), 8 * np.cos(4.3 * turn)


def in_ticks(t):
    """As Windows stamps: whole milliseconds of a clock that moves every 15.6 ms."""
    return np.floor(np.floor(t * 64) / 64 * 1000) / 1000


def across_a_wrap(t):
    return (t + 2**32 / 1000 - 1) % (2**32 / 1000)


def stalled(t, stamp=-1):
    """0.4 s of samples share one stamp."""
    burst = (t > 1) & (t < 1.4)
    return np.where(burst, t[burst][stamp], t)


def recording(t, device=PEN, calibration=None, **columns):
    """A pen in contact at times `t` and lifted after the last, with `columns` replaced."""
    samples = np.zeros(len(t), SAMPLE)
    samples["x"], samples["y"] = position(t)
    samples["stamp_ms"], samples["arrival_ns"] = np.rint(t * 1000), t * 1e9
    samples["precise_ns"], samples["pressure"], samples["contact"] = -1, 0.4 + 0.01 * t, True
    for name, values in columns.items():
        samples[name] = values
    lift = samples[-1:].copy()
    lift["contact"] = lift["pressure"] = 0
    return Recording(np.concatenate((samples, lift)), device, calibration)
