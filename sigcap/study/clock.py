"""Times as a study stores them: whole microseconds since 1970, UTC."""

import time
from datetime import UTC, date, datetime

DAY = 86_400_000_000


def now(after: int | None = None) -> int:
    """The time, but later than `after` even if the computer's clock was set back since."""
    return max(time.time_ns() // 1000, (after or 0) + 1)


def local_time(stamp: int) -> datetime:
    return datetime.fromtimestamp(stamp / 1e6, UTC).astimezone()


def local_day(stamp: int) -> date:
    return local_time(stamp).date()
