"""Between Qt's two tilts and the azimuth and altitude of signature databases, all in degrees.

The x tilt is positive when the top of the pen leans right, the y tilt when it leans towards the
writer. Each is the pen's angle from upright as projected on one vertical plane.
"""

import numpy as np
from numpy.typing import ArrayLike

from sigcap.arrays import Floats


def pen_angles(x_tilt: ArrayLike, y_tilt: ArrayLike) -> tuple[Floats, Floats]:
    """Azimuth, clockwise from the tablet's top edge, and altitude above its surface."""
    right, down = np.tan(np.radians(np.array([x_tilt, y_tilt], float)))
    azimuth = np.degrees(np.arctan2(right, -down)) % 360
    return azimuth, np.degrees(np.arctan2(1, np.hypot(right, down)))


def pen_tilts(azimuth: ArrayLike, altitude: ArrayLike) -> tuple[Floats, Floats]:
    """The x and y tilt: the inverse of `pen_angles`."""
    around, above = np.radians(np.array([azimuth, altitude], float))
    reach, height = np.cos(above), np.sin(above)
    return (
        np.degrees(np.arctan2(np.sin(around) * reach, height)),
        np.degrees(np.arctan2(-np.cos(around) * reach, height)),
    )
