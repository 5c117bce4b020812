import pytest

from sigcap.ui.review.screen import ReviewScreen
from tests.study.collecting import QUERY, collect, new_study, short
from tests.ui.driving import press


def begin(shell, study):
    shell.push(ReviewScreen(shell, study))
    press(shell, "Ctrl+P")
    return shell.screens[-1]


def test_a_double_press_does_not_approve_the_next_signer(shell, tmp_path, double_press):
    with new_study(tmp_path) as study:
        collect(study, 2)
        screen = begin(shell, study)
        double_press(3600)
        for _ in range(2):
            screen.approve_button.click()
        assert screen.progress.text().endswith("1 signer to go")
        shell.close()


def test_a_pass_by_keys(shell, tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "run_job", lambda *_: None)  # Nobody needs measuring.
    with new_study(tmp_path) as study:
        first, second = collect(study, 2)
        study.takes.set_findings(doubtful := study.takes.counted(first)[1][1], [QUERY])
        screen = begin(shell, study)
        assert (screen.chosen.id, screen.remarks.text()) == (doubtful, QUERY.message)
        press(shell, "Tab", "Right", "X")
        assert not screen.forged.selectedItems()
        assert [take.counts for take in study.takes.by(first)] == [True, False, True, True]
        press(shell, "Return")
        assert screen.progress.text() == "5 of 9 takes approved · 1 signer to go"
        assert second in screen.title.text()
        press(shell, "U", "Ctrl+Z")
        assert screen.progress.text() == "0 of 10 takes approved · 2 signers to go"
        press(shell, "Return", "Return", "Return", "X", "S")
        assert screen.finished.isVisible()
        press(shell, "Esc")
        assert shell.screens[-1].summary.text().endswith("100 % approved")


def test_takes_out_of_view_are_shown_before_they_are_approved(shell, tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "run_job", lambda *_: None)
    with new_study(tmp_path, protocol=short(sets=["genuine"], genuine_per_set=90)) as study:
        collect(study, 1)
        screen, seen = begin(shell, study), set()
        grid = screen.own
        for _ in range(10):
            view = grid.viewport().rect()
            seen |= {
                n for n in range(grid.count()) if view.contains(grid.visualItemRect(grid.item(n)))
            }
            if screen.flow.code:
                press(shell, "Return")
        assert (len(seen), screen.flow.progress) == (90, (90, 90))


@pytest.mark.parametrize("height", [640, 720])
def test_one_key_approves_a_whole_mcyt_signer(shell, tmp_path, monkeypatch, height):
    monkeypatch.setattr(shell, "run_job", lambda *_: None)
    shell.resize(1280, height)
    sizes = {"genuine_per_set": 25, "forgeries_per_set": 25}
    with new_study(tmp_path, protocol=short(sets=["genuine", "forgery"], **sizes)) as study:
        collect(study, 2)
        screen = begin(shell, study)
        assert (screen.own.count(), screen.forged.count()) == (25, 25)
        press(shell, "Return")
        assert screen.flow.progress[0] == 50


def test_the_chosen_take_grows_with_the_window(shell, tmp_path, qtbot):
    with new_study(tmp_path) as study:
        collect(study, 1)
        player = begin(shell, study).player
        small = player.height()
        shell.resize(2560, 1440)
        qtbot.waitUntil(lambda: player.height() > 1.3 * small)
        shell.close()
