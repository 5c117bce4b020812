"""The scores of the latest attempt, above the learning curve."""

from collections.abc import Sequence

import numpy as np

from sigcap.corpus import ENROLMENT_K
from sigcap.engine.coach import CLOSE_ASPECT, GOOD_CLOSENESS, Feedback
from sigcap.engine.menagerie import Boundaries
from sigcap.flows.training import CurvePoint
from sigcap.ui.widgets.basics import STRETCH, Card, label, row, set_tone
from sigcap.ui.widgets.line_chart import ChartLine, LineChart
from sigcap.ui.widgets.scale_bar import ScaleBar

_ASPECTS = "shape", "rhythm", "pressure"


class ScoreCard(Card):
    def __init__(self, re_boundaries: Boundaries) -> None:
        super().__init__(spacing=8)
        self.closeness = label(role="display")
        self.closeness.setAccessibleName("Closeness")
        self.verdict = label(role="heading", wrap=True)
        self.aspects = {name: ScaleBar(name.title()) for name in _ASPECTS}
        self.relative_entropy = ScaleBar(f"RE of the last {ENROLMENT_K} attempts")
        self.curve = LearningCurve()
        low, high = re_boundaries.low, re_boundaries.high
        self.relative_entropy.set_zones((0, low, high, 2 * high), ("close", "fair", "far off"))
        self.body.addWidget(label("Closeness", "muted"))
        self.body.addLayout(row(self.closeness, STRETCH))
        self.body.addWidget(self.verdict)
        key = f"Beats this percentage of real skilled forgeries. From {GOOD_CLOSENESS} is good."
        self.body.addWidget(label(key, "caption", wrap=True))
        for scale in self.aspects.values():
            scale.set_zones((0, 40, CLOSE_ASPECT, 100), ("far off", "fair", "close"))
            self.body.addWidget(scale)
        self.body.addWidget(self.relative_entropy)
        self.body.addWidget(self.curve, 1)

    def show_scores(self, feedback: Feedback | None, marks: Sequence[CurvePoint]) -> None:
        # Rounded down, so that no attempt under the qualifying mark shows it.
        self.closeness.setText(str(int(feedback.closeness)) if feedback else "–")
        if feedback is None:
            self.verdict.setText("Waiting for an attempt")
        else:
            self.verdict.setText(
                "✓ Would be accepted" if feedback.accepted else "✕ Would be rejected"
            )
            set_tone(self.verdict, "good" if feedback.accepted else "bad")
        for name, scale in self.aspects.items():
            value = getattr(feedback, name, None)
            unknown = "not measured" if feedback else "–"
            scale.set_value(value, unknown if value is None else str(int(value)))
        value = marks[-1].relative_entropy if marks else None
        waiting = f"{max(ENROLMENT_K - len(marks), 1)} to go"
        self.relative_entropy.set_value(value, waiting if value is None else f"{value:.2f} bit")
        self.curve.show_marks(marks)


class LearningCurve(LineChart):
    """Closeness over the attempts, with a dashed line at the qualifying mark."""

    def __init__(self) -> None:
        super().__init__("Learning curve")

    def show_marks(self, marks: Sequence[CurvePoint]) -> None:
        if not marks:
            self.plot(note="no attempts yet")
            self.setAccessibleDescription("No attempts yet")
            return
        closeness = np.array([mark.closeness for mark in marks])
        span = np.array([0, max(len(marks) - 1, 4)], float)
        note = f"best: {int(closeness.max())}"
        self.plot(
            ChartLine(
                "closeness", np.arange(len(marks), dtype=float), closeness, dots=len(marks) < 40
            ),
            ChartLine("qualifies", span, np.full(2, GOOD_CLOSENESS, float), "good", dashed=True),
            y_range=(0, 100),
            note=note,
        )
        self.setAccessibleDescription(
            f"Latest {int(closeness[-1])}, {note}, of {len(marks)} attempts"
        )
