"""Commands for a study's protocol: list its versions, write one out, and amend it."""

from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.care import StudyPath
from sigcap.cli.opening import opened_study
from sigcap.cli.options import JsonFlag
from sigcap.cli.output import print_json, print_tables
from sigcap.errors import SigcapError

commands = typer.Typer()


@commands.command()
def protocol(
    path: StudyPath,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="Write the protocol to a new TOML file."),
    ] = None,
    number: Annotated[
        int | None, typer.Option(metavar="N", help="That version, and not the one in force.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the versions of a study's protocol, or write one out."""
    from sigcap.analysis.tables import COUNT, TEXT, Table
    from sigcap.files import atomic_file
    from sigcap.flows.amending import history

    with opened_study(path, read_only=True) as study:
        versions = history(study)
    if number is not None and not 1 <= number <= len(versions):
        raise SigcapError(f"{path.name} has no version {number}: its last is {len(versions)}.")
    if out or number:
        versions = [
            (each, changes)
            for each, changes in versions
            if (each.number == number if number else each.in_force)
        ]
    if out:
        with atomic_file(out) as temporary:
            temporary.write_bytes(versions[0][0].protocol.to_toml().encode())
    rows = [
        {
            "number": each.number,
            "made": f"{each.made:%Y-%m-%d}",
            "takes": each.takes,
            "consent_version": each.protocol.consent.version,
            "in_force": each.in_force,
            "changes": changes,
        }
        for each, changes in versions
    ]
    if as_json:
        print_json({"versions": rows})
    elif out:
        print(f"Wrote version {rows[0]['number']} of the protocol to {out}.")
    else:
        columns = {"Version": COUNT, "Made": TEXT, "Takes": COUNT}
        columns |= dict.fromkeys(("Consent", "In force", "Differs from the one before in"), TEXT)
        cells = [
            [*list(row.values())[:4], "yes" if each.in_force else "", ", ".join(changes)]
            for row, (each, changes) in zip(rows, versions, strict=True)
        ]
        print_tables(Table("versions", f"The protocol of {path.name}", columns, cells))


@commands.command()
def amend(
    path: StudyPath,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A protocol file.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Put a changed protocol in force, as a new version.

    FILE is a whole protocol, as `sigcap protocol --out` writes it. Without based_on, it need hold
    only the changes.
    """
    from sigcap.flows.amending import preview

    with opened_study(path, read_only=dry_run) as study:
        new = study.protocol.amended_by(file)
        amendment = preview(study, new)
        if not dry_run:
            study.amend(new)
    if as_json:
        effects = {"changes": amendment.changes, "consequences": amendment.consequences}
        print_json({"number": amendment.number, "amended": not dry_run} | effects)
        return
    state = "would change" if dry_run else "is in force. It changes"
    print(f"Version {amendment.number} {state}: {', '.join(amendment.changes)}.")
    for sentence in amendment.consequences:
        print(sentence)
