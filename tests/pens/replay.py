"""Writes a Signature with a pen: any of this package's, which share their methods."""

import time

import numpy as np

from sigcap.capture.samples import pen_tilts


def pen_path(signature, box, rate_hz=200):
    """Rows of (t, x, y, pressure, x tilt, y tilt): the signature centred in `box`, undistorted.

    `box` is (left, top, width, height) in pixels. Pressure is 0 in the air.
    """
    t = np.arange(round(signature.duration * rate_hz) + 1) / rate_hz

    def channel(values):
        return np.interp(t, signature.t, values)

    left, top, width, height = box
    x, y = channel(signature.x), channel(-signature.y)
    scale = min(width / (np.ptp(x) or 1), height / (np.ptp(y) or 1))
    x = left + width / 2 + (x - (x.min() + x.max()) / 2) * scale
    y = top + height / 2 + (y - (y.min() + y.max()) / 2) * scale
    pressure = np.full(len(signature), 0.5) if signature.pressure is None else signature.pressure
    inked = np.interp(t, signature.t[signature.contact], pressure[signature.contact])
    pressure = np.maximum(inked, 0.01) * (channel(signature.contact) > 0.5)
    tilts = np.zeros((2, len(signature)))
    if signature.azimuth is not None and signature.altitude is not None:
        tilts = pen_tilts(signature.azimuth, signature.altitude)
    return np.column_stack((t, x, y, pressure, *map(channel, tilts)))


def real_time():
    """A `wait_until` that keeps pace with the wall clock from now on."""
    start = time.perf_counter()
    return lambda t: time.sleep(max(0.0, start + t - time.perf_counter()))


def play(pen, path, wait_until=None):
    """Send a `pen_path` and lift the pen. `wait_until(t)` is called before each sample."""
    wait_until = wait_until or real_time()
    touching = False
    for t, x, y, pressure, *tilt in path.tolist():
        wait_until(t)
        pen.tilt = tuple(tilt)
        if (pressure > 0) == touching:
            pen.move(x, y, pressure)
        elif touching:
            pen.up(x, y)
        else:
            pen.down(x, y, pressure)
        touching = pressure > 0
    if touching:
        wait_until(t + 0.005)
        pen.up(x, y)


def replay(pen, signature, box, rate_hz=200):
    """Bring the X11 pen in, write in real time, and take it away. Gives the path sent.

    A busy machine holds the pen up, and the X server's stamps then truly differ from the path's
    times. `pen.late_s` keeps the most by which they may.
    """
    path = pen_path(signature, box, rate_hz)
    pen.enter(*path[0, 1:3])
    start = due = time.perf_counter()

    def note_lateness():
        pen.late_s = max(pen.late_s, time.perf_counter() - due)

    def wait_until(t):
        nonlocal due
        if time.perf_counter() < start + t:
            pen.sync()
        note_lateness()
        due = start + t
        time.sleep(max(0.0, due - time.perf_counter()))

    play(pen, path, wait_until)
    pen.sync()
    note_lateness()
    pen.leave()
    return path
