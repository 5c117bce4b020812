"""Opening what a command was pointed at, asking for a passphrase where one is needed."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from sigcap.cli.output import warn
from sigcap.errors import SigcapError

if TYPE_CHECKING:
    from sigcap.corpus import Corpus
    from sigcap.study.study import Study

Opened = TypeVar("Opened")


def opened_study(path: Path, *, read_only: bool = False) -> "Study":
    from sigcap.study.study import Study

    return unlocked(path, lambda passphrase: Study.open(path, passphrase, read_only=read_only))


def opened_corpus(path: Path, format_name: str | None = None) -> "Corpus":
    """A study or a data-set folder. Files that could not be read are named on standard error."""
    from sigcap.exchange.loading import open_corpus

    corpus = unlocked(path, lambda passphrase: open_corpus(path, format_name, passphrase))
    for problem in corpus.problems:
        warn(problem)
    return corpus


def unlocked(path: Path, open_with: Callable[[str | None], Opened]) -> Opened:
    """Call `open_with` with SIGCAP_PASSPHRASE, and if that will not do, with one typed in."""
    from sigcap.study.storage.connection import PassphraseError

    try:
        return open_with(os.environ.get("SIGCAP_PASSPHRASE"))
    except PassphraseError as error:
        if not (sys.stdin and sys.stdin.isatty()):
            raise SigcapError(f"{str(error)[:-1]} (set SIGCAP_PASSPHRASE).") from None
    return open_with(typer.prompt(f"Passphrase for {path.name}", hide_input=True, err=True))
