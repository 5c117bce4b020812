"""The pad behind Qt's own X11 and Wayland plugins."""

import shutil
import sys

import numpy as np
import pytest

from sigcap.synthetic import SyntheticSigner
from tests.capture.motion import in_ticks
from tests.pens.pad_process import running
from tests.pens.replay import pen_path, play, replay
from tests.pens.wayland import WaylandPen
from tests.pens.x11 import VirtualPen

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the virtual pens need Linux")
PAD = "tests.pens.pad_process"
SIGNATURE = SyntheticSigner(17, duration=2).sign(1)[0]
BOX = (300, 50, 700, 400)  # Half of it lies over the button.


def write_on_wayland(*clocks):
    """One take for each clock, which turns true seconds into a stamp in milliseconds."""
    path, takes, now = pen_path(SIGNATURE, BOX), [], [0]
    with WaylandPen(1280, 720, clock_ms=lambda: now[0]) as pen, running(PAD, pen.environ()) as read:
        for clock in clocks:
            now[0] = clock(0)
            pen.enter(*path[0, 1:3])
            play(pen, path, lambda t, clock=clock: now.__setitem__(0, clock(t)))
            pen.leave()
            takes.append(read())
    return takes


@pytest.fixture(scope="module")
def wayland_takes():
    return write_on_wayland(
        lambda t: 5000 + round(t * 1000), lambda t: 2**32 - 900 + round(in_ticks(t) * 1000)
    )


def test_tilt_reaches_the_stored_angles(wayland_takes):
    stored = wayland_takes[0].signature
    assert np.abs((stored.azimuth - SIGNATURE.azimuth + 180) % 360 - 180).max() < 0.5
    assert np.abs(stored.altitude - SIGNATURE.altitude).max() < 0.5


def test_coarse_stamps_across_a_wrap_give_the_true_time(wayland_takes):
    clean, coarse = wayland_takes
    assert coarse.timing.clock == "event, rate fitted"
    assert {"wraps", "coarse stamps"} <= coarse.timing.repairs.keys()
    assert coarse.signature.duration == pytest.approx(clean.signature.duration, rel=0.02)
    shared = min(len(clean.signature), len(coarse.signature))
    speeds = clean.signature.speed[:shared], coarse.signature.speed[:shared]
    assert np.corrcoef(*speeds)[0, 1] >= 0.98


@pytest.mark.skipif(not shutil.which("Xorg"), reason="Xorg is not installed")
def test_on_x11_a_stall_longer_than_the_end_delay_loses_nothing():
    with VirtualPen(1280, 720) as pen, running(PAD, pen.environ(), "stall") as read:
        pen.enter(100, 100)
        pen.down(100, 100, 0.5)  # A tap on the button.
        pen.up(100, 100)
        path = replay(pen, SIGNATURE, (600, 50, 300, 400))
        take = read()
    samples, sent = take.recording.samples, path[path[:, 3] > 0, 1:3]
    inked = np.column_stack((samples["x"], samples["y"]))[samples["contact"]]
    moved = np.append(True, np.diff(inked, axis=0).any(axis=1))  # X11 repeats a pen-down.
    np.testing.assert_allclose(inked[moved], sent, atol=1e-3)
    assert np.diff(samples["arrival_ns"]).max() > 1.2e9
    assert take.signature.duration == pen.about_as_long(SIGNATURE.duration, 0.3)
