"""`sigcap import` and `sigcap export`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.opening import unlocked
from sigcap.cli.options import FORMAT_HELP, CorpusPath, FormatOption, JsonFlag
from sigcap.cli.output import print_json, progress_bar, warn

commands = typer.Typer()


@commands.command("import")
def import_(
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH", help="A data-set folder, a signature file or another study."
        ),
    ],
    study: Annotated[
        Path, typer.Argument(metavar="STUDY", help="The study, which is made if there is none.")
    ],
    format: FormatOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Bring a data set into a study. Importing it again adds nothing."""
    from sigcap.exchange.importing import ImportResult, import_into

    def run(passphrase: str | None) -> ImportResult:
        with progress_bar("Importing") as progress:
            return import_into(study, path, format, passphrase=passphrase, progress=progress)

    result = unlocked(study, run)
    _print_result(result.summary, asdict(result.counts), result.problems, as_json)


@commands.command("export")
def export_(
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
    source_format: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help=FORMAT_HELP)
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write takes as files, with a manifest.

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
                source_format=source_format,
                passphrase=passphrase,
                progress=progress,
            )

    result = unlocked(path, run)
    if result.left_out:
        warn(f"{result.left_out:,} takes lack consent to be published; --internal includes them.")
    _print_result(
        result.summary, asdict(result) | {"folder": str(folder)}, result.problems, as_json
    )


def _print_result(
    summary: str, counts: dict[str, object], problems: list[str], as_json: bool
) -> None:
    for problem in problems:
        warn(problem)
    if as_json:
        print_json(counts | {"problems": problems})
    else:
        print(summary)
