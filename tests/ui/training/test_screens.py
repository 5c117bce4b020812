import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit

from sigcap.capture.calibration import from_stated_size, save_calibration
from sigcap.capture.samples import Frame
from sigcap.corpus import ForgeryKind
from sigcap.flows.demo import create_demo
from sigcap.study.errors import StorageError
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.shell import Screen
from sigcap.ui.start import StartScreen
from sigcap.ui.study.consent import ConsentScreen
from sigcap.ui.training.practice import PracticeScreen
from sigcap.ui.training.screen import TrainingScreen, train_in
from tests.engine.coach import distortions
from tests.flows.runner import run_now
from tests.pens.offscreen import OffscreenPen

TARGET, FORGER = SyntheticSigner(2), SyntheticSigner(500)


@pytest.fixture(autouse=True)
def engine_in_process(shell, monkeypatch):
    """The real worker is in the virtual pen's test."""
    monkeypatch.setattr(shell.live_worker, "run", run_now)


@pytest.fixture
def press(shell, qtbot):
    def press(key):
        qtbot.waitUntil(shell.isActiveWindow)
        qtbot.keyClick(shell.focusWidget() or shell, key)

    return press


@pytest.fixture(scope="module")
def demo_of_three(tmp_path_factory):
    create_demo(path := tmp_path_factory.mktemp("demo") / "demo.sigcap", signers=3)
    return path


@pytest.fixture
def demo(demo_of_three, tmp_path):
    with Study.open(shutil.copy(demo_of_three, tmp_path)) as study:
        yield study


def practise(shell, press, *arguments):
    if arguments:
        train_in(shell, *arguments)
        for key in (Qt.Key_Return, Qt.Key_Space, Qt.Key_Return):
            press(key)
    else:
        shell.push(TrainingScreen(shell))
    chooser = shell.screens[-1]
    assert chooser.targets.select("Synthetic F")
    press(Qt.Key_Return)
    screen = shell.screens[-1]
    assert isinstance(screen, PracticeScreen)
    return chooser, screen, OffscreenPen(screen.pad)


def test_a_newcomer_gets_a_code_feedback_and_a_curve_that_is_there_next_time(shell, press):
    chooser, screen, pen = practise(shell, press)
    (own,) = TARGET.sign(1, start=10)
    press(Qt.Key_2)  # A still image draws no hint about rhythm.
    pen.sign(distortions.retimed(own, own.strokes[2], 2.1)[0])
    assert "twice as slow in the third stroke" in screen.hint.text()
    assert screen.scores.aspects["rhythm"].value < 60 < screen.scores.aspects["shape"].value
    assert screen.scores.relative_entropy.reading == "4 to go"
    pen.sign(own)
    assert screen.scores.verdict.text() == "✓ The verifier accepts it"
    assert int(screen.scores.closeness.text()) > 85

    press(Qt.Key_Escape)
    code = chooser.training.trainee.code
    shell.pop(then=Screen(shell, "Start"))
    again = TrainingScreen(shell)
    shell.push(again)
    again.targets.select("Synthetic F")
    assert again.training.trainee.code == code
    assert "of 2 attempts" in again.curve.accessibleDescription()


def test_keys_lead_from_the_still_image_to_replay_and_tracing(shell, press):
    chooser, screen, pen = practise(shell, press)
    press(Qt.Key_P)
    assert not screen.target_view.replaying
    for forgery in FORGER.forge(TARGET, 0.4, 3):
        pen.sign(forgery)
    assert "press 2 for the next stage" in screen.hint.text()
    press(Qt.Key_2)
    assert screen.target_view.replaying

    screen.pad.clear()
    blank = screen.pad.grab().toImage().copy(0, 0, screen.pad.width(), screen.pad.height() - 30)
    press(Qt.Key_3)
    assert screen.pad.grab().toImage().copy(blank.rect()) != blank
    pen.write(FORGER.forge(TARGET, 0.4, 1, start=3)[0])
    press(Qt.Key_R)
    pen.write(FORGER.forge(TARGET, 0.9, 1)[0])
    press(Qt.Key_Space)
    kinds = [take.kind for take in chooser.study.takes.attempts(screen.practice.trainee)]
    assert kinds == [ForgeryKind.STILL] * 3 + [ForgeryKind.TRACED]


def test_the_replay_can_be_slowed(shell, press, monkeypatch):
    _, screen, _ = practise(shell, press)
    speeds = []
    monkeypatch.setattr(screen.target_view, "replay", speeds.append)
    for key in (Qt.Key_2, Qt.Key_L, Qt.Key_L, Qt.Key_P, Qt.Key_L):
        press(key)
    assert speeds == [1, 0.5, 0.25, 0.25, 1]


def test_true_size_is_the_scale_of_the_trainees_own_ink(shell, press):
    save_calibration(
        from_stated_size((256, 144), Frame(0, 0, 1280, 720), "Test pen", screen_setup())
    )
    _, screen, pen = practise(shell, press)
    pen.hover(*pen.box()[:2], after=0.1)
    view = screen.target_view
    assert view.at_true_size
    assert view._scale(view.signature) == pytest.approx((5, 5))
    press(Qt.Key_Z)
    assert not view.at_true_size


def test_the_speed_curves_give_way_to_a_tall_target_at_true_size(shell, press, qtbot):
    _, screen, pen = practise(shell, press)
    qtbot.wait(10)
    view, shown = screen.target_view, screen.practice.lesson.shown
    tall = replace(shown, y=shown.y * 2)
    screen.practice.lesson = replace(screen.practice.lesson, shown=tall)
    pixels = (view.height() + 20) / np.ptp(tall.y[tall.contact])
    size_mm = 1280 / pixels, 720 / pixels
    save_calibration(from_stated_size(size_mm, Frame(0, 0, 1280, 720), "Test pen", screen_setup()))
    place = screen.pad.geometry()
    pen.hover(*pen.box()[:2], after=0.1)
    qtbot.wait(10)
    assert (view.at_true_size, screen.speeds.isVisible()) == (True, False)
    assert screen.pad.geometry() == place
    press(Qt.Key_Z)
    assert screen.speeds.isVisible()


def test_an_uncalibrated_tablet_has_no_true_size(shell, press):
    _, screen, _ = practise(shell, press)
    press(Qt.Key_Z)
    assert not screen.target_view.at_true_size


def test_a_good_trainee_is_sent_on_to_the_forgeries_that_the_study_lacks(shell, press, demo):
    visits = []
    chooser, _, pen = practise(shell, press, demo, visits.append)
    assert "With a median closeness of 40" in chooser.missing_forgeries.text()
    for own in TARGET.sign(5, start=10):
        pen.sign(own)
    press(Qt.Key_Escape)
    press(Qt.Key_G)
    (code,) = visits
    owed = {part.target for part in demo.schedule.sets(code) if part.target}
    assert owed == set(demo.corpus())


def test_a_signer_is_not_offered_their_own_signature(shell, press, demo):
    first, *others = demo.corpus()
    train_in(shell, demo, print, first)
    press(Qt.Key_Return)
    assert {row.code for row in shell.screens[-1].targets.rows if row.code} == set(others)


def on_show(shell):
    texts = [
        each.text()
        for kind in (QLabel, QLineEdit)
        for each in shell.findChildren(kind)
        if each.isVisible()
    ]
    table = getattr(shell.screens[-1], "targets", None)
    return " ".join([*texts, *(row.name for row in (table.rows if table else ()))])


@pytest.mark.parametrize("is_new", [True, False])
def test_a_trainee_consents_first_and_never_sees_another_code(shell, press, demo, is_new):
    others = list(demo.corpus())
    shell.push(StartScreen(shell))
    code = None if is_new else demo.signers.enrol(None, forge_only=True).code
    home = navigation.show_study(shell, demo)
    home.people.table.select(code or "")
    shell.notify(f"{others[0]} has no visit with takes.", "bad")
    home.train()
    seen = [on_show(shell)]
    press(Qt.Key_Return)
    assert isinstance(shell.screens[-1], ConsentScreen)
    press(Qt.Key_Return)
    press(Qt.Key_Escape)
    assert [each.code for each in demo.signers.all() if each.consent] == others
    for key in (Qt.Key_Return, Qt.Key_Space, Qt.Key_Return):
        press(key)
        seen.append(on_show(shell))
    chooser = shell.screens[-1]
    trainee = demo.signers.get(chooser.training.trainee.code)
    assert (trainee.consent is not None, len(demo.signers.all())) == (True, len(others) + 1)
    assert trainee.code in seen[-1]
    assert chooser.targets.select("Signature 1")
    press(Qt.Key_Return)
    seen.append(on_show(shell))
    assert [code for code in others if code in " ".join(seen)] == []
    shell.pop_to_first()


def test_a_mistyped_code_enrols_nobody(shell, press, demo):
    train_in(shell, demo, print, "D-001-?")
    press(Qt.Key_Return)
    assert "check the slip" in shell.screens[-1].problem.text()
    assert len(demo.signers.all()) == 3


def test_leaving_with_an_unsaved_attempt_must_be_asked_twice(shell, press, monkeypatch):
    def full_disk(_):
        raise StorageError("The disk is full.")

    chooser, screen, pen = practise(shell, press)
    monkeypatch.setattr(chooser.study.takes, "save_attempt", full_disk)
    pen.sign(TARGET.sign(1, start=10)[0])
    press(Qt.Key_Escape)
    assert shell.screens[-1] is screen
    assert "The disk is full." in screen.hint.text()
    press(Qt.Key_Escape)
    assert shell.screens[-1] is chooser


def test_an_attempt_and_its_target_are_compared_large_and_on_one_scale(shell, press):
    size_mm, frame = (640, 360), Frame(0, 0, 1280, 720)  # A signature is small on such a tablet.
    save_calibration(from_stated_size(size_mm, frame, "Test pen", screen_setup()))
    _, screen, pen = practise(shell, press)
    (own,) = TARGET.sign(1, start=10)
    pen.sign(own, (*pen.box(0.5)[:2], 2.6 * np.ptp(own.x), 2.6 * np.ptp(own.y)))
    views = screen.target_view, screen.attempt_view
    target, attempt = (view.share_of((2, 2)) for view in views)
    assert target == pytest.approx(attempt, rel=0.01)
    assert target > 2
    press(Qt.Key_Z)
    pen.sign(own, (*pen.box(0.5)[:2], 2 * np.ptp(own.x), 2 * np.ptp(own.y)))
    assert [view.at_true_size for view in views] == [True, True]
