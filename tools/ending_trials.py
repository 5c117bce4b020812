"""Real takes cut up, slowed and put together again, to fit and measure the end of a take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sigcap.arrays import Complexes
from sigcap.corpus import Corpus
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks.identity import choose_references
from sigcap.signature import RATE_HZ, Signature

_MIN_LIFT_POINTS = 4
_BETWEEN_TAKES_S = 3.0


@dataclass(frozen=True)
class Writing:
    """A take as its strokes at 100 Hz, x + iy, and the seconds between them."""

    strokes: tuple[Complexes, ...]
    pauses: tuple[float, ...]

    @classmethod
    def of(cls, signature: Signature) -> "Writing":
        touching = np.flatnonzero(signature.contact)
        gaps = np.diff(touching)
        lifts = np.flatnonzero(gaps >= _MIN_LIFT_POINTS)
        strokes = np.split((signature.x + 1j * signature.y)[touching], lifts + 1)
        return cls(tuple(strokes), tuple(gaps[lifts] / RATE_HZ))

    @property
    def signature(self) -> Signature:
        """As from a device without pressure, hover or millimetres."""
        runs = [self.strokes[0]]
        for (before, after), pause in zip(pairwise(self.strokes), self.pauses, strict=True):
            runs += [np.linspace(before[-1], after[0], round(pause * RATE_HZ) - 1), after]
        points = np.concatenate(runs)
        contact = np.repeat(np.arange(len(runs)) % 2 == 0, list(map(len, runs)))
        return CachedSignature(points.real, points.imag, contact, ~contact)

    @property
    def ink_length(self) -> float:
        return float(sum(np.abs(np.diff(stroke)).sum() for stroke in self.strokes))

    def part(self, start: int, stop: int | None = None) -> "Writing":
        strokes = self.strokes[start:stop]
        return Writing(strokes, self.pauses[start : start + len(strokes) - 1])

    def cuts(self, pause_s: float) -> list[int]:
        """The strokes that follow a pause at least so long."""
        return [index for index, pause in enumerate(self.pauses, 1) if pause >= pause_s]

    def pieces(self, pause_s: float) -> list["Writing"]:
        return [self.part(*span) for span in pairwise([0, *self.cuts(pause_s), len(self.strokes)])]

    def slowed(self, writing: float, pausing: float) -> "Writing":
        def stretched(stroke: Complexes) -> Complexes:
            times = np.linspace(0, len(stroke) - 1, round(len(stroke) * writing))
            return np.asarray(np.interp(times, np.arange(len(stroke)), stroke))

        pauses = tuple(pause * pausing for pause in self.pauses)
        return Writing(tuple(map(stretched, self.strokes)), pauses)

    def scaled(self, width: float, height: float) -> "Writing":
        strokes = (width * stroke.real + 1j * height * stroke.imag for stroke in self.strokes)
        return Writing(tuple(strokes), self.pauses)

    def with_extra_lifts(self, random: np.random.Generator) -> "Writing":
        """The longest stroke broken, twice over, by a pause like the take's others."""
        strokes, pauses = list(self.strokes), list(self.pauses)
        for _ in range(2):
            index = int(np.argmax(list(map(len, strokes))))
            cut = int(len(strokes[index]) * random.uniform(0.2, 0.8))
            strokes[index : index + 1] = np.split(strokes[index], [cut])
            pauses.insert(index, float(random.choice(pauses or [0.5])))
        return Writing(tuple(strokes), tuple(pauses))

    def reordered(self, random: np.random.Generator) -> "Writing":
        """One stroke written out of turn."""
        strokes = list(self.strokes)
        if len(strokes) > 1:
            old, new = random.choice(len(strokes), 2, replace=False)
            strokes.insert(new, strokes.pop(old))
        return Writing(tuple(strokes), self.pauses)

    def slip(self, random: np.random.Generator) -> "Writing":
        """A quick straight line somewhere across this ink."""
        ink = np.concatenate(self.strokes)
        line = (
            random.uniform(0.7, 2) * np.exp(2j * np.pi * random.random()) * np.linspace(-1, 1, 40)
        )
        return Writing((ink.mean() + ink.std() * (complex(*random.normal(0, 0.7, 2)) + line),), ())

    def then(self, other: "Writing") -> "Writing":
        pauses = (*self.pauses, _BETWEEN_TAKES_S, *other.pauses)
        return Writing(self.strokes + other.strokes, pauses)

    def placed_after(self, other: "Writing", random: np.random.Generator) -> "Writing":
        """Moved to where a next take might go: mostly over `other`, else below it or beside it."""
        theirs, ours = np.concatenate(other.strokes), np.concatenate(self.strokes)
        beside, below = 1.2 * np.ptp(theirs.real), -1.2j * np.ptp(theirs.imag)
        shift = theirs.mean() - ours.mean() + random.choice([0, 0, 0, below, beside])
        shift += 0.2 * theirs.std() * complex(*random.normal(size=2))
        return Writing(tuple(stroke + shift for stroke in self.strokes), self.pauses)


@dataclass(frozen=True)
class EndingTrial:
    """A take, what it is judged against, and what might be written after it."""

    take: Writing
    imitating: bool
    references: list[Signature]
    next_take: Writing  # Another of the same kind.
    unrelated: Writing  # Another writer's signature, at this take's size.

    def real_splits(self, pause_s: float) -> Iterator[tuple[Writing, Writing]]:
        """Each piece after the first, with all that came before it."""
        for cut, piece in zip(self.take.cuts(pause_s), self.take.pieces(pause_s)[1:], strict=True):
            yield self.take.part(0, cut), piece

    def separate_takes(self, random: np.random.Generator) -> dict[str, tuple[Writing, Writing]]:
        """Pairs that must not be joined, by kind."""
        take, following = self.take, self.next_take.placed_after(self.take, random)
        pairs = {
            "two whole takes": (take, following),
            "a take, then another signature": (take, self.unrelated.placed_after(take, random)),
        }
        if len(take.strokes) > 1:
            start = take.part(0, int(random.integers(1, len(take.strokes))))
            pairs["a false start, then a whole take"] = start, following
        if len(following.strokes) > 1:
            start = following.part(0, int(random.integers(1, len(following.strokes))))
            pairs["a take, then the next one's beginning"] = take, start
        return pairs


def ending_trials(corpus: Corpus, reference_counts: Sequence[int]) -> Iterator[EndingTrial]:
    """Every take, against a run of the writer's other genuine ones. The counts take turns."""
    random = np.random.default_rng(0)
    writers = [writer for writer in corpus.values() if len(writer.genuine) > 1]
    for writer, other in zip(writers, writers[1:] + writers[:1], strict=True):
        genuine = list(map(CachedSignature.of, writer.genuine))
        for imitating, takes in ((False, writer.genuine), (True, writer.forgeries)):
            for index, take in enumerate(takes):
                pool = genuine if imitating else genuine[:index] + genuine[index + 1 :]
                count = reference_counts[index % len(reference_counts)]
                first = random.integers(max(1, len(pool) - count + 1))
                unrelated = other.genuine[index % len(other.genuine)]
                size = take.radius / (unrelated.radius or 1.0)
                if references := choose_references(pool[first : first + count]):
                    yield EndingTrial(
                        Writing.of(take),
                        imitating,
                        references,
                        Writing.of(takes[index - 1]),
                        Writing.of(unrelated).scaled(size, size),
                    )
