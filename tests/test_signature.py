import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sigcap
from sigcap import SigcapError, Signature
from sigcap.synthetic import SyntheticSigner
from tests.capture.motion import position, times

RATES = [60, 133, 200, 400, 1000]
CHANNELS = ("x", "y", "contact", "bridged", "pressure", "azimuth", "altitude")


@pytest.mark.parametrize("seed", range(10))
def test_points_on_the_grid_give_what_points_a_hair_off_it_give(seed):
    rng, t = np.random.default_rng(seed), times(100)
    x, y = rng.standard_cauchy((2, 301)).cumsum(axis=1)
    contact = rng.random(301) < 0.8
    given = {
        "pressure": rng.random(301),
        "contact": contact,
        "stroke_starts": (None, ~np.roll(contact, 1), rng.random(301) < 0.02)[seed % 3],
        "azimuth": rng.uniform(-50, 400, 301),
        "altitude": rng.uniform(30, 90, 301),
    }
    on, off = (Signature.from_points(t * pace, x, y, **given) for pace in (1, 1 - 2e-9))
    for name in CHANNELS:
        np.testing.assert_allclose(getattr(on, name), getattr(off, name), atol=1e-3, err_msg=name)


def test_100_hz_passes_through_unchanged():
    rng, t = np.random.default_rng(0), times(100)
    x, y, pressure = rng.normal(size=301), rng.normal(size=301), rng.uniform(0.1, 1, 301)
    pressure[100:120] = 0
    made = Signature.from_points(t + 77.7, x, y, pressure)
    np.testing.assert_array_equal([made.x, made.y], [x, y])
    np.testing.assert_allclose(made.pressure, pressure, atol=1e-9)
    assert made.strokes == [slice(0, 100), slice(120, 301)]
    assert (made.azimuth, made.altitude, made.bridged.any()) == (None, None, False)


@pytest.mark.parametrize("rate", RATES)
def test_any_rate_gives_the_same_curve(rate):
    made = Signature.from_points(times(rate), *position(times(rate)))
    assert made.duration == 3
    error = np.abs(np.array([made.x, made.y]) - position(made.t))
    assert error[:, 2:-2].max() < 0.02


def test_personal_entropy_does_not_depend_on_the_rate():
    gestures = [SyntheticSigner(14, duration=2).gesture(take) for take in range(5)]
    entropies = [
        sigcap.personal_entropy([Signature.from_points(*g.points(rate)[:4]) for g in gestures])
        for rate in (100, *RATES)
    ]
    np.testing.assert_allclose(entropies, entropies[0], rtol=0.01)


@pytest.mark.parametrize(("rate", "hum"), [(133, 60), (200, 70), (400, 97), (1000, 303)])
def test_nothing_aliases(rate, hum):
    t = times(rate)
    made = Signature.from_points(t, t, np.sin(2 * np.pi * hum * t))
    assert np.abs(made.y[10:-10]).max() < 0.01


@pytest.mark.parametrize("rate", RATES)
def test_pen_edges_stay_sharp_and_pressure_within_its_range(rate):
    t = times(rate)
    pressure = np.select([t < 1, t < 1.5, t < 2], [0.8, 0, 0.2], 1.0)
    made = Signature.from_points(t, *position(t), pressure)
    first, second = made.strokes
    assert abs(first.stop - 100) <= 1
    assert abs(second.start - 150) <= 1
    np.testing.assert_allclose(made.pressure[first], 0.8)
    assert made.pressure[second].min() == pytest.approx(0.2)
    assert made.pressure.max() == 1
    assert not made.pressure[~made.contact].any()


def test_the_briefest_dot_keeps_a_point():
    t = times(400)
    pressure = np.where((t < 1) | (t > 2), 0.5, 0)
    pressure[601] = 0.3
    made = Signature.from_points(t, *position(t), pressure)
    assert made.pressure[made.strokes[1]].tolist() == [0.3]


@pytest.mark.parametrize("rate", [100, 133, 200, 1000])
def test_a_lift_of_one_sample_survives_wherever_it_falls(rate):
    t = times(rate)
    for lift in range(rate, rate + 12):
        made = Signature.from_points(t, *position(t), np.arange(len(t)) != lift)
        assert len(made.strokes) == 2
        assert made.duration == 3
        assert np.abs(np.array([made.x, made.y]) - position(made.t))[:, 2:-2].max() < 0.02


@pytest.mark.parametrize("rate", [100, 133, 200, 400])
@pytest.mark.parametrize("told_by", ["stroke_starts", "pressure"])
@given(sizes=st.lists(st.integers(12, 30), min_size=2, max_size=4), dot=st.booleans())
@settings(max_examples=15)
def test_a_jump_with_no_time_in_the_air_is_never_inked(rate, told_by, sizes, dot):
    """Each stroke is level, and far above the one before."""
    sizes = [sizes[0], *[2] * dot, *sizes[1:]]
    level, n = np.repeat(np.arange(len(sizes)), sizes), np.arange(sum(sizes))
    starts = np.diff(level, prepend=0) > 0
    told = {told_by: starts if told_by == "stroke_starts" else ~starts}
    made = Signature.from_points(n / rate, n, 100 * level, **told)
    assert len(made.strokes) == len(sizes)
    for number, stroke in enumerate(made.strokes):
        np.testing.assert_allclose(made.y[stroke], 100 * number, atol=1e-6)
        assert made.x[stroke][-1] == pytest.approx(
            n[level == number][-1], abs=2 * (dot and number == 1)
        )
    assert made.duration == pytest.approx(n[-1] / rate, abs=0.011)


def test_a_flicker_faster_than_the_grid_does_not_shift_what_follows():
    t = times(1000)
    made = Signature.from_points(t, *position(t), (t > 1) | (np.arange(len(t)) % 2 == 0))
    assert made.duration == 3
    assert made.contact[110:].all()
    np.testing.assert_allclose(made.x[110:-2], position(made.t)[0][110:-2], atol=0.02)


@pytest.mark.parametrize("rate", RATES)
def test_a_final_flick_keeps_its_end_and_gains_little_speed(rate):
    for count in range(rate, rate + 10):
        t = np.arange(count) / rate
        made = Signature.from_points(t, 300 * t, 0 * t)
        assert made.x[-1] == pytest.approx(300 * t[-1])
        assert made.speed.max() < 1.26 * 300


def test_hover_before_and_after_is_cut_off():
    t = times(200)
    assert Signature.from_points(t, t, t, (t >= 1) & (t <= 2.5)).duration == 1.5


@pytest.mark.parametrize("rate", [60, 200])
def test_azimuth_goes_the_short_way_round(rate):
    t = times(rate)
    made = Signature.from_points(t, t, t, azimuth=(350 + 7 * t) % 360)
    assert np.abs((made.azimuth - 350 - 7 * made.t + 180) % 360 - 180).max() < 1e-6


def with_a_gap(moves, **channels):
    t = np.concatenate((times(100, 1), 1.5 + times(100, 1)))
    x = np.arange(202.0) + np.repeat([0, moves], 101)
    return Signature.from_points(t, x, x % 5, **channels)


def test_a_pen_that_turns_up_elsewhere_was_lifted():
    made = with_a_gap(moves=49)
    assert made.strokes == [slice(0, 101), slice(150, 251)]
    np.testing.assert_array_equal(made.bridged, ~made.contact)
    np.testing.assert_allclose(made.x, np.arange(251))


def test_a_pen_that_turns_up_where_it_was_had_rested():
    made = with_a_gap(moves=0)
    assert made.contact.all()
    assert made.bridged.sum() == 49


def test_marked_strokes_overrule_the_guess():
    assert len(with_a_gap(moves=0, stroke_starts=np.arange(202) == 101).strokes) == 2
    assert len(with_a_gap(moves=49, stroke_starts=np.zeros(202)).strokes) == 1


def test_resampling_again_changes_nothing():
    t, x, y, pressure, azimuth, altitude = SyntheticSigner(17).gesture(0).points(133)
    seen = pressure > 0
    angles = {"azimuth": azimuth[seen], "altitude": altitude[seen]}
    once = Signature.from_points(t[seen], x[seen], y[seen], pressure[seen], **angles)
    kept = {name: getattr(once, name)[~once.bridged] for name in ("t", *CHANNELS)}
    del kept["bridged"]
    twice = Signature.from_points(**kept)
    assert once.bridged.any()
    for name in CHANNELS:
        np.testing.assert_allclose(getattr(twice, name), getattr(once, name), atol=1e-9)


@pytest.mark.parametrize("name", ["U10S11.TXT", "U11S18.TXT"])
def test_untidy_svc2004_clocks_lose_no_point(svc_folder, name):
    x, y, clock, button = np.loadtxt(svc_folder / name, skiprows=1).T[:4]
    made = Signature.from_points(clock / 1000, x, y, stroke_starts=button == 0)
    assert made.duration == pytest.approx((clock[-1] - clock[0]) / 1000, abs=0.015)
    assert len(made.strokes) == np.count_nonzero(button == 0)
    inked = np.flatnonzero(button[1:] == 1)
    fastest = np.hypot(np.diff(x), np.diff(y))[inked].max() * 100
    assert max(made.speed[stroke][1:-1].max() for stroke in made.strokes) < 1.05 * fastest


def test_the_callers_arrays_stay_theirs():
    x, flags = np.arange(5.0), np.ones(5, bool)
    made = Signature.from_points(x / 100, x, x), Signature(x, x, flags, flags)
    x[:], flags[:] = -1, False
    assert [(each.x[2], each.contact[2]) for each in made] == [(2, True)] * 2


def test_it_is_read_only_even_after_pickling():
    made = SyntheticSigner(2).sign(1)[0]
    copy = pickle.loads(pickle.dumps(made))
    for name in CHANNELS:
        np.testing.assert_array_equal(getattr(copy, name), getattr(made, name))
        assert not getattr(copy, name).flags.writeable
    assert copy.in_mm


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"t": [], "x": [], "y": []}, "no points"),
        ({"x": [1, 2]}, "x has 2 values for 3 times"),
        ({"y": [0, np.nan, 1]}, "y is nan at point 2"),
        ({"t": [0, 1, np.inf]}, "t is inf at point 3"),
        ({"x": "abc"}, "sequence of numbers"),
        ({"x": np.ones((3, 2))}, "shape"),
        ({"pressure": [0, 512, 1023]}, "between 0 and 1"),
        ({"pressure": [0, 0, 0]}, "never touches"),
        ({"t": [0, 0.01, 3.2e7]}, "may last 600 s"),
    ],
)
def test_bad_points_are_refused_with_the_cause(changes, cause):
    with pytest.raises(SigcapError, match=cause):
        Signature.from_points(**{"t": [0, 0.01, 0.02], "x": [0, 1, 2], "y": [0, 1, 0]} | changes)


STEPS = st.sampled_from([0, 0, 1e-9, 1e-5, 0.001, 0.005, 0.01, 0.0156, -0.009, -0.02, 0.04, 3])
ROWS = st.tuples(STEPS, st.integers(0, 3), st.sampled_from([0, 0.5, 1]), st.booleans())


@settings(max_examples=400)
@given(st.lists(ROWS, min_size=1, max_size=40), st.booleans())
def test_any_clock_gives_a_sound_signature_or_a_clear_error(rows, marked):
    steps, x, pressure, starts = np.array(rows, float).T
    marks = starts if marked else None
    try:
        made = Signature.from_points(steps.cumsum(), x, x, pressure, stroke_starts=marks)
    except SigcapError:
        return
    assert len(made.x) == len(made.pressure) == len(made.contact) == len(made.bridged)
    assert made.contact[[0, -1]].all()
    assert -3 < made.x.min() <= made.x.max() < 6
    assert 0 <= made.pressure.min() <= made.pressure.max() <= 1
    np.testing.assert_array_equal(made.pressure > 0, made.contact)
