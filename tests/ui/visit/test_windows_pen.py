"""From Windows' pointer messages, through Qt's Windows plugin, to the takes in a study."""

import os
import time
from dataclasses import dataclass

import numpy as np
import pytest
from PySide6.QtCore import Qt

from sigcap.capture.calibration import from_stated_size, save_calibration
from sigcap.capture.samples import Frame
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.pen.screens import screen_setup
from tests.pens.replay import pen_path, play
from tests.pens.windows import BARREL, ERASER, WindowsPen
from tests.remote import RemoteApp
from tests.study.collecting import ALL, new_study, short
from tests.systems import only_on

pytestmark = only_on("win32", "Qt's Windows plugin")
MM_PER_PX = 0.1  # Of a physical pixel.
BOX = 500, 300, 400, 200


@dataclass
class Case:
    merged: int = 1
    has_clock: bool = True
    has_pressure: bool = True
    flags: int = 0
    stall_s: float = 0
    rubs: bool = False


CASES = {
    "plain": Case(),
    "coarse stamps": Case(has_clock=False),
    "merged histories": Case(merged=5),
    "a stalled window": Case(merged=100, stall_s=2.5),
    "after the eraser": Case(rubs=True),
    "no pressure": Case(has_pressure=False),
    "no pressure, barrel button held": Case(has_pressure=False, flags=BARREL),
}
SIGNATURES = dict(zip(CASES, SyntheticSigner(17, duration=2).sign(len(CASES)), strict=True))


def open_visit(shell, code):
    """In the app: calibrate, and give the visit a pen."""
    monitor = shell.screen()
    size_px = monitor.size().toTuple()
    size_mm = tuple(side * monitor.devicePixelRatio() * MM_PER_PX for side in size_px)
    save_calibration(
        from_stated_size(size_mm, Frame(0, 0, *size_px), "Windows Ink pen", screen_setup())
    )
    shell.settings.set("muted", True)
    shell.screens[-1].visits.start_visit(code)
    shell.screens[-1].pen = WindowsPen(shell)
    return monitor.devicePixelRatio()


def sign(screen, name):
    """In the app: post one take's messages, and then a sample that comes long after it."""
    case, pen, path = CASES[name], screen.pen, pen_path(SIGNATURES[name], BOX)
    pen.has_clock, pen.has_pressure = case.has_clock, case.has_pressure
    if case.stall_s:
        screen.pad.take_started.connect(lambda: time.sleep(case.stall_s), Qt.SingleShotConnection)
    pen.enter(*path[0, 1:3])
    if case.rubs:
        pen.flags = ERASER
        write(pen, path[:100])
    pen.flags = case.flags
    write(pen, path)
    pen.post(case.merged)
    pen.seconds += 60
    pen.move(*path[-1, 1:3])
    pen.leave()
    pen.post()


def write(pen, path):
    start = pen.seconds + 0.005
    play(pen, path, lambda t: setattr(pen, "seconds", start + t))


@pytest.fixture(scope="module", params=[1, 1.5], ids=["100 %", "150 %"])
def stored(request, tmp_path_factory):
    """The capture that the study holds for each case."""
    folder = tmp_path_factory.mktemp("windows")
    with new_study(folder, protocol=short(sets=["genuine"], genuine_per_set=len(CASES))) as study:
        code = study.signers.enrol(ALL).code
    environ = os.environ | {
        "QT_QPA_PLATFORM": "windows",
        "QT_SCREEN_SCALE_FACTORS": str(request.param),
        "SIGCAP_HOME": str(folder),
    }
    here = "__import__('importlib').import_module('tests.ui.visit.test_windows_pen')"
    with RemoteApp(environ, study.path) as app:
        app.wait_for("type(screen).__name__ == 'StudyScreen'")
        assert app.ask(f"{here}.open_visit(shell, {code!r})") == request.param
        for number, name in enumerate(CASES, 1):
            app.ask(f"{here}.sign(screen, {name!r})")
            app.wait_for(f"screen.pen.is_idle and len(screen.visit.takes) >= {number}")
    with Study.open(study.path) as study:
        takes = study.takes.by(code)
        assert [take.counts for take in takes] == [True] * len(CASES)
        return {name: study.takes.capture(take.id) for name, take in zip(CASES, takes, strict=True)}


@pytest.mark.parametrize("name", CASES)
def test_the_take_is_stored_as_it_was_written(stored, name):
    case, capture, path = CASES[name], stored[name], pen_path(SIGNATURES[name], BOX)
    samples, signature = capture.recording.samples, capture.signature
    ink, sent = samples[samples["contact"]], path[path[:, 3] > 0]
    scale = capture.recording.calibration
    in_mm = np.column_stack((ink["x"] * scale.mm_per_px_x, ink["y"] * scale.mm_per_px_y))
    assert in_mm == pytest.approx(sent[:, 1:3] * MM_PER_PX, abs=0.002)
    assert ink["x_tilt"] == pytest.approx(sent[:, 4], abs=0.501)
    assert signature.in_mm
    assert signature.duration == pytest.approx(path[-1, 0], abs=0.02)
    assert capture.timing.rate_hz == pytest.approx(200, rel=0.02)
    if case.has_pressure:
        assert ink["pressure"] == pytest.approx(sent[:, 3], abs=0.001)
    else:
        assert signature.pressure is None
    if case.has_clock:
        assert capture.timing.clock == "precise"
        seconds = (ink["precise_ns"] - ink["precise_ns"][0]) / 1e9
        assert seconds == pytest.approx(sent[:, 0], abs=1e-6)
    else:
        assert capture.timing.clock == "event, rate fitted"
        assert "coarse stamps" in capture.timing.repairs
