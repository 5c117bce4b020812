"""Opening a study or a data-set folder as a Corpus."""

import os
from pathlib import Path

from sigcap.corpus import Corpus, Take, Writer
from sigcap.formats import svc2004


def load(path: str | os.PathLike[str]) -> Corpus:
    folder = Path(path)

    def takes(user: int, numbers: range) -> tuple[Take, ...]:
        files = {n: folder / f"U{user}S{n}.TXT" for n in numbers}
        return tuple(
            Take(f.stem, svc2004.read(f), 2 if 10 < n <= 20 else 1) for n, f in files.items()
        )

    users = sorted(int(file.name[1:-6]) for file in folder.glob("U*S1.TXT"))
    writers = (Writer(str(u), takes(u, range(1, 21)), takes(u, range(21, 41))) for u in users)
    return Corpus.of(folder.name, writers)
