"""The folder that an export fills, and names that any file system accepts."""

import re
from pathlib import Path

from sigcap.files import owner_only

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
