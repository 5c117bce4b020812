"""The signatures that a trainee may practise on, from the easiest to the hardest."""

import math
from bisect import bisect
from dataclasses import dataclass, field

from sigcap.engine.coach import FEWEST_REFERENCES
from sigcap.engine.profile import Profile
from sigcap.engine.reference import FULL_K
from sigcap.engine.subject import Selection
from sigcap.errors import SigcapError
from sigcap.flows.profiles import stored_profiles
from sigcap.signature import Signature
from sigcap.study.records import TakeRecord
from sigcap.study.store import new_id
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner

# Stored attempts name a synthetic target by its seed, so a letter must keep its seed.
_SYNTHETIC_SEEDS = dict(zip("ABCDEFGHIJ", (26, 28, 4, 18, 34, 2, 14, 32, 17, 24), strict=True))
_LEVELS, _LEVEL_EDGES = ("Easy", "Medium", "Hard"), (1.8, 3.2)


@dataclass(frozen=True, slots=True)
class Target:
    """A signer of the study, named by their code, or the synthetic signer with `seed`."""

    name: str
    duration: float
    difficulty: float
    seed: int | None = None

    @property
    def level(self) -> str:
        return _LEVELS[bisect(_LEVEL_EDGES, self.difficulty)]

    @property
    def stored_as(self) -> tuple[str | None, str | None]:
        """The `target` and the `synthetic_target` of an attempt at it."""
        return (self.name, None) if self.seed is None else (None, str(self.seed))


@dataclass(frozen=True, slots=True)
class Lesson:
    """A target's signatures. Only copies of one lesson are equal, so a worker can cache by it."""

    shown: Signature = field(compare=False)
    references: list[Signature] = field(compare=False)
    id: str = field(default_factory=new_id)


def target_of(attempt: TakeRecord) -> tuple[str | None, str | None]:
    """As `Target.stored_as`."""
    return attempt.target, attempt.circumstances.synthetic_target


def training_targets(study: Study) -> list[Target]:
    """The signers whose consent covers training, and the synthetic ones."""
    profiles = stored_profiles(study)
    targets = [
        Target(code, duration, duration * _resistance(profiles.get(code)))
        for code, duration in study.overview.training_targets().items()
    ]
    for letter, seed in _SYNTHETIC_SEEDS.items():
        duration = SyntheticSigner(seed).gesture(0).duration
        targets.append(Target(f"Synthetic {letter}", duration, duration, seed))
    return sorted(targets, key=lambda target: target.difficulty)


def lesson_on(target: Target, study: Study) -> Lesson:
    if target.seed is not None:
        takes = SyntheticSigner(target.seed).sign(FULL_K)
        return Lesson(takes[0], takes)
    consent = study.signers.get(target.name).consent
    if not (consent and consent.training):
        raise SigcapError(f"{target.name} has not consented to being a training target.")
    usable = Selection.of_usable(study.corpus()[target.name].genuine)
    if usable.k is None:
        raise SigcapError(
            f"A training target needs {FEWEST_REFERENCES} usable signatures, "
            f"and {target.name} has {len(usable)}."
        )
    return Lesson(study.takes.signature(study.takes.typical(target.name)), usable.chosen(usable.k))


def _resistance(profile: Profile | None) -> float:
    """RE as a multiple of a middling writer's; 1 until the signer has been forged."""
    if profile is None or profile.relative_entropy is None or profile.unearned:
        return 1.0
    middling = math.sqrt(profile.re_boundaries.low * profile.re_boundaries.high)
    return profile.relative_entropy / middling
