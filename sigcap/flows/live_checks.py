"""The checks and profiles that are made in the background after each take of a visit.

`LiveChecks` runs in the window's process. For each take it sends off two jobs: first the check,
whose findings it stores, and then the slower profile, for which the findings need not wait. As a
rule both were done ahead, in the pause that ended the take.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NoReturn

from sigcap.corpus import ENROLMENT_K, ForgeryKind
from sigcap.engine import checks
from sigcap.engine.cache import CachedSignature
from sigcap.engine.checks.identity import check_in_visit
from sigcap.engine.coach import practice_advice
from sigcap.engine.measures import FittedSet
from sigcap.engine.norms import builtin_norms
from sigcap.engine.profile import Profile, prevailing_kind, profile_of
from sigcap.engine.writer_sets import WriterSets
from sigcap.errors import SigcapError
from sigcap.findings import Finding
from sigcap.flows.jobs import Result, Runner, ahead
from sigcap.flows.profiles import LivePopulation
from sigcap.signature import Signature
from sigcap.study.records import Draft, Status, TakeRecord
from sigcap.study.study import Study

SignaturesById = Mapping[str, Signature]  # Oldest first.
FindingsById = dict[str, list[Finding]]

_FORGER_OWN_SIGNATURES = 3  # How many a forgery is compared with, in case it is just one more.

# A take changes the genuine set or the forgeries, never both, so one model can be reused.
_fit_cached = lru_cache(maxsize=4)(FittedSet)


class LiveChecks:
    def __init__(
        self,
        study: Study,
        code: str,
        run: Runner,
        assessed: Callable[[list[TakeRecord]], None],
    ) -> None:
        """`assessed` is called with any takes that gain findings, and after each profile."""
        self._study, self._code, self._run, self._assessed = study, code, run, assessed
        self._population = LivePopulation(study)
        self._profiles: dict[str, Profile] = {}
        self.advice: dict[str, str] = {}  # On the practice at each target.
        self._jobs_under_way = 0
        self._has_failed = False
        self._known: dict[str, Signature] = {}
        self._target: str | None = None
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
        return self._signatures(self._study.takes.references(code, self._known))

    def signature(self, take_id: str) -> Signature:
        """A take's signature: the same object while it is in use, so that it keeps its features."""
        if take_id not in self._known:
            self._known[take_id] = CachedSignature.of(self._study.takes.signature(take_id))
        return self._known[take_id]

    def shown(self, take_id: str | None) -> Signature | None:
        """What a forger was once shown, unless that take has since been lost or left behind."""
        try:
            return self.signature(take_id) if take_id else None
        except SigcapError:
            return None

    def expect(self, take_id: str, signature: Signature) -> None:
        """Be told the signature of a take that is not saved yet."""
        self._known[take_id] = CachedSignature.of(signature)

    def assess_signer(self, take_id: str | None = None) -> None:
        """Check one of the signer's counted genuine takes, and profile them."""
        genuine, forgeries = self._study.takes.counted(self._code, self._known)
        if take_id in genuine:
            sound = self._study.takes.references(self._code, self._known)
            self._submit(self._genuine_job(take_id, genuine, sound), self._checked)
        self._submit(self._profile_job(genuine, forgeries), partial(self._profiled, self._code))

    def assess_target(self, target: str, take_id: str | None, written: list[TakeRecord]) -> None:
        """Check one imitation given all that its forger has written, and profile its target."""
        self._turn_to(target)
        if take_id:
            job = self._forgery_job(take_id, target, written)
            self._submit(job, lambda findings: self._checked({take_id: findings}))
        profile = self._profile_job(*self._study.takes.counted(target, self._known))
        self._submit(profile, partial(self._profiled, target))

    def assess_ahead(self, draft: Draft, written: list[TakeRecord]) -> None:
        """Start the jobs that an expected take without faults or queries will need once saved."""
        study, target, run = self._study, draft.step.target, ahead(self._run)
        genuine, forgeries = study.takes.counted(target or self._code, self._known)
        kinds = list(map(self._kind, forgeries))
        if target:
            run(self._forgery_job(draft.id, target, written))
            if not draft.practice:
                forgeries.append(draft.id)
                kinds.append(ForgeryKind(study.protocol.forger_sees))
        else:
            genuine.append(draft.id)
            sound = [*study.takes.references(self._code, self._known), draft.id]
            run(self._genuine_job(draft.id, genuine, sound))
        run(self._profile_job(genuine, forgeries, kinds))

    def assess_practice(self, target: str, take_ids: list[str]) -> None:
        """Compare practice takes with real skilled forgeries, for the `advice`."""

        def compared(advice: str) -> None:
            self.advice[target] = advice
            self._assessed([])

        practice, references = self._signatures(take_ids), self.references(target)
        self._run(partial(practice_advice, practice, references), compared)

    def _turn_to(self, target: str) -> None:
        """Let go of the last target's signatures and forgeries, which are most of a visit's."""
        if self._target and self._target != target:
            for take_id in chain(*self._study.takes.counted(self._target, self._known)):
                self._known.pop(take_id, None)
        self._target = target

    def _signatures(self, take_ids: Iterable[str]) -> list[Signature]:
        return list(map(self.signature, take_ids))

    def _genuine_job(
        self, take_id: str, genuine: list[str], sound: list[str]
    ) -> Callable[[], FindingsById]:
        by_id = {counted_id: self.signature(counted_id) for counted_id in genuine}
        set_size = self._study.protocol.genuine_per_set
        return partial(_check_genuine, by_id, set(sound), take_id, set_size)

    def _forgery_job(
        self, take_id: str, target: str, written: list[TakeRecord]
    ) -> Callable[[], list[Finding]]:
        seen = dict.fromkeys(take.circumstances.shown for take in written if take.target != target)
        return partial(
            checks.check_forgery,
            self.signature(take_id),
            self.references(target),
            self.references(self._code)[:_FORGER_OWN_SIGNATURES],
            [[shown] for shown in map(self.shown, seen) if shown],
        )

    def _profile_job(
        self, genuine: list[str], forgeries: list[str], kinds: Sequence[ForgeryKind | None] = ()
    ) -> Callable[[], Profile]:
        """`kinds` are those of the forgeries, which need be given only if one is not saved yet."""
        kind = prevailing_kind(kinds or map(self._kind, forgeries))
        return partial(_profile, self._signatures(genuine), self._signatures(forgeries), kind)

    def _submit(self, job: Callable[[], Result], then: Callable[[Result], None]) -> None:
        self._jobs_under_way += 1
        self._run(job, then, self._fail)

    def _checked(self, findings: FindingsById) -> None:
        try:
            flagged = self._store_new_findings(findings)
        except Exception as error:
            self._fail(error)
        self._jobs_under_way -= 1
        if flagged or not self.is_busy:
            self._assessed(flagged)

    def _profiled(self, writer: str, profile: Profile) -> None:
        profiles = self._profiles | {writer: profile}
        try:
            norms = self._population.norms_with(profiles)
        except Exception as error:
            self._fail(error)
        self._profiles = {code: replace(each, norms=norms) for code, each in profiles.items()}
        self._jobs_under_way -= 1
        self._assessed([])

    def _fail(self, error: BaseException) -> NoReturn:
        self._jobs_under_way -= 1
        self._has_failed = True
        self._assessed([])
        raise error

    def _store_new_findings(self, findings: FindingsById) -> list[TakeRecord]:
        # What was found beside a piece of a split take says nothing once it has been joined.
        if not any(findings.values()) or any(
            self._study.takes.get(take_id).status is Status.JOINED for take_id in findings
        ):
            return []
        flagged = []
        for take_id, found in findings.items():
            known = self._study.takes.get(take_id).findings if found else ()
            known_codes = {finding.code for finding in known}
            if new := [finding for finding in found if finding.code not in known_codes]:
                flagged.append(self._study.takes.set_findings(take_id, [*known, *new]))
        return flagged


def _check_genuine(
    genuine: SignaturesById, sound: Set[str], take_id: str, set_size: int
) -> FindingsById:
    """Check a take as when it was the latest, or with the rest of the first five.

    Only the `sound` takes serve as references.
    """
    ids = list(genuine)
    ids = ids[: max(ids.index(take_id) + 1, ENROLMENT_K)]
    in_doubt = {index for index, other in enumerate(ids) if other not in sound}
    found = check_in_visit([genuine[other] for other in ids], in_doubt, set_size)
    return {
        other: findings
        for other, findings in zip(ids, found, strict=True)
        if findings or len(ids) <= ENROLMENT_K
    }


def _profile(
    genuine: Sequence[Signature], forgeries: Sequence[Signature], kind: ForgeryKind | None
) -> Profile:
    return profile_of(
        WriterSets(genuine, forgeries, _fit_cached), builtin_norms(), shape=False, kind=kind
    )
