"""Maintainers' tools that rebuild what sigcap ships. They are not installed with it.

Run them from the repository's root. DATA_SET is SVC2004 Task 2 for what is shipped now; the
thresholds take several, and are fitted to it and NFI.

    python -m tools.fit_verifier DATA_SET NFI     rewrites sigcap/engine/verifiers/weights.json
    python -m tools.rebuild_thresholds DATA_SET   rewrites sigcap/engine/checks/thresholds.json
    python -m tools.rebuild_norms DATA_SET        rewrites sigcap/engine/norms.json

The thresholds are on the tuned verifier's score, so rebuild them whenever its weights change.
"""
