"""The time of each sample as it arrives, safe from wild timestamps.

Time is read from the stamps, so that a take ends in the same place however late its samples are
delivered. A stamp that leaps is believed only once the next one bears it out.
"""

from sigcap.capture.samples import Sample

_LEAP_S = 0.1  # Back in time, or further ahead than the time between the arrivals.
_MAX_BACKLOG_S = 150.0  # The longest that samples are taken to have waited for a stalled app.
_PROMPT_SHARE = 0.2  # Of recent samples. With fewer, a backlog is being delivered.
_PROMPTNESS_MEMORY = 0.95

Timed = tuple[Sample, float]


class LiveClock:
    """Gives each sample a time in seconds that never runs backwards."""

    def __init__(self) -> None:
        self.latest: Timed | None = None
        self._believed: Timed | None = None  # The latest sample whose stamp was used.
        self._doubted: Sample | None = None
        self._promptness = 0.0

    def add(self, sample: Sample) -> list[Timed]:
        """The samples whose times are now known: as a rule just this one."""
        timed = self.flush(sample)
        if not sample.stamp_ms or self._believed is None:  # A stamp of 0 was never set.
            timed.append(self._by_arrival(sample, believe=bool(sample.stamp_ms)))
        elif self._leaps(self._believed[0], sample):
            self._doubted = sample
        else:
            timed.append(self._by_stamp(sample))
        return timed

    def flush(self, following: Sample | None = None) -> list[Timed]:
        """Give a time to the sample that is held in doubt, if there is one."""
        doubted, self._doubted = self._doubted, None
        if doubted is None or self._believed is None:
            return []
        before = self._believed[0]
        if following is None or abs(_stamped_s(before, following)) < abs(
            _stamped_s(doubted, following)
        ):
            return [self._by_arrival(doubted, believe=False)]
        in_stroke = before.contact and doubted.contact and not doubted.entered
        was_reset = _stamped_s(before, doubted) < 0 or (in_stroke and self._is_prompt)
        if was_reset or _stamped_s(doubted, following) < -_LEAP_S:
            return [self._by_arrival(doubted, believe=True)]
        return [self._by_stamp(doubted)]

    def flush_if_old(self, now_ns: int) -> list[Timed]:
        """Give up waiting for the sample that would settle a doubt, if it is overdue."""
        is_old = self._doubted is not None and now_ns - self._doubted.arrival_ns > _LEAP_S * 1e9
        return self.flush() if is_old else []

    def now(self, now_ns: int) -> float:
        """The time at `now_ns` on the clock of arrivals."""
        if self.latest is None:
            return 0.0
        sample, seconds = self.latest
        return seconds + max(0, now_ns - sample.arrival_ns) / 1e9

    @property
    def _is_prompt(self) -> bool:
        return self._promptness > _PROMPT_SHARE

    def _leaps(self, before: Sample, sample: Sample) -> bool:
        stamped, arrived = _stamped_s(before, sample), _arrived_s(before, sample)
        if stamped > arrived + _LEAP_S:
            # In a backlog arrivals say nothing, and a long lift is to be expected.
            is_lift = not (before.contact or sample.contact) and stamped < _MAX_BACKLOG_S
            return self._is_prompt or not is_lift
        if stamped > 0:
            self._promptness += (1 - _PROMPTNESS_MEMORY) * (
                (arrived > stamped / 2) - self._promptness
            )
        return stamped < -_LEAP_S

    def _by_stamp(self, sample: Sample) -> Timed:
        assert self._believed is not None
        assert self.latest is not None
        before, seconds = self._believed
        self._believed = sample, seconds + _stamped_s(before, sample)
        self.latest = sample, max(self._believed[1], self.latest[1])
        return self.latest

    def _by_arrival(self, sample: Sample, *, believe: bool) -> Timed:
        self.latest = sample, self.now(sample.arrival_ns)
        if believe:
            self._believed = self.latest
        return self.latest


def seconds_between(earlier: Sample, later: Sample) -> float:
    """The time between two samples, by their stamps or, if those are unusable, by arrival."""
    stamped = _stamped_s(earlier, later)
    if stamped < -1 or not (earlier.stamp_ms and later.stamp_ms):  # Set back, or never set.
        return _arrived_s(earlier, later)
    return stamped


def _stamped_s(earlier: Sample, later: Sample) -> float:
    # The difference is taken modulo 2**32, since the stamps wrap.
    return ((later.stamp_ms - earlier.stamp_ms + 2**31) % 2**32 - 2**31) / 1000


def _arrived_s(earlier: Sample, later: Sample) -> float:
    return (later.arrival_ns - earlier.arrival_ns) / 1e9
