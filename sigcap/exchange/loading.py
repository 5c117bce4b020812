"""Opening a path, whether it is a study or a data set."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sigcap.arguments import checks_arguments
from sigcap.corpus import Corpus
from sigcap.exchange.dataset import DataSet
from sigcap.files import STUDY_SUFFIX
from sigcap.formats.options import ReadOptions
from sigcap.formats.registry import by_content, by_name
from sigcap.parallel import Progress, unreported

if TYPE_CHECKING:
    from sigcap.study.study import Study

_SQLITE_PAGE_BYTES = 1024  # The size of a study's file is a multiple of this.

Stated = ReadOptions | str | None
"""What the user states about a data set's files: all the options, or only the format's name."""


class UnreadFilesWarning(UserWarning):
    """Some files of a folder were left out. `Corpus.problems` names each with its cause."""


class DoubtfulLabelsWarning(UserWarning):
    """The names in a folder may mean something other than what they were taken for."""


@checks_arguments
def load(
    path: str | os.PathLike[str],
    format: str | None = None,
    passphrase: str | None = None,
    *,
    pattern: str | None = None,
    y_down: bool | None = None,
    rate_hz: float | None = None,
    pressure_max: float | None = None,
    angle_unit: str | None = None,
) -> Corpus:
    """Read the writers of a study or a data set.

    Parameters
    ----------
    path : str or path-like
        A study, a folder of signature files, or one such file.
    format : str, optional
        The files' format, where their names do not give it. See `sigcap.read` for the choices.
    passphrase : str, optional
        For an encrypted study.
    pattern : str, optional
        How the files' paths give their labels, as in ``{signer}/{role}_{take}.csv``.
    y_down : bool, optional
        Whether y runs down in the files, as on a screen.
    rate_hz : float, optional
        Samples a second, for files with no clock.
    pressure_max : float, optional
        The value in the files that means full pressure.
    angle_unit : {"deg", "decideg", "rad"}, optional
        The unit of the pen's angles in the files.

    Returns
    -------
    Corpus
        Writers by id. A study gives its counted takes, and its file stays open until the corpus
        is closed, as it is at the end of a ``with`` block.

    Raises
    ------
    SigcapError
        If `path` is missing or holds no readable signature, or the passphrase is wrong.

    Warns
    -----
    UnreadFilesWarning
        If some files could not be read. They are left out, and named in `Corpus.problems`.
    DoubtfulLabelsWarning
        If the names of folders and files may have been misunderstood.

    Examples
    --------
    >>> import sigcap
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     len(corpus), corpus.problems
    (24, ())
    """
    options = ReadOptions(format, pattern, y_down, rate_hz, pressure_max, angle_unit)
    corpus = open_corpus(Path(path), options, passphrase)
    for doubt in corpus.doubts if isinstance(corpus, DataSet) else ():
        warnings.warn(doubt, DoubtfulLabelsWarning, stacklevel=3)
    if corpus.problems:
        count = len(corpus.problems)
        message = f"{count:,} of the files in {path} went unread (see .problems). "
        warnings.warn(message + corpus.problems[0], UnreadFilesWarning, stacklevel=3)
    return corpus


def open_corpus(
    path: Path,
    options: Stated = None,
    passphrase: str | None = None,
    progress: Progress = unreported,
) -> Corpus:
    """`load` without the warning, for callers that show the problems themselves."""
    return as_corpus(open_source(path, options, passphrase, progress))


def open_source(
    path: Path,
    options: Stated = None,
    passphrase: str | None = None,
    progress: Progress = unreported,
    meanwhile: Callable[[], None] | None = None,
) -> "Study | Corpus":
    """Open a study for reading, or read a whole data set. Either can be used in a `with`.

    `meanwhile` is as for `DataSet.read_all`.
    """
    source = open_lazily(path, options, passphrase)
    if isinstance(source, DataSet):
        source.read_all(progress, meanwhile)
    return source


def open_lazily(
    path: Path, options: Stated = None, passphrase: str | None = None
) -> "Study | DataSet":
    """As `open_source`, but a data set's files are only listed."""
    if not _is_study(path):
        return DataSet(path, options if isinstance(options, ReadOptions) else ReadOptions(options))
    from sigcap.study.study import Study

    return Study.open(path, passphrase, read_only=True)


def as_corpus(source: "Study | Corpus") -> Corpus:
    """The corpus of an opened source. Closing the corpus closes the source."""
    if isinstance(source, Corpus):
        return source
    corpus = source.corpus()
    corpus.on_close = source.close
    return corpus


def _is_study(path: Path) -> bool:
    """Whether a path ends in `.sigcap`, or is whole database pages and in no signature format.

    An encrypted study has no header by which to recognise it.
    """
    if not path.is_file():
        return False
    if path.suffix.lower() == STUDY_SUFFIX:
        return True
    pages, rest = divmod(path.stat().st_size, _SQLITE_PAGE_BYTES)
    return pages > 0 and rest == 0 and not by_name(path)[0] and not by_content(path)
