"""The scores of the latest attempt, above the learning curve."""

from collections.abc import Sequence

import numpy as np

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.coach import CLOSE_ASPECT, GOOD_CLOSENESS, Feedback
from sigcap.engine.menagerie import Boundaries
from sigcap.flows.training.trainee import CurvePoint
from sigcap.phrases import phrase
from sigcap.ui.widgets.basics import Card, label, row, set_tone
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.scale_bar import ScaleBar
from sigcap.words import counted

_ASPECTS = {"shape": phrase("Shape"), "rhythm": phrase("Rhythm"), "pressure": phrase("Pressure")}
_ZONES = phrase("far off"), phrase("fair"), phrase("close")
_CURVE_HEIGHT_PX = 260  # At most. Any taller, and a few attempts' chance differences look steep.


class ScoreCard(Card):
    def __init__(self, re_boundaries: Boundaries) -> None:
        super().__init__(spacing=8)
        self.closeness = label(role="display")
        self.closeness.setAccessibleName("Closeness")
        self.verdict = label(role="heading", wrap=True)
        self.aspects = {name: ScaleBar(caption) for name, caption in _ASPECTS.items()}
        self.relative_entropy = ScaleBar(
            phrase("RE of the last {attempts} attempts", attempts=ENROLMENT_K)
        )
        self.curve = LearningCurve()
        low, high = re_boundaries.low, re_boundaries.high
        self.relative_entropy.set_zones((0, low, high, 2 * high), _ZONES[::-1])
        self.body.addWidget(label(phrase("Closeness"), "muted"))
        key = phrase(
            "Beats this percentage of real skilled forgeries. From {good} is good.",
            good=GOOD_CLOSENESS,
        )
        self.body.addLayout(row(self.closeness, (label(key, "caption", wrap=True), 1), spacing=12))
        self.body.addWidget(self.verdict)
        for scale in self.aspects.values():
            scale.set_zones((0, 40, CLOSE_ASPECT, 100), _ZONES)
            self.body.addWidget(scale)
        self.body.addWidget(self.relative_entropy)
        self.body.addSpacing(8)
        self.body.addWidget(self.curve, 1)
        self.body.addStretch()

    def show_scores(self, feedback: Feedback | None, curve: Sequence[CurvePoint]) -> None:
        # Rounded down, so that no attempt under the qualifying mark shows it.
        self.closeness.setText(str(int(feedback.closeness)) if feedback else "–")
        if feedback is None:
            self.verdict.setText(phrase("Waiting for an attempt"))
        else:
            self.verdict.setText(
                phrase("✓ The verifier accepts it")
                if feedback.accepted
                else phrase("✕ The verifier rejects it")
            )
            set_tone(self.verdict, "good" if feedback.accepted else "bad")
        for name, scale in self.aspects.items():
            value = getattr(feedback, name, None)
            unknown = phrase("not measured") if feedback else "–"
            scale.set_value(value, unknown if value is None else str(int(value)))
        value = curve[-1].relative_entropy if curve else None
        waiting = phrase("{number} to go", number=max(ENROLMENT_K - len(curve), 1))
        self.relative_entropy.set_value(
            value,
            waiting
            if value is None
            else phrase("{value:.2f} {unit}", value=value, unit=phrase("bit")),
        )
        self.curve.show_curve(curve)


class LearningCurve(LineChart):
    """Closeness over the attempts, with a dashed line at the qualifying mark."""

    def __init__(self) -> None:
        super().__init__(phrase("Learning curve"))
        self.setMaximumHeight(_CURVE_HEIGHT_PX)

    def show_curve(self, curve: Sequence[CurvePoint]) -> None:
        if not curve:
            self.plot(note=phrase("no attempts yet"))
            self.setAccessibleDescription("No attempts yet")
            return
        closeness = np.array([point.closeness for point in curve])
        span = np.array([0, max(len(curve) - 1, 4)], float)
        note = phrase("best: {closeness}", closeness=int(closeness.max()))
        self.plot(
            ChartLine(
                phrase("closeness"),
                np.arange(len(curve), dtype=float),
                closeness,
                dots=len(curve) < 40,
            ),
            ChartLine(
                phrase("qualifies"), span, np.full(2, GOOD_CLOSENESS, float), "good", dashed=True
            ),
            y_range=(0, 100),
            note=note,
        )
        self.setAccessibleDescription(
            f"Latest {int(closeness[-1])}, {note}, of {counted(len(curve), 'attempt')}"
        )
