"""Signature verifiers: enrol a writer's references, then score probes against them.

Start at `enroll`, then `template`, which has the interface that the three verifiers share.
`tuned` is the default, with its features in `dynamics` and its score in `evidence`. `local` and
`holistic` are the local and global verifiers of Houmani and Garcia-Salicetti (2016).
"""

from collections.abc import Iterable
from typing import Any, Literal, overload

from sigcap.arguments import checks_arguments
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
@checks_arguments
def enroll(references: Iterable[Signature], verifier: str = "tuned") -> Template[Any]:
    """Build a template from one writer's genuine signatures, to score probes against.

    Parameters
    ----------
    references : iterable of Signature
        One or more genuine signatures. The tuned verifier's threshold is set for five.
    verifier : {"tuned", "local", "global"}
        "tuned" is DTW over the pen's dynamics, "local" is DTW over centred (x, y), and
        "global" is a Hamming distance over 40 holistic features.

    Returns
    -------
    Template
        Its `score(probe)` is lower the closer the probe is. Only a `TunedTemplate` has a
        `threshold` that holds across writers.

    Raises
    ------
    SigcapError
        If there are no references, or the verifier is unknown.

    References
    ----------
    The local and global verifiers follow N. Houmani and S. Garcia-Salicetti, "On Hunting Animals
    of the Biometric Menagerie for Online Signature", PLoS ONE 11(4), 2016.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.synthetic import SyntheticSigner
    >>> signer, forger = SyntheticSigner(14), SyntheticSigner(3)
    >>> *references, genuine = signer.sign(6)
    >>> template = sigcap.enroll(references)
    >>> template.score(genuine) <= template.threshold
    True
    >>> template.score(forger.forge(signer, 0.2, 1)[0]) <= template.threshold
    False
    """
    template_class = verifier_named(verifier)
    features = [template_class.describe(reference) for reference in references]
    if not features:
        raise SigcapError("Enrolling needs at least one reference signature.")
    return template_class(features)


def verifier_named(name: str) -> type[Template[Any]]:
    """The template class of a verifier in VERIFIERS. Raises SigcapError for any other name."""
    if name not in VERIFIERS:
        raise SigcapError(f"There is no verifier {name!r}; choose from {', '.join(VERIFIERS)}.")
    return VERIFIERS[name]
