"""The global verifier's 40 features of one signature. Lengths are in its RMS radii."""

import math
from typing import NamedTuple

import numpy as np

from sigcap.arrays import Bools, Floats
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.motion import slope

_DIRECTIONS = 8
_EPSILON = 1e-6  # Keeps the features of a dot or a line finite.


class _Statistics(NamedTuple):
    mean: float
    deviation: float
    lowest_at: int
    highest_at: int


@kernel
def features(x: Floats, y: Floats, contact: Bools, radius: float) -> Floats:
    """x and y are centred, and were divided by `radius`."""
    rows = np.empty((6, len(x)))  # x, y, their velocities and their accelerations.
    for t in range(len(x)):
        rows[0, t], rows[1, t] = x[t], y[t]
    for row in range(4):
        slope(rows[row], 1.0, rows[row + 2])
    count = 0
    for t in range(len(x)):  # Keep the ink alone.
        for row in range(6):
            rows[row, count] = rows[row, t]
        count += contact[t]
    dx, dy = rows[2, :count], rows[3, :count]
    out = np.zeros(40)
    _timing(contact, count, out[:4])
    _shape(rows[0, :count], rows[1, :count], radius, out[4:18])
    _motion(dx, dy, rows[4, :count], rows[5, :count], out[18:32])
    _directions(dx, dy, out[32:])
    return out


@kernel
def _timing(contact: Bools, inked: int, out: Floats) -> None:
    """4 features: duration, strokes, and the shares of time in contact and in stroke 1."""
    n, strokes, first_lift = len(contact), 0, len(contact)
    for t in range(n):
        if not contact[t]:
            first_lift = min(first_lift, t)
        elif t == 0 or not contact[t - 1]:
            strokes += 1
    out[0], out[1], out[2], out[3] = math.log(n), math.log(strokes), inked / n, first_lift / n


@kernel
def _shape(x: Floats, y: Floats, radius: float, out: Floats) -> None:
    """14 features: size, aspect, extent, slant, and the ink's ends, centroid and extremes."""
    n, of_x, of_y = len(x), _statistics(x), _statistics(y)
    width, height = of_x.deviation + _EPSILON, of_y.deviation + _EPSILON
    out[0], out[1] = math.log(radius), math.log(width / height)
    for t in range(n):
        out[4] += (x[t] - of_x.mean) * (y[t] - of_y.mean) / (n * width * height)
    for axis in range(2):
        values, of = (y, of_y) if axis else (x, of_x)
        low = values[of.lowest_at]
        extent = values[of.highest_at] - low + _EPSILON
        out[2 + axis] = math.log(extent)
        out[5 + axis] = (values[0] - low) / extent
        out[7 + axis] = (values[-1] - low) / extent
        out[9 + axis] = (of.mean - low) / extent
    out[11], out[12], out[13] = of_x.highest_at / n, of_y.highest_at / n, of_y.lowest_at / n


@kernel
def _motion(dx: Floats, dy: Floats, ax: Floats, ay: Floats, out: Floats) -> None:
    """14 features: ink length, speed, acceleration, and each axis's direction and reversals."""
    n = len(dx)
    speed, acceleration = np.empty(n), np.empty(n)
    for t in range(n):
        speed[t] = math.sqrt(dx[t] ** 2 + dy[t] ** 2)
        acceleration[t] = math.sqrt(ax[t] ** 2 + ay[t] ** 2)
    of_speed, of_acceleration = _statistics(speed), _statistics(acceleration)
    mean = of_speed.mean + _EPSILON
    out[0], out[1], out[2] = n * of_speed.mean, mean, speed[of_speed.highest_at]
    out[3], out[4] = of_speed.deviation, of_acceleration.mean
    out[5] = acceleration[of_acceleration.highest_at]
    for index in range(6):
        out[index] = math.log(out[index] + _EPSILON)
    slow = 0
    for t in range(n):
        slow += speed[t] < mean / 2
    out[6], out[7] = of_speed.highest_at / n, slow / n
    for axis in range(2):
        velocity, travel, forward, reversals = dy if axis else dx, 0.0, 0, 0
        for t in range(n):
            travel += abs(velocity[t])
            forward += velocity[t] > _EPSILON
            reversals += t > 0 and (velocity[t] > _EPSILON) != (velocity[t - 1] > _EPSILON)
        out[8 + axis] = math.log(travel / n + _EPSILON)
        out[10 + axis], out[12 + axis] = forward / n, math.log(1 + reversals)


@kernel
def _directions(dx: Floats, dy: Floats, out: Floats) -> None:
    """8 features: the share of the ink's length in each of eight compass directions."""
    total = _EPSILON
    for t in range(len(dx)):
        length = math.sqrt(dx[t] ** 2 + dy[t] ** 2)
        out[round(math.atan2(dx[t], dy[t]) / math.tau * _DIRECTIONS) % _DIRECTIONS] += length
        total += length
    for direction in range(_DIRECTIONS):
        out[direction] /= total


@kernel
def _statistics(values: Floats) -> _Statistics:
    total = squares = 0.0
    lowest_at = highest_at = 0
    for t in range(len(values)):
        total += values[t]
        lowest_at = t if values[t] < values[lowest_at] else lowest_at
        highest_at = t if values[t] > values[highest_at] else highest_at
    mean = total / len(values)
    for value in values:
        squares += (value - mean) ** 2
    return _Statistics(mean, math.sqrt(squares / len(values)), lowest_at, highest_at)
