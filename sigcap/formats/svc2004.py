"""SVC2004: a row count, then x, y, clock, button and, in Task 2, angles and pressure."""

from pathlib import Path

import numpy as np

from sigcap.signature import Signature


def read(path: Path) -> Signature:
    x, y, clock, button, azimuth, altitude, pressure = np.loadtxt(path, skiprows=1).T
    return Signature.from_points(
        clock / 1000,
        x / 100,
        y / 100,
        pressure / 1023,
        contact=~np.isin(button, (2, 4)),
        azimuth=azimuth / 10,
        altitude=altitude / 10,
        in_mm=True,
    )
