"""The `sigcap` command: finds the subcommand, and turns a user's mistake into one sentence."""

import io
import sys
from pathlib import Path

import typer

from sigcap.cli import analyze, care, enroll, evaluate, exchange, report, screens, tuning
from sigcap.cli.output import warn
from sigcap.errors import SigcapError
from sigcap.parallel import allow_processes

app = typer.Typer(
    help="Collect and study online handwritten signatures. `sigcap [STUDY]` opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (screens, enroll, analyze, evaluate, report, exchange, care, tuning):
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
        warn(f"{error.format_message().rstrip('.')} (see `{command} --help`).")
        sys.exit(error.exit_code)
    except typer.Abort:
        sys.exit("sigcap: Stopped, with nothing changed.")
    except SigcapError as error:
        sys.exit(f"sigcap: {error}")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"sigcap: {error.strerror or error}{where}.")
    except ImportError as error:
        library, found, _ = str(error).partition(": cannot open shared object file")
        if not found:
            raise
        sys.exit(f"sigcap: This needs {library}: install the system package that provides it.")
