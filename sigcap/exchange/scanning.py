"""Finding and labelling the signature files in a folder, without parsing them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from sigcap.exchange.identity import Person
from sigcap.exchange.manifest import (
    MANIFEST,
    NORMS,
    RAW_FOLDER,
    SIGNERS,
    Listing,
    is_manifest,
    read_manifest,
    read_signers,
)
from sigcap.files import UNFINISHED_FOLDER
from sigcap.formats.labels import Label, is_role_or_session, natural_order, plain_labels
from sigcap.formats.parsing import file_error, read_bytes
from sigcap.formats.registry import Format, by_content, by_name

_IGNORED_NAMES = re.compile(
    r"[.~].*|.*~|__MACOSX|thumbs\.db|desktop\.ini|(read[ _-]?me|licen[cs]e)\b.*", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class Entry:
    file: str  # From the top of the data set, with forward slashes.
    label: Label
    listing: Listing | None = None


class Scan:
    """Lists the signature files of a folder, each writer's in the order made, or a single file.

    `unpublished` has the part and name of each person whom a `signers.csv` marks as not
    consenting to publication, and `uids` the uids that it gives. `problems` has a sentence for
    each file or folder left out. `norms` is the JSON of the norms that came with an export.
    """

    def __init__(self, path: Path, format: Format | None) -> None:
        self.entries: list[Entry] = []
        self.unpublished: set[Person] = set()
        self.uids: dict[Person, str] = {}
        self.problems: list[str] = []
        self.norms: str | None = None
        self._format = format
        self._visited: set[Path] = set()

        if top := _enclosing_manifest_folder(path):
            self.top, inside = top, path.resolve().relative_to(top).as_posix()
            files = list(self._walk(f"{inside}/")) if path.is_dir() else [inside]
            self._add_by_manifest("", files, only=inside)
            return
        # Given `alice/genuine`, start from `alice`, so that the writer's name is in the path.
        self.top, inside = path if path.is_dir() else path.parent, ""
        while is_role_or_session(name := self.top.resolve().name):
            self.top, inside = self.top.resolve().parent, f"{name}/{inside}"
        if not path.is_dir():
            self._add_by_layout([inside + path.name])
            return
        files = list(self._walk(inside))
        for table in [file for file in files if f"/{file}".endswith(f"/{MANIFEST}")]:
            if is_manifest(self.top / table):
                files = self._add_by_manifest(table.removesuffix(MANIFEST), files)
        self._add_by_layout(self._signature_files(files))

    def _walk(self, start: str) -> Iterator[str]:
        """Every file that is not ignored. Links are followed, but no folder is visited twice."""
        pending = [start]
        while pending:
            folder = pending.pop()
            if (resolved := (self.top / folder).resolve()) in self._visited:
                continue
            self._visited.add(resolved)
            if UNFINISHED_FOLDER in resolved.name:
                self._add_problem(folder, "this is an export that was stopped half way; delete it.")
                continue
            try:
                with os.scandir(resolved) as items:
                    for item in items:
                        if _IGNORED_NAMES.fullmatch(item.name):
                            continue
                        if item.is_dir():
                            pending.append(f"{folder}{item.name}/")
                        else:
                            yield folder + item.name
            except OSError as error:
                self._add_problem(folder, f"this folder cannot be read ({error.strerror}).")

    def _add_by_manifest(self, folder: str, files: list[str], only: str = "") -> list[str]:
        """Add the files that the folder's manifest lists, and return those outside the folder.

        `only` is the one file or folder in it that was asked for.
        """
        part = PurePosixPath(folder).parts
        inside = {file for file in files if file.startswith(folder)}
        unlisted = inside - {folder + MANIFEST, folder + SIGNERS, folder + NORMS}
        for name, label, listing in read_manifest(self.top / folder / MANIFEST):
            if only and not f"{name}/".startswith(f"{only}/"):
                continue
            if (file := folder + name) in unlisted:
                unlisted.remove(file)
                self.entries.append(Entry(file, replace(label, part=part), listing))
            else:
                self._add_problem(
                    file,
                    f"{MANIFEST} lists it {'twice' if file in inside else 'but it is missing'}.",
                )
        others = [file for file in unlisted if not file.startswith(f"{folder}{RAW_FOLDER}/")]
        for file in self._signature_files(others):
            self._add_problem(file, f"{MANIFEST} does not say whose it is; add a row for it there.")
        # At the top only: several exports side by side are a new population.
        if not folder and (self.top / NORMS).is_file():
            self.norms = read_bytes(self.top / NORMS).decode("utf-8-sig", errors="replace")
        if (self.top / folder / SIGNERS).exists():
            unpublished, uids = read_signers(self.top / folder / SIGNERS)
            self.unpublished |= {(part, person) for person in unpublished}
            self.uids |= {(part, person): uid for person, uid in uids.items()}
        return [file for file in files if file not in inside]

    def _signature_files(self, files: list[str]) -> list[str]:
        """The files that are signatures by name or content, and those that seem to be damaged ones.

        An unrecognised file is kept, so that it gets reported, if others with its suffix were
        recognised by their content.
        """
        chosen, unrecognised, kinds = [], [], set()
        for file in files:
            path = PurePosixPath(file)
            kind = (path.suffix.lower(), "/" in file)  # Top-level CSVs are often metadata.
            named = by_name(path)[0]
            if named and self._format in (None, named):
                chosen.append(file)
                continue
            candidates = by_content(self.top / file)
            if self._format in candidates or (candidates and self._format is None):
                chosen.append(file)
                kinds.add(kind)
            else:
                unrecognised.append((file, kind))
        return chosen + [file for file, kind in unrecognised if kind in kinds]

    def _add_by_layout(self, files: list[str]) -> None:
        """Label files by their format's naming scheme, or else by their folders."""
        paths = {file: PurePosixPath(file) for file in files}
        named = {file: label for file, path in paths.items() if (label := by_name(path)[1])}
        for file in sorted(named, key=lambda file: _numeric_order(paths[file])):
            self.entries.append(Entry(file, named[file]))
        plain = sorted(paths.keys() - named.keys(), key=lambda file: (natural_order(file), file))
        labels = plain_labels([paths[file] for file in plain], self.top.resolve().name)
        self.entries += sorted(map(Entry, plain, labels), key=lambda entry: entry.label.session)

    def _add_problem(self, file: str, cause: str) -> None:
        self.problems.append(str(file_error(self.top / file, cause)))


def _enclosing_manifest_folder(path: Path) -> Path | None:
    """The nearest folder above `path` whose manifest covers it, as an export's covers a person's.

    Something that merely lies beside a manifest's files is a data set of its own.
    """
    path = path.resolve()
    for folder in (path, *path.parents):
        if not is_manifest(folder / MANIFEST):
            continue
        if folder == path:
            return None
        branch = path.relative_to(folder).parts[0]
        listed = {file.partition("/")[0] for file, _, _ in read_manifest(folder / MANIFEST)}
        if branch in listed or (branch == RAW_FOLDER and (folder / SIGNERS).exists()):
            return folder
    return None


def _numeric_order(file: PurePosixPath) -> tuple[list[str | int], str]:
    """Sort by the numbers in a name, ignoring its folder and its letters: U1S20, then U1G21."""
    return natural_order(file.name)[1::2], str(file)
