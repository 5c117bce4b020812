"""Feedback for a forger in training: how close an attempt came, and what to change.

Start at `feedback.Coach`. It resamples signatures by arc length (`ink`), measures how an attempt
deviates from the target's references (`deviations`), and words the most pressing one (`hints`).
`closeness` places an attempt among real skilled forgeries.
"""

from sigcap.engine.coach.closeness import GOOD_CLOSENESS, practice_advice
from sigcap.engine.coach.deviations import Topic
from sigcap.engine.coach.feedback import CLOSE_ASPECT, Coach, Feedback, Hint

__all__ = [
    "CLOSE_ASPECT",
    "GOOD_CLOSENESS",
    "Coach",
    "Feedback",
    "Hint",
    "Topic",
    "practice_advice",
]
