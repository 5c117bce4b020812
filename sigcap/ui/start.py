"""The first screen: one tile for each thing that people come to do."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton

from sigcap.ui import navigation
from sigcap.ui.menus import add_menus
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.widgets.basics import STRETCH, button, column, label, panel, row

_RECENT_ROWS = 4


class StartScreen(Screen):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell, "")
        add_menus(shell)
        self.back_button.hide()
        self.setAccessibleName("Start")
        self._recent = QListWidget()
        self._recent.setAccessibleName("Recent studies")
        self._recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._recent.itemActivated.connect(self._open_recent)
        self._recent_title = label("Recent studies", "heading")

        def to(destination: Callable[[Shell], None]) -> Callable[[], None]:
            return partial(destination, shell)

        self.first_tile = _tile(
            "Check a signature",
            "Start here, with the enrolment check: sign five times, with a pen or the mouse.",
            to(navigation.check_enrolment),
            "E",
            primary=True,
        )
        tiles = (
            _tile("Collect a database", "Set up a new study.", to(navigation.new_study), "N"),
            _tile("Try the demo", "Join synthetic signers.", to(navigation.open_demo), "D"),
            _tile("Train a forger", "Imitate, with feedback.", to(navigation.train), "T"),
        )
        others = row(
            button("Open a study…", to(navigation.choose_study), "O"),
            button("Review a data-set folder…", to(navigation.choose_data_set), "R"),
            button("Tablet check", to(navigation.check_tablet), "K"),
            STRETCH,
        )
        motto = label("Collect, measure and check handwritten signatures.", "muted")
        content = panel(
            column(
                column(label("sigcap", "display"), motto, spacing=2),
                self.first_tile,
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
        self._recent.setFixedHeight(row_height * min(len(studies), _RECENT_ROWS) + 4)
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
