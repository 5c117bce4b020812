"""Signature verifiers: enrol a writer's references, then score probes against them."""

from collections.abc import Iterable

from sigcap.engine.verifiers.tuned import Alignment, TunedTemplate
from sigcap.errors import SigcapError
from sigcap.signature import Signature

__all__ = ["Alignment", "TunedTemplate", "enroll"]


def enroll(references: Iterable[Signature], verifier: str = "tuned") -> TunedTemplate:
    described = [TunedTemplate.describe(each) for each in references]
    if not described:
        raise SigcapError("Enrolling needs at least one reference signature.")
    return TunedTemplate(described)
