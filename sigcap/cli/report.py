"""The commands that compare corpora and write the report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sigcap.cli.analyze import (
    CorpusPath,
    FormatOption,
    NormsOption,
    SeedOption,
    named_norms,
)
from sigcap.cli.opening import opened_corpus, opened_study
from sigcap.cli.output import JsonFlag, print_json, print_table, progress_bar, warn

if TYPE_CHECKING:
    from sigcap.analysis.comparison import Comparison, Person, Share

commands = typer.Typer()


@commands.command()
def compare(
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
    norms: NormsOption = None,
    format_name: FormatOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare two corpora or sessions, and list who changed category.

    Both sides are labelled by the same boundaries.
    """
    from sigcap.analysis.comparison import compare, session_of

    labels = None if norms is None else named_norms(norms)
    one = other = opened_corpus(first, format_name)
    if second:
        other = opened_corpus(second, format_name)
    else:
        sessions, same_people = sessions or (1, 2), same_people is not False
    if sessions:
        one, other = session_of(one, sessions[0]), session_of(other, sessions[1])
    with progress_bar("Measuring writers") as progress:
        result = compare(one, other, progress, norms=labels, same_people=same_people)
    if as_json:
        print_json(result.as_json())
    else:
        _print_shares(result)
        _print_changes(result)
    for note in result.notes:
        warn(note)


@commands.command()
def report(
    path: CorpusPath,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    signatures: Annotated[
        bool,
        typer.Option("--signatures", help="Show example signatures, of those who agreed to it."),
    ] = False,
    published_only: Annotated[
        bool,
        typer.Option("--published-only", help="Analyse only the takes that may be published."),
    ] = False,
    cluster: Annotated[
        bool, typer.Option("--cluster", help="Label by clustering on itself, as in the papers.")
    ] = False,
    seed: SeedOption = 0,
    format_name: FormatOption = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier report.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a self-contained HTML report.

    Its tables go as CSV into a folder beside it.
    """
    from sigcap.analysis.report import tables_folder, write_report
    from sigcap.exchange.loading import is_study

    source = (
        opened_study(path, read_only=True) if is_study(path) else opened_corpus(path, format_name)
    )
    with progress_bar("Writing the report") as progress:
        write_report(
            source,
            out,
            progress,
            signatures=signatures,
            published_only=published_only,
            cluster=cluster,
            seed=seed,
            overwrite=force,
        )
    if as_json:
        print_json({"report": str(out), "tables": str(tables_folder(out))})
    else:
        print(f"Wrote {out}, and its tables in {tables_folder(out)}.")


def _print_shares(result: "Comparison") -> None:
    from sigcap.analysis.comparison import ENTROPIES, animal_shares, level_shares, medians

    def cell(share: "Share") -> str | None:
        return None if share.share is None else f"{share.writers} ({share.share:.0%})"

    columns: list[dict[str, object]] = []
    for side in result.sides:
        column: dict[str, object] = {"Writers": len(side.profiles)}
        for measure, short in ENTROPIES.items():
            shares = reversed(level_shares(side, measure).items())
            column |= {f"{short} {level}": cell(share) for level, share in shares}
        column |= {f"{a.title()}: {a.meaning}": cell(s) for a, s in animal_shares(side).items()}
        column |= {f"Median {name.replace('_', ' ')}": v for name, v in medians(side).items()}
        columns.append(column)
    print_table(
        ("", result.first.name, result.second.name),
        ((name, value, columns[1][name]) for name, value in columns[0].items()),
        title=f"Common boundaries: {result.first.norms.origin}",
    )


def _print_changes(result: "Comparison") -> None:
    def row(person: "Person") -> tuple[str, ...]:
        return (
            person.id,
            "{:.2f} -> {:.2f}".format(*person.personal_entropy),
            *(
                " -> ".join(each or "-" for each in pair)
                for pair in (person.pe_level, person.re_level)
            ),
            " -> ".join(animals[-1].title() for animals in person.animals),
            "borderline" * person.borderline,
        )

    if not (people := result.people):
        return
    moved = sum(person.changed_pe for person in people)
    print_table(
        ("From", *(f"to {level}" for level in result.moves)),
        ((level, *counts.values()) for level, counts in result.moves.items()),
        title=f"\n{moved} of {len(people)} people changed PE category ({moved / len(people):.0%})",
    )
    if changed := [person for person in people if person.changed]:
        print_table(
            ("Writer", "PE", "PE category", "RE category", "Animal", "Note"),
            map(row, changed),
            title="\nWho changed a category",
        )
