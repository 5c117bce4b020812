"""The `sigcap` command: finds the subcommand, and turns a user's mistake into one sentence."""

import sys
from pathlib import Path

import typer

from sigcap.cli import analyze, care, enroll, evaluate, exchange, report, screens, tuning
from sigcap.errors import SigcapError

app = typer.Typer(
    help="Collect and study online handwritten signatures. `sigcap [STUDY]` opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (screens, enroll, analyze, evaluate, report, exchange, care, tuning):
    app.add_typer(module.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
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
    arguments = sys.argv[1:]
    if not arguments or Path(arguments[0]).suffix:  # A file's name, as no command has a dot.
        arguments.insert(0, "open")
    try:
        app(arguments, prog_name="sigcap")
    except SigcapError as error:
        sys.exit(f"sigcap: {error}")
    except OSError as error:
        sys.exit(f"sigcap: {error.strerror or error}: {error.filename or 'system error'}.")
    except ImportError as error:
        library, found, _ = str(error).partition(": cannot open shared object file")
        if not found:
            raise
        sys.exit(f"sigcap: This needs {library}: install the system package that provides it.")
