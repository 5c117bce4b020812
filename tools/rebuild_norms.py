"""Rebuild the built-in norms from two data sets, given in this order:

1. one whose forgers watched a replay (SVC2004 Task 2);
2. one of people's real signatures, forged from a still image (NFI).

Each gives the RE boundaries for its kind of forgery. The second also gives the PE boundaries and
the percentiles. For forgeries of unknown kind, RE's boundaries and percentiles lie between the two.
"""

from pathlib import Path

import numpy as np

import sigcap.engine
from sigcap.analysis.population import Population
from sigcap.corpus import Corpus, ForgeryKind
from sigcap.engine.menagerie import Boundaries
from sigcap.engine.norms import RE, Norms, NormsAtK
from sigcap.errors import SigcapError
from tools.command import run_on_data_sets

NORMS_FILE = Path(sigcap.engine.__file__).with_name("norms.json")
_DECIMALS = 4


def rebuild_norms(corpora: list[Corpus], out: Path = NORMS_FILE) -> str:
    """Write the norms to `out`, and return a sentence that says so."""
    if len(corpora) != 2:
        raise SigcapError("Give two data sets, forged from a replay and from a still image.")
    populations = [Population.of(corpus) for corpus in corpora]
    replay, still = (population.clustered() for population in populations)
    origin = (
        f"PE and percentiles from {len(populations[1].writers)} writers of {still.name}; "
        f"RE from {still.name} for forgeries of a still image, from {replay.name} for those of a "
        "replay, and between the two for any other"
    )
    scales = {k: _combined(replay.scales[k], still.scales[k]) for k in still.scales}
    out.write_bytes(Norms("built-in", origin, scales).to_json().encode())
    return f"Saved {out}: {origin}."


def _combined(replay: NormsAtK, still: NormsAtK) -> NormsAtK:
    between = np.sqrt(np.multiply(replay.quantiles[RE], still.quantiles[RE])).round(_DECIMALS)
    return NormsAtK(
        _rounded(still.pe),
        _rounded(Boundaries.between([replay.re, still.re])),
        {**still.quantiles, RE: tuple(between.tolist())},
        {
            ForgeryKind.STILL: _rounded(still.re),
            ForgeryKind.REPLAY: _rounded(replay.re),
            ForgeryKind.TRACED: _rounded(replay.re),  # These forgers, too, are shown the rhythm.
        },
    )


def _rounded(boundaries: Boundaries) -> Boundaries:
    return Boundaries(round(boundaries.low, _DECIMALS), round(boundaries.high, _DECIMALS))


if __name__ == "__main__":
    run_on_data_sets(rebuild_norms, __doc__)
