"""A writer's measures and animals: what the live panel shows and `analyze` prints."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.measures import WriterSets
from sigcap.engine.menagerie import Animal, Boundaries, Level, animals_of
from sigcap.engine.norms import Norms, builtin_norms
from sigcap.signature import Signature

# A label is borderline if moving a measure by this share would change it. RE is the noisier.
_PE_MARGIN = 0.05
_RE_MARGIN = 0.10


class CaveatKind(Enum):
    NO_CATEGORY = auto()
    NOT_FORGED = auto()
    PROVISIONAL = auto()
    POOR_FORGERIES = auto()
    BORDERLINE = auto()
    MIXED_UNITS = auto()
    LEFT_OUT = auto()


class Caveat(NamedTuple):
    """Something that a profile lacks, or a reason to trust its animal less."""

    label: str  # For a table's cell; empty where the table shows it anyway.
    sentence: str


@dataclass(frozen=True, slots=True)
class Profile:
    """What is unknown is None. `k` signatures gave the genuine measures, `re_k` of each kind RE."""

    norms: Norms
    genuine: int  # How many were usable.
    forgeries: int
    left_out: int
    k: int | None = None
    re_k: int | None = None
    personal_entropy: float | None = None
    relative_entropy: float | None = None
    instability: float | None = None
    complexity: float | None = None
    variability: float | None = None
    crude_forgeries: bool = False
    mixed_units: bool = False

    @property
    def pe_boundaries(self) -> Boundaries:
        return self.norms.pe_boundaries(self.k or ENROLMENT_K)

    @property
    def re_boundaries(self) -> Boundaries:
        return self.norms.re_boundaries(self.re_k or ENROLMENT_K)

    @property
    def pe_level(self) -> Level | None:
        value = self.personal_entropy
        return None if value is None else self.pe_boundaries.level(value)

    @property
    def re_level(self) -> Level | None:
        value = self.relative_entropy
        return None if value is None else self.re_boundaries.level(value)

    @property
    def unearned(self) -> bool:
        """RE is high, but against forgeries so poor that it proves nothing."""
        return self.crude_forgeries and self.re_level is Level.HIGH

    @property
    def animals(self) -> tuple[Animal, ...]:
        """The most general first. An unearned Dove or Phantom is withheld."""
        if self.pe_level is None:
            return ()
        return animals_of(self.pe_level, None if self.unearned else self.re_level)

    @property
    def animal(self) -> Animal | None:
        """The most specific of the animals."""
        return self.animals[-1] if self.animals else None

    @property
    def provisional(self) -> bool:
        return ENROLMENT_K in (self.k, self.re_k)

    @property
    def borderline(self) -> bool:
        pe, re = self.personal_entropy, self.relative_entropy
        nearby = (
            replace(
                self,
                personal_entropy=pe and pe * (1 + i * _PE_MARGIN),
                relative_entropy=re and re * (1 + j * _RE_MARGIN),
            )
            for i, j in product((-1, 1), repeat=2)
        )
        return len({profile.animals for profile in nearby}) > 1

    @property
    def caveats(self) -> dict[CaveatKind, Caveat]:
        """Every screen, table and report words a profile's caveats from these."""
        found = {}
        if self.k is None:
            found[CaveatKind.NO_CATEGORY] = Caveat(
                "no category",
                f"No category yet: {self.genuine} usable genuine signatures of the "
                f"{ENROLMENT_K} needed.",
            )
        elif self.re_k is None:
            found[CaveatKind.NOT_FORGED] = Caveat(
                "",
                f"No Relative Entropy yet: {self.forgeries} usable forgeries of the "
                f"{ENROLMENT_K} needed.",
            )
        if self.provisional:
            what = "genuine signatures" if self.k == ENROLMENT_K else "forgeries"
            found[CaveatKind.PROVISIONAL] = Caveat(
                "provisional", f"Provisional until there are {FULL_K} {what}."
            )
        if self.unearned:
            found[CaveatKind.POOR_FORGERIES] = Caveat(
                "poor forgeries",
                "These forgeries are too poor to tell whether it is hard to forge.",
            )
        if self.borderline:
            found[CaveatKind.BORDERLINE] = Caveat(
                "borderline", "Borderline: other signatures by this writer could change the label."
            )
        if self.mixed_units:
            found[CaveatKind.MIXED_UNITS] = Caveat(
                "mixed units",
                "Only some takes are in millimetres: all measures but PE may be too high.",
            )
        if self.left_out:
            found[CaveatKind.LEFT_OUT] = Caveat(
                f"{self.left_out} unusable",
                f"Left out as dots, lines, fragments or copies: {self.left_out}.",
            )
        return found

    @property
    def notes(self) -> list[str]:
        """The caveats as sentences."""
        return [caveat.sentence for caveat in self.caveats.values()]

    @property
    def remarks(self) -> list[str]:
        """The caveats in a word or two each."""
        return [caveat.label for caveat in self.caveats.values() if caveat.label]

    def as_json(self, writer_id: str) -> dict[str, object]:
        return {
            "id": writer_id,
            "personal_entropy": self.personal_entropy,
            "relative_entropy": self.relative_entropy,
            "instability": self.instability,
            "complexity": self.complexity,
            "variability": self.variability,
            "animals": list(map(str, self.animals)),
            "pe_level": self.pe_level,
            "re_level": self.re_level,
            "k": self.k,
            "re_k": self.re_k,
            "genuine": self.genuine,
            "forgeries": self.forgeries,
            "provisional": self.provisional,
            "borderline": self.borderline,
            "unearned": self.unearned,
            "reference": self.norms.name,
            "notes": self.notes,
        }


def profile_writer(
    genuine: Sequence[Signature],
    forgeries: Sequence[Signature] = (),
    norms: Norms | None = None,
    *,
    shape: bool = True,
) -> Profile:
    """Measure and label a writer from 10 signatures spread over their takes, or else from 5.

    Too few or degenerate signatures give a profile that says so. `shape=False` saves the time
    of complexity and variability.
    """
    return profile_of(WriterSets(genuine, forgeries), norms or builtin_norms(), shape=shape)


def profile_of(subject: WriterSets, norms: Norms, *, shape: bool = True) -> Profile:
    k, re_k = subject.genuine.k, subject.re_k
    profile = Profile(
        norms,
        len(subject.genuine),
        len(subject.forgeries),
        subject.left_out,
        k,
        re_k,
        mixed_units=subject.mixed_units,
    )
    if k is None:
        return profile
    hand = subject.genuine.fitted(k)
    profile = replace(
        profile,
        personal_entropy=hand.personal_entropy,
        instability=hand.instability,
        relative_entropy=subject.relative_entropy(re_k) if re_k else None,
        complexity=subject.genuine.complexity(k) if shape else None,
        variability=subject.genuine.variability(k) if shape else None,
    )
    if profile.re_level is Level.HIGH:
        return replace(profile, crude_forgeries=subject.crude_forgeries)
    return profile
