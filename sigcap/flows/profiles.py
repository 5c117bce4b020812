"""Signers' profiles, kept in their study so that plots and tables open at once."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

from sigcap.corpus import Corpus, Writer
from sigcap.engine.norms import Reference, reference_of
from sigcap.engine.profile import Profile, profile_writer
from sigcap.flows.jobs import report_progress
from sigcap.parallel import map_writers
from sigcap.study.study import Study

_NAME = "profile 1"  # A new name makes every study compute its profiles again.
_FIELDS = [field.name for field in fields(Profile) if field.name != "reference"]


@dataclass(frozen=True, slots=True)
class Measured:
    """A profile, and the revision of the signer's takes from which it was made."""

    profile: Profile
    revision: str


def stored_profiles(study: Study) -> dict[str, Profile]:
    """The profiles that are up to date, by code."""
    reference = reference_of(study.reference)
    saved = study.derived.all(_NAME)
    return {code: Profile(reference, *json.loads(values)) for code, values in saved.items()}


def store_profiles(study: Study, measured: Mapping[str, Measured]) -> None:
    with study.transaction():
        for code, each in measured.items():
            values = json.dumps([getattr(each.profile, name) for name in _FIELDS])
            study.derived.put(code, _NAME, values, each.revision)


def measuring_job(study: Study) -> Callable[[], dict[str, Measured]] | None:
    """A background job that makes the missing profiles, or None if none is missing."""
    known = study.derived.all(_NAME)
    stale = {
        standing.signer.code: standing.revision
        for standing in study.overview.standings()
        if standing.genuine and standing.signer.code not in known
    }
    return partial(_measure, study.path, study.passphrase, stale) if stale else None


def _measure(path: Path, passphrase: str | None, revisions: dict[str, str]) -> dict[str, Measured]:
    with Study.open(path, passphrase, read_only=True) as study:
        whole, reference = study.corpus(), reference_of(study.reference)
        stale = Corpus(whole.name, filter(whole.__contains__, revisions), whole.__getitem__)
        profiles = map_writers(partial(_profile, reference), stale, report_progress)
    return {
        code: Measured(replace(profile, reference=reference), revisions[code])  # One copy for all.
        for code, profile in zip(stale, profiles, strict=True)
    }


def _profile(reference: Reference, writer: Writer) -> Profile:
    return profile_writer(writer.genuine, writer.forgeries, reference, shape=False)
