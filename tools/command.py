"""The command line that every tool shares."""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import sigcap
from sigcap.corpus import Corpus
from sigcap.errors import SigcapError


def run_on_data_set(tool: Callable[[Corpus], str], description: str | None) -> None:
    """Call `tool` with the corpus that the command line names, and print what it returns."""
    run_on_data_sets(lambda corpora: tool(corpora[0]), description, count=1)


def run_on_data_sets(
    tool: Callable[[list[Corpus]], str], description: str | None, count: int | None = None
) -> None:
    """The same for a tool that takes `count` corpora, or any number."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "paths",
        metavar="DATA_SET",
        type=Path,
        nargs=count or "+",
        help="a data-set folder or a study",
    )
    paths = parser.parse_args().paths
    try:
        with ExitStack() as stack:
            print(tool([stack.enter_context(sigcap.load(path)) for path in paths]))
    except (SigcapError, OSError) as error:
        sys.exit(str(error))
