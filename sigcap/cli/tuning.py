"""Commands that measure the checks and the enrolment verdict on a corpus."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sigcap.cli.options import CorpusPath, JsonFlag
from sigcap.cli.output import print_json, print_tables, progress_bar
from sigcap.cli.reading import DataSetReader, reads_data_sets

if TYPE_CHECKING:
    from sigcap.corpus import Corpus

commands = typer.Typer()


@commands.command(hidden=True)
@reads_data_sets()
def tune_checks(
    reader: DataSetReader,
    path: CorpusPath,
    fit_on: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Choose the thresholds on this data set or study."),
    ] = None,
    visits: Annotated[
        bool, typer.Option("--visits", help="Replay whole visits, with and without mistakes.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Choose the quality checks' thresholds, and measure them on held-out writers."""
    from sigcap.analysis.tables import FORMATTED, TEXT, Table
    from sigcap.analysis.tuning import thresholds
    from sigcap.analysis.tuning.trials import ProbeKind

    corpus, training = reader.corpus(path), reader.corpus(fit_on) if fit_on else None
    if visits:
        _print_visit_rates(corpus, training, as_json)
        return
    with progress_bar("Trying the checks") as progress:
        tuning = thresholds.tune_checks(corpus, progress, training)
    if as_json:
        print_json(asdict(tuning))
        return
    print_tables(
        Table(
            "takes_queried",
            "Takes put to the operator, %",
            {"Device": TEXT} | {kind.heading: ".2f" for kind in ProbeKind},
            [
                [device, *(100 * shares[kind] if kind in shares else None for kind in ProbeKind)]
                for device, shares in tuning.queried.items()
            ],
        ),
        Table(
            "forgeries_queried",
            "Forgeries put to the operator",
            {"Forgery": TEXT, "%": ".2f"},
            [[attempt, 100 * share] for attempt, share in tuning.forgeries_queried.items()],
        ),
        Table(
            "false_alarms",
            "Writers with a false alarm",
            {
                "Writer": TEXT,
                ProbeKind.SAME_SESSION.heading: FORMATTED,
                ProbeKind.OTHER_SESSION.heading: FORMATTED,
            },
            [
                [writer, *(f"{alarms} of {takes}" for alarms, takes in counts.values())]
                for writer, counts in tuning.false_alarms.items()
                if any(alarms for alarms, _ in counts.values())
            ],
        ),
    )


def _print_visit_rates(corpus: "Corpus", training: "Corpus | None", as_json: bool) -> None:
    from sigcap.analysis.tables import TEXT, Table
    from sigcap.analysis.tuning.thresholds import folds
    from sigcap.analysis.tuning.visits import visit_rates

    with progress_bar("Replaying visits") as progress:
        rates = visit_rates(folds(corpus, training), progress)
    if as_json:
        print_json(asdict(rates))
        return
    print_tables(
        Table(
            "genuine_visits",
            "Visits without mistakes",
            {"Takes": "d", "With a finding, %": ".2f", "Queried, %": ".2f"},
            [[rates.takes, 100 * rates.with_finding, 100 * rates.queried]],
        ),
        Table(
            "mistaken_visits",
            "Visits with a mistake, %",
            {"Mistake": TEXT, "Takes": "d"}
            | dict.fromkeys(("Queried", "Rightly named", "Good takes queried"), ".1f"),
            [
                [name, each.takes, 100 * each.queried, 100 * each.named, 100 * each.good_queried]
                for name, each in rates.mistakes.items()
            ],
        ),
    )


@commands.command(hidden=True)
@reads_data_sets()
def tune_verdict(
    reader: DataSetReader,
    path: CorpusPath,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new SVG of the curves.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure how well the enrolment verdict, and other measures, predict later errors."""
    from sigcap.analysis.tables import TEXT, Table
    from sigcap.analysis.tuning.discard import DISCARDED_SHARES, VERIFIERS, error_versus_discard
    from sigcap.files import require_writable, write_atomically

    if plot:
        require_writable(plot)
    corpus = reader.corpus(path)
    with progress_bar("Enrolling") as progress:
        result = error_versus_discard(corpus, progress)
    if plot:
        write_atomically(plot, result.as_svg())
    if as_json:
        print_json(asdict(result) | {"discarded": DISCARDED_SHARES})
        return
    print_tables(
        Table(
            "discard_curves",
            f"Later signatures refused, %, by the share of {result.writers} writers set aside",
            {"Verifier": TEXT, "Measure": TEXT}
            | {f"{share:.0%}": ".2f" for share in DISCARDED_SHARES},
            [
                [verifier, measure, *(100 * rate for rate in curve)]
                for verifier, curves in result.curves.items()
                for measure, curve in curves.items()
            ],
        ),
        Table(
            "held_out",
            "Later signatures refused, %, with the flag's limit chosen on other writers",
            {"Verifier": TEXT, "Measure": TEXT, "Accepted": ".2f", "Flagged": ".2f"},
            [
                [verifier, measure, 100 * rates.accepted[verifier], 100 * rates.flagged[verifier]]
                for verifier in VERIFIERS
                for measure, rates in result.held_out.items()
            ],
        ),
    )
    print(f"\nBest: {result.winner}\n")
    verdicts = result.verdicts
    groups = {
        "flag or reject": (verdicts.flagged + verdicts.rejected, verdicts.errors_of_flagged),
        "accept": (1 - verdicts.flagged - verdicts.rejected, verdicts.errors_of_rest),
    }
    print_tables(
        Table(
            "verdicts",
            f"The verdict on the first five of {verdicts.enrolments} writers, and later errors, %",
            {"Verdict": TEXT, "Writers": ".1f", "Refused": ".1f", "Forgeries accepted": ".1f"},
            [
                [name, *(rate and 100 * rate for rate in (share, errors.refused, errors.accepted))]
                for name, (share, errors) in groups.items()
            ],
        )
    )
    print(f"\nRejected: {verdicts.rejected:.1%}")
    if verdicts.rho is not None:
        print(f"Rank correlation of strength with the margin: {verdicts.rho:.2f}")
