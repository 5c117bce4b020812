"""How well strength predicts the margin, and the enrolment verdict later errors, on a corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from sigcap.analysis.tuning.trials import as_recorded
from sigcap.arrays import Floats, spearman
from sigcap.corpus import ENROLMENT_K, Writer
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks import check_each_other
from sigcap.engine.enrolment import EnrolmentOutcome, decide
from sigcap.engine.strength import Scale, Traits
from sigcap.engine.verifiers import TunedTemplate, enroll
from sigcap.engine.writer_sets import UsableSignatures
from sigcap.findings import Finding
from sigcap.signature import Signature


@dataclass(frozen=True)
class Enrolled:
    """Five consecutive signatures, with the tuned scores of the writer's others and forgeries."""

    traits: Traits
    findings: list[list[Finding]]
    genuine: Floats
    forged: Floats

    @property
    def margin(self) -> float | None:
        """The forgeries' mean log score less the other signatures'. None without both."""
        if not (self.genuine.size and self.forged.size):
            return None
        return float(np.log(self.forged).mean() - np.log(self.genuine).mean())


@dataclass(frozen=True)
class Errors:
    """Shares, averaged over enrolments. None where there is nothing to count."""

    refused: float | None  # Of the other genuine signatures.
    accepted: float | None  # Of the forgeries.


@dataclass(frozen=True)
class VerdictRates:
    """What strength and the verdict came to on a set of enrolments."""

    enrolments: int
    rho: float | None  # Spearman's, between strength and the margin.
    rejected: float
    flagged: float
    errors_of_flagged: Errors  # With the rejected.
    errors_of_rest: Errors


def enrolments(
    writer: Writer, device: Callable[[Signature], Signature] = as_recorded
) -> list[Enrolled]:
    """Enrol usable signatures 1 to 5, then 6 to 10, and so on."""
    genuine, forged = (
        [CachedSignature.of(device(signature)) for signature in signatures]
        for signatures in (writer.genuine, writer.forgeries)
    )
    usable = list(UsableSignatures.of_usable(genuine))
    enrolled = []
    for stop in range(ENROLMENT_K, len(usable) + 1, ENROLMENT_K):
        five = usable[stop - ENROLMENT_K : stop]
        template = enroll(five)
        scores = template.scores(take for take in usable if take not in five)
        enrolled.append(
            Enrolled(Traits.of(five), check_each_other(five), scores, template.scores(forged))
        )
    return enrolled


def verdict_rates(enrolled: Sequence[Enrolled], scale: Scale) -> VerdictRates:
    """Judge one or more enrolments by `scale`, and count errors at the verifier's threshold."""
    outcomes = [decide(each.traits, each.findings, scale).outcome for each in enrolled]
    flagged: list[Enrolled] = []
    rest: list[Enrolled] = []
    for each, outcome in zip(enrolled, outcomes, strict=True):
        (rest if outcome is EnrolmentOutcome.ACCEPT else flagged).append(each)
    pairs = [(scale.strength(each.traits), each.margin) for each in enrolled if each.margin]
    return VerdictRates(
        enrolments=len(enrolled),
        rho=spearman(*zip(*pairs, strict=True)) if len(pairs) > 2 else None,
        rejected=outcomes.count(EnrolmentOutcome.REJECT) / len(enrolled),
        flagged=outcomes.count(EnrolmentOutcome.FLAG) / len(enrolled),
        errors_of_flagged=_errors(flagged),
        errors_of_rest=_errors(rest),
    )


def _errors(enrolled: Sequence[Enrolled]) -> Errors:
    threshold = TunedTemplate.threshold
    refused = [np.mean(each.genuine > threshold) for each in enrolled if each.genuine.size]
    accepted = [np.mean(each.forged <= threshold) for each in enrolled if each.forged.size]
    return Errors(fmean(refused) if refused else None, fmean(accepted) if accepted else None)
