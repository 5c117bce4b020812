"""A folder of signature files as writers, read one at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NoReturn, TypeVar

from sigcap.corpus import Corpus, Take, Writer
from sigcap.errors import SigcapError
from sigcap.exchange.scanning import Entry, Scan
from sigcap.formats.labels import natural_order
from sigcap.formats.parsing import FileError
from sigcap.formats.registry import FORMATS, format_named, read_as
from sigcap.formats.units import on_one_scale
from sigcap.parallel import Progress, stream, unreported

Partition = tuple[str, ...]
Result = TypeVar("Result")


class DataSet:
    """`problems` grows as writers are read: a file that fails is named there and left out."""

    def __init__(self, path: Path, format: str | None = None) -> None:
        if not path.exists():
            raise SigcapError(f"There is no study or folder at {path}.")
        self._format = format_named(format) if format else None
        scan = Scan(path, self._format)
        self.top = scan.top
        self.name = path.resolve().name
        self._problems = dict.fromkeys(scan.problems)
        if not scan.entries:
            self.refuse_as_empty()

        self._prefixes = _prefixes({(e.label.part, e.label.writer) for e in scan.entries})
        self.unpublished = {self._id(part, who) for part, who in scan.unpublished}
        self._entries = defaultdict[str, list[Entry]](list)
        for entry in scan.entries:
            self._entries[self._id(entry.label.part, entry.label.writer)].append(entry)
        self.ids = list(self._entries)
        if not all(entry.listing for entry in scan.entries):  # A manifest has its own order.
            self.ids.sort(key=natural_order)

    @property
    def problems(self) -> list[str]:
        return list(self._problems)

    def corpus(self) -> Corpus:
        """The writers, each read anew when asked for."""
        return Corpus(self.name, self.ids, self.writer, unpublished=self.unpublished)

    def writer(self, writer_id: str) -> Writer:
        writer, problems = self._read(writer_id, self._entries[writer_id])
        self._problems |= dict.fromkeys(problems)
        return writer

    def writers(self, progress: Progress = unreported) -> Iterator[Writer]:
        """All of them in order, read on several cores where there are many."""
        return self.map(_itself, progress)

    def map(self, work: Callable[[Writer], Result], progress: Progress) -> Iterator[Result]:
        """`work(writer)` for each in order, done where the writer is read. It must pickle."""
        reader = copy(self)
        del reader._entries  # Each process is sent only those that it is to read.
        listed = [(writer_id, self._entries[writer_id]) for writer_id in self.ids]
        for result, problems in stream(partial(reader._worked, work), listed, progress):
            self._problems |= dict.fromkeys(problems)
            yield result

    def require_readable(self) -> None:
        """Refuse a data set with no good file, before anything is made from it."""
        if not any(w.genuine_takes or w.forged_takes for w in map(self.writer, self.ids)):
            self.refuse_as_empty()

    def refuse_as_empty(self) -> NoReturn:
        if not self._problems:
            names = self._format.name if self._format else ", ".join(FORMATS)
            raise SigcapError(f"{self.top} holds no signature files ({names}).")
        first, *others = self._problems
        raise SigcapError(
            f"None of {len(others) + 1:,} files could be read. {first}" if others else first
        )

    def _worked(
        self, work: Callable[[Writer], Result], listed: tuple[str, list[Entry]]
    ) -> tuple[Result, list[str]]:
        writer, problems = self._read(*listed)
        return work(writer), problems

    def _read(self, writer_id: str, entries: list[Entry]) -> tuple[Writer, list[str]]:
        takes: dict[Entry, Take] = {}
        problems = []
        for entry in entries:
            try:
                takes[entry] = self._take(entry)
            except FileError as error:
                problems.append(str(error))
        signatures = on_one_scale([take.signature for take in takes.values()])
        genuine: list[Take] = []
        forged: list[Take] = []
        for (entry, take), signature in zip(takes.items(), signatures, strict=True):
            (forged if entry.label.forged else genuine).append(replace(take, signature=signature))
        return Writer(writer_id, tuple(genuine), tuple(forged)), problems

    def _id(self, part: Partition, person: str) -> str:
        return _storable(self._prefixes.get(part, "") + person)

    def _take(self, entry: Entry) -> Take:
        path, label, listing = self.top / entry.file, entry.label, entry.listing
        signature = read_as(path, self._format)
        name = _storable(entry.file.removesuffix(path.suffix))
        forger = label.forger and self._id(label.part, label.forger)
        if listing is None:
            return Take(name, signature, label.session, forger)
        listing.verify(path)
        return Take(
            listing.take or name,
            listing.restore(signature),
            label.session,
            forger,
            listing.kind,
            listing.device,
            listing.source,
        )


def _itself(writer: Writer) -> Writer:
    return writer


def _storable(name: str) -> str:
    """A file's name may hold bytes that are not text, as after unpacking an old archive."""
    return name.encode(errors="backslashreplace").decode()


def _prefixes(writers: Collection[tuple[Partition, str]]) -> dict[Partition, str]:
    """What to put before the ids of each part: nothing, unless two parts share an id."""
    parts = {part for part, _ in writers}
    if len({writer for _, writer in writers}) == len(writers):
        return dict.fromkeys(parts, "")
    shared = set.intersection(*(set(enumerate(part)) for part in parts))
    return {
        part: "".join(f"{name}/" for level, name in enumerate(part) if (level, name) not in shared)
        for part in parts
    }
