"""`sigcap evaluate`: verifiers' error rates, animal by animal."""

from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.options import (
    CorpusPath,
    FirstFlag,
    JsonFlag,
    PublishedOnlyFlag,
    RandomOption,
    ReferencesOption,
    SeedOption,
)
from sigcap.cli.output import print_json, print_tables, progress_bar, warn
from sigcap.cli.reading import DataSetReader, reads_data_sets

commands = typer.Typer()


@commands.command()
@reads_data_sets()
def evaluate(
    reader: DataSetReader,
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
    save_scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write every score to a new CSV file.")
    ] = None,
    published_only: PublishedOnlyFlag = False,
    references: ReferencesOption = 5,
    first: FirstFlag = False,
    random: RandomOption = 20,
    seed: SeedOption = 0,
    as_json: JsonFlag = False,
) -> None:
    """Measure verifiers' error rates, overall and for each animal.

    Skilled and random forgeries are reported apart.
    """
    from sigcap.analysis.evaluation import Scores, evaluate
    from sigcap.analysis.result_tables import evaluation_tables
    from sigcap.analysis.score_files import read_scores, write_scores
    from sigcap.analysis.scores import ScoringPlan
    from sigcap.analysis.sources import corpus_of
    from sigcap.engine.verifiers import VERIFIERS
    from sigcap.files import require_writable

    if save_scores:
        require_writable(save_scores)
    with reader.source(path) as source:
        corpus = corpus_of(source, published_only=published_only)
        from_files: dict[str, Scores] = {}
        for file in scores or ():
            from_files |= read_scores(file, corpus, higher_is_closer=higher_is_closer)
        with progress_bar("Evaluating") as progress:
            result = evaluate(
                corpus,
                progress,
                verifiers=verifier or VERIFIERS,
                scores=from_files,
                seed=seed,
                plan=ScoringPlan(references, first, random),
            )
        left_out = write_scores(source, result, save_scores) if save_scores else 0
    if as_json:
        print_json(result.as_json() | {"problems": corpus.problems})
    else:
        print_tables(*evaluation_tables(result))
    for note in result.notes:
        warn(note)
    if left_out:
        warn(
            f"{save_scores} lacks {left_out:,} scores of people who did not agree to publication: "
            "add --published-only for rates that match it."
        )
