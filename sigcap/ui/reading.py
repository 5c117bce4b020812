"""The dialog that shows what was understood of a data set, and in which to state the rest."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from sigcap.errors import SigcapError
from sigcap.exchange.preview import Preview, WriterCounts
from sigcap.flows.import_plan import ImportPlan
from sigcap.flows.jobs import NamedRunner
from sigcap.formats.options import NO_OPTIONS, ReadOptions
from sigcap.formats.registry import FORMATS
from sigcap.formats.units import ANGLE_NAMES
from sigcap.ui.widgets.basics import Card, ElidedLabel, row
from sigcap.ui.widgets.dialogs import Dialog, choice, form
from sigcap.ui.widgets.signature_view import SignatureView
from sigcap.ui.widgets.table import Column, TableView

_SIZE_PX = 1000, 660
_EXAMPLES = 6
_UNSTATED = "Automatic"
_COLUMNS: list[Column[WriterCounts]] = [
    Column("Writer", lambda each: each.id, 120),
    Column("Genuine", lambda each: str(each.genuine), 85, lambda each: each.genuine),
    Column("Forgeries", lambda each: str(each.forgeries), 90, lambda each: each.forgeries),
    Column("Sessions", lambda each: ", ".join(map(str, each.sessions))),
]


class ReadingDialog(Dialog):
    """Confirming is enabled once the paths have been read with the options that are on show.

    It passes those options to `then`. The fields start from `stated`. `caution` follows a doubt
    about the labels.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        paths: Sequence[Path],
        run_job: NamedRunner,
        *,
        confirm: str,
        then: Callable[[ReadOptions], object],
        stated: ReadOptions = NO_OPTIONS,
        caution: str = "",
    ) -> None:
        self._then, self._caution = then, caution
        self.writers = TableView("Writers", _COLUMNS, lambda each: each.id)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        self.examples = [
            (SignatureView("Example"), ElidedLabel(role="caption")) for _ in range(_EXAMPLES)
        ]
        for view, _ in self.examples:
            view.setFixedHeight(72)
        self._cards = [Card(*example, spacing=2) for example in self.examples]
        self._pattern = QLineEdit(placeholderText="Such as {signer}/{role}_{take}.csv")
        self._rate = QLineEdit(placeholderText=_UNSTATED)
        self._pressure = QLineEdit(placeholderText=_UNSTATED)
        self._y = choice([(_UNSTATED, None), ("Up", False), ("Down, as on a screen", True)])
        self._format = choice([(_UNSTATED, None), *((name, name) for name in FORMATS)])
        self._angles = choice(
            [(_UNSTATED, None), *((text.capitalize(), unit) for unit, text in ANGLE_NAMES.items())]
        )
        super().__init__(
            parent,
            title,
            "",
            (row((self.writers, 4), (self.details, 5)), 1),
            row(*((card, 1) for card in self._cards)),
            row(
                (form(("Pattern", self._pattern), ("Format", self._format)), 2),
                (form(("y runs", self._y), ("Angles in", self._angles)), 1),
                (form(("Rate, Hz", self._rate), ("Full pressure", self._pressure)), 1),
                spacing=18,
            ),
            confirm=confirm,
            action=self._hand_on,
        )
        self._fill_in(stated)
        self._plan = ImportPlan(paths, run_job, self._draw)
        for field in (self._pattern, self._rate, self._pressure):
            field.editingFinished.connect(self._state)
        for box in (self._y, self._format, self._angles):
            box.currentIndexChanged.connect(self._state)
        self.finished.connect(self._plan.close)
        self._state()

    def _fit(self) -> None:
        self.resize(*_SIZE_PX)

    def _fill_in(self, stated: ReadOptions) -> None:
        self._pattern.setText(stated.pattern or "")
        for field, number in ((self._rate, stated.rate_hz), (self._pressure, stated.pressure_max)):
            field.setText("" if number is None else f"{number:.15g}")
        chosen = stated.y_down, stated.format, stated.angle_unit
        for box, value in zip((self._y, self._format, self._angles), chosen, strict=True):
            box.setCurrentIndex(0 if value is None else box.findData(value))

    def _state(self) -> None:
        if not self.isVisible():  # A field also reports its text as the dialog closes.
            return
        self._plan.state(
            format=self._format.currentData(),
            pattern=self._pattern.text(),
            y_down=self._y.currentData(),
            rate=self._rate.text(),
            pressure_max=self._pressure.text(),
            angle_unit=self._angles.currentData(),
        )

    def _hand_on(self) -> None:
        self._state()
        if self._plan.found is None or self._plan.options is None:
            raise SigcapError(self._plan.error or "Look at the result of your change first.")
        self._then(self._plan.options)

    def _draw(self) -> None:
        found, error = self._plan.found, self._plan.error
        self.confirm_button.setEnabled(found is not None)
        waiting = "Nothing can be read yet.\n" if error else "Reading the files…\n"
        self.text.setText("\n".join(found.summary) if found else waiting)
        found = found or Preview()
        self.problem.say(error or _warning(found, self._caution), "bad" if error else "warn")
        self.writers.show_rows(found.writers)
        self.details.setPlainText(_details(found))
        for index, (view, caption) in enumerate(self.examples):
            take = found.examples[index] if index < len(found.examples) else None
            self._cards[index].setVisible(take is not None or not found.examples)
            view.display(take.signature if take else None)
            caption.setText(
                f"{'Forgery of' if take.forged else 'Genuine:'} {take.writer}" if take else ""
            )


def _warning(found: Preview, caution: str) -> str:
    left_out = f"Files or takes that will be left out: {len(found.problems):,}."
    doubt = f"Some labels may be wrong: check them. {caution}".strip()
    return " ".join(
        text for text, due in ((doubt, found.doubts), (left_out, found.problems)) if due
    )


def _details(found: Preview) -> str:
    sections = {"Doubts": found.doubts, "Assumed": found.assumptions, "Left out": found.problems}
    return "\n\n".join("\n• ".join([title, *lines]) for title, lines in sections.items() if lines)
