"""`analyze`, `evaluate` and `report`, as whole processes, on real data sets and large studies."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import SVC2004, Figure, command_cost
from benchmarks.study import large_study
from sigcap.files import app_folder
from sigcap.study.study import Study

DATA_SETS = {"SVC2004 Task 2": SVC2004, "NFI": SVC2004.with_name("sigcomp2009-nfi")}
CHANGED_SIGNERS = 20


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.html"
        _compile_kernels(report)
        for name, folder in DATA_SETS.items():
            if folder.is_dir():
                yield from _runs(name, folder, report)
        for signers in (200, 2000):
            study = Path(shutil.copy(large_study(signers), scratch))  # A report is logged in it.
            name = f"a study of {signers:,} synthetic signers"
            yield from _runs(name, study, report, again=True)
            _exclude_a_take_each(study)
            cost = command_cost("analyze", "--json", study)
            yield Figure(f"`analyze` {name} after {CHANGED_SIGNERS} have changed", cost)
            study.unlink()


def _compile_kernels(report: Path) -> None:
    from sigcap.analysis.report import write_report
    from sigcap.synthetic import synthetic_corpus

    write_report(synthetic_corpus(3), report)


def _runs(name: str, path: Path, report: Path, *, again: bool = False) -> Iterator[Figure]:
    """Each command with no results kept from the one before, and perhaps `again` with its own."""
    commands = {
        "evaluate": ["--json"],
        "report": ["--out", report, "--force"],
        "analyze": ["--json"],
    }
    for command, options in commands.items():
        shutil.rmtree(app_folder("results"))
        yield Figure(f"`{command}` {name}", command_cost(command, path, *options))
        if again:
            yield Figure(f"`{command}` {name} again", command_cost(command, path, *options))


def _exclude_a_take_each(path: Path) -> None:
    with Study.open(path) as study:
        for code in list(study.corpus())[:CHANGED_SIGNERS]:
            study.takes.exclude(study.takes.counted(code)[0][-1], "A change to be measured.")
