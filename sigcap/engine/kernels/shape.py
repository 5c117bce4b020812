"""Geometry of the ink: simplifying a stroke, and counting where a trace crosses itself."""

from sigcap.arrays import Bools, Floats
from sigcap.engine.kernels.jit import kernel


@kernel
def mark_corners(x: Floats, y: Floats, tolerance: float, corner: Bools) -> None:
    """Douglas-Peucker: add corners until every point is within `tolerance` of the polyline.

    The first and the last point must be marked already.
    """
    first = 0
    while first < len(x) - 1:
        last = first + 1
        while not corner[last]:
            last += 1
        dx, dy = x[last] - x[first], y[last] - y[first]
        largest, furthest = tolerance**2, first
        for t in range(first + 1, last):
            px, py = x[t] - x[first], y[t] - y[first]
            along = min(max((px * dx + py * dy) / (dx * dx + dy * dy + 1e-300), 0.0), 1.0)
            squared_distance = (px - along * dx) ** 2 + (py - along * dy) ** 2
            if squared_distance > largest:
                largest, furthest = squared_distance, t
        if furthest > first:
            corner[furthest] = True
        else:
            first = last


@kernel
def count_crossings(x: Floats, y: Floats, inked: Bools) -> int:
    """How often the segments from vertex i to i + 1, where inked[i], cross one another."""
    count = 0
    for i in range(2, len(inked)):
        if inked[i]:
            ux, uy = x[i + 1] - x[i], y[i + 1] - y[i]
            for j in range(i - 1):
                vx, vy = x[j + 1] - x[j], y[j + 1] - y[j]
                wx, wy = x[j] - x[i], y[j] - y[i]
                # Two segments cross if the ends of each lie on opposite sides of the other.
                turn, side_j, side_i = ux * vy - uy * vx, ux * wy - uy * wx, vx * wy - vy * wx
                straddle = (side_j * (side_j + turn) < 0) & (side_i * (side_i + turn) < 0)
                count += 1 if straddle & inked[j] else 0
    return count
