"""A survey as the tables that `sigcap analyze` prints."""

from sigcap.analysis.forgers import ForgerRank
from sigcap.analysis.survey import Survey
from sigcap.cli.output import print_table
from sigcap.engine.clustering import Method
from sigcap.engine.menagerie import Animal, Level
from sigcap.engine.profile import Profile

_ENTROPIES = {"personal_entropy": "PE", "relative_entropy": "RE"}


def print_survey(survey: Survey) -> None:
    print_table(
        ("Writer", "K", "PE", "RE", "Instability", "Complexity", "Variability", "Animals", "Note"),
        ((name, *_writer_row(profile)) for name, profile in survey.profiles.items()),
    )
    labelled = len(survey.values("personal_entropy"))
    print_table(
        ("Animal", "Meaning", "Writers", "Share"),
        (
            (animal.title(), animal.meaning, len(names), _share(len(names), labelled))
            for animal, names in survey.animals.items()
        ),
        title="\nMenagerie (labels add up: a Worm is also a Goat and a Lamb)",
    )
    print_table(
        ("Category", "Writers", "Share", "By Ward", "By K-means", "Typical writers"),
        (row for measure in _ENTROPIES for row in _category_rows(survey, measure)),
        title="\nCategories, and the shares that clustering these writers gives",
    )
    print_table(
        ("K", "PE low below", "PE high from", "RE low below", "RE high from"),
        ((k, s.pe.low, s.pe.high, s.re.low, s.re.high) for k, s in survey.norms.scales.items()),
        title=f"\nBoundaries: {survey.norms.origin}",
    )
    for what, standings in (("Forger", survey.forgers), ("Kind of forgery", survey.kinds)):
        if len(standings) > 1:
            print_table(
                (what, "Skill by RE", "By tuned score", "Targets", "Median RE", ""),
                map(_standing_row, standings),
                title=f"\n{what}, best first (1 is typical)",
            )
    if survey.notes:
        print("", *survey.notes, sep="\n")


def _writer_row(profile: Profile) -> tuple[object, ...]:
    return (
        profile.k if profile.re_k in (None, profile.k) else f"{profile.k}/{profile.re_k}",
        profile.personal_entropy,
        profile.relative_entropy,
        profile.instability,
        profile.complexity,
        None if profile.variability is None else f"{profile.variability:.3f}",
        ", ".join(map(str.title, profile.animals)) or None,
        ", ".join(profile.remarks),
    )


def _category_rows(survey: Survey, measure: str) -> list[tuple[object, ...]]:
    levels, examples = survey.levels(measure), survey.examples(measure)
    total = len(survey.values(measure))
    clustered = [survey.cluster_sizes(measure, method) for method in Method]
    return [
        (
            f"{level} {_ENTROPIES[measure]}",
            len(levels[level]),
            _share(len(levels[level]), total),
            *(_share(sizes[level], total) if sizes else None for sizes in clustered),
            ", ".join(examples[level]) or None,
        )
        for level in reversed(Level)
    ]


def _standing_row(each: ForgerRank) -> tuple[object, ...]:
    label = f"Wolf: {Animal.WOLF.meaning}" if each.wolf else ""
    return each.id, each.skill, each.tuned_skill, each.targets, each.median_relative_entropy, label


def _share(count: int, total: int) -> str | None:
    return f"{count / total:.0%}" if total else None
