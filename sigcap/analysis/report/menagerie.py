"""The report's sections on the entropies: the menagerie, complexity and variability."""

from collections import Counter
from dataclasses import astuple

from sigcap.analysis import result_tables, terms
from sigcap.analysis.report import menagerie_charts as charts
from sigcap.analysis.report.data import ExampleSignatures
from sigcap.analysis.report.document import Block, Figure, Gallery, Section
from sigcap.analysis.report.menagerie_charts import AXIS_LABELS, Clusterings
from sigcap.analysis.survey import ENTROPIES, Survey
from sigcap.analysis.tables import COUNT, PERCENT, TEXT, Table
from sigcap.engine.clustering import Method
from sigcap.engine.menagerie import Level
from sigcap.engine.norms import MEASURES, PE, RE
from sigcap.formats.pictures import write_png

_NO_CATEGORY = "No writer has the five usable genuine signatures that a category needs."
_NO_RE = "No writer has five usable genuine signatures and five forgeries, so there is no RE."
_NO_CLUSTERS = "Clustering needs three writers with different values."


def sections(survey: Survey, examples: ExampleSignatures | None) -> list[Section]:
    return [_menagerie(survey, examples), _complexity_and_variability(survey)]


def clusters_section(survey: Survey) -> Section:
    clusterings: Clusterings = {
        (measure, method): clustering
        for measure in ENTROPIES
        for method in Method
        if (clustering := survey.clustering(measure, method))
    }
    shares, indices = [], []
    for (measure, method), clustering in clusterings.items():
        names, boundaries = (ENTROPIES[measure], method.description), clustering.boundaries
        sizes = Counter(map(boundaries.level, clustering.values))
        shares.append(
            (*names, *astuple(boundaries), *(sizes[level] / sizes.total() for level in Level))
        )
        indices += [(*names, *astuple(row)) for row in clustering.validity]
    names_columns = {"Measure": TEXT, "Method": TEXT}
    index_names = (
        "Krzanowski-Lai",
        "C-index",
        "RMSSTD",
        "R²",
        "Semi-partial R²",
        "Centroid distance",
    )
    blocks: list[Block] = [
        "Here the writers are clustered on themselves, as in the papers, whichever norms label "
        "them elsewhere in this report. Clustering always finds three groups when asked for three.",
        Table(
            "clusters",
            "Three clusters by each method",
            names_columns
            | {"Low below": ".2f", "High from": ".2f"}
            | {level.capitalize(): PERCENT for level in Level},
            shares,
            "RE is clustered on its logarithm. With K-means on PE, the 2008 paper has 67, 27 and "
            "6 % for MCYT-100 (Table 1).",
            _NO_CLUSTERS,
            terms.CATEGORY_TERMS,
        ),
        Figure(
            "Dendrograms",
            "Ward's method, with the cut that leaves three clusters (2016, S1 Fig.).",
            charts.dendrograms(clusterings) if clusterings else None,
            _NO_CLUSTERS,
        ),
    ]
    blocks += [
        Figure(
            f"Validity indices over k, for {short}",
            "In the last four, the RMSSTD group, look for a knee (2016, S2 to S4 Figs).",
            charts.validity(clusterings, measure)
            if (measure, Method.WARD) in clusterings
            else None,
            _NO_CLUSTERS,
        )
        for measure, short in ENTROPIES.items()
    ]
    columns = names_columns | {"k": COUNT} | dict.fromkeys(index_names, ".3f")
    blocks.append(Table("validity", "Validity indices", columns, indices, if_empty=_NO_CLUSTERS))
    return Section("Clusters and their indices", blocks)


def _menagerie(survey: Survey, examples: ExampleSignatures | None) -> Section:
    blocks: list[Block] = [
        "Personal Entropy (PE) is high for a signature that is hard to recognise. Relative Entropy "
        "(RE) is low for one that is easy to forge. Each is cut into three categories, which "
        f"together give the animals. Boundaries: {survey.norms.origin}.",
        result_tables.animals(survey),
        Figure(
            "The menagerie by PE and RE",
            "Each forged writer, marked as their most specific animal. The lines are the "
            "boundaries at the commonest K. A Sheep or Goat in an upper corner was forged too "
            "poorly to count as a Dove or Phantom (2016, Fig. 15).",
            charts.zoo(survey) if survey.values(RE) else None,
            _NO_RE,
        ),
        result_tables.categories(survey),
        Figure(
            "The two entropies",
            "How the writers are spread over each, by category.",
            charts.distributions(survey) if survey.values(PE) else None,
            _NO_CATEGORY,
        ),
    ]
    if examples is None:
        blocks.append("This report shows no signature. Examples are added on request.")
    else:
        blocks += [_gallery(examples, measure) for measure in ENTROPIES]
    return Section("The menagerie", blocks)


def _gallery(examples: ExampleSignatures, measure: str) -> Gallery:
    """As PNG, since the points of a vector drawing would reveal the pen's timing."""
    short = ENTROPIES[measure]
    rows = {
        f"{level} {short}": {
            name: write_png(signature)
            for name, signature in examples.typical[measure, level].items()
        }
        for level in reversed(Level)
    }
    return Gallery(f"Typical signatures of each {short} category", rows)


def _complexity_and_variability(survey: Survey) -> Section:
    short = {measure: ENTROPIES.get(measure, measure.capitalize()) for measure in MEASURES}
    return Section(
        "Complexity and variability",
        [
            Figure(
                "PE against complexity and variability, and those against each other",
                "The 2008 paper found signatures of high PE simple and variable, and those of low "
                "PE complex and stable (Figs 5, 7 and 8).",
                charts.complexity_and_variability(survey) if survey.values(PE) else None,
                _NO_CATEGORY,
            ),
            Table(
                "correlations",
                "Rank correlations across writers",
                {"Spearman's ρ": TEXT} | {short[measure]: "+.2f" for measure in MEASURES[1:]},
                [
                    (AXIS_LABELS[a], *(survey.rho(a, b) for b in MEASURES[1:]))
                    for a in MEASURES[:-1]
                ],
            ),
        ],
    )
