"""Feedback for a forger in training: how close an attempt came, and what to change."""

from sigcap.engine.coach.feedback import FEWEST_REFERENCES, PASS_MARK, Coach, Feedback, Hint
from sigcap.engine.coach.habits import Topic

__all__ = ["FEWEST_REFERENCES", "PASS_MARK", "Coach", "Feedback", "Hint", "Topic"]
