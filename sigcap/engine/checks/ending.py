"""Whether a take is over: how long to wait for more ink, and whether two pieces are one take."""

from collections.abc import Iterable, Sequence

from sigcap.engine.checks.identity import choose_references
from sigcap.engine.checks.outline import MUCH_CLOSER_RATIO, least_distance, outline
from sigcap.signature import Signature


def pause_limit(
    so_far: Signature,
    references: Iterable[Signature] = (),
    imitating: bool = False,
    *,
    default: float = 2.0,
) -> float:
    """The seconds that the pen may now stay up before the take ends.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> sigcap.pause_limit(SyntheticSigner(14).sign(1)[0])
    2.0
    """
    if not (chosen := choose_references(list(references))):
        return default
    is_whole = least_distance(outline(so_far), map(outline, chosen)) < 0.25
    return (2.0 if is_whole else 8.0) if imitating else (0.7 if is_whole else 3.0)


def is_one_take(
    first: Signature, second: Signature, whole: Signature, references: Sequence[Signature]
) -> bool:
    """Whether two pieces fit the references better together, as `whole`, than apart."""
    outlines = [outline(reference) for reference in choose_references(references)]
    apart = min(least_distance(outline(piece), outlines) for piece in (first, second))
    return least_distance(outline(whole), outlines) < MUCH_CLOSER_RATIO * apart
