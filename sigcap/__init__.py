"""Online handwritten signatures: capture, entropy measures, verification and quality checks."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sigcap.corpus import Corpus as Corpus
    from sigcap.corpus import Writer as Writer
    from sigcap.engine.checks import check as check
    from sigcap.engine.checks import pause_limit as pause_limit
    from sigcap.engine.dtw import dtw_distances as dtw_distances
    from sigcap.engine.enrolment import check_enrolment as check_enrolment
    from sigcap.engine.measures import instability as instability
    from sigcap.engine.measures import personal_entropy as personal_entropy
    from sigcap.engine.measures import relative_entropy as relative_entropy
    from sigcap.engine.model import fit_writer_model as fit_writer_model
    from sigcap.engine.verifiers import enroll as enroll
    from sigcap.errors import SigcapError as SigcapError
    from sigcap.exchange.loading import load as load
    from sigcap.findings import Finding as Finding
    from sigcap.formats.registry import read as read
    from sigcap.signature import Signature as Signature

# Imported on first use, so that the command and the window start without the engine.
_HOMES = {
    "Corpus": "corpus",
    "Finding": "findings",
    "SigcapError": "errors",
    "Signature": "signature",
    "Writer": "corpus",
    "check": "engine.checks",
    "check_enrolment": "engine.enrolment",
    "dtw_distances": "engine.dtw",
    "enroll": "engine.verifiers",
    "fit_writer_model": "engine.model",
    "instability": "engine.measures",
    "load": "exchange.loading",
    "pause_limit": "engine.checks",
    "personal_entropy": "engine.measures",
    "read": "formats.registry",
    "relative_entropy": "engine.measures",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'sigcap' has no attribute {name!r}")
    return getattr(import_module(f"sigcap.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
