"""How close any set of signatures, such as a generator's output, comes to a writer's own."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean, median, mode

from sigcap.arguments import checks_arguments
from sigcap.corpus import ENROLMENT_K, FULL_K
from sigcap.engine.verifiers import enroll
from sigcap.engine.writer_sets import WriterSets
from sigcap.errors import SigcapError
from sigcap.signature import Signature

# Sets in device units that differ in size by more than this are not from the same device.
_MAX_SIZE_RATIO = 3


@checks_arguments
def likeness(genuine: Iterable[Signature], candidates: Iterable[Signature]) -> "Likeness":
    """Score a set of signatures against a writer's own, by Relative Entropy and a verifier.

    Parameters
    ----------
    genuine : iterable of Signature
        The writer's signatures. Up to five, spread evenly, are the verifier's references.
    candidates : iterable of Signature
        Forgeries or a generator's output. Every usable one is scored. If they are in other units,
        they are first scaled together to the median size of the genuine signatures.

    Returns
    -------
    Likeness

    Raises
    ------
    SigcapError
        If either side has no usable signature.

    Examples
    --------
    >>> from sigcap.engine.likeness import likeness
    >>> from sigcap.synthetic import SyntheticSigner
    >>> writer = SyntheticSigner(2, duration=3)
    >>> result = likeness(writer.sign(10), SyntheticSigner(3).forge(writer, skill=0.7, count=5))
    >>> result.k, round(result.relative_entropy, 1), round(result.own_relative_entropy, 1)
    (5, 1.7, 0.5)
    """
    genuine, given = list(genuine), list(candidates)
    candidates = _in_units_of(genuine, given)
    sets = WriterSets(_in_units_of(genuine, genuine), candidates)
    own, usable = sets.genuine, sets.forgeries
    k = min(FULL_K, len(own), len(usable))
    if not k:
        raise SigcapError(
            f"Scoring needs usable signatures on both sides, and has {len(own)} genuine "
            f"and {len(usable)} to score."
        )
    own_relative_entropy = None
    if len(own) >= 2 * k:
        both = own.chosen(2 * k)
        even, odd = own.among(both[::2]), own.among(both[1::2])
        own_relative_entropy = even.fitted(k).relative_entropy(odd.fitted(k))
    template = enroll(own.chosen(ENROLMENT_K))
    scores = template.scores(list(usable)).tolist()
    return Likeness(
        k,
        sets.relative_entropy(k),
        own_relative_entropy,
        tuned_score=fmean(scores),
        accepted=fmean(score <= template.threshold for score in scores),
        scored=len(usable),
        left_out=len(candidates) - len(usable),
        rescaled=sum(new is not old for new, old in zip(candidates, given, strict=True)),
    )


def _in_units_of(genuine: list[Signature], signatures: list[Signature]) -> list[Signature]:
    """The signatures, with any that are in other units than most genuine ones brought to size."""
    if not genuine:
        return signatures
    in_mm = mode(each.in_mm for each in genuine)
    size = median(each.radius for each in genuine if each.in_mm == in_mm)
    factors = {}
    for unit in {each.in_mm for each in signatures}:
        own_size = median(each.radius for each in signatures if each.in_mm == unit)
        are_alike = unit or size / _MAX_SIZE_RATIO < own_size < size * _MAX_SIZE_RATIO
        if size and own_size and not (unit == in_mm and are_alike):
            factors[unit] = size / own_size
    return [
        replace(each, x=each.x * factor, y=each.y * factor, in_mm=in_mm)
        if (factor := factors.get(each.in_mm))
        else each
        for each in signatures
    ]


@dataclass(frozen=True, slots=True)
class Likeness:
    """The result of `likeness`. A lower RE or score is closer.

    Attributes
    ----------
    k : int
        How many signatures a side RE was made from: 10, or as many as both sides have.
    relative_entropy : float
        RE between the genuine signatures and the candidates, in bits.
    own_relative_entropy : float or None
        RE between two sets of k genuine signatures: about the best that candidates can reach. None
        with fewer than 2k.
    tuned_score : float
        The candidates' mean score under the tuned verifier.
    accepted : float
        The share of them, 0 to 1, that it takes for genuine.
    scored, left_out : int
        How many candidates were usable, and how many were not.
    rescaled : int
        How many were in other units, so that their size could not count against them.
    """

    k: int
    relative_entropy: float
    own_relative_entropy: float | None
    tuned_score: float
    accepted: float
    scored: int
    left_out: int
    rescaled: int
