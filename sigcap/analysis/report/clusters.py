"""The report's section on clustering the writers, by both methods."""

from collections import Counter
from dataclasses import astuple, replace

from sigcap.analysis.comparison import ENTROPIES
from sigcap.analysis.report import menagerie_charts as charts
from sigcap.analysis.report.document import (
    COUNT,
    PERCENT,
    TEXT,
    Block,
    Figure,
    Section,
    Table,
)
from sigcap.analysis.report.menagerie_charts import Clusterings
from sigcap.analysis.survey import Survey
from sigcap.engine.clustering import Method
from sigcap.engine.menagerie import Level

_TOO_FEW = "Clustering needs three writers with different values."


def section(survey: Survey) -> Section:
    clusterings: Clusterings = {
        (measure, method): found
        for measure in ENTROPIES
        for method in Method
        if (found := replace(survey, method=method).clustering(measure))
    }
    shares, indices = [], []
    for (measure, method), clustering in clusterings.items():
        names, cut = (ENTROPIES[measure], method.description), clustering.boundaries
        sizes = Counter(map(cut.level, clustering.values))
        shares.append((*names, *astuple(cut), *(sizes[level] / sizes.total() for level in Level)))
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
        "Here the writers are clustered on themselves, as in the papers, whatever boundaries label "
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
            _TOO_FEW,
        ),
        Figure(
            "Dendrograms",
            "Ward's method, with the cut that leaves three clusters (2016, S1 Fig.).",
            charts.dendrograms(clusterings) if clusterings else None,
            _TOO_FEW,
        ),
    ]
    blocks += [
        Figure(
            f"Validity indices over k, for {short}",
            "In the last four, the RMSSTD group, look for a knee (2016, S2 to S4 Figs).",
            charts.validity(clusterings, measure)
            if (measure, Method.WARD) in clusterings
            else None,
            _TOO_FEW,
        )
        for measure, short in ENTROPIES.items()
    ]
    columns = names_columns | {"k": COUNT} | dict.fromkeys(index_names, ".3f")
    blocks.append(Table("validity", "Validity indices", columns, indices, lack=_TOO_FEW))
    return Section("Clusters", blocks)
