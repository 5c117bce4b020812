"""`sigcap import`, `sigcap export` and `sigcap describe`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from sigcap.cli.opening import opened_study, unlocked
from sigcap.cli.options import CorpusPath, JsonFlag
from sigcap.cli.output import print_json, print_tables, progress_bar, warn
from sigcap.cli.reading import DataSetReader, reads_data_sets
from sigcap.words import counted, listed

commands = typer.Typer()


@commands.command("import")
@reads_data_sets()
def import_(
    reader: DataSetReader,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH", help="A data-set folder, a signature file or another study."
        ),
    ],
    study: Annotated[
        Path | None,
        typer.Argument(metavar="STUDY", help="The study, which is made if there is none."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what is understood of PATH.")
    ] = False,
    decrypt: Annotated[
        bool, typer.Option("--decrypt", help="Let an encrypted study go into a plain one.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Take every changed file for a correction of its take."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Bring a data set into a study.

    Importing the same folder again doubles nothing, and takes over what you have corrected.
    """
    if dry_run:
        _show_preview(reader, path, as_json)
        return
    if study is None:
        raise typer.BadParameter(
            "name the study to import into, or add --dry-run", param_hint="STUDY"
        )
    from sigcap.exchange.importing import ImportResult, import_into

    def run(passphrase: str | None) -> ImportResult:
        with progress_bar("Importing") as progress:
            return import_into(
                study,
                path,
                reader.options,
                passphrase=passphrase,
                decrypt=decrypt,
                replace=replace,
                progress=progress,
            )

    result = unlocked(run)
    reader.report(result.problems, [*result.doubts, *result.counts.warnings])
    _print_result(result.summary, asdict(result.counts), result.problems, as_json)


def _show_preview(reader: DataSetReader, path: Path, as_json: bool) -> None:
    from sigcap.analysis.tables import COUNT, TEXT, Table
    from sigcap.exchange.preview import Preview, preview

    def run(passphrase: str | None) -> Preview:
        with progress_bar("Reading") as progress:
            return preview(path, reader.options, passphrase, progress)

    found = unlocked(run)
    if as_json:
        print_json(found.as_json())
    else:
        columns = {"Writer": TEXT, "Genuine": COUNT, "Forgeries": COUNT, "Forgers": COUNT}
        columns |= dict.fromkeys(("Sessions", "First genuine take", "First forgery"), TEXT)
        rows = [
            [
                *(each.id, each.genuine, each.forgeries, len(each.forgers)),
                *(", ".join(map(str, each.sessions)), each.genuine_example, each.forged_example),
            ]
            for each in found.writers
        ]
        print_tables(Table("writers", "", columns, rows))
        print("", *found.summary, *(f"- {each}" for each in found.assumptions), sep="\n")
        print("Nothing was imported.")
    reader.report(found.problems, found.doubts)


@commands.command("export")
@reads_data_sets("--from")
def export_(
    reader: DataSetReader,
    path: CorpusPath,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    format: Annotated[
        str, typer.Option(metavar="NAME", help="csv, svc2004, svc, inkml, iso, svg or png.")
    ] = "csv",
    raw: Annotated[
        bool, typer.Option("--raw", help="Add each take's samples as the tablet delivered them.")
    ] = False,
    internal: Annotated[
        bool,
        typer.Option("--internal", help="For the lab's own use: add what may not be published."),
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a finished database: the takes, their tables and a README.

    Only takes whose signers agreed to publication are written.
    """
    from sigcap.exchange.exporting import Exported, export

    def run(passphrase: str | None) -> Exported:
        with progress_bar("Exporting") as progress:
            return export(
                path,
                folder,
                format,
                raw=raw,
                internal=internal,
                source_format=reader.options,
                passphrase=passphrase,
                progress=progress,
            )

    result = unlocked(run)
    reader.report(result.problems, result.doubts)
    if result.left_out:
        lacking = counted(result.left_out, "take lacks", "takes lack")
        warn(f"{lacking} consent to be published; --internal includes every take.")
    if result.missing and not internal:
        warn(f"The export lacks its {listed(result.missing)}: see `sigcap describe --help`.")
    _print_result(
        result.summary, asdict(result) | {"folder": str(folder)}, result.problems, as_json
    )


def _text_option(help: str) -> Any:
    return typer.Option(metavar="TEXT", help=help)


@commands.command()
def describe(
    path: Annotated[Path, typer.Argument(metavar="STUDY", help="The study to describe.")],
    title: Annotated[str | None, _text_option("The database's title.")] = None,
    authors: Annotated[
        list[str] | None,
        typer.Option("--author", metavar="NAME", help="Repeat it for all the authors, in order."),
    ] = None,
    institution: Annotated[str | None, _text_option("Where it was collected.")] = None,
    licence: Annotated[
        str | None,
        typer.Option(
            "--licence",
            "--license",
            metavar="TEXT",
            help="Such as CC-BY-4.0, a web address, or your terms.",
        ),
    ] = None,
    ethics: Annotated[str | None, _text_option("Who approved the study, and the number.")] = None,
    citation: Annotated[str | None, _text_option("What those who use it should cite.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Enter or show a study's title, authors and terms.

    Its exports and reports open with them. What is not given stays as it is, and "" removes it.
    """
    from sigcap.study.description import LABELS

    values = title, authors, institution, licence, ethics, citation
    changes: dict[str, Any] = {
        name: value for name, value in zip(LABELS, values, strict=True) if value is not None
    }
    with opened_study(path, read_only=not changes) as study:
        if changes:
            study.describe(replace(study.description, **changes))
        description = study.description
    if as_json:
        print_json(asdict(description))
        return
    for name, text in description.texts.items():
        print(f"{LABELS[name].capitalize()}: {text or '(not stated)'}")


def _print_result(
    summary: str, counts: dict[str, object], problems: list[str], as_json: bool
) -> None:
    if as_json:
        print_json(counts | {"problems": problems})
    else:
        print(summary)
