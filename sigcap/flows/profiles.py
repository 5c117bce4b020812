"""Signers' profiles, cached in their study so that plots and tables open at once."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sigcap.engine.norms import Norms, adopted_norms
from sigcap.engine.own_norms import label, norms_in_force
from sigcap.engine.profile import Profile
from sigcap.exchange.measuring import CACHE_KEY, cache_profile, cached_profiles, measure
from sigcap.flows.jobs import report_progress
from sigcap.study.study import Study

MEASURING = "Measuring signers"  # The job's name, beside the progress bar.


@dataclass(frozen=True, slots=True)
class MeasuredProfile:
    """A profile, and the revision of the signer's takes from which it was made."""

    profile: Profile
    revision: str


def stored_profiles(study: Study) -> dict[str, Profile]:
    """The profiles that are up to date, by code, under the norms in force."""
    return norms_and_profiles(study)[1]


def norms_and_profiles(study: Study) -> tuple[Norms, dict[str, Profile]]:
    """The norms that label a study, and `stored_profiles`."""
    known = {code: profile for code, profile in _read_profiles(study).items() if profile}
    return label(study.name, known, adopted_norms(study.norms))


class LivePopulation:
    """A study's profiles during a visit, when stored ones lapse and live ones take their place."""

    def __init__(self, study: Study) -> None:
        self._study, self._adopted = study, adopted_norms(study.norms)
        self._everyone: dict[str, Profile | None] = {}

    def norms_with(self, live: Mapping[str, Profile]) -> Norms:
        """The norms in force, given the latest profiles of some writers."""
        if self._adopted is None:
            everyone = self._everyone | dict(live)
            if live.keys() - self._everyone.keys() or not all(everyone.values()):
                read = _read_profiles(self._study)
                self._everyone = {code: read[code] or everyone.get(code) for code in read}
        profiles = filter(None, (self._everyone | dict(live)).values())
        return norms_in_force(self._study.name, list(profiles), self._adopted)


def store_profiles(study: Study, measured: Mapping[str, MeasuredProfile]) -> None:
    """Cache each profile under its revision, so that it lapses when the takes change."""
    with study.transaction():
        for code, entry in measured.items():
            cache_profile(study, code, entry.profile, entry.revision)


def measuring_job(
    study: Study, at_most: float = math.inf
) -> Callable[[], dict[str, MeasuredProfile]] | None:
    """A background job that makes the missing profiles, or None if there are none or too many."""
    known = study.derived_cache.all(CACHE_KEY)
    stale = {
        person.signer.code: person.revision
        for person in study.overview.all_progress()
        if person.genuine and person.signer.code not in known
    }
    is_wanted = 0 < len(stale) <= at_most
    return partial(_measure, study.path, study.passphrase, stale) if is_wanted else None


def _measure(
    path: Path, passphrase: str | None, revisions: dict[str, str]
) -> dict[str, MeasuredProfile]:
    with Study.open(path, passphrase, read_only=True) as study:
        stale = study.corpus().subset(revisions)
        profiles = list(stale.map(measure, report_progress, threads=True))
    return {
        code: MeasuredProfile(profile, revisions[code])
        for code, profile in zip(stale, profiles, strict=True)
    }


def _read_profiles(study: Study) -> dict[str, Profile | None]:
    """Every writer in the corpus's order, with None for those who have yet to be measured."""
    return dict.fromkeys(study.corpus()) | cached_profiles(study)
