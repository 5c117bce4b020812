"""The report's sections on the verifiers: error rates by group, and the score-based menageries."""

from collections.abc import Callable, Mapping
from dataclasses import astuple
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from sigcap.analysis.error_rates import Performance
from sigcap.analysis.evaluation import Evaluation, VerifierResult
from sigcap.analysis.report.document import Block, Figure, Section
from sigcap.analysis.report.evidence import Evidence
from sigcap.analysis.report.plotting import ANIMALS, LEVELS, Look, chart, finish, scatter
from sigcap.analysis.tables import COUNT, INTERVAL, PERCENT, TEXT, Table, percent
from sigcap.engine.menagerie import Animal

ChartGroups = Mapping[str, tuple[Performance, Look]]
Draw = Callable[[str, VerifierResult, Axes], None]

_NO_EER = "No writer has six genuine signatures and a forgery, so there is no error rate."
_DODDINGTON = Animal.GOAT, Animal.SHEEP, Animal.LAMB
_RATES = {
    "Writers": COUNT,
    "EER": PERCENT,
    "95 % interval": INTERVAL,
    "EER per writer": PERCENT,
    "Its 95 % interval": INTERVAL,
}


def sections(evidence: Evidence) -> list[Section]:
    return [_error_rates(evidence.evaluation), _score_menageries(evidence)]


def _by_pe(each: VerifierResult) -> ChartGroups:
    return {f"{level} PE": (each.by_pe[level], look) for level, look in LEVELS.items()}


def _by_re(each: VerifierResult) -> ChartGroups:
    return {f"{level} RE": (each.by_re[level], look) for level, look in LEVELS.items()}


def _by_animal(each: VerifierResult, doddington: bool) -> ChartGroups:
    chosen = (animal for animal in ANIMALS if (animal in _DODDINGTON) is doddington)
    return {animal.title(): (each.by_animal[animal], ANIMALS[animal]) for animal in chosen}


_GROUPINGS: dict[str, tuple[Callable[[VerifierResult], ChartGroups], str]] = {
    "PE category": (_by_pe, "Figs 5 and 7"),
    "RE category": (_by_re, "Figs 6 and 8"),
    "animal: Goats, Sheep and Lambs": (partial(_by_animal, doddington=True), "Figs 16 and 17"),
    "animal: Worms, Chameleons, Phantoms and Doves": (
        partial(_by_animal, doddington=False),
        "Figs 18 and 19",
    ),
}


def _error_rates(evaluation: Evaluation) -> Section:
    def rates(each: Performance) -> tuple[object, ...]:
        pooled = each.eer, each.eer_interval
        return each.writers, *pooled, each.eer_per_writer, each.eer_per_writer_interval

    verifiers = evaluation.verifiers
    scored = any(each.overall.writers for each in verifiers.values())
    grouped = [
        (group, name, *rates(grouping(each)[group][0]))
        for grouping, _ in _GROUPINGS.values()
        for group in grouping(verifiers["tuned"])
        for name, each in verifiers.items()
    ]
    blocks: list[Block] = [
        "Three verifiers meet skilled forgeries under the 2016 paper's protocol. The equal error "
        "rate (EER) uses one threshold for a whole group; the EER per writer is the mean with each "
        "writer's own threshold. Intervals come from resampling the writers.",
        Table(
            "error-rates",
            "Equal error rates",
            {"Verifier": TEXT} | _RATES | {"Threshold": ".3g"},
            [(n, *rates(each.overall), each.overall.threshold) for n, each in verifiers.items()]
            * scored,
            "The tuned verifier was fitted on SVC2004 Task 2: its rates there are not held out.",
            _NO_EER,
        ),
    ]
    blocks += [
        _figure(
            evaluation,
            f"DET curves by {by}",
            f"The keys give writers and EER. An empty group has no curve, nor has one without "
            f"errors (2016, {figures}).",
            partial(det, grouping),
            scored,
            _NO_EER,
        )
        for by, (grouping, figures) in _GROUPINGS.items()
    ]
    blocks += [
        _figure(
            evaluation,
            "False rejections against the threshold, by PE category",
            "The 2016 paper found most for high PE (Figs 9 and 10).",
            partial(against_threshold, "PE"),
            any(each.frr_by_pe for each in verifiers.values()),
            "No writer has the six genuine signatures that a rejection rate needs.",
        ),
        _figure(
            evaluation,
            "False acceptances against the threshold, by RE category",
            "The 2016 paper found most for low RE (Figs 11 and 12).",
            partial(against_threshold, "RE"),
            any(each.far_by_re for each in verifiers.values()),
            "No writer has both an RE category and forgery scores.",
        ),
        Table(
            "error-rates-by-group",
            "Equal error rates by category and animal",
            {"Group": TEXT, "Verifier": TEXT} | _RATES,
            grouped * scored,
            if_empty=_NO_EER,
        ),
    ]
    return Section("Verification", blocks)


def _score_menageries(evidence: Evidence) -> Section:
    evaluation = evidence.evaluation
    verifiers = evaluation.verifiers
    places = [each.menagerie.values() for each in verifiers.values()]
    if_empty = "This needs three writers with genuine and forgery scores."
    return Section(
        "Menageries by score",
        [
            "Animals can also be found by clustering each writer's mean genuine score and mean "
            "forgery score. The 2016 paper's case for entropy is that those animals change with "
            "the verifier.",
            _figure(
                evaluation,
                "The menagerie of each verifier",
                "Scores are distances: lower is closer (2016, Figs 3 and 4).",
                score_zoo,
                any(place.forged for each in places for place in each),
                if_empty,
            ),
            Table(
                "animals-by-score",
                "Writers of each animal",
                {"Animal": TEXT, "By entropy": COUNT} | {f"By {name}": COUNT for name in verifiers},
                [
                    (a.title(), len(names), *(sum(a in p.animals for p in each) for each in places))
                    for a, names in evidence.survey.animals.items()
                    if any(places)
                ],
                if_empty=if_empty,
            ),
            Table(
                "agreement",
                "Agreement between the menageries",
                {"Menagerie": TEXT, "Against": TEXT, "Writers": COUNT, "Same animals": PERCENT}
                | {"Kappa": "+.2f", "Same genuine level": PERCENT, "Same forgery level": PERCENT},
                [astuple(each) for each in evaluation.agreements if each.writers],
                "Cohen's kappa is 0 for what chance would give, and 1 for full agreement.",
                if_empty,
            ),
        ],
    )


def _figure(
    evaluation: Evaluation, title: str, note: str, draw: Draw, possible: bool, if_empty: str
) -> Figure:
    """A panel for each verifier."""
    panels = [partial(draw, name, each) for name, each in evaluation.verifiers.items()]
    svg = chart([panels], 3.1, key=draw is score_zoo) if possible else None
    return Figure(title, note, svg, if_empty)


_DET_TICKS = np.array([0.2, 1, 5, 20, 50, 80])


def det(
    grouping: Callable[[VerifierResult], ChartGroups], name: str, each: VerifierResult, axes: Axes
) -> None:
    from scipy.special import ndtri

    for group, (result, look) in grouping(each).items():
        if result.curve and result.eer is not None:
            far, frr = ndtri(np.clip([result.curve.far, result.curve.frr], 1e-6, 1 - 1e-6))
            label = f"{group} ({result.writers:,}): {percent(result.eer)}"
            axes.plot(far, frr, look.dash, color=look.color, label=label)
    ticks, labels = ndtri(_DET_TICKS / 100), [f"{tick:g}" for tick in _DET_TICKS]
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    limits = ndtri([0.001, 0.95])
    axes.set(xlim=limits, ylim=limits)
    axes.grid()
    finish(axes, name, "False acceptances (%)", "False rejections (%)", "upper right")


def against_threshold(entropy: str, name: str, each: VerifierResult, axes: Axes) -> None:
    rates = each.frr_by_pe if entropy == "PE" else each.far_by_re
    for level, look in LEVELS.items():
        if level in rates:
            label = f"{level} {entropy}"
            axes.plot(each.thresholds, 100 * rates[level], look.dash, color=look.color, label=label)
    if rates:
        # A few wild forgeries would squeeze everything else into a corner.
        settled = np.array(
            [rate < 0.01 if entropy == "PE" else rate > 0.95 for rate in rates.values()]
        )
        end = each.thresholds[settled.all(axis=0).argmax()]
        if end > each.thresholds[0]:
            axes.set_xlim(each.thresholds[0], end)
    axes.locator_params(axis="x", nbins=4)
    axes.grid()
    if entropy == "PE":
        finish(axes, name, "Threshold", "False rejections (%)", "upper right")
    else:
        finish(axes, name, "Threshold", "False acceptances (%)", "lower right")


def score_zoo(name: str, each: VerifierResult, axes: Axes) -> None:
    groups = {}
    for animal, look in ANIMALS.items():
        scores = (each.scores[w] for w, p in each.menagerie.items() if p.animals[-1] is animal)
        points = [(s.genuine.mean(), s.forged.mean()) for s in scores if s.complete]
        groups[animal.title()] = look, points
    scatter(axes, groups)
    axes.locator_params(nbins=4)
    finish(axes, name, "Mean genuine score", "Mean forgery score")
