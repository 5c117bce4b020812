"""The jobs that judge a pause: how long to wait in it, and afterwards whether it split a take.

Neither ever fails. Where a job does, the pad waits its usual time and the takes stay apart.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from sigcap.capture.derive import join
from sigcap.capture.samples import Capture
from sigcap.engine.checks.ending import is_one_take, pause_limit
from sigcap.errors import SigcapError
from sigcap.flows.jobs import Runner
from sigcap.log import log_error
from sigcap.signature import Signature

Judgement = TypeVar("Judgement")

_MAX_JOINED_PAUSE_S = 90


def judge_pause(
    run: Runner,
    so_far: Signature,
    references: Sequence[Signature],
    imitating: bool,
    default_s: float,
    then: Callable[[float], None],
) -> None:
    """Call `then` once, with the seconds that the pen may stay up after `so_far`."""
    job = partial(pause_limit, so_far, list(references), imitating, default=default_s)
    _run_or_fall_back(run, job, default_s, then)


def try_join(
    run: Runner,
    first: Capture,
    second: Capture,
    references: Sequence[Signature],
    then: Callable[[Capture | None], None],
) -> None:
    """Call `then` once: with the whole if the two prove to be pieces of one take, else None."""
    if references and _follows(first, second):
        job = partial(_join_if_one_take, first, second, list(references))
        _run_or_fall_back(run, job, None, then)
    else:
        then(None)


def _follows(first: Capture, second: Capture) -> bool:
    """Whether the same pen went on soon enough for the second to continue the first."""
    before, after = first.recording, second.recording
    if (before.device, before.calibration) != (after.device, after.calibration):
        return False
    pause_s = (after.samples["arrival_ns"][0] - before.samples["arrival_ns"][-1]) / 1e9
    return bool(0 <= pause_s <= _MAX_JOINED_PAUSE_S)


def _join_if_one_take(
    first: Capture, second: Capture, references: Sequence[Signature]
) -> Capture | None:
    try:
        whole = join(first.recording, second.recording)
    except SigcapError:
        return None
    is_one = is_one_take(first.signature, second.signature, whole.signature, references)
    return whole if is_one else None


def _run_or_fall_back(
    run: Runner,
    job: Callable[[], Judgement],
    fallback: Judgement,
    then: Callable[[Judgement], None],
) -> None:
    def failed(error: BaseException) -> None:
        log_error(error)
        then(fallback)

    run(job, then, failed)
