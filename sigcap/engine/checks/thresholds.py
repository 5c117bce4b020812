"""The limits that are set from data. `sigcap tune-checks` writes them."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

FILE = Path(__file__).with_name("thresholds.json")


@dataclass(frozen=True, slots=True)
class ScoreLimits:
    """Marks on the tuned score's scale, for one number of references."""

    unusual: float  # Few good takes of the same sitting score higher.
    stranger: float  # Between a returning signer's worst takes and other people's best.


@dataclass(frozen=True, slots=True)
class Thresholds:
    origin: str
    scores: tuple[ScoreLimits, ...]  # For one reference, two, and so on.
    unlike_outline: float  # Between the distances of skilled forgeries and of other names.

    @classmethod
    def from_json(cls, text: str) -> "Thresholds":
        fields = json.loads(text)
        return cls(**fields | {"scores": tuple(ScoreLimits(**each) for each in fields["scores"])})


@cache
def builtin_thresholds() -> Thresholds:
    return Thresholds.from_json(FILE.read_text("utf-8"))
