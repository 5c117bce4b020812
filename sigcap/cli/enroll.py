"""`sigcap enroll`: the enrolment check, for a clerk or for another program."""

from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.options import JsonFlag
from sigcap.cli.output import print_json, warn

commands = typer.Typer()

_EXIT_CANCELLED = 3


@commands.command()
def enroll(
    kiosk: Annotated[
        bool, typer.Option("--kiosk", help="No clerk: exit as soon as there is a verdict.")
    ] = False,
    as_json: JsonFlag = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new folder for the takes and the verdict.")
    ] = None,
) -> None:
    """Take five signatures and say whether they are fit to enrol."""
    if out:
        _require_writable(out)
    from sigcap.flows.enrolment import EnrolmentRecord
    from sigcap.ui.app import run_app
    from sigcap.ui.enrolment.screen import EnrolmentScreen

    records: list[EnrolmentRecord] = []
    run_app(lambda shell: EnrolmentScreen(shell, kiosk=kiosk, finished=records.append))
    if not records:
        warn("The enrolment check ended without a verdict.")
        raise typer.Exit(_EXIT_CANCELLED)
    record = records[0]
    try:
        if out:
            record.save(out)
    finally:  # After saving, so that a caller who has read the verdict finds the files there.
        if as_json:
            print_json(record.as_json())
        else:
            verdict = record.verdict
            print(f"{verdict.decision}: {verdict.reason} {verdict.advice}".rstrip())


def _require_writable(folder: Path) -> None:
    """Try saving an empty folder, so that a bad `--out` is refused before anyone signs."""
    from sigcap.files import atomic_folder

    existed = folder.exists()
    with atomic_folder(folder):
        pass
    if not existed:
        folder.resolve().rmdir()
