"""Known faults to put into a genuine signature. Each gives the points at which it put them."""

from dataclasses import replace

import numpy as np

from sigcap import Signature


def part_of_the_ink(signature, start, stop):
    """The points between two shares of the time spent on the paper."""
    down = np.flatnonzero(signature.contact)
    return slice(down[int(start * (len(down) - 1))], down[int(stop * (len(down) - 1))] + 1)


def retimed(signature, part, factor):
    steps = np.full(len(signature), 0.01)
    steps[part] *= factor
    t = np.cumsum(steps) - steps[0]
    grid = np.arange(round(t[-1] * 100) + 1) / 100
    nearest = np.interp(grid, t, np.arange(len(t))).round().astype(int)
    contact = signature.contact[nearest]
    x, y, pressure = (np.interp(grid, t, v) for v in (signature.x, signature.y, signature.pressure))
    changed = Signature(x, y, contact, signature.bridged[nearest], pressure * contact, in_mm=True)
    return changed, slice(*np.searchsorted(nearest, part.indices(len(signature))[:2]))


def slowed(signature, rng):
    """A quarter of the writing, anywhere, at half speed."""
    start = rng.uniform(0, 0.75)
    return retimed(signature, part_of_the_ink(signature, start, start + 0.25), 2)


def shifted(signature, stroke, shift):
    """The way through the air bends to meet the stroke in its new place."""
    down = np.flatnonzero(signature.contact)
    share = np.interp(
        np.arange(len(signature)), down, (down >= stroke.start) & (down < stroke.stop)
    )
    return replace(
        signature, x=signature.x + shift.real * share, y=signature.y + shift.imag * share
    )


def moved(signature, rng):
    """A stroke with 5 to 45 % of the ink, moved any way by half the signature's RMS radius."""
    lengths = np.array([signature.speed[stroke].sum() for stroke in signature.strokes])
    movable = np.flatnonzero(np.abs(lengths / lengths.sum() - 0.25) < 0.2)
    if not len(movable):
        return None
    stroke = signature.strokes[rng.choice(movable)]
    shift = 0.5 * signature.radius * np.exp(2j * np.pi * rng.random())
    return shifted(signature, stroke, shift), stroke


def flattened(signature, rng=None, part=slice(None)):
    """The same mean pressure, without its rise and fall."""
    pressure = signature.pressure.copy()
    down = signature.contact[part]
    pressure[part] = pressure[part][down].mean() * down
    return replace(signature, pressure=pressure), slice(*part.indices(len(signature))[:2])


def partly_flattened(signature, rng):
    """Even pressure through a third of the writing, anywhere."""
    start = rng.uniform(0, 2 / 3)
    return flattened(signature, part=part_of_the_ink(signature, start, start + 1 / 3))


def cut_short(signature, rng):
    """The last 15 to 50 % of the line is left out."""
    length = np.cumsum(signature.speed * signature.contact)
    kept = slice(np.searchsorted(length, rng.uniform(0.5, 0.85) * length[-1]))
    channels = signature.t, signature.x, signature.y, signature.pressure
    shorter = Signature.from_points(
        *(channel[kept] for channel in channels), contact=signature.contact[kept], in_mm=True
    )
    return shorter, slice(len(shorter) - 1, len(shorter))
