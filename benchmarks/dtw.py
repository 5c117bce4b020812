"""DTW beside dtaidistance's C code, and a live check."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from dtaidistance import dtw_ndim

import sigcap
from benchmarks.harness import SVC2004, Figure, median_seconds, speed_ups, with_avx2
from sigcap.synthetic import SyntheticSigner

SIGNATURES = 40


def run() -> Iterator[Figure]:
    timings = zip(_sets().items(), our_seconds(), with_avx2(our_seconds), strict=True)
    for (name, signatures), ours, avx2 in timings:
        theirs = _dtaidistance_seconds(signatures)
        yield Figure(
            f"`dtw_distances`, {len(signatures)} signatures of {name}, one thread",
            speed_ups(theirs, ours, avx2),
            f"dtaidistance {theirs * 1e3:.0f} ms",
            "24x",
        )
    for duration in (3, 20):
        yield live_check(duration)


def _sets() -> dict[str, list[sigcap.Signature]]:
    sets = {}
    for shortest, longest in ((0.8, 2), (1, 8), (8, 20)):
        durations = enumerate(np.geomspace(shortest, longest, SIGNATURES))
        signatures = [SyntheticSigner(seed, duration=s).sign(1)[0] for seed, s in durations]
        sets[f"{shortest} to {longest} s"] = signatures
    if SVC2004.is_dir():
        sets["SVC2004"] = [writer.genuine[0] for writer in sigcap.load(SVC2004).values()]
    return sets


def our_seconds() -> list[float]:
    return [median_seconds(partial(sigcap.dtw_distances, each)) for each in _sets().values()]


def _dtaidistance_seconds(signatures: list[sigcap.Signature]) -> float:
    traces = [np.column_stack((s.x - s.x.mean(), s.y - s.y.mean())) for s in signatures]
    start = time.perf_counter()
    dtw_ndim.distance_matrix(traces, use_c=True, parallel=False, inner_dist="euclidean")
    return time.perf_counter() - start


def live_check(duration: float) -> Figure:
    *references, probe = SyntheticSigner(0, duration=duration).sign(6)
    seconds = median_seconds(lambda: sigcap.enroll(references).score(probe), repeats=21)
    return Figure(f"Enrol 5 signatures of {duration} s and score one", f"{seconds * 1e3:.1f} ms")
