"""The right half of the review: one signer's takes, and what can be done to the chosen one."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabBar, QWidget

from sigcap.flows.review.state import Review, StudyReview
from sigcap.flows.review.takes import ReviewedTake, TakeGroup, TakeGroups
from sigcap.study.records import OperatorAnswer
from sigcap.ui.review.dialogs import ask_for_note, ask_to_exclude, show_history
from sigcap.ui.review.player import Player
from sigcap.ui.review.thumbnails import Thumbnails
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    ElidedLabel,
    button,
    column,
    label,
    panel,
    row,
    scrolling,
    set_tone,
)


class TakesPane(QWidget):
    def __init__(self, review: Review) -> None:
        super().__init__()
        self._review = review
        self.code: str | None = None
        self._groups: TakeGroups = {}
        self._take_in_player: str | None = None
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Groups of takes")
        for index, group in enumerate(TakeGroup):
            self.tabs.addTab(group)
            self.tabs.setTabToolTip(index, f"Key {index + 1}")
            QShortcut(QKeySequence(str(index + 1)), self, partial(self._open_group, group))
        self.thumbnails = Thumbnails()
        self.player = Player()
        self.title, self._caption = ElidedLabel(role="heading"), ElidedLabel(role="caption")
        self.remarks = label(wrap=True)
        words = column(self.remarks, self._caption, STRETCH, spacing=2)
        remarks = scrolling(panel(words), "Findings and notes")
        remarks.setFixedHeight(40)
        details = Card(self.title, remarks, (self.player, 1), spacing=6)
        if isinstance(review, StudyReview):
            details.body.addWidget(self._make_buttons(review))
        self.setLayout(column(self.tabs, (self.thumbnails, 3), (details, 5), spacing=8))
        self.tabs.currentChanged.connect(lambda: self._list_takes(0))
        self.thumbnails.currentRowChanged.connect(self._show_take)
        self.display(None)

    def display(self, code: str | None, take_id: str | None = None) -> None:
        """Reload a signer's takes. The selected take stays selected, even in another group."""
        current, position = self.thumbnails.current, 0
        if code == self.code and current:
            take_id = take_id or current.id
        self.code, self._groups = code, self._review.takes(code) if code else {}
        filled = [group for group, takes in self._groups.items() if takes]
        with QSignalBlocker(self.tabs):
            if filled and list(TakeGroup)[self.tabs.currentIndex()] not in filled:
                self.show_group(filled[0])
            for index, group in enumerate(TakeGroup):
                ids = [take.id for take in self._groups.get(group, ())]
                self.tabs.setTabText(index, f"{group} · {len(ids)}")
                self.tabs.setTabVisible(index, group in self._groups or group is TakeGroup.OWN)
                if take_id in ids:
                    self.tabs.setCurrentIndex(index)
                    position = ids.index(take_id)
        self._list_takes(position)

    def show_group(self, group: TakeGroup) -> None:
        if group in self._groups:
            self.tabs.setCurrentIndex(list(TakeGroup).index(group))

    def _make_buttons(self, review: StudyReview) -> QWidget:
        def answer(answer: OperatorAnswer) -> None:
            review.answer(self._chosen.id, answer)

        agree = button("Set aside", partial(answer, OperatorAnswer.AGREED), "Y")
        overrule = button("Keep", partial(answer, OperatorAnswer.OVERRULED), "K")
        exclude = button("Exclude…", lambda: ask_to_exclude(self, review, self._chosen), "X")
        restore = button("Count it after all", lambda: review.restore(self._chosen.id), "U")
        note = button("Note…", lambda: ask_for_note(self, review, self._chosen), "N")
        history = button("History…", lambda: show_history(self, review, self._chosen), "H")
        actions = panel(row(agree, overrule, exclude, restore, STRETCH, note, history, spacing=6))

        def update_buttons() -> None:
            take = self.thumbnails.current
            actions.setEnabled(take is not None)
            for answer_button in (agree, overrule):
                answer_button.setVisible(take is not None and take.has_open_query)
            exclude.setVisible(take is None or (take.counts and not take.has_open_query))
            restore.setVisible(take is not None and not take.counts)

        self.thumbnails.currentRowChanged.connect(update_buttons)
        update_buttons()
        return actions

    @property
    def _chosen(self) -> ReviewedTake:
        assert self.thumbnails.current
        return self.thumbnails.current

    def _open_group(self, group: TakeGroup) -> None:
        self.show_group(group)
        self.thumbnails.setFocus()

    def _list_takes(self, position: int) -> None:
        group = list(TakeGroup)[self.tabs.currentIndex()]
        self.thumbnails.display(self._groups.get(group, ()), position)

    def _show_take(self) -> None:
        take = self.thumbnails.current
        take_id = take.id if take else None
        if take_id != self._take_in_player:  # A refresh must not stop a replay.
            self._take_in_player = take_id
            self.player.display(take.signature if take else None)
        self.title.setText(f"{self.code}: {take.title}" if take else self.code or "")
        self._caption.setText(take.caption if take else "")
        self.remarks.setText((" ".join(take.remarks) or "No findings.") if take else "")
        set_tone(self.remarks, "warn" if take and take.findings else "plain")
