"""Commands that measure the checks and the enrolment verdict on a corpus, and set them again."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.output import JsonFlag, print_json, print_table, progress_bar

commands = typer.Typer()

CorpusPath = Annotated[Path, typer.Argument(metavar="PATH", help="A study or a data-set folder.")]
SaveFlag = Annotated[bool, typer.Option("--save", help="Replace the limits inside the package.")]


@commands.command(hidden=True)
def tune_checks(path: CorpusPath, save: SaveFlag = False, as_json: JsonFlag = False) -> None:
    """Choose the quality checks' thresholds, and measure them on held-out writers."""
    import sigcap
    from sigcap.analysis import thresholds
    from sigcap.analysis.check_trials import Case
    from sigcap.engine.checks.thresholds import FILE

    with progress_bar("Trying the checks") as progress:
        tuning = thresholds.tune_checks(sigcap.load(path), progress)
    if save:
        _save(FILE, asdict(tuning.thresholds))
    if as_json:
        print_json(asdict(tuning))
        return
    print_table(
        ["Device", *Case],
        (
            [device, *(100 * shares[case] if case in shares else None for case in Case)]
            for device, shares in tuning.queried.items()
        ),
        "Takes put to the operator, %",
    )
    print_table(
        ["Forgery", "%"],
        ([kind, 100 * share] for kind, share in tuning.forgeries_queried.items()),
        "\nForgeries put to the operator",
    )
    print_table(
        ["Writer", Case.SAME_SITTING, Case.OTHER_SITTING],
        (
            [writer, *(f"{alarms} of {takes}" for alarms, takes in cases.values())]
            for writer, cases in tuning.false_alarms.items()
            if any(alarms for alarms, _ in cases.values())
        ),
        "\nWriters with a false alarm",
    )


def _save(file: Path, limits: object) -> None:
    import json

    file.write_text(json.dumps(limits, indent=2) + "\n", "utf-8")
