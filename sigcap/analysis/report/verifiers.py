"""The report's sections on the verifiers: error rates by group, and the score-based menageries."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from sigcap.analysis import result_tables
from sigcap.analysis.error_rates import Performance
from sigcap.analysis.evaluation import Evaluation, VerifierResult
from sigcap.analysis.report.document import Block, Figure, Section
from sigcap.analysis.report.plotting import ANIMALS, LEVELS, Look, chart, finish, scatter
from sigcap.analysis.tables import percent
from sigcap.engine.menagerie import Animal

ChartGroups = Mapping[str, tuple[Performance, Look]]
Draw = Callable[[str, VerifierResult, Axes], None]

_DODDINGTON = Animal.GOAT, Animal.SHEEP, Animal.LAMB


def sections(evaluation: Evaluation) -> list[Section]:
    return [_error_rates(evaluation), _score_menageries(evaluation)]


def _by_pe(each: VerifierResult) -> ChartGroups:
    return {f"{level} PE": (each.by_pe[level], look) for level, look in LEVELS.items()}


def _by_re(each: VerifierResult) -> ChartGroups:
    return {f"{level} RE": (each.by_re[level], look) for level, look in LEVELS.items()}


def _by_animal(each: VerifierResult, doddington: bool) -> ChartGroups:
    chosen = (animal for animal in ANIMALS if (animal in _DODDINGTON) is doddington)
    return {animal.title(): (each.by_animal[animal], ANIMALS[animal]) for animal in chosen}


_GROUPINGS: dict[str, tuple[Callable[[VerifierResult], ChartGroups], str]] = {
    "PE category": (_by_pe, "Figs 5 and 7"),
    "RE category": (_by_re, "Figs 6 and 8"),
    "animal: Goats, Sheep and Lambs": (partial(_by_animal, doddington=True), "Figs 16 and 17"),
    "animal: Worms, Chameleons, Phantoms and Doves": (
        partial(_by_animal, doddington=False),
        "Figs 18 and 19",
    ),
}


def _error_rates(evaluation: Evaluation) -> Section:
    verifiers = evaluation.verifiers
    overall = result_tables.error_rates(evaluation)
    blocks: list[Block] = [
        "Three verifiers are tested on skilled forgeries under the 2016 paper's protocol, and "
        "compared by their equal error rate (EER). Intervals come from resampling the writers.",
        overall if evaluation.has_error_rates else replace(overall, rows=[]),
    ]
    blocks += [
        _figure(
            evaluation,
            f"DET curves by {by}",
            f"The keys give writers and EER. An empty group has no curve, nor has one without "
            f"errors (2016, {figures}).",
            partial(det, grouping),
            evaluation.has_error_rates,
            result_tables.NO_EER,
        )
        for by, (grouping, figures) in _GROUPINGS.items()
    ]
    blocks += [
        _figure(
            evaluation,
            "False rejections against the threshold, by PE category",
            "The 2016 paper found most for high PE (Figs 9 and 10).",
            partial(against_threshold, "PE"),
            any(each.frr_by_pe for each in verifiers.values()),
            "No writer has the six genuine signatures that a rejection rate needs.",
        ),
        _figure(
            evaluation,
            "False acceptances against the threshold, by RE category",
            "The 2016 paper found most for low RE (Figs 11 and 12).",
            partial(against_threshold, "RE"),
            any(each.far_by_re for each in verifiers.values()),
            "No writer has both an RE category and forgery scores.",
        ),
        result_tables.error_rates_by_group(evaluation),
    ]
    return Section("Verification", blocks)


def _score_menageries(evaluation: Evaluation) -> Section:
    menageries = [result.menagerie for result in evaluation.verifiers.values()]
    return Section(
        "Menageries by score",
        [
            "Animals can also be found by clustering each writer's mean genuine score and mean "
            "forgery score. The 2016 paper's case for entropy is that those animals change with "
            "the verifier.",
            _figure(
                evaluation,
                "The menagerie of each verifier",
                "Scores are distances: lower is closer (2016, Figs 3 and 4).",
                score_zoo,
                any(label.forged for menagerie in menageries for label in menagerie.values()),
                result_tables.NO_SCORE_MENAGERIE,
            ),
            result_tables.animals_by_score(evaluation),
            result_tables.agreements(evaluation),
        ],
    )


def _figure(
    evaluation: Evaluation, title: str, note: str, draw: Draw, possible: bool, if_empty: str
) -> Figure:
    """A panel for each verifier."""
    panels = [partial(draw, name, each) for name, each in evaluation.verifiers.items()]
    svg = chart([panels], 3.1, key=draw is score_zoo) if possible else None
    return Figure(title, note, svg, if_empty)


_DET_TICKS = np.array([0.2, 1, 5, 20, 50, 80])


def det(
    grouping: Callable[[VerifierResult], ChartGroups], name: str, each: VerifierResult, axes: Axes
) -> None:
    from scipy.special import ndtri

    for group, (result, look) in grouping(each).items():
        if result.curve and result.eer is not None:
            far, frr = ndtri(np.clip([result.curve.far, result.curve.frr], 1e-6, 1 - 1e-6))
            label = f"{group} ({result.writers:,}): {percent(result.eer)}"
            axes.plot(far, frr, look.dash, color=look.color, label=label)
    ticks, labels = ndtri(_DET_TICKS / 100), [f"{tick:g}" for tick in _DET_TICKS]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    limits = ndtri([0.001, 0.95])
    axes.set(xlim=limits, ylim=limits)
    axes.grid()
    finish(axes, name, "False acceptances (%)", "False rejections (%)", "upper right")


def against_threshold(entropy: str, name: str, each: VerifierResult, axes: Axes) -> None:
    rates = each.frr_by_pe if entropy == "PE" else each.far_by_re
    for level, look in LEVELS.items():
        if level in rates:
            label = f"{level} {entropy}"
            axes.plot(each.thresholds, 100 * rates[level], look.dash, color=look.color, label=label)
    if rates:
        # A few wild forgeries would squeeze everything else into a corner.
        settled = np.array(
            [rate < 0.01 if entropy == "PE" else rate > 0.95 for rate in rates.values()]
        )
        end = each.thresholds[settled.all(axis=0).argmax()]
        if end > each.thresholds[0]:
            axes.set_xlim(each.thresholds[0], end)
    axes.locator_params(axis="x", nbins=4)
    axes.grid()
    if entropy == "PE":
        finish(axes, name, "Threshold", "False rejections (%)", "upper right")
    else:
        finish(axes, name, "Threshold", "False acceptances (%)", "lower right")


def score_zoo(name: str, each: VerifierResult, axes: Axes) -> None:
    groups = {}
    for animal, look in ANIMALS.items():
        scores = (each.scores[w] for w, p in each.menagerie.items() if p.animals[-1] is animal)
        points = [(s.genuine.mean(), s.forged.mean()) for s in scores if s.complete]
        groups[animal.title()] = look, points
    scatter(axes, groups)
    axes.locator_params(nbins=4)
    finish(axes, name, "Mean genuine score", "Mean forgery score")
