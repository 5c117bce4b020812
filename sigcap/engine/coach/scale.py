"""The 0-100 scale of closeness."""

PASS_MARK = 70
"""The closeness at the verifier's threshold: an attempt that reaches it would be accepted."""


def closeness(distance: float, own: float, passing: float) -> float:
    """100 at the target's `own` distance, PASS_MARK at `passing`, and falling towards 0 beyond.

    The tail is long, so that a beginner sees progress well before coming near the pass mark.
    """
    excess = max(distance - own, 0) / (passing - own)
    return 100 / (1 + (100 / PASS_MARK - 1) * excess**2)
