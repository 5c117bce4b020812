"""Filling an export's folder with the takes that `encoding` gives, and its two tables."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from sigcap.engine.profile import Profile
from sigcap.exchange import manifest
from sigcap.exchange.columns import (
    FORGERY,
    GENUINE,
    MEASURE_COLUMNS,
    PERSON_COLUMNS,
    RAW_COLUMNS,
    TAKE_COLUMNS,
    Cells,
    ColumnSpec,
)
from sigcap.exchange.contents import ManifestCounts
from sigcap.exchange.encoding import EncodedTake, EncodedWriter
from sigcap.exchange.layouts import Layout
from sigcap.exchange.measuring import measure_cells
from sigcap.exchange.provenance import Provenance
from sigcap.exchange.study_cells import StudyCells
from sigcap.files import FOLDER_MODE, owner_only
from sigcap.formats.tables import write_csv


class ExportFolder:
    """Writes the files of one export, readable by their owner alone, and counts them.

    `tables` has the columns of each table written so far, by its file's name.
    """

    def __init__(
        self,
        path: Path,
        layout: Layout,
        with_raw: bool,
        provenance: Provenance | None = None,
        *,
        internal: bool = False,
    ) -> None:
        self._is_internal = internal
        self.path = path
        self.layout = layout
        self.provenance = provenance
        self._cells = StudyCells(provenance) if provenance else None
        self.counts = ManifestCounts()
        self.tables: dict[str, Sequence[ColumnSpec]] = {}
        self.profiles: dict[str, Profile] = {}
        self.without_consent = 0
        self._with_raw = with_raw
        self._folders_made = {""}

    def write_takes(
        self, writers: Iterable[EncodedWriter], tasks: Iterable[tuple[str, EncodedTake]] = ()
    ) -> None:
        """Write each take's file, and the manifest that lists them. `tasks` names each's task."""
        columns = [
            *TAKE_COLUMNS,
            *(self._cells.take_columns if self._cells else ()),
            *(RAW_COLUMNS if self._with_raw else ()),
        ]
        rows = chain(
            chain.from_iterable(map(self._write_writer, writers)), self._write_tasks(tasks)
        )
        self._write_table(manifest.MANIFEST, columns, rows)

    def write_signers(
        self,
        unpublished: Container[str],
        uids: Mapping[str, str],
        profiles: Mapping[str, Profile] | None = None,
    ) -> None:
        """List everyone whom the manifest names, with their measures if `profiles` is given."""

        def row(code: str, takes: Counter[str]) -> Cells:
            return {
                "signer": code,
                "genuine": takes[GENUINE],
                "forgeries": takes[FORGERY],
                "published": int(code not in unpublished),
                "uid": uids.get(code),
                **(measure_cells(profiles[code]) if profiles and code in profiles else {}),
                **(self._cells.person_cells(code) if self._cells else {}),
            }

        columns = [
            *PERSON_COLUMNS,
            *(() if profiles is None else MEASURE_COLUMNS),
            *(self._cells.reply_columns if self._cells else ()),
        ]
        rows = (row(*person) for person in self.counts.people.items())
        self._write_table(manifest.SIGNERS, columns, rows)

    def has(self, file: str) -> bool:
        return (self.path / file).exists()

    def write_file(self, file: str, content: bytes) -> None:
        self._make_folder(file.rpartition("/")[0])
        with open(f"{self.path}/{file}", "xb", opener=owner_only) as stream:
            stream.write(content)

    def _write_table(self, file: str, columns: Sequence[ColumnSpec], rows: Iterable[Cells]) -> None:
        names = [column.name for column in columns]
        write_csv(self.path / file, names, ([row.get(name) for name in names] for row in rows))
        self.tables[file] = columns

    def _write_writer(self, writer: EncodedWriter) -> Iterator[Cells]:
        self.without_consent += writer.without_consent
        if writer.profile:
            self.profiles[writer.id] = writer.profile
        by_session = {take.cells["session"] for take in writer.genuine + writer.forged} != {1}
        file = ""
        for forged, takes in ((False, writer.genuine), (True, writer.forged)):
            for number, take in enumerate(takes, 1):
                session = take.cells["session"] if by_session else None
                file = self.layout.file(writer.id, forged, number, session, take.cells["forger"])
                yield self._write_take(file, take)
        folder, is_in_folder, _ = file.partition("/")
        if self._is_internal and writer.without_consent and is_in_folder:
            notice = b"Someone who wrote takes in this folder refused to have them published.\n"
            self.write_file(f"{folder}/{manifest.CONFIDENTIAL}", notice)

    def _write_tasks(self, tasks: Iterable[tuple[str, EncodedTake]]) -> Iterator[Cells]:
        numbers = Counter[tuple[str, str]]()
        for task, take in tasks:
            signer = take.cells["signer"]
            numbers[signer, task] += 1
            yield self._write_take(self.layout.task_file(signer, task, numbers[signer, task]), take)

    def _write_take(self, file: str, take: EncodedTake) -> Cells:
        """Write a take's files, and return its row of the manifest."""
        row = take.cells | {"file": file}
        self.write_file(file, take.content)
        if take.samples is not None:
            row["raw_file"] = f"{manifest.RAW_FOLDER}/{file.rpartition('.')[0]}.csv"
            self.write_file(row["raw_file"], take.samples)
        if self._cells:
            row |= self._cells.take_cells(row["take"])
        self.counts.add(row)
        return row

    def _make_folder(self, folder: str) -> None:
        # `mkdir(parents=True)` would give the parents the default mode.
        if folder not in self._folders_made:
            self._make_folder(folder.rpartition("/")[0])
            (self.path / folder).mkdir(FOLDER_MODE)
            self._folders_made.add(folder)
