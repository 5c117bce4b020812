"""The kernels' vector arithmetic, against NumPy and plain loops."""

import numba
import numpy as np
import pytest

from sigcap.engine.kernels.logarithms import LOG_ZERO, TINY, exp2, log2
from sigcap.engine.kernels.scans import running_maxima, running_sums
from sigcap.engine.kernels.vectors import LANES, filled, load, store


def applied(function, values):
    @numba.njit
    def apply(values):
        for index in range(0, len(values), LANES):
            store(values, index, function(load(values, index)))
        return values

    return apply(values.copy())


def scanned(scan, before, first, second):
    @numba.njit
    def run(first, second):
        out = filled(before)
        for index in range(0, len(first), LANES):
            previous, out = scan(out, load(first, index), load(second, index))
            store(first, index, previous)
            store(second, index, out)
        return first, second

    return run(first.astype(np.float32), second.astype(np.float32))


def test_exp2_and_log2_are_good_to_single_precision():
    powers = np.linspace(-200, 20, 1024 * LANES, dtype=np.float32)
    expected = np.maximum(np.exp2(powers.astype(float)), TINY)
    np.testing.assert_allclose(applied(exp2, powers), expected, rtol=3e-7)
    values = np.geomspace(0.5, 2e4, 1024 * LANES, dtype=np.float32)
    np.testing.assert_allclose(applied(log2, values), np.log2(values), atol=2e-6)


@pytest.mark.parametrize(
    ("scan", "before", "step", "draw"),
    [
        (running_maxima, LOG_ZERO, lambda out, a, b: max(out, a) + b, "standard_normal"),
        (running_sums, 3.0, lambda out, a, b: out * a + b, "random"),
    ],
)
def test_a_scan_gives_what_a_loop_does(scan, before, step, draw):
    first, second = getattr(np.random.default_rng(0), draw)((2, 20 * LANES))
    expected = [before]
    for pair in zip(first, second, strict=True):
        expected.append(step(expected[-1], *pair))
    previous, out = scanned(scan, before, first, second)
    np.testing.assert_allclose(out, expected[1:], rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(previous, expected[:-1], rtol=1e-5, atol=1e-5)
