"""`sigcap evaluate`: verifiers' error rates, animal by animal."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sigcap.cli.analyze import CorpusPath, FormatOption, SeedOption
from sigcap.cli.opening import opened_corpus
from sigcap.cli.output import JsonFlag, print_json, print_table, progress_bar, warn

if TYPE_CHECKING:
    from sigcap.analysis.error_rates import Interval, Performance
    from sigcap.analysis.evaluation import Evaluation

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
    from sigcap.analysis.scores import read_scores
    from sigcap.engine.verifiers import VERIFIERS

    corpus = opened_corpus(path, format_name)
    own = {
        str(file): read_scores(file, corpus, higher_is_closer=higher_is_closer)
        for file in scores or ()
    }
    with progress_bar("Evaluating") as progress:
        result = evaluate(corpus, progress, verifiers=verifier or VERIFIERS, scores=own, seed=seed)
    if as_json:
        print_json(result.as_json() | {"problems": corpus.problems})
    else:
        _print_tables(result)
    for note in result.notes:
        warn(note)


def _print_tables(result: "Evaluation") -> None:
    names, assessed = list(result.verifiers), list(result.verifiers.values())
    print_table(
        ["Verifier", "Writers", "EER, one threshold", "Threshold", "EER per writer"],
        (
            [
                name,
                each.writers,
                _percent(each.eer, each.eer_interval),
                None if each.threshold is None else f"{each.threshold:.3g}",
                _percent(each.eer_per_writer, each.eer_per_writer_interval),
            ]
            for name, each in zip(names, (each.overall for each in assessed), strict=True)
        ),
        "Equal error rates, with 95 % intervals over writers",
    )

    if not any(each.overall.writers for each in assessed):
        return

    first = assessed[0]
    groups = {
        f"{a.title()}: {a.meaning}": [v.by_animal[a] for v in assessed] for a in first.by_animal
    }
    groups |= {f"PE {level}": [each.by_pe[level] for each in assessed] for level in first.by_pe}
    groups |= {f"RE {level}": [each.by_re[level] for each in assessed] for level in first.by_re}
    print_table(
        ["Group", *names],
        ([group, *map(_group_cell, row)] for group, row in groups.items()),
        f"\nEER with one threshold a group (writers), labelled by {result.norms}",
    )

    places = [each.menagerie.values() for each in assessed]
    print_table(
        ["Animal", *names],
        (
            [animal.title(), *(sum(animal in p.animals for p in each) for each in places)]
            for animal in first.by_animal
        ),
        "\nWriters of each animal, going by each verifier's scores",
    )
    print_table(
        ["Menagerie", "Against", "Writers", "Same animals", "Kappa"],
        (
            [each.first, each.second, each.writers, _percent(each.same_animals), each.kappa]
            for each in result.agreements
        ),
        "\nAgreement between menageries (kappa 0 is chance, 1 is full)",
    )


def _group_cell(group: "Performance") -> str:
    return f"{_percent(group.eer)} ({group.writers})" if group.writers else "no writers"


def _percent(rate: float | None, interval: "Interval | None" = None) -> str | None:
    if rate is None:
        return None
    span = f" ({interval[0] * 100:.1f} to {interval[1] * 100:.1f})" if interval else ""
    return f"{rate * 100:.1f} %{span}"
