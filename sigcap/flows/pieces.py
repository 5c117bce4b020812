"""Finding, among captures that follow one another, those that are pieces of one take."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from sigcap.capture.samples import Capture
from sigcap.engine.usable import Flaw, why_unusable
from sigcap.flows.jobs import Runner, ahead
from sigcap.flows.pauses import try_join
from sigcap.signature import Signature


class Joiner:
    """Tries each capture against the one before it. One at a time, so that three can join too.

    `references` is given the two pieces, so that it can leave them out. `settled` is given each
    capture with no pieces, or else the whole with the two pieces that it replaces.
    """

    def __init__(
        self,
        run: Runner,
        references: Callable[[Sequence[Capture]], Sequence[Signature]],
        settled: Callable[[Capture, Sequence[Capture]], None],
    ) -> None:
        self._run, self._references, self._settled = run, references, settled
        self._last: Capture | None = None
        self._waiting: deque[Capture] = deque()
        self._trying = False

    @property
    def waiting(self) -> list[Capture]:
        """The captures that are not settled yet."""
        return list(self._waiting)

    def add(self, capture: Capture) -> None:
        self._waiting.append(capture)
        self._try_next()

    def foresee(self, capture: Capture) -> None:
        """Have the job done ahead that `add` will need for this capture."""
        if first := self._last:
            references = self._references((first, capture))
            try_join(ahead(self._run), first, capture, references, lambda _: None)

    def drop(self, capture: Capture) -> None:
        """Have nothing joined to a capture that was given up."""
        self._waiting = deque(other for other in self._waiting if other is not capture)
        if self._last is capture:
            self._last = None

    def clear(self) -> None:
        """Forget every capture: whatever is written next is a new take."""
        self._waiting.clear()
        self._last = None

    def _try_next(self) -> None:
        if self._trying or not self._waiting:
            return
        self._trying = True
        first, second = self._last, self._waiting[0]
        then = partial(self._tried, first, second)
        if first is None:
            then(None)
        else:
            references = self._references((first, second))
            try_join(self._run, first, second, references, then)

    def _tried(self, first: Capture | None, second: Capture, whole: Capture | None) -> None:
        self._trying = False
        try:
            if not self._waiting or self._waiting[0] is not second:  # It was dropped meanwhile.
                return
            self._waiting.popleft()
            if whole and first and first is self._last:
                self._last = whole
                self._settled(whole, (first, second))
                return
            # A stray touch does not come between two pieces.
            if self._last is None or why_unusable(second.signature) is not Flaw.DOT:
                self._last = second
            self._settled(second, ())
        finally:
            self._try_next()
