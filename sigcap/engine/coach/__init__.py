"""Feedback for a forger in training: how close an attempt came, and what to change.

Start at `feedback.Coach`. It resamples signatures by arc length (`ink`), measures how an attempt
deviates from the target's references (`deviations`), and words the largest deviation (`hints`).
`closeness` places an attempt among real skilled forgeries.
"""

from sigcap.engine.coach.closeness import GOOD_CLOSENESS, practice_advice
from sigcap.engine.coach.deviations import Topic
from sigcap.engine.coach.feedback import PASS_MARK, Coach, Feedback, Hint

__all__ = ["GOOD_CLOSENESS", "PASS_MARK", "Coach", "Feedback", "Hint", "Topic", "practice_advice"]
