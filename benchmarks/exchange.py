"""Loading SVC2004, and exporting and importing a large study through the command."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import sigcap
from benchmarks.harness import SVC2004, Figure, command_cost, median_seconds
from benchmarks.study import large_study


def _round_trip(study: Path, format: str, size: str) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "export"
        exporting = command_cost("export", study, folder, "--format", format)
        written = sum(file.stat().st_size for file in folder.rglob("*"))
        yield Figure(f"Export {size} as {format} ({written / 1e9:.2f} GB)", exporting)
        importing = command_cost("import", folder, Path(scratch) / "imported.sigcap")
        yield Figure(f"Import {size} from {format}", importing)


def run(signers: int = 2000) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        study = Path(shutil.copy(large_study(signers), scratch))  # An export is logged in it.
        for format in ("csv", "iso"):
            yield from _round_trip(study, format, f"{signers * 50:,} takes")
    if SVC2004.is_dir():
        loading = median_seconds(lambda: sigcap.load(SVC2004))
        parsing = median_seconds(lambda: [np.loadtxt(f, skiprows=1) for f in SVC2004.iterdir()])
        peer = f"numpy.loadtxt alone: {parsing:.2f} s"
        yield Figure("Load SVC2004 Task 2: 1,600 files, resampled", f"{loading:.2f} s", peer)
