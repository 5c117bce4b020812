"""A data set: a folder of signature files as a Corpus, read one writer at a time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple, NoReturn

from sigcap.corpus import Corpus, Reader, ReadingLog, Take, Writer
from sigcap.errors import SigcapError
from sigcap.exchange.identity import content_uid, person_ids, take_id
from sigcap.exchange.pressure import Guesses, PressureScales, guesses
from sigcap.exchange.scanning import Entry, Scan
from sigcap.files import require_possible
from sigcap.formats.labels import natural_order
from sigcap.formats.options import NO_OPTIONS, ReadOptions
from sigcap.formats.parsing import FileError, read_bytes
from sigcap.formats.reading import Reading, interpret
from sigcap.formats.registry import FORMATS, naming_faults, parse_file
from sigcap.parallel import Progress, stream, unreported

_MAX_CACHED_POINTS = 5_000_000  # About 200 MB. Writers beyond this are read again on each use.
_MIN_TAKES_FOR_HELP = 500  # Fewer are read before another process has started.

_Request = tuple[str, list[Entry]]  # A writer's id and entries.


@dataclass(frozen=True, slots=True)
class HowRead:
    """A `Reading` without its signature."""

    format: str
    units: str
    rate_hz: float | None
    y_down: bool
    assumptions: tuple[str, ...]


class DataSet(Corpus):
    """The writers of a folder, or of one signature file.

    Making one only lists the files. `problems` grows as writers are read: a file that cannot be
    read is named there and left out. After `read_all` it is complete. `doubts` has a sentence for
    each sign that labels may be wrong, and `label_assumptions` says how they were found.
    """

    def __init__(self, path: Path, options: ReadOptions = NO_OPTIONS) -> None:
        if not path.exists():
            raise SigcapError(f"There is no study or folder at {path}.")
        scan = Scan(path, options)
        labels = [entry.label for entry in scan.entries]
        forgers = {(label.part, label.forger) for label in labels if label.forger}
        people = person_ids(
            {(label.part, label.writer) for label in labels},
            forgers | scan.unpublished | scan.uids.keys(),
        )
        self.top = scan.top
        self.is_export = any(entry.is_export for entry in scan.entries)
        self.doubts = scan.doubts
        self.label_assumptions = scan.assumptions
        self._roots = scan.roots
        self._options = options
        self._cache: dict[str, Writer] = {}
        self._entries = defaultdict[str, list[Entry]](list)
        for entry in scan.entries:
            label = entry.label
            forger = people[label.part, label.forger] if label.forger else None
            self._entries[people[label.part, label.writer]].append(
                entry._replace(label=label._replace(forger=forger))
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
        self._announces_problems = False  # Whoever reads it through reports them together.
        if not ids:
            self.refuse_as_empty()

    @property
    def how_read(self) -> Counter[HowRead]:
        """How many of the takes read so far were understood in each way."""
        total = Counter[HowRead]()
        for log in self._logs.values():
            total.update(log.how_read)
        return total

    def read_all(
        self, progress: Progress = unreported, meanwhile: Callable[[], None] | None = None
    ) -> None:
        """Read every file, drop the writers with no readable take, and cache as many as fit.

        If other processes help, `meanwhile` is called as they start.
        """
        # The pressure scales are known only at the end, so the writers are put together then.
        reader = _FolderReader(self.top, self._options, PressureScales())
        listed = [self._entries[writer_id] for writer_id in self]
        is_long = sum(map(len, listed)) >= _MIN_TAKES_FOR_HELP
        results = stream(
            reader.read_and_guess, listed, progress, eagerly=is_long, meanwhile=meanwhile
        )
        kept, readable, points = {}, [], 0
        for writer_id, (files, found) in zip(self, results, strict=True):
            reader.scales.include(found)
            self._note(writer_id, ReadingLog(files.problems))
            if lengths := [len(reading.signature) for reading in files.readings if reading]:
                readable.append(writer_id)
                points += sum(lengths)
                if points <= _MAX_CACHED_POINTS:
                    kept[writer_id] = files
        if not readable:
            self.refuse_as_empty()
        for writer_id in list(kept):
            self._cache[writer_id], log = reader.writer(
                self._request(writer_id), kept.pop(writer_id)
            )
            self._note(writer_id, log)
        self._scales = reader.scales
        self._ids = dict.fromkeys(readable)
        self._announces_problems = True

    def require_readable(self) -> None:
        """Read as far as the first good file, and raise if there is none."""
        if not any(writer.genuine_takes or writer.forged_takes for writer in self.values()):
            self.refuse_as_empty()

    def require_outside(self, folder: Path) -> None:
        """Raise SigcapError if what is written to `folder` would become part of the data set."""
        require_possible(folder)
        if any(map(folder.resolve().is_relative_to, self._roots)):
            raise SigcapError(
                f"{folder} is inside the data set {self.name}, which would then hold every take "
                "twice: name a folder outside it."
            )

    def refuse_as_empty(self) -> NoReturn:
        if not self._problems:
            names = self._options.format or ", ".join(FORMATS)
            raise SigcapError(f"{self.top} holds no signature files ({names}).")
        first, *others = self._problems
        raise SigcapError(
            f"None of {len(others) + 1:,} files could be read. {first}" if others else first
        )

    def close(self) -> None:
        """Free the cached writers."""
        self._cache.clear()

    @cached_property
    def _scales(self) -> PressureScales:
        return PressureScales.of(self.top, self._entries.values(), self._options)

    @property
    def _reader(self) -> Reader:
        return _FolderReader(self.top, self._options, self._scales).read

    def _request(self, writer_id: str) -> _Request:
        return writer_id, self._entries[writer_id]

    def _writer(self, writer_id: str) -> Writer:
        return self._cache.get(writer_id) or self._read(writer_id)

    def __getstate__(self) -> dict[str, object]:
        # Another process reads the files for itself, but need not guess their scales again.
        return vars(self) | {"_cache": {}, "_scales": self._scales}


class _Files(NamedTuple):
    """A writer's files as each reads alone, on its own guess at full pressure."""

    readings: list[Reading | None]  # For each entry; None if it could not be read.
    uids: list[str]
    problems: list[str]


@dataclass(frozen=True, slots=True)
class _FolderReader:
    """Turns entries into writers. It is small enough to send to every worker process."""

    top: Path
    options: ReadOptions
    scales: PressureScales

    def read(self, request: _Request) -> tuple[Writer, ReadingLog]:
        return self.writer(request, self._files(request[1]))

    def read_and_guess(self, entries: list[Entry]) -> tuple[_Files, Guesses]:
        files = self._files(entries)
        return files, guesses(self.top, self.options, entries, files.readings)

    def writer(self, request: _Request, files: _Files) -> tuple[Writer, ReadingLog]:
        writer_id, entries = request
        genuine: list[Take] = []
        forged: list[Take] = []
        log = ReadingLog(files.problems)
        for entry, own, uid in zip(entries, files.readings, files.uids, strict=True):
            if own is None:
                continue
            reading = self.scales.apply(entry, own)
            take = _take(entry, reading, uid)
            (forged if entry.label.forged else genuine).append(take)
            units = "mm" if take.signature.in_mm else "device units"
            how = HowRead(
                reading.format, units, reading.rate_hz, reading.y_down, reading.assumptions
            )
            log.how_read[how] += 1
        return Writer(writer_id, tuple(genuine), tuple(forged)), log

    def _files(self, entries: list[Entry]) -> _Files:
        files = _Files([], [], [])
        for entry in entries:
            reading: Reading | None
            try:
                reading, uid = self._reading(entry)
            except FileError as error:
                reading, uid = None, ""
                files.problems.append(str(error))
            files.readings.append(reading)
            files.uids.append(uid)
        return files

    def _options_for(self, entry: Entry) -> ReadOptions:
        """What sigcap wrote needs no option, and its own CSV need not be told from others'."""
        if not entry.is_export:
            return self.options
        is_own_csv = entry.listing and entry.listing.uid and entry.file.endswith(".csv")
        return ReadOptions(self.options.format or ("csv" if is_own_csv else None))

    def _reading(self, entry: Entry) -> tuple[Reading, str]:
        """An entry's signature, and its uid: the manifest's, or else what its content gives."""
        path = self.top / entry.file
        if entry.rows is None:
            content = read_bytes(path)
            reading = parse_file(path, content, self._options_for(entry))
            if entry.listing:
                entry.listing.require_unchanged(path, content)
            return reading, (entry.listing and entry.listing.uid) or content_uid(content)
        if isinstance(entry.rows.points, FileError):
            raise FileError(str(entry.rows.points))
        try:
            with naming_faults(path, FORMATS["csv"]):
                reading = interpret(entry.rows.points, "csv", self.options)
        except FileError as error:
            raise FileError(f"{error} That is in the take {entry.rows.name!r}.") from error
        return reading, content_uid(entry.rows.digest)


def _take(entry: Entry, reading: Reading, uid: str) -> Take:
    label, listing = entry.label, entry.listing
    name = take_id(entry.file, PurePosixPath(entry.file).suffix)
    if listing is None:
        name += f"/{entry.rows.name}" if entry.rows else ""
        return Take(name, reading.signature, label.session, label.forger, uid=uid)
    return Take(
        listing.take or name,
        listing.restore(reading.signature),
        label.session,
        label.forger,
        listing.kind,
        listing.device,
        listing.source,
        uid,
        listing.refiled,
    )
