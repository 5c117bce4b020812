"""The screen of a reviewer's pass: a signer's own takes beside the forgeries of them."""

import math
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QProgressBar, QSizePolicy

from sigcap.flows.messages import counted
from sigcap.flows.review.approving import ReviewPass
from sigcap.flows.review.takes import ReviewedTake, TakeGroup
from sigcap.study.study import Study
from sigcap.ui.review.player import Player
from sigcap.ui.review.thumbnails import Thumbnails
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    ElidedLabel,
    button,
    column,
    keep_focus_off_buttons,
    label,
    panel,
    row,
    scrolling,
    set_caption,
    set_tone,
)

_PREFETCH_DELAY_MS = 50  # Long enough for the screen to be painted first.
_MIN_DETAILS_HEIGHT_PX = 216
_ROWS = 5  # Of tiles, in the smallest window. Each side is as wide as its takes then need.
_KEYS = "Arrows choose a take, and Tab changes sides."


class PassScreen(Screen):
    def __init__(self, shell: Shell, study: Study) -> None:
        super().__init__(shell, "Approve takes")
        self.flow = ReviewPass(study, self.run, self._checked)
        self.progress = ElidedLabel(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Takes approved")
        self._bar.setFixedWidth(220)
        self.header.addWidget(self.progress)
        self.header.addWidget(self._bar)
        self.own, self.forged = self._grids = Thumbnails(), Thumbnails()
        self._headings = label(role="heading"), label(role="heading")
        self._drawn: list[ReviewedTake] = []
        self.chosen: ReviewedTake | None = None
        self.player = Player()
        self._take_title, self._caption = ElidedLabel(role="heading"), ElidedLabel(role="caption")
        self.remarks = label(wrap=True)
        self.message = ElidedLabel()
        self._exclude = button("Exclude", self._exclude_or_restore, "X")
        self._undo = button("Undo", lambda: self._draw(self.flow.undo()), "U")
        self._later = button("Later", self._put_off, "S")
        self.approve_button = button("Approve", self._approve, "Enter", primary=True)
        self.approve_button.setMinimumWidth(310)  # Its caption changes with every signer.
        self.finished = label("Every take is approved.", "title")
        self.finished.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._prefetch = QTimer(self, singleShot=True, interval=_PREFETCH_DELAY_MS)
        self._prefetch.timeout.connect(self.flow.prefetch)
        QShortcut(QKeySequence("Ctrl+Z"), self._undo, self._undo.click, autoRepeat=False)
        for grid in self._grids:
            grid.currentRowChanged.connect(partial(self._choose, grid))
            grid.focused.connect(partial(self._choose, grid))
            grid.verticalScrollBar().valueChanged.connect(self._draw_buttons)
            grid.verticalScrollBar().rangeChanged.connect(self._draw_buttons)
        self._lay_out()

    def entered(self) -> None:
        self.flow.start()
        self._draw()

    def left(self) -> None:
        self._prefetch.stop()
        self.player.stop()

    def _lay_out(self) -> None:
        self._sides = [
            panel(column(heading, (grid, 1), spacing=4))
            for heading, grid in zip(self._headings, self._grids, strict=True)
        ]
        self._sides_row = row(*self._sides)
        remarks = scrolling(panel(column(self.remarks, STRETCH)), "Findings and notes")
        words = column(self._take_title, self._caption, (remarks, 1), spacing=4)
        details = Card(row((words, 1), (self.player, 2), spacing=16))
        details.setMinimumHeight(_MIN_DETAILS_HEIGHT_PX)
        details.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self._page = panel(column((self._sides_row, 3), (details, 1)))
        self.body.addWidget(self._page, 1)
        self.body.addWidget(self.finished, 1)
        buttons = self._exclude, self._undo, (self.message, 1), self._later, self.approve_button
        self.body.addLayout(row(*buttons))
        keep_focus_off_buttons(self)
        for widget in (remarks, self.player.slider):  # So that Tab only changes sides.
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def _approve(self) -> None:
        """Nothing is approved unseen: where takes lie out of view, the key first shows them."""
        if unseen := [grid for grid in self._grids if grid.has_unseen]:
            for grid in unseen:
                grid.show_unseen()
        else:
            self.flow.approve()
            self._draw()

    def _put_off(self) -> None:
        self.flow.put_off()
        self._draw()

    def _exclude_or_restore(self) -> None:
        if take := self.chosen:
            (self.flow.exclude if take.counts else self.flow.restore)(take)
            self._draw(take.id)

    def _checked(self) -> None:
        """The takes may be in a new order. One that the reviewer has moved to stays chosen."""
        take = self.chosen
        self._draw(take.id if take and take is not self._drawn[0] else None)

    def _draw(self, take_id: str | None = None) -> None:
        flow = self.flow
        approved, total = flow.progress
        parts = [f"{approved:,} of {counted(total, 'take')} approved"]
        parts.append(f"{counted(len(flow.queue), 'signer')} to go")
        if unscreened := flow.unscreened:
            parts.append(f"still checking {len(unscreened):,}")
        self.progress.setText(" · ".join(parts))
        self._bar.setRange(0, max(total, 1))
        self._bar.setValue(approved)
        self.title.setText(f"Approve takes: {flow.code}" if flow.code else "Approve takes")
        self.message.setText(flow.message.text or (_KEYS if flow.code else ""))
        set_tone(self.message, flow.message.tone)
        self._page.setVisible(bool(flow.code))
        self.finished.setText("Every take is approved." if total else "There are no takes yet.")
        self.finished.setVisible(not flow.code)
        if flow.takes is not self._drawn:
            self._drawn = flow.takes
            self._draw_takes(take_id)
        self._draw_buttons()
        self._prefetch.start()

    def _draw_takes(self, take_id: str | None) -> None:
        """Select the given take, or else the most doubtful."""
        takes = self.flow.takes
        chosen = next((take for take in takes if take.id == take_id), takes[0] if takes else None)
        for index, group in enumerate((TakeGroup.OWN, TakeGroup.FORGED)):
            grid, wants_forgeries = self._grids[index], group is TakeGroup.FORGED
            shown = [take for take in takes if take.is_forgery == wants_forgeries]
            doubtful = sum(bool(take.findings) and take.awaits_approval for take in shown)
            doubts = f" · {doubtful} with findings" if doubtful else ""
            self._headings[index].setText(f"{group} · {len(shown)}{doubts}")
            self._sides[index].setVisible(bool(shown))
            self._sides_row.setStretch(index, max(math.ceil(len(shown) / _ROWS), 3))
            with QSignalBlocker(grid):
                grid.display(shown, next((n for n, each in enumerate(shown) if each is chosen), 0))
        grid = self.forged if chosen and chosen.is_forgery else self.own
        grid.setFocus()
        self._choose(grid)

    def _choose(self, grid: Thumbnails, *_: object) -> None:
        """Only one side has a selection, so that it is plain which take X would exclude."""
        for each in self._grids:
            each.mark_current(each is grid)
        before, take = self.chosen, grid.current
        self.chosen = take
        if (before and before.id) != (take and take.id):
            self.player.display(take.signature if take else None)
        if take:
            self._take_title.setText(f"{take.number}: {take.title}")
            self._caption.setText(take.caption)
            self.remarks.setText(" ".join(take.remarks) or "No findings.")
            set_tone(self.remarks, "warn" if take.findings else "plain")
        self._draw_buttons()

    def _draw_buttons(self) -> None:
        flow, take = self.flow, self.chosen
        waiting = sum(each.awaits_approval for each in flow.takes)
        caption = f"Approve {counted(waiting, 'take')} and go on" if waiting else "Go on"
        has_unseen = any(grid.has_unseen for grid in self._grids)
        set_caption(self.approve_button, "Show the rest" if has_unseen else caption)
        set_caption(self._exclude, "Count it" if take and not take.counts else "Exclude")
        set_caption(self._undo, f"Undo {flow.undoable}".strip())
        self._undo.setEnabled(bool(flow.undoable))
        for control in (self.approve_button, self._later, self._exclude):
            control.setEnabled(bool(flow.code))
