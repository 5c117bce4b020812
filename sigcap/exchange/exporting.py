"""Exporting a study or a data set, as far as its signers agreed to it."""

import os
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sigcap.capture.samples import Capture
from sigcap.corpus import Corpus, Writer
from sigcap.errors import SigcapError
from sigcap.exchange.data_set import DataSet
from sigcap.exchange.destination import Destination, new_folder
from sigcap.exchange.loading import is_study
from sigcap.exchange.writing import FolderWriter
from sigcap.progress import Progress, unreported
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


def write_corpus(corpus: Corpus, destination: Destination, captures: Mapping[str, Capture]) -> None:
    """Save takes made outside any study, whose signers were never asked about publication."""
    writer = FolderWriter(destination, "csv", captures.get)
    writer.write_takes(corpus)
    writer.write_signers(unpublished=writer.people, details={})


class _Job:
    def __init__(self, folder: Path, format: str, internal: bool, progress: Progress) -> None:
        self._result = Exported(folder)
        self._format = format
        self._internal = internal
        self._progress = progress

    def from_study(self, study: Study, raw: bool) -> Exported:
        corpus, details = study.corpus(), {each.code: each.details for each in study.signers.all()}
        with new_folder(self._result.folder) as destination:
            writer = FolderWriter(destination, self._format, study.takes.capture if raw else None)
            self._write(writer, corpus)
            writer.write_signers(corpus.unpublished, details)
            # Before the folder appears: no export may exist that a withdrawal cannot list.
            study.log_export(self._result.folder, self._format, writer.people)
        return self._result

    def from_data_set(self, data_set: DataSet) -> Exported:
        data_set.require_readable()
        with new_folder(self._result.folder) as destination:
            writer = FolderWriter(destination, self._format, None)
            self._write(writer, data_set.corpus())
            writer.write_signers(data_set.unpublished, {})
        self._result.problems = data_set.problems
        return self._result

    def _write(self, writer: FolderWriter, corpus: Corpus) -> None:
        permitted = Corpus(
            corpus.name, corpus, lambda who: self._permitted(corpus[who], corpus.unpublished)
        )
        writer.write_takes(permitted, self._progress)
        result = self._result
        counts = [sum(takes) for takes in writer.people.values() if any(takes)]
        result.writers, result.takes, result.raw = len(counts), sum(counts), writer.raw
        if result.left_out and not counts:
            raise SigcapError(
                f"None of the {result.left_out:,} takes has consent to be published; "
                "an export for the lab's internal use (--internal) includes them."
            )
        if not counts:
            raise SigcapError(f"{corpus.name} has no takes to export.")

    def _permitted(self, whole: Writer, unpublished: Container[str]) -> Writer:
        """A writer's takes as they may be written, counting those that lack consent."""
        public = Writer(whole.id)
        if whole.id not in unpublished:
            forged = tuple(take for take in whole.forged_takes if take.forger not in unpublished)
            public = Writer(whole.id, whole.genuine_takes, forged)
        private = len(whole.genuine + whole.forgeries) - len(public.genuine + public.forgeries)
        if self._internal:
            self._result.unpublished += private
            return whole
        self._result.left_out += private
        return public
