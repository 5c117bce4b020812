"""The page that gives the verdict first, and below it the evidence and the animal."""

from collections.abc import Callable

from PySide6.QtWidgets import QPushButton, QWidget

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.enrolment import FLAG_PERCENTILE, percentile
from sigcap.flows import enrolment_words
from sigcap.flows.enrolment_record import EnrolmentRecord
from sigcap.flows.messages import Message
from sigcap.phrases import phrase
from sigcap.ui.widgets.basics import (
    STRETCH,
    Card,
    Notice,
    button,
    column,
    label,
    panel,
    row,
    set_caption,
    set_tone,
)
from sigcap.ui.widgets.profile_panel import ProfilePanel
from sigcap.ui.widgets.scale_bar import ScaleBar
from sigcap.ui.widgets.signature_view import SignatureView, TakeStrip
from sigcap.ui.widgets.strength_meter import StrengthMeter

# Each measure's name, and those of its low and its high zone.
_SCALES = {
    "instability": (phrase("Instability"), phrase("steady"), phrase("unsteady")),
    "variability": (phrase("Variability"), phrase("alike"), phrase("varied")),
    "complexity": (phrase("Complexity"), phrase("simple"), phrase("intricate")),
}


class VerdictPage(QWidget):
    def __init__(self, replace: Callable[[int, bool], None], *actions: QPushButton) -> None:
        """`replace` is given a take's index, and whether the extra take is to be used for it."""
        super().__init__()
        self._record: EnrolmentRecord | None = None
        self._chosen = 0
        self.headline = label(role="display")
        self.reason = label(role="heading", wrap=True)
        self.advice = label(wrap=True)
        self.strength = StrengthMeter()
        self.strength.setFixedWidth(280)
        self.overlay = SignatureView(phrase("The five signatures overlaid"), phrase("No signature"))
        self.overlay_caption = label(role="caption", wrap=True)
        self.unsteady = SignatureView(
            phrase("Where the hand is unsteady"), phrase("Needs five signatures")
        )
        self.strip = TakeStrip()
        self.profile = ProfilePanel()
        for meter in self.profile.findChildren(StrengthMeter):
            meter.hide()  # Here strength stands beside the verdict, which rests on it.
        self.scales = {}
        for measure, (name, low, high) in _SCALES.items():
            self.scales[measure] = scale = ScaleBar(name)
            edges = 0, 100 - FLAG_PERCENTILE, FLAG_PERCENTILE, 100
            scale.set_zones(edges, (low, phrase("usual"), high))
        self._replace = button("Replace", lambda: replace(self._chosen, False), "R")
        self._use_extra = button("Use the extra take", lambda: replace(self._chosen, True), "U")
        self.remark = Notice(self._use_extra)
        self._next = button("Look at the next", lambda: self._choose(self._chosen + 1), "L")

        words = column(self.reason, self.advice, spacing=2)
        overlay = Card(
            label(phrase("The five overlaid"), "heading"), (self.overlay, 1), self.overlay_caption
        )
        unsteady = Card(
            label(phrase("Where the hand is unsteady"), "heading"),
            (self.unsteady, 1),
            label(
                phrase("Thicker, coloured ink varies most from take to take."), "caption", wrap=True
            ),
        )
        evidence = column((row((overlay, 1), (unsteady, 1)), 1), self.remark, self.strip)
        ranks = Card(
            label(phrase("Against other people"), "heading"), *self.scales.values(), spacing=6
        )
        aside = label(phrase("The animal plays no part in the verdict."), "caption")
        measures = panel(column(ranks, (Card(self.profile, aside, STRETCH, spacing=2), 1)))
        measures.setFixedWidth(380)
        self.setLayout(
            column(
                Card(row(self.headline, (words, 1), self.strength, spacing=24)),
                (row((evidence, 1), measures), 1),
                row(self._next, self._replace, STRETCH, *actions),
            )
        )

    def display(self, record: EnrolmentRecord, remark: Message, can_use_extra: bool) -> None:
        self._record, result = record, record.result
        self.remark.say(*remark)
        self._use_extra.setVisible(can_use_extra)
        headline, tone = enrolment_words.headline(record)
        self.headline.setText(headline)
        set_tone(self.headline, tone)
        self.reason.setText(record.verdict.reason)
        self.advice.setText(enrolment_words.advice(record))
        self.strength.show_strength(result.strength, result.profile.animals)

        takes = [take.signature for take in record.takes]
        self.strip.display(
            takes, ENROLMENT_K, [index for index, found in enumerate(result.findings) if found]
        )
        typical = None if result.typical is None else takes[result.typical]
        self.unsteady.display(typical, heat=result.heat)
        self.profile.show_profile(result.profile, phrase("It takes five usable signatures."))
        for measure, scale in self.scales.items():
            if (value := getattr(result.profile, measure)) is None:
                scale.set_value(None, phrase("unknown"))
            else:
                rank = percentile(result.profile, measure)
                among = enrolment_words.percentile_phrase(rank)
                scale.set_value(rank, phrase("{value:.3g} · {among}", value=value, among=among))
        self._choose(result.odd_one or 0)

    def _choose(self, index: int) -> None:
        """Bring one take to the front of the overlay, as the one that Replace acts on."""
        assert self._record is not None
        takes = [take.signature for take in self._record.takes]
        self._chosen = index = index % ENROLMENT_K
        set_caption(self._replace, f"Replace number {index + 1}")
        set_caption(self._use_extra, f"Use it as number {index + 1}")
        for control in (self._replace, self._next):
            control.setEnabled(len(takes) == ENROLMENT_K)
        if len(takes) < ENROLMENT_K:
            self.overlay.display(None)
            self.overlay_caption.clear()
            return
        self.overlay.display(takes[index], behind=takes[:index] + takes[index + 1 :])
        self.overlay_caption.setText(enrolment_words.overlay_caption(self._record, index))
