"""Leaving or ending a visit, which waits until its last takes have been checked."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import Any

from sigcap.flows.jobs import Result, Runner


class ExitState(Enum):
    """What has come of the operator's request to leave or end the visit."""

    CHECKING = auto()  # The signer stays until their last takes have been checked.
    CHECKS_FAILED = auto()
    QUERY_OPEN = auto()
    OVER = auto()


class VisitExit:
    """`state` is None unless the operator's last action was to ask for the exit."""

    def __init__(
        self, run: Runner, is_checking: Callable[[], bool], answered: Callable[[], None]
    ) -> None:
        """`answered` is called after each job of `run_first` for which the exit is waiting."""
        self.state: ExitState | None = None
        self._run, self._is_checking, self._answered = run, is_checking, answered
        self._decide: Callable[[], ExitState] = lambda: ExitState.OVER
        self._jobs_under_way = 0

    def request(self, decide: Callable[[], ExitState]) -> None:
        """Have `decide` called once nothing is left to wait for."""
        self.state, self._decide = ExitState.CHECKING, decide
        self.proceed()

    def proceed(self) -> None:
        """Call this after each check."""
        if self.state is ExitState.CHECKING and not (self._is_checking() or self._jobs_under_way):
            self.state = None  # If the study cannot be written, the visit goes on.
            self.state = self._decide()

    def cancel(self) -> None:
        """Any other action withdraws the request."""
        if self.state is not ExitState.OVER:
            self.state = None

    def run_first(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], None],
        failed: Callable[[BaseException], None] | None = None,
    ) -> None:
        """A Runner for which the exit waits."""

        def answered(callback: Callable[[Any], None], answer: object) -> None:
            try:
                callback(answer)
            finally:
                self._jobs_under_way -= 1
                if self.state is ExitState.CHECKING:
                    self._answered()

        self._jobs_under_way += 1
        self._run(job, partial(answered, then), failed and partial(answered, failed))
