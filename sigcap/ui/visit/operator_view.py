"""What the operator watches in a visit: the live panel, the messages and the progress marks."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from sigcap.flows import visit_words
from sigcap.flows.profiles import stored_profiles
from sigcap.flows.visit import Visit
from sigcap.flows.visit_keys import VisitKey
from sigcap.study.records import Role
from sigcap.study.schedule import SetProgress
from sigcap.ui.theme import colors
from sigcap.ui.widgets.basics import STRETCH, Card, Notice, column, label, panel, row, scrolling
from sigcap.ui.widgets.canvas import Canvas
from sigcap.ui.widgets.profile_panel import ProfilePanel
from sigcap.ui.widgets.signature_view import SignatureView
from sigcap.ui.widgets.zoo import ZooPlot

_MESSAGES_HEIGHT_PX = 110  # Enough for most takes: resizing the zoo plot delays the verdict.
_BUTTON_ROW_HEIGHT_PX = 52
_MAX_MARK_PITCH_PX = 12.0


class LivePanel(Card):
    """The animal, the entropies and the zoo plot."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self.caption = label(role="caption")
        self.profile = ProfilePanel()
        self.zoo = ZooPlot()
        super().__init__(self.caption, self.profile, (self.zoo, 1), spacing=4)
        self.zoo.show_writers(stored_profiles(visit.study))
        self._drawn: object = None

    def refresh(self) -> None:
        visit, profiles = self._visit, self._visit.live.profiles
        own, shown = profiles.get(visit.code), profiles.get(visit.panel_writer)
        if self._drawn == (visit.panel_writer, own, shown):
            return
        self._drawn = visit.panel_writer, own, shown
        self.caption.setText(visit_words.panel_caption(visit))
        if shown:
            self.profile.show_profile(shown)
        else:
            self.profile.show_profile(None, "Getting ready…")
        self.zoo.show_band(own)
        self.zoo.mark(shown if shown and shown.relative_entropy is not None else None)


class Messages(QWidget):
    """What the operator has to know or decide about the takes."""

    def __init__(self, visit: Visit, buttons: Mapping[VisitKey, QWidget]) -> None:
        super().__init__()
        self._visit = visit
        self.query = Notice()
        self.last_take = Notice()
        self.calibration = Notice()
        self._queried_take = SignatureView("The take in question")
        answers = buttons[VisitKey.AGREE], buttons[VisitKey.OVERRULE]
        self._answer_row = panel(row((self._queried_take, 1), *answers, spacing=6))
        self._notices = panel(
            column(self.query, self.last_take, self.calibration, STRETCH, spacing=6)
        )
        notices = scrolling(self._notices)
        notices.setAccessibleName("Quality warnings")
        self.setLayout(column((notices, 1), self._answer_row, spacing=6))
        self.setMinimumHeight(_MESSAGES_HEIGHT_PX)

    def refresh(self) -> None:
        visit = self._visit
        asked = [query.message for _, query in visit.queries[:1]]
        self.query.say(". ".join([visit_words.query_heading(visit), *asked]), "warn")
        self.last_take.say(*visit_words.status_message(visit))
        self.calibration.say(*visit_words.station_message(visit))
        self._answer_row.setVisible(bool(visit.queries))
        height = self._notices.heightForWidth(self.width())
        for take, _ in visit.queries[:1]:
            self._queried_take.display(visit.live.signature(take.id))
            height += _BUTTON_ROW_HEIGHT_PX
        self.setMaximumHeight(max(height, _MESSAGES_HEIGHT_PX))  # The zoo plot gives way.


class ProgressMarks(Canvas):
    """The whole visit as a row of marks, one a take: discs are signatures, squares forgeries."""

    def __init__(self) -> None:
        super().__init__("Progress of the visit")
        self.setMinimumSize(120, 16)
        self._sets: Sequence[SetProgress] = ()

    def display(self, sets: Sequence[SetProgress]) -> None:
        self._sets = sets
        done = sum(progress.done for progress in sets)
        total = sum(progress.total for progress in sets)
        self.setAccessibleDescription(f"{done} of {total} takes")
        self.update()

    def draw(self, painter: QPainter) -> None:
        shades = colors()
        places = sum(progress.total + 1 for progress in self._sets) or 1  # A gap after each set.
        pitch = min(self.width() / places, _MAX_MARK_PITCH_PX)
        left, size = (self.width() - pitch * (places - 1)) / 2, pitch * 0.66
        for progress in self._sets:
            for take in range(progress.total):
                box = QRectF(left + take * pitch, (self.height() - size) / 2, size, size)
                done = take < progress.done
                painter.setPen(shades.accent if done else shades.muted)
                painter.setBrush(QColor(shades.accent) if done else Qt.BrushStyle.NoBrush)
                if not done and take < progress.done + progress.skipped:
                    painter.drawLine(QLineF(box.bottomLeft(), box.topRight()))
                elif progress.role is Role.GENUINE:
                    painter.drawEllipse(box)
                else:
                    painter.drawRect(box)
            left += (progress.total + 1) * pitch
