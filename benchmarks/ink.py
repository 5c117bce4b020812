"""The time to resample, and from a pen event to its ink through a real X server under load."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Figure, median_seconds
from sigcap.signature import Signature
from sigcap.synthetic import SyntheticSigner

RATE_HZ, TAKE_S, MEASURED_S = 400, 30, 10
_ENGINE_AT_WORK = """
import sigcap, sigcap.synthetic
signatures = sigcap.synthetic.SyntheticSigner(1).sign(10)
while True:
    sigcap.personal_entropy(signatures)
"""


def run() -> Iterator[Figure]:
    gesture = SyntheticSigner(14, duration=3).gesture(0)
    for rate in (100, RATE_HZ):
        t, x, y, pressure, azimuth, altitude = gesture.points(rate)
        channels = {"t": t, "x": x, "y": y, "pressure": pressure}
        channels |= {"azimuth": azimuth, "altitude": altitude}
        seconds = median_seconds(lambda given=channels: Signature.from_points(**given), 200)
        yield Figure(f"Resample a 3 s signature from {rate} Hz", f"{seconds * 1000:.2f} ms")
    if shutil.which("Xorg"):
        yield _ink_latency()


def _ink_latency() -> Figure:
    from tests.pens.pad_process import running
    from tests.pens.replay import real_time
    from tests.pens.x11 import VirtualPen

    t = np.arange(RATE_HZ * TAKE_S) / RATE_HZ
    path = np.column_stack((t, 300 + 44 * t + 150 * np.sin(9 * t), 540 + 300 * np.sin(13 * t)))
    sent = []
    with (
        tempfile.TemporaryDirectory() as home,
        VirtualPen() as pen,
        running("benchmarks.ink", pen.environ() | {"SIGCAP_HOME": home}) as read,
        subprocess.Popen([sys.executable, "-c", _ENGINE_AT_WORK]) as engine,
    ):
        try:
            pen.enter(*path[0, 1:])
            wait_until = real_time()
            for moment, x, y in path.tolist():
                wait_until(moment)
                sent.append(time.monotonic_ns())
                (pen.move if moment else pen.down)(x, y, 0.5)
            pen.up(x, y)
            stored, painted = read()
        finally:
            engine.kill()
    late = slice(-RATE_HZ * MEASURED_S, None)
    median, p99 = np.percentile(np.array(painted[late]) - sent[late], (50, 99)) / 1e6
    return Figure(
        f"Pen event to ink, {RATE_HZ} Hz, last {MEASURED_S} s of a {TAKE_S} s take, engine busy",
        f"{median:.1f} ms median, {p99:.1f} ms at the 99th percentile; "
        f"{len(sent) - stored} of {len(sent):,} events lost",
        target="under 8 ms at the 99th percentile; none lost",
    )


def _serve_pad() -> None:
    """Reports how many inked samples a take has, and when each had been sent to the display."""
    from PySide6.QtCore import QEvent
    from PySide6.QtWidgets import QApplication

    from sigcap.ui.pen.pad import Pad
    from sigcap.ui.theme import apply_theme
    from tests.pens.pad_process import report, show_and_run

    painted: list[int] = []
    unpainted: list[bool] = []

    class TimedPad(Pad):
        def event(self, event: QEvent) -> bool:
            handled = super().event(event)
            if event.type() == QEvent.Type.UpdateRequest:
                painted.extend([time.monotonic_ns()] * sum(unpainted))
                unpainted.clear()
            return handled

    QApplication([])
    apply_theme("light")
    pad = TimedPad()
    pad.sampled.connect(lambda sample: unpainted.append(sample.contact))
    pad.take_finished.connect(
        lambda take: report((int(take.recording.samples["contact"].sum()), painted))
    )
    pad.arm()
    show_and_run(pad)


if __name__ == "__main__":
    _serve_pad()
