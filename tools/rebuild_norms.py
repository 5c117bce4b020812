"""Replace the built-in norms' percentiles, and their RE boundaries at K = 5, with a data set's.

The PE boundaries and the RE boundaries at K = 10 are fixed values, and are kept.
"""

from dataclasses import replace
from pathlib import Path

import sigcap.engine
from sigcap.analysis.population import Population
from sigcap.corpus import Corpus
from sigcap.engine.norms import builtin_norms
from tools.command import run_on_data_set

NORMS_FILE = Path(sigcap.engine.__file__).with_name("norms.json")


def rebuild_norms(corpus: Corpus, out: Path = NORMS_FILE) -> str:
    """Write the norms to `out`, and return a sentence that says so."""
    norms = replace(Population.of(corpus).with_builtin_boundaries(), name=builtin_norms().name)
    out.write_bytes(norms.to_json().encode())
    return f"Saved {out}: {norms.origin}."


if __name__ == "__main__":
    run_on_data_set(rebuild_norms, __doc__)
