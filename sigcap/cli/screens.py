"""The commands that open the window."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from sigcap.cli.opening import opened_study
from sigcap.cli.options import LanguageOption
from sigcap.errors import SigcapError
from sigcap.languages import load_language

commands = typer.Typer()
OptionalStudy = Annotated[
    Path | None, typer.Argument(metavar="STUDY", help="A study file.", show_default=False)
]


@commands.command("open")
def open_app(study: OptionalStudy = None) -> None:
    """Open the app, on a study if one is given. The word `open` may be left out."""
    if study and not study.is_file():
        raise SigcapError(f"There is no study {study}: `sigcap` alone offers to make one.")
    from sigcap.ui import navigation
    from sigcap.ui.app import run_app
    from sigcap.ui.start import StartScreen

    run_app(StartScreen, partial(navigation.open_study, path=study) if study else None)


@commands.command()
def demo() -> None:
    """Open a study of synthetic signers, which you can join."""
    from sigcap.ui import navigation
    from sigcap.ui.app import run_app
    from sigcap.ui.start import StartScreen

    run_app(StartScreen, navigation.open_demo)


@commands.command()
def train(study: OptionalStudy = None, language: LanguageOption = None) -> None:
    """Train a forger on real or synthetic targets."""
    chosen = load_language(language) if language else None

    from sigcap.flows.training.state import Training
    from sigcap.ui import navigation
    from sigcap.ui.app import run_app
    from sigcap.ui.start import StartScreen
    from sigcap.ui.training.screen import TrainingScreen

    if study is None:
        run_app(lambda shell: TrainingScreen(shell, Training(language=chosen)))
    else:  # The window closes the study.
        run_app(
            StartScreen, partial(navigation.train_in, study=opened_study(study), language=chosen)
        )
