"""A writer's measures and animals: what the live panel shows and `analyze` prints."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from sigcap.arguments import checks_arguments
from sigcap.corpus import ENROLMENT_K, FULL_K, ForgeryKind, Writer
from sigcap.engine.menagerie import Animal, Boundaries, Level, animals_of
from sigcap.engine.norms import Norms, builtin_norms
from sigcap.engine.poor_forgeries import are_poor
from sigcap.engine.strength import WEAK_BELOW, strength
from sigcap.engine.writer_sets import WriterSets
from sigcap.phrases import phrase
from sigcap.signature import Signature
from sigcap.words import counted

# A label is borderline if moving a measure by this share would change it. RE is the noisier.
_PE_BORDERLINE_SHARE = 0.05
_RE_BORDERLINE_SHARE = 0.10

# A visit profiles a signer after every take, and their first five stay the same.
_strength_cached = lru_cache(maxsize=4)(strength)


@checks_arguments
def profile_writer(
    genuine: Sequence[Signature],
    forgeries: Sequence[Signature] = (),
    norms: Norms | None = None,
    *,
    shape: bool = True,
    kind: ForgeryKind | None = None,
) -> "Profile":
    """Measure a writer and find their animals, as the app and `sigcap analyze` do.

    It uses K = 10 usable signatures, spread evenly from the first to the last, or provisionally 5.
    With fewer it raises no error: there is a provisional PE but no animal, and `notes` says why.

    Parameters
    ----------
    genuine : sequence of Signature
        The writer's signatures, in the order made.
    forgeries : sequence of Signature, optional
        Forgeries of them. Relative Entropy needs five.
    norms : Norms, optional
        The category boundaries. The default is the built-in norms.
    shape : bool
        False saves time by leaving complexity and variability as None.
    kind : ForgeryKind, optional
        What the forgers were shown, which selects RE's boundaries.

    Returns
    -------
    Profile

    References
    ----------
    Houmani and Garcia-Salicetti (2016), "On Hunting Animals of the Biometric Menagerie for Online
    Signature", doi:10.1371/journal.pone.0151691.

    Examples
    --------
    >>> from sigcap.engine.profile import profile_writer
    >>> from sigcap.synthetic import SyntheticSigner
    >>> writer = SyntheticSigner(2, duration=3)
    >>> forgeries = SyntheticSigner(3).forge(writer, skill=0.7, count=10)
    >>> profile = profile_writer(writer.sign(10), forgeries)
    >>> round(profile.personal_entropy, 1), round(profile.relative_entropy, 1)
    (2.2, 1.1)
    >>> print(*profile.animals)
    sheep lamb chameleon
    """
    sets = WriterSets(genuine, forgeries)
    return profile_of(sets, norms or builtin_norms(), shape=shape, kind=kind)


def profile_in_corpus(
    writer: Writer, sets: WriterSets, *, shape: bool = True, by_forger: bool = True
) -> "Profile":
    """As `profile_of` under the built-in norms, adding what the takes say of the forgers.

    Without `by_forger` there is no `re_range`, which takes a model for each forger.

    Examples
    --------
    >>> from sigcap.synthetic import synthetic_corpus
    >>> writer = next(iter(synthetic_corpus(3).values()))
    >>> print(profile_in_corpus(writer, WriterSets(writer.genuine, writer.forgeries)).forgery_kind)
    synthetic
    """
    attempts = defaultdict(list)
    for take in writer.forged_takes:
        if by_forger and take.forger is not None:
            attempts[take.forger].append(take.signature)
    kind = prevailing_kind(take.kind for take in writer.forged_takes)
    profile = profile_of(sets, builtin_norms(), shape=shape, kind=kind)
    return replace(profile, re_range=sets.relative_entropy_range(attempts.values()))


def prevailing_kind(kinds: Iterable[ForgeryKind | None]) -> ForgeryKind | None:
    """The commonest kind of forgery, or the earliest of those that tie.

    Examples
    --------
    >>> print(prevailing_kind([None, ForgeryKind.STILL, ForgeryKind.STILL]))
    still
    """
    counts = Counter(kinds)
    return max(counts, key=counts.__getitem__, default=None)


def profile_of(
    sets: WriterSets, norms: Norms, *, shape: bool = True, kind: ForgeryKind | None = None
) -> "Profile":
    """As `profile_writer`, for a caller that keeps the sets and their fitted models.

    Examples
    --------
    >>> from sigcap.synthetic import SyntheticSigner
    >>> profile_of(WriterSets(SyntheticSigner(1).sign(7), []), builtin_norms()).k
    5
    """
    profile = entropy_profile(sets, norms, kind)
    if profile.k is None:
        return profile
    return replace(
        profile,
        complexity=sets.genuine.complexity(profile.k) if shape else None,
        variability=sets.genuine.variability(profile.k) if shape else None,
        strength=_strength_cached(tuple(sets.genuine.first(ENROLMENT_K))),
    )


def entropy_profile(sets: WriterSets, norms: Norms, kind: ForgeryKind | None) -> "Profile":
    """As `profile_of`, with only what the categories and animals rest on: no shape or strength.

    Examples
    --------
    >>> from sigcap.synthetic import SyntheticSigner
    >>> sets = WriterSets(SyntheticSigner(2, duration=3).sign(10), [])
    >>> print(entropy_profile(sets, builtin_norms(), None).animal)
    sheep
    """
    k, re_k = sets.genuine.k, sets.re_k
    profile = Profile(
        norms,
        len(sets.genuine),
        len(sets.forgeries),
        sets.left_out,
        k,
        re_k,
        mixed_units=sets.mixed_units,
        forgery_kind=kind,
    )
    if not sets.genuine:
        return profile
    if k is None:
        so_far = sets.genuine.fitted(len(sets.genuine))
        return replace(profile, personal_entropy=so_far.personal_entropy)
    fitted = sets.genuine.fitted(k)
    return replace(
        profile,
        personal_entropy=fitted.personal_entropy,
        instability=fitted.instability,
        relative_entropy=sets.relative_entropy(re_k) if re_k else None,
        poor_forgeries=are_poor(sets, kind),
    )


class CaveatKind(Enum):
    """The keys of `Profile.caveats`."""

    NO_CATEGORY = auto()
    NOT_FORGED = auto()
    PROVISIONAL = auto()
    POOR_FORGERIES = auto()
    BORDERLINE = auto()
    MIXED_UNITS = auto()
    LEFT_OUT = auto()
    STRENGTH_DIFFERS = auto()


class Caveat(NamedTuple):
    """Something that a profile lacks, or a reason to trust its animal less."""

    label: str  # For a table's cell; empty if the table's other columns show it.
    sentence: str


@dataclass(frozen=True, slots=True)
class Profile:
    """A writer's measures, animals and caveats, made by `profile_writer`. What is unknown is None.

    Attributes
    ----------
    norms : Norms
        The source of the category boundaries.
    genuine, forgeries : int
        How many signatures of each kind were usable.
    left_out : int
        How many were not.
    k : int or None
        How many genuine signatures were measured: 10 or 5.
    re_k : int or None
        How many of each kind Relative Entropy was made from.
    personal_entropy : float or None
        Bits a second. High is hard to recognise. While `k` is None it is provisional: made from
        the one to four signatures that there are, and given no category.
    relative_entropy : float or None
        Bits. Low is easy to forge.
    instability : float or None
        Bits. Higher is less steady.
    complexity, variability : float or None
        How intricate the ink is, and the mean DTW distance between two signatures in radii.
    poor_forgeries : bool
        The forgeries are far off in size, outline or score, for their kind.
    mixed_units : bool
        Only some of the signatures are in millimetres, or one is eight times the size of another.
    strength : float or None
        From 0 to 100: how well later signatures will stand apart from forgeries.
    re_range : pair of float, or None
        The least and the greatest RE over the writer's forgers, if there are two or more. Each is
        made from five signatures a side at most, so it runs higher than RE at K = 10.
    forgery_kind : ForgeryKind or None
        What most of the forgers were shown.
    """

    norms: Norms
    genuine: int
    forgeries: int
    left_out: int
    k: int | None = None
    re_k: int | None = None
    personal_entropy: float | None = None
    relative_entropy: float | None = None
    instability: float | None = None
    complexity: float | None = None
    variability: float | None = None
    poor_forgeries: bool = False
    mixed_units: bool = False
    strength: float | None = None
    re_range: tuple[float, float] | None = None
    forgery_kind: ForgeryKind | None = None

    @property
    def pe_boundaries(self) -> Boundaries:
        """The norms' PE boundaries at this profile's K."""
        return self.norms.pe_boundaries(self.k or ENROLMENT_K)

    @property
    def re_boundaries(self) -> Boundaries:
        """The norms' RE boundaries at this profile's K, for its kind of forgery."""
        return self.norms.re_boundaries(self.re_k or ENROLMENT_K, self.forgery_kind)

    @property
    def pe_level(self) -> Level | None:
        """The category of PE: low, medium or high. None with under five signatures."""
        value = self.personal_entropy if self.k else None
        return None if value is None else self.pe_boundaries.level(value)

    @property
    def re_level(self) -> Level | None:
        """The category of RE: low, medium or high."""
        value = self.relative_entropy
        return None if value is None else self.re_boundaries.level(value)

    @property
    def unearned(self) -> bool:
        """Whether RE is high, but the forgeries are too poor for that to mean hard to forge."""
        return self._is_unearned(self.re_level)

    @property
    def animals(self) -> tuple[Animal, ...]:
        """All that apply, the most general first. Poor forgeries give no Dove or Phantom."""
        return self._animals_at(1, 1)

    @property
    def animal(self) -> Animal | None:
        """The most specific of the writer's animals.

        Returns
        -------
        Animal or None
            None with fewer than five usable signatures. Without forgeries it is Goat or Sheep.

        Examples
        --------
        >>> from sigcap.engine.profile import profile_writer
        >>> from sigcap.synthetic import SyntheticSigner
        >>> writer = SyntheticSigner(2, duration=3)
        >>> animal = profile_writer(writer.sign(10)).animal
        >>> print(animal, "means", animal.meaning)
        sheep means easy to recognise
        """
        return self.animals[-1] if self.animals else None

    @property
    def provisional(self) -> bool:
        """Whether a measure was made from fewer than 10 signatures."""
        return ENROLMENT_K in (self.k, self.re_k) or (
            self.k is None and self.personal_entropy is not None
        )

    @property
    def borderline(self) -> bool:
        """Whether a change of 5 % in PE or 10 % in RE would change the animals."""
        nearby = {
            self._animals_at(1 + i * _PE_BORDERLINE_SHARE, 1 + j * _RE_BORDERLINE_SHARE)
            for i, j in product((-1, 1), repeat=2)
        }
        return len(nearby) > 1

    def _animals_at(self, pe_factor: float, re_factor: float) -> tuple[Animal, ...]:
        """The animals if PE and RE were so many times as high."""
        pe, re = self.personal_entropy, self.relative_entropy
        if pe is None or not self.k:
            return ()
        re_level = None if re is None else self.re_boundaries.level(re * re_factor)
        is_earned = not self._is_unearned(re_level)
        return animals_of(self.pe_boundaries.level(pe * pe_factor), re_level if is_earned else None)

    def _is_unearned(self, re_level: Level | None) -> bool:
        return self.poor_forgeries and re_level is Level.HIGH

    @property
    def caveats(self) -> dict[CaveatKind, Caveat]:
        """What the profile lacks, and reasons to trust it less, for every screen and report."""
        found = {}
        if self.k is None:
            found[CaveatKind.NO_CATEGORY] = Caveat(
                "no category",
                f"No category yet: {counted(self.genuine, 'usable genuine signature')} of the "
                f"{ENROLMENT_K} needed.",
            )
        elif self.re_k is None:
            found[CaveatKind.NOT_FORGED] = Caveat(
                "",
                f"No Relative Entropy yet: "
                f"{counted(self.forgeries, 'usable forgery', 'usable forgeries')} of the "
                f"{ENROLMENT_K} needed.",
            )
        if self.provisional:
            what = "forgeries" if self.k == FULL_K else "genuine signatures"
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
                "The takes seem not all to be in the same units, so the measures may be wrong.",
            )
        if self.left_out:
            found[CaveatKind.LEFT_OUT] = Caveat(
                f"{self.left_out} unusable",
                f"Left out as dots, lines, fragments or copies: {self.left_out}.",
            )
        if self._strength_differs():
            found[CaveatKind.STRENGTH_DIFFERS] = Caveat(
                "", phrase("Unlike the animal, strength counts rhythm.")
            )
        return found

    def _strength_differs(self) -> bool:
        """Whether the strength is weak and an animal is good news, or the reverse."""
        if self.strength is None:
            return False
        if self.strength < WEAK_BELOW:
            return Animal.SHEEP in self.animals or Animal.PHANTOM in self.animals
        return Animal.GOAT in self.animals or Animal.LAMB in self.animals

    @property
    def notes(self) -> list[str]:
        """The caveats as sentences.

        Returns
        -------
        list of str
            Empty if nothing is missing or in doubt.

        Examples
        --------
        >>> from sigcap.engine.profile import profile_writer
        >>> from sigcap.synthetic import SyntheticSigner
        >>> writer = SyntheticSigner(2, duration=3)
        >>> profile_writer(writer.sign(5)).notes
        ['No Relative Entropy yet: 0 usable forgeries of the 5 needed.',
         'Provisional until there are 10 genuine signatures.']
        """
        return [caveat.sentence for caveat in self.caveats.values()]

    @property
    def remarks(self) -> list[str]:
        """The caveats in a word or two each."""
        return [caveat.label for caveat in self.caveats.values() if caveat.label]

    def as_json(self, writer_id: str) -> dict[str, object]:
        """The writer's object in `sigcap analyze --json`."""
        return {
            "id": writer_id,
            "personal_entropy": self.personal_entropy,
            "relative_entropy": self.relative_entropy,
            "re_range": list(self.re_range) if self.re_range else None,
            "strength": self.strength,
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
            "forgery_kind": self.forgery_kind,
            "provisional": self.provisional,
            "borderline": self.borderline,
            "unearned": self.unearned,
            "reference": self.norms.name,
            "notes": self.notes,
        }
