"""What export and import share: opening their source, and the sentence that sums them up."""

import os
from collections.abc import Iterator, Mapping, Sized
from contextlib import contextmanager
from pathlib import Path

from sigcap.exchange.dataset import DataSet
from sigcap.exchange.loading import Stated, open_lazily
from sigcap.study.study import Study


@contextmanager
def transfer_source(
    source: Study | DataSet | str | os.PathLike[str], options: Stated, passphrase: str | None
) -> Iterator[Study | DataSet]:
    """Open a source to go through once. One that is passed in open is left so.

    A data set with no readable file is refused here, before a folder or study is made for it.
    """
    if isinstance(source, Study | DataSet):
        yield source
        return
    with open_lazily(Path(source), options, passphrase) as opened:
        if isinstance(opened, DataSet):
            opened.require_readable()
        yield opened


def summary_sentence(opening: str, counts: Mapping[str, int], problems: Sized) -> str:
    """`opening`, then each labelled count that is not zero, and last the unread files.

    >>> summary_sentence("Takes added: 5", {"present": 1200, "withdrawn": 0}, ["a.csv: empty"])
    'Takes added: 5; present: 1,200; files that could not be read: 1.'
    """
    counts = {**counts, "files that could not be read": len(problems)}
    clauses = (f"{label}: {count:,}" for label, count in counts.items() if count)
    return "; ".join([opening, *clauses]) + "."
