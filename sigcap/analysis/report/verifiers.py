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
from sigcap.analysis.report.plotting import (
    ANIMAL_STYLES,
    LEVEL_STYLES,
    GroupStyle,
    chart,
    label_panel,
    scatter,
)
from sigcap.analysis.tables import percent
from sigcap.engine.menagerie import Animal

ChartGroups = Mapping[str, tuple[Performance, GroupStyle]]
DrawVerifier = Callable[[str, VerifierResult, Axes], None]

_DODDINGTON_ANIMALS = Animal.GOAT, Animal.SHEEP, Animal.LAMB
_DET_TICKS_PERCENT = np.array([0.2, 1, 5, 20, 50, 80])


def sections(evaluation: Evaluation) -> list[Section]:
    return [_error_rates(evaluation), _score_menageries(evaluation)]


def _by_pe(result: VerifierResult) -> ChartGroups:
    return {f"{level} PE": (result.by_pe[level], style) for level, style in LEVEL_STYLES.items()}


def _by_re(result: VerifierResult) -> ChartGroups:
    return {f"{level} RE": (result.by_re[level], style) for level, style in LEVEL_STYLES.items()}


def _by_animal(result: VerifierResult, doddington: bool) -> ChartGroups:
    chosen = (animal for animal in ANIMAL_STYLES if (animal in _DODDINGTON_ANIMALS) is doddington)
    return {animal.title(): (result.by_animal[animal], ANIMAL_STYLES[animal]) for animal in chosen}


# For each DET figure: its groups, and the matching figures of the 2016 paper.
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
        "Three verifiers are tested on skilled and on random forgeries, and compared by their "
        "equal error rate (EER). The figures are of skilled forgeries.",
        overall if evaluation.has_error_rates else replace(overall, rows=[]),
        result_tables.random_error_rates(evaluation),
    ]
    blocks += [
        _figure(
            evaluation,
            f"DET curves by {by}",
            f"The legends give writers and EER. An empty group has no curve, nor has one without "
            f"errors (2016, {figures}).",
            partial(_det_curves, grouping),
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
            partial(_rates_against_threshold, "PE"),
            any(result.frr_by_pe for result in verifiers.values()),
            "No writer has enough genuine signatures for a rejection rate.",
        ),
        _figure(
            evaluation,
            "False acceptances against the threshold, by RE category",
            "The 2016 paper found most for low RE (Figs 11 and 12).",
            partial(_rates_against_threshold, "RE"),
            any(result.far_by_re for result in verifiers.values()),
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
                _score_zoo,
                any(label.forged for menagerie in menageries for label in menagerie.values()),
                result_tables.NO_SCORE_MENAGERIE,
            ),
            result_tables.animals_by_score(evaluation),
            result_tables.agreements(evaluation),
        ],
    )


def _figure(
    evaluation: Evaluation, title: str, note: str, draw: DrawVerifier, has_data: bool, if_empty: str
) -> Figure:
    """A panel for each verifier."""
    panels = [partial(draw, name, result) for name, result in evaluation.verifiers.items()]
    svg = chart([panels], 3.1, key=draw is _score_zoo) if has_data else None
    return Figure(title, note, svg, if_empty)


def _det_curves(
    grouping: Callable[[VerifierResult], ChartGroups], name: str, result: VerifierResult, axes: Axes
) -> None:
    from scipy.special import ndtri

    for group, (rates, style) in grouping(result).items():
        if rates.curve and rates.eer is not None:
            far, frr = ndtri(np.clip([rates.curve.far, rates.curve.frr], 1e-6, 1 - 1e-6))
            label = f"{group} ({rates.writers:,}): {percent(rates.eer)}"
            axes.plot(far, frr, style.dash, color=style.color, label=label)
    ticks, labels = ndtri(_DET_TICKS_PERCENT / 100), [f"{tick:g}" for tick in _DET_TICKS_PERCENT]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    limits = ndtri([0.001, 0.95])
    axes.set(xlim=limits, ylim=limits)
    axes.grid()
    label_panel(axes, name, "False acceptances (%)", "False rejections (%)", "upper right")


def _rates_against_threshold(entropy: str, name: str, result: VerifierResult, axes: Axes) -> None:
    rates = result.frr_by_pe if entropy == "PE" else result.far_by_re
    for level, style in LEVEL_STYLES.items():
        if level in rates:
            label = f"{level} {entropy}"
            axes.plot(
                result.thresholds, 100 * rates[level], style.dash, color=style.color, label=label
            )
    if rates:
        # End the axis where every curve has levelled off, or outlying scores would squash them.
        flat = np.array(
            [rate < 0.01 if entropy == "PE" else rate > 0.95 for rate in rates.values()]
        )
        end = result.thresholds[flat.all(axis=0).argmax()]
        if end > result.thresholds[0]:
            axes.set_xlim(result.thresholds[0], end)
    axes.locator_params(axis="x", nbins=4)
    axes.grid()
    if entropy == "PE":
        label_panel(axes, name, "Threshold", "False rejections (%)", "upper right")
    else:
        label_panel(axes, name, "Threshold", "False acceptances (%)", "lower right")


def _score_zoo(name: str, result: VerifierResult, axes: Axes) -> None:
    groups = {}
    for animal, style in ANIMAL_STYLES.items():
        labels = result.menagerie.items()
        scores = (result.scores[name] for name, label in labels if label.animals[-1] is animal)
        points = [(s.genuine.mean(), s.forged.mean()) for s in scores if s.complete]
        groups[animal.title()] = style, points
    scatter(axes, groups)
    axes.locator_params(nbins=4)
    label_panel(axes, name, "Mean genuine score", "Mean forgery score")
