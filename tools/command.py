"""The command line that every tool shares."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import sigcap
from sigcap.corpus import Corpus
from sigcap.errors import SigcapError


def run_on_data_set(tool: Callable[[Corpus], str], description: str | None) -> None:
    """Call `tool` with the corpus that the command line names, and print what it returns."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("path", metavar="DATA_SET", type=Path, help="a data-set folder or a study")
    try:
        with sigcap.load(parser.parse_args().path) as corpus:
            print(tool(corpus))
    except (SigcapError, OSError) as error:
        sys.exit(str(error))
