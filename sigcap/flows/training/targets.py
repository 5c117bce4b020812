"""What a trainee can imitate, and the signatures that each lesson is made of."""

from bisect import bisect
from dataclasses import dataclass, field

from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.profile import Profile
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.errors import SigcapError
from sigcap.flows.profiles import stored_profiles
from sigcap.phrases import phrase
from sigcap.signature import Signature
from sigcap.study.records import TakeRecord, new_id
from sigcap.study.study import Study
from sigcap.synthetic import SyntheticSigner

_LEVELS = phrase("Easy"), phrase("Medium"), phrase("Hard")
_LEVEL_BOUNDARIES = 1.8, 3.2  # Of `TrainingTarget.difficulty`.
# Stored attempts name a synthetic target by its seed, so a letter must keep its seed.
_SYNTHETIC_SEEDS = dict(zip("ABCDEFGHIJ", (26, 28, 4, 18, 34, 2, 14, 32, 17, 24), strict=True))


@dataclass(frozen=True, slots=True)
class TrainingTarget:
    """The study's signer with `code`, or the synthetic signer with `seed`."""

    name: str  # What the trainee sees. It says nothing of who the signer is.
    duration: float  # The mean, in seconds.
    difficulty: float  # The duration, scaled up for a high RE and down for a low one.
    seed: int | None = None
    code: str | None = None

    @property
    def level(self) -> str:
        return _LEVELS[bisect(_LEVEL_BOUNDARIES, self.difficulty)]

    @property
    def stored_as(self) -> tuple[str | None, str | None]:
        """The `target` and the `synthetic_target` of an attempt at it."""
        return (self.code, None) if self.seed is None else (None, str(self.seed))


@dataclass(frozen=True, slots=True)
class Lesson:
    """A target's signatures. It is compared by `id` alone, so that jobs can cache by it."""

    shown: Signature = field(compare=False)
    references: list[Signature] = field(compare=False)
    id: str = field(default_factory=new_id)


def training_targets(study: Study, but: str | None = None) -> list[TrainingTarget]:
    """The signers whose consent covers training, and the synthetic ones, easiest first.

    `but` is the trainee's own code. Real signers are numbered by difficulty, since the order in
    which they enrolled would give their codes away.
    """
    profiles = stored_profiles(study)
    ranked = sorted(
        (duration * _re_ratio(profiles.get(code)), duration, code)
        for code, duration in study.overview.training_targets().items()
        if code != but
    )
    real = [
        TrainingTarget(phrase("Signature {number}", number=number), duration, difficulty, code=code)
        for number, (difficulty, duration, code) in enumerate(ranked, 1)
    ]
    return sorted([*real, *synthetic_targets()], key=lambda target: target.difficulty)


def synthetic_targets() -> list[TrainingTarget]:
    targets = []
    for letter, seed in _SYNTHETIC_SEEDS.items():
        duration = SyntheticSigner(seed).gesture(0).duration
        targets.append(
            TrainingTarget(phrase("Synthetic {letter}", letter=letter), duration, duration, seed)
        )
    return sorted(targets, key=lambda target: target.difficulty)


def lesson_on(target: TrainingTarget, study: Study) -> Lesson:
    """The signature to show a trainee, and the references to score them against."""
    if target.seed is not None:
        takes = SyntheticSigner(target.seed).sign(FULL_K)
        return Lesson(takes[0], takes)
    assert target.code is not None
    consent = study.signers.get(target.code).consent
    if not (consent and consent.training):
        raise SigcapError(
            f"The signer of {target.name} has not consented to being a training target."
        )
    references = map(study.takes.signature, study.takes.references(target.code))
    usable = UsableSignatures.of_usable(list(references))
    if usable.k is None:
        raise SigcapError(
            f"A training target needs {ENROLMENT_K} usable signatures, "
            f"and {target.name} has {len(usable)}."
        )
    return Lesson(study.takes.signature(study.takes.typical(target.code)), usable.chosen(usable.k))


def stored_target(attempt: TakeRecord) -> tuple[str | None, str | None]:
    """Equal to the `stored_as` of the attempt's target."""
    return attempt.target, attempt.circumstances.synthetic_target


def _re_ratio(profile: Profile | None) -> float:
    """RE over the middle of the norms' medium category; 1 until the signer has been forged."""
    if profile is None or profile.relative_entropy is None or profile.unearned:
        return 1.0
    return profile.relative_entropy / profile.re_boundaries.centre
