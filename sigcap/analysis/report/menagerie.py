"""The report's sections on the entropies: the menagerie, its clusters, forgers and writers."""

from collections import Counter
from dataclasses import astuple, replace

from sigcap.analysis.comparison import ENTROPIES, Comparison, animal_shares, level_shares
from sigcap.analysis.report import menagerie_charts as charts
from sigcap.analysis.report.document import (
    COUNT,
    PERCENT,
    TEXT,
    Block,
    Figure,
    Gallery,
    Section,
    Table,
    percent,
)
from sigcap.analysis.report.evidence import FORGERY, GENUINE, Evidence, Examples
from sigcap.analysis.report.menagerie_charts import NAMES, PE, RE, Clusterings
from sigcap.analysis.survey import Survey
from sigcap.engine.clustering import Method
from sigcap.engine.menagerie import Animal, Level
from sigcap.engine.reference import MEASURES
from sigcap.formats.pictures import write_png

NO_CATEGORY = "No writer has the five usable genuine signatures that a category needs."
NO_RE = "No writer has five usable genuine signatures and five forgeries, so there is no RE."
_LACK = {PE: NO_CATEGORY, RE: NO_RE}
_TOO_FEW = "Clustering needs three writers with different values."

# MCYT-100, as the 2016 paper gives its animals and the 2008 paper its K-means categories.
_MCYT_ANIMALS = {
    Animal.SHEEP: 0.95,
    Animal.WORM: 0.05,
    Animal.CHAMELEON: 0.17,
    Animal.PHANTOM: 0.0,
    Animal.DOVE: 0.12,
}


def sections(evidence: Evidence, examples: Examples | None) -> list[Section]:
    found = [
        _menagerie(evidence.survey, examples),
        _shape(evidence.survey),
        _clusters(evidence.survey),
        _forgers(evidence),
    ]
    return [*found, _sessions(evidence.sessions)] if evidence.sessions else found


def writers_section(evidence: Evidence) -> Section:
    takes, left_out = evidence.census.takes, evidence.evaluation.left_out
    columns = {"Writer": TEXT, "Genuine": COUNT, "Forged": COUNT, "K": COUNT, "PE": ".2f"}
    columns |= {"RE": ".2f", "Instability": ".2f", "Complexity": ".1f", "Variability": ".3f"}
    rows = []
    for name, profile in evidence.survey.profiles.items():
        remarks = {
            "no category": profile.k is None,
            "provisional": profile.provisional,
            "borderline": profile.borderline,
            "high RE not earned": profile.unearned,
            f"{profile.left_out} unusable": profile.left_out > 0,
            left_out.get(name, ""): name in left_out,
        }
        if name not in evidence.unnamed:
            counts = takes[GENUINE][name], takes[FORGERY][name], profile.k
            values = (getattr(profile, measure) for measure in MEASURES)
            animals = ", ".join(map(str.title, profile.animals))
            rows.append((name, *counts, *values, animals, ", ".join(filter(remarks.get, remarks))))
    table = Table(
        "writers",
        "Each writer",
        columns | {"Animals": TEXT, "Remarks": TEXT},
        rows,
        "K signatures went into the measures. A label is provisional at K = 5, and borderline "
        "where other signatures by the same writer could change it.",
        "There is no writer who may be named.",
    )
    return Section("Writers", [table])


def _menagerie(survey: Survey, examples: Examples | None) -> Section:
    blocks: list[Block] = [
        "Personal Entropy (PE) is high for a signature that is hard to recognise. Relative Entropy "
        "(RE) is low for one that is easy to forge. Each is cut into three categories, which "
        f"together give the animals. Boundaries: {survey.reference.origin}.",
        Table(
            "animals",
            "Animals",
            {"Animal": TEXT, "Meaning": TEXT, "Writers": COUNT, "Share": PERCENT}
            | {"MCYT-100 (2016)": PERCENT},
            [
                (animal.title(), animal.meaning, *astuple(share), _MCYT_ANIMALS.get(animal))
                for animal, share in animal_shares(survey).items()
            ],
            "Labels add up: a Worm is also a Goat and a Lamb. Shares are of the writers who have a "
            "category; one who was never forged can only be a Goat or a Sheep.",
        ),
        Figure(
            "The menagerie by PE and RE",
            "Each forged writer, marked as their most specific animal. The lines are the "
            "boundaries at the commonest K (2016, Fig. 15).",
            charts.zoo(survey) if survey.values(RE) else None,
            NO_RE,
        ),
        _categories(survey),
        Figure(
            "The two entropies",
            "How the writers are spread over each, by category.",
            charts.distributions(survey) if survey.values(PE) else None,
            NO_CATEGORY,
        ),
    ]
    if examples is None:
        blocks.append("This report shows no signature. Examples are added on request.")
    for measure, short in ENTROPIES.items() if examples else ():
        rows = {
            f"{level} {short}": {n: write_png(each) for n, each in examples[measure, level].items()}
            for level in reversed(Level)
            if examples
        }
        blocks.append(Gallery(f"Typical signatures of each {short} category", rows))
    return Section("The menagerie", blocks)


def _categories(survey: Survey) -> Table:
    rows = []
    for measure, short in ENTROPIES.items():
        cuts = [astuple(s.pe if measure == PE else s.re) for s in survey.reference.scales.values()]
        for index, (level, share) in enumerate(level_shares(survey, measure).items()):
            ranges = (("below {0:.2f}", "{0:.2f} to {1:.2f}", "from {1:.2f}")[index],) * len(cuts)
            limits = (layout.format(*cut) for layout, cut in zip(ranges, cuts, strict=True))
            rows.append((f"{level} {short}", *limits, *astuple(share)))
    columns = {"Category": TEXT} | {f"At K = {k}": TEXT for k in survey.reference.scales}
    note = "RE grows as the number of signatures K shrinks, so each K has its own boundaries."
    columns |= {"Writers": COUNT, "Share": PERCENT}
    return Table("categories", "Categories", columns, rows, note)


def _shape(survey: Survey) -> Section:
    def rho(first: str, second: str) -> float | None:
        return survey.correlations.get((first, second), survey.correlations.get((second, first)))

    short = {measure: ENTROPIES.get(measure, measure.capitalize()) for measure in MEASURES}
    return Section(
        "Complexity and variability",
        [
            Figure(
                "PE against complexity and variability, and those against each other",
                "The 2008 paper found signatures of high PE simple and variable, and those of low "
                "PE complex and stable (Figs 5, 7 and 8).",
                charts.shape(survey) if survey.values(PE) else None,
                NO_CATEGORY,
            ),
            Table(
                "correlations",
                "Rank correlations across writers",
                {"Spearman's ρ": TEXT} | {short[measure]: "+.2f" for measure in MEASURES[1:]},
                [(NAMES[a], *(rho(a, b) for b in MEASURES[1:])) for a in MEASURES[:-1]],
            ),
        ],
    )


def _clusters(survey: Survey) -> Section:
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
            _TOO_FEW if survey.values(measure) else _LACK[measure],
        )
        for measure, short in ENTROPIES.items()
    ]
    columns = names_columns | {"k": COUNT} | dict.fromkeys(index_names, ".3f")
    blocks.append(Table("validity", "Validity indices", columns, indices, lack=_TOO_FEW))
    return Section("Clusters", blocks)


def _forgers(evidence: Evidence) -> Section:
    survey = evidence.survey
    skills = {"Skill by RE": ".2f", "By tuned score": ".2f", "Targets": COUNT, "Median RE": ".2f"}
    wolves = sum(each.wolf for each in survey.forgers)
    nobody = "No forger is named often enough to be ranked."
    return Section(
        "Forgers",
        [
            "A forger's skill says how close their forgeries come, allowing for how easy their "
            "targets are: 1 is typical, and at 2 the RE or the score is halved. Wolves are the "
            "best group, where the evidence is enough. "
            + (f"Wolves: {wolves} of {len(survey.forgers):,} forgers." if survey.forgers else ""),
            Figure(
                "Forgers by skill",
                "The ranking by RE, and how far the tuned verifier's agrees with it.",
                charts.forgers(survey.forgers) if survey.forgers else None,
                nobody,
            ),
            Table(
                "forgers",
                "Forgers, best first",
                {"Rank": COUNT, "Forger": TEXT} | skills | {"Animal": TEXT},
                [
                    (rank, *astuple(each)[:5], "Wolf" * each.wolf)
                    for rank, each in enumerate(survey.forgers, 1)
                    if each.id not in evidence.unnamed
                ],
                lack="There is no forger who may be named." if survey.forgers else nobody,
            ),
            Table(
                "kinds-of-forgery",
                "Kinds of forgery, closest first",
                {"Kind": TEXT} | skills,
                [astuple(each)[:5] for each in survey.kinds],
                lack="The forgeries do not say what the forger was shown.",
            ),
        ],
    )


def _sessions(sessions: Comparison) -> Section:
    people, (first, second) = sessions.people, sessions.sides
    moved = sum(person.changed_pe for person in people)
    shares = zip(Level, *(level_shares(side, PE).values() for side in sessions.sides), strict=True)
    earlier, later = (side.name.rpartition(", ")[2] for side in (first, second))
    summary = (
        f"{moved:,} of {len(people):,} writers ({percent(moved / len(people))}) changed PE "
        f"category from {earlier} to {later}, on the same boundaries. The 2008 paper saw 46 % "
        "change between a tablet and a handheld device."
        if people
        else f"No writer has five usable signatures in both {earlier} and {later}."
    )
    table = Table(
        "session-changes",
        "PE categories in two sessions",
        {"Category": TEXT, f"In {earlier}": PERCENT, f"In {later}": PERCENT}
        | {f"Went to {level}": COUNT for level in Level},
        [(level, a.share, b.share, *sessions.moves[level].values()) for level, a, b in shares],
    )
    return Section("Between sessions", [summary, table])
