"""Writing a study or a data set out as a folder of files with a manifest."""

import os
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, fields
from pathlib import Path

from sigcap.capture.samples import Capture
from sigcap.corpus import Corpus, Writer
from sigcap.errors import SigcapError
from sigcap.exchange import manifest
from sigcap.exchange.data_set import DataSet
from sigcap.exchange.destination import Destination, new_folder
from sigcap.exchange.layouts import Layout, Planned
from sigcap.exchange.loading import is_study
from sigcap.formats.tables import write_csv
from sigcap.progress import Progress, unreported
from sigcap.study.signers import Details
from sigcap.study.study import Study

_RAW_COLUMNS = ("raw_file", "raw_sha256", "platform", "clock", "mm_per_px_x", "mm_per_px_y")
_DETAILS = tuple(detail.name for detail in fields(Details))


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
    job = _Job(format.lower(), Path(folder), raw, internal, progress)
    if isinstance(source, Study):
        return job.from_study(source)
    if is_study(Path(source)):
        with Study.open(source, passphrase) as study:
            return job.from_study(study)
    return job.from_data_set(DataSet(Path(source), source_format))


class _Job:
    def __init__(
        self, format: str, folder: Path, raw: bool, internal: bool, progress: Progress
    ) -> None:
        self._format = format
        self._raw = raw
        self._internal = internal
        self._progress = progress
        self._result = Exported(folder)
        self._study: Study | None = None
        self._barred: set[str] = set()
        self._details: dict[str, Details] = {}
        self._counts: dict[str, tuple[int, int]] = {}  # Everyone written, forgers included.

    def from_study(self, study: Study) -> Exported:
        signers = study.signers.all()
        self._study = study
        self._barred = {s.code for s in signers if not (s.consent and s.consent.published)}
        self._details = {signer.code: signer.details for signer in signers}
        with new_folder(self._result.folder) as destination:
            self._write(study.corpus(), destination)
            # Before the folder appears: no export may exist that a withdrawal cannot list.
            study.log_export(self._result.folder, self._format, self._counts)
        return self._result

    def from_data_set(self, data_set: DataSet) -> Exported:
        if self._raw:
            raise SigcapError("Only a study has raw samples: export this data set without them.")
        data_set.require_readable()
        self._barred = data_set.unpublished
        with new_folder(self._result.folder) as destination:
            self._write(data_set.corpus(), destination)
        self._result.problems = data_set.problems
        return self._result

    def _write(self, corpus: Corpus, destination: Destination) -> None:
        rows = self._takes(corpus, Layout(self._format, list(corpus)), destination)
        columns = manifest.COLUMNS + (_RAW_COLUMNS if self._raw else ())
        write_csv(destination.folder / manifest.MANIFEST, columns, rows)
        if self._result.left_out and not self._result.takes:
            raise SigcapError(
                f"None of the {self._result.left_out:,} takes has consent to be published; "
                "an export for the lab's internal use (--internal) includes them."
            )
        if not self._result.takes:
            raise SigcapError(f"{corpus.name} has no takes to export.")
        write_csv(
            destination.folder / manifest.SIGNERS,
            ("signer", "genuine", "forgeries", "published", *_DETAILS),
            (
                (
                    who,
                    *counts,
                    int(who not in self._barred),
                    *astuple(self._details.get(who, Details())),
                )
                for who, counts in self._counts.items()
            ),
        )

    def _takes(
        self, corpus: Corpus, layout: Layout, destination: Destination
    ) -> Iterator[list[object]]:
        """Write each take, and give its row of the manifest."""
        for done, writer in enumerate(map(self._permitted, corpus.values()), 1):
            if planned := layout.plan(writer):
                self._result.writers += 1
                self._result.takes += len(planned)
                self._counts[writer.id] = len(writer.genuine_takes), len(writer.forged_takes)
            for plan in planned:
                take = plan.take
                if take.forger:
                    self._counts.setdefault(take.forger, (0, 0))
                content = layout.target.write(plan.placement.apply(take.signature))
                destination.write(plan.file, content)
                row = manifest.manifest_row(
                    plan.file, content, writer.id, plan.forged, take, plan.placement
                )
                yield row + self._raw_samples(plan, destination) if self._raw else row
            self._progress(done, len(corpus))

    def _permitted(self, writer: Writer) -> Writer:
        public = _publishable(writer, self._barred)
        private = len(writer.genuine + writer.forgeries) - len(public.genuine + public.forgeries)
        if self._internal:
            self._result.unpublished += private
            return writer
        self._result.left_out += private
        return public

    def _raw_samples(self, plan: Planned, destination: Destination) -> list[object]:
        """Write a take's pen events if it has any, and give their cells of the manifest."""
        capture = self._study and self._study.takes.capture(plan.take.id)
        if not capture:
            return [None] * len(_RAW_COLUMNS)
        file = f"{manifest.RAW_FOLDER}/{plan.file.rpartition('.')[0]}.csv"
        content = _events_as_csv(capture)
        destination.write(file, content)
        self._result.raw += 1
        scale = capture.recording.calibration
        return [
            file,
            manifest.checksum(content),
            capture.recording.device.platform,
            capture.timing.clock,
            scale and scale.mm_per_px_x,
            scale and scale.mm_per_px_y,
        ]


def _publishable(writer: Writer, barred: set[str]) -> Writer:
    """The takes whose writer and whose target both agreed to publication."""
    if writer.id in barred:
        return Writer(writer.id)
    forged = tuple(take for take in writer.forged_takes if take.forger not in barred)
    return Writer(writer.id, writer.genuine_takes, forged)


def _events_as_csv(capture: Capture) -> bytes:
    """Every field with all its digits."""
    samples = capture.recording.samples
    names = samples.dtype.names or ()
    formats = ({"<f8": "%r", "<f4": "%.9g"}.get(samples.dtype[name].str, "%d") for name in names)
    row = ",".join(formats) + "\n"
    return "".join([",".join(names), "\n", *(row % event for event in samples.tolist())]).encode()
