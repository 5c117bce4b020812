"""`sigcap evaluate`: verifiers' error rates, animal by animal."""

from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.opening import opened_corpus
from sigcap.cli.options import CorpusPath, FormatOption, JsonFlag, SeedOption
from sigcap.cli.output import print_json, print_tables, progress_bar, warn

commands = typer.Typer()


@commands.command()
def evaluate(
    path: CorpusPath,
    verifier: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Run only this one of local, global and tuned. May be repeated."
        ),
    ] = None,
    scores: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Also assess a CSV file with the columns writer, label and score."
        ),
    ] = None,
    higher_is_closer: Annotated[
        bool, typer.Option("--higher-is-closer", help="The file's scores are similarities.")
    ] = False,
    seed: SeedOption = 0,
    format_name: FormatOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure verifiers' error rates, overall and for each animal."""
    from sigcap.analysis.evaluation import evaluate
    from sigcap.analysis.result_tables import evaluation_tables
    from sigcap.analysis.scores import read_scores
    from sigcap.engine.verifiers import VERIFIERS

    with opened_corpus(path, format_name) as corpus:
        from_files = {
            str(file): read_scores(file, corpus, higher_is_closer=higher_is_closer)
            for file in scores or ()
        }
        with progress_bar("Evaluating") as progress:
            result = evaluate(
                corpus, progress, verifiers=verifier or VERIFIERS, scores=from_files, seed=seed
            )
    if as_json:
        print_json(result.as_json() | {"problems": corpus.problems})
    else:
        print_tables(*evaluation_tables(result))
    for note in result.notes:
        warn(note)
