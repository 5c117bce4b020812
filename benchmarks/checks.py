"""What the quality checks add to the wait after a take, and what a verdict costs."""

from collections.abc import Iterator

from benchmarks.harness import Figure, median_seconds
from sigcap.analysis.tuning.trials import cut
from sigcap.capture.derive import derive
from sigcap.engine.checks import check_capture, check_each_other, check_forgery, check_identity
from sigcap.engine.enrolment import judge_enrolment
from sigcap.synthetic import SyntheticSigner, as_recording


def run() -> Iterator[Figure]:
    for seconds in (2, 8):
        yield from _figures(seconds)


def _figures(seconds: float) -> Iterator[Figure]:
    signer, forger, *earlier = (SyntheticSigner(seed, duration=seconds) for seed in range(6))
    *stored, take = signer.sign(26)
    capture, short = derive(as_recording(take)), cut(take, 0.6)
    (forgery,) = forger.forge(signer, 0.6, 1)
    own, others = forger.sign(25), [each.sign(5) for each in earlier]
    jobs = {
        "Technical checks of a take": lambda: check_capture(capture),
        "Check a good take against 25 references": lambda: check_identity(take, stored),
        "Check a cut take against 25 references": lambda: check_identity(short, stored),
        "Check a forgery": lambda: check_forgery(forgery, stored, own, others),
        "Check the first three against each other": lambda: check_each_other(stored[:3]),
        "Check the first five against each other": lambda: check_each_other(stored[:5]),
        "Enrolment verdict": lambda: judge_enrolment(stored[:5]),
    }
    for work, job in jobs.items():
        milliseconds = 1000 * median_seconds(job, repeats=21)
        yield Figure(f"{work}, {seconds} s signatures", f"{milliseconds:.1f} ms")
