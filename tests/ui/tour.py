"""A walk through every screen and dialog, empty and full, by the keys alone."""

from PySide6.QtWidgets import QApplication, QLineEdit

from sigcap.flows.demo import create_demo
from sigcap.study.protocol import Protocol
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner, synthetic_people
from sigcap.ui import navigation
from sigcap.ui.start import StartScreen
from sigcap.ui.tablet.daily_check import DailyCheckScreen
from tests.engine.checks.takes import LINE
from tests.pens.offscreen import OffscreenPen
from tests.ui.driving import answer, choose, dialog, press, settle

SIGNER, STRANGER = SyntheticSigner(17, duration=2), SyntheticSigner(14, duration=2)
LONG_TEXT = "<b>Bitte unterschreiben Sie so, wie Sie es auf einem amtlichen Schriftstück tun würden"


def tour(shell, folder):
    """Yields the name of each stop, with the screen or dialog that is then in front."""
    shell.push(StartScreen(shell))
    for walk in (_start, _tablet, _enrolment, _against, _wordy_study, _demo):
        for name in walk(shell, folder):
            settle(shell)
            asking = QApplication.activeModalWidget()
            yield name, asking or shell.screens[-1]
            if asking:
                asking.reject()
        shell.pop_to_first()
    settle(shell)
    yield "start, with recent studies", shell.screens[-1]


def _sign(shell, pad, *signatures):
    settle(shell)
    pen = OffscreenPen(pad)
    for signature in signatures:
        pen.sign(signature, pen.box(0.5))
        settle(shell)


def _start(shell, folder):
    yield "start"
    for entry in ("What the animals mean", "About sigcap"):
        choose(shell, entry)
        yield entry
    press(shell, "N")
    shell.screens[-1].name.clear()
    press(shell, "Return")
    yield "new study"
    tabs = shell.screens[-1].editor.tabs
    for page in range(1, tabs.count()):
        tabs.setCurrentIndex(page)
        yield f"new study, {tabs.tabText(page)}"
    Study.create(folder / "locked.sigcap", Protocol.load("mcyt"), passphrase="a b c d e f").close()
    navigation.open_study(shell, folder / "locked.sigcap")
    yield "passphrase"


def _tablet(shell, folder):
    press(shell, "K")
    yield "tablet check"
    _sign(shell, shell.screens[-1].pad, *SIGNER.sign(4))
    yield "tablet check, done"
    shell.push(DailyCheckScreen(shell, Protocol.load("mcyt").sheet, lambda: None))
    yield "daily check"


def _enrolment(shell, folder):
    press(shell, "E")
    yield "enrolment"
    pad = shell.screens[-1].signing.pad
    _sign(shell, pad, *SIGNER.sign(2), LINE)
    yield "enrolment, a fault"
    _sign(shell, pad, *STRANGER.sign(1), *SIGNER.sign(2, 2))
    yield "enrolment, once more"
    press(shell, "Esc")
    yield "verdict"
    shell.screens[-1].flow.set_clerk_number(LONG_TEXT * 3)
    shell.screens[-1].flow.record.save(folder / "enrolled")
    press(shell, "O")
    yield "overrule"
    press(shell, "N")
    yield "discard"
    press(shell, "F")
    _sign(shell, pad, *STRANGER.forge(SIGNER, 0.6, 2))
    yield "enrolment, forging"


def _against(shell, folder):
    navigation.check_against(shell, folder)
    yield "finding an enrolment"
    navigation.check_against(shell, folder / "enrolled")
    yield "against an enrolment"
    pad = shell.screens[-1].signing.pad
    _sign(shell, pad, LINE)
    yield "against an enrolment, a fault"
    _sign(shell, pad, *STRANGER.forge(SIGNER, 0.3, 1))
    yield "against an enrolment, the result"
    press(shell, "E")
    yield "against an enrolment, revealed"


def _wordy_study(shell, folder):
    """A first signer, on paper and in a long-winded language."""
    prompts = dict.fromkeys(("genuine", "redo", "paper_frame", "finished"), LONG_TEXT)
    consent = dict.fromkeys(("agree", "forged", "training", "published"), LONG_TEXT * 3)
    settings = {"name": LONG_TEXT, "sets": ["genuine"], "sessions": 2, "days_between_sessions": 7}
    wording = {"prompts": prompts, "consent": consent | {"text": LONG_TEXT * 60}}
    protocol = Protocol.of(settings | wording | {"paper": True, "show_feedback": False})
    navigation.show_study(shell, Study.create(folder / f"{LONG_TEXT[3:83]}.sigcap", protocol))
    yield "study, empty"
    press(shell, "Ctrl+R")
    yield "review, empty"
    press(shell, "Esc", "F2")
    yield "consent, long"
    press(shell, "Space", "Return")
    pad = shell.screens[-1].pad
    _sign(shell, pad, *SIGNER.sign(1), LINE)
    yield "visit on paper, a fault"
    press(shell, "Esc")
    yield "visit on paper, paused"
    press(shell, "Esc")
    _sign(shell, pad, *SIGNER.sign(4, 1))
    yield "visit, done"
    press(shell, "F")
    yield "study, one signer"
    shell.screens[-1].people.table.selectRow(0)
    press(shell, "Return")
    yield "early return"


def _demo(shell, folder):
    create_demo(folder / "demo.sigcap", signers=3)
    target, _ = list(synthetic_people(3).values())[-1]
    navigation.open_study(shell, folder / "demo.sigcap")
    yield "study"
    press(shell, "F2")
    yield "consent"
    press(shell, "Space", "Return")
    yield "visit"
    pad = shell.screens[-1].pad
    _sign(shell, pad, *SIGNER.sign(4), *STRANGER.sign(1))
    yield "visit, a query"
    answer(shell, "K")
    press(shell, "Return", "Return")
    _sign(shell, pad, *SIGNER.forge(target, 0.7, 3))
    yield "visit, forging"
    press(shell, "Esc")
    yield "visit, paused"
    press(shell, "L")
    settle(shell)
    home = shell.screens[-1]
    home.people.table.selectRow(0)
    for entry in (
        "Export…",
        "Describe the database…",
        "Backup folder…",
        "Check and repair",
        "Passphrase…",
        "Station prefix…",
        "Close the collection…",
        "Reassign a visit…",
    ):
        choose(home, entry)
        yield entry
    choose(home, "Withdraw and erase…")
    yield "withdraw"
    choose(home, "Amend the protocol…")
    yield "amend"
    press(shell, "Esc")
    yield from _review(shell)
    yield from _training(shell)
    home.people.table.selectRow(0)
    choose(home, "Withdraw and erase…")
    dialog(shell).findChild(QLineEdit).setText(home.people.table.selected.signer.code)
    dialog(shell).confirm_button.click()
    yield "withdrawn"


def _review(shell):
    for name, key in (
        ("review", "Ctrl+R"),
        ("exclude", "X"),
        ("note", "N"),
        ("history", "H"),
        ("report", "Ctrl+R"),
        ("review, attention", "Ctrl+2"),
        ("review, forgers", "Ctrl+3"),
        ("review, the pass", "Ctrl+P"),
    ):
        press(shell, key)
        yield name
    press(shell, "Esc", "Esc")


def _training(shell):
    press(shell, "Ctrl+T")
    yield "training, who"
    press(shell, "Backspace", "Return")
    yield "training, consent"
    press(shell, "Space", "Return")
    yield "training"
    shell.screens[-1].targets.select("Synthetic F")
    press(shell, "Return")
    yield "practice"
    _sign(shell, shell.screens[-1].pad, *SIGNER.forge(SyntheticSigner(2), 0.7, 10))
    yield "practice, ten attempts"
    press(shell, "Esc")
    yield "training, afterwards"
    press(shell, "Esc")
