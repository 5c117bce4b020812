"""The commands `compare` and `report`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.options import (
    CorpusPath,
    FirstFlag,
    JsonFlag,
    NormsOption,
    PublishedOnlyFlag,
    RandomOption,
    ReferencesOption,
    SeedOption,
    named_norms,
)
from sigcap.cli.output import print_json, print_tables, progress_bar, warn
from sigcap.cli.reading import DataSetReader, reads_data_sets

commands = typer.Typer()


@commands.command()
@reads_data_sets()
def compare(
    reader: DataSetReader,
    first: CorpusPath,
    second: Annotated[
        Path | None,
        typer.Argument(metavar="OTHER", help="Without it, two sessions of PATH are compared."),
    ] = None,
    sessions: Annotated[
        tuple[int, int] | None,
        typer.Option(metavar="A B", help="The session to take from each (one PATH: 1 and 2)."),
    ] = None,
    same_people: Annotated[
        bool | None,
        typer.Option(
            "--same-people/--different-people",
            help="Whether equal ids are one person (default: as their signatures say).",
        ),
    ] = None,
    norms_name: NormsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare two corpora or sessions, and list who changed category.

    Both sides are labelled by the same boundaries.
    """
    from sigcap.analysis.comparison import compare, session_of
    from sigcap.analysis.result_tables import comparison_tables

    norms = None if norms_name is None else named_norms(norms_name)
    with ExitStack() as opened:
        one = other = opened.enter_context(reader.corpus(first))
        if second:
            other = opened.enter_context(reader.corpus(second))
        else:
            sessions, same_people = sessions or (1, 2), same_people is not False
        if sessions:
            one, other = session_of(one, sessions[0]), session_of(other, sessions[1])
        with progress_bar("Measuring writers") as progress:
            result = compare(one, other, progress, norms=norms, same_people=same_people)
    if as_json:
        print_json(result.as_json())
    else:
        print_tables(*comparison_tables(result))
    for note in result.notes:
        warn(note)


@commands.command()
@reads_data_sets()
def report(
    reader: DataSetReader,
    path: CorpusPath,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    signatures: Annotated[
        bool,
        typer.Option("--signatures", help="Show example signatures, of those who agreed to it."),
    ] = False,
    published_only: PublishedOnlyFlag = False,
    cluster: Annotated[
        bool, typer.Option("--cluster", help="Label by clustering on itself, as in the papers.")
    ] = False,
    references: ReferencesOption = 5,
    first: FirstFlag = False,
    random: RandomOption = 20,
    seed: SeedOption = 0,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier report.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a self-contained HTML report.

    Its tables go as CSV into a folder beside it.
    """
    from sigcap.analysis.report import tables_folder, write_report
    from sigcap.analysis.scores import ScoringPlan

    with reader.source(path) as source, progress_bar("Writing the report") as progress:
        write_report(
            source,
            out,
            progress,
            signatures=signatures,
            published_only=published_only,
            cluster=cluster,
            seed=seed,
            plan=ScoringPlan(references, first, random),
            overwrite=force,
        )
    if as_json:
        print_json({"report": str(out), "tables": str(tables_folder(out))})
    else:
        print(f"Wrote {out}, and its tables in {tables_folder(out)}.")
