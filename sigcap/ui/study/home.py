"""A study's home: who comes next, what is owed, and the zoo so far."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu

from sigcap.capture.calibration import why_uncalibrated
from sigcap.flows import study_words
from sigcap.flows.profiles import stored_profiles
from sigcap.study.study import Study
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.study import paper, tasks
from sigcap.ui.study.desk import Desk
from sigcap.ui.study.people import People
from sigcap.ui.widgets.basics import (
    Card,
    Line,
    Notice,
    add_action,
    button,
    column,
    label,
    menu_button,
    panel,
    row,
)
from sigcap.ui.widgets.zoo import ZooPlot


class StudyScreen(Screen):
    def __init__(self, shell: Shell, study: Study) -> None:
        super().__init__(shell, study.name)
        self.desk = desk = Desk(shell, study)
        self.setAcceptDrops(True)
        self.people = People(desk)
        self.summary = label(role="heading")
        self._owed = label(role="muted", wrap=True)
        self._state = Notice()
        self._tablet = Notice(button("Tablet check", self._check_tablet))
        self.zoo = ZooPlot()
        self.new_signer = button("New signer", desk.welcome, "F2", primary=True)
        self._new_forger = button("New forger", partial(desk.welcome, forge_only=True), "F3")
        self._new_forger.setToolTip("Someone who only forges, to fill what the study lacks")
        self.header.insertWidget(2, Line(study.protocol.name, "muted"))
        self.header.addWidget(button("Review", self._review, "Ctrl+R"))
        self.header.addWidget(button("Train", self.train, "Ctrl+T"))
        self.header.addWidget(menu_button("Study", self._study_menu(), "Ctrl+U"))
        side = panel(
            column(
                row((self.new_signer, 1), self._new_forger),
                self._tablet,
                (Card(self.summary, self._owed, (self.zoo, 1)), 1),
            )
        )
        side.setFixedWidth(470)
        self.body.addWidget(self._state)
        self.body.addLayout(row((self.people, 1), side, spacing=16), 1)
        desk.changed.connect(self.refresh)
        # Or Enter would file the next person under the last one's code.
        desk.visit_over.connect(self.people.table.clearSelection)
        self.zoo.writer_clicked.connect(self.people.table.select)
        self.people.table.selection_changed.connect(self._mark_selected)

    def _study_menu(self) -> QMenu:
        menu, desk = QMenu(self), self.desk
        add_action(menu, "&Export…", partial(tasks.export, desk), "Ctrl+E")
        add_action(menu, "&Import a data set…", partial(tasks.choose_import, desk), "Ctrl+I")
        add_action(
            menu, "&Print sheets of frames…", lambda: paper.print_sheets(self, desk.study), "Ctrl+P"
        )
        add_action(menu, "&Tablet check", self._check_tablet, "Ctrl+K")
        add_action(menu, "&Backup folder…", partial(tasks.choose_backup_folder, desk))
        add_action(menu, "&Station prefix…", partial(tasks.choose_station, desk))
        menu.addSeparator()
        self._closing = add_action(menu, "", partial(tasks.close_or_reopen, desk))
        return menu

    def entered(self) -> None:
        self.refresh()
        self.desk.measure()
        self.people.await_code()

    def may_close(self) -> bool:
        if self.desk.is_lent:
            self.shell.notify("Wait until the work on this study has finished.", "warn")
        return not self.desk.is_lent

    def closed(self) -> None:
        self.desk.close()

    def refresh(self) -> None:
        was_lent = not self.isEnabled()
        self.setEnabled(not self.desk.is_lent)
        if self.desk.is_lent or self.shell.screens[-1] is not self:
            return
        if was_lent:
            self.people.await_code()
        study = self.desk.study
        standings, profiles = study.overview.all_progress(), stored_profiles(study)
        self.zoo.show_writers(profiles)
        self.people.show_people(standings)
        self.summary.setText(study_words.summary(standings))
        self._owed.setText(study_words.owed(standings) if standings else "Nobody has signed yet.")
        self.new_signer.setEnabled(not study.is_closed)
        self._new_forger.setEnabled(not study.is_closed and any(s.forgers_owed for s in standings))
        self._closing.setText(
            "Re&open the collection" if study.is_closed else "&Close the collection…"
        )
        self._state.say(_state_of(study))
        self._tablet.say("" if study.is_synthetic else why_uncalibrated(screen_setup()), "warn")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(bool(urls) and all(url.isLocalFile() for url in urls))

    def dropEvent(self, event: QDropEvent) -> None:
        tasks.import_paths(self.desk, [Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def _mark_selected(self) -> None:
        selected = self.people.table.selected
        self.zoo.mark(selected.signer.code if selected else None)

    def _check_tablet(self) -> None:
        from sigcap.ui.tablet.screen import TabletScreen

        self.shell.push(TabletScreen(self.shell, paper.sheet_of(self.desk.study.protocol)))

    def _review(self) -> None:
        from sigcap.ui.review.screen import ReviewScreen

        self.shell.push(ReviewScreen(self.shell, self.desk.study, self.desk.keep))

    def train(self) -> None:
        from sigcap.ui.training.screen import TrainingScreen

        self.shell.push(TrainingScreen(self.shell, self.desk.study, self.desk.start_visit))


def _state_of(study: Study) -> str:
    if study.is_closed:
        return "This collection is closed. The Study menu reopens it."
    if study.is_synthetic:
        return "The signers of this demo are synthetic. Choose New signer to join them."
    return ""
