"""The animals of the biometric menagerie, and how they follow from the categories of PE and RE."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import geometric_mean

from sigcap.phrases import phrase


class Animal(StrEnum):
    """A label of the menagerie (Houmani and Garcia-Salicetti, 2016). Only forgers are Wolves."""

    GOAT = "goat"
    SHEEP = "sheep"
    LAMB = "lamb"
    WORM = "worm"
    CHAMELEON = "chameleon"
    PHANTOM = "phantom"
    DOVE = "dove"
    WOLF = "wolf"

    @property
    def caption(self) -> str:
        """Its name on a screen, such as "Lamb"."""
        return _CAPTIONS[self]

    @property
    def meaning(self) -> str:
        """The label in plain words, such as "easy to forge"."""
        return _MEANINGS[self]


WRITER_ANIMALS = tuple(animal for animal in Animal if animal is not Animal.WOLF)  # Not a forger's.

_CAPTIONS = {
    Animal.GOAT: phrase("Goat"),
    Animal.SHEEP: phrase("Sheep"),
    Animal.LAMB: phrase("Lamb"),
    Animal.WORM: phrase("Worm"),
    Animal.CHAMELEON: phrase("Chameleon"),
    Animal.PHANTOM: phrase("Phantom"),
    Animal.DOVE: phrase("Dove"),
    Animal.WOLF: phrase("Wolf"),
}
_MEANINGS = {
    Animal.GOAT: phrase("hard to recognise"),
    Animal.SHEEP: phrase("easy to recognise"),
    Animal.LAMB: phrase("easy to forge"),
    Animal.WORM: phrase("hard to recognise and easy to forge"),
    Animal.CHAMELEON: phrase("easy to recognise but easy to forge"),
    Animal.PHANTOM: phrase("hard to recognise but hard to forge"),
    Animal.DOVE: phrase("easy to recognise and hard to forge"),
    Animal.WOLF: phrase("good at forging others"),
}


class Level(StrEnum):
    """A category of PE or RE."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


@dataclass(frozen=True, slots=True)
class Boundaries:
    """The two values that cut a measure into low, medium and high."""

    low: float
    high: float

    @classmethod
    def between(cls, several: Sequence["Boundaries"]) -> "Boundaries":
        """Their geometric mean."""
        lows, highs = zip(*((each.low, each.high) for each in several), strict=True)
        return cls(geometric_mean(lows), geometric_mean(highs))

    @property
    def centre(self) -> float:
        """The middle of the medium category, on a logarithmic scale."""
        return math.sqrt(self.low * self.high)

    def times(self, factor: float) -> "Boundaries":
        return Boundaries(float(self.low * factor), float(self.high * factor))

    def level(self, value: float) -> Level:
        """The category of `value`. A value on a boundary belongs to the higher one."""
        if value < self.low:
            return Level.LOW
        return Level.MEDIUM if value < self.high else Level.HIGH


_ANIMAL_BY_PE_AND_RE: dict[tuple[Level, Level | None], Animal] = {
    (Level.HIGH, Level.LOW): Animal.WORM,
    (Level.HIGH, Level.HIGH): Animal.PHANTOM,
    (Level.LOW, Level.LOW): Animal.CHAMELEON,
    (Level.LOW, Level.HIGH): Animal.DOVE,
}


def animals_of(pe: Level, re: Level | None) -> tuple[Animal, ...]:
    """The animals for these categories, the most general first. `re` is None if it is unknown.

    Labels add up: a Worm is also a Goat and a Lamb.
    """
    animals = [Animal.GOAT if pe is Level.HIGH else Animal.SHEEP]
    if re is Level.LOW:
        animals.append(Animal.LAMB)
    if (pe, re) in _ANIMAL_BY_PE_AND_RE:
        animals.append(_ANIMAL_BY_PE_AND_RE[pe, re])
    return tuple(animals)
