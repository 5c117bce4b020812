"""Fit the scale of strength, and write it to sigcap/engine/strength.json.

Given several data sets, it also prints how each fares under a scale fitted on the others alone.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from operator import attrgetter
from statistics import fmean

import numpy as np

from sigcap.analysis.tuning.trials import as_recorded, position_only
from sigcap.analysis.tuning.verdicts import Enrolled, Errors, enrolments, verdict_rates
from sigcap.arrays import Floats
from sigcap.corpus import Corpus
from sigcap.engine.strength import SCALE_FILE, Scale
from sigcap.engine.verifiers.dynamics import Detail
from sigcap.errors import SigcapError
from sigcap.signature import Signature
from tools.command import run_on_data_sets

DIGITS = 3
FEWEST_FORGED = 10
TRAITS = "copy_margin", "agreement", "stroke_time"
RIDGE = 0.5  # Of each trait's variance. It shares the weight between traits that go together.
DEVICES: dict[Detail, Callable[[Signature], Signature]] = {
    Detail.POSITION: lambda take: replace(position_only(take), contact=np.ones(len(take), bool)),
    Detail.LIFTS: position_only,
    Detail.PRESSURE: lambda take: replace(take, azimuth=None, altitude=None),
    Detail.TILT: as_recorded,
}


class Database:
    """A corpus's enrolments at each level of detail: each writer's `first`, and `every` one."""

    def __init__(self, corpus: Corpus) -> None:
        self.name = corpus.name
        self.first: dict[Detail, list[Enrolled]] = {}
        self.every: dict[Detail, list[Enrolled]] = {}
        for detail, device in DEVICES.items():
            writers = [enrolments(writer, device) for writer in corpus.values()]
            self.first[detail] = [enrolled[0] for enrolled in writers if enrolled]
            self.every[detail] = [each for enrolled in writers for each in enrolled]
        complete = [each for each in self.first[Detail.TILT] if each.traits.detail is Detail.TILT]
        if sum(each.margin is not None for each in complete) < FEWEST_FORGED:
            raise SigcapError(
                f"Fitting needs {FEWEST_FORGED} forged writers with over five genuine signatures,"
                f" with pressure and tilt, which {corpus.name} does not have."
            )

    def typical(self, detail: Detail) -> list[float]:
        """The mean of each trait in people's first five. Stroke time needs a device with lifts."""
        return [
            fmean(
                value
                for each in self.first[Detail.TILT if name == "stroke_time" else detail]
                if (value := getattr(each.traits, name)) is not None
            )
            for name in TRAITS
        ]


def fit(databases: Sequence[Database]) -> Scale:
    """Regress the margin on the traits, then standardise. Every database weighs the same."""
    # Centred within each database, because their forgers are not equally good.
    covariance = sum(
        np.cov(_table([each for each in database.every[detail] if each.margin]).T)
        for database in databases
        for detail in (Detail.LIFTS, Detail.TILT)
    )
    among_traits, with_margin = np.hsplit(np.asarray(covariance)[:-1], [len(TRAITS)])
    ridge = RIDGE * np.diag(among_traits.diagonal())
    weights = np.linalg.solve(among_traits + ridge, with_margin).ravel()

    # People settle as they go on signing, so the population is their first five.
    weights /= max(np.std(_table(each.first[Detail.TILT])[:, :-1] @ weights) for each in databases)
    typical = {
        detail.name.lower(): _by_trait(
            np.mean([each.typical(detail) for each in databases], axis=0)
        )
        for detail in Detail
    }
    return Scale(_by_trait(weights), typical)


def held_out(databases: Sequence[Database]) -> str:
    """A Markdown table of each database under the scale of the others."""
    lines = [
        "| Data set | Pressure | Enrolments | ρ | Rejected | Flagged | Their errors | The rest's |",
        "|---" * 8 + "|",
    ]
    for database in databases:
        scale = fit([other for other in databases if other is not database])
        for detail, pressure in (Detail.TILT, "yes"), (Detail.LIFTS, "no"):
            for which, enrolled in ("first", database.first), ("all", database.every):
                rates = verdict_rates(enrolled[detail], scale)
                lines.append(
                    f"| {database.name} | {pressure} | {which} {rates.enrolments}"
                    f" | {rates.rho:.2f} | {100 * rates.rejected:.1f} | {100 * rates.flagged:.1f}"
                    f" | {_sum(rates.errors_of_flagged)} | {_sum(rates.errors_of_rest)} |"
                )
    return "\n".join(lines)


def fit_strength(corpora: Sequence[Corpus]) -> str:
    databases = list(map(Database, corpora))
    text = json.dumps(asdict(fit(databases)), indent=1) + "\n"
    SCALE_FILE.write_text(text, encoding="utf-8", newline="\n")
    table = f"{held_out(databases)}\n\n" if len(databases) > 1 else ""
    return f"{table}Wrote {SCALE_FILE}"


def _table(enrolled: Sequence[Enrolled]) -> Floats:
    """Rows of the traits and the margin, where the stroke time is known."""
    known = (each for each in enrolled if each.traits.stroke_time is not None)
    return np.array([(*attrgetter(*TRAITS)(each.traits), each.margin) for each in known], float)


def _by_trait(values: Floats) -> dict[str, float]:
    return dict(zip(TRAITS, values.round(DIGITS).tolist(), strict=True))


def _sum(errors: Errors) -> str:
    shares = errors.refused, errors.accepted
    return " + ".join("none" if share is None else f"{100 * share:.1f}" for share in shares)


if __name__ == "__main__":
    run_on_data_sets(fit_strength, __doc__)
