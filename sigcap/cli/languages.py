"""`sigcap languages`: the languages in which signers can be addressed."""

from typing import Annotated

import typer

from sigcap.cli.output import warn
from sigcap.errors import SigcapError

commands = typer.Typer()


@commands.command()
def languages(
    add: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Start your own file for a language, such as it."),
    ] = None,
) -> None:
    """List the signers' languages, and check your own files for them."""
    from sigcap.languages import available_languages, catalogues, lab_files

    if add is not None:
        print(f"Fill in {lab_files.start_file(add)}, then check it with `sigcap languages`.")
        return
    has_mistake = False
    for code in available_languages():
        print(f"{code:<7} {catalogues.full_name(code)}")
        try:
            for remark in lab_files.remarks_on(code):
                print(f"{'':<7} {remark}")
        except SigcapError as error:
            warn(str(error))
            has_mistake = True
    if has_mistake:
        raise typer.Exit(1)
