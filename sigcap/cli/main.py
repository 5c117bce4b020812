"""The `sigcap` command: finds the subcommand, and turns a user's mistake into one sentence."""

import sys

import typer

from sigcap.cli import analyze, care, evaluate, exchange, report, screens
from sigcap.errors import SigcapError

app = typer.Typer(
    help="Collect and study online handwritten signatures. `sigcap [STUDY]` opens the app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (screens, analyze, evaluate, report, exchange, care):
    app.add_typer(module.commands)


def main() -> None:
    try:
        app(sys.argv[1:], prog_name="sigcap")
    except SigcapError as error:
        sys.exit(f"sigcap: {error}")
    except OSError as error:
        sys.exit(f"sigcap: {error.strerror or error}: {error.filename or 'system error'}.")
