"""What every command that reads a data set shares: its options, its warnings and its exit code."""

import functools
import inspect
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sigcap.cli.opening import unlocked
from sigcap.cli.options import FORMAT_HELP
from sigcap.cli.output import warn
from sigcap.parallel import collect_garbage_seldom

if TYPE_CHECKING:
    from logging import LogRecord

    from sigcap.corpus import Corpus
    from sigcap.formats.options import ReadOptions
    from sigcap.signature import Signature
    from sigcap.study.study import Study

LEFT_OUT_EXIT_CODE = 3
_ANY_PATH = "**/*{role:|}"  # With an empty mark for the role, no word in a name can be one.

_HELP = {
    "pattern": "How paths give labels, as in '{signer}/{role}_{take}.csv'.",
    "y_down": "Which way y runs in the files. On a screen it runs down.",
    "rate_hz": "Samples a second, for files with no usable clock or no stated unit of time.",
    "pressure_max": "The value in the files that means full pressure.",
    "angle_unit": "The unit of the pen's angles in the files: deg, decideg or rad.",
}


class DataSetReader:
    """Opens paths with the stated options, and remembers whether anything was left out."""

    def __init__(self, options: "ReadOptions") -> None:
        self.options = options
        self._reported: set[str] = set()

    def source(self, path: Path) -> "Study | Corpus":
        """A read-only study, or a data set, whose problems and doubts go to standard error."""
        from sigcap.exchange.dataset import DataSet

        source = _opened(path, self.options)
        if isinstance(source, DataSet):
            self.report(source.problems, source.doubts)
        return source

    def corpus(self, path: Path) -> "Corpus":
        """As `source`, but a study is given as its corpus."""
        from sigcap.exchange.loading import as_corpus

        return as_corpus(self.source(path))

    def signatures(self, path: Path, format: str | None) -> list["Signature"]:
        """Every signature in a file or a folder, whatever its name says of it."""
        from sigcap.exchange.loading import as_corpus

        options = replace(self.options, format=format, pattern=_ANY_PATH)
        with as_corpus(_opened(path, options)) as corpus:
            self.report(corpus.problems)
            return [s for writer in corpus.values() for s in (*writer.genuine, *writer.forgeries)]

    def report(self, problems: Iterable[str], doubts: Iterable[str] = ()) -> None:
        for problem in problems:
            if problem not in self._reported:
                warn(problem)
                self._reported.add(problem)
        for doubt in doubts:
            warn(doubt)

    def filter(self, notice: "LogRecord") -> bool:
        """As a filter on `notices`, report what is left out after a source was opened."""
        if notice.levelname == "ERROR":
            self.report([notice.getMessage()])
        return notice.levelname != "ERROR"

    def finish(self) -> None:
        """Set the exit code, if anything was left out."""
        if self._reported:
            raise typer.Exit(LEFT_OUT_EXIT_CODE)


def _opened(path: Path, options: "ReadOptions") -> "Study | Corpus":
    from sigcap.exchange.loading import open_source

    return unlocked(functools.partial(open_source, path, options, meanwhile=_load_libraries))


def _load_libraries() -> None:
    """What measuring and labelling will need takes as long to load as 700 files to read."""
    import scipy.cluster.hierarchy  # noqa: F401

    from sigcap.engine.dtw import dtw_distances
    from sigcap.signature import Signature

    line = Signature.from_points([0, 1], [0, 1], [0, 1])
    dtw_distances([line, line])


def reads_data_sets(
    format_flag: str = "--format",
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command the options of `ReadOptions` in place of its `reader` parameter."""
    options = [
        _option("format", str, format_flag, "NAME"),
        _option("pattern", str, "--pattern", "PATTERN"),
        _option("y_down", bool, "--y-down/--y-up", None),
        _option("rate_hz", float, "--rate", "HZ"),
        _option("pressure_max", float, "--pressure-max", "N"),
        _option("angle_unit", str, "--angle-unit", "UNIT"),
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command, assigned=("__module__", "__name__", "__doc__"))
        def run(**arguments: Any) -> None:
            from sigcap.formats.options import ReadOptions
            from sigcap.log import notices

            collect_garbage_seldom()
            reader = DataSetReader(ReadOptions(*(arguments.pop(each.name) for each in options)))
            notices.addFilter(reader)
            try:
                command(reader=reader, **arguments)
            finally:
                notices.removeFilter(reader)
            reader.finish()

        own = inspect.signature(command).parameters.values()
        parameters = [*(each for each in own if each.name != "reader"), *options]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _option(name: str, kind: type, flag: str, metavar: str | None) -> inspect.Parameter:
    option = typer.Option(flag, metavar=metavar, help=_HELP.get(name, FORMAT_HELP))
    return inspect.Parameter(
        f"stated_{name}",
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )
