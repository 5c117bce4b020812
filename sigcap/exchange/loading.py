"""Opening a study or a data-set folder as a Corpus."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from sigcap.corpus import Corpus, Writer
from sigcap.exchange.dataset import DataSet
from sigcap.formats.registry import by_content, by_name
from sigcap.parallel import Progress, unreported

if TYPE_CHECKING:
    from sigcap.study.study import Study

_POINTS_KEPT = 5_000_000  # About 200 MB. Writers beyond them are read again when asked for.
_PAGE_BYTES = 1024


class UnreadFilesWarning(UserWarning):
    """Some files of a folder were left out. `Corpus.problems` names each with its cause."""


def load(
    path: str | os.PathLike[str], format: str | None = None, passphrase: str | None = None
) -> Corpus:
    """The writers of a study or a data-set folder, by id.

    A file that cannot be read is left out, named in the corpus's `problems`, and warned of.
    `format` names the files' format where their names do not.
    """
    corpus = open_corpus(Path(path), format, passphrase)
    if corpus.problems:
        count = len(corpus.problems)
        message = f"{count:,} of the files in {path} went unread (see .problems). "
        warnings.warn(message + corpus.problems[0], UnreadFilesWarning, stacklevel=2)
    return corpus


def open_corpus(
    path: Path,
    format: str | None = None,
    passphrase: str | None = None,
    progress: Progress = unreported,
) -> Corpus:
    """`load` for callers that show the problems themselves."""
    source = open_source(path, format, passphrase, progress)
    if isinstance(source, Corpus):
        return source
    corpus = source.corpus()
    corpus.on_close = source.store.close
    return corpus


def open_source(
    path: Path,
    format: str | None = None,
    passphrase: str | None = None,
    progress: Progress = unreported,
) -> "Study | Corpus":
    """Open a study for reading, or read a data-set folder. Either can be used in a `with`."""
    if is_study(path):
        from sigcap.study.study import Study

        return Study.open(path, passphrase, read_only=True)
    data_set = DataSet(path, format)
    fetch = _Kept(data_set)
    ids, points = [], 0
    for writer in data_set.writers(progress):
        if signatures := writer.genuine + writer.forgeries:
            ids.append(writer.id)
            points += sum(map(len, signatures))
            if points <= _POINTS_KEPT:
                fetch.writers[writer.id] = writer
    if not ids:
        data_set.refuse_as_empty()
    return Corpus(
        data_set.name, ids, fetch, problems=data_set.problems, unpublished=data_set.unpublished
    )


class _Kept:
    """Fetches a data set's writers, from memory where it can."""

    def __init__(self, data_set: DataSet) -> None:
        self._data_set = data_set
        self.writers: dict[str, Writer] = {}

    def __call__(self, writer_id: str) -> Writer:
        return self.writers.get(writer_id) or self._data_set.writer(writer_id)

    def __reduce__(self) -> tuple[type["_Kept"], tuple[DataSet]]:
        return _Kept, (self._data_set,)  # Other processes read the files, and hold no copies.


def is_study(path: Path) -> bool:
    """Under another suffix, a study is known only by being whole pages: it may be encrypted."""
    if not path.is_file():
        return False
    pages, rest = divmod(path.stat().st_size, _PAGE_BYTES)
    could_be = pages > 0 and rest == 0
    return path.suffix.lower() == ".sigcap" or (
        could_be and not by_name(path)[0] and not by_content(path)
    )
