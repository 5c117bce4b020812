"""The `sigcap` command: finds the subcommand, and turns any error into a sentence or two."""

import errno
import io
import os
import sys
from pathlib import Path
from typing import NoReturn

import typer

from sigcap.cli import (
    analyze,
    care,
    enroll,
    evaluate,
    exchange,
    languages,
    protocol,
    report,
    screens,
    tuning,
)
from sigcap.cli.output import warn
from sigcap.parallel import allow_processes

app = typer.Typer(
    help="Collect and study online handwritten signatures. `sigcap [STUDY]` opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_MODULES = screens, enroll, analyze, evaluate, report, exchange, protocol, languages, care, tuning
for module in _MODULES:
    app.add_typer(module.commands)


def _show_version(requested: bool) -> None:
    if requested:
        from importlib.metadata import version

        print(f"sigcap {version('sigcap')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    if len(sys.argv) < 2 or Path(sys.argv[1]).suffix:  # A file's name, as no command has a dot.
        sys.argv.insert(1, "open")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Escape what the console cannot encode. Flush each line, so that a closed pipe raises
        # inside the command, where Typer handles it, and not at exit.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    allow_processes()
    try:
        sys.exit(app(prog_name="sigcap", standalone_mode=False))
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "sigcap"
        problem = error.format_message().rstrip(".")
        warn(f"{problem}{'' if problem.endswith('?') else '.'} See `{command} --help`.")
        sys.exit(error.exit_code)
    except typer.Abort:
        sys.exit("sigcap: Stopped, with nothing changed.")
    except Exception as error:
        _exit_explaining(error)


def _exit_explaining(error: Exception) -> NoReturn:
    from sigcap.log import explain

    library, is_missing, _ = str(error).partition(": cannot open shared object file")
    if is_missing and isinstance(error, ImportError):
        sys.exit(f"sigcap: This needs {library}: install the system package that provides it.")
    if isinstance(error, OSError) and _output_is_closed():
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes at exit.
        sys.exit(1)
    sys.exit(f"sigcap: {explain(error)}")


def _output_is_closed() -> bool:
    """Whether the reader of a pipe has left. Typer sees that itself, except on Windows."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        return error.errno == errno.EINVAL
    return False
