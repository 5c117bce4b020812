"""A reference: category boundaries and percentiles saved from some population, with their origin.

Clustering always finds three groups and a new collection has nobody to cluster, so live labels
come from a reference.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.menagerie import Boundaries
from sigcap.errors import SigcapError

MEASURES = ("personal_entropy", "relative_entropy", "instability", "complexity", "variability")
PERCENTS = tuple(range(0, 101, 5))

_FORMAT = 1
_LARGEST_FILE = 1_000_000


@dataclass(frozen=True, slots=True)
class NormsAtK:
    """What holds for K signatures a writer. `quantiles` gives each measure at PERCENTS."""

    pe: Boundaries
    re: Boundaries
    quantiles: Mapping[str, tuple[float, ...]]


@dataclass(frozen=True, slots=True)
class Norms:
    name: str
    origin: str
    scales: Mapping[int, NormsAtK]

    def pe_boundaries(self, k: int) -> Boundaries:
        return self._scale(k).pe

    def re_boundaries(self, k: int) -> Boundaries:
        return self._scale(k).re

    def percentile(self, measure: str, value: float, k: int) -> float:
        """The share of the population, 0 to 100, whose `measure` at this K is below `value`."""
        return float(np.interp(value, self._scale(k).quantiles[measure], PERCENTS))

    def quantile(self, measure: str, percent: float, k: int) -> float:
        return float(np.interp(percent, PERCENTS, self._scale(k).quantiles[measure]))

    def to_json(self) -> str:
        return json.dumps({"sigcap_reference": _FORMAT, **asdict(self)}, indent=1) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "The reference") -> Self:
        try:
            saved = json.loads(text)
            if saved["sigcap_reference"] > _FORMAT:
                raise ValueError("it is from a newer version of sigcap")
            scales = {k: _checked_scale(saved["scales"][str(k)]) for k in (ENROLMENT_K, FULL_K)}
            return cls(str(saved["name"]), str(saved["origin"]), scales)
        except KeyError as error:
            cause = f"it lacks {error}"
        except (TypeError, UnicodeError, json.JSONDecodeError, OverflowError, RecursionError):
            cause = "it is not the JSON of a reference"
        except ValueError as error:
            cause = str(error)
        raise SigcapError(f"{source} cannot be used: {cause}; `sigcap reference` makes one.")

    @classmethod
    def read(cls, path: Path) -> Self:
        with path.open("rb") as file:
            return cls.from_json(file.read(_LARGEST_FILE), source=str(path))

    def _scale(self, k: int) -> NormsAtK:
        """The scale for the largest K that `k` signatures reach."""
        return self.scales[FULL_K if k >= FULL_K else ENROLMENT_K]


@cache
def builtin_norms() -> Norms:
    return Norms.read(Path(__file__).with_name("norms.json"))


def norms_of(adopted: str | None) -> Norms:
    """The reference whose JSON a study has adopted, or the built-in one if it has none."""
    if adopted is None:
        return builtin_norms()
    return Norms.from_json(adopted, source="The study's reference")


def _checked_scale(saved: Mapping[str, Any]) -> NormsAtK:
    def boundaries(name: str) -> Boundaries:
        return Boundaries(*_rising([saved[name]["low"], saved[name]["high"]], f"{name} boundaries"))

    quantiles = {name: _rising(saved["quantiles"][name], f"{name} quantiles") for name in MEASURES}
    if any(len(values) != len(PERCENTS) for values in quantiles.values()):
        raise ValueError(f"each measure needs {len(PERCENTS)} quantiles")
    return NormsAtK(boundaries("pe"), boundaries("re"), quantiles)


def _rising(values: list[float], what: str) -> tuple[float, ...]:
    if not all(map(math.isfinite, values)) or values != sorted(values):
        raise ValueError(f"its {what} must be finite numbers in rising order")
    return tuple(map(float, values))
