"""A trainee's closeness, attempt by attempt."""

from collections.abc import Sequence

import numpy as np

from sigcap.engine.coach import PASS_MARK
from sigcap.flows.training import Mark
from sigcap.ui.widgets.line_chart import ChartLine, LineChart


class LearningCurve(LineChart):
    """Closeness over the attempts, with a dashed line at the pass mark."""

    def __init__(self) -> None:
        super().__init__("Learning curve")

    def show_marks(self, marks: Sequence[Mark]) -> None:
        if not marks:
            self.plot(note="no attempts yet")
            self.setAccessibleDescription("No attempts yet")
            return
        closeness = np.array([mark.closeness for mark in marks])
        span = np.array([0, max(len(marks) - 1, 4)], float)
        note = f"best {int(closeness.max())} of {len(marks)}"
        self.plot(
            ChartLine(
                "closeness", np.arange(len(marks), dtype=float), closeness, dots=len(marks) < 40
            ),
            ChartLine("accepted", span, np.full(2, PASS_MARK, float), "good", dashed=True),
            y_range=(0, 100),
            note=note,
        )
        self.setAccessibleDescription(f"Latest {int(closeness[-1])}, {note} attempts")
