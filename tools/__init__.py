"""Maintainers' tools that rebuild what sigcap ships. They are not installed with it.

Run them from the repository's root, in this order, since the later ones rest on the tuned score.
SVC and NFI are the folders of SVC2004 Task 2 and of SigComp2009's NFI set.

    python -m tools.fit_verifier SVC NFI         the tuned verifier's weights
    python -m tools.rebuild_thresholds SVC NFI   the checks' thresholds
    python -m tools.fit_ending SVC NFI           the odds that a take is unfinished or split
    python -m tools.fit_strength SVC NFI         the scale of strength
    python -m tools.fit_closeness SVC NFI        the scale of closeness
    python -m tools.rebuild_norms SVC NFI        the built-in norms
"""
