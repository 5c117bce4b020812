"""Panels on one verifier each: DET curves, rates against the threshold, and its menagerie."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.axes import Axes

from sigcap.analysis.error_rates import Performance
from sigcap.analysis.evaluation import Assessment
from sigcap.analysis.report.document import percent
from sigcap.analysis.report.plotting import ANIMALS, LEVELS, Look, finish, scatter

Groups = Mapping[str, tuple[Performance, Look]]

_DET_TICKS = np.array([0.2, 1, 5, 20, 50, 80])


def det(grouping: Callable[[Assessment], Groups], name: str, each: Assessment, axes: Axes) -> None:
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


def against_threshold(entropy: str, name: str, each: Assessment, axes: Axes) -> None:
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


def score_zoo(name: str, each: Assessment, axes: Axes) -> None:
    groups = {}
    for animal, look in ANIMALS.items():
        scores = (each.scores[w] for w, p in each.menagerie.items() if p.animals[-1] is animal)
        points = [(s.genuine.mean(), s.forged.mean()) for s in scores if s.complete]
        groups[animal.title()] = look, points
    scatter(axes, groups)
    axes.locator_params(nbins=4)
    finish(axes, name, "Mean genuine score", "Mean forgery score")
