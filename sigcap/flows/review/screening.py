"""Checks for imported takes, which had none in a visit, so that a pass can put the doubtful first.

What they find is advice. It is cached in the study, and changes no take.
"""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple

from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks import check_each_other, check_forgery
from sigcap.engine.checks.identity import IdentityCheck, choose_references
from sigcap.engine.checks.technical import check_signature
from sigcap.engine.checks.thresholds import builtin_thresholds
from sigcap.errors import SigcapError
from sigcap.findings import Finding, Severity
from sigcap.flows.review.jobs import Location
from sigcap.signature import Signature
from sigcap.study.study import Study

Screening = dict[str, list[Finding]]  # One writer's, by take id. A sound take is not listed.

_CACHE_KEY = "screening"


def screen_writers(location: Location, codes: Sequence[str]) -> dict[str, Screening]:
    """The job: check these writers' imported takes that await approval."""
    with Study.open(location.path, location.passphrase, read_only=True) as study:
        return {code: _screen(study, code) for code in codes}


def stored_screenings(study: Study) -> dict[str, Screening]:
    """Those that are up to date, by code."""
    return {code: _parsed(text) for code, text in study.derived_cache.all(_CACHE_KEY).items()}


def store_screening(study: Study, code: str, screening: Screening, revision: str) -> None:
    study.derived_cache.put(code, _CACHE_KEY, json.dumps(screening, default=astuple), revision)


def _screen(study: Study, code: str) -> Screening:
    genuine, forgeries = (_signatures(study, ids) for ids in study.takes.counted(code))
    references = choose_references(list(genuine.values()))
    # A reference cannot be checked against a set that holds it.
    of_references = dict(zip(references, check_each_other(references), strict=True))
    identity = IdentityCheck(references, builtin_thresholds())
    screening = {}
    for take_id, signature in {**genuine, **forgeries}.items():
        take = study.takes.get(take_id)
        if take.visit or take.approved:
            continue
        findings = check_signature(signature)
        if take_id in forgeries:
            findings += check_forgery(signature, references)
        elif signature in of_references:
            findings += of_references[signature]
        else:
            findings += identity.check(signature)
        known = {finding.code for finding in take.findings}
        if new := [finding for finding in findings if finding.code not in known]:
            screening[take_id] = new
    return screening


def _signatures(study: Study, take_ids: Sequence[str]) -> Mapping[str, Signature]:
    signatures = {}
    for take_id in take_ids:
        with suppress(SigcapError):  # The pass shows a damaged take as such.
            signatures[take_id] = CachedSignature.of(study.takes.signature(take_id))
    return signatures


def _parsed(text: str) -> Screening:
    return {
        take_id: [Finding(code, message, Severity(severity)) for code, message, severity in found]
        for take_id, found in json.loads(text).items()
    }
