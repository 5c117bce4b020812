"""Feedback for a forger in training: how close an attempt came, and what to change.

Start at `feedback.Coach`. It resamples signatures by arc length (`ink`), measures how an attempt
deviates from the target's references (`deviations`), and words the largest deviation (`hints`).
"""

from sigcap.engine.coach.deviations import Topic
from sigcap.engine.coach.feedback import PASS_MARK, Coach, Feedback, Hint

__all__ = ["PASS_MARK", "Coach", "Feedback", "Hint", "Topic"]
