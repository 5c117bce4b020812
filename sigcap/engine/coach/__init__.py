"""Feedback for a forger in training: how close an attempt came, and what to change."""

from sigcap.engine.coach.feedback import PASS_MARK, Coach, Feedback, Hint
from sigcap.engine.coach.habits import Topic

__all__ = ["PASS_MARK", "Coach", "Feedback", "Hint", "Topic"]
