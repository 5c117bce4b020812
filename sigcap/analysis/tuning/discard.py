"""Error versus discard: does a measure of five signatures foretell the later ones' rejection?

Setting aside the writers whom a good measure ranks worst lowers the false rejection rate (FRR)
of the rest. Setting writers aside at random leaves it as it was.
"""

from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from sigcap.analysis.error_rates import equal_error
from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.enrolment import FLAG_PERCENTILE
from sigcap.engine.measures import UsableSignatures
from sigcap.engine.profile import profile_writer
from sigcap.engine.verifiers import enroll
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, map_writers, unreported

MEASURES = ("personal_entropy", "instability", "variability")
VERIFIERS = ("local", "tuned")
DISCARDED = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
_SPLITS = 500
_FEWEST_WRITERS = 10


@dataclass(frozen=True)
class HeldOut:
    """FRR by verifier among the writers whom a limit chosen on others accepts, and flags."""

    accepted: dict[str, float]
    flagged: dict[str, float]


@dataclass(frozen=True)
class DiscardStudy:
    writers: int
    curves: dict[str, dict[str, list[float]]]  # By verifier and measure: FRR at each DISCARDED.
    held_out: dict[str, HeldOut]  # By measure.
    winner: str  # The measure whose accepted writers are rejected least.

    def as_svg(self) -> bytes:
        from matplotlib.axes import Axes

        from sigcap.analysis.report.plotting import BLUE, GREEN, RED, chart, finish

        def draw(verifier: str, axes: Axes) -> None:
            for measure, look in zip(MEASURES, (GREEN, RED, BLUE), strict=True):
                points = 100 * np.array((DISCARDED, self.curves[verifier][measure]))
                name = measure.replace("_", " ")
                axes.plot(*points, look.marker + look.dash, color=look.color, label=name)
            axes.set_ylim(bottom=0)
            finish(
                axes, f"The {verifier} verifier", "Writers set aside, %", "Later takes refused, %"
            )

        return chart([[partial(draw, verifier) for verifier in VERIFIERS]], key=True)


@dataclass(frozen=True)
class _Enrolled:
    measures: list[float]
    scores: dict[str, tuple[Floats, Floats]]  # By verifier: the later takes' and the forgeries'.


def study_discard(corpus: Corpus, progress: Progress = unreported) -> DiscardStudy:
    enrolled = [each for each in map_writers(_enrol, corpus, progress) if each]
    if len(enrolled) < _FEWEST_WRITERS:
        raise SigcapError(
            f"The discard curve needs {_FEWEST_WRITERS} writers with forgeries and over"
            f" {ENROLMENT_K} signatures; {corpus.name} has {len(enrolled)}."
        )
    measures = dict(zip(MEASURES, np.array([each.measures for each in enrolled]).T, strict=True))
    rejected = {verifier: _rejected(enrolled, verifier) for verifier in VERIFIERS}
    curves = {
        verifier: {name: discard_curve(values, rates) for name, values in measures.items()}
        for verifier, rates in rejected.items()
    }
    held_out = {name: _held_out(values, rejected) for name, values in measures.items()}

    def remaining(name: str) -> float:
        accepted = held_out[name].accepted
        return fmean(accepted[key] / (rates.mean() or 1) for key, rates in rejected.items())

    return DiscardStudy(len(enrolled), curves, held_out, min(MEASURES, key=remaining))


def discard_curve(measure: Floats, rejected: Floats) -> list[float]:
    """The mean of `rejected` once each share in DISCARDED of the highest `measure` is gone."""
    ranked = rejected[np.argsort(measure)]
    return [float(ranked[: round(len(ranked) * (1 - share))].mean()) for share in DISCARDED]


def _enrol(writer: Writer) -> _Enrolled | None:
    sound = UsableSignatures.of_usable(writer.genuine).chosen(len(writer.genuine))
    first, later = sound[:ENROLMENT_K], sound[ENROLMENT_K:]
    if not later or not writer.forged_takes:
        return None
    profile, scores = profile_writer(first), {}
    for verifier in VERIFIERS:
        template = enroll(first, verifier)
        # Local scores are lengths, so that one threshold would simply refuse large signatures.
        size = fmean(each.radius for each in first) if verifier == "local" else 1
        scores[verifier] = template.scores(later) / size, template.scores(writer.forgeries) / size
    return _Enrolled([getattr(profile, measure) for measure in MEASURES], scores)


def _rejected(enrolled: list[_Enrolled], verifier: str) -> Floats:
    """The share of each writer's later signatures that is refused at the equal-error threshold."""
    later, forged = zip(*(each.scores[verifier] for each in enrolled), strict=True)
    _, threshold = equal_error(np.concatenate(later), np.concatenate(forged))
    return np.array([np.mean(scores > threshold) for scores in later])


def _held_out(measure: Floats, rejected: dict[str, Floats]) -> HeldOut:
    """Set the limit on a random half of the writers and apply it to the other, many times."""
    orders = np.random.default_rng(0).permuted(np.tile(range(len(measure)), (_SPLITS, 1)), axis=1)
    chosen_on, tried_on = np.array_split(orders, 2, axis=1)
    limits = np.percentile(measure[chosen_on], FLAG_PERCENTILE, axis=1, keepdims=True)
    flagged = measure[tried_on] > limits
    return HeldOut(
        {key: float(rates[tried_on[~flagged]].mean()) for key, rates in rejected.items()},
        {key: float(rates[tried_on[flagged]].mean()) for key, rates in rejected.items()},
    )
