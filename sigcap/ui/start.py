"""The start screen and the menu bar, which both lead to the destinations in `navigation`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QActionGroup, QDesktopServices, QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu, QPushButton

from sigcap.files import app_folder
from sigcap.ui import navigation
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.theme import THEMES, apply_theme
from sigcap.ui.widgets.basics import STRETCH, add_action, button, column, label, panel, row
from sigcap.ui.widgets.dialogs import Dialog

_VISIBLE_RECENT_STUDIES = 4
# On a Mac, Qt's Ctrl is Command and its Meta is Control. Command+M minimises the window.
_MUTE_KEY = "Meta+M" if sys.platform == "darwin" else "Ctrl+M"


class StartScreen(Screen):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "")
        _add_menus(shell)
        self.back_button.hide()
        self.setAccessibleName("Start")
        self._recent = QListWidget()
        self._recent.setAccessibleName("Recent studies")
        self._recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._recent.itemActivated.connect(self._open_recent)
        self._recent_title = label("Recent studies", "heading")

        def go_to(destination: Callable[[Shell], None]) -> Callable[[], None]:
            return partial(destination, shell)

        self.first_tile = _tile(
            "Check a signature",
            "Start here, to enrol: sign five times, with a pen or the mouse.",
            go_to(navigation.check_enrolment),
            "E",
            primary=True,
        )
        against = _tile(
            "Check against an enrolment",
            "Later: sign once, against the saved five.",
            go_to(navigation.choose_enrolment),
            "A",
        )
        against.setFixedHeight(self.first_tile.maximumHeight())
        tiles = (
            _tile("Collect a database", "Set up a new study.", go_to(navigation.new_study), "N"),
            _tile("Try the demo", "Join synthetic signers.", go_to(navigation.open_demo), "D"),
            _tile("Train a forger", "Imitate, with feedback.", go_to(navigation.train), "T"),
        )
        others = row(
            button("Open a study…", go_to(navigation.choose_study), "O"),
            button("Review a data-set folder…", go_to(navigation.choose_data_set), "R"),
            button("Tablet check", go_to(navigation.check_tablet), "K"),
            STRETCH,
        )
        tagline = label("Collect, measure and check handwritten signatures.", "muted")
        content = panel(
            column(
                column(label("sigcap", "display"), tagline, spacing=2),
                row((self.first_tile, 3), (against, 2), spacing=14),
                row(*((tile, 1) for tile in tiles), spacing=14),
                others,
                self._recent_title,
                self._recent,
                spacing=14,
            )
        )
        content.setFixedWidth(860)
        self.body.addLayout(column((STRETCH, 2), row(STRETCH, content, STRETCH), (STRETCH, 3)))

    def entered(self) -> None:
        self._recent.clear()
        studies = self.shell.settings.recent_studies
        for path in studies:
            item = QListWidgetItem(f"{path.stem}    ·    {path.parent}", self._recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
        row_height = max(self._recent.sizeHintForRow(0), 0)
        self._recent.setFixedHeight(row_height * min(len(studies), _VISIBLE_RECENT_STUDIES) + 4)
        self._recent.setVisible(bool(studies))
        self._recent_title.setVisible(bool(studies))
        self.first_tile.setFocus()

    def _open_recent(self, item: QListWidgetItem) -> None:
        navigation.open_study(self.shell, Path(item.data(Qt.ItemDataRole.UserRole)))


def _tile(
    title: str, text: str, action: Callable[[], None], key: str, *, primary: bool = False
) -> QPushButton:
    tile = QPushButton()
    tile.setObjectName("first-tile" if primary else "tile")
    tile.setAutoDefault(True)
    tile.setAccessibleName(title)
    tile.setAccessibleDescription(text)
    tile.clicked.connect(lambda: action())
    QShortcut(QKeySequence(key), tile).activated.connect(tile.click)
    heading = row(label(title, "title" if primary else "heading"), STRETCH, label(key, "caption"))
    layout = column(STRETCH, heading, label(text, "muted"), STRETCH, spacing=4)
    layout.setContentsMargins(20, 8, 20, 8)
    tile.setLayout(layout)
    tile.setFixedHeight(108 if primary else 88)
    return tile


def _add_menus(shell: Shell) -> None:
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
    add_action(help_menu, "A&bout sigcap", partial(_show_about, shell))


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
        view, "&Mute sounds", lambda: shell.settings.set("muted", mute.isChecked()), _MUTE_KEY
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


def _show_about(shell: Shell) -> None:
    from importlib.metadata import version

    Dialog(
        shell,
        f"sigcap {version('sigcap')}",
        "Free software under the MIT licence, built on Qt for Python (LGPL 3). It never uses "
        "the network.\n\nPersonal and Relative Entropy are the measures of Garcia-Salicetti, "
        "Houmani and Dorizzi (2008) and of Houmani and Garcia-Salicetti (2016).",
    )
