import shutil

import pytest

from sigcap.study.backups import backup_folder
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.start import StartScreen
from tests.pens.offscreen import OffscreenPen
from tests.study.collecting import ALL, collect, new_study
from tests.ui.driving import press, settle

HAND, STRANGER = SyntheticSigner(2, duration=2), SyntheticSigner(14, duration=2)


@pytest.fixture
def sit(shell, tmp_path):
    def begin(earlier=0, **settings):
        (tmp_path / "disk").mkdir()
        protocol = Protocol.of({"sets": ["genuine", "forgery"]} | settings)
        study = new_study(tmp_path / "disk", protocol=protocol)
        collect(study, earlier)
        shell.push(StartScreen(shell))
        navigation.show_study(shell, study)
        shell.screens[-1].desk.start_visit(study.signers.enrol(ALL).code)
        press(shell, "F12")  # Lets the window take its full size.
        screen = shell.screens[-1]
        return screen, OffscreenPen(screen.pad)

    return begin


def sign(pen, *signatures):
    for each in signatures:
        pen.sign(each)


def test_keys_end_redo_restore_and_skip_a_take(shell, sit):
    screen, pen = sit()
    pen.write(HAND.sign(1)[0])
    numbers = [screen.visit.step.number]
    for key in ("Space", "R", "U", "S"):
        press(shell, key)
        numbers.append(screen.visit.step.number)
    assert numbers == [1, 2, 1, 2, 3]


def test_pausing_saves_the_take_under_way_and_then_records_nothing(shell, sit):
    screen, pen = sit()
    pen.write(HAND.sign(1)[0])
    press(shell, "Esc")
    sign(pen, *HAND.sign(1, 1))
    assert len(screen.visit.takes) == 1
    press(shell, "Esc")
    sign(pen, *HAND.sign(1, 2))
    assert len(screen.visit.takes) == 2


def test_the_visit_cannot_end_with_a_question_open_and_is_backed_up(qtbot, shell, sit):
    screen, pen = sit()
    study = screen.visit.study
    sign(pen, *HAND.sign(4), *STRANGER.sign(1))
    press(shell, "Return")
    settle(qtbot, shell)
    assert screen.is_open
    assert "Signature 5" in screen.messages.question.text()
    press(shell, "K", "Return")
    qtbot.waitUntil(lambda: not screen.is_open)
    qtbot.waitUntil(lambda: any(backup_folder(study).glob("*.sigcap")))
    with Study.open(next(backup_folder(study).glob("*.sigcap")), read_only=True) as backup:
        assert [len(writer.genuine) for writer in backup.corpus().values()] == [5]


def test_hidden_feedback_appears_when_the_visit_is_done(qtbot, shell, sit):
    screen, pen = sit(show_feedback=False)
    sign(pen, *HAND.sign(4))
    assert not screen.panel.isVisible()
    sign(pen, *HAND.sign(1, 4))
    settle(qtbot, shell)
    assert screen.panel.isVisible()
    assert screen.panel.profile.animal.text().startswith("Sheep")


@pytest.mark.parametrize(("sees", "replays"), [("still", 0), ("replay", 2), ("traced", 2)])
def test_a_forgery_records_what_was_shown(shell, sit, sees, replays):
    screen, pen = sit(earlier=1, forger_sees=sees)
    place = screen.pad.geometry()
    sign(pen, *HAND.sign(5))
    press(shell, "Return", "P", "Return")
    assert screen.signer_view.target.isVisible()
    assert screen.signer_view.target.size_note.text() == "True size"
    assert screen.pad.geometry() == place
    sign(pen, *STRANGER.sign(1))
    forgery = screen.visit.takes[-1]
    assert (forgery.kind, forgery.circumstances.replays) == (sees, replays)


def test_a_take_outlives_its_folder(qtbot, shell, sit, tmp_path):
    screen, pen = sit()
    sign(pen, *HAND.sign(1))
    settle(qtbot, shell)
    shutil.rmtree(tmp_path / "disk")
    sign(pen, *HAND.sign(1, 1))
    assert "held" in screen.unsaved.text()
    assert not shell.close()
    screen.continue_in(tmp_path / "rescued.sigcap")
    assert not screen.unsaved.isVisible()
    with Study.open(tmp_path / "rescued.sigcap", read_only=True) as rescued:
        assert len(rescued.takes.by(screen.visit.code)) == 2
