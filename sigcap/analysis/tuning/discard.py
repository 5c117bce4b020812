"""Error versus discard: does a measure of five signatures predict later takes' rejection?

Setting aside the writers whom a good measure ranks worst lowers the false rejection rate (FRR)
of the rest. Setting writers aside at random leaves it as it was.
"""

from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np

from sigcap.analysis.error_rates import equal_error
from sigcap.analysis.tuning.verdicts import VerdictRates, enrolments, verdict_rates
from sigcap.arrays import Floats
from sigcap.corpus import ENROLMENT_K, Corpus, Writer
from sigcap.engine.enrolment import FLAG_PERCENTILE
from sigcap.engine.profile import profile_writer
from sigcap.engine.strength import shipped_scale
from sigcap.engine.verifiers import enroll
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.errors import SigcapError
from sigcap.parallel import Progress, unreported

MEASURES = ("personal_entropy", "instability", "variability")
VERIFIERS = ("local", "tuned")
DISCARDED_SHARES = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
_SPLITS = 500
_MIN_WRITERS = 10


@dataclass(frozen=True)
class HeldOutFrr:
    """The FRR, by verifier, of accepted and of flagged writers. The limit is set on others."""

    accepted: dict[str, float]
    flagged: dict[str, float]


@dataclass(frozen=True)
class DiscardResult:
    """The error-versus-discard curves of a corpus, and which measure predicts best."""

    writers: int
    curves: dict[str, dict[str, list[float]]]  # By verifier and measure: FRR at each share.
    held_out: dict[str, HeldOutFrr]  # By measure.
    winner: str  # The measure whose accepted writers are rejected least.
    verdicts: VerdictRates  # Of the shipped verdict, on every writer's first five.

    def as_svg(self) -> bytes:
        from matplotlib.axes import Axes

        from sigcap.analysis.report.plotting import BLUE, GREEN, RED, chart, label_panel

        def draw(verifier: str, axes: Axes) -> None:
            for measure, style in zip(MEASURES, (GREEN, RED, BLUE), strict=True):
                points = 100 * np.array((DISCARDED_SHARES, self.curves[verifier][measure]))
                name = measure.replace("_", " ")
                axes.plot(*points, style.marker + style.dash, color=style.color, label=name)
            axes.set_ylim(bottom=0)
            label_panel(
                axes, f"The {verifier} verifier", "Writers set aside, %", "Later takes refused, %"
            )

        return chart([[partial(draw, verifier) for verifier in VERIFIERS]], key=True)


@dataclass(frozen=True)
class _EnrolledWriter:
    measures: list[float]
    scores: dict[str, tuple[Floats, Floats]]  # By verifier: the later takes' and the forgeries'.


def error_versus_discard(corpus: Corpus, progress: Progress = unreported) -> DiscardResult:
    """Enrol each writer's first five usable takes, and relate each measure to the rest's FRR."""
    enrolled = [writer for writer in corpus.map(_enrol, progress, threads=True) if writer]
    if len(enrolled) < _MIN_WRITERS:
        raise SigcapError(
            f"The discard curve needs {_MIN_WRITERS} writers with forgeries and over"
            f" {ENROLMENT_K} signatures; {corpus.name} has {len(enrolled)}."
        )
    measures = dict(
        zip(MEASURES, np.array([writer.measures for writer in enrolled]).T, strict=True)
    )
    frr = {verifier: _frr_by_writer(enrolled, verifier) for verifier in VERIFIERS}
    curves = {
        verifier: {name: discard_curve(values, rates) for name, values in measures.items()}
        for verifier, rates in frr.items()
    }
    held_out = {name: _held_out_frr(values, frr) for name, values in measures.items()}

    def relative_frr(name: str) -> float:
        accepted = held_out[name].accepted
        return fmean(accepted[key] / (rates.mean() or 1) for key, rates in frr.items())

    first = [each[0] for each in corpus.map(enrolments, progress, threads=True) if each]
    winner, verdicts = min(MEASURES, key=relative_frr), verdict_rates(first, shipped_scale())
    return DiscardResult(len(enrolled), curves, held_out, winner, verdicts)


def discard_curve(measure: Floats, frr: Floats) -> list[float]:
    """The mean FRR of the writers left, as those with the highest `measure` are discarded."""
    ranked = frr[np.argsort(measure)]
    return [float(ranked[: round(len(ranked) * (1 - share))].mean()) for share in DISCARDED_SHARES]


def _enrol(writer: Writer) -> _EnrolledWriter | None:
    usable = list(UsableSignatures.of_usable(writer.genuine))
    first, later = usable[:ENROLMENT_K], usable[ENROLMENT_K:]
    if not later or not writer.forged_takes:
        return None
    profile, scores = profile_writer(first), {}
    for verifier in VERIFIERS:
        template = enroll(first, verifier)
        # Local scores are lengths: unscaled, one threshold would reject large signatures.
        size = fmean(take.radius for take in first) if verifier == "local" else 1
        scores[verifier] = template.scores(later) / size, template.scores(writer.forgeries) / size
    return _EnrolledWriter([getattr(profile, measure) for measure in MEASURES], scores)


def _frr_by_writer(enrolled: list[_EnrolledWriter], verifier: str) -> Floats:
    """The share of each writer's later signatures that is refused at the equal-error threshold."""
    later, forged = zip(*(writer.scores[verifier] for writer in enrolled), strict=True)
    _, threshold = equal_error(np.concatenate(later), np.concatenate(forged))
    return np.array([np.mean(scores > threshold) for scores in later])


def _held_out_frr(measure: Floats, frr: dict[str, Floats]) -> HeldOutFrr:
    """Set the limit on a random half of the writers and apply it to the other, many times."""
    orders = np.random.default_rng(0).permuted(np.tile(range(len(measure)), (_SPLITS, 1)), axis=1)
    training, testing = np.array_split(orders, 2, axis=1)
    limits = np.percentile(measure[training], FLAG_PERCENTILE, axis=1, keepdims=True)
    flagged = measure[testing] > limits
    return HeldOutFrr(
        {key: float(rates[testing[~flagged]].mean()) for key, rates in frr.items()},
        {key: float(rates[testing[flagged]].mean()) for key, rates in frr.items()},
    )
