"""Two corpora, or two sessions, on common boundaries: their shares, and who changed category."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from statistics import median

from sigcap.analysis.survey import ENTROPIES, Survey, survey
from sigcap.corpus import ENROLMENT_K, Corpus
from sigcap.engine.measures import UsableSignatures
from sigcap.engine.menagerie import Animal, Level, animals_of
from sigcap.engine.norms import MEASURES, Norms
from sigcap.engine.profile import Profile
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported
from sigcap.signature import Signature

_SAMPLED_WRITERS = 12


@dataclass(frozen=True, slots=True)
class PairedWriter:
    """Someone with a category on both sides. Each pair is first, second."""

    id: str
    personal_entropy: tuple[float | None, float | None]
    pe_level: tuple[Level | None, Level | None]
    re_level: tuple[Level | None, Level | None]
    animals: tuple[tuple[Animal, ...], tuple[Animal, ...]]
    borderline: bool

    @classmethod
    def of(cls, name: str, first: Profile, second: Profile) -> "PairedWriter":
        def animals(profile: Profile) -> tuple[Animal, ...]:
            # Being forged on one side only is no change in the person.
            if profile.pe_level and not (first.re_level and second.re_level):
                return animals_of(profile.pe_level, None)
            return profile.animals

        return cls(
            name,
            (first.personal_entropy, second.personal_entropy),
            (first.pe_level, second.pe_level),
            (first.re_level, second.re_level),
            (animals(first), animals(second)),
            first.borderline or second.borderline,
        )

    @property
    def changed_pe(self) -> bool:
        return self.pe_level[0] is not self.pe_level[1]

    @property
    def changed(self) -> bool:
        changed_re = None not in self.re_level and self.re_level[0] is not self.re_level[1]
        return self.changed_pe or changed_re or self.animals[0] != self.animals[1]


@dataclass(frozen=True)
class Comparison:
    """Two surveys labelled by one reference. `same_people` says that equal ids are one person."""

    first: Survey
    second: Survey
    same_people: bool

    @property
    def sides(self) -> tuple[Survey, Survey]:
        return self.first, self.second

    @cached_property
    def people(self) -> list[PairedWriter]:
        names = self._shared if self.same_people else []
        return [PairedWriter.of(n, self.first.profiles[n], self.second.profiles[n]) for n in names]

    @property
    def moves(self) -> dict[Level, dict[Level, int]]:
        """How many people went from each PE category to each."""
        counts = Counter(person.pe_level for person in self.people)
        return {old: {new: counts[old, new] for new in Level} for old in Level}

    @property
    def notes(self) -> list[str]:
        notes = [f"{side.name}: {note}" for side in self.sides for note in side.notes]
        if not self._shared:
            notes.append("No id has a category on both sides, so nobody is followed across.")
        elif not self.same_people:
            notes.append(
                f"Ids that occur on both sides ({len(self._shared)}) are taken for different "
                "people; if they are the same, add --same-people."
            )
        return notes

    def as_json(self) -> dict[str, object]:
        return {
            "corpora": [_side_json(side) for side in self.sides],
            "reference": {"name": self.first.norms.name, "origin": self.first.norms.origin},
            "same_people": self.same_people,
            "people": len(self.people),
            "moves": self.moves,
            "changed": [asdict(person) for person in self.people if person.changed],
            "notes": self.notes,
        }

    @cached_property
    def _shared(self) -> list[str]:
        first, second = (side.values("personal_entropy") for side in self.sides)
        return [name for name in first if name in second]


def compare(
    first: Corpus,
    second: Corpus,
    progress: Progress = unreported,
    *,
    norms: Norms | None = None,
    same_people: bool | None = None,
) -> Comparison:
    """Label both by `norms`, or else by the boundaries that `survey` gives the first.

    Most data sets have a writer "1", so unless `same_people` settles it, equal ids count as one
    person only if their signatures bear that out.
    """
    steps = len(first) + len(second)
    one = survey(first, lambda done, _: progress(done, steps), norms=norms, forgers=False)
    other = survey(
        second,
        lambda done, _: progress(len(first) + done, steps),
        norms=one.norms,
        forgers=False,
    )
    return Comparison(
        one, other, _sign_alike(first, second) if same_people is None else same_people
    )


def session_of(corpus: Corpus, session: int) -> Corpus:
    """One session's genuine signatures, with the forgeries of all sessions to hold RE steady."""
    subset = corpus.subset(session=session)
    if not any(writer.genuine_takes for writer in subset.values()):
        raise SigcapError(f"{corpus.name} has no genuine signature from session {session}.")
    return subset


def medians(side: Survey) -> dict[str, float | None]:
    values = {measure: side.values(measure).values() for measure in MEASURES}
    return {measure: median(found) if found else None for measure, found in values.items()}


def _side_json(side: Survey) -> dict[str, object]:
    return {
        "name": side.name,
        "writers": len(side.profiles),
        "animals": {animal: asdict(share) for animal, share in side.animal_shares().items()},
        "categories": {
            measure: {level: asdict(share) for level, share in side.level_shares(measure).items()}
            for measure in ENTROPIES
        },
        "medians": medians(side),
    }


def _sign_alike(first: Corpus, second: Corpus) -> bool:
    """Whether most shared ids' signatures pass, or at least come closer than anyone else's.

    Another device raises every score, so the verifier's threshold alone would be too strict.
    """

    def usable(corpus: Corpus, name: str) -> list[Signature]:
        selection = UsableSignatures.of_usable(corpus[name].genuine)
        return selection.chosen(min(len(selection), ENROLMENT_K))

    shared = ((usable(first, name), usable(second, name)) for name in first if name in second)
    pairs = list(islice(filter(all, shared), _SAMPLED_WRITERS))
    matches = 0
    for index, (references, _) in enumerate(pairs):
        template = enroll(references)
        scores = [median(template.scores(probes[:3])) for _, probes in pairs]
        closest = len(pairs) > ENROLMENT_K and scores[index] == min(scores)
        matches += closest or scores[index] <= template.threshold
    return bool(2 * matches > len(pairs))
