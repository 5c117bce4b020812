"""The report's sections on individuals: forgers, changes between sessions, and each writer."""

from dataclasses import astuple

from sigcap.analysis.comparison import Comparison, level_shares
from sigcap.analysis.report import menagerie_charts as charts
from sigcap.analysis.report.document import Block, Figure, Gallery, Section
from sigcap.analysis.report.evidence import FORGERY, GENUINE, Evidence, Examples
from sigcap.analysis.report.menagerie_charts import PE
from sigcap.analysis.tables import COUNT, PERCENT, TEXT, Table, percent
from sigcap.engine.menagerie import Level
from sigcap.engine.norms import MEASURES
from sigcap.formats.pictures import write_png


def sections(evidence: Evidence, examples: Examples | None) -> list[Section]:
    sessions = [_sessions(evidence.sessions, examples)] if evidence.sessions else []
    return [_forgers(evidence), *sessions]


def writers_section(evidence: Evidence) -> Section:
    takes, left_out = evidence.census.takes, evidence.evaluation.left_out
    columns = {"Writer": TEXT, "Genuine": COUNT, "Forged": COUNT, "K": COUNT, "PE": ".2f"}
    columns |= {"RE": ".2f", "Instability": ".2f", "Complexity": ".1f", "Variability": ".3f"}
    rows = []
    for name, profile in evidence.survey.profiles.items():
        remarks = [*profile.remarks, left_out[name]] if name in left_out else profile.remarks
        if name not in evidence.unnamed:
            counts = takes[GENUINE][name], takes[FORGERY][name], profile.k
            values = (getattr(profile, measure) for measure in MEASURES)
            animals = ", ".join(map(str.title, profile.animals))
            rows.append((name, *counts, *values, animals, ", ".join(remarks)))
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
                if_empty="There is no forger who may be named." if survey.forgers else nobody,
            ),
            Table(
                "kinds-of-forgery",
                "Kinds of forgery, closest first",
                {"Kind": TEXT} | skills,
                [astuple(each)[:5] for each in survey.kinds],
                if_empty="The forgeries do not say what the forger was shown.",
            ),
        ],
    )


def _sessions(sessions: Comparison, examples: Examples | None) -> Section:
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
    figure = Figure(
        "Variability against complexity in each session",
        "On common axes (2008, Fig. 7).",
        charts.shape_in_each({earlier: first, later: second}) if people else None,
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
