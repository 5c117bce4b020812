"""The menu bar."""

from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QActionGroup, QDesktopServices
from PySide6.QtWidgets import QMenu

from sigcap.files import app_folder
from sigcap.ui import navigation
from sigcap.ui.shell import Shell
from sigcap.ui.theme import THEMES, apply_theme
from sigcap.ui.widgets.basics import add_action
from sigcap.ui.widgets.dialogs import Dialog


def add_menus(shell: Shell) -> None:
    bar = shell.menuBar()
    file = bar.addMenu("&File")
    add_action(file, "&New study…", partial(navigation.new_study, shell), "Ctrl+N")
    add_action(file, "&Open a study…", partial(navigation.choose_study, shell), "Ctrl+O")
    add_action(file, "Open the &demo", partial(navigation.open_demo, shell))
    add_action(file, "&Review a data-set folder…", partial(navigation.choose_data_set, shell))
    file.addSeparator()
    add_action(file, "&Quit", shell.close, "Ctrl+Q")
    _add_view_menu(shell, bar.addMenu("&View"))
    help_menu = bar.addMenu("&Help")
    add_action(help_menu, "What the &animals mean", partial(_explain_animals, shell), "F1")
    add_action(help_menu, "Show the &log folder", _show_logs)
    add_action(help_menu, "A&bout sigcap", partial(_about, shell))


def _add_view_menu(shell: Shell, view: QMenu) -> None:
    def choose(theme: str) -> None:
        shell.settings.set("theme", theme)
        apply_theme(theme)

    themes = QActionGroup(view)
    for theme in THEMES:
        action = add_action(view, f"&{theme.title()} theme", partial(choose, theme))
        action.setCheckable(True)
        action.setChecked(theme == shell.settings.text("theme", "system"))
        themes.addAction(action)
    view.addSeparator()
    mute = add_action(
        view, "&Mute sounds", lambda: shell.settings.set("muted", mute.isChecked()), "Ctrl+M"
    )
    mute.setCheckable(True)
    mute.setChecked(shell.settings.flag("muted"))
    shell.addAction(mute)  # It has to work during a visit too, when the menu bar is hidden.


def _explain_animals(shell: Shell) -> None:
    from sigcap.engine.menagerie import Animal

    Dialog(
        shell,
        "The biometric menagerie",
        "Personal Entropy (PE) is high for short, unsteady signatures, which are hard to "
        "recognise. Relative Entropy (RE) is low when forgeries come close. Together they give "
        "each signer an animal, which describes the signature and not the person.\n\n"
        + "\n".join(f"{animal.title()}: {animal.meaning}" for animal in Animal),
    )


def _show_logs() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(app_folder("logs")))


def _about(shell: Shell) -> None:
    from importlib.metadata import version

    Dialog(
        shell,
        f"sigcap {version('sigcap')}",
        "Free software under the MIT licence, built on Qt for Python (LGPL 3). It never uses "
        "the network.\n\nPersonal and Relative Entropy are the measures of Garcia-Salicetti, "
        "Houmani and Dorizzi (2008) and of Houmani and Garcia-Salicetti (2016).",
    )
