import pytest
from PySide6.QtWidgets import QWidget

from sigcap.study.protocol import ConsentForm, Prompts, Protocol
from sigcap.study.tasks import Task
from sigcap.ui.start import StartScreen
from sigcap.ui.study.new import NewStudyScreen
from tests.ui.driving import choose, dialog, press


@pytest.fixture
def made():
    return []


@pytest.fixture
def screen(shell, tmp_path, made):
    def note(study):
        with study:
            made.append(study.protocol)

    shell.push(StartScreen(shell))
    shell.push(NewStudyScreen(shell, note))
    shell.screens[-1].folder.setText(str(tmp_path))
    return shell.screens[-1]


def page(screen, title):
    screen.editor.tabs.setCurrentWidget(screen.editor.pages[title])
    return screen.editor.pages[title]


def paths_in(widget):
    return {child.objectName().rstrip(".01") for child in widget.findChildren(QWidget)}


def test_every_setting_has_a_field(screen):
    with_pages_of_their_own = {"sets", "tasks", "questions", "translations", "prompts", "consent"}
    settings = set(Protocol.model_fields) - with_pages_of_their_own
    settings |= {f"prompts.{name}" for name in Prompts.model_fields}
    settings |= {f"consent.{name}" for name in ConsentForm.model_fields}
    assert settings - paths_in(screen.editor) == set()
    assert set(Task.model_fields) - paths_in(page(screen, "Tasks")) == {"picture"}


def test_a_protocol_is_built_saved_loaded_and_used(qtbot, shell, screen, tmp_path, made):
    screen.protocols.setCurrentIndex(screen.protocols.count() - 1)
    tasks = page(screen, "Tasks")
    choose(tasks.examples, "Spiral")
    tasks.name.selectAll()
    qtbot.keyClicks(tasks.name, "My spiral!")
    assert "cannot be called" in tasks.problem.text()
    tasks.findChild(QWidget, "takes").setValue(2)
    tasks.use_picture(tmp_path / "gone.png")
    assert "cannot be read" in tasks.problem.text()

    sets = page(screen, "Sets")
    sets.order.setCurrentRow(2)
    press(shell, "Alt+Up")
    sets.additions.aboutToShow.emit()
    choose(sets.additions, "5 forgeries")
    assert "17 takes: 10 signatures, 5 forgeries and 2 takes" in screen.editor.summary.text()

    languages = page(screen, "Languages")
    languages.into.addItem("Italiano", "it")
    languages.into.setCurrentIndex(languages.into.count() - 1)
    qtbot.keyClicks(languages.translation, "Disegna la spirale")

    built = screen.editor.form.protocol()
    screen.editor.save(tmp_path / "ours.toml")
    screen.add_protocol(tmp_path / "ours.toml")
    screen.create_button.click()
    assert made == [built]
    assert built.sets == ("genuine", "my_spiral", "forgery", "genuine")
    assert built.in_language("it").tasks["my_spiral"].prompt == "Disegna la spirale"
    assert built.tasks["my_spiral"].picture_bytes.startswith(b"\x89PNG")


def test_a_slip_of_the_hand_neither_makes_the_study_nor_loses_the_edits(shell, screen, made):
    name = page(screen, "About").findChild(QWidget, "name")
    name.setFocus()
    name.setText("Ours")
    press(shell, "Return")
    screen.protocols.setCurrentIndex(1)
    screen.protocols.setCurrentIndex(0)
    press(shell, "Esc")
    assert (made, screen.is_open, screen.editor.form.get("name")) == ([], True, "Ours")
    dialog(shell).confirm_button.click()
    assert not screen.is_open


def test_a_protocol_with_a_mistake_makes_no_study(screen, tmp_path, made):
    (tmp_path / "bad.toml").write_text("sessions = 0")
    screen.add_protocol(tmp_path / "bad.toml")
    assert "bad.toml: sessions is 0" in screen.problem.text()
    page(screen, "Capture").findChild(QWidget, "frame_mm.0").setValue(500)
    screen.create_button.click()
    assert "must fit" in screen.problem.text()
    assert (made, screen.editor.save_button.isEnabled()) == ([], False)
