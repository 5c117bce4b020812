"""Norms: a population's category boundaries and percentiles, with their origin.

Clustering always finds three groups, and a new collection has nobody to cluster, so labels
come from norms. `norms.json` holds the built-in ones. Commands and JSON keys call norms a
"reference".
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from sigcap.corpus import ENROLMENT_K, FULL_K, ForgeryKind
from sigcap.engine.menagerie import Boundaries
from sigcap.errors import SigcapError

PE, RE = "personal_entropy", "relative_entropy"
MEASURES = (PE, RE, "instability", "complexity", "variability")
PERCENTS = tuple(range(0, 101, 5))

_FORMAT_VERSION = 1
_MAX_FILE_BYTES = 1_000_000


@dataclass(frozen=True, slots=True)
class NormsAtK:
    """The norms for measures made from K signatures. `quantiles` gives each measure at PERCENTS.

    `re` serves the kinds of forgery that have no boundaries of their own in `re_by_kind`.
    """

    pe: Boundaries
    re: Boundaries
    quantiles: Mapping[str, tuple[float, ...]]
    re_by_kind: Mapping[ForgeryKind, Boundaries] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Norms:
    """Boundaries and percentiles by K, since RE and instability depend on it.

    `scales` has the keys 5 and 10. A method's `k` below 10 selects the first, any other the second.
    """

    name: str
    origin: str
    scales: Mapping[int, NormsAtK]

    def pe_boundaries(self, k: int) -> Boundaries:
        return self._at(k).pe

    def re_boundaries(self, k: int, kind: ForgeryKind | None = None) -> Boundaries:
        """RE is lower when the forgers were shown more, so each kind may have its boundaries."""
        scale = self._at(k)
        return scale.re_by_kind.get(kind, scale.re) if kind else scale.re

    def for_kind(self, kind: ForgeryKind | None) -> Self:
        """These norms for a corpus mostly of one kind, whose boundaries then serve as `re`."""
        if not any(kind in scale.re_by_kind for scale in self.scales.values()):
            return self
        scales = {k: replace(at, re=self.re_boundaries(k, kind)) for k, at in self.scales.items()}
        return replace(self, scales=scales)

    def percentile(self, measure: str, value: float, k: int) -> float:
        """The share of the population, 0 to 100, whose `measure` at this K is below `value`."""
        return float(np.interp(value, self._at(k).quantiles[measure], PERCENTS))

    def quantile(self, measure: str, percent: float, k: int) -> float:
        """The value of `measure` at this K that `percent` of the population lie below."""
        return float(np.interp(percent, PERCENTS, self._at(k).quantiles[measure]))

    def to_json(self) -> str:
        return json.dumps({"sigcap_reference": _FORMAT_VERSION, **asdict(self)}, indent=1) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes, source: str = "The norms file") -> Self:
        """Validate and read what `to_json` wrote. A SigcapError names `source` and the fault."""
        from sigcap.engine.norms_layout import validated

        try:
            saved = validated(text, _FORMAT_VERSION)
        except ValueError as fault:
            raise SigcapError(
                f"{source} cannot be used: {fault}; `sigcap reference` makes one."
            ) from None
        return cls._from_valid(saved)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a file that `sigcap reference` wrote."""
        with path.open("rb") as file:
            return cls.from_json(file.read(_MAX_FILE_BYTES), source=str(path))

    @classmethod
    def _from_valid(cls, saved: Mapping[str, Any]) -> Self:
        scales = {
            int(k): NormsAtK(
                Boundaries(**at_k["pe"]),
                Boundaries(**at_k["re"]),
                {measure: tuple(at_k["quantiles"][measure]) for measure in MEASURES},
                {
                    ForgeryKind(kind): Boundaries(**boundaries)
                    for kind, boundaries in at_k.get("re_by_kind", {}).items()
                },
            )
            for k, at_k in saved["scales"].items()
        }
        return cls(saved["name"], saved["origin"], scales)

    def __reduce__(self) -> tuple[Callable[..., "Norms"], tuple[object, ...]]:
        # Thousands of profiles come from other processes, and each would bring its own copy.
        if self is builtin_norms():
            return builtin_norms, ()
        return Norms, (self.name, self.origin, self.scales)

    def _at(self, k: int) -> NormsAtK:
        return self.scales[FULL_K if k >= FULL_K else ENROLMENT_K]


@cache
def builtin_norms() -> Norms:
    """The norms that ship with sigcap. The tests validate them, so that no run has to."""
    return Norms._from_valid(json.loads(Path(__file__).with_name("norms.json").read_bytes()))


def adopted_norms(text: str | None) -> Norms | None:
    """The norms whose JSON a study has adopted, if it has."""
    return Norms.from_json(text, source="The adopted norms file") if text else None
