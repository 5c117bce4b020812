"""The pen's movement as time functions, which the tuned verifier aligns and compares."""

import math

import numpy as np

from sigcap.arrays import Bools, Floats, Ints
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.vectors import LANES, Singles

# The rows that `channels` returns. Lengths are in RMS radii, but for x and y, and time in points.
CHANNELS = (
    *("x", "y", "dx", "dy", "ax", "ay", "speed", "log speed"),
    *("cos", "sin", "tangential", "normal", "pressure"),
)

_ROWS = len(CHANNELS)
_NEGLIGIBLE_SHARE = 1e-3  # Of the mean speed or a channel's peak. Less is rounding noise.
SLOW_SHARE = 0.1  # Of the mean speed. Added before taking logs, so that a rest is not infinite.
_TINY = 1e-6  # Keeps a dot's logs finite.


@kernel
def slope(values: Floats, scale: float, out: Floats) -> None:
    """`scale` times the first derivative, per point, smoothed over 40 ms by weights 1, 3, 3, 1."""
    n = len(values)
    first = second = 0.0  # The four steps around point t. Beyond either end they are 0.
    third = values[1] - values[0] if n > 1 else 0.0
    for t in range(n):
        fourth = values[t + 2] - values[t + 1] if t + 2 < n else 0.0
        out[t] = scale * (first + 3 * (second + third) + fourth) / 8
        first, second, third = second, third, fourth


@kernel
def channels(
    pen_x: Floats, pen_y: Floats, pressure: Floats, points: Ints, straighten: bool
) -> tuple[Floats, float, float]:
    """CHANNELS, which hold at `points`, and the sums of speed and of jerk over those.

    `points` give the centre and the radius. With `straighten`, the pen moves in a straight line
    from one to the next, so that hover makes no difference. `pressure` may be empty.
    """
    n, count = len(pen_x), len(points)
    rows = np.zeros((_ROWS, n))
    x, y, dx, dy, ax, ay, speed = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6]
    squares = _centre(pen_x, points, straighten, x) + _centre(pen_y, points, straighten, y)
    per_radius = math.sqrt(count / squares) if squares else 1.0
    for axis in range(2):
        slope(rows[axis], per_radius, rows[2 + axis])
        slope(rows[2 + axis], 1.0, rows[4 + axis])
    for t in range(n):
        speed[t] = math.sqrt(dx[t] ** 2 + dy[t] ** 2)
    jerks = np.empty((2, n))
    for axis in range(2):
        slope(rows[4 + axis], 1.0, jerks[axis])
    length = jerk = 0.0
    for t in points:
        length += speed[t]
        jerk += math.sqrt(jerks[0, t] ** 2 + jerks[1, t] ** 2)

    mean_speed = length / count + _TINY
    log_speed, cos, sin, tangential, normal = rows[7], rows[8], rows[9], rows[10], rows[11]
    slope(speed, 1.0, tangential)
    for t in points:
        log_speed[t] = math.log(speed[t] + SLOW_SHARE * mean_speed)
        nonzero_speed = speed[t] + _NEGLIGIBLE_SHARE * mean_speed
        cos[t], sin[t] = dx[t] / nonzero_speed, dy[t] / nonzero_speed
        normal[t] = cos[t] * ay[t] - sin[t] * ax[t]
        rows[12, t] = pressure[t] if len(pressure) else 0.0
    return rows, length + _TINY, jerk + _TINY


@kernel
def _centre(values: Floats, points: Ints, straighten: bool, out: Floats) -> float:
    """Write `values` less their mean over `points`, and return the sum of squares there."""
    origin = values[points[0]]  # Taken off first, so that what is constant becomes exactly 0.
    for t in range(len(values)):
        out[t] = values[t] - origin
    if straighten:
        for t in range(points[0]):
            out[t] = 0.0
        for k in range(1, len(points)):
            left, right = points[k - 1], points[k]
            for t in range(left + 1, right):
                out[t] = out[left] + (out[right] - out[left]) / (right - left) * (t - left)
        for t in range(points[-1] + 1, len(values)):
            out[t] = out[points[-1]]
    total = squares = 0.0
    for t in points:
        total += out[t]
    for t in range(len(values)):
        out[t] -= total / len(points)
    for t in points:
        squares += out[t] ** 2
    return squares


@kernel
def standardised(rows: Floats, chosen: Ints, points: Ints, count: int) -> Singles:
    """The `chosen` rows at `points`, as (points, LANES) with zeros in the spare columns.

    The first `count` are scaled to mean 0 and variance 1, or to 0 if they are constant.
    """
    table = np.zeros((len(points), LANES), np.float32)
    for column in range(len(chosen)):
        row, mean, scale = rows[chosen[column]], 0.0, 1.0
        if column < count:
            peak = squares = 0.0
            for t in points:
                mean += row[t]
                peak = max(peak, abs(row[t]))
            mean /= len(points)
            for t in points:
                squares += (row[t] - mean) ** 2
            deviation = math.sqrt(squares / len(points))
            scale = 1 / deviation if deviation > 1e-9 * peak else 0.0
        for k in range(len(points)):
            table[k, column] = (row[points[k]] - mean) * scale
    return table


@kernel
def varies(channel: Floats, contact: Bools) -> bool:
    """Whether a channel changes by more than rounding noise while the pen is in contact."""
    low, high = math.inf, -math.inf
    for t in range(len(channel)):
        if contact[t]:
            low, high = min(low, channel[t]), max(high, channel[t])
    return high - low > _NEGLIGIBLE_SHARE * abs(high)


@kernel
def mean_tilt(azimuth: Floats, altitude: Floats, points: Ints) -> complex:
    """The mean over `points` of a unit pen's shadow on the tablet. The angles are in degrees."""
    along = across = 0.0
    for t in points:
        shadow, direction = math.cos(math.radians(altitude[t])), math.radians(azimuth[t])
        along += shadow * math.cos(direction)
        across += shadow * math.sin(direction)
    return complex(along / len(points), across / len(points))
