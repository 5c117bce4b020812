"""`sigcap enroll`: the enrolment check, for a clerk or for another program."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from sigcap.cli.options import JsonFlag, LanguageOption
from sigcap.cli.output import print_json, warn
from sigcap.languages import ENGLISH, Language, load_language

if TYPE_CHECKING:
    from sigcap.flows.enrolment_record import EnrolmentRecord
    from sigcap.flows.verification import Verification, VerificationRecord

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
    against: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Check one signature against this earlier --out."),
    ] = None,
    clerk_number: Annotated[
        str,
        typer.Option(
            metavar="TEXT",
            help="Your own number for the enrolment, saved with it."
            " With --against, the number that it must have.",
        ),
    ] = "",
    language: LanguageOption = None,
) -> None:
    """Take five signatures and say whether they are fit to enrol.

    With --against, take one and check it against a saved enrolment.
    """
    spoken = load_language(language) if language else ENGLISH
    if out:
        _require_writable(out)
    record: EnrolmentRecord | VerificationRecord
    if against:
        record, summary = _verify(against, kiosk, clerk_number, spoken)
    else:
        record, summary = _enrol(kiosk, clerk_number, spoken)
    try:
        if out:
            record.save(out)
    finally:  # After saving, so that a caller who has read the verdict finds the files there.
        if as_json:
            print_json(record.as_json())
        else:
            print(summary)


def _enrol(kiosk: bool, clerk_number: str, language: Language) -> "tuple[EnrolmentRecord, str]":
    """Run the window, and return the record with a line that sums it up."""
    from sigcap.ui.app import run_app
    from sigcap.ui.enrolment.screen import EnrolmentScreen

    records: list[EnrolmentRecord] = []
    run_app(
        partial(
            EnrolmentScreen,
            kiosk=kiosk,
            clerk_number=clerk_number,
            language=language,
            finished=records.append,
        )
    )
    if not records:
        _give_up("The enrolment check ended without a verdict.")
    verdict = records[0].verdict
    return records[0], f"{verdict.outcome}: {verdict.reason} {verdict.advice}".rstrip()


def _verify(
    folder: Path, kiosk: bool, clerk_number: str, language: Language
) -> "tuple[VerificationRecord, str]":
    """As `_enrol`, for one signature against the enrolment in `folder`."""
    from sigcap.flows.enrolment_folder import read_enrolment

    enrolment = read_enrolment(folder, clerk_number)

    from sigcap.flows.verification_words import summary
    from sigcap.ui.app import run_app
    from sigcap.ui.enrolment.verification import VerificationScreen

    flows: list[Verification] = []
    run_app(
        partial(
            VerificationScreen,
            enrolment=enrolment,
            kiosk=kiosk,
            language=language,
            finished=flows.append,
        )
    )
    if not flows or flows[0].record is None:
        _give_up((flows and flows[0].failure) or "The check ended without a result.")
    return flows[0].record, summary(flows[0].record)


def _give_up(reason: str) -> NoReturn:
    warn(reason)
    raise typer.Exit(_EXIT_CANCELLED)


def _require_writable(folder: Path) -> None:
    """Try saving an empty folder, so that a bad `--out` is refused before anyone signs."""
    from sigcap.files import atomic_folder

    existed = folder.exists()
    with atomic_folder(folder):
        pass
    if not existed:
        folder.resolve().rmdir()
