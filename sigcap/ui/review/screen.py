"""The review screen: tables and the zoo plot on the left, the chosen signer on the right."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QLineEdit, QTabWidget

from sigcap.analysis.forgers import ForgerRank
from sigcap.engine.menagerie import Animal
from sigcap.flows.messages import Tone, counted
from sigcap.flows.review.signers import FILTERS, Concern, SignerRow, matching
from sigcap.flows.review.state import FolderReview, ProfileSink, Review, StudyReview
from sigcap.flows.review.takes import TakeGroup
from sigcap.formats.labels import natural_order
from sigcap.formats.options import NO_OPTIONS, ReadOptions
from sigcap.study.study import Study
from sigcap.ui.reading import ReadingDialog
from sigcap.ui.review.approving import PassScreen
from sigcap.ui.review.dialogs import ask_for_report, norms_menu
from sigcap.ui.review.takes_pane import TakesPane
from sigcap.ui.shell import Screen, Shell
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    ElidedLabel,
    button,
    column,
    label,
    menu_button,
    panel,
    row,
)
from sigcap.ui.widgets.profile_panel import ProfilePanel
from sigcap.ui.widgets.table import SORTING_KEYS, Column, Row, TableView
from sigcap.ui.widgets.zoo import ZooPlot

_UNKNOWN = "–"


def _code_column(title: str, code: Callable[[Row], str]) -> Column[Row]:
    return Column(title, code, 92, lambda row: natural_order(code(row)))


def _number_column(
    title: str, value: Callable[[Row], float | None], width: int, spec: str = ".2f"
) -> Column[Row]:
    def text(row: Row) -> str:
        number = value(row)
        return _UNKNOWN if number is None else format(number, spec)

    return Column(title, text, width, value)


def _progress_column(title: str, field: str, width: int) -> Column[SignerRow]:
    def text(row: SignerRow) -> str:
        count, goal = getattr(row, field), getattr(row, f"{field}_goal")
        return f"{count} / {goal}" if goal else str(count)

    return Column(title, text, width, attrgetter(field))


def _pe_text(row: SignerRow) -> str:
    if not row.profile or row.profile.personal_entropy is None:
        return _UNKNOWN
    return f"{row.profile.personal_entropy:.2f}{'' if row.profile.animal else ' ?'}"


def _animal_text(row: SignerRow) -> str | None:
    if row.profile and (animal := row.profile.animal):
        mark = " ~" if row.profile.borderline else ""
        return f"{animal.title()}{mark}: {animal.meaning}"
    return None


SIGNERS: tuple[Column[SignerRow], ...] = (
    _code_column("Signer", attrgetter("code")),
    _progress_column("Own", "genuine", 68),
    _progress_column("Forgeries", "forgeries", 74),
    _number_column("Warnings", attrgetter("warnings"), 74, "d"),
    Column("PE", _pe_text, 56, lambda row: row.profile.personal_entropy if row.profile else None),
    _number_column("RE", lambda row: row.profile.relative_entropy if row.profile else None, 50),
    _number_column(
        "Strength", lambda row: row.profile.strength if row.profile else None, 74, ".0f"
    ),
    Column("Animal", lambda row: _animal_text(row) or _UNKNOWN, order=_animal_text),
)
CONCERNS: tuple[Column[Concern], ...] = (
    Column("What", attrgetter("kind.value"), 140, attrgetter("kind.urgency")),
    _code_column("Signer", attrgetter("code")),
    Column("Details", attrgetter("text")),
)
FORGERS: tuple[Column[ForgerRank], ...] = (
    _code_column("Forger", attrgetter("id")),
    _number_column("Skill", attrgetter("skill"), 64),
    _number_column("By RE", attrgetter("re_skill"), 72),
    _number_column("By verifier", attrgetter("tuned_skill"), 92),
    _number_column("By pace", attrgetter("pace_skill"), 76),
    _number_column("Targets", attrgetter("targets"), 72, "d"),
    Column(
        "Animal",
        lambda forger: f"Wolf: {Animal.WOLF.meaning}" if forger.wolf else "",
        order=lambda forger: not forger.wolf,
    ),
)


_SIGNERS_TAB, _ATTENTION_TAB, _FORGERS_TAB = range(3)
_SKILL_CAPTION = (
    "Skill combines RE, the verifier and pace. 1 is typical; at 2, forgeries come twice as close."
)
_OVERVIEW_HEIGHT_PX = 292
_LISTS_WIDTH_PX = 900  # At most: enough for any animal's meaning on one line.


class ReviewScreen(Screen):
    """`source` is an open study, which the caller closes, or a folder to read with `options`."""

    def __init__(
        self,
        shell: Shell,
        source: Study | Path,
        store: ProfileSink | None = None,
        options: ReadOptions = NO_OPTIONS,
    ) -> None:
        self.review: Review = (
            StudyReview(source, shell.run_job, self, store)
            if isinstance(source, Study)
            else FolderReview(source, shell.run_job, self, options)
        )
        super().__init__(shell, "Review")
        self.summary = ElidedLabel(role="muted")
        self.header.insertWidget(2, self.summary)
        if isinstance(source, Study):
            self.header.addWidget(
                button("Approve takes", lambda: shell.push(PassScreen(shell, source)), "Ctrl+P")
            )
        else:
            ask = partial(self._ask_how_to_read, source, options)
            self.header.addWidget(button("How to read it…", ask, "Ctrl+I"))
        self.header.addWidget(menu_button("Norms", norms_menu(self, self.review), "Ctrl+B"))
        self.header.addWidget(
            button("Report…", partial(ask_for_report, self, self.review), "Ctrl+R", primary=True)
        )
        self.signers = TableView("Signers", SIGNERS, attrgetter("code"), wraps=True)
        self.attention = TableView("What needs attention", CONCERNS, repr, wraps=True)
        self.forgers = TableView("Forgers, best first", FORGERS, attrgetter("id"), wraps=True)
        self.attention.placeholder = "Nothing needs attention."
        self.search = QLineEdit(placeholderText="Find a code or an animal  (Ctrl+F)")
        self.search.setAccessibleName("Find a signer")
        self.filter = QComboBox(maxVisibleItems=len(FILTERS))
        self.filter.setAccessibleName("Which signers to show")
        self.filter.addItems(list(FILTERS))
        self.filter.view().setMinimumWidth(self.filter.sizeHint().width())
        self.filter.setFixedWidth(280)
        self.tabs = self._make_tabs()
        self.zoo, self.profile = ZooPlot(), ProfilePanel()
        self.pane = TakesPane(self.review)
        overview = Card(row((self.zoo, 4), (column(self.profile, STRETCH), 5), spacing=14))
        overview.setFixedHeight(_OVERVIEW_HEIGHT_PX)
        left = panel(column((self.tabs, 1), overview))
        left.setMaximumWidth(_LISTS_WIDTH_PX)
        self.body.addLayout(row((left, 8), (self.pane, 5), spacing=14))
        self._connect()

    def select(self, code: str, take_id: str | None = None) -> None:
        """Show a signer everywhere: in the table, on the zoo plot and in the takes pane."""
        chosen = next((signer for signer in self.review.rows if signer.code == code), None)
        profile = chosen.profile if chosen else None
        self.signers.select_silently(code)
        self.forgers.select_silently(code)
        if (concern := self.attention.selected) and concern.code != code:
            self.attention.select_silently("")
        self.zoo.mark(profile)
        waiting = "It is being measured." if self.review.working else "It needs 5 signatures."
        self.profile.show_profile(profile, waiting if chosen else "")
        self.pane.display(code if chosen else None, take_id)

    def entered(self) -> None:
        self.review.refresh()
        self.signers.setFocus()

    def left(self) -> None:
        self.pane.player.stop()

    def notify(self, text: str, tone: Tone) -> None:
        self.shell.notify(text, tone)

    def show_review(self) -> None:
        review = self.review
        takes = sum(signer.genuine + signer.forgeries for signer in review.rows)
        counts = counted(takes, "take")
        if incomplete := sum(not signer.complete for signer in review.rows):
            counts += f" · {counted(incomplete, 'signer')} incomplete"
        if reviewed := sum(signer.approval.takes for signer in review.rows):
            approved = sum(signer.approval.approved for signer in review.rows)
            counts += f" · {100 * approved // reviewed} % approved"
        self.summary.setText(f"{review.name} · {counts}" if review.rows else review.name)
        self.tabs.setTabText(_ATTENTION_TAB, f"Needs attention · {len(review.concerns):,}")
        self.attention.show_rows(review.concerns)
        self._show_forgers()
        self._show_signers()
        first = self.signers.rows[0].code if self.signers.rows else ""
        concern = self.attention.selected
        self.select(self.pane.code or (concern.code if concern else first))

    def _ask_how_to_read(self, folder: Path, stated: ReadOptions) -> None:
        shell = self.shell
        ReadingDialog(
            shell,
            f"How to read {self.review.name}",
            [folder],
            shell.run_job,
            confirm="Review",
            then=lambda options: shell.pop(then=ReviewScreen(shell, folder, options=options)),
            stated=stated,
        )

    def _make_tabs(self) -> QTabWidget:
        tabs = QTabWidget()
        tabs.setAccessibleName("Lists")
        tabs.tabBar().setAccessibleName("Lists")
        finder = row((self.search, 1), self.filter)
        pages = {
            "Signers": (
                finder,
                self.signers,
                label(f"~ is borderline, ? provisional. {SORTING_KEYS}", "caption"),
            ),
            "Needs attention": (self.attention,),
            "Forgers": (self.forgers, label(_SKILL_CAPTION, "caption")),
        }
        for index, (title, parts) in enumerate(pages.items()):
            page = column(*parts, spacing=6)
            page.setContentsMargins(0, 8, 0, 0)
            tabs.addTab(panel(page), title)
            tabs.setTabToolTip(index, f"Ctrl+{index + 1}")
            QShortcut(QKeySequence(f"Ctrl+{index + 1}"), self, partial(self._open_tab, index))
        return tabs

    def _connect(self) -> None:
        self.signers.chosen.connect(lambda signer: self.select(signer.code))
        self.forgers.chosen.connect(self._show_forger)
        self.attention.chosen.connect(self._show_concern)
        self.zoo.writer_clicked.connect(self._show_from_zoo)
        self.search.textChanged.connect(self._apply_filter)
        self.search.returnPressed.connect(self.signers.setFocus)
        self.filter.currentIndexChanged.connect(self._apply_filter)
        self.tabs.currentChanged.connect(self._show_forgers)
        QShortcut(QKeySequence("Ctrl+F"), self, self._focus_search)

    def _open_tab(self, index: int) -> None:
        self.tabs.setCurrentIndex(index)
        table = (self.signers, self.attention, self.forgers)[index]
        table.setFocus()
        if table.selected is None:
            table.selectRow(0)

    def _focus_search(self) -> None:
        self.tabs.setCurrentIndex(_SIGNERS_TAB)
        self.search.setFocus()
        self.search.selectAll()

    def _show_from_zoo(self, code: str) -> None:
        self.select(code)
        self._open_tab(_SIGNERS_TAB)

    def _show_forger(self, forger: ForgerRank) -> None:
        self.select(forger.id)
        self.pane.show_group(TakeGroup.MADE)

    def _show_concern(self, concern: Concern) -> None:
        self.select(concern.code, concern.take)

    def _apply_filter(self) -> None:
        self._show_signers()
        codes = [signer.code for signer in self.signers.rows]
        if codes:
            self.select(self.pane.code if self.pane.code in codes else codes[0])

    def _show_signers(self) -> None:
        review = self.review
        rows = matching(review.rows, self.search.text(), self.filter.currentText())
        empty = "Reading the folder…" if review.working else "There are no signers yet."
        self.signers.placeholder = "No signer matches." if review.rows else empty
        self.signers.show_rows(rows)
        self.zoo.show_writers({signer.code: signer.profile for signer in rows if signer.profile})
        shown = f"{len(rows):,} of " if len(rows) < len(review.rows) else ""
        self.tabs.setTabText(_SIGNERS_TAB, f"Signers · {shown}{len(review.rows):,}")

    def _show_forgers(self) -> None:
        review = self.review
        if isinstance(review, StudyReview) and self.tabs.currentIndex() == _FORGERS_TAB:
            review.rank_forgers()
        nobody = "Nobody to rank: that needs forgeries that name their forger."
        self.forgers.placeholder = "Ranking…" if review.working else nobody
        self.forgers.show_rows(review.forgers or ())
