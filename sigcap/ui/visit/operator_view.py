"""What the operator watches in a visit: the side column, the status line and the progress marks."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from sigcap.flows import visit_words
from sigcap.flows.profiles import stored_profiles
from sigcap.flows.visit import Visit
from sigcap.languages import Language
from sigcap.phrases import phrase
from sigcap.signature import Signature
from sigcap.study.records import Role
from sigcap.study.schedule import SetProgress
from sigcap.ui.theme import colors
from sigcap.ui.visit.question import QuestionCard
from sigcap.ui.widgets.basics import STRETCH, Card, FittedLabel, Notice, column, label, row
from sigcap.ui.widgets.canvas import Canvas
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.profile_panel import ProfilePanel
from sigcap.ui.widgets.speech import set_language
from sigcap.ui.widgets.zoo import ZooPlot
from sigcap.words import counted

_MAX_MARK_PITCH_PX = 16.0
_SPACING_PX = 8
_PANEL_MARGINS_PX = 30  # Of the card, across and down.
_GOOD_ZOO_HEIGHT_PX = 200


class LivePanel(Card):
    """The animal, the entropies and the zoo plot, all of the one writer that the caption names."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self.caption = label(role="caption")
        self.profile = ProfilePanel()
        self.zoo = ZooPlot()
        super().__init__(self.caption, self.profile, (self.zoo, 1000), STRETCH, spacing=4)
        self.zoo.show_writers(stored_profiles(visit.study))
        self._drawn: object = None

    def refresh(self) -> None:
        visit = self._visit
        shown = visit.live.profiles.get(visit.panel_writer)
        if self._drawn == (visit.panel_writer, shown):
            return
        self._drawn = visit.panel_writer, shown
        self.caption.setText(visit_words.panel_caption(visit))
        if shown:
            self.profile.show_profile(shown)
        else:
            self.profile.show_profile(None, phrase("Getting ready…"))
        has_re = shown is not None and shown.relative_entropy is not None
        self.zoo.show_band(None if has_re else shown)
        self.zoo.mark(shown if has_re else None)

    def height_without_zoo(self, width: int) -> int:
        profile = self.profile.heightForWidth(width - _PANEL_MARGINS_PX)
        return self.caption.sizeHint().height() + profile + _PANEL_MARGINS_PX + _SPACING_PX


class SideColumn(QWidget):
    """A question if there is one, or else the live panel and the selected take's speed."""

    def __init__(self, visit: Visit, *answers: QWidget) -> None:
        super().__init__()
        self._visit = visit
        self.station = Notice()
        self.question = QuestionCard(visit, *answers)
        self.panel = LivePanel(visit)
        self._panel_hidden = label(visit_words.PANEL_HIDDEN, "caption", wrap=True)
        self._panel_hidden.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.curves = LineChart(phrase("Speed and pressure over time"))
        places = (self.question, 1), (self.panel, 1), (self._panel_hidden, 1)
        self.setLayout(column(self.station, *places, self.curves, spacing=_SPACING_PX))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Ignored)

    def refresh(self) -> None:
        visit = self._visit
        self.station.say(*visit_words.station_message(visit))
        self.question.refresh()
        self.panel.refresh()
        self._share_room()

    def speak(self, language: Language) -> None:
        """The question and the station's problems are the operator's, and stay in English."""
        for part in (self.panel, self._panel_hidden, self.curves):
            set_language(part, language)

    def plot(self, signature: Signature | None) -> None:
        if signature is None:
            self.curves.plot()
            return
        speed, pressure = signature.speed, signature.pressure
        lines = [ChartLine(phrase("speed"), signature.t, speed / (speed.max() or 1))]
        if pressure is not None:
            lines.append(ChartLine(phrase("pressure"), signature.t, pressure, "muted", dashed=True))
        self.curves.plot(
            *lines, y_range=(0, 1), note=phrase("{time:.1f} s", time=signature.duration)
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.curves.setFixedHeight(max(56, self.height() // 8))
        self.panel.zoo.setMaximumHeight(round(1.2 * self.width()))
        self._share_room()

    def _share_room(self) -> None:
        """The speed plot gives way first, then the zoo, and to a question the whole panel."""
        asking, shows_panel = not self.question.isHidden(), self._visit.shows_panel
        spare = self.height()
        if self.station.text():
            spare -= self.station.height_wanted(self.width()) + _SPACING_PX
        if shows_panel:
            spare -= self.panel.height_without_zoo(self.width())
        self.panel.setVisible(shows_panel and not asking and spare >= 0)
        self._panel_hidden.setVisible(not shows_panel and not asking)
        self.panel.zoo.setVisible(spare >= self.panel.zoo.minimumHeight())
        self.curves.setVisible(not asking and spare >= _GOOD_ZOO_HEIGHT_PX + self.curves.height())


class StatusLine(QWidget):
    """What has just happened, with the checks' notes as plain text beside it, and Undo."""

    def __init__(self, visit: Visit, undo: QWidget, rescue: QWidget) -> None:
        """`rescue` is the button for when the disk refuses a take."""
        super().__init__()
        self._visit = visit
        self.status = Notice(fitted=True)
        self.unsaved = Notice(rescue, fitted=True)
        self.notes = FittedLabel("muted")
        self.setLayout(row((self.unsaved, 1), (self.status, 1), (self.notes, 2), undo))

    def refresh(self) -> None:
        visit, notes = self._visit, visit_words.notes(self._visit)
        self.unsaved.say(*visit_words.unsaved_message(visit))
        self.status.say(*visit_words.status_message(visit))
        self.notes.setText(f"Noted: {' '.join(notes)}" if notes else "")
        is_alone = self.status.property("tone") != "good" and self.status.text() and not notes
        self.notes.setVisible(not (visit.unsaved or is_alone))


class ProgressMarks(Canvas):
    """The visit as a mark a take: discs are signatures, squares forgeries, triangles tasks."""

    def __init__(self) -> None:
        super().__init__("Progress of the visit")
        self.setMinimumSize(120, 16)
        self._sets: Sequence[SetProgress] = ()

    def display(self, sets: Sequence[SetProgress]) -> None:
        if sets == self._sets:
            return
        self._sets = sets
        done = sum(progress.done for progress in sets)
        total = sum(progress.total for progress in sets)
        self.setAccessibleDescription(f"{done} of {counted(total, 'take')}")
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
                elif progress.role is Role.TASK:
                    apex = QPointF(box.center().x(), box.top())
                    painter.drawPolygon([box.bottomLeft(), apex, box.bottomRight()])
                else:
                    painter.drawRect(box)
            left += (progress.total + 1) * pitch
