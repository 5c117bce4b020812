import pytest
from PySide6.QtCore import Qt

from sigcap.corpus import ForgeryKind
from sigcap.flows.demo import create_demo
from sigcap.study.errors import StorageError
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.shell import Screen
from sigcap.ui.training.practice import PracticeScreen
from sigcap.ui.training.screen import TrainingScreen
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


@pytest.fixture
def demo(tmp_path):
    create_demo(tmp_path / "demo.sigcap", signers=3)
    with Study.open(tmp_path / "demo.sigcap") as study:
        yield study


def practise(shell, press, *arguments):
    chooser = TrainingScreen(shell, *arguments)
    shell.push(chooser)
    assert chooser.targets.select("Synthetic F")
    press(Qt.Key_Return)
    screen = shell.screens[-1]
    assert isinstance(screen, PracticeScreen)
    return chooser, screen, OffscreenPen(screen.pad)


def test_a_newcomer_gets_a_code_feedback_and_a_curve_that_is_there_next_time(shell, press):
    chooser, screen, pen = practise(shell, press)
    (own,) = TARGET.sign(1, start=10)
    pen.sign(distortions.retimed(own, own.strokes[2], 2.1)[0])
    assert "twice as slow in the third stroke" in screen.hint.text()
    assert screen.scores.aspects["rhythm"].value < 60 < screen.scores.aspects["shape"].value
    assert screen.scores.relative_entropy.reading == "4 to go"
    pen.sign(own)
    assert screen.scores.verdict.text() == "✓ Would be accepted"
    assert int(screen.scores.closeness.text()) > 85

    press(Qt.Key_Escape)
    code = chooser.codes.currentText()
    shell.pop(then=Screen(shell, "Start"))
    again = TrainingScreen(shell)
    shell.push(again)
    again.targets.select("Synthetic F")
    assert again.codes.currentText() == code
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


def test_the_target_can_be_shown_at_true_size(shell, press):
    _, screen, _ = practise(shell, press)
    assert not screen.target_view.at_true_size
    press(Qt.Key_Z)
    assert screen.target_view.at_true_size


def test_a_good_trainee_is_sent_on_to_the_forgeries_that_the_study_lacks(shell, press, demo):
    visits = []
    chooser, _, pen = practise(shell, press, demo, visits.append)
    assert "With a median closeness of 50" in chooser.missing_forgeries.text()
    for own in TARGET.sign(5, start=10):
        pen.sign(own)
    press(Qt.Key_Escape)
    press(Qt.Key_G)
    (code,) = visits
    owed = {part.target for part in demo.schedule.sets(code) if part.target}
    assert owed == set(demo.corpus())


def test_a_signer_is_not_offered_their_own_signature(shell, demo):
    chooser = TrainingScreen(shell, demo)
    shell.push(chooser)
    first, *others = demo.corpus()
    chooser.codes.setCurrentText(first)
    assert {row.name for row in chooser.targets.rows if row.seed is None} == set(others)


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
