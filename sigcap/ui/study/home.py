"""A study's main screen: its people, what is still to be collected, and the zoo plot."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMenu

from sigcap.capture.calibration import why_uncalibrated
from sigcap.flows import study_words
from sigcap.flows.open_study import OpenStudy
from sigcap.flows.profiles import stored_profiles
from sigcap.languages import Language
from sigcap.study.study import Study
from sigcap.ui import printing
from sigcap.ui.pen.screens import screen_setup
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.study import dialogs, exporting
from sigcap.ui.study.operator import OperatorField
from sigcap.ui.study.people import People
from sigcap.ui.study.visits import VisitLauncher
from sigcap.ui.widgets.basics import (
    Card,
    ElidedLabel,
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

_REOPEN_PAUSE_MS = 1000


class StudyScreen(Screen):
    def __init__(self, shell: Shell, study: Study) -> None:
        flow = OpenStudy(study, shell, self.refresh)  # First, so that damage leaves no widget.
        super().__init__(shell, study.name)
        self.flow = flow
        self.visits = visits = VisitLauncher(shell, self.flow, self._after_visit)
        self.setAcceptDrops(True)
        self.people = People(self.flow, visits)
        self.summary = label(role="heading")
        self._owed = label(role="muted", wrap=True)
        self._study_notice = Notice()
        self._tablet_notice = Notice(button("Tablet check", self._check_tablet))
        self.operator = OperatorField(shell.settings)
        self.zoo = ZooPlot()
        self.new_signer = button("New signer", visits.start_first_visit, "F2", primary=True)
        self._new_forger = button(
            "New forger", partial(visits.start_first_visit, forge_only=True), "F3"
        )
        self._new_forger.setToolTip("Someone who only forges, to fill what the study lacks")
        self._protocol_name = ElidedLabel(role="muted")
        self.header.insertWidget(2, self._protocol_name)
        buttons = (
            button("Review", self._review, "Ctrl+R"),
            button("Train", self.train, "Ctrl+T"),
            menu_button("Study", self._study_menu(), "Ctrl+U"),
        )
        for each in buttons:
            self.header.addWidget(each)
        side = panel(
            column(
                row((self.new_signer, 1), self._new_forger),
                self.operator,
                self._tablet_notice,
                (Card(self.summary, self._owed, (self.zoo, 1)), 1),
            )
        )
        side.setMinimumWidth(470)
        self._controls = (*buttons, self.people, side)  # All that needs the study's file.
        self._reopen_timer = QTimer(self, singleShot=True, interval=_REOPEN_PAUSE_MS)
        self._reopen_timer.timeout.connect(self.flow.reopen)
        self.body.addWidget(self._study_notice)
        self.body.addLayout(row((self.people, 5), (side, 3), spacing=16), 1)
        # Queued, so that the finished job's own callback runs first.
        shell.long_worker.busy_changed.connect(
            self._resume_measuring, Qt.ConnectionType.QueuedConnection
        )
        self.zoo.writer_clicked.connect(self.people.table.select)
        self.people.table.selection_changed.connect(self._mark_selected_in_zoo)

    def entered(self) -> None:
        self.refresh()
        self.flow.measure_profiles()
        self.people.focus_search()

    def left(self) -> None:
        # A message stays over the next screen, where someone else may sit down.
        if self.flow.has_file and self.flow.names_someone(self.shell.toast.text()):
            self.shell.toast.say("")

    def may_close(self) -> bool:
        if self.flow.held_by_job:
            self.shell.notify("Wait until the work on this study has finished.", "warn")
        return not self.flow.held_by_job

    def closed(self) -> None:
        self._reopen_timer.stop()
        self.flow.close()

    def refresh(self) -> None:
        flow, was_disabled = self.flow, not self.people.isEnabled()
        self.setEnabled(not flow.held_by_job)
        self.setAcceptDrops(flow.has_file)
        for control in self._controls:
            control.setEnabled(not flow.problem)
        if flow.problem:
            self._study_notice.say(flow.problem, "bad")
            self._reopen_timer.start()
        if not flow.has_file or self.shell.screens[-1] is not self:
            return
        if was_disabled:
            self.people.focus_search()
        study = self.flow.study
        everyone, profiles = study.overview.all_progress(), stored_profiles(study)
        self._protocol_name.setText(study.protocol.name)
        self.zoo.show_writers(profiles)
        self.people.show_people(everyone)
        self.summary.setText(study_words.summary(everyone))
        self._owed.setText(study_words.owed(everyone))
        self.new_signer.setEnabled(self.flow.accepts_signers)
        self._new_forger.setEnabled(self.flow.needs_forgers(everyone))
        self._close_action.setText(
            "Re&open the collection" if study.is_closed else "&Close the collection…"
        )
        self._study_notice.say(study_words.notice(study))
        self._tablet_notice.say(
            "" if study.is_synthetic else why_uncalibrated(screen_setup()), "warn"
        )

    def train(self, language: Language | None = None) -> None:
        """Open training, for the selected person if there is one."""
        from sigcap.ui.training.screen import train_in

        selected = self.people.table.selected
        self.people.table.clearSelection()  # The next trainee must not be offered this code.
        code = selected.signer.code if selected else ""
        train_in(self.shell, self.flow.study, self.visits.start_visit, code, language)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(bool(urls) and all(url.isLocalFile() for url in urls))

    def dropEvent(self, event: QDropEvent) -> None:
        dialogs.import_paths(
            self.shell, self.flow, [Path(url.toLocalFile()) for url in event.mimeData().urls()]
        )

    def _study_menu(self) -> QMenu:
        menu, shell, flow = QMenu(self), self.shell, self.flow
        add_action(menu, "&Export…", partial(exporting.export, shell, flow), "Ctrl+E")
        add_action(menu, "&Describe the database…", partial(exporting.describe, shell, flow))
        add_action(
            menu, "&Import a data set…", partial(dialogs.choose_import, shell, flow), "Ctrl+I"
        )
        add_action(
            menu,
            "&Print sheets of frames…",
            lambda: printing.print_sheets(self, flow.study),
            "Ctrl+P",
        )
        add_action(menu, "&Amend the protocol…", self._amend)
        add_action(menu, "&Tablet check", self._check_tablet, "Ctrl+K")
        add_action(menu, "&Backup folder…", partial(dialogs.choose_backup_folder, shell, flow))
        add_action(menu, "Check and &repair", partial(dialogs.repair, shell, flow))
        add_action(menu, "Passp&hrase…", partial(dialogs.change_passphrase, shell, flow))
        add_action(menu, "&Station prefix…", partial(dialogs.choose_station, shell, flow))
        menu.addSeparator()
        self._close_action = add_action(menu, "", partial(dialogs.close_or_reopen, shell, flow))
        return menu

    def _after_visit(self) -> None:
        # Otherwise Enter would file the next person's visit under the last one's code.
        self.people.table.clearSelection()
        self.flow.visit_ended()

    def _resume_measuring(self) -> None:
        self.flow.resume_measuring()

    def _mark_selected_in_zoo(self) -> None:
        selected = self.people.table.selected
        self.zoo.mark(selected.signer.code if selected else None)

    def _check_tablet(self) -> None:
        from sigcap.ui.tablet.screen import TabletScreen

        self.shell.push(TabletScreen(self.shell, self.flow.study.protocol.sheet))

    def _amend(self) -> None:
        from sigcap.ui.study.amending import AmendScreen

        self.shell.push(AmendScreen(self.shell, self.flow.study))

    def _review(self) -> None:
        from sigcap.ui.review.screen import ReviewScreen

        self.shell.push(ReviewScreen(self.shell, self.flow.study, self.flow.store_profiles))
