"""A study of 2,000 signers and 100,000 takes: opening, saving and maintenance; and 200 kills."""

import itertools
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.harness import Figure, median_seconds
from sigcap.capture.samples import Capture, Timing
from sigcap.signature import Signature
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.protocol import Protocol
from sigcap.study.records import Draft
from sigcap.study.signers import Consent
from sigcap.study.storage.connection import FORMAT_VERSION
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import SyntheticSigner, as_recording
from tests.study.kills import kill_repeatedly

_CACHE = Path(__file__).parents[1] / "build" / "benchmarks"
_CONSENT = Consent(forged=True, training=True, published=True)


def large_study(signers: int = 2000) -> Path:
    """A complete synthetic MCYT study, 50 takes a signer, built once. Copy it to change it."""
    path = _CACHE / f"{signers}-signers-v{FORMAT_VERSION}.sigcap"
    if not path.exists():
        _CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_CACHE) as folder:
            _build(Path(folder) / path.name, signers).replace(path)
    return path


def _build(path: Path, signers: int) -> Path:
    synthetic_signers: dict[str, SyntheticSigner] = {}
    takes = itertools.count()

    def visit(code: str) -> None:
        study.schedule.begin_visit(code)
        signer = synthetic_signers[code]
        while step := study.schedule.advance(code):
            if step.target:
                skill = 0.1 + 0.1 * (list(synthetic_signers).index(code) % 9)
                signature = signer.imitation(
                    synthetic_signers[step.target], skill, next(takes)
                ).signature()
            else:
                signature = signer.gesture(next(takes)).signature()
            study.takes.save(Draft(step, _capture(signature)))
        study.schedule.end_visit(code)

    protocol = Protocol.load("mcyt")
    with Study.create(path, protocol, station="S", synthetic=True) as study, study.transaction():
        for seed in range(signers):
            code = study.signers.enrol(_CONSENT).code
            synthetic_signers[code] = SyntheticSigner(seed)
            visit(code)
        for code in list(synthetic_signers)[: protocol.forgers_per_signer]:
            visit(code)
    return path


def _capture(signature: Signature) -> Capture:
    return Capture(as_recording(signature), signature, Timing("event", 100.0))


def _seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def _median_and_tail(seconds: list[float]) -> str:
    median, tail = np.percentile(seconds, [50, 99]) * 1000
    return f"{median:.1f} ms median, {tail:.1f} ms at the 99th percentile"


def _collecting(study: Study, size: str) -> Iterator[Figure]:
    pen, steps, saves = _capture(SyntheticSigner(0, duration=4).sign(1)[0]), [], []
    for _ in range(8):
        code = study.signers.enrol(_CONSENT).code
        while True:
            start = time.perf_counter()
            step = study.schedule.advance(code)
            if step is None:
                break
            chosen = time.perf_counter()
            study.takes.save(Draft(step, pen))
            steps.append(chosen - start)
            saves.append(time.perf_counter() - chosen)
    yield Figure(f"Next step of a visit, {size}", _median_and_tail(steps))
    yield Figure(f"Durable save of a 4 s take, {size}", _median_and_tail(saves))


def _at_size(signers: int, folder: Path) -> Iterator[Figure]:
    size, source, path = f"{signers:,} signers", large_study(signers), folder / "study.sigcap"
    copying = _seconds(lambda: _durable_copy(source, path))
    copy = f"copying its {path.stat().st_size / 1e9:.2f} GB: {copying:.1f} s"

    def open_study() -> None:
        with Study.open(path) as opened:
            opened.overview.all_progress()

    opening = f"{median_seconds(open_study) * 1000:.0f} ms"
    yield Figure(f"Open a study and list its signers, {size}", opening, target="1 s")
    with Study.open(path) as study, Study.open(large_study(20), read_only=True) as other:
        yield from _collecting(study, size)
        withdrawing = study.signers.all()[signers // 2].code
        jobs: dict[str, Callable[[], object]] = {
            "Verify, in one process": lambda: check_integrity(study),
            "Merge with 20 more": lambda: merge([study, other], folder / "merged.sigcap"),
            "Back up": study.backups.make,
            "Withdraw a signer from the study and a backup": lambda: withdraw(study, withdrawing),
        }
        for work, job in jobs.items():
            yield Figure(f"{work}, {size}", f"{_seconds(job):.1f} s", copy)


def _durable_copy(source: Path, path: Path) -> None:
    shutil.copy(source, path)
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def run() -> Iterator[Figure]:
    for signers in (200, 2000):
        with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, SIGCAP_HOME=home):
            yield from _at_size(signers, Path(home))
    with tempfile.TemporaryDirectory() as folder:
        saved, lost, mid_write, problems = kill_repeatedly(Path(folder) / "killed.sigcap", 200)
    yield Figure(
        "200 kills at random moments of a collection",
        f"{lost} of {saved:,} acknowledged takes lost, {len(problems)} integrity problems;"
        f" {mid_write} kills left a journal",
        target="none lost",
    )
