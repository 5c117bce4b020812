"""Filling a folder with a corpus's takes, their manifest and the table of signers."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import astuple, fields

from sigcap.exchange import manifest
from sigcap.exchange.destination import Destination
from sigcap.exchange.encoding import RAW_COLUMNS, EncodedTake, EncodedWriter
from sigcap.exchange.layouts import Layout
from sigcap.formats.tables import write_csv
from sigcap.study.signers import Details


class FolderWriter:
    """`people` has the genuine and forged counts of everyone written so far, forgers included."""

    def __init__(self, destination: Destination, layout: Layout, with_raw: bool) -> None:
        self.people: dict[str, tuple[int, int]] = {}
        self.raw = 0
        self.private = 0
        self._destination = destination
        self._layout = layout
        self._with_raw = with_raw

    def write_takes(self, writers: Iterable[EncodedWriter]) -> None:
        columns = manifest.COLUMNS + (RAW_COLUMNS if self._with_raw else ())
        rows = (row for writer in writers for row in self._written(writer))
        write_csv(self._destination.folder / manifest.MANIFEST, columns, rows)

    def write_signers(self, unpublished: Container[str], details: Mapping[str, Details]) -> None:
        columns = (
            "signer",
            "genuine",
            "forgeries",
            "published",
            *(f.name for f in fields(Details)),
        )
        rows = (
            (who, *counts, int(who not in unpublished), *astuple(details.get(who, Details())))
            for who, counts in self.people.items()
        )
        write_csv(self._destination.folder / manifest.SIGNERS, columns, rows)

    def _written(self, writer: EncodedWriter) -> Iterator[list[object]]:
        """Write each take, and give its row of the manifest."""
        self.private += writer.private
        sessions = {take.session for take in writer.genuine + writer.forged} != {1}
        for forged, takes in ((False, writer.genuine), (True, writer.forged)):
            for number, take in enumerate(takes, 1):
                self.people[writer.id] = len(writer.genuine), len(writer.forged)
                if take.forger:
                    self.people.setdefault(take.forger, (0, 0))
                session = take.session if sessions else None
                file = self._layout.file(writer.id, forged, number, session, take.forger)
                self._destination.write(file, take.content)
                yield [file, *take.cells, *(self._raw(file, take) if self._with_raw else ())]

    def _raw(self, beside: str, take: EncodedTake) -> list[object]:
        """Write a take's pen events if it has any, and give their cells of the manifest."""
        if take.events is None:
            return [None] * len(RAW_COLUMNS)
        file = f"{manifest.RAW_FOLDER}/{beside.rpartition('.')[0]}.csv"
        self._destination.write(file, take.events.content)
        self.raw += 1
        return [file, *take.events.cells]
