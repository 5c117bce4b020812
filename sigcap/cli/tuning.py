"""Commands that measure the checks and the enrolment verdict on a corpus."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.analyze import CorpusPath
from sigcap.cli.opening import opened_corpus
from sigcap.cli.output import JsonFlag, print_json, print_table, progress_bar

commands = typer.Typer()


@commands.command(hidden=True)
def tune_checks(path: CorpusPath, as_json: JsonFlag = False) -> None:
    """Choose the quality checks' thresholds, and measure them on held-out writers."""
    from sigcap.analysis.tuning import thresholds
    from sigcap.analysis.tuning.trials import ProbeKind

    corpus = opened_corpus(path)
    with progress_bar("Trying the checks") as progress:
        tuning = thresholds.tune_checks(corpus, progress)
    if as_json:
        print_json(asdict(tuning))
        return
    print_table(
        ["Device", *(kind.heading for kind in ProbeKind)],
        (
            [device, *(100 * shares[kind] if kind in shares else None for kind in ProbeKind)]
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
        ["Writer", ProbeKind.SAME_SESSION.heading, ProbeKind.OTHER_SESSION.heading],
        (
            [writer, *(f"{alarms} of {takes}" for alarms, takes in kinds.values())]
            for writer, kinds in tuning.false_alarms.items()
            if any(alarms for alarms, _ in kinds.values())
        ),
        "\nWriters with a false alarm",
    )


@commands.command(hidden=True)
def tune_verdict(
    path: CorpusPath,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new SVG of the curves.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find which measure of five signatures best predicts the rejection of later ones."""
    from sigcap.analysis.tuning.discard import DISCARDED_SHARES, VERIFIERS, error_versus_discard

    corpus = opened_corpus(path)
    with progress_bar("Enrolling") as progress:
        result = error_versus_discard(corpus, progress)
    if plot:
        with plot.open("xb") as file:
            file.write(result.as_svg())
    if as_json:
        print_json(asdict(result) | {"discarded": DISCARDED_SHARES})
        return
    print_table(
        ["Verifier", "Measure", *(f"{share:.0%}" for share in DISCARDED_SHARES)],
        (
            [verifier, measure, *(100 * rate for rate in curve)]
            for verifier, curves in result.curves.items()
            for measure, curve in curves.items()
        ),
        f"Later signatures refused, %, by the share of {result.writers} writers set aside",
    )
    print_table(
        ["Verifier", "Measure", "Accepted", "Flagged"],
        (
            [verifier, measure, 100 * rates.accepted[verifier], 100 * rates.flagged[verifier]]
            for verifier in VERIFIERS
            for measure, rates in result.held_out.items()
        ),
        "\nLater signatures refused, %, with the flag's limit chosen on other writers",
    )
    print(f"\nBest: {result.winner}")
