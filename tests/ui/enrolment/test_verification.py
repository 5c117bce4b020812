import json
import shutil

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

from sigcap.flows.enrolment_folder import read_enrolment
from sigcap.synthetic import SyntheticSigner
from sigcap.ui import navigation
from sigcap.ui.enrolment.verification import VerificationScreen
from sigcap.ui.start import StartScreen
from sigcap.ui.widgets.signature_view import SignatureView
from sigcap.ui.widgets.table import TableView
from tests.flows.runner import run_now
from tests.pens.offscreen import OffscreenPen
from tests.pens.replay import pen_path
from tests.ui.driving import dialog, field, press, settle

SIGNER = SyntheticSigner(14, duration=2.6)
OWN = SIGNER.sign(6)
(FORGERY,) = SyntheticSigner(3).forge(SIGNER, 0.2, 1)


def sign(shell, *signatures):
    settle(shell)
    pen = OffscreenPen(shell.screens[-1].signing.pad)
    for signature in signatures:
        pen.sign(signature)


def on_show(shell):
    return [view.signature for view in shell.findChildren(SignatureView) if view.isVisible()]


@pytest.fixture
def folder(shell, monkeypatch, tmp_path):
    """An enrolment made from the start screen, whose number has letters that are also keys."""
    monkeypatch.setattr(shell.live_worker, "run", run_now)
    shell.push(StartScreen(shell))
    press(shell, "E")
    sign(shell, *OWN[:5])
    press(shell, "Y")
    for character in "<b>no 007":
        QTest.keyClick(shell.windowHandle(), character)
    press(shell, "Esc")
    folder = shell.screens[-1].flow.save_under(tmp_path)
    press(shell, "N")
    assert shell.screens[-1].flow.clerk_number == ""
    press(shell, "Esc")
    return folder


def test_a_clerk_checks_a_forger_and_then_the_signer(shell, folder):
    press(shell, "A")
    picker = shell.findChild(QFileDialog)
    picker.setDirectory(str(folder))
    picker.accept()
    screen = shell.screens[-1]
    assert (screen.title.text(), on_show(shell)) == ("Check against enrolment <b>no 007", [])
    sign(shell, FORGERY)
    assert screen.result.headline.text() == "✕ Not accepted"
    assert all(each is screen.flow.record.probe.signature for each in on_show(shell))
    press(shell, "A", "E")
    assert on_show(shell) == []
    sign(shell, OWN[5])
    assert screen.result.headline.text() == "✓ Accepted"
    press(shell, "E", "A")
    assert len(on_show(shell)) == 3


def test_a_kiosk_ignores_a_tap_waits_out_a_pause_and_closes_with_the_result(shell, folder):
    flows = []
    screen = VerificationScreen(shell, read_enrolment(folder), kiosk=True, finished=flows.append)
    shell.push(screen)
    settle(shell)
    pad = screen.signing.pad
    assert QRect(pad.mapTo(shell, QPoint()), pad.size()).contains(QRect(320, 180, 640, 360))
    pen = OffscreenPen(pad)
    pen.tap(400, 300)
    pen.hover(400, 300, after=5)
    path = pen_path(FORGERY, pen.box())
    first, rest = path[: len(path) // 3], path[len(path) // 3 :]
    pen.play(first)
    for seconds in 0.3, 6:
        pen.hover(*first[-1, 1:3], after=seconds)
    assert screen.flow.probe is None
    pen.play(rest)
    for seconds in 0.3, 60:
        pen.hover(*rest[-1, 1:3], after=seconds)
    (flow,) = flows
    assert flow.record.probe.signature.duration > FORGERY.duration + 6
    assert not flow.record.result.accepted


def test_an_enrolment_is_found_among_others_by_its_whole_number(shell, folder):
    for name, number in (("other", "<b>no 0071"), ("nameless", None)):
        file = shutil.copytree(folder, folder.with_name(name)) / "verdict.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | {"clerk_number": number}))
    (shutil.copytree(folder, folder.with_name("damaged")) / "verdict.json").write_text("")
    navigation.check_against(shell, folder.parent)
    asking = dialog(shell)
    table, number = asking.findChild(TableView), field(asking, QLineEdit, "Your number")
    assert len(table.rows) == 3
    number.setText("0071")
    asking.confirm_button.click()
    assert (len(table.rows), asking.problem.text()[:21]) == (1, "Type the whole number")
    number.setText("<b>NO 007 ")
    asking.confirm_button.click()
    assert shell.screens[-1].title.text() == "Check against enrolment <b>no 007"


def test_a_stray_key_discards_no_enrolment(shell, folder):
    press(shell, "E")
    sign(shell, *OWN[:5])
    screen = shell.screens[-1]
    flow = screen.flow
    press(shell, "F", "Esc", "Esc")
    dialog(shell).reject()
    flow.save_under(folder.parent)
    flow.set_clerk_number("typed after saving")
    press(shell, "N")
    assert (shell.screens[-1], screen.flow) == (screen, flow)
    dialog(shell).confirm_button.click()
    assert screen.flow.takes == []


def test_a_message_makes_way_for_a_longer_back_button(shell, folder):
    press(shell, "E")
    sign(shell, *OWN[:5])
    shell.notify("Saved")
    press(shell, "F")
    assert shell.toast.x() > shell.screens[-1].back_button.geometry().right()
