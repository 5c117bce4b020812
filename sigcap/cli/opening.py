"""Opening the study that a command names, asking for a passphrase if need be."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from sigcap.cli.output import warn
from sigcap.errors import SigcapError

if TYPE_CHECKING:
    from sigcap.study.study import Study

Opened = TypeVar("Opened")


def opened_study(path: Path, *, read_only: bool = False) -> "Study":
    from sigcap.study.study import Study

    return unlocked(lambda passphrase: Study.open(path, passphrase, read_only=read_only))


def unlocked(open_with: Callable[[str | None], Opened]) -> Opened:
    """Call `open_with` with SIGCAP_PASSPHRASE, and if that fails, with a passphrase typed in."""
    from sigcap.log import show_notices
    from sigcap.study.errors import PassphraseError

    show_notices(warn)
    try:
        return open_with(os.environ.get("SIGCAP_PASSPHRASE"))
    except PassphraseError as error:
        if not (sys.stdin and sys.stdin.isatty()):
            raise SigcapError(f"{str(error)[:-1]} (set SIGCAP_PASSPHRASE).") from None
        warn(str(error))  # It names the study, of which an import has two.
    return open_with(typer.prompt("Passphrase", hide_input=True, err=True))
