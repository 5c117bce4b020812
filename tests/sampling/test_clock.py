import numpy as np
import pytest

from sigcap import SigcapError, Signature
from sigcap.sampling.clock import repair
from tests.capture.motion import across_a_wrap, in_ticks, position, stalled, times

STAMPINGS = {
    "whole milliseconds": lambda t: np.floor(t * 1000) / 1000,
    "ticks": in_ticks,
    "ticks across a wrap": lambda t: across_a_wrap(in_ticks(t)),
    "a burst stamped late": stalled,
    "a burst stamped early": lambda t: stalled(t, 0),
    "a burst in ticks": lambda t: in_ticks(stalled(t)),
    "jitter": lambda t: t + np.random.default_rng(0).uniform(0, 0.004, len(t)),
    "once a screen refresh": lambda t: np.ceil(t * 60) / 60 + t / 1000,
}


@pytest.mark.parametrize("rate", [60, 75, 100, 133, 200, 240, 400])
@pytest.mark.parametrize("stamping", STAMPINGS)
def test_true_time_comes_back(rate, stamping):
    t = times(rate)
    axis = repair(STAMPINGS[stamping](t), *position(t))
    assert np.abs(axis.t - t).max() < 0.012
    assert np.abs(np.diff(axis.t) * rate - 1).mean() < 0.03
    assert 1 / axis.period == pytest.approx(rate, rel=0.02)


@pytest.mark.parametrize("rate", [100, 200, 400])
def test_real_gaps_survive_coarse_stamps(rate):
    t = times(rate)
    t = t[((t < 1) | (t > 1.12)) & ((t < 2) | (t > 2.5))]
    axis = repair(in_ticks(t), *position(t))
    assert np.abs(axis.t - t).max() < 0.008


@pytest.mark.parametrize("rate", [100, 133, 200, 400])
@pytest.mark.parametrize("phase", [0, 0.005, 0.011])
def test_short_strokes_without_hover_keep_their_times_in_ticks(rate, phase):
    t = times(rate)
    t = t[t % 0.27 < 0.245]
    axis = repair(in_ticks(t + phase), *position(t), np.diff(t) > 1.5 / rate)
    assert np.abs(axis.t - t).max() < 0.6 / rate


def test_real_signatures_keep_their_speed_in_ticks_without_hover(svc):
    for writer in svc.values():
        source = writer.genuine[0]
        t = np.arange(0, source.duration, 1 / 200)
        contact = source.contact[np.rint(t * 100).astype(int)]
        reported = contact | np.append(False, contact[:-1])  # The lift, and then silence.
        t, contact = t[reported], contact[reported]
        x, y = (np.interp(t, source.t, axis) for axis in (source.x, source.y))
        clean, ticked = (
            Signature.from_points(stamps, x, y, contact=contact).speed
            for stamps in (t, in_ticks(t))
        )
        shared = min(len(clean), len(ticked)) - 2  # The last steps stretch to the last sample.
        assert np.corrcoef(clean[:shared], ticked[:shared])[0, 1] >= 0.98


def test_true_but_uneven_times_are_kept():
    t = np.cumsum(np.random.default_rng(1).uniform(0.002, 0.012, 400))
    axis = repair(t, *position(t))
    np.testing.assert_array_equal(axis.t, t - t[0])
    assert not axis.refitted


def test_a_sample_reported_twice_takes_no_time():
    t = np.insert(times(200), 300, 1.5)
    np.testing.assert_allclose(repair(t, *position(t)).t, t, atol=1e-9)


def test_repairs_are_counted():
    t = times(100)
    stamps = t.copy()
    stamps[50], stamps[200] = t[49], t[198]
    axis = repair(across_a_wrap(stamps), *position(t))
    assert {"wraps": 1, "backward stamps": 1, "repeated stamps": 1}.items() <= axis.repairs.items()
    np.testing.assert_allclose(axis.t, t, atol=0.002)


@pytest.mark.parametrize(
    ("stamps", "cause"),
    [
        (times(100)[::-1], "backwards"),
        (np.arange(301) % 40 / 100, "point 41, time runs backwards by 0.39 s"),
        (np.arange(301) % 9 / 100, "backwards"),
        (np.zeros(301), "same time"),
    ],
)
def test_hopeless_stamps_are_refused(stamps, cause):
    with pytest.raises(SigcapError, match=cause):
        repair(stamps, *position(times(100)))
