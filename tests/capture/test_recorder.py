import numpy as np
import pytest

from sigcap.capture.recorder import MAX_TAKE_S, Recorder
from sigcap.capture.samples import Sample


class Bench:
    """A recorder and a 100 Hz pen whose clock is about to wrap."""

    def __init__(self):
        self.recorder, self.takes, self.ms = Recorder(tap_size=8), [], 0
        self.arrival_ms = None  # Set while the app is stalled.

    def send(self, x, contact):
        self.ms += 10
        arrival = (self.arrival_ms or self.ms) * 10**6
        sample = Sample((self.ms - 1500) % 2**32, arrival, -1, x, 50, contact=contact)
        self.keep(self.recorder.add(sample))

    def keep(self, take):
        if take is not None:
            self.takes.append(take)

    def stroke(self, start, end, seconds=0.5):
        for x in np.linspace(start, end, round(seconds * 100)):
            self.send(x, True)
        self.send(end, False)

    def dot(self, x):
        self.stroke(x, x + 2, 0.05)

    def hover(self, seconds):
        for _ in range(round(seconds * 100)):
            self.send(0, False)

    def away(self, seconds):
        for _ in range(round(seconds * 20)):
            self.ms += 50
            self.keep(self.recorder.poll(self.ms * 10**6))

    def inked(self):
        return [int(take["contact"].sum()) for take in self.takes]


@pytest.fixture
def bench():
    return Bench()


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
