"""A reviewer's pass: one signer at a time, the doubtful first, until every take is approved.

Its position is not stored. It follows from which takes are approved, so resuming is opening.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from sigcap.findings import Severity, gravest
from sigcap.flows.jobs import Runner
from sigcap.flows.messages import Message, counted
from sigcap.flows.review.jobs import Location
from sigcap.flows.review.screening import (
    Screening,
    screen_writers,
    store_screening,
    stored_screenings,
)
from sigcap.flows.review.takes import ReviewedTake, takes_to_approve
from sigcap.study.records import OperatorAnswer, TakeRecord
from sigcap.study.study import Study

_WRITERS_PER_JOB = 8  # Few, so that the signer on show never waits long for their checks.


@dataclass(frozen=True, slots=True)
class _Action:
    """What undoing needs: whose takes were on show, and the changed ones as they were."""

    name: str
    code: str
    earlier: list[TakeRecord]


class ReviewPass:
    """`code` is the signer on show, or None once nothing awaits approval.

    `takes` are that signer's own and the forgeries of them, the doubtful first. `changed` is called
    when background checks have answered.
    """

    def __init__(self, study: Study, run: Runner, changed: Callable[[], None]) -> None:
        self.study = study
        self.code: str | None = None
        self.takes: list[ReviewedTake] = []
        self.message = Message()
        self._run, self._changed = run, changed
        self._approvals = study.overview.approvals()
        self._screenings = stored_screenings(study)
        self._put_off: dict[str, int] = {}  # When each was last put off.
        self._prefetched: dict[str, list[ReviewedTake]] = {}
        self._actions: list[_Action] = []

    def start(self) -> None:
        self._show_next()
        self._screen_more()

    @property
    def progress(self) -> tuple[int, int]:
        """How many takes are approved, and how many there are."""
        everyone = self._approvals.values()
        return sum(each.approved for each in everyone), sum(each.takes for each in everyone)

    @property
    def queue(self) -> list[str]:
        """The signers with takes to approve: the doubtful first, and those put off last."""
        waiting = (code for code, each in self._approvals.items() if each.approved < each.takes)
        return sorted(waiting, key=self._place_in_queue)

    @property
    def unscreened(self) -> list[str]:
        """Those of `queue` whose imported takes have yet to be checked."""
        return [code for code in self.queue if self._lacks_screening(code)]

    @property
    def undoable(self) -> str:
        """The name of the action that `undo` would take back, or nothing."""
        return self._actions[-1].name if self._actions else ""

    def approve(self) -> None:
        """Approve the takes on show that are not excluded, keeping any with a query, and go on."""
        waiting = [take.record for take in self.takes if take.record and take.awaits_approval]
        with self.study.transaction():
            for record in waiting:
                if record.awaits_answer:
                    self.study.takes.answer(record.id, OperatorAnswer.OVERRULED)
            self.study.takes.approve([record.id for record in waiting])
        self._did("approval", waiting, f"Approved {counted(len(waiting), 'take')} of {self.code}.")
        self._show_next()

    def put_off(self) -> None:
        """Go on without approving. This signer comes again after all the others."""
        if self.code:
            self._put_off[self.code] = max(self._put_off.values(), default=0) + 1
            self.message = Message(f"{self.code} is left for later.")
            self._show_next()

    def exclude(self, take: ReviewedTake) -> None:
        """The gravest finding, if there is one, is kept as the reason."""
        worst = gravest(take.findings)
        earlier = self.study.takes.get(take.id)
        self.study.takes.exclude(take.id, f"{worst.code}, on review" if worst else "on review")
        self._did("exclusion", [earlier], "Excluded. The take stays in the study.")
        self._reread(take.id)

    def restore(self, take: ReviewedTake) -> None:
        earlier = self.study.takes.get(take.id)
        self.study.takes.restore(take.id)
        self._did("counting", [earlier], "The take counts again.")
        self._reread(take.id)

    def undo(self) -> str | None:
        """Take back the last action, show its signer, and return the id of its first take."""
        action, takes = self._actions[-1], self.study.takes
        with self.study.transaction():
            for earlier in action.earlier:
                if replace(takes.get(earlier.id), approved=earlier.approved) != earlier:
                    takes.revert(earlier)
                takes.approve([earlier.id], earlier.approved)
        self._actions.pop()
        self._recount(action.code)
        self._prefetched.clear()
        self._show(action.code)
        self.message = Message(f"Undone: {action.name}.")
        return action.earlier[0].id if action.earlier else None

    def prefetch(self) -> None:
        """Read the next signer's takes. Call it while the reviewer looks at this one's."""
        code = next((code for code in self.queue if code != self.code), None)
        if code and code not in self._prefetched:
            self._prefetched = {code: takes_to_approve(self.study, code)}

    def _place_in_queue(self, code: str) -> tuple[int, int, bool, int]:
        approval, found = self._approvals[code], self._screenings.get(code, {}).values()
        grave = sum(any(finding.redo for finding in findings) for findings in found)
        return (
            self._put_off.get(code, 0),
            -(approval.queried + grave),
            not self._lacks_screening(code),
            -(approval.flagged + len(found)),
        )

    def _lacks_screening(self, code: str) -> bool:
        return bool(self._approvals[code].imported) and code not in self._screenings

    def _show_next(self) -> None:
        self._show(next(iter(self.queue), None))

    def _show(self, code: str | None) -> None:
        takes = (
            (self._prefetched.pop(code, []) or takes_to_approve(self.study, code)) if code else []
        )
        self.code, self.takes = code, takes
        self._add_screening()

    def _add_screening(self) -> None:
        found = self._screenings.get(self.code or "", {})
        takes = (
            replace(take, findings=(*take.findings, *found.get(take.id, ()))) for take in self.takes
        )
        self.takes = sorted(takes, key=_place_on_page)

    def _reread(self, take_id: str) -> None:
        """The take keeps its place, so that nothing moves under the reviewer's eyes."""
        record = self.study.takes.get(take_id)
        self.takes = [
            replace(take, record=record) if take.id == take_id else take for take in self.takes
        ]

    def _did(self, name: str, earlier: list[TakeRecord], words: str) -> None:
        assert self.code
        self._actions.append(_Action(name, self.code, earlier))
        self._recount(self.code)
        self.message = Message(words, "good")

    def _recount(self, code: str) -> None:
        self._approvals[code] = self.study.overview.approval_of(self.study.signers.get(code))

    def _screen_more(self) -> None:
        codes = sorted(self.unscreened, key=lambda code: code != self.code)[:_WRITERS_PER_JOB]
        revisions = {code: self.study.derived_cache.revision(code) for code in codes}

        def screened(screenings: dict[str, Screening]) -> None:
            self._screenings |= screenings
            for code, screening in screenings.items():
                store_screening(self.study, code, screening, revisions[code])
            if screenings.get(self.code or ""):
                self._add_screening()
            self._screen_more()
            self._changed()

        if codes:
            location = Location(self.study.path, self.study.passphrase)
            self._run(partial(screen_writers, location, codes), screened)


def _place_on_page(take: ReviewedTake) -> tuple[bool, bool, tuple[int, int], int]:
    no_finding = len(Severity), 0
    rank = min((finding.rank for finding in take.findings), default=no_finding)
    return not take.awaits_approval, not take.has_open_query, rank, take.number
