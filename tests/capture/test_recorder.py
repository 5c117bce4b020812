import pytest

from sigcap.capture.recorder import MAX_TAKE_S
from tests.capture.bench import Bench


@pytest.mark.parametrize("wait", [Bench.hover, Bench.away])
def test_a_take_ends_once_the_pen_has_stayed_up(bench, wait):
    bench.stroke(0, 100)
    wait(bench, 1.9)
    bench.stroke(100, 200)
    wait(bench, 1.9)
    assert bench.takes == []
    wait(bench, 0.25)
    assert bench.inked() == [100]


def test_only_a_little_hover_is_kept(bench):
    bench.hover(30)
    bench.stroke(0, 100)
    bench.hover(3)
    assert len(bench.takes[0]) == 25 + 50 + 25


def test_a_stall_neither_splits_nor_merges_takes(bench):
    bench.stroke(0, 100)
    bench.arrival_ms = bench.ms + 6000
    bench.keep(bench.recorder.poll(bench.arrival_ms * 10**6))  # The timer beats the waiting events.
    bench.stroke(100, 200)
    bench.ms += 3000
    bench.stroke(0, 100, 0.3)
    bench.keep(bench.recorder.finish())
    assert bench.inked() == [100, 30]


def test_a_stray_tap_is_no_take(bench):
    bench.dot(10)
    assert not bench.recorder.started
    bench.away(3)
    bench.dot(10)
    assert bench.recorder.finish() is None
    assert bench.takes == []


@pytest.mark.parametrize(("x", "pause", "kept"), [(50, 0.15, 5), (50, 0.8, 0), (900, 0.15, 0)])
def test_a_dot_before_the_signature_counts_if_near_in_time_and_place(bench, x, pause, kept):
    bench.dot(x)
    bench.hover(pause)
    bench.stroke(0, 100)
    bench.away(3)
    assert bench.inked() == [50 + kept]


@pytest.mark.parametrize(
    ("x", "pause", "kept"), [(30, 0.7, 5), (120, 0.2, 5), (900, 0.2, 0), (30, 1.2, 0)]
)
def test_an_i_dot_is_kept_and_a_far_or_late_tap_is_not(bench, x, pause, kept):
    bench.stroke(0, 100)
    bench.hover(pause)
    bench.dot(x)
    bench.away(3)
    assert bench.inked() == [50 + kept]


def test_a_slow_writer_may_take_longer_over_a_last_dot(bench):
    bench.stroke(0, 50)
    bench.hover(0.9)
    bench.stroke(60, 100)
    bench.hover(1.6)
    bench.dot(30)
    bench.away(3)
    assert bench.inked() == [105]


def test_a_pen_unplugged_in_mid_stroke_loses_nothing(bench):
    for x in range(40):
        bench.send(x, True)
    bench.away(4)  # It could be resting.
    assert bench.takes == []
    bench.away(4)
    assert bench.inked() == [40]


def test_the_rest_of_a_stroke_cut_by_a_key_starts_no_take(bench):
    for x in range(40):
        bench.send(x, True)
    bench.keep(bench.recorder.finish())
    bench.stroke(40, 200)
    bench.stroke(0, 100, 0.2)
    bench.away(3)
    assert bench.inked() == [40, 20]


def test_a_take_has_a_limit(bench):
    bench.stroke(0, 1000, MAX_TAKE_S + 5)
    bench.away(3)
    assert bench.inked() == [MAX_TAKE_S * 100]


def test_the_limit_holds_while_no_samples_come(bench):
    bench.judge(30)
    bench.stroke(0, 1000, MAX_TAKE_S - 1)
    bench.away(1.2)
    assert len(bench.takes) == 1


@pytest.mark.parametrize("wait", [Bench.hover, Bench.away])
def test_the_judge_is_asked_once_in_each_lift_that_is_not_brief(bench, wait):
    asked = []
    bench.recorder.on_pause = lambda samples, answer: asked.append(int(samples["contact"].sum()))
    for pause in (0.1, 1.5, 3):
        bench.stroke(0, 100)
        wait(bench, pause)
    assert (asked, bench.inked()) == ([100, 150], [150])


@pytest.mark.parametrize("limit", [0.7, 30])
def test_the_judges_limit_ends_the_take(bench, limit):
    bench.judge(limit)
    bench.stroke(0, 100)
    bench.hover(limit - 0.05)
    assert bench.takes == []
    bench.hover(0.1)
    assert bench.inked() == [50]


def test_an_answer_that_comes_after_the_pen_has_landed_is_ignored(bench):
    answers = []
    bench.recorder.on_pause = lambda samples, answer: answers.append(answer)
    for _ in range(2):
        bench.stroke(0, 100)
        bench.hover(0.3)
    answers[0](0.7)
    bench.hover(1)
    assert bench.takes == []
    answers[1](0.7)
    bench.hover(0.01)
    assert bench.inked() == [100]


def test_a_dot_within_the_judged_limit_belongs_to_the_take(bench):
    bench.judge(8)
    bench.stroke(0, 100)
    bench.away(7)
    bench.dot(30)
    bench.away(9)
    assert bench.inked() == [55]


@pytest.mark.parametrize(("limit", "x", "pause"), [(0.7, 900, 0.6), (8, 900, 5), (2, 30, 1.5)])
def test_a_stray_tap_hardly_prolongs_the_wait(bench, limit, x, pause):
    bench.judge(limit)
    bench.stroke(0, 100)
    bench.hover(pause)
    bench.dot(x)
    bench.hover(limit - pause + 0.35)
    assert bench.inked() == [50]


def test_a_writer_may_touch_the_starting_point_and_look_again(bench):
    bench.dot(5)
    bench.hover(2.5)
    bench.stroke(0, 100)
    bench.away(3)
    assert bench.inked() == [55]


def test_a_wild_sample_does_not_make_a_stroke_of_a_tap(bench):
    for wild in range(5):
        for index in range(5):
            bench.send(900 if index == wild else 10, True)
        bench.hover(0.5)
    assert not bench.recorder.started


@pytest.mark.parametrize(
    ("limit", "start", "end", "waited"),
    [(3, 0, 100, 4.5), (3, 50, 50, 3), (3, 900, 1900, 3), (0.7, 0, 100, 0.7), (2, 0, 100, 2)],
)
def test_only_a_pen_moving_over_an_unfinished_take_gets_a_grace(bench, limit, start, end, waited):
    bench.judge(limit)
    bench.stroke(0, 100)
    bench.hover(waited - 0.05, start, end)
    assert bench.takes == []
    bench.hover(0.1, end)
    assert bench.inked() == [50]


def test_the_wait_is_shown_only_in_a_pause(bench):
    bench.stroke(0, 100)
    shares = []
    for seconds in (0.1, 0.21, 0.84, 0.8, 0.1):
        bench.hover(seconds)
        shares.append(bench.recorder.wait_left(bench.now_ns))
    assert shares == pytest.approx([None, 1, 0.5, 0.03, None], abs=0.01)


@pytest.mark.parametrize("lifts", [True, False])
def test_a_pen_put_down_on_the_tablet_ends_the_take_and_is_noticed(bench, lifts):
    bench.touch(0, 100, 0.5)
    bench.hover(0.3 * lifts)
    bench.touch(100, 101, 5)
    assert not bench.recorder.pen_is_lying(bench.now_ns)
    bench.touch(101, 100, 200)
    assert bench.recorder.pen_is_lying(bench.now_ns)
    assert bench.inked() == [pytest.approx(50, abs=0 if lifts else 26)]
    bench.hover(0.2, 100)
    bench.stroke(100, 0)
    bench.away(3)
    assert bench.inked()[1:] == [50]


def test_writing_that_goes_on_after_a_very_long_rest_is_not_thrown_away(bench):
    bench.touch(0, 100, 0.5)
    bench.touch(100, 100, 20)
    bench.stroke(100, 300, 1)
    bench.away(3)
    assert bench.inked()[1] == pytest.approx(100, abs=2)


def test_a_lying_pen_whose_contact_chatters_is_noticed_too(bench):
    bench.stroke(0, 100)
    bench.hover(0.3, 60)
    for _ in range(100):
        bench.touch(60, 60, 0.1)
        bench.hover(0.1, 60)
    assert (bench.inked(), bench.recorder.pen_is_lying(bench.now_ns)) == ([50], True)
