"""Inferring labels from how a data set's folders and files are named.

The genuine files show where the writers' names are: in the innermost folder that is no role,
session or date, or else in the files' names. Each forgery is then matched to one of those writers.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from sigcap.exchange.identity import Person
from sigcap.exchange.labelling.clues import Clues, clues_in
from sigcap.exchange.labelling.letters import spell_out
from sigcap.exchange.labelling.stems import writers_in
from sigcap.formats.labels import Label
from sigcap.formats.names import WORD, NamedRole, parse_name, role_of_word

# Folders that hold several people's files.
_GROUP = re.compile(
    r"""(train(ing)?|test(ing)?|val(id(ation)?)?|dev(elopment)?|eval(uation)?
    |data([ _-]?(set|base))?|db|signatures|online|raw|csv|files|samples|(fe)?males?
    |users|subjects|writers|signers|set|part|task|lab|site|group|batch|collection|corpus|split|fold)
    ([ _-]?(set|data|\d+|(?-i:[A-Z]))|[ _-][a-z])?""",
    re.IGNORECASE | re.VERBOSE,
)
_SESSION_OR_DAY = re.compile(r"\d|\d{8,}")  # Unlikely as a writer's number in a file's name.
_FEW = 3

_Folders = tuple[str, ...]


class InferredLayout:
    """The labels of a data set's files, which are given by their paths from its top folder.

    A file is in `labels`, or else in `unclear` with the reason. `named_by_file` has the files
    whose writer is not a folder's name, `clues` what each path says, and `in_stem` the writer
    that each `Clues.stem` would give.
    """

    def __init__(self, files: Sequence[str], top_name: str) -> None:
        paths, self.assumptions = spell_out([str(PurePosixPath(f).with_suffix("")) for f in files])
        self.clues = dict(zip(files, _without_common_subfolder(clues_in(paths)), strict=True))
        self.labels: dict[str, Label] = {}
        self.unclear: dict[str, str] = {}
        self.named_by_file: set[str] = set()
        self._top = _top_label(top_name)
        self.in_stem = writers_in({clues.stem for clues in self.clues.values()})
        is_one_writer = len(set(self.in_stem.values())) == 1
        if is_one_writer and all(stem.startswith(self._top.writer) for stem in self.in_stem):
            # The folder shows where the name ends, as in A-002-K/A-002-K_01.
            self.in_stem = {
                stem: max(writer, self._top.writer, key=len)
                for stem, writer in self.in_stem.items()
            }

        forged = {file for file, clues in self.clues.items() if clues.role is NamedRole.FORGERY}
        own = {file: clues for file, clues in self.clues.items() if file not in forged}
        self._shared = self._shared_folders(list((own or self.clues).values()))
        for file, clues in own.items():
            self._add(file, *self._own_writer(clues))
        self._writers = {(label.part, label.writer): label for label in self.labels.values()}
        self._writers_by_key = {_key(*person): label for person, label in self._writers.items()}
        self._parts_by_file = {self.labels[file].part for file in self.named_by_file}
        for file in filter(forged.__contains__, files):
            self._add(file, *self._target(self.clues[file]))
        self._leave_out_unclear()
        self._number_dates()

    def _shared_folders(self, files: list[Clues]) -> set[_Folders]:
        """The folders whose files are told apart by their own names."""
        stems = defaultdict[_Folders, list[str]](list)
        for clues in files:
            stems[clues.folders].append(clues.stem)
        shared: set[_Folders] = {()}
        common = set.intersection(*map(set, stems)) if stems else set[str]()
        for folders, names in stems.items():
            writers = {self.in_stem.get(name, "") for name in names}
            if not folders or "" in writers:
                continue
            own_names = [name for name in folders if name not in common]
            is_sole = len(stems) == 1 and not any(map(_SESSION_OR_DAY.fullmatch, writers))
            is_sole = is_sole and not all(folders[-1] in name for name in names)
            if all(map(is_group, [folders[-1], *own_names])) or (is_sole and len(writers) > 1):
                shared.add(folders)
        return shared

    def _own_writer(self, clues: Clues) -> tuple[Person, _Folders, bool]:
        """The writer, the folders below theirs, and whether the file's own name decided."""
        if clues.folders in self._shared:
            return (clues.folders, self.in_stem.get(clues.stem, self._top.writer)), (), True
        return (clues.folders[:-1], clues.folders[-1]), (), False

    def _target(self, clues: Clues) -> tuple[Person, _Folders, bool]:
        """As `_own_writer`, for a forgery."""
        folders, named = clues.folders, self.in_stem.get(clues.stem)
        depths = range(len(folders), -1, -1)
        by_file = [d for d in depths if folders[:d] in self._parts_by_file]
        candidates = [
            *((folders[:d], named, d, True) for d in by_file if named),
            *((folders[: d - 1], folders[d - 1], d, False) for d in depths if d),
            *((folders[:d], self._top.writer, d, True) for d in by_file),
        ]
        for part, name, depth, is_by_file in candidates:
            known = self._writers.get((part, name)) or self._writers_by_key.get(_key(part, name))
            if known:
                below = folders[max(depth, clues.above_role or 0) :]
                return (known.part, known.writer), below, is_by_file
        if folders in self._shared or clues.above_role is None:
            return self._own_writer(clues)
        depth = clues.above_role
        if depth < len(folders) and (not depth or is_group(folders[depth - 1])):
            depth += 1
        return (folders[: depth - 1], folders[depth - 1]), folders[depth:], False

    def _add(self, file: str, writer: Person, below: _Folders, is_by_file: bool) -> None:
        clues, (part, name) = self.clues[file], writer
        forger = clues.forger or next(iter(below), None)
        if clues.role is NamedRole.FORGERY and forger in (None, name):
            forger = self._other_writer_in(clues.stem, writer)
        forger = None if forger == name else forger
        forged = clues.role is NamedRole.FORGERY
        if clues.role is None:
            forged = bool(forger) or (self._top.forged and name == self._top.writer)
        session = 1 if clues.session is None else clues.session
        self.labels[file] = Label(name, forged, session, forger if forged else None, part)
        if is_by_file:
            self.named_by_file.add(file)

    def _other_writer_in(self, stem: str, target: Person) -> str | None:
        """A forger named as in `ann_bo_1`. A short number, or the last, is likelier a take's."""
        words = re.split(r"[ _-]", re.sub(r"(^|[ _-])\d+$", "", stem))
        others = {
            word
            for word in words
            if word != target[1]
            and (target[0], word) in self._writers
            and not re.fullmatch(r"\d\d?", word)
        }
        return others.pop() if len(others) == 1 else None

    def _leave_out_unclear(self) -> None:
        """Leave out the files that are as likely to be labelled wrongly as rightly."""
        by_folder = {
            (*label.part, label.writer)
            for file, label in self.labels.items()
            if file not in self.named_by_file
        }
        recurring = _recurring_subfolders(by_folder)
        beside_genuine = {
            clues.folders[: clues.above_role]
            for clues in self.clues.values()
            if clues.role is NamedRole.GENUINE and clues.above_role is not None
        }
        writers = {(label.part, label.writer) for label in self.labels.values()}
        for file, label in self.labels.items():
            clues = self.clues[file]
            if clues.role is NamedRole.QUESTIONED:
                self.unclear[file] = "its path does not settle whether it is genuine or forged"
            elif clues.folders in recurring or (clues.role is None and label.part in by_folder):
                self.unclear[file] = _what_is(clues.folders[-1])
            elif clues.role is None and clues.folders:
                is_twin = bool(label.part) and (label.part[:-1], label.writer) in writers
                if is_twin or (clues.folders[:-1] in beside_genuine and len(writers) == 2):
                    self.unclear[file] = _what_is(label.part[-1] if is_twin else clues.folders[-1])
        for file in self.unclear:
            del self.labels[file]

    def _number_dates(self) -> None:
        """Make each of a writer's dated folders a session."""
        dated = {
            file: clues.date
            for file in self.labels
            if (clues := self.clues[file]).date and clues.session is None
        }
        dates = defaultdict[tuple[Person, bool], set[str]](set)
        for file, date in dated.items():
            label = self.labels[file]
            dates[(label.part, label.writer), label.forged].add(date)
        for file, date in dated.items():
            label = self.labels[file]
            earlier = sum(other < date for other in dates[(label.part, label.writer), label.forged])
            self.labels[file] = label._replace(session=earlier + 1)
        if dated:
            self.assumptions.append("Each of a writer's dated folders is taken to be a session.")


def is_group(folder_name: str) -> bool:
    """Whether a folder's name is one that people give to a part of a data set, such as `train`."""
    return bool(_GROUP.fullmatch(folder_name))


def _key(part: _Folders, name: str) -> tuple[str, ...]:
    """A person, whatever the letter case and the zeros before their number."""
    return tuple(re.sub(r"(?<!\d)0+(?=\d)", "", text.casefold()) for text in (*part, name))


def _top_label(top_name: str) -> Label:
    """Whose files lie directly in the top folder, which may be named like `001_forg`."""
    name, words = parse_name(top_name, is_folder=True), WORD.findall(top_name)
    if name.rest and words and role_of_word(words[-1]) is NamedRole.FORGERY:
        return Label(name.rest, forged=True)
    return Label(top_name)


def _without_common_subfolder(files: list[Clues]) -> list[Clues]:
    """Drop a folder that every writer has, as `csv` in `ann/csv/1` and `bo/csv/1`."""
    own = {clues.folders for clues in files if clues.role is not NamedRole.FORGERY}
    innermost = {folders[-1:] for folders in own}
    if len(own) < 2 or len(innermost) > 1 or all(map(is_group, (f[-2] for f in own if f[1:]))):
        return files
    ((name,),) = innermost
    return _without_common_subfolder([_without_folder(clues, name) for clues in files])


def _without_folder(clues: Clues, name: str) -> Clues:
    if name not in clues.folders[1:]:
        return clues
    index, above = clues.folders.index(name, 1), clues.above_role
    folders = clues.folders[:index] + clues.folders[index + 1 :]
    return replace(clues, folders=folders, above_role=above and above - (index < above))


def _recurring_subfolders(writers: set[_Folders]) -> set[_Folders]:
    """Folders like `ann/a`, `ann/b`, `bo/a` and `bo/b`, of which either level could be people."""
    nested = {folders for folders in writers if folders[1:] and not is_group(folders[-2])}
    outer, inner = {folders[:-1] for folders in nested}, {folders[-1] for folders in nested}
    return nested if len(nested) > len(inner) <= max(len(outer), _FEW) else set()


def _what_is(folder: str) -> str:
    return f"the folder {folder!r} could be a writer, a role or a session"
