"""Comparing two corpora or sessions under the same norms: shares, and who changed category."""

from collections import Counter
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from statistics import median

from sigcap.analysis.population import Population
from sigcap.analysis.survey import ENTROPIES, Survey, survey
from sigcap.arguments import checks_arguments
from sigcap.corpus import ENROLMENT_K, Corpus
from sigcap.engine.menagerie import Animal, Level, animals_of
from sigcap.engine.norms import MEASURES, PE, RE, Norms
from sigcap.engine.profile import Profile
from sigcap.engine.verifiers import enroll
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported
from sigcap.signature import Signature

# The sample from which to judge whether equal ids are the same people.
_WRITERS_TO_VERIFY = 12
_PROBES_PER_WRITER = 3
_MIN_WRITERS_TO_RANK = 6  # Among fewer, a stranger is too often the closest by chance.


@dataclass(frozen=True, slots=True)
class PairedWriter:
    """A writer who has a PE category on both sides. Each pair is (first, second).

    Attributes
    ----------
    id : str
    personal_entropy : pair of float
        In bits a second.
    pe_level, re_level : pair of Level
        The RE category is None on a side with too few forgeries.
    animals : pair of tuple of Animal
        By PE alone, unless both sides have an RE category.
    borderline : bool
        Whether the label is borderline on either side.
    """

    id: str
    personal_entropy: tuple[float | None, float | None]
    pe_level: tuple[Level | None, Level | None]
    re_level: tuple[Level | None, Level | None]
    animals: tuple[tuple[Animal, ...], tuple[Animal, ...]]
    borderline: bool

    @classmethod
    def of(cls, name: str, first: Profile, second: Profile) -> "PairedWriter":
        def animals(profile: Profile) -> tuple[Animal, ...]:
            # With RE on one side only, compare by PE alone: missing forgeries are no change.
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
        """Whether the PE category, the RE category or the animals differ between the sides."""
        changed_re = None not in self.re_level and self.re_level[0] is not self.re_level[1]
        return self.changed_pe or changed_re or self.animals[0] != self.animals[1]


@dataclass(frozen=True)
class Comparison:
    """Two surveys labelled by the same norms. Made by `compare`.

    Attributes
    ----------
    first, second : Survey
    same_people : bool
        Whether equal ids on the two sides are taken to be one person.
    medians : pair of dict of str to float or None
        Each side's median of each measure, or None if nobody has it. The measures depend on K, so
        where the writers differ in K, that measure is taken at K = 5 for everyone.
    at_five : tuple of str
        The measures for which that was done.
    """

    first: Survey
    second: Survey
    same_people: bool
    medians: tuple[dict[str, float | None], dict[str, float | None]]
    at_five: tuple[str, ...]

    @property
    def sides(self) -> tuple[Survey, Survey]:
        return self.first, self.second

    @cached_property
    def people(self) -> list[PairedWriter]:
        """The writers with a PE category on both sides; none unless `same_people`."""
        names = self._shared_ids if self.same_people else []
        return [PairedWriter.of(n, self.first.profiles[n], self.second.profiles[n]) for n in names]

    @property
    def moves(self) -> dict[Level, dict[Level, int]]:
        """`moves[a][b]` counts the people who went from PE category a to b."""
        counts = Counter(person.pe_level for person in self.people)
        return {old: {new: counts[old, new] for new in Level} for old in Level}

    @property
    def notes(self) -> list[str]:
        """Sentences on what the two sides are too small or too different to show."""
        notes = [f"{side.name}: {note}" for side in self.sides for note in side.notes]
        if self.at_five:
            names = ", ".join(measure.replace("_", " ") for measure in self.at_five)
            notes.append(
                f"The writers differ in K, so these medians are all at K = {ENROLMENT_K}: {names}."
            )
        if not self._shared_ids:
            notes.append("No id has a category on both sides, so nobody is followed across.")
        elif not self.same_people:
            notes.append(
                f"Ids that occur on both sides ({len(self._shared_ids)}) are taken for different "
                "people; if they are the same, add --same-people."
            )
        return notes

    def as_json(self) -> dict[str, object]:
        """What `sigcap compare --json` prints."""
        return {
            "corpora": list(map(_side_json, self.sides, self.medians)),
            "reference": {"name": self.first.norms.name, "origin": self.first.norms.origin},
            "same_people": self.same_people,
            "people": len(self.people),
            "moves": self.moves,
            "changed": [asdict(person) for person in self.people if person.changed],
            "notes": self.notes,
        }

    @cached_property
    def _shared_ids(self) -> list[str]:
        first, second = (side.values(PE) for side in self.sides)
        return [name for name in first if name in second]


@checks_arguments
def compare(
    first: Corpus,
    second: Corpus,
    progress: Progress = unreported,
    *,
    norms: Norms | None = None,
    same_people: bool | None = None,
) -> Comparison:
    """Label two corpora by the same norms, and find who changed category.

    Garcia-Salicetti, Houmani and Dorizzi compared a tablet with a handheld device in this way
    ("A client-entropy measure for on-line signatures", 2008, doi:10.1109/BSYM.2008.4655527).

    Parameters
    ----------
    first, second : Corpus
        To compare sessions, see `session_of`.
    progress : callable, optional
        Called with the number of steps done and their total.
    norms : Norms, optional
        By default, those that `survey` gives `first`.
    same_people : bool, optional
        Whether equal ids are one person. Most data sets have a writer "1", so by default the
        tuned verifier decides, from a sample of the shared ids.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.analysis.comparison import compare
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     three = corpus.subset(list(corpus)[:3])
    ...     result = compare(three, three)
    >>> result.same_people, [person.changed for person in result.people]
    (True, [False, False, False])
    """
    steps = len(first) + len(second)
    one = survey(first, lambda done, _: progress(done, steps), norms=norms, forgers=False)
    other = survey(
        second,
        lambda done, _: progress(len(first) + done, steps),
        norms=one.norms,
        forgers=False,
    )
    if same_people is None:
        same_people = _are_same_people(first, second)
    at_five = tuple(measure for measure in MEASURES if len(_ks_of(measure, one, other)) > 1)
    medians = _medians(first, one, at_five), _medians(second, other, at_five)
    return Comparison(one, other, same_people, medians, at_five)


def session_of(corpus: Corpus, session: int) -> Corpus:
    """One session's genuine signatures, with the forgeries of all sessions.

    Keeping all the forgeries means that a change in RE comes from the genuine signatures.

    Parameters
    ----------
    corpus : Corpus
    session : int
        Counted from 1.

    Returns
    -------
    Corpus
        It reads through `corpus`, which must stay open.

    Raises
    ------
    SigcapError
        If no writer has a genuine signature from that session.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.analysis.comparison import session_of
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     session_of(corpus, 1).name.endswith(", session 1")
    True
    """
    subset = corpus.subset(session=session)
    if not any(writer.genuine_takes for writer in subset.values()):
        raise SigcapError(f"{corpus.name} has no genuine signature from session {session}.")
    return subset


def _ks_of(measure: str, *sides: Survey) -> set[int | None]:
    profiles = (side.profiles[name] for side in sides for name in side.values(measure))
    return {profile.re_k if measure == RE else profile.k for profile in profiles}


def _medians(corpus: Corpus, side: Survey, at_five: tuple[str, ...]) -> dict[str, float | None]:
    values = {measure: list(side.values(measure).values()) for measure in MEASURES}
    if stale := [measure for measure in at_five if _ks_of(measure, side) - {ENROLMENT_K}]:
        population = Population.of(corpus)
        values |= {measure: population.values(measure, ENROLMENT_K) for measure in stale}
    return {measure: median(found) if found else None for measure, found in values.items()}


def _side_json(side: Survey, medians: dict[str, float | None]) -> dict[str, object]:
    return {
        "name": side.name,
        "writers": len(side.profiles),
        "animals": {animal: asdict(share) for animal, share in side.animal_shares().items()},
        "categories": {
            measure: {level: asdict(share) for level, share in side.level_shares(measure).items()}
            for measure in ENTROPIES
        },
        "medians": medians,
    }


def _are_same_people(first: Corpus, second: Corpus) -> bool:
    """Whether most shared ids verify across the corpora, or at least match themselves best.

    Another device raises every score, so the verifier's threshold alone would be too strict.
    """

    def usable(corpus: Corpus, name: str) -> list[Signature]:
        genuine = UsableSignatures.of_usable(corpus[name].genuine)
        return genuine.chosen(ENROLMENT_K)

    shared = ((usable(first, name), usable(second, name)) for name in first if name in second)
    pairs = list(islice(filter(all, shared), _WRITERS_TO_VERIFY))
    matches = 0
    for index, (references, _) in enumerate(pairs):
        template = enroll(references)
        scores = [median(template.scores(probes[:_PROBES_PER_WRITER])) for _, probes in pairs]
        closest = len(pairs) >= _MIN_WRITERS_TO_RANK and scores[index] == min(scores)
        if closest or scores[index] <= template.threshold:
            matches += 1
    return 2 * matches > len(pairs)
