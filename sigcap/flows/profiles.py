"""Signers' profiles, cached in their study so that plots and tables open at once.

A profile is stored as a JSON list of its fields, in order and without the norms.
"""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

from sigcap.corpus import Writer
from sigcap.engine.norms import Norms, norms_of
from sigcap.engine.profile import Profile, profile_writer
from sigcap.flows.jobs import report_progress
from sigcap.parallel import map_writers
from sigcap.study.study import Study

MEASURING = "Measuring signers"  # The job's name, beside the progress bar.

_CACHE_KEY = "profile 2"  # Change it to make every study measure again.
_STORED_FIELDS = [field.name for field in fields(Profile) if field.name != "norms"]


@dataclass(frozen=True, slots=True)
class MeasuredProfile:
    """A profile, and the revision of the signer's takes from which it was made."""

    profile: Profile
    revision: str


def stored_profiles(study: Study) -> dict[str, Profile]:
    """The profiles that are up to date, by code."""
    norms = norms_of(study.norms)
    saved = study.profile_cache.all(_CACHE_KEY)
    return {code: Profile(norms, *json.loads(values)) for code, values in saved.items()}


def store_profiles(study: Study, measured: Mapping[str, MeasuredProfile]) -> None:
    """Cache each profile under its revision, so that it lapses when the takes change."""
    with study.transaction():
        for code, entry in measured.items():
            values = json.dumps([getattr(entry.profile, name) for name in _STORED_FIELDS])
            study.profile_cache.put(code, _CACHE_KEY, values, entry.revision)


def measuring_job(study: Study) -> Callable[[], dict[str, MeasuredProfile]] | None:
    """A background job that makes the missing profiles, or None if none is missing."""
    known = study.profile_cache.all(_CACHE_KEY)
    stale = {
        person.signer.code: person.revision
        for person in study.overview.all_progress()
        if person.genuine and person.signer.code not in known
    }
    return partial(_measure, study.path, study.passphrase, stale) if stale else None


def _measure(
    path: Path, passphrase: str | None, revisions: dict[str, str]
) -> dict[str, MeasuredProfile]:
    with Study.open(path, passphrase, read_only=True) as study:
        stale, norms = study.corpus().subset(revisions), norms_of(study.norms)
        profiles = map_writers(partial(_profile, norms), stale, report_progress)
    return {
        code: MeasuredProfile(replace(profile, norms=norms), revisions[code])  # Share one Norms.
        for code, profile in zip(stale, profiles, strict=True)
    }


def _profile(norms: Norms, writer: Writer) -> Profile:
    return profile_writer(writer.genuine, writer.forgeries, norms, shape=False)
