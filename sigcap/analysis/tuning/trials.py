"""Good and bad takes made from a corpus, on which the quality checks are set and measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np

from sigcap.corpus import Writer
from sigcap.engine.checks.identity import REFERENCES
from sigcap.engine.degenerate import flaws
from sigcap.signature import RATE_HZ, Signature

_STRANGERS = 10
_PAUSE_S = 0.5


class Case(StrEnum):
    SAME_SITTING = "same sitting"
    OTHER_SITTING = "other sitting"
    STRANGER = "other people"
    CUT = "cut at 60 %"
    DOUBLED = "doubled"


@dataclass(frozen=True)
class Trial:
    """Five consecutive takes of one sitting, and what is checked against them."""

    writer: str
    references: list[Signature]
    probes: dict[Case, list[Signature]]


def trials(writers: Sequence[Writer]) -> Iterator[Trial]:
    """A trial for each end of each sitting that has over five sound takes."""
    random = np.random.default_rng(0)
    for writer in writers:
        others = [other.genuine for other in writers if other is not writer and other.genuine]
        sittings: dict[int, list[Signature]] = {}
        for take, flaw in zip(writer.genuine_takes, flaws(writer.genuine), strict=True):
            if not flaw:
                sittings.setdefault(take.session, []).append(take.signature)
        for session, sitting in sittings.items():
            if len(sitting) <= REFERENCES:
                continue
            elsewhere = [each for key in sittings if key != session for each in sittings[key]]
            for ordered in (sitting, sitting[::-1]):
                rest = ordered[REFERENCES:]
                strangers = [others[i] for i in random.permutation(len(others))[:_STRANGERS]]
                probes = {
                    Case.SAME_SITTING: rest,
                    Case.OTHER_SITTING: elsewhere,
                    Case.STRANGER: [theirs[random.integers(len(theirs))] for theirs in strangers],
                    Case.CUT: [cut(each, 0.6) for each in rest],
                    Case.DOUBLED: [joined(*pair) for pair in pairwise([*rest, rest[0]])],
                }
                yield Trial(writer.id, ordered[:REFERENCES], probes)


def cut(signature: Signature, share: float) -> Signature:
    """The take of a signer who stopped after that share of the time."""
    stop = np.flatnonzero(signature.contact[: round(share * len(signature))])[-1] + 1
    return Signature(
        signature.x[:stop],
        signature.y[:stop],
        signature.contact[:stop],
        signature.bridged[:stop],
        None if signature.pressure is None else signature.pressure[:stop],
        in_mm=signature.in_mm,
    )


def joined(first: Signature, second: Signature) -> Signature:
    """The take of a signer who signed twice without waiting."""
    pause = round(_PAUSE_S * RATE_HZ)
    pressure = None
    if first.pressure is not None and second.pressure is not None:
        pressure = np.r_[first.pressure, np.zeros(pause), second.pressure]
    return Signature(
        np.r_[first.x, np.linspace(first.x[-1], second.x[0], pause), second.x],
        np.r_[first.y, np.linspace(first.y[-1], second.y[0], pause), second.y],
        np.r_[first.contact, np.zeros(pause, bool), second.contact],
        np.r_[first.bridged, np.ones(pause, bool), second.bridged],
        pressure,
        in_mm=first.in_mm,
    )
