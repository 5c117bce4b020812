import pytest

from sigcap.capture.recorder import GESTURE_HOLD_S

HOLD_S = GESTURE_HOLD_S + 0.1


@pytest.fixture
def gestures(bench):
    """For each gesture, how many takes had ended before it."""
    made = []
    bench.recorder.on_gesture = lambda: made.append(len(bench.takes))
    return made


def perform(bench, *seconds, x=50):
    """Touch and lift on one spot by turns, for these times."""
    for index, each in enumerate(seconds):
        if index % 2:
            bench.hover(each, x)
        else:
            bench.touch(x, x + 1, each)
    bench.hover(0.01, x)


@pytest.mark.parametrize(
    "seconds",
    [
        (0.05, 0.1, HOLD_S),
        (0.4, 0.6, 30),
        (0.01, 0.02, 0.08, 0.2, 0.01, 0.02, 0.5, 0.02, 0.6),  # With a tip that bounces.
        (0.08, 0.2, 0.5, 0.5, 0.08, 0.2, HOLD_S),  # At the second try.
    ],
)
def test_tap_then_hold_is_one_gesture_and_leaves_no_ink(bench, gestures, seconds):
    perform(bench, *seconds)
    bench.hover(0.3, 50)
    bench.stroke(50, 150)
    bench.away(3)
    assert (gestures, bench.inked()) == ([0], [50])


@pytest.mark.parametrize(
    "seconds",
    [
        (3,),
        (200,),
        (0.08, 0.15, 0.08),
        (0.08, 0.15, 0.8),
        (0.08, 1, 3),
        (1, 0.2, 3),
        (0.01, 0.1, 3),
        (0.05, 0.04, 3),
        (0.04, 0.12, 0.03, 0.08, 3),
    ],
)
def test_presses_taps_and_bounces_are_no_gesture(bench, gestures, seconds):
    perform(bench, *seconds)
    bench.away(3)
    assert (gestures, bench.takes) == ([], [])


def test_a_pen_that_is_dropped_and_left_lying_makes_no_gesture(bench, gestures):
    bench.dot(50)
    bench.hover(0.15, 50)
    bench.pressure = 0.08
    bench.touch(52, 52, 60)
    assert gestures == []


@pytest.mark.parametrize(
    ("tap", "leaning"), [(0.06, [0.5] * 6), (0.4, [0.1, 0.2, 0.3, 0.5, 0.5, 0.5])]
)
def test_a_writer_who_hesitates_makes_no_gesture(bench, gestures, tap, leaning):
    bench.pressure = tap
    bench.dot(50)
    bench.hover(0.2, 50)
    for pressure in leaning:
        bench.pressure = pressure
        bench.touch(50, 50, 0.25)
    assert gestures == []


@pytest.mark.parametrize(("start", "end"), [(100, 100), (50, 80)])
def test_the_hold_must_keep_to_the_spot(bench, gestures, start, end):
    bench.dot(50)
    bench.hover(0.2)
    bench.stroke(start, end, HOLD_S)
    assert gestures == []


@pytest.mark.parametrize("limit", [0.7, 2, 20])
@pytest.mark.parametrize("x", [50, 900])
def test_a_take_that_is_still_waiting_ends_first_without_the_dots(bench, gestures, limit, x):
    bench.judge(limit)
    bench.stroke(0, 100)
    bench.hover(0.5)
    perform(bench, 0.08, 0.65, HOLD_S, x=x)
    bench.away(30)
    assert (gestures, bench.inked()) == ([1], [50])


def test_a_pen_that_is_silent_while_held_still_makes_the_gesture(bench, gestures):
    bench.dot(50)
    bench.hover(0.2, 50)
    bench.send(50, True)
    bench.away(GESTURE_HOLD_S / 2)
    assert bench.recorder.gesture_progress(bench.now_ns) == pytest.approx(0.5)
    bench.away(HOLD_S / 2 + 0.1)
    assert (gestures, bench.recorder.gesture_progress(bench.now_ns)) == ([0], None)


def test_a_signature_that_starts_from_the_hold_is_kept(bench, gestures):
    bench.dot(50)
    bench.hover(0.2, 50)
    bench.touch(50, 50, HOLD_S)
    bench.stroke(50, 250, 1)
    bench.away(3)
    assert (gestures, bench.inked()) == ([0], [pytest.approx(100, abs=3)])


def test_no_gesture_is_looked_for_unless_asked(bench):
    bench.stroke(0, 100)
    bench.hover(0.5)
    perform(bench, 0.08, 0.2, HOLD_S)
    bench.away(3)
    assert bench.inked() == [50 + 8 + 110]
