"""The tables of a survey, an evaluation and a comparison, for both the commands and the report."""

from collections.abc import Mapping
from dataclasses import astuple, replace

from sigcap.analysis import terms
from sigcap.analysis.comparison import Comparison, PairedWriter
from sigcap.analysis.error_rates import Performance
from sigcap.analysis.evaluation import Evaluation, VerifierResult
from sigcap.analysis.forgers import ForgerRank
from sigcap.analysis.survey import ENTROPIES, Share, Survey
from sigcap.analysis.tables import COUNT, FORMATTED, INTERVAL, PERCENT, RANGE, TEXT, Table
from sigcap.engine.clustering import Method
from sigcap.engine.likeness import Likeness
from sigcap.engine.menagerie import Animal, Level
from sigcap.engine.norms import MEASURES, PE
from sigcap.words import counted, listed

NO_EER = "No writer has enough genuine signatures and a skilled forgery, so there is no error rate."
NO_SCORE_MENAGERIE = "This needs three writers with genuine and forgery scores."
NOT_HELD_OUT = (
    "The tuned verifier was fitted on SVC2004 Task 2 and NFI: its rates there are not held out."
)
NO_FORGERS = "No forger is named often enough to be ranked."

# The shares in MCYT-100, as the 2016 paper gives them.
_MCYT_ANIMAL_SHARES = {
    Animal.SHEEP: 0.95,
    Animal.WORM: 0.05,
    Animal.CHAMELEON: 0.17,
    Animal.PHANTOM: 0.0,
    Animal.DOVE: 0.12,
}
_LEVEL_RANGES = {
    Level.LOW: "below {low:.2f}",
    Level.MEDIUM: "{low:.2f} to {high:.2f}",
    Level.HIGH: "from {high:.2f}",
}
_SKILL_COLUMNS = {
    "Skill": ".2f",
    "Skill by RE": ".2f",
    "By tuned score": ".2f",
    "By pace": ".2f",
    "Targets": COUNT,
    "Median RE": ".2f",
}
_RATE_COLUMNS = {
    "Writers": COUNT,
    "EER": PERCENT,
    "95 % interval": INTERVAL,
    "EER per writer": PERCENT,
    "Its 95 % interval": INTERVAL,
}


def survey_tables(survey: Survey) -> list[Table]:
    """What `sigcap analyze` prints."""
    re_ks = (profile.re_k for profile in survey.profiles.values())
    tables = [
        writers(survey).with_column("K for RE", COUNT, re_ks, after="K"),
        animals(survey),
        _categories_and_clusters(survey),
    ]
    rankings = forgers(survey), forgery_kinds(survey)
    return tables + [ranking for ranking in rankings if len(ranking.rows) > 1]


def evaluation_tables(evaluation: Evaluation) -> list[Table]:
    """What `sigcap evaluate` prints."""
    overall = [error_rates(evaluation)]
    if (random := random_error_rates(evaluation)).rows:
        overall.append(random)
    if not evaluation.has_error_rates:
        return overall
    by_group = error_rates_by_group(evaluation)
    by_group = replace(by_group, title=f"{by_group.title} (norms: {evaluation.norms})")
    others = by_group, animals_by_score(evaluation), agreements(evaluation)
    return overall + [table for table in others if table.rows]


def comparison_tables(comparison: Comparison) -> list[Table]:
    """What `sigcap compare` prints."""
    tables = [_sides(comparison)]
    if people := comparison.people:
        moved = sum(person.changed_pe for person in people)
        everyone = counted(len(people), "person", "people")
        title = f"{moved:,} of {everyone} changed PE category ({moved / len(people):.0%})"
        tables.append(replace(category_changes(comparison, "first", "second"), title=title))
    if changed := [person for person in people if person.changed]:
        tables.append(_changed_writers(changed))
    return tables


def likeness_table(sets: Mapping[str, Likeness]) -> Table:
    """What `sigcap score` prints."""
    columns = {"Set": TEXT, "Scored": COUNT, "Left out": COUNT, "K": COUNT, "RE": ".2f"}
    columns |= {"Writer's own RE": ".2f", "Tuned": ".2f", "Accepted": PERCENT}
    rows = [
        (
            name,
            result.scored,
            result.left_out,
            result.k,
            result.relative_entropy,
            result.own_relative_entropy,
            result.tuned_score,
            result.accepted,
        )
        for name, result in sets.items()
    ]
    return Table("likeness", "", columns, rows, terms=terms.LIKENESS_TERMS)


def writers(survey: Survey, why_no_eer: Mapping[str, str] | None = None) -> Table:
    """`why_no_eer` adds to the remarks on the writers that it names."""
    columns = {"Writer": TEXT, "K": COUNT, "PE": ".2f", "RE": ".2f", "Instability": ".2f"}
    columns |= {"Complexity": ".2f", "Variability": ".3f", "Animals": TEXT, "Remarks": TEXT}
    rows = []
    for name, profile in survey.profiles.items():
        remarks = profile.remarks
        if why_no_eer and name in why_no_eer:
            remarks = [*remarks, why_no_eer[name]]
        values = (getattr(profile, measure) for measure in MEASURES)
        labels = ", ".join(map(str.title, profile.animals))
        rows.append((name, profile.k, *values, labels, ", ".join(remarks)))
    table = Table("writers", "Each writer", columns, rows, terms=terms.MEASURE_TERMS)
    profiles = survey.profiles.values()
    table = table.with_column("RE by forger", RANGE, (p.re_range for p in profiles), after="RE")
    return table.with_column(
        "Strength", ".0f", (p.strength for p in profiles), after="RE by forger"
    )


def animals(survey: Survey) -> Table:
    return Table(
        "animals",
        "Animals",
        {"Animal": TEXT, "Meaning": TEXT, "Writers": COUNT, "Share": PERCENT}
        | {"MCYT-100 (2016)": PERCENT},
        [
            (animal.title(), animal.meaning, *astuple(share), _MCYT_ANIMAL_SHARES.get(animal))
            for animal, share in survey.animal_shares().items()
        ],
        "Labels add up: a Worm is also a Goat and a Lamb. Shares are of the writers who have a "
        "category; one who was never forged can only be a Goat or a Sheep.",
        terms=terms.CATEGORY_TERMS,
    )


def categories(survey: Survey) -> Table:
    scales, rows = survey.norms.scales, []
    for measure, short in ENTROPIES.items():
        boundaries = [scale.pe if measure == PE else scale.re for scale in scales.values()]
        for level, share in survey.level_shares(measure).items():
            ranges = (_LEVEL_RANGES[level].format(low=b.low, high=b.high) for b in boundaries)
            rows.append((f"{level} {short}", *ranges, share.writers, share.share))
    return Table(
        "categories",
        "Categories",
        {"Category": TEXT}
        | {f"At K = {k}": FORMATTED for k in scales}
        | {"Writers": COUNT, "Share": PERCENT},
        rows,
        "RE grows as the number of signatures K shrinks, so each K has its own boundaries.",
        terms=terms.CATEGORY_TERMS,
    )


def forgers(survey: Survey) -> Table:
    return Table(
        "forgers",
        "Forgers, best first",
        {"Rank": COUNT, "Forger": TEXT} | _SKILL_COLUMNS | {"Animal": TEXT},
        [
            (rank, forger.id, *_skills(forger), "Wolf" if forger.wolf else "")
            for rank, forger in enumerate(survey.forgers, 1)
        ],
        if_empty=NO_FORGERS,
        terms=terms.SKILL_TERMS,
    )


def forgery_kinds(survey: Survey) -> Table:
    return Table(
        "kinds-of-forgery",
        "Kinds of forgery, closest first",
        {"Kind": TEXT} | _SKILL_COLUMNS,
        [(kind.id, *_skills(kind)) for kind in survey.kinds],
        if_empty="The forgeries do not say what the forger was shown.",
        terms=terms.SKILL_TERMS,
    )


def error_rates(evaluation: Evaluation) -> Table:
    notes = [evaluation.plan.description] if evaluation.built_in else []
    if "tuned" in evaluation.verifiers:
        notes.append(NOT_HELD_OUT)
    return Table(
        "error-rates",
        "Equal error rates on skilled forgeries",
        {"Verifier": TEXT} | _RATE_COLUMNS | {"Threshold": ".3g"},
        [
            (name, *_rates(result.overall), result.overall.threshold)
            for name, result in evaluation.verifiers.items()
        ],
        " ".join(notes),
        NO_EER,
        terms.rate_terms(evaluation.verifiers),
    )


def random_error_rates(evaluation: Evaluation) -> Table:
    groups = {
        name: {"All": result.random}
        | {f"{level} PE": result.random_by_pe[level] for level in reversed(Level)}
        for name, result in evaluation.verifiers.items()
        if result.random.writers
    }
    note = "A random forgery is another writer's own signature."
    if count := evaluation.plan.random_forgeries:
        note += f" The built-in verifiers meet up to {count:,} for each writer."
    return Table(
        "error-rates-random",
        "Equal error rates on random forgeries",
        {"Group": TEXT, "Verifier": TEXT} | _RATE_COLUMNS,
        _rates_by_group(groups),
        note,
        "No random forgeries were scored.",
        terms.rate_terms(evaluation.verifiers),
    )


def error_rates_by_group(evaluation: Evaluation) -> Table:
    groups = {name: _groups(result) for name, result in evaluation.verifiers.items()}
    empty = [group for group, has_writers in _peopled(groups).items() if not has_writers]
    return Table(
        "error-rates-by-group",
        "Equal error rates by category and animal, on skilled forgeries",
        {"Group": TEXT, "Verifier": TEXT} | _RATE_COLUMNS,
        _rates_by_group(groups),
        f"No writer with an error rate is in these groups: {listed(empty)}." if empty else "",
        "No writer with an error rate has a category." if evaluation.has_error_rates else NO_EER,
        terms.rate_terms(evaluation.verifiers, animals=True),
    )


def animals_by_score(evaluation: Evaluation) -> Table:
    menageries = [result.menagerie for result in evaluation.verifiers.values()]

    def counts(animal: Animal) -> list[int]:
        return [sum(animal in label.animals for label in m.values()) for m in menageries]

    rows = [(a.title(), len(names), *counts(a)) for a, names in evaluation.animals.items()]
    return Table(
        "animals-by-score",
        "Writers of each animal, by entropy and by each verifier's scores",
        {"Animal": TEXT, "By entropy": COUNT}
        | {f"By {name}": COUNT for name in evaluation.verifiers},
        rows if any(menageries) else [],
        if_empty=NO_SCORE_MENAGERIE,
    )


def agreements(evaluation: Evaluation) -> Table:
    return Table(
        "agreement",
        "Agreement between the menageries",
        {"Menagerie": TEXT, "Against": TEXT, "Writers": COUNT, "Same animals": PERCENT}
        | {"Kappa": "+.2f", "Same genuine level": PERCENT, "Same forgery level": PERCENT},
        [astuple(agreement) for agreement in evaluation.agreements if agreement.writers],
        if_empty=NO_SCORE_MENAGERIE,
        terms=terms.AGREEMENT_TERMS,
    )


def category_changes(comparison: Comparison, first: str, second: str) -> Table:
    """`first` and `second` name the two sides in the headings."""
    before, after = (side.level_shares(PE) for side in comparison.sides)
    return Table(
        "session-changes",
        "PE categories in two sessions",
        {"Category": TEXT, f"In {first}": PERCENT, f"In {second}": PERCENT}
        | {f"Went to {level}": COUNT for level in Level},
        [
            (level, before[level].share, after[level].share, *moves.values())
            for level, moves in comparison.moves.items()
        ],
        "The shares are of each side's writers, and the counts of people who are in both. High "
        "Personal Entropy (PE) is hard to recognise.",
    )


def _categories_and_clusters(survey: Survey) -> Table:
    """The categories, with the shares that each clustering would give and typical writers."""

    def clustered_shares(method: Method) -> list[float | None]:
        shares: list[float | None] = []
        for measure in ENTROPIES:
            sizes = survey.cluster_sizes(measure, method)
            shares += [sizes[level] / sum(sizes.values()) if sizes else None for level in Level]
        return shares

    typical = (", ".join(names) for m in ENTROPIES for names in survey.examples(m).values())
    table = (
        categories(survey)
        .with_column("By Ward", PERCENT, clustered_shares(Method.WARD), after="Share")
        .with_column("By K-means", PERCENT, clustered_shares(Method.KMEANS), after="By Ward")
        .with_column("Typical writers", TEXT, typical, after="By K-means")
    )
    title = "Categories, and the shares that clustering these writers gives"
    return replace(table, title=title, note=f"Boundaries: {survey.norms.origin}.")


def _sides(comparison: Comparison) -> Table:
    def share_text(share: Share) -> str | None:
        return None if share.share is None else f"{share.writers} ({share.share:.0%})"

    def column(side: Survey, medians: Mapping[str, float | None]) -> dict[str, str | None]:
        cells: dict[str, str | None] = {"Writers": str(len(side.profiles))}
        for measure, short in ENTROPIES.items():
            for level, share in side.level_shares(measure).items():
                cells[f"{level} {short}"] = share_text(share)
        for animal, share in side.animal_shares().items():
            cells[f"{animal.title()}: {animal.meaning}"] = share_text(share)
        for measure, value in medians.items():
            label = f"Median {measure.replace('_', ' ')}"
            unit = terms.MEASURE_TERMS[ENTROPIES.get(measure, measure.capitalize())].unit
            cells[f"{label} ({unit})" if unit else label] = (
                None if value is None else f"{value:.2f}"
            )
        return cells

    first, second = comparison.sides
    left, right = map(column, comparison.sides, comparison.medians)
    return Table(
        "comparison",
        "Both sides, labelled by the same boundaries",
        {"": TEXT, f"First: {first.name}": FORMATTED, f"Second: {second.name}": FORMATTED},
        [(name, left[name], right[name]) for name in left],
        "Categories and animals are given as writers, and their share. High Personal Entropy (PE) "
        "is hard to recognise, and low Relative Entropy (RE) easy to forge. "
        f"Common boundaries: {first.norms.origin}.",
    )


def _changed_writers(people: list[PairedWriter]) -> Table:
    columns = {"Writer": TEXT, "PE": FORMATTED}
    columns |= dict.fromkeys(("PE category", "RE category", "Animal", "Remarks"), TEXT)
    rows = [
        (
            person.id,
            "{:.2f} -> {:.2f}".format(*person.personal_entropy),
            " -> ".join(level or "-" for level in person.pe_level),
            " -> ".join(level or "-" for level in person.re_level),
            " -> ".join(labels[-1].title() for labels in person.animals),
            "borderline" if person.borderline else "",
        )
        for person in people
    ]
    return Table(
        "changed-writers", "Who changed a category", columns, rows, terms=terms.MEASURE_TERMS
    )


def _skills(rank: ForgerRank) -> tuple[object, ...]:
    return (
        rank.skill,
        rank.re_skill,
        rank.tuned_skill,
        rank.pace_skill,
        rank.targets,
        rank.median_relative_entropy,
    )


def _rates(group: Performance) -> tuple[object, ...]:
    pooled = group.eer, group.eer_interval
    return group.writers, *pooled, group.eer_per_writer, group.eer_per_writer_interval


def _rates_by_group(groups: Mapping[str, Mapping[str, Performance]]) -> list[tuple[object, ...]]:
    """From each verifier's groups, rows that put the verifiers together under each group."""
    return [
        (group, verifier, *_rates(groups[verifier][group]))
        for group, has_writers in _peopled(groups).items()
        if has_writers
        for verifier in groups
    ]


def _peopled(groups: Mapping[str, Mapping[str, Performance]]) -> dict[str, bool]:
    """For each group, whether any verifier has a writer in it."""
    names = next(iter(groups.values()), ())
    return {name: any(each[name].writers for each in groups.values()) for name in names}


def _groups(result: VerifierResult) -> dict[str, Performance]:
    return (
        {f"{level} PE": result.by_pe[level] for level in reversed(Level)}
        | {f"{level} RE": result.by_re[level] for level in reversed(Level)}
        | {animal.title(): group for animal, group in result.by_animal.items()}
    )
