"""Exporting a study or a data set, as far as its signers agreed to it."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from sigcap.capture.samples import Capture
from sigcap.corpus import Corpus
from sigcap.errors import SigcapError
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.destination import Destination
from sigcap.exchange.layouts import Layout
from sigcap.exchange.loading import is_study
from sigcap.exchange.writing import Encoder, FolderWriter
from sigcap.files import atomic_folder
from sigcap.parallel import Progress, stream_writers, unreported
from sigcap.study.study import Study


@dataclass(slots=True)
class Exported:
    folder: Path
    writers: int = 0
    takes: int = 0
    raw: int = 0  # Takes written with their raw samples.
    left_out: int = 0  # Takes whose writer or target did not agree to publication.
    unpublished: int = 0  # Such takes that were written all the same, for internal use.
    problems: list[str] = field(default_factory=list)  # Files that could not be read.

    @property
    def summary(self) -> str:
        parts = [
            f"Takes written to {self.folder}: {self.takes:,}; signers: {self.writers:,}",
            self.raw and f"with raw samples: {self.raw:,}",
            self.left_out and f"takes left out for lack of consent to publish: {self.left_out:,}",
            self.unpublished and f"takes that must not be published: {self.unpublished:,}",
            self.problems and f"files that could not be read: {len(self.problems):,}",
        ]
        return "; ".join(str(part) for part in parts if part) + "."


def export(
    source: Study | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    format: str = "csv",
    *,
    raw: bool = False,
    internal: bool = False,
    source_format: str | None = None,
    passphrase: str | None = None,
    progress: Progress = unreported,
) -> Exported:
    """Write the counted takes of a study, or those of a data set, into a new folder.

    Only takes whose writer and target both agreed to publication are written, unless the export
    is `internal`. `raw` adds each take's pen events as they were delivered.
    """
    job = _Job(Path(folder), format.lower(), internal, progress)
    if isinstance(source, Study):
        return job.from_study(source, raw)
    if is_study(Path(source)):
        with Study.open(source, passphrase, read_only=True) as study:
            return job.from_study(study, raw)
    if raw:
        raise SigcapError("Only a study has raw samples: export this data set without them.")
    return job.from_data_set(DataSet(Path(source), source_format))


def write_corpus(corpus: Corpus, folder: Path, captures: Mapping[str, Capture]) -> None:
    """Save takes made outside any study, whose signers were never asked about publication."""
    layout = Layout("csv", list(corpus))
    writer = FolderWriter(Destination(folder), layout, with_raw=True)
    writer.write_takes(map(Encoder(layout.target, captures.get), corpus.values()))
    writer.write_signers(unpublished=writer.people, details={})


class _Job:
    def __init__(self, folder: Path, format: str, internal: bool, progress: Progress) -> None:
        self._result = Exported(folder)
        self._format = format
        self._internal = internal
        self._progress = progress

    def from_study(self, study: Study, raw: bool) -> Exported:
        corpus, details = study.corpus(), {each.code: each.details for each in study.signers.all()}
        layout = Layout(self._format, list(corpus))
        captures = study.takes.capture if raw else None
        encode = Encoder(layout.target, captures, corpus.unpublished, self._internal)
        exposed = details.keys() - (() if self._internal else corpus.unpublished)
        # No export may exist, whole or in part, that a withdrawal cannot list.
        with ExitStack() as afterwards, atomic_folder(self._result.folder) as folder:
            afterwards.enter_context(study.unfinished_export(folder, exposed))
            writer = FolderWriter(Destination(folder), layout, raw)
            writer.write_takes(stream_writers(encode, corpus, self._progress))
            self._count(writer, corpus.name)
            writer.write_signers(corpus.unpublished, details)
            study.log_export(self._result.folder, self._format, writer.people)
        return self._result

    def from_data_set(self, data_set: DataSet) -> Exported:
        data_set.require_readable()
        layout = Layout(self._format, data_set.ids)
        encode = Encoder(layout.target, None, data_set.unpublished, self._internal)
        with atomic_folder(self._result.folder) as folder:
            writer = FolderWriter(Destination(folder), layout, with_raw=False)
            writer.write_takes(data_set.map(encode, self._progress))
            self._count(writer, data_set.name)
            writer.write_signers(data_set.unpublished, {})
        self._result.problems = data_set.problems
        return self._result

    def _count(self, writer: FolderWriter, name: str) -> None:
        result = self._result
        counts = [sum(takes) for takes in writer.people.values() if any(takes)]
        result.writers, result.takes, result.raw = len(counts), sum(counts), writer.raw
        if self._internal:
            result.unpublished = writer.private
        else:
            result.left_out = writer.private
        if result.left_out and not counts:
            raise SigcapError(
                f"None of the {result.left_out:,} takes has consent to be published; "
                "an export for the lab's internal use (--internal) includes them."
            )
        if not counts:
            raise SigcapError(f"{name} has no takes to export.")
