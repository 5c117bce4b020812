from dataclasses import replace

import numpy as np
import pytest

from sigcap import SigcapError
from sigcap.capture.derive import derive, join
from sigcap.capture.samples import Calibration, Source, pen_angles, pen_tilts
from tests.capture.motion import PEN, in_ticks, position, recording, times

T = times(200)


def test_each_axis_has_its_own_scale_and_y_runs_up():
    made = derive(recording(T, calibration=Calibration(0.1, 0.25, "sheet", ""))).signature
    x, y = position(made.t)
    np.testing.assert_allclose([made.x, made.y], [0.1 * x, -0.25 * y], atol=0.005)
    assert made.in_mm
    assert not derive(recording(T)).signature.in_mm


@pytest.mark.parametrize(
    ("tilts", "angles"), [((30, 0), (90, 60)), ((0, 30), (180, 60)), ((45, 45), (135, 35.264))]
)
def test_tilt_becomes_azimuth_and_altitude(tilts, angles):
    made = derive(recording(T, x_tilt=tilts[0], y_tilt=tilts[1])).signature
    assert (made.azimuth[50], made.altitude[50]) == pytest.approx(angles, abs=1e-3)


def test_the_two_tilt_conversions_are_inverse():
    tilts = np.random.default_rng(0).uniform(-80, 80, (2, 1000))
    np.testing.assert_allclose(pen_tilts(*pen_angles(*tilts)), tilts, atol=1e-9)


def test_channels_that_the_device_lacks_are_absent():
    assert derive(recording(T)).signature.azimuth is None
    for device, pressure in (
        (replace(PEN, source=Source.MOUSE), 1),
        (replace(PEN, platform="windows"), 0.5),
        (PEN, 0),
    ):
        assert derive(recording(T, device, pressure=pressure)).signature.pressure is None
    assert derive(recording(T, pressure=1)).signature.pressure.min() == 1


COARSE = in_ticks(T) * 1000
PRECISE = 5e12 + T * 1e9


@pytest.mark.parametrize(
    ("columns", "clock"),
    [
        ({}, "event"),
        ({"stamp_ms": COARSE}, "event, rate fitted"),
        ({"stamp_ms": COARSE, "precise_ns": PRECISE}, "precise"),
        ({"precise_ns": np.where(T == 1, -1, PRECISE)}, "precise"),
        ({"precise_ns": PRECISE * 10}, "event"),
        ({"stamp_ms": 0}, "arrival"),
        ({"stamp_ms": T * 1000 + (T > 1) * 3.6e6}, "arrival"),
    ],
)
def test_the_best_sensible_clock_is_used_and_named(columns, clock):
    capture = derive(recording(T, **columns))
    assert capture.timing.clock == clock
    assert capture.timing.rate_hz == pytest.approx(200, rel=0.01)
    assert capture.signature.duration == pytest.approx(3, abs=0.011)


def test_lost_samples_a_rest_and_a_pen_out_of_range_are_told_apart():
    t = T[(T <= 1) | (T >= 1.3)]
    lost = derive(recording(t))
    assert (lost.timing.lost_s, len(lost.signature.strokes)) == (pytest.approx(0.295), 1)
    x, y = position(T[: len(t)])
    rested = derive(recording(t, x=x, y=y))
    assert (rested.timing.lost_s, len(rested.signature.strokes)) == (0, 1)
    away = derive(recording(t, entered=t == 1.3))
    assert (away.timing.lost_s, len(away.signature.strokes)) == (0, 2)


def test_a_take_that_ends_in_mid_stroke_says_so():
    whole = recording(T)
    assert derive(whole).timing.repairs == {}
    cut = replace(whole, samples=whole.samples[:300])
    assert derive(cut).timing.repairs == {"unfinished stroke": 1}


def test_joined_takes_keep_the_true_pause():
    first, second = recording(T), recording(T + 7)
    made = join(first, second).signature
    assert made.strokes == [slice(0, 301), slice(700, 1001)]
    with pytest.raises(SigcapError, match="does not follow"):
        join(second, first)
    with pytest.raises(SigcapError, match="pen or its calibration"):
        join(first, replace(second, device=replace(PEN, name="Other")))


def test_a_hiccup_of_the_clock_in_a_fast_stroke_is_no_loss():
    fastest = np.hypot(*np.diff(position(T))).argmax()
    stamps = T * 1000 + 120 * (np.arange(len(T)) > fastest)
    assert derive(recording(T, stamp_ms=np.rint(stamps))).timing.lost_s == 0


@pytest.mark.parametrize("stamped", [lambda t: t, in_ticks])
def test_a_very_slow_forgery_keeps_its_long_pauses_whole_or_joined(stamped):
    pieces = [T + start for start in (0, 33, 66, 87)]
    t = np.concatenate(pieces)
    whole = derive(recording(t, stamp_ms=stamped(t) * 1000, entered=np.isin(t, (33, 66, 87))))
    first, *rest = (recording(each, stamp_ms=stamped(each) * 1000) for each in pieces)
    for piece in rest:
        first = join(first, piece).recording
    for capture in (whole, derive(first)):
        starts = [stroke.start for stroke in capture.signature.strokes]
        assert starts == pytest.approx([0, 3300, 6600, 8700], abs=2)
        assert capture.timing.lost_s == 0
