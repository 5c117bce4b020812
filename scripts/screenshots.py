"""Makes resources/screenshots from the demo: `python -m scripts.screenshots`, in the repository."""

import os
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from sigcap.capture.calibration import from_stated_size, save_calibration
from sigcap.capture.samples import Frame
from sigcap.flows.visit_state import Phase
from sigcap.synthetic import SyntheticSigner, synthetic_people
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.shell import Shell
from sigcap.ui.start import StartScreen
from sigcap.ui.theme import apply_theme
from tests.pens.offscreen import OffscreenPen
from tests.pens.replay import pen_path
from tests.ui.driving import press, settle

ROOT = Path(__file__).parents[1]
PEN = "Synthetic pen"
SIGNER = SyntheticSigner(17, duration=2.2)


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["SIGCAP_HOME"] = home
        os.environ["QT_QPA_PLATFORM"] = f"offscreen:configfile={ROOT / 'tests' / 'screen.json'}"
        app = QApplication([])
        app.setStyle("Fusion")
        apply_theme("light")
        shell = Shell()
        shell.settings.set("muted", True)
        shell.push(StartScreen(shell))
        shell.show()
        shell.resize(1280, 720)
        for scene in (new_study, collecting, enrolment, training):
            scene(shell)
            shell.pop_to_first()
        shell.close()


def new_study(shell):
    shell.settings.set("study folder", "sigcap")  # Not this computer's home folder.
    press(shell, "N")
    save(shell, "new-study")


def collecting(shell):
    calibrate(px_per_mm=10)
    press(shell, "D")
    save(shell, "study")
    for key in ("Ctrl+R", "Ctrl+P"):
        press(shell, key)
        settle(shell)
    save(shell, "approving")
    press(shell, "Esc", "Esc")
    codes = [signer.code for signer in shell.screens[-1].flow.study.signers.all()]
    people = synthetic_people(len(codes)).values()
    by_code = {code: signer for code, (signer, _) in zip(codes, people, strict=True)}
    press(shell, "F2", "Space", "Return")
    visit, pad = shell.screens[-1].visit, shell.screens[-1].pad
    for take in count():
        while visit.phase is not Phase.SIGNING:
            press(shell, "Return")
        target = visit.step.target
        gesture = SIGNER.imitation(by_code[target], 0.85, take) if target else SIGNER.gesture(take)
        profile = visit.live.profiles.get(target)
        fits_frame = target and np.ptp(visit.target_signature.x) < visit.protocol.frame_mm[0]
        if visit.step.number == 4 and fits_frame and profile and profile.relative_entropy:
            break
        write(shell, pad, gesture.signature())
    write(shell, pad, gesture.signature(), share=0.97)
    save(shell, "visit")


def enrolment(shell):
    calibrate(px_per_mm=8)
    press(shell, "E")
    for signature in SIGNER.sign(5):
        write(shell, shell.screens[-1].signing.pad, signature)
    save(shell, "enrolment")


def training(shell):
    press(shell, "T")
    shell.screens[-1].targets.select("Synthetic F")
    press(shell, "Return", "Z")
    for take, skill in enumerate(np.linspace(0.2, 0.75, 8)):
        attempt = SIGNER.imitation(SyntheticSigner(2), skill, take).signature()
        write(shell, shell.screens[-1].pad, attempt)
    save(shell, "training")


def calibrate(px_per_mm):
    size_mm = 1280 / px_per_mm, 720 / px_per_mm
    save_calibration(from_stated_size(size_mm, Frame(0, 0, 1280, 720), PEN, screen_setup()))


def write(shell, pad, signature, share=1.0):
    """At true size, in the middle of the pad. A `share` below 1 leaves the pen in mid-stroke."""
    pen = OffscreenPen(pad, PEN)
    x, y, _, _ = pen.box(0)
    size_mm = np.ptp(signature.x), np.ptp(signature.y)
    width, height = np.divide(size_mm, pad.calibration.mm_per_px_x)
    box = x - width / 2, y - height / 2 - 6, width, height
    if share < 1:
        path = pen_path(signature, box)
        pen.play(path[: round(len(path) * share)])
    else:
        pen.sign(signature, box)
    settle(shell)


def save(shell, name):
    settle(shell)
    QTest.qWait(300)
    folder = ROOT / "resources" / "screenshots"
    folder.mkdir(exist_ok=True)
    shell.grab().save(str(folder / f"{name}.png"))


if __name__ == "__main__":
    main()
