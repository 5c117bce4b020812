"""A folder that appears whole or not at all, and names that any file system accepts."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.formats.tables import owner_only

UNFINISHED = ".unfinished-"
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d|raw|(read[_-]?me|licen[cs]e).*|__macosx")


class Destination:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._made = {""}

    def write(self, file: str, content: bytes) -> None:
        self._make(file.rpartition("/")[0])
        with open(f"{self.folder}/{file}", "xb", opener=owner_only) as stream:
            stream.write(content)

    def _make(self, folder: str) -> None:
        if folder not in self._made:
            self._make(folder.rpartition("/")[0])
            (self.folder / folder).mkdir(0o700)
            self._made.add(folder)


@contextmanager
def new_folder(folder: Path) -> Iterator[Destination]:
    """Fill a folder under another name, and give it its own only if the block succeeds."""
    folder = folder.resolve()
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise SigcapError(f"{folder} already exists and would be overwritten: name a new folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    # An empty folder may be a mount point or someone's working directory, so it must stay.
    beside = folder if existed else folder.parent
    draft = Path(tempfile.mkdtemp(prefix=folder.name[:50] + UNFINISHED, dir=beside))
    try:
        yield Destination(draft)
        if existed:
            folder.chmod(0o700)
            for item in list(draft.iterdir()):
                item.rename(folder / item.name)
        else:
            draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


class FileNames:
    """A distinct, harmless name for each person, however they are called."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._taken: set[str] = set()

    def __getitem__(self, person: str) -> str:
        if person not in self._names:
            name = re.sub(r"[^\w-]+", "_", person).strip("_-")[:40] or "signer"
            if _RESERVED.fullmatch(name.lower()):
                name = f"signer-{name}"
            while name.casefold() in self._taken:
                name += f"-{len(self._names) + 1}"
            self._names[person] = name
            self._taken.add(name.casefold())
        return self._names[person]
