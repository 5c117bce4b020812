"""DTW beside dtaidistance's C code, a live check, and `sigcap evaluate`."""

from collections.abc import Iterator

import numpy as np
from dtaidistance import dtw_ndim

import sigcap
from benchmarks.harness import SVC2004, Figure, command_cost, command_seconds, median_seconds
from benchmarks.study import large_study
from sigcap.synthetic import SyntheticSigner

SIGNATURES = 40


def run() -> Iterator[Figure]:
    for shortest, longest in ((0.8, 2), (1, 8), (8, 20)):
        durations = enumerate(np.geomspace(shortest, longest, SIGNATURES))
        signatures = [SyntheticSigner(seed, duration=s).sign(1)[0] for seed, s in durations]
        yield all_pairs(signatures, f"{shortest} to {longest} s")
    for duration in (3, 20):
        yield live_check(duration)
    if SVC2004.is_dir():
        yield all_pairs([writer.genuine[0] for writer in sigcap.load(SVC2004).values()], "SVC2004")
        seconds = command_seconds("evaluate", SVC2004, "--json")
        yield Figure("`evaluate` SVC2004 Task 2, three verifiers", f"{seconds:.1f} s", target="4 s")
    for signers in (200, 2000):
        cost = command_cost("evaluate", "--json", large_study(signers))
        yield Figure(f"`evaluate` a study of {signers:,} signers, three verifiers", cost)


def all_pairs(signatures: list[sigcap.Signature], name: str) -> Figure:
    traces = [np.column_stack((s.x - s.x.mean(), s.y - s.y.mean())) for s in signatures]
    ours = median_seconds(lambda: sigcap.dtw_distances(signatures))
    theirs = median_seconds(
        lambda: dtw_ndim.distance_matrix(
            traces, use_c=True, parallel=False, inner_dist="euclidean"
        ),
        repeats=1,
    )
    return Figure(
        f"`dtw_distances`, {len(signatures)} signatures of {name}, one thread",
        f"{ours * 1e3:.1f} ms ({theirs / ours:.0f}x)",
        f"dtaidistance {theirs * 1e3:.0f} ms",
        "15x",
    )


def live_check(duration: float) -> Figure:
    *references, probe = SyntheticSigner(0, duration=duration).sign(6)
    seconds = median_seconds(lambda: sigcap.enroll(references).score(probe), repeats=21)
    return Figure(f"Enrol 5 signatures of {duration} s and score one", f"{seconds * 1e3:.1f} ms")
