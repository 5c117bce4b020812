"""Replaying a corpus's genuine takes as visits, as they are and with mistakes put in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from sigcap.analysis.tuning.trials import cut, ending, joined, split_at_longest_pause
from sigcap.corpus import ENROLMENT_K, Writer
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks.identity import FEWEST_TO_COMPARE, check_in_visit
from sigcap.engine.checks.thresholds import Thresholds
from sigcap.engine.usable import why_unusable
from sigcap.findings import CUT_SHORT, DOUBLED, Finding
from sigcap.parallel import Progress, unreported
from sigcap.signature import Signature

_KEPT_SHARE = 0.6  # Of a take that is cut, or of which only the end is left.


@dataclass(frozen=True)
class MistakeRates:
    """What became of one kind of mistake. The rates are shares."""

    takes: int  # How many wrong takes were tried.
    queried: float
    named: float  # Queried with the code that fits.
    good_queried: float  # Of the good takes in the same visits.


@dataclass(frozen=True)
class VisitRates:
    """What the identity checks say in visits. The rates are shares."""

    takes: int  # How many genuine takes were replayed without mistakes.
    with_finding: float
    queried: float
    mistakes: dict[str, MistakeRates]


@dataclass(frozen=True)
class _MistakenVisit:
    mistake: str
    code: str  # The finding that fits.
    takes: list[Signature]
    wrong: list[Signature]


def replay(takes: Sequence[Signature], thresholds: Thresholds | None = None) -> list[list[Finding]]:
    """Each take's findings after a visit in sets of five, in which no query is answered."""
    found: list[dict[str, Finding]] = [{} for _ in takes]
    for count in range(FEWEST_TO_COMPARE, len(takes) + 1):
        in_doubt = {index for index in range(count) if _is_queried([*found[index].values()])}
        for index, new in enumerate(
            check_in_visit(takes[:count], in_doubt, ENROLMENT_K, thresholds)
        ):
            found[index] |= {finding.code: finding for finding in new}
    return [list(findings.values()) for findings in found]


def visit_rates(
    folds: Sequence[tuple[Thresholds, Sequence[Writer]]], progress: Progress = unreported
) -> VisitRates:
    """Replay each writer, who needs over five takes, under the thresholds given with them."""
    random = Random(0)
    genuine: list[list[Finding]] = []
    wrong: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    good: dict[str, list[bool]] = defaultdict(list)
    work = [(thresholds, writer, writers) for thresholds, writers in folds for writer in writers]
    for number, (thresholds, writer, writers) in enumerate(work):
        progress(number, len(work))
        genuine += replay(writer.genuine, thresholds)
        others = [other.genuine for other in writers if other is not writer]
        for visit in _mistaken_visits(writer.genuine, others, random):
            for take, findings in zip(visit.takes, replay(visit.takes, thresholds), strict=True):
                if take in visit.wrong:
                    named = any(finding.code == visit.code for finding in findings)
                    wrong[visit.mistake].append((_is_queried(findings), named))
                else:
                    good[visit.mistake].append(_is_queried(findings))
    return VisitRates(
        len(genuine),
        float(np.mean([bool(findings) for findings in genuine])),
        float(np.mean([_is_queried(findings) for findings in genuine])),
        {
            mistake: MistakeRates(
                len(outcomes),
                float(np.mean([queried for queried, _ in outcomes])),
                float(np.mean([named for _, named in outcomes])),
                float(np.mean(good[mistake])),
            )
            for mistake, outcomes in wrong.items()
        },
    )


def _mistaken_visits(
    own: Sequence[Signature], others: Sequence[Sequence[Signature]], random: Random
) -> Iterator[_MistakenVisit]:
    """Short visits with wrong takes in them. Those that the technical checks refuse are dropped."""

    def theirs(count: int) -> list[Signature]:
        return random.sample(random.choice(others), count)

    def visit(
        mistake: str, code: str, wrong: Sequence[Signature], places: Sequence[int], length: int
    ) -> Iterator[_MistakenVisit]:
        usable: list[Signature] = [CachedSignature.of(t) for t in wrong if not why_unusable(t)]
        takes = list(own[: length - len(usable)])
        for place, take in zip(places, usable, strict=False):
            takes.insert(place, take)
        if usable:
            yield _MistakenVisit(mistake, code, takes, usable)

    stranger, spare = "not_this_signer", own[ENROLMENT_K]
    for place in range(3):
        yield from visit("stranger among three", stranger, theirs(1), [place], 3)
    yield from visit("stranger as sixth", stranger, theirs(1), [5], 6)
    # A stranger who makes two of the first three takes is the majority until the fifth.
    places = [random.randrange(3), random.randrange(3, 5)]
    yield from visit("one stranger twice among five", stranger, theirs(2), places, 5)
    single = {
        "stranger cut at 60 %": (stranger, cut(theirs(1)[0], _KEPT_SHARE)),
        "cut at 60 %": (CUT_SHORT, cut(spare, _KEPT_SHARE)),
        "last 60 %": (CUT_SHORT, ending(spare, _KEPT_SHARE)),
        "doubled": (DOUBLED, joined(spare, own[-1])),
    }
    for mistake, (code, take) in single.items():
        yield from visit(f"{mistake} among three", code, [take], [random.randrange(3)], 3)
        if code != stranger:
            yield from visit(f"{mistake} as sixth", code, [take], [5], 6)
    pieces, place = split_at_longest_pause(spare), random.randrange(4)
    yield from visit("both pieces among five", CUT_SHORT, pieces, [place, place + 1], 5)
    yield from visit("both pieces after five", CUT_SHORT, pieces, [5, 6], 7)


def _is_queried(findings: Sequence[Finding]) -> bool:
    return any(finding.redo for finding in findings)
