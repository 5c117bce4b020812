"""Dynamic time warping, sixteen cells at a time.

With d(i, j) the Euclidean distance between point i of one sequence and point j of the other, and
w the diagonal weight, the accumulated cost is

    D(i, j) = min(D(i-1, j) + d(i, j), D(i, j-1) + d(i, j), D(i-1, j-1) + w d(i, j))

The first sequence is cut into LANES stripes of equal height, one for each lane of a vector. In a
step, each stripe fills its part of one column. It is one column behind the stripe above it, whose
last cell it needs: stripe s fills column j in step j + s. Stripe 0 has the last lane, so that a
step's points of the second sequence are consecutive, and stay in registers all the way down.

Several second sequences are taken end to end, so that no lane idles between them. A point at
infinity follows each, and no path can cross it.

Each step also works out the next one's d, so that the recursion never waits for a root.
Step -1 does nothing else.

Points are float32, shape (points, channels).
"""

import math

import numpy as np
from numpy.typing import NDArray

from sigcap.arrays import Bools, Floats, Ints
from sigcap.engine.kernels.jit import kernel
from sigcap.engine.kernels.vectors import (
    LANES,
    Singles,
    aligned,
    below,
    filled,
    full,
    least,
    load,
    load_several,
    root,
    store,
    summed,
    window,
)

Choices = NDArray[np.uint16]
"""By step and row of a stripe, two bits a lane: whether the best way into the cell is from a side,
and whether the left side is better than the upper."""

_COST_FLOOR = 0.06  # Keeps a perfect match at one point from deciding a geometric mean.
_COSTS_PER_LOG = 15  # So many cannot overflow, since the square of each is a float32.


@kernel
def accumulate(
    a: Singles,
    others: Singles,
    starts: Ints,
    channels: tuple[int, ...],
    diagonal_weight: float,
    keep_choices: bool | np.bool_,
    distances: Floats,
) -> Choices:
    """distances[k] = D at the last cell of `a` against sequence k, over the sum of their lengths.

    Sequence k is others[starts[k] : starts[k + 1]]. The result, for `backtrack`, is empty without
    `keep_choices`. The first len(channels) channels count. That length is part of a tuple's type,
    so the loop over channels is unrolled.
    """
    n, count, used = len(a), len(distances), len(channels)
    height, steps = (n + LANES - 1) // LANES, starts[count] + count + LANES - 1
    stripes = _striped(a, height, used)
    columns = _separated(others, starts[: count + 1], used, steps + LANES)
    choices = np.empty((steps if keep_choices else 0, height, 2), np.uint16)
    cells = full(height * LANES, np.inf)  # D of the latest step, by row and lane.
    costs = full(height * LANES, np.inf)  # d of the coming step, likewise.
    weight, infinite = filled(diagonal_weight), filled(np.inf)
    bottom = bottom_before = infinite  # Each stripe's last cell, one and two steps ago.
    begun = ended = 0  # Sequences.
    last_stripe, last_row = (n - 1) // height, (n - 1) % height
    for step in range(-1, steps):
        corner = infinite  # D(-1, j - 1).
        if begun < count and step == starts[begun] + begun:
            corner, begun = filled(0.0), begun + 1
        up, diagonal = window(bottom, infinite, 1), window(bottom_before, corner, 1)
        points = load_several(columns, step + 1, steps + LANES, channels)
        for row in range(height):
            cost, left = load(costs, row * LANES), load(cells, row * LANES)
            squares = filled(0.0)
            for channel in range(used):
                difference = load(stripes, (row * used + channel) * LANES) - points[channel]
                squares = squares + difference * difference
            store(costs, row * LANES, root(squares))
            via_diagonal = diagonal + weight * cost
            best = least(up + cost, least(left + cost, via_diagonal))
            store(cells, row * LANES, best)
            if keep_choices:  # Those of step -1 go to the last step, which overwrites them.
                choices[step, row, 0] = below(best, via_diagonal)
                choices[step, row, 1] = below(left, up)
            up, diagonal = best, left
        bottom, bottom_before = up, bottom
        if ended < count and step - last_stripe == starts[ended + 1] + ended - 1:
            total = cells[last_row * LANES + LANES - 1 - last_stripe]
            distances[ended] = total / (n + starts[ended + 1] - starts[ended])
            ended += 1
    return choices


@kernel
def _striped(a: Singles, height: int, channels: int) -> Singles:
    """Flat, by row of a stripe, channel and lane. The last point repeats to fill the stripes."""
    stripes = aligned(height * channels * LANES)
    for row in range(height):
        for lane in range(LANES):
            i = np.uint64(min((LANES - 1 - lane) * height + row, len(a) - 1))
            for channel in range(channels):
                stripes[np.uint64((row * channels + channel) * LANES + lane)] = a[i, channel]
    return stripes


@kernel
def _separated(others: Singles, starts: Ints, channels: int, width: int) -> Singles:
    """Shape (channels, width): LANES - 1 infinities, then each sequence with one after it."""
    columns = np.full((channels, width), np.inf, np.float32)
    for k in range(len(starts) - 1):
        for j in range(starts[k], starts[k + 1]):
            for channel in range(channels):
                columns[channel, np.uint64(LANES - 1 + j + k)] = others[np.uint64(j), channel]
    return columns


@kernel
def backtrack(choices: Choices, n: int, m: int) -> Ints:
    """The cheapest path between sequences of n and m points, as (2, steps) indices."""
    path = np.empty((2, n + m - 1), np.int64)
    height = choices.shape[1]
    i, j, step = n - 1, m - 1, n + m - 1
    stripe, row = i // height, i % height
    while True:
        step -= 1
        path[0, step], path[1, step] = i, j
        if i == 0 and j == 0:
            return path[:, step:]
        lane = LANES - 1 - stripe
        from_side = choices[j + stripe, row, 0] >> lane & 1
        from_left = choices[j + stripe, row, 1] >> lane & 1
        goes_up = (i > 0) & ((j == 0) | (from_side & from_left == 0))
        goes_left = (j > 0) & ((i == 0) | (from_side <= from_left))
        i, j, row = i - goes_up, j - goes_left, row - goes_up
        if row < 0:
            stripe, row = stripe - 1, height - 1


@kernel
def residuals(
    a: Singles, b: Singles, channels: tuple[int, ...], diagonal_weight: float, out: Floats
) -> None:
    """Align two sequences and `_read_path`. Each point is padded to LANES channels."""
    starts = np.zeros(2, np.int64)
    starts[1] = len(b)
    choices = accumulate(a, b, starts, channels, diagonal_weight, np.bool_(True), np.empty(1))
    _read_path(choices, a, b, len(channels), diagonal_weight, out)


@kernel
def _read_path(
    choices: Choices, a: Singles, b: Singles, warped: int, diagonal_weight: float, out: Floats
) -> None:
    """Fill `out` with each channel's mean absolute residual along the cheapest path.

    Its last two places get the geometric mean of the costs over the first `warped` channels, and
    the share of steps that are not diagonal.
    """
    path = backtrack(choices, len(a), len(b))
    steps, channels = path.shape[1], len(out) - 2
    lanes = np.zeros(LANES, np.float32)
    lanes[:warped] = 1
    is_warped, sums, zero = load(lanes, 0), filled(0.0), filled(0.0)
    costs, is_sideways = np.empty(steps), np.empty(steps, np.bool_)
    for step in range(steps):
        i, j = path[0, step], path[1, step]
        is_sideways[step] = step > 0 and i + j == path[0, step - 1] + path[1, step - 1] + 1
        weight = 1.0 if is_sideways[step] else diagonal_weight
        difference = load(a, i * LANES) - load(b, j * LANES)
        sums = sums - filled(weight) * least(difference, zero - difference)
        costs[step] = np.sqrt(summed(is_warped * difference * difference)) + _COST_FLOOR
    store(lanes, 0, sums)
    sideways = is_sideways.sum()
    weights = sideways + diagonal_weight * (steps - sideways)
    for channel in range(channels):
        out[channel] = lanes[channel] / weights
    log_costs = _weighted_logs(costs, is_sideways, diagonal_weight)
    out[channels] = np.exp(log_costs / weights) - _COST_FLOOR
    out[channels + 1] = sideways / steps


@kernel
def _weighted_logs(costs: Floats, is_sideways: Bools, diagonal_weight: float) -> float:
    """The sum of weight * log(cost). A log is slow, so it is taken of long products."""
    total = 0.0
    for first in range(0, len(costs), _COSTS_PER_LOG):
        sideways = diagonal = 1.0
        for step in range(first, min(first + _COSTS_PER_LOG, len(costs))):
            sideways *= costs[step] if is_sideways[step] else 1.0
            diagonal *= 1.0 if is_sideways[step] else costs[step]
        total += math.log(sideways) + diagonal_weight * math.log(diagonal)
    return total
