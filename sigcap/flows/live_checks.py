"""The live side of a visit: has each take assessed, and keeps the profiles and open questions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial

from sigcap.corpus import ENROLMENT_K
from sigcap.engine import checks
from sigcap.engine.cache import CachedSignature
from sigcap.engine.measures import FittedSet, WriterSets
from sigcap.engine.norms import Norms, norms_of
from sigcap.engine.profile import Profile, profile_of
from sigcap.findings import Finding
from sigcap.flows.jobs import Runner
from sigcap.signature import Signature
from sigcap.study.records import Role, TakeRecord
from sigcap.study.study import Study

SignaturesById = Mapping[str, Signature]  # By id, oldest first.

# A take changes the genuine model or the forgeries', never both.
_fit = lru_cache(maxsize=4)(FittedSet)


@dataclass(frozen=True, slots=True)
class LiveResult:
    """The profile of the signer whose signature it is, and new findings by take."""

    writer: str
    profile: Profile
    findings: dict[str, list[Finding]]


def assess_genuine(
    writer: str,
    genuine: SignaturesById,
    forgeries: Sequence[Signature],
    norms: Norms,
    set_size: int,
) -> LiveResult:
    """Check the last of a signer's takes; the first five are checked against each other."""
    ids, takes = list(genuine), list(genuine.values())
    findings: dict[str, list[Finding]] = {}
    if len(takes) == ENROLMENT_K:
        findings = dict(zip(ids, checks.check_each_other(takes), strict=True))
        findings[ids[-1]] += checks.check_steadiness(takes)
    elif len(takes) > ENROLMENT_K:
        findings[ids[-1]] = checks.check_identity(takes[-1], takes[:-1])
        if len(takes) % set_size == 0:
            findings[ids[-1]] += checks.check_drift(takes[-set_size:], takes[:-set_size])
    return LiveResult(writer, _profile(takes, forgeries, norms), findings)


def assess_forgery(
    target: str,
    genuine: Sequence[Signature],
    forgeries: Sequence[Signature],
    norms: Norms,
    attempt: SignaturesById,
    own: Sequence[Signature],
    earlier_targets: Sequence[Sequence[Signature]],
) -> LiveResult:
    """Check a forgery or a practice take, if `attempt` holds one, and profile its target."""
    findings = {
        take_id: checks.check_forgery(signature, genuine, own, earlier_targets)
        for take_id, signature in attempt.items()
    }
    return LiveResult(target, _profile(genuine, forgeries, norms), findings)


def _profile(genuine: Sequence[Signature], forgeries: Sequence[Signature], norms: Norms) -> Profile:
    return profile_of(WriterSets(genuine, forgeries, _fit), norms, shape=False)


_OWN_EXAMPLES = 3


class LiveChecks:
    def __init__(
        self,
        study: Study,
        code: str,
        run: Runner,
        assessed: Callable[[list[TakeRecord]], None],
    ) -> None:
        """`assessed` is called after each answer, with the takes that gained findings."""
        self._study, self._code, self._run, self._assessed = study, code, run, assessed
        self._norms = norms_of(study.norms)
        self.signature = cache(lambda take_id: CachedSignature.of(study.takes.signature(take_id)))
        self.profiles: dict[str, Profile] = {}
        self.unanswered = 0  # Stays above 0 if the engine fails, or its findings cannot be stored.

    def check_again(self) -> None:
        """Repeat the checks of the visit under way, which a kill or a failure may have cut off."""
        study, self.unanswered = self._study, 0
        visits = study.overview.visits(study.signers.get(self._code))
        unfinished = {visit.id for visit in visits if visit.outcome is None}
        written, own = study.takes.by(self._code), 0
        for place, take in enumerate(written, 1):
            own += take.counts and take.role is Role.GENUINE
            if not (take.counts and take.visit in unfinished):
                continue
            if take.target:
                self.assess_target(take.target, take.id, written[:place])
            else:
                self.assess_signer(first=own)

    def assess_signer(self, first: int | None = None) -> None:
        """Profile the signer and check their latest genuine take, or the last of the `first`."""
        genuine, forgeries = self._study.takes.counted(self._code)
        job = partial(
            assess_genuine,
            self._code,
            {take_id: self.signature(take_id) for take_id in genuine[:first]},
            self._signatures(forgeries),
            self._norms,
            self._study.protocol.genuine_per_set,
        )
        self._ask(job)

    def assess_target(self, target: str, attempt: str | None, written: list[TakeRecord]) -> None:
        """Profile a target and check the take `attempt`, given all that the forger has written."""
        genuine, forgeries = self._study.takes.counted(target)
        own = [take.id for take in written if take.counts and take.role is Role.GENUINE]
        seen = {take.circumstances.shown for take in written if take.target != target}
        job = partial(
            assess_forgery,
            target,
            self._signatures(genuine),
            self._signatures(forgeries),
            self._norms,
            {attempt: self.signature(attempt)} if attempt else {},
            self._signatures(own[:_OWN_EXAMPLES]),
            [[self.signature(shown)] for shown in seen if shown],
        )
        self._ask(job)

    def _ask(self, job: Callable[[], LiveResult]) -> None:
        self.unanswered += 1
        self._run(job, self._receive)

    def _signatures(self, take_ids: Iterable[str]) -> list[Signature]:
        return list(map(self.signature, take_ids))

    def _receive(self, assessment: LiveResult) -> None:
        self.profiles[assessment.writer] = assessment.profile
        changed = []
        for take_id, found in assessment.findings.items():
            known = self._study.takes.get(take_id).findings if found else ()
            if new := [each for each in found if not _is_among(each, known)]:
                changed.append(self._study.takes.set_findings(take_id, [*known, *new]))
        self.unanswered -= 1
        self._assessed(changed)


def _is_among(finding: Finding, known: Iterable[Finding]) -> bool:
    return any(finding.code == each.code for each in known)
