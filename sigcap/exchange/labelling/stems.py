"""Finding the writer in a file's name, for files that have no folder of their writer's."""

import re
from collections.abc import Collection

from sigcap.formats.names import SEPARATORS

_TAKE = r"(?:sig(?:n|nature)?|take|sample|rec(?:ording)?|trial|attempt|rep|file|firma)"
_PERSON = r"(?:user|usr|subj(?:ect)?|sub|signer|writer|participant|person|client|usuario|id)"
_LEADING_TAKE_WORD = re.compile(rf"^{_TAKE}(?:[ _-]+|(?=\d)|$)", re.IGNORECASE)
_TRAILING_TAKE_WORD = re.compile(rf"[ _-]{_TAKE}$", re.IGNORECASE)
# The first that fits gives the writer.
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"({_PERSON}[ _-]?\d+)(?:\D.*)?",  # user_01_sig_03
        r"((?:[a-z][ _-])+\d+)\D+\d.*",  # B-S-1-03
        r"([^_]*\d[^_]*)_.*",  # 001_03, P-01_03
        r"(\D+)_[^_]*\d.*",  # ann_lee_03, ann_2024_03
        r"(\D+)_\D+",  # ann_a
        r"([^\W_]*\d+)\D+\d.*",  # 001-03, u01t03
        r"(\D{2,})\d.*",  # ann-3, ann3, ann (3)
    )
]


def writers_in(stems: Collection[str]) -> dict[str, str]:
    """The writer that each name gives, if any. Roles and sessions must be out of the names.

    Without an underscore, as in `drawing-1`, a name gives a writer only if another gives another.

    >>> writers_in(["user_01_sig_3", "ann_lee_2", "bo3", "sig_4"])
    {'user_01_sig_3': 'user_01', 'ann_lee_2': 'ann_lee', 'bo3': 'bo'}
    """
    writers = {stem: writer for stem in stems if (writer := _writer_in(stem))}
    if len(set(writers.values())) > 1:
        return writers
    return {stem: writer for stem, writer in writers.items() if "_" in stem}


def _writer_in(stem: str) -> str:
    stem = _LEADING_TAKE_WORD.sub("", stem)
    found = next(filter(None, (form.fullmatch(stem) for form in _FORMS)), None)
    return _TRAILING_TAKE_WORD.sub("", found[1].rstrip(SEPARATORS)) if found else ""
