"""Signature verifiers: enrol a writer's references, then score probes against them."""

from collections.abc import Iterable
from typing import Any, Literal, overload

from sigcap.engine.verifiers.holistic import GlobalTemplate
from sigcap.engine.verifiers.local import LocalTemplate
from sigcap.engine.verifiers.template import Template
from sigcap.engine.verifiers.tuned import Alignment, TunedTemplate
from sigcap.errors import SigcapError
from sigcap.signature import Signature

__all__ = ["VERIFIERS", "Alignment", "Template", "TunedTemplate", "enroll", "verifier_named"]

VERIFIERS: dict[str, type[Template[Any]]] = {
    "local": LocalTemplate,
    "global": GlobalTemplate,
    "tuned": TunedTemplate,
}


@overload
def enroll(references: Iterable[Signature], verifier: Literal["tuned"] = ...) -> TunedTemplate: ...
@overload
def enroll(references: Iterable[Signature], verifier: str) -> Template[Any]: ...
def enroll(references: Iterable[Signature], verifier: str = "tuned") -> Template[Any]:
    """A template of one writer's genuine signatures, whose `score(probe)` is lower when closer."""
    kind = verifier_named(verifier)
    described = [kind.describe(each) for each in references]
    if not described:
        raise SigcapError("Enrolling needs at least one reference signature.")
    return kind(described)


def verifier_named(name: str) -> type[Template[Any]]:
    if name not in VERIFIERS:
        raise SigcapError(f"There is no verifier {name!r}; choose from {', '.join(VERIFIERS)}.")
    return VERIFIERS[name]
