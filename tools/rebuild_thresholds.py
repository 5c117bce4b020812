"""Fit the quality checks' thresholds to all the writers of some data sets, and ship them.

`sigcap tune-checks DATA_SET --fit-on OTHER` measures such thresholds on other writers.
"""

import argparse
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import sigcap
from sigcap.analysis.tuning.thresholds import choose_thresholds, eligible_writers
from sigcap.corpus import Corpus
from sigcap.engine.checks.thresholds import THRESHOLDS_FILE
from sigcap.errors import SigcapError


def rebuild_thresholds(corpora: Iterable[Corpus], out: Path = THRESHOLDS_FILE) -> str:
    """Write the thresholds to `out`, and return a sentence that says so."""
    data_sets = {}
    for corpus in corpora:
        if corpus.name in data_sets:
            raise SigcapError(
                f"Two data sets are named {corpus.name}: rename one, or give it once."
            )
        data_sets[corpus.name] = eligible_writers(corpus)
    thresholds = choose_thresholds(data_sets)
    out.write_bytes(thresholds.to_json().encode())
    return f"Saved {out}: {thresholds.origin}."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "paths", metavar="DATA_SET", type=Path, nargs="+", help="a data-set folder or a study"
    )
    paths = parser.parse_args().paths
    try:
        with ExitStack() as opened:
            print(rebuild_thresholds([opened.enter_context(sigcap.load(path)) for path in paths]))
    except (SigcapError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
