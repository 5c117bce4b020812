"""Long work on a study, as the background process runs it."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.exchange.importing import import_into
from sigcap.flows.jobs import Result, report_progress
from sigcap.study.study import Study


def with_study(path: Path, passphrase: str | None, work: Callable[[Study], Result]) -> Result:
    with Study.open(path, passphrase) as study:
        return work(study)


def import_all(study: Study, paths: Sequence[Path]) -> list[str]:
    """Say what came of each path, and name every file that could not be read."""
    lines = []
    for path in paths:
        try:
            result = import_into(study, path, progress=report_progress)
            lines += [f"{path.name}: {result.summary}", *result.problems]
        except SigcapError as error:
            lines.append(str(error))
    return lines
