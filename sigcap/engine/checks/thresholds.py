"""The thresholds that are fitted to data. `python -m tools.rebuild_thresholds` rewrites them.

Each is a percentile on the harder data set. `stranger` and `stranger_outline` lie midway between
the 99th of genuine takes and the 1st of other people's. `unlike_outline` lies midway between the
95th of forgeries and the 5th of another target's, and `unsteady` between the 95th of signers and
`unusual`. `outline_weight` makes the outline count half as much as the score.
"""

import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

THRESHOLDS_FILE = Path(__file__).with_name("thresholds.json")


@dataclass(frozen=True, slots=True)
class ScoreLimits:
    """Thresholds on a take's mismatch (see `matching.Matcher`), for one number of references."""

    unusual: float  # The 99th percentile of genuine takes.
    stranger: float  # Between genuine takes and other people's signatures.


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The fitted thresholds of the identity and forgery checks."""

    origin: str  # The data that they were fitted to.
    scores: tuple[ScoreLimits, ...]  # For one reference, two, and so on up to five.
    unlike_outline: float  # The outline distance between skilled forgeries and other names.
    stranger_outline: float  # The outline distance between genuine takes and other people's.
    outline_weight: float  # What an outline distance of 1 adds to the tuned score in a mismatch.
    unsteady: float  # The limit on `identity.unsteadiness`.

    @staticmethod
    def from_json(text: str) -> "Thresholds":
        """Without pydantic, which would add 10 MB to every process that checks a take."""
        fields = json.loads(text)
        origin, scores = fields.pop("origin"), fields.pop("scores")
        limits = tuple(ScoreLimits(**_numbers(each)) for each in scores)
        return Thresholds(origin, limits, **_numbers(fields))

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"


@cache
def builtin_thresholds() -> Thresholds:
    """The shipped thresholds, fitted to SVC2004 Task 2 and NFI."""
    return Thresholds.from_json(THRESHOLDS_FILE.read_text("utf-8"))


def _numbers(fields: dict[str, float]) -> dict[str, float]:
    for name, value in fields.items():
        if not isinstance(value, int | float):
            raise ValueError(f"The threshold {name} must be a number, not {value!r}.")
    return fields
