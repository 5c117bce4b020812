"""A data set: a folder of signature files as a Corpus, read one writer at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NoReturn, TypeVar

from sigcap.corpus import Corpus, Take, Writer
from sigcap.errors import SigcapError
from sigcap.exchange.identity import content_uid, person_ids, take_id
from sigcap.exchange.scanning import Entry, Scan
from sigcap.formats.labels import natural_order
from sigcap.formats.options import ReadOptions
from sigcap.formats.parsing import FileError, read_bytes
from sigcap.formats.reading import Reading, on_one_scale
from sigcap.formats.registry import FORMATS, Format, format_named, read_file
from sigcap.parallel import Progress, stream, unreported, uses_processes
from sigcap.signature import Signature

_MAX_CACHED_POINTS = 5_000_000  # About 200 MB. Writers beyond this are read again on each use.

Result = TypeVar("Result")


class DataSet(Corpus):
    """The writers of a folder, or of one signature file.

    Making one only lists the files. `problems` grows as writers are read: a file that cannot be
    read is named there and left out. After `read_all` it is complete.
    """

    def __init__(self, path: Path, format: str | None = None) -> None:
        if not path.exists():
            raise SigcapError(f"There is no study or folder at {path}.")
        file_format = format_named(format) if format else None
        scan = Scan(path, file_format)
        labels = [entry.label for entry in scan.entries]
        forgers = {(label.part, label.forger) for label in labels if label.forger}
        people = person_ids(
            {(label.part, label.writer) for label in labels},
            forgers | scan.unpublished | scan.uids.keys(),
        )
        self.top = scan.top
        self._reader = _FolderReader(scan.top, file_format)
        self._cache: dict[str, Writer] = {}
        self._entries = defaultdict[str, list[Entry]](list)
        for entry in scan.entries:
            label = entry.label
            forger = people[label.part, label.forger] if label.forger else None
            self._entries[people[label.part, label.writer]].append(
                replace(entry, label=replace(label, forger=forger))
            )

        ids = list(self._entries)
        if not all(entry.listing for entry in scan.entries):  # A manifest has its own order.
            ids.sort(key=natural_order)
        super().__init__(
            path.resolve().name,
            ids,
            self._writer,
            norms=scan.norms,
            problems=scan.problems,
            unpublished=(people[person] for person in scan.unpublished),
            uids={people[person]: uid for person, uid in scan.uids.items()},
        )
        if not ids:
            self.refuse_as_empty()

    def map(
        self, work: Callable[[Writer], Result], progress: Progress = unreported
    ) -> Iterator[Result]:
        """As `Corpus.map`. Worker processes also send back the problems that they find."""
        if not uses_processes(self):
            yield from super().map(work, progress)
            return
        # Each process is sent only the entries that it reads, since there may be 100,000.
        listed = [(writer_id, self._entries[writer_id]) for writer_id in self]
        job = partial(self._reader.read_and_apply, work)
        for result, problems in stream(job, listed, progress):
            self._problems |= dict.fromkeys(problems)
            yield result

    def writers(self, progress: Progress = unreported) -> Iterator[Writer]:
        """Every writer in order, read on several cores if there are many."""
        return self.map(_identity, progress)

    def read_all(self, progress: Progress = unreported) -> None:
        """Read every file, drop the writers with no readable take, and cache as many as fit."""
        readable, points = [], 0
        for writer in self.writers(progress):
            if signatures := writer.genuine + writer.forgeries:
                readable.append(writer.id)
                points += sum(map(len, signatures))
                if points <= _MAX_CACHED_POINTS:
                    self._cache[writer.id] = writer
        if not readable:
            self.refuse_as_empty()
        self._ids = dict.fromkeys(readable)

    def require_readable(self) -> None:
        """Read as far as the first good file, and raise if there is none."""
        if not any(writer.genuine_takes or writer.forged_takes for writer in self.values()):
            self.refuse_as_empty()

    def refuse_as_empty(self) -> NoReturn:
        if not self._problems:
            names = self._reader.format.name if self._reader.format else ", ".join(FORMATS)
            raise SigcapError(f"{self.top} holds no signature files ({names}).")
        first, *others = self._problems
        raise SigcapError(
            f"None of {len(others) + 1:,} files could be read. {first}" if others else first
        )

    def close(self) -> None:
        """Free the cached writers."""
        self._cache.clear()

    def _writer(self, writer_id: str) -> Writer:
        if writer_id in self._cache:
            return self._cache[writer_id]
        writer, problems = self._reader.read(writer_id, self._entries[writer_id])
        self._problems |= dict.fromkeys(problems)
        return writer

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_cache": {}}  # Another process reads the files for itself.


@dataclass(frozen=True, slots=True)
class _FolderReader:
    """Turns entries into writers. It is small enough to send to every worker process."""

    top: Path
    format: Format | None

    def read(self, writer_id: str, entries: list[Entry]) -> tuple[Writer, list[str]]:
        """The writer, and a sentence for each file that could not be read."""
        options = ReadOptions(self.format.name if self.format else None)
        takes: dict[Entry, Take] = {}
        readings: list[Reading] = []
        problems = []
        for entry in entries:
            try:
                reading = read_file(self.top / entry.file, options)
                takes[entry] = self._take(entry, reading.signature)
                readings.append(reading)
            except FileError as error:
                problems.append(str(error))
        genuine: list[Take] = []
        forged: list[Take] = []
        for (entry, take), reading in zip(takes.items(), on_one_scale(readings), strict=True):
            group = forged if entry.label.forged else genuine
            pressure = reading.signature.pressure
            group.append(replace(take, signature=replace(take.signature, pressure=pressure)))
        return Writer(writer_id, tuple(genuine), tuple(forged)), problems

    def read_and_apply(
        self, work: Callable[[Writer], Result], listed: tuple[str, list[Entry]]
    ) -> tuple[Result, list[str]]:
        writer, problems = self.read(*listed)
        return work(writer), problems

    def _take(self, entry: Entry, signature: Signature) -> Take:
        path, label, listing = self.top / entry.file, entry.label, entry.listing
        name, content = take_id(entry.file, path.suffix), read_bytes(path)
        if listing is None:
            return Take(name, signature, label.session, label.forger, uid=content_uid(content))
        listing.require_unchanged(path, content)
        return Take(
            listing.take or name,
            listing.restore(signature),
            label.session,
            label.forger,
            listing.kind,
            listing.device,
            listing.source,
            listing.uid or content_uid(content),
            listing.refiled,
        )


def _identity(writer: Writer) -> Writer:
    return writer
