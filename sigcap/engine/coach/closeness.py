"""Closeness: the percentage of real skilled forgeries that an attempt comes closer than.

The table of their tuned scores is rebuilt by `python -m tools.fit_closeness`.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

import numpy as np

from sigcap.engine.checks.identity import choose_references
from sigcap.engine.usable import why_unusable
from sigcap.engine.verifiers import enroll
from sigcap.phrases import phrase
from sigcap.signature import Signature

TABLE_FILE = Path(__file__).with_name("closeness.json")

GOOD_CLOSENESS = 40
"""A forger who usually reaches this is ready. It is under 50 since databases' forgers differ."""

_POOR_CLOSENESS = 20
_LATEST_ATTEMPTS = 3  # Earlier ones no longer say what the forger can do.
_MIN_REFERENCES = 2  # One has no spread to measure against.


@dataclass(frozen=True, slots=True)
class ForgeryScores:
    """Real skilled forgeries: `worse_percent[i]` of them have a tuned score above `scores[i]`."""

    origin: str
    scores: list[float]  # Rising.
    worse_percent: list[int]

    def closeness(self, score: float) -> float:
        """From 100 down to 0. It keeps falling beyond the table, so that no two scores tie."""
        if score > self.scores[-1]:
            return self.worse_percent[-1] * self.scores[-1] / score
        return float(np.interp(score, [0, *self.scores], [100, *self.worse_percent]))


@cache
def real_forgeries() -> ForgeryScores:
    """The shipped table."""
    return ForgeryScores(**json.loads(TABLE_FILE.read_bytes()))


def practice_advice(attempts: Sequence[Signature], references: Sequence[Signature]) -> str:
    """Say how a forger's practice compares with real skilled forgeries, and whether to go on.

    Parameters
    ----------
    attempts : sequence of Signature
        The practice takes at one target, in the order made. The last three usable ones count,
        by their median closeness.
    references : sequence of Signature
        The target's genuine signatures.

    Returns
    -------
    str
        A sentence for the operator. Empty without a usable attempt and two usable references.

    Examples
    --------
    >>> from sigcap.engine.coach import practice_advice
    >>> from sigcap.synthetic import SyntheticSigner
    >>> target, forger = SyntheticSigner(2), SyntheticSigner(7)
    >>> practice_advice(forger.forge(target, 0.9, 3), target.sign(5))
    'Practice is closer than 95 % of real skilled forgeries: ready for the counted set.'
    """
    latest = [attempt for attempt in attempts if not why_unusable(attempt)][-_LATEST_ATTEMPTS:]
    chosen = choose_references(references)
    if not latest or len(chosen) < _MIN_REFERENCES:
        return ""
    closeness = median(map(real_forgeries().closeness, enroll(chosen).scores(latest).tolist()))
    percent = min(5 * int(closeness / 5), 95)  # Rounded down, so that it agrees with the advice.
    if closeness >= GOOD_CLOSENESS:
        return phrase(
            "Practice is closer than {percent} % of real skilled forgeries:"
            " ready for the counted set.",
            percent=percent,
        )
    if closeness >= _POOR_CLOSENESS:
        return phrase(
            "Practice is closer than only {percent} % of real skilled forgeries:"
            " a little more practice would help.",
            percent=percent,
        )
    return phrase(
        "Practice is further off than {percent} % of real skilled forgeries:"
        " practise more before the counted set.",
        percent=95 - percent,
    )
