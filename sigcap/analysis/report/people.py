"""The report's sections on individuals: forgers, changes between sessions, and each writer."""

from dataclasses import replace

from sigcap.analysis import result_tables
from sigcap.analysis.comparison import Comparison
from sigcap.analysis.report import menagerie_charts as charts
from sigcap.analysis.report.data import ExampleSignatures, ReportData
from sigcap.analysis.report.document import Block, Figure, Gallery, Section
from sigcap.analysis.tables import COUNT, Table, percent
from sigcap.exchange.columns import FORGERY, GENUINE
from sigcap.formats.pictures import write_png
from sigcap.words import counted


def sections(data: ReportData, examples: ExampleSignatures | None) -> list[Section]:
    sessions = [_sessions(data, data.sessions, examples)] if data.sessions else []
    return [_forgers(data), *sessions]


def writers_section(data: ReportData) -> Section:
    survey, takes = data.survey, data.counts.takes
    table = (
        result_tables.writers(survey, data.evaluation.left_out)
        .with_column("Genuine", COUNT, map(takes[GENUINE].get, survey.profiles), after="Writer")
        .with_column("Forged", COUNT, map(takes[FORGERY].get, survey.profiles), after="Genuine")
    )
    table = _without(data.unnamed, table, "Writer", "There is no writer who may be named.")
    return Section("Writers", [table])


def _forgers(data: ReportData) -> Section:
    survey = data.survey
    wolves, ranked = sum(forger.wolf for forger in survey.forgers), len(survey.forgers)
    ranking = result_tables.forgers(survey)
    if survey.forgers:
        ranking = _without(data.unnamed, ranking, "Forger", "There is no forger who may be named.")
    return Section(
        "Forgers",
        [
            "A forger's skill says how close their forgeries come, allowing for how easy their "
            "targets are: 1 is typical, and at 2 the RE or the score is halved. It is found by "
            "each of the two and by pace, which is how near they keep to the signer's duration. "
            "The ranking is by the weighted geometric mean of the three. Wolves are the "
            "best group, where the evidence is enough. "
            + (f"Wolves: {wolves} of {counted(ranked, 'forger')}." if ranked else ""),
            Figure(
                "Forgers by skill",
                "The ranking, and how far RE and the tuned score agree.",
                charts.forgers(survey.forgers) if survey.forgers else None,
                result_tables.NO_FORGERS,
            ),
            ranking,
            result_tables.forgery_kinds(survey),
        ],
    )


def _sessions(
    data: ReportData, sessions: Comparison, examples: ExampleSignatures | None
) -> Section:
    people, (first, second) = sessions.people, sessions.sides
    moved = sum(person.changed_pe for person in people)
    earlier, later = (f"session {number}" for number in data.counts.first_session_numbers)
    summary = (
        f"{moved:,} of {counted(len(people), 'writer')} ({percent(moved / len(people))}) "
        "changed PE "
        f"category from {earlier} to {later}, on the same boundaries. The 2008 paper saw 46 % "
        "change between a tablet and a handheld device."
        if people
        else f"No writer has five usable signatures in both {earlier} and {later}."
    )
    table = result_tables.category_changes(sessions, earlier, later)
    figure = Figure(
        "Variability against complexity in each session",
        "On common axes (2008, Fig. 7).",
        charts.variability_by_session({earlier: first, later: second}) if people else None,
        "Nobody has a category in both.",
    )
    blocks: list[Block] = [summary, table, figure]
    if examples and examples.changed:
        rows = {
            name: {f"{name}, {earlier}": write_png(one), f"{name}, {later}": write_png(other)}
            for name, (one, other) in examples.changed.items()
        }
        blocks.append(Gallery("Writers who changed PE category", rows))
    return Section("Between sessions", blocks)


def _without(unnamed: set[str], table: Table, id_column: str, if_empty: str) -> Table:
    """Drop the rows of the people who may not be named."""
    index = list(table.columns).index(id_column)
    rows = [row for row in table.rows if row[index] not in unnamed]
    return replace(table, rows=rows, if_empty=if_empty)
