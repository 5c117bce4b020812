"""The first of a visit's queries, with the take and what it was compared with."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigcap.flows import visit_words
from sigcap.flows.visit import Visit
from sigcap.ui.widgets.basics import Card, ElidedLabel, FittedLabel, row, set_tone
from sigcap.ui.widgets.signature_view import SignatureView

_READING_TIME_MS = 500
_HEIGHT_BESIDE_TEXT_PX = 290  # The heading, the answers, and the two signatures at their smallest.


class QuestionCard(Card):
    """A new question takes no answer for a moment: a key pressed twice would answer it unseen."""

    became_answerable = Signal()

    def __init__(self, visit: Visit, *answers: QWidget) -> None:
        self._visit = visit
        self._asked: tuple[str, str] | None = None
        self.heading = ElidedLabel(role="heading")
        set_tone(self.heading, "warn")
        self.message = FittedLabel(align=Qt.AlignmentFlag.AlignTop)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.take = _Exhibit("The take in question")
        self.comparison = _Exhibit("What it was compared with")
        buttons = row(*((answer, 1) for answer in answers), spacing=6)
        super().__init__(self.heading, self.message, (self.take, 1), (self.comparison, 1), buttons)
        self.body.setContentsMargins(10, 10, 10, 10)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._reading = QTimer(self, singleShot=True, interval=_READING_TIME_MS)
        self._reading.timeout.connect(self.became_answerable)
        self.hide()

    @property
    def is_answerable(self) -> bool:
        return self._asked is not None and not self._reading.isActive()

    def refresh(self) -> None:
        visit, queries = self._visit, self._visit.queries
        self.setVisible(bool(queries))
        self.heading.setText(visit_words.query_heading(visit))
        if not queries:
            self._asked = None
            self._reading.stop()
            return
        take, query = queries[0]
        self.take.caption.setText(visit_words.take_name(take, visit))
        if self._asked == (take.id, query.code):
            return
        self._asked = take.id, query.code
        self._reading.start()
        self.message.setText(query.message)
        self.setAccessibleName(f"{self.heading.text()}. {query.message}")
        signature, other = visit.live.signature(take.id), visit.compared_with(take)
        # One scale for both, so that a fragment looks like one.
        both = [signature, other] if other is not None and other.in_mm and signature.in_mm else []
        self.take.view.display(signature, scaled_with=both)
        self.comparison.view.display(other, scaled_with=both)
        self.comparison.caption.setText(visit_words.comparison_caption(take))
        self.comparison.setVisible(other is not None)
        self._fit_message()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_message()

    def _fit_message(self) -> None:
        """The signatures give way to a long question, and then its font does."""
        self.message.set_largest(max(15, self.width() / 24))
        wanted = self.message.height_wanted(self.contentsRect().width() - 20)
        self.message.setFixedHeight(max(0, min(wanted, self.height() - _HEIGHT_BESIDE_TEXT_PX)))


class _Exhibit(Card):
    def __init__(self, accessible_name: str) -> None:
        self.caption = ElidedLabel(role="caption")
        self.view = SignatureView(accessible_name)
        super().__init__(self.caption, (self.view, 1), spacing=0)
        self.body.setContentsMargins(6, 4, 6, 2)
