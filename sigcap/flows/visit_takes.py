"""The takes of one visit: saving them, joining pieces, and keeping each set to its size."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import pairwise

from sigcap.capture.samples import Capture
from sigcap.engine.checks import check_capture
from sigcap.engine.checks.tasks import check_task, task_pause_limit
from sigcap.errors import SigcapError
from sigcap.findings import Finding
from sigcap.flows.jobs import Runner, ahead
from sigcap.flows.live_checks import LiveChecks
from sigcap.flows.pauses import judge_pause, try_join
from sigcap.signature import Signature
from sigcap.study.errors import StorageError
from sigcap.study.records import Draft, Role, Status, Step, TakeRecord
from sigcap.study.study import Study

# The stored reasons of takes that were written while none was asked for.
UNASKED = "written while no take was asked for"
WRITTEN_EARLY = "written before the set of signatures began"

_REPLACED = "replaced by a take that the operator counted"

# Is given two pieces, their whole, and whether the operator has had a piece redone meanwhile.
PiecesFound = Callable[[TakeRecord, TakeRecord, Capture, bool], None]


def first_findings(capture: Capture, task: str | None) -> list[Finding]:
    """What the technical checks find, the moment that a take ends."""
    return check_task(capture) if task else check_capture(capture)


class VisitTakes:
    def __init__(self, study: Study, code: str, session: int, live: LiveChecks) -> None:
        self._study, self._code, self._session, self._live = study, code, session, live
        visits = study.overview.visits(study.signers.get(code))
        self._open_visits = {visit.id for visit in visits if visit.outcome is None}
        self.all: list[TakeRecord] = []  # Of any visit, oldest first.
        self.unsaved: list[Draft] = []
        self.save_error = ""
        self._joinable: dict[str, Capture] = {}  # Written since the operator last moved on.
        self._judged_pairs: set[tuple[str, str]] = set()
        self._given_up: set[str] = set()
        self.read()

    def read(self) -> None:
        self.all = self._study.takes.by(self._code)

    def update(self, changed: Sequence[TakeRecord]) -> None:
        """Note takes that have changed or were just saved, without reading all again."""
        self.all = list({take.id: take for take in (*self.all, *changed)}.values())

    def get(self, take_id: str | None) -> TakeRecord | None:
        return next((take for take in self.all if take.id == take_id), None)

    @property
    def shown(self) -> list[TakeRecord]:
        """This visit's takes, counted or not. Joined pieces appear as their whole."""
        return [
            take
            for take in self.all
            if take.visit in self._open_visits
            and take.status in (Status.KEPT, Status.REDONE)
            and not take.is_lost
        ]

    @property
    def queries(self) -> list[tuple[TakeRecord, Finding]]:
        """Every unanswered query with its take, the gravest first and then the oldest."""
        waiting = [(take, query) for take in self.all for query in take.open_queries]
        return sorted(waiting, key=lambda pair: pair[1].rank)

    def number_of(self, take: TakeRecord) -> int:
        """A counted take's place among its session's signatures, forgeries or takes of its task."""
        ids = [
            other.id
            for other in self.all
            if other.counts
            and (other.role, other.task, other.session) == (take.role, take.task, take.session)
        ]
        return ids.index(take.id) + 1

    def references(self, target: str | None) -> list[Signature]:
        """What a take is compared with: its target's signatures, or else the signer's."""
        return self._live.references(target or self._code)

    def judge_pause(
        self, run: Runner, step: Step, so_far: Signature, then: Callable[[float], None]
    ) -> None:
        """Call `then` with the seconds that the pen may stay up in a take for `step`."""
        protocol = self._study.protocol
        if step.task:
            then(task_pause_limit(so_far, protocol.tasks[step.task].end_of_take_s))
        else:
            references, imitating = self.references(step.target), step.target is not None
            judge_pause(run, so_far, references, imitating, protocol.end_of_take_s, then)

    def prepare(self, run: Runner, draft: Draft, capture: Capture) -> None:
        """Do ahead what can be done for a take that is likely to be saved. Nothing is stored."""
        self._study.takes.prepare(draft)
        self._live.expect(draft.id, capture.signature)
        if draft.set_aside or draft.step.task or any(found.redo for found in draft.findings):
            return
        for _, captures, references in self._pairs_to_judge((draft, capture)):
            try_join(ahead(run), *captures, references, lambda _: None)
        self._live.assess_ahead(draft, self.all)

    def save(self, saved: Callable[[TakeRecord], None]) -> None:
        """Write the unsaved takes. While the disk refuses, they stay in memory."""
        try:
            while self.unsaved:
                draft = self.unsaved[0]
                take = self._study.takes.save(draft)
                if isinstance(draft.pen, Capture):
                    self._joinable[take.id] = draft.pen
                self.update([take])
                saved(take)
                del self.unsaved[0]
        except StorageError as error:
            self.save_error = str(error)
        except SigcapError:
            del self.unsaved[0]  # The study forbids it, as it may a mouse: retrying cannot help.
            raise

    def check(self, take: TakeRecord) -> None:
        """Have a take checked if it is kept, and its writer profiled again either way."""
        take_id = take.id if take.status is Status.KEPT else None
        if take.target:
            self._live.assess_target(take.target, take_id, self.all)
        elif not take.task:
            self._live.assess_signer(take_id)

    def make_room(self, for_ids: Collection[str]) -> bool:
        """Where these takes overfill their set, set its latest other take aside. Say if so."""
        self.read()
        protocol, counted = self._study.protocol, [take for take in self.all if take.counts]
        surplus: list[TakeRecord] = []
        for target, task in {(take.target, take.task) for take in counted if take.id in for_ids}:
            alike = [take for take in counted if (take.target, take.task) == (target, task)]
            if target is None:
                alike = [take for take in alike if take.session == self._session]
            room = protocol.forgeries_per_set if target else protocol.genuine_per_session
            if task:
                room = protocol.task_takes_per_session.get(task, len(alike))
            surplus += sorted(alike, key=lambda take: take.id not in for_ids)[room:]
        for take in surplus:
            self._study.takes.redo(take.id, _REPLACED)
        return bool(surplus)

    # Joining

    def before(self, take: TakeRecord) -> TakeRecord | None:
        """The take that was written just before, if this one could be its continuation."""
        earlier = [other for other, later in pairwise(self.shown) if later.id == take.id]
        return earlier[0] if earlier and earlier[0].is_like(take) else None

    def capture(self, take: TakeRecord) -> Capture:
        if capture := self._joinable.get(take.id) or self._study.takes.capture(take.id):
            return capture
        raise SigcapError("These takes cannot be joined: one has no raw samples.")

    def join(
        self,
        first: TakeRecord,
        second: TakeRecord,
        whole: Capture,
        findings: Sequence[Finding],
        is_given_up: bool,
    ) -> TakeRecord:
        still_unasked = first.reason if first.reason in (UNASKED, WRITTEN_EARLY) else ""
        set_aside = "redone before its pieces were joined" if is_given_up else still_unasked
        take = self._study.takes.join((first.id, second.id), whole, findings, set_aside)
        self._joinable[take.id] = whole
        self.make_room([take.id])
        return take

    def look_for_pieces(self, run: Runner, found: PiecesFound) -> None:
        """Call `found` with any two neighbours that prove to be one take, and with that take."""
        for pair, captures, references in self._pairs_to_judge():
            self._judged_pairs.add(pair)
            try_join(run, *captures, references, partial(self._judged, found, *pair))

    def stop_joining(self) -> None:
        """What is written from now on is not the rest of anything written so far."""
        self._joinable.clear()

    def give_up(self, take: TakeRecord) -> None:
        """The operator has had this take redone, so the signer starts again."""
        self._given_up.add(take.id)
        self.stop_joining()

    def _pairs_to_judge(
        self, coming: tuple[Draft, Capture] | None = None
    ) -> Iterator[tuple[tuple[str, str], tuple[Capture, Capture], list[Signature]]]:
        """The ids of neighbours that may be pieces, with their captures and references.

        A signer's first two takes are judged once there is a third to compare them with. A task
        has no references to tell by, so only the operator joins its takes.
        """
        shown, captures, new_references = self.shown, dict(self._joinable), []
        seconds: list[tuple[str, TakeRecord | Step]] = [(take.id, take) for take in shown[1:]]
        if coming:
            draft, capture = coming
            captures[draft.id] = capture
            seconds.append((draft.id, draft.step))
            if draft.step.role is Role.GENUINE:
                new_references = [self._live.signature(draft.id)]
        for first, (second_id, second) in zip(shown, seconds, strict=False):
            pair = first.id, second_id
            are_alike = first.is_like(second) and not first.task
            if pair in self._judged_pairs or not (are_alike and set(pair) <= captures.keys()):
                continue
            pieces = list(map(self._live.signature, pair))
            known = self.references(first.target) + new_references
            if references := [each for each in known if each not in pieces]:
                yield pair, (captures[first.id], captures[second_id]), references

    def _judged(
        self,
        found: PiecesFound,
        first_id: str,
        second_id: str,
        whole: Capture | None,
    ) -> None:
        shown = {take.id: take for take in self.shown}
        if whole and first_id in shown and second_id in shown:  # Neither was joined meanwhile.
            # Had the answer come at once, the operator's redo of a piece would be of the whole.
            redone = self._given_up & {first_id, second_id}
            is_given_up = any(shown[piece].status is Status.REDONE for piece in redone)
            found(shown[first_id], shown[second_id], whole, is_given_up)
