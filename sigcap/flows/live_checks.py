"""The checks and profiles that are made in the background after each take of a visit.

`LiveChecks` runs in the window's process. It sends `assess_genuine` and `assess_forgery` off as
jobs, and stores the findings that come back.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from typing import NoReturn

from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine import checks
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks.identity import check_in_visit
from sigcap.engine.measures import FittedSet, WriterSets
from sigcap.engine.norms import builtin_norms
from sigcap.engine.profile import Profile, prevailing_kind, profile_of
from sigcap.findings import Finding
from sigcap.flows.jobs import Runner
from sigcap.flows.profiles import LivePopulation
from sigcap.signature import Signature
from sigcap.study.records import Status, TakeRecord
from sigcap.study.study import Study

SignaturesById = Mapping[str, Signature]  # Oldest first.

_FORGER_OWN_SIGNATURES = 3  # How many a forgery is compared with, in case it is just one more.

# A take changes the genuine set or the forgeries, never both, so one model can be reused.
_fit_cached = lru_cache(maxsize=4)(FittedSet)


@dataclass(frozen=True, slots=True)
class LiveResult:
    """A writer's profile, and the findings of a check by take id."""

    writer: str
    profile: Profile
    findings: dict[str, list[Finding]]


class LiveChecks:
    def __init__(
        self,
        study: Study,
        code: str,
        run: Runner,
        assessed: Callable[[list[TakeRecord]], None],
    ) -> None:
        """`assessed` is called after each job, with the takes that gained findings."""
        self._study, self._code, self._run, self._assessed = study, code, run, assessed
        self._population = LivePopulation(study)
        self._profiles: dict[str, Profile] = {}
        self._jobs_under_way = 0
        self._has_failed = False
        self.signature = cache(lambda take_id: CachedSignature.of(study.takes.signature(take_id)))
        self._kind = cache(lambda take_id: study.takes.get(take_id).kind)

    @property
    def profiles(self) -> Mapping[str, Profile]:
        """The latest profiles of the signer and their targets, by code."""
        return self._profiles

    @property
    def is_busy(self) -> bool:
        return self._jobs_under_way > 0

    @property
    def has_failed(self) -> bool:
        """Whether a job failed, or its findings could not be stored, since `check_again`."""
        return self._has_failed

    def check_again(self) -> None:
        """Repeat the checks of the visit under way, which a crash or a failure may have cut off."""
        study = self._study
        self._has_failed = False
        visits = study.overview.visits(study.signers.get(self._code))
        unfinished = {visit.id for visit in visits if visit.outcome is None}
        written = study.takes.by(self._code)
        for number, take in enumerate(written, 1):
            if take.task or not (take.counts and take.visit in unfinished):
                continue
            if take.target:
                self.assess_target(take.target, take.id, written[:number])
            else:
                self.assess_signer(take.id)

    def references(self, code: str) -> list[Signature]:
        """The signer's or a target's genuine signatures, without any that were ever in doubt."""
        return self._signatures(self._study.takes.references(code))

    def assess_signer(self, take_id: str | None = None) -> None:
        """Profile the signer, and check one of their counted genuine takes."""
        genuine, forgeries = self._study.takes.counted(self._code)
        job = partial(
            assess_genuine,
            self._code,
            {counted_id: self.signature(counted_id) for counted_id in genuine},
            set(self._study.takes.references(self._code)),
            take_id if take_id in genuine else None,
            self._signatures(forgeries),
            prevailing_kind(map(self._kind, forgeries)),
            self._study.protocol.genuine_per_set,
        )
        self._submit(job)

    def assess_target(self, target: str, take_id: str | None, written: list[TakeRecord]) -> None:
        """Profile a target, and check one imitation given all that its forger has written."""
        genuine, forgeries = self._study.takes.counted(target)
        seen = {take.circumstances.shown for take in written if take.target != target}
        job = partial(
            assess_forgery,
            target,
            self._signatures(genuine),
            self._signatures(forgeries),
            prevailing_kind(map(self._kind, forgeries)),
            {take_id: self.signature(take_id)} if take_id else {},
            self.references(target),
            self.references(self._code)[:_FORGER_OWN_SIGNATURES],
            [[self.signature(shown)] for shown in seen if shown],
        )
        self._submit(job)

    def _signatures(self, take_ids: Iterable[str]) -> list[Signature]:
        return list(map(self.signature, take_ids))

    def _submit(self, job: Callable[[], LiveResult]) -> None:
        self._jobs_under_way += 1
        self._run(job, self._receive, self._fail)

    def _receive(self, result: LiveResult) -> None:
        try:
            self._label(self._profiles | {result.writer: result.profile})
            flagged = self._store_new_findings(result.findings)
        except Exception as error:
            self._fail(error)
        self._jobs_under_way -= 1
        self._assessed(flagged)

    def _label(self, profiles: Mapping[str, Profile]) -> None:
        norms = self._population.norms_with(profiles)
        self._profiles = {code: replace(each, norms=norms) for code, each in profiles.items()}

    def _fail(self, error: BaseException) -> NoReturn:
        self._jobs_under_way -= 1
        self._has_failed = True
        self._assessed([])
        raise error

    def _store_new_findings(self, findings: dict[str, list[Finding]]) -> list[TakeRecord]:
        # What was found beside a piece of a split take says nothing once it has been joined.
        if any(self._study.takes.get(take_id).status is Status.JOINED for take_id in findings):
            return []
        flagged = []
        for take_id, found in findings.items():
            known = self._study.takes.get(take_id).findings if found else ()
            known_codes = {finding.code for finding in known}
            if new := [finding for finding in found if finding.code not in known_codes]:
                flagged.append(self._study.takes.set_findings(take_id, [*known, *new]))
        return flagged


def assess_genuine(
    writer: str,
    genuine: SignaturesById,
    sound: Set[str],
    take_id: str | None,
    forgeries: Sequence[Signature],
    kind: ForgeryKind | None,
    set_size: int,
) -> LiveResult:
    """Profile a signer and check one take. Only the `sound` takes serve as references."""
    findings = _check_genuine(genuine, sound, take_id, set_size) if take_id else {}
    return LiveResult(writer, _profile(list(genuine.values()), forgeries, kind), findings)


def _check_genuine(
    genuine: SignaturesById, sound: Set[str], take_id: str, set_size: int
) -> dict[str, list[Finding]]:
    """Check a take as when it was the latest, or with the rest of the first five."""
    ids = list(genuine)
    ids = ids[: max(ids.index(take_id) + 1, ENROLMENT_K)]
    in_doubt = {index for index, other in enumerate(ids) if other not in sound}
    found = check_in_visit([genuine[other] for other in ids], in_doubt, set_size)
    return {
        other: findings
        for other, findings in zip(ids, found, strict=True)
        if findings or len(ids) <= ENROLMENT_K
    }


def assess_forgery(
    target: str,
    genuine: Sequence[Signature],
    forgeries: Sequence[Signature],
    kind: ForgeryKind | None,
    to_check: SignaturesById,
    references: Sequence[Signature],
    forger_own: Sequence[Signature],
    earlier_targets: Sequence[Sequence[Signature]],
) -> LiveResult:
    """Profile a target, and check the forgery or practice take in `to_check`, if there is one."""
    findings = {
        take_id: checks.check_forgery(signature, references, forger_own, earlier_targets)
        for take_id, signature in to_check.items()
    }
    return LiveResult(target, _profile(genuine, forgeries, kind), findings)


def _profile(
    genuine: Sequence[Signature], forgeries: Sequence[Signature], kind: ForgeryKind | None
) -> Profile:
    return profile_of(
        WriterSets(genuine, forgeries, _fit_cached), builtin_norms(), shape=False, kind=kind
    )
