"""Commands that maintain a study file: verify, repair, merge, withdraw and passphrase."""

import json
import os
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sigcap.cli.opening import opened_study, unlocked
from sigcap.cli.options import JsonFlag
from sigcap.cli.output import print_json, print_tables, progress_bar, warn
from sigcap.errors import SigcapError
from sigcap.words import counted

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

commands = typer.Typer()

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="A .sigcap file.")]


@commands.command()
def verify(
    path: StudyPath,
    complete: Annotated[
        bool, typer.Option("--complete", help="Also fail if the protocol has gaps.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Check a study for damage, and list what it still lacks."""
    from sigcap.analysis.tables import COUNT, TEXT, Table
    from sigcap.study import integrity
    from sigcap.study.errors import DamageError

    try:
        with opened_study(path, read_only=True) as study, progress_bar("Checking") as progress:
            result = integrity.check_integrity(study, progress)
    except DamageError as error:
        result = integrity.IntegrityReport(0, [str(error)], [], [])
    for note in result.notes:
        warn(note)
    gaps = [
        {
            "id": gap.signer.code,
            "genuine_owed": gap.genuine_owed,
            "forgers_owed": gap.forgers_owed,
            "due_back": gap.due_back.isoformat() if gap.due_back else None,
            "task_takes_owed": sum(gap.tasks_owed.values()),
        }
        for gap in result.gaps
    ]
    sound = not result.problems
    if as_json:
        state = {"sound": sound, "complete": sound and not gaps, "takes": result.takes}
        print_json(state | {"problems": result.problems, "gaps": gaps, "notes": result.notes})
    elif not sound:
        print("\n".join(result.problems))
    elif gaps:
        takes = counted(result.takes, "take")
        title = f"{path.name} is sound: {takes}. These signers are not complete:"
        columns = {"Signer": TEXT, "Genuine owed": COUNT, "Forgers owed": COUNT, "Due back": TEXT}
        if any(gap.tasks_owed for gap in result.gaps):
            columns["Task takes owed"] = COUNT
        rows = [list(gap.values())[: len(columns)] for gap in gaps]
        print_tables(Table("gaps", title, columns, rows))
    else:
        print(f"{path.name} is sound and complete: {counted(result.takes, 'take')}.")
    if not sound:
        raise SigcapError(f"{path.name} did not pass the integrity check.")
    if complete and gaps:
        raise SigcapError(f"{path.name} has signers who are not complete: {len(gaps)}.")


@commands.command()
def repair(path: StudyPath, as_json: JsonFlag = False) -> None:
    """Restore what is damaged in a study, from its backups."""
    from sigcap.study.repair import repair

    result = unlocked(lambda passphrase: repair(path, passphrase))
    _print_outcome(result, result.summary(), as_json)


@commands.command()
def merge(
    paths: Annotated[list[Path], typer.Argument(metavar="STUDY", help="The studies to join.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="The new study to write.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Join studies from several stations into a new one. The originals are left as they are."""
    from sigcap.analysis.tables import TEXT, Table
    from sigcap.study import merge

    with ExitStack() as stack:
        studies = [stack.enter_context(opened_study(path, read_only=True)) for path in paths]
        with progress_bar("Merging") as progress:
            result = merge.merge(studies, out, progress)
    renamed = [
        {"study": str(signer.study), "id": signer.code, "now": signer.new_code}
        for signer in result.renamed
    ]
    pending = [
        {"study": str(signer.study), "id": signer.code} for signer in result.still_to_withdraw
    ]
    for signer in result.still_to_withdraw:
        warn(f"{signer.code} has withdrawn but is still in {signer.study}: withdraw them there.")
    for warning in result.warnings:
        warn(warning)
    if as_json:
        counts = {"study": str(out), "signers": result.signers, "takes": result.takes}
        lists = {"renamed": renamed, "still_to_withdraw": pending, "warnings": result.warnings}
        print_json(counts | lists)
        return
    print(f"Wrote {out}: {counted(result.signers, 'signer')}, {counted(result.takes, 'take')}.")
    if renamed:
        rows = [list(entry.values()) for entry in renamed]
        columns = dict.fromkeys(["Study", "Code", "Now"], TEXT)
        print_tables(Table("renamed", "Some codes had been issued twice:", columns, rows))


@commands.command()
def withdraw(
    path: StudyPath,
    code: Annotated[str, typer.Argument(metavar="CODE", help="The code on the signer's slip.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Erase a signer from a study and its backups.

    All imitations of their signature are erased too.
    """
    from sigcap.study import withdrawal

    with opened_study(path) as study:
        study.signers.identify(code)  # Refuse an unknown code before asking.
        if not yes:
            typer.confirm(f"Erase {code} for good? This cannot be undone.", abort=True, err=True)
        result = withdrawal.withdraw(study, code)
    _print_outcome(result, result.summary(), as_json)


@commands.command()
def passphrase(
    path: StudyPath,
    remove: Annotated[bool, typer.Option("--remove", help="Store the study in the clear.")] = False,
) -> None:
    """Set or change the passphrase of a study and its backups.

    The new one is asked for, or read from SIGCAP_NEW_PASSPHRASE.
    """
    with opened_study(path) as study:
        new = None if remove else os.environ.get("SIGCAP_NEW_PASSPHRASE")
        if not (remove or new):
            new = typer.prompt(
                "New passphrase", hide_input=True, confirmation_prompt=True, err=True
            )
        missed = study.change_passphrase(new)
    print(f"{path.name} is {'no longer encrypted' if remove else 'under the new passphrase'}.")
    for backup in missed:
        warn(f"{backup} was left as it was: delete it, unless another copy of the study needs it.")


def _print_outcome(outcome: "DataclassInstance", summary: list[str], as_json: bool) -> None:
    if as_json:
        print_json(json.loads(json.dumps(asdict(outcome), default=str)))
    else:
        print("\n".join(summary))
