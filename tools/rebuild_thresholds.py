"""Fit the quality checks' thresholds to all of a data set's writers, and replace the shipped ones.

`sigcap tune-checks DATA_SET` measures such thresholds on held-out writers.
"""

from pathlib import Path

from sigcap.analysis.tuning.thresholds import choose_thresholds, eligible_writers
from sigcap.corpus import Corpus
from sigcap.engine.checks.thresholds import THRESHOLDS_FILE
from tools.command import run_on_data_set


def rebuild_thresholds(corpus: Corpus, out: Path = THRESHOLDS_FILE) -> str:
    """Write the thresholds to `out`, and return a sentence that says so."""
    thresholds = choose_thresholds(eligible_writers(corpus), corpus.name)
    out.write_bytes(thresholds.to_json().encode())
    return f"Saved {out}: {thresholds.origin}."


if __name__ == "__main__":
    run_on_data_set(rebuild_thresholds, __doc__)
