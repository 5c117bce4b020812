"""Charts of the writers' entropies, their clusters, and the forgers. Each is returned as SVG."""

from collections.abc import Mapping, Sequence
from functools import partial
from statistics import mode

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from sigcap.analysis.forgers import ForgerRank
from sigcap.analysis.report.plotting import (
    ANIMAL_STYLES,
    BLUE,
    GREY,
    INK,
    LEVEL_STYLES,
    RED,
    Panel,
    chart,
    label_panel,
    scatter,
)
from sigcap.analysis.survey import ENTROPIES, Survey
from sigcap.corpus import FULL_K
from sigcap.engine.clustering import CATEGORY_COUNT, Clustering, Method
from sigcap.engine.norms import PE, RE

Clusterings = Mapping[tuple[str, Method], Clustering]

AXIS_LABELS = {
    PE: "Personal Entropy (bit/s)",
    RE: "Relative Entropy (bits)",
    "instability": "Instability (bits)",
    "complexity": "Complexity",
    "variability": "Variability",
}
_METHOD_STYLES = {Method.WARD: BLUE, Method.KMEANS: RED}
_INDEX_TITLES = {
    "krzanowski_lai": "Krzanowski-Lai (highest is best)",
    "c_index": "C-index (lowest is best)",
    "rmsstd": "RMSSTD",
    "r_squared": "R²",
    "semipartial_r_squared": "Semi-partial R²",
    "centroid_distance": "Centroid distance",
}
_MAX_DENDROGRAM_LEAVES = 40


def zoo(survey: Survey) -> bytes:
    """The zoo plot: RE against PE, with the category boundaries."""

    def draw(axes: Axes) -> None:
        forged = [
            profile for profile in survey.profiles.values() if profile.relative_entropy is not None
        ]
        groups = {}
        for animal, style in ANIMAL_STYLES.items():
            points = [
                (profile.personal_entropy or 0.0, max(profile.relative_entropy or 0.0, 0.01))
                for profile in forged
                if profile.animal is animal
            ]
            groups[f"{animal.title()}: {animal.meaning}"] = style, points
        scatter(axes, groups)
        k = mode(profile.re_k or FULL_K for profile in forged)
        pe, re = survey.norms.pe_boundaries(k), survey.norms.re_boundaries(k)
        for x, y in ((pe.low, re.low), (pe.high, re.high)):
            axes.axvline(x, color=GREY, linewidth=0.8, linestyle="--")
            axes.axhline(y, color=GREY, linewidth=0.8, linestyle="--")
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_locator(NullLocator())
        label_panel(
            axes,
            "",
            f"{AXIS_LABELS[PE]}: harder to recognise →",
            f"{AXIS_LABELS[RE]}: harder to forge →",
        )
        left, bottom, width, height = axes.get_position().bounds
        axes.set_position((left, bottom, width * 0.6, height))
        axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), labelspacing=0.8)

    return chart([[draw]], 4.2)


def distributions(survey: Survey) -> bytes:
    """Histograms of PE and RE, stacked by category."""

    def draw(measure: str, axes: Axes) -> None:
        if values := survey.values(measure):
            levels = survey.levels(measure)
            groups = [[values[name] for name in levels[level]] for level in LEVEL_STYLES]
            bins = np.histogram_bin_edges(list(values.values()), 24).tolist()
            colors = [style.color for style in LEVEL_STYLES.values()]
            axes.hist(
                groups, bins, stacked=True, color=colors, label=list(LEVEL_STYLES), rwidth=0.9
            )
            axes.locator_params(axis="y", integer=True)
        label_panel(axes, "", AXIS_LABELS[measure], "Writers", "upper right")

    return chart([[partial(draw, measure) for measure in ENTROPIES]], 2.5)


def complexity_and_variability(survey: Survey) -> bytes:
    pairs = ("complexity", PE), ("variability", PE), ("complexity", "variability")
    return chart([[partial(_by_pe_category, survey, "", *pair) for pair in pairs]], key=True)


def variability_by_session(surveys: Mapping[str, Survey]) -> bytes:
    """Variability against complexity, a panel for each survey, on common axes."""

    def draw(name: str, axes: Axes) -> None:
        for survey in surveys.values():
            x, y = (list(survey.values(m).values()) for m in ("complexity", "variability"))
            axes.update_datalim(np.column_stack((x, y)))
        _by_pe_category(surveys[name], f"{name}: ", "complexity", "variability", axes)

    return chart([[partial(draw, name) for name in surveys]], key=True)


def dendrograms(clusterings: Clusterings) -> bytes:
    from scipy.cluster.hierarchy import dendrogram

    def draw(measure: str, axes: Axes) -> None:
        title = ENTROPIES[measure]
        if clustering := clusterings.get((measure, Method.WARD)):
            linkage = clustering.linkage
            if clustering.log:
                title = f"log {title}"
            tree = dendrogram(linkage, _MAX_DENDROGRAM_LEAVES, "lastp", no_plot=True)
            links = zip(tree["icoord"], tree["dcoord"], strict=True)
            x, y = np.hstack([np.c_[link, [np.nan, np.nan]] for link in map(np.array, links)])
            axes.plot(x, y, color=BLUE.color, linewidth=1)
            cut = np.append(0.0, linkage[:, 2])[-CATEGORY_COUNT:-1].mean()
            axes.axhline(cut, color=INK, linewidth=0.8, linestyle="--")
            axes.set(xticks=[], ylim=(0, None))
        label_panel(axes, title, "Writers, or groups of them", "Ward distance")

    return chart([[partial(draw, measure) for measure in ENTROPIES]])


def validity(clusterings: Clusterings, measure: str) -> bytes:
    """Each cluster validity index against the number of clusters."""

    def draw(index: str, axes: Axes) -> None:
        for method, style in _METHOD_STYLES.items():
            if rows := clusterings[measure, method].validity:
                axes.plot(
                    [row.k for row in rows],
                    np.array([getattr(row, index) for row in rows], float),
                    style.marker + style.dash,
                    color=style.color,
                    markersize=5.5 if method is Method.WARD else 3,  # They often coincide.
                    label=method.description,
                )
                axes.set_xticks([row.k for row in rows])
        label_panel(
            axes,
            _INDEX_TITLES[index],
            "Clusters, k",
            "",
            "upper right" if index == "rmsstd" else None,
        )

    panels: list[Panel] = [partial(draw, index) for index in _INDEX_TITLES]
    return chart([panels[:3], panels[3:]], 2.1)


def forgers(ranks: Sequence[ForgerRank]) -> bytes:
    def mark(axes: Axes, points: Sequence[tuple[float, float]]) -> None:
        wolves = [point for point, forger in zip(points, ranks, strict=True) if forger.wolf]
        others = [point for point, forger in zip(points, ranks, strict=True) if not forger.wolf]
        scatter(axes, {"Forger": (BLUE, others), "Wolf": (RED, wolves)})
        axes.axhline(1, color=GREY, linewidth=0.8, linestyle="--")

    def ranked(axes: Axes) -> None:
        mark(axes, [(rank, forger.skill) for rank, forger in enumerate(ranks, 1)])
        axes.locator_params(axis="x", integer=True)
        label_panel(axes, "", "Rank", "Skill")

    def paired(axes: Axes) -> None:
        mark(axes, [(forger.tuned_skill, forger.re_skill) for forger in ranks])
        label_panel(axes, "", "Skill by the tuned score", "Skill by RE")

    return chart([[ranked, paired]], key=True)


def _by_pe_category(survey: Survey, title_prefix: str, x: str, y: str, axes: Axes) -> None:
    xs, ys = survey.values(x), survey.values(y)
    groups = {
        f"{level} PE": (LEVEL_STYLES[level], [(xs[name], ys[name]) for name in names])
        for level, names in survey.levels(PE).items()
    }
    scatter(axes, groups)
    rho = survey.rho(x, y)
    label_panel(
        axes,
        title_prefix + ("" if rho is None else f"ρ = {rho:+.2f}"),
        AXIS_LABELS[x],
        AXIS_LABELS[y],
    )
