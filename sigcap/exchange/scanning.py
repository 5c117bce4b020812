"""Finding and labelling the takes in a folder. Only tables that label their rows are parsed."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sigcap.exchange.identity import Person
from sigcap.exchange.labelling.doubts import forged_only
from sigcap.exchange.labelling.paths import HOW_TO_STATE, PathLabels, label_paths, plain_words
from sigcap.exchange.manifest import (
    CONFIDENTIAL,
    MANIFEST,
    NORMS,
    SIGNERS,
    Listing,
    is_beside_signatures,
    is_blank,
    is_manifest,
    lists_labels,
    manifest_in,
    read_manifest,
    read_signers,
)
from sigcap.files import UNFINISHED_FOLDER
from sigcap.formats.inkml import writer_in
from sigcap.formats.label_columns import StatedLabel
from sigcap.formats.labels import Label, is_role_or_session
from sigcap.formats.options import ReadOptions
from sigcap.formats.parsing import FileError, file_error, read_bytes
from sigcap.formats.registry import FORMATS, by_content, by_name, format_named
from sigcap.formats.take_tables import TableTake, TakeRows, has_take_columns, read_takes

_IGNORED_FOLDERS = re.compile(r"\..*|__MACOSX|\$RECYCLE\.BIN", re.IGNORECASE)
_IGNORED_FILES = re.compile(r"\..*|~\$.*|.*~|.*\.md|thumbs\.db|desktop\.ini", re.IGNORECASE)
_NOTES = re.compile(r"(read[ _-]?me|licen[cs]e)\b.*", re.IGNORECASE)
_NO_LABEL = Label("")
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


class Entry(NamedTuple):
    """One take: a file, or one of the takes in a table."""

    file: str  # From the top of the data set, with forward slashes.
    label: Label
    listing: Listing | None = None
    rows: TakeRows | None = None

    @property
    def is_export(self) -> bool:
        """Whether sigcap wrote the file, which then needs no guess and no option."""
        return bool(self.listing and self.listing.sha256)


class Scan:
    """Lists the takes in a folder, each writer's in the order made, or those in a single file.

    `unpublished` has the part and name of each person whom a `signers.csv` marks as not
    consenting to publication, and `uids` the uids that it gives. `norms` is the JSON of the norms
    that came with an export. `problems` has a sentence for each file or folder left out, `doubts`
    one for each sign that labels may be wrong, and `assumptions` says how labels were found.
    """

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.entries: list[Entry] = []
        self.unpublished: set[Person] = set()
        self.uids: dict[Person, str] = {}
        self.problems: list[str] = []
        self.doubts: list[str] = []
        self.assumptions: list[str] = []
        self.norms: str | None = None
        self._format = format_named(options.format) if options.format else None
        self._pattern = options.pattern
        self._visited: set[Path] = set()
        self._confidential: dict[PurePosixPath, bool] = {}

        if manifest := _enclosing_manifest(path):
            self.top = manifest.parent
            inside = path.resolve().relative_to(self.top).as_posix()
            files = list(self._walk(f"{inside}/")) if path.is_dir() else [inside]
            self._add_by_manifest(manifest.name, files, only=inside)
            return
        # Given `alice/genuine`, start from `alice`, so that the writer's name is in the path.
        self.top, inside = path if path.is_dir() else path.parent, ""
        while not self._pattern and is_role_or_session(name := self.top.resolve().name):
            self.top, inside = self.top.resolve().parent, f"{name}/{inside}"
        if not path.is_dir():
            self._add_by_path([inside + path.name])
            return
        files = list(self._walk(inside))
        for table in sorted(filter(_is_named_manifest, files), key=len, reverse=True):
            if is_manifest(self.top / table):
                files = self._add_by_manifest(table, files)
        signature_files = self._signature_files(files)
        self._mention_unused_tables(sorted(set(files) - set(signature_files)))
        self._add_by_path(signature_files)

    @property
    def roots(self) -> set[Path]:
        """The outermost folders that were searched, resolved. Links can lead to several."""
        return {folder for folder in self._visited if self._visited.isdisjoint(folder.parents[:1])}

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
                        if not item.is_dir():
                            if not _IGNORED_FILES.fullmatch(item.name):
                                yield folder + item.name
                        elif not _IGNORED_FOLDERS.fullmatch(item.name):
                            pending.append(f"{folder}{item.name}/")
            except OSError as error:
                self._add_problem(folder, f"this folder cannot be read ({error.strerror}).")

    def _add_by_manifest(self, table: str, files: list[str], only: str = "") -> list[str]:
        """Add the files that a manifest lists, and return those outside its folder.

        `only` is the one file or folder in it that was asked for.
        """
        folder = table[: -len(MANIFEST)]
        part = PurePosixPath(folder).parts
        inside = {file for file in files if file.startswith(folder)}
        unlisted = inside - {table, folder + SIGNERS, folder + NORMS}
        people: set[str] = set()
        for name, stated, listing in read_manifest(self.top / table):
            people.update(filter(None, (stated.writer, stated.forger)))
            if only and not f"{name}/".startswith(f"{only}/"):
                continue
            if (file := folder + name) in unlisted:
                unlisted.remove(file)
                label = stated.over(_NO_LABEL if stated.is_whole else plain_words(name))
                self.entries.append(Entry(file, label._replace(part=part), listing))
            else:
                self._add_problem(
                    file,
                    f"{MANIFEST} lists it {'twice' if file in inside else 'but it is missing'}.",
                )
        others = [file for file in unlisted if not is_beside_signatures(file.removeprefix(folder))]
        for file in self._signature_files(others):
            self._add_problem(file, f"{MANIFEST} does not say whose it is; add a row for it there.")
        self.assumptions.append(f"Labels come from {table}.")
        if self._pattern:
            self.doubts.append(f"The pattern is not used for the files that {table} lists.")
        # At the top only: several exports side by side are a new population.
        if not folder and (self.top / NORMS).is_file():
            self.norms = read_bytes(self.top / NORMS).decode("utf-8-sig", errors="replace")
        if (self.top / folder / SIGNERS).exists():
            unpublished, uids = read_signers(self.top / folder / SIGNERS, people)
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
            elif not _NOTES.fullmatch(path.name):
                unrecognised.append((file, kind))
        return chosen + [
            file
            for file, kind in unrecognised
            if kind in kinds and not _is_named_manifest(file) and not lists_labels(self.top / file)
        ]

    def _mention_unused_tables(self, others: list[str]) -> None:
        """Among files that are no signatures, find those that were meant to label the rest."""
        for file in others:
            path = self.top / file
            if _is_named_manifest(file) and (lists_labels(path) or is_blank(path)):
                self._add_problem(
                    file, "it labels nothing: give it rows of file and signer, or delete it."
                )
            elif path.suffix.lower() in _TABLE_SUFFIXES and lists_labels(path):
                self.doubts.append(f"{file} seems to hold labels, but only a {MANIFEST} is used.")

    def _add_by_path(self, files: list[str]) -> None:
        """Add files that no manifest lists. A table's own columns come before its path."""
        tables, files = self._read_tables(files)
        self_labelled = {
            file
            for file, takes in tables.items()
            if len(takes) > 1 and all(take.label.writer for take in takes)
        }
        paths = label_paths(files, self.top.resolve().name, self._pattern, self_labelled)
        for file, cause in paths.unclear.items():
            self._add_problem(file, cause)
        by_folder = _writers_that_folders_settle(paths, tables)
        entries = []
        for file, label in paths.labels.items():
            if file not in tables:
                entries.append(Entry(file, label))
            for take in tables.get(file, ()):
                settled = (label.part, label.writer) in by_folder
                stated = replace(take.label, writer=None) if settled else take.label
                entries.append(Entry(file, stated.over(label), rows=take.rows))
        self.unpublished |= {
            (entry.label.part, entry.label.writer)
            for entry in entries
            if self._is_confidential(PurePosixPath(entry.file).parent)
        }
        self.entries += sorted(entries, key=lambda entry: entry.label.session)
        self.assumptions += paths.assumptions
        self._mention_columns(tables)
        doubts = forged_only([entry.label for entry in entries])
        if by_folder or not any(takes[0].label.writer for takes in tables.values()):
            doubts += paths.doubts
        self.doubts += [f"{doubt} If that is wrong, {HOW_TO_STATE}" for doubt in doubts]

    def _is_confidential(self, folder: PurePosixPath) -> bool:
        """Whether it lies in a folder that was copied out of an internal export."""
        if folder not in self._confidential:
            is_marked = (self.top / folder / CONFIDENTIAL).exists()
            is_inside = folder.parent != folder and self._is_confidential(folder.parent)
            self._confidential[folder] = is_marked or is_inside
        return self._confidential[folder]

    def _mention_columns(self, tables: dict[str, list[TableTake]]) -> None:
        if tables:
            self.assumptions.append(
                "Where a file's own columns or notes give labels, those are used."
            )
        files_by_columns = {takes[0].told_by: file for file, takes in tables.items() if takes[1:]}
        for columns, file in files_by_columns.items():
            self.assumptions.append(f"In {file}, takes are told apart by {', '.join(columns)}.")
            gives_role = tables[file][0].label.forged is not None
            vague = {"id", "name"} if gives_role else {"id", "name", "label", "class"}
            self.doubts += [
                f"In {file}, each {column} is taken to be another take. If that is wrong, rename "
                "the column to signer, role or stroke."
                for column in columns
                if column in vague
            ]

    def _read_tables(self, files: list[str]) -> tuple[dict[str, list[TableTake]], list[str]]:
        """The takes of each file that labels them itself, and the files less any broken table."""
        tables, readable = {}, []
        for file in files:
            path, format = self.top / file, self._format or by_name(PurePosixPath(file))[0]
            try:
                if format in (None, FORMATS["csv"]) and has_take_columns(path):
                    tables[file] = read_takes(path)
                elif format in (None, FORMATS["inkml"]) and (writer := self._annotated(path)):
                    tables[file] = [TableTake(StatedLabel(writer), None)]
                readable.append(file)
            except FileError as error:
                self.problems.append(str(error))
        return tables, readable

    def _annotated(self, path: Path) -> str | None:
        """The writer whom an InkML file names, unless a pattern says where to look instead."""
        is_xml = path.suffix.lower() in (".inkml", ".xml")
        return writer_in(path) if is_xml and not self._pattern else None

    def _add_problem(self, file: str, cause: str) -> None:
        self.problems.append(str(file_error(self.top / file, cause)))


def _enclosing_manifest(path: Path) -> Path | None:
    """The nearest manifest above `path` that covers it, as an export's covers a person's folder.

    Something that merely lies beside a manifest's files is a data set of its own.
    """
    path = path.resolve()
    for folder in (path, *path.parents):
        if not (manifest := manifest_in(folder)):
            continue
        if folder == path:
            return None
        branch = path.relative_to(folder).parts[0]
        listed = {file.partition("/")[0] for file, _, _ in read_manifest(manifest)}
        if branch in listed or (is_beside_signatures(branch) and (folder / SIGNERS).exists()):
            return manifest
    return None


def _is_named_manifest(file: str) -> bool:
    return file.rpartition("/")[2].lower() == MANIFEST


def _writers_that_folders_settle(
    paths: PathLabels, tables: dict[str, list[TableTake]]
) -> Collection[Person]:
    """The writers who have a folder in which the genuine takes all state the same signer.

    They keep their folder's name, since in a forgery that column may name who held the pen.
    """
    signers = defaultdict[Person, set[str | None]](set)
    for file in tables.keys() & paths.named_by_folder:
        label = paths.labels[file]
        stated = {take.label.writer for take in tables[file] if not take.label.over(label).forged}
        signers[label.part, label.writer] |= stated
    return {writer for writer, stated in signers.items() if len(stated) == 1}
