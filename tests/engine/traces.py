"""Signatures made or altered for the engine's tests."""

from dataclasses import replace

import numpy as np

from sigcap import Signature


def trace(x, y, *, in_mm=False, bridged=None):
    x, y = np.array(x, float), np.array(y, float)
    bridged = np.zeros(len(x), bool) if bridged is None else bridged
    return Signature(x, y, ~bridged, bridged, in_mm=in_mm)


def moved(signature, scale=1.0, dx=0.0, dy=0.0):
    return replace(signature, x=signature.x * scale + dx, y=signature.y * scale + dy, in_mm=False)


def retimed(signature, factor):
    """The same ink, taking `factor` times as long."""
    old = np.arange(len(signature))
    new = np.linspace(0, old[-1], round(len(old) * factor))
    return trace(np.interp(new, old, signature.x), np.interp(new, old, signature.y))


def paused(signature, points):
    """With a gap of so many points, and no samples, at its middle."""
    half = len(signature) // 2
    steps = np.insert(np.arange(len(signature)), half, np.zeros(points)).astype(float)
    steps[half : half + points] = np.linspace(half - 1, half, points + 2)[1:-1]
    old = np.arange(len(signature))
    x, y = np.interp(steps, old, signature.x), np.interp(steps, old, signature.y)
    return trace(x, y, bridged=steps % 1 > 0)


def loops(points, turns=3.0, radius=5.0, **options):
    angle = np.linspace(0, 2 * np.pi * turns, points)
    return trace(radius * np.cos(angle), radius * np.sin(angle), **options)
