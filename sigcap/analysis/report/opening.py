"""What the report says first, after describing the database: its main results and their limits."""

from statistics import median

from sigcap.analysis.error_rates import Performance
from sigcap.analysis.evaluation import Evaluation
from sigcap.analysis.report.data import ReportData
from sigcap.analysis.result_tables import NO_EER, NOT_HELD_OUT
from sigcap.analysis.survey import Survey
from sigcap.analysis.tables import percent
from sigcap.analysis.terms import PE_UNIT, RE_UNIT
from sigcap.engine.menagerie import Animal
from sigcap.engine.norms import PE, RE
from sigcap.exchange.columns import FORGERY, GENUINE
from sigcap.words import counted


def headlines(data: ReportData) -> dict[str, str]:
    """The figures in large type."""
    roles, verifiers = data.counts.contents.roles, data.evaluation.verifiers
    counts = (
        counted(len(data.corpus), "writer"),
        counted(roles[GENUINE], "genuine signature"),
        counted(roles[FORGERY], "forgery", "forgeries"),
    )
    return {what: number for number, what in (count.split(" ", 1) for count in counts)} | {
        "EER, tuned verifier": _eer(verifiers["tuned"].overall),
        "EER, the papers' DTW": _eer(verifiers["local"].overall),
    }


def results(data: ReportData) -> list[str]:
    """A paragraph on verification, and one on the menagerie."""
    return [_verification(data.evaluation), _menagerie(data.survey, data.evaluation)]


def caveats(data: ReportData) -> list[str]:
    """What a reader should know before trusting any figure."""
    counts = {
        # Only the count: the messages hold local paths.
        "Files that could not be read, and are left out": len(data.corpus.problems),
        "Writers who count in totals and figures but are neither named nor shown, as they did "
        "not agree to publication": sum(name in data.unnamed for name in data.corpus),
    }
    notes = [f"{what}: {count:,}." for what, count in counts.items() if count]
    if data.study and data.published_only:
        notes.append(
            "This report covers only the takes that may be published and the people who made "
            "them. It says nothing of anyone else, or of takes that were set aside."
        )
    return notes + data.survey.notes + data.evaluation.notes


def _verification(evaluation: Evaluation) -> str:
    tuned, local, holistic = (evaluation.verifiers[name] for name in ("tuned", "local", "global"))
    skilled = tuned.overall
    if skilled.eer is None:
        sentences = [NO_EER]
    else:
        interval = ""
        if skilled.eer_interval:
            interval = " (95 % interval: {} to {})".format(*map(percent, skilled.eer_interval))
        sentences = [
            f"With {counted(evaluation.plan.references, 'reference')} a writer, sigcap's tuned "
            f"verifier has an equal error rate (EER) of {_eer(skilled)}{interval} on the skilled "
            f"forgeries of {counted(skilled.writers, 'writer')}. The two verifiers of Houmani and "
            f"Garcia-Salicetti (2016) have {_eer(local.overall)} by DTW and "
            f"{_eer(holistic.overall)} by holistic features."
        ]
    if tuned.random.eer is not None:
        sentences.append(
            "On random forgeries, which are other writers' own signatures, the tuned verifier has "
            f"{_eer(tuned.random)} and DTW {_eer(local.random)}."
        )
    if skilled.eer is not None or tuned.random.eer is not None:
        sentences.append(NOT_HELD_OUT)
    return " ".join(sentences)


def _menagerie(survey: Survey, evaluation: Evaluation) -> str:
    sentences = []
    for measure, name, unit, animal in (
        (PE, "Personal Entropy (Garcia-Salicetti et al., 2008)", PE_UNIT, Animal.GOAT),
        (RE, "Relative Entropy (Houmani and Garcia-Salicetti, 2016)", RE_UNIT, Animal.LAMB),
    ):
        if not (values := survey.values(measure).values()):
            sentences.append(f"No writer has enough signatures for a category of {name}.")
            continue
        found = len(survey.animals[animal])
        who = f"{found:,} of {counted(len(values), 'writer')}" if found else "no writer"
        what = f"are {animal.title()}s" if found > 1 else f"is a {animal.title()}"
        sentences.append(
            f"The median {name} is {median(values):.2f} {unit}, and {who} {what}: {animal.meaning}."
        )
        group = evaluation.verifiers["tuned"].by_animal[animal]
        if group.eer is not None:
            forged = (
                "" if group.writers == found else f", over the {group.writers:,} with forgeries"
            )
            sentences.append(f"Their tuned EER is {_eer(group)}{forged}.")
    sentences.append("Below, “the papers” are those two, and each is cited by its year.")
    return " ".join(sentences)


def _eer(performance: Performance) -> str:
    return "–" if performance.eer is None else percent(performance.eer)
