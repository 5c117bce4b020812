"""Exporting a study or a data set as a finished database, as far as its signers consented."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sigcap.arguments import checks_arguments
from sigcap.capture.samples import Capture
from sigcap.corpus import Corpus, Take
from sigcap.engine.norms import adopted_norms
from sigcap.engine.own_norms import label
from sigcap.errors import SigcapError
from sigcap.exchange import manifest
from sigcap.exchange.columns import TASK
from sigcap.exchange.datapackage import data_package, description_of, is_synthetic
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.datasheet import Datasheet
from sigcap.exchange.encoding import EncodedTake, Encoder
from sigcap.exchange.layouts import Layout
from sigcap.exchange.loading import Stated
from sigcap.exchange.measuring import cached_profiles, publishable_norms
from sigcap.exchange.provenance import Provenance
from sigcap.exchange.readme import readme
from sigcap.exchange.transfer import summary_sentence, transfer_source
from sigcap.exchange.writing import ExportFolder
from sigcap.files import atomic_folder
from sigcap.log import notices
from sigcap.parallel import Progress, unreported
from sigcap.study.errors import StorageError
from sigcap.study.records import Role, TakeRecord
from sigcap.study.study import Study
from sigcap.study.takes import Takes


@dataclass(slots=True)
class Exported:
    """What `export` wrote and left out.

    Attributes
    ----------
    folder : Path
    writers, takes : int
        How many of each were written.
    raw : int
        Takes written with their raw samples.
    left_out : int
        Takes left out because their writer or forger did not consent to publication.
    unpublished : int
        Such takes that were written all the same, in an internal export.
    problems : list of str
        A sentence for each file of a data set that could not be read.
    doubts : list of str
        A sentence for each sign that a data set's labels may be wrong.
    missing : list of str
        What the export's description lacks, such as "licence".
    """

    folder: Path
    writers: int = 0
    takes: int = 0
    raw: int = 0
    left_out: int = 0
    unpublished: int = 0
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        """The counts in one sentence, as `sigcap export` prints them."""
        opening = f"Takes written to {self.folder}: {self.takes:,}; signers: {self.writers:,}"
        counts = {
            "with raw samples": self.raw,
            "takes left out for lack of consent to publish": self.left_out,
            "takes that must not be published": self.unpublished,
        }
        return summary_sentence(opening, counts, self.problems)


@checks_arguments
def export(
    source: Study | Corpus | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    format: str = "csv",
    *,
    raw: bool = False,
    internal: bool = False,
    source_format: Stated = None,
    passphrase: str | None = None,
    progress: Progress = unreported,
) -> Exported:
    """Write the counted takes of a study, or the takes of a data set, one file each.

    The folder also gets `manifest.csv`, `signers.csv`, a README, a Frictionless data package and a
    study's protocol, and appears only when it is complete. Adopted norms go with it, so that it
    gives the same animals. A study logs the export, so that a withdrawal can name it.

    Parameters
    ----------
    source : Study, Corpus, str or path-like
        An open study, a whole data set from `sigcap.load`, or the path of either.
    folder : str or path-like
        A new or empty folder.
    format : {"csv", "svc2004", "svc", "inkml", "iso", "svg", "png"}
        Pictures (the last two) cannot be read back.
    raw : bool
        Add each take's samples as the tablet delivered them. Only a study has these.
    internal : bool
        Include the takes whose writer or forger did not consent to publication, the replies that
        are not publishable and the operators' initials.
    source_format : str or ReadOptions, optional
        The format of a data set's files, where their names do not give it.
    passphrase : str, optional
        For an encrypted study.
    progress : callable, optional
        Called with the number of writers done and their total.

    Returns
    -------
    Exported

    Raises
    ------
    SigcapError
        If `folder` is not empty or is inside the data set, or no take may be written.

    Examples
    --------
    >>> from sigcap.exchange.exporting import export
    >>> result = export("demo.sigcap", "demo-iso", "iso")
    >>> result.writers, result.left_out
    (24, 0)
    >>> sorted(table.name for table in result.folder.glob("*.*"))
    ['README.md', 'datapackage.json', 'manifest.csv', 'signers.csv']
    """
    folder, format = Path(folder), format.lower()
    # Any other has lost touch with its source, which must log the export or mark it as synthetic.
    if isinstance(source, Corpus) and not isinstance(source, DataSet):
        raise SigcapError(
            f"Only a whole study or data set can be exported, and the corpus {source.name!r} is "
            "a subset, a study's or made in memory: give the path of the study or folder instead."
        )
    with transfer_source(source, source_format, passphrase) as opened:
        study = opened if isinstance(opened, Study) else None
        if raw and study is None:
            raise SigcapError("Only a study has raw samples: export this data set without them.")
        if isinstance(opened, DataSet):
            opened.require_outside(folder)
        corpus = opened.corpus() if isinstance(opened, Study) else opened
        layout = Layout(format, list(corpus))
        provenance = Provenance(study, internal=internal) if study else None
        captures = partial(_undamaged_capture, study.takes) if study else None
        known = cached_profiles(study) if study else {}
        encoder = Encoder(layout.format, captures, raw, known, corpus.unpublished, internal)
        result = Exported(folder, doubts=corpus.doubts if isinstance(corpus, DataSet) else [])

        # A study logs the temporary folder too, for as long as it exists: a kill would leave it.
        with ExitStack() as log_entry, atomic_folder(folder) as temporary:
            output = ExportFolder(temporary, layout, raw, provenance, internal=internal)
            tasks: Iterable[tuple[str, EncodedTake]] = ()
            if study and provenance:
                log_entry.enter_context(study.copies.unfinished(temporary, provenance.people))
                tasks = _encoded_tasks(study.takes, provenance.task_takes, encoder, result.problems)
                output.without_consent = _tasks_without_consent(study, corpus)
            output.write_takes(corpus.map(encoder, progress), tasks)
            _count(result, output, corpus, internal)
            sheet = Datasheet(corpus.name, description_of(opened), output.counts, provenance)
            _describe(output, corpus, sheet, internal, is_synthetic(opened))
            result.missing = sheet.description.missing
            if study:
                study.copies.log(folder, format, output.counts.people, published=not internal)
    return result


def write_corpus(corpus: Corpus, folder: Path, captures: Mapping[str, Capture]) -> None:
    """Save takes made outside any study as CSV, marked as not for publication.

    Parameters
    ----------
    corpus : Corpus
        Its signers were never asked for consent.
    folder : Path
        An existing folder, which is filled in place.
    captures : mapping of str to Capture
        The raw samples to write, by take id.

    Examples
    --------
    >>> from sigcap.synthetic import synthetic_corpus
    >>> Path("saved").mkdir()
    >>> write_corpus(synthetic_corpus(1), Path("saved"), captures={})
    >>> sorted(path.name for path in Path("saved").glob("*.csv"))
    ['manifest.csv', 'signers.csv']
    """
    layout = Layout("csv", list(corpus))
    output = ExportFolder(folder, layout, with_raw=True)
    encoder = Encoder(layout.format, captures.get, with_samples=True)
    output.write_takes(map(encoder, corpus.values()))
    output.write_signers(unpublished=output.counts.people, uids={})


def _describe(
    output: ExportFolder, corpus: Corpus, sheet: Datasheet, internal: bool, synthetic: bool
) -> None:
    """Add all that makes a database of the takes: its people, its protocol and its README."""
    adopted = corpus.norms if internal else publishable_norms(corpus)
    if adopted:
        output.write_file(manifest.NORMS, adopted.encode())
    norms, profiles = label(corpus.name, output.profiles, adopted_norms(adopted))
    output.write_signers(corpus.unpublished, corpus.uids, profiles)
    for version in output.provenance.versions if output.provenance else ():
        toml = version.protocol.to_toml()
        output.write_file(manifest.protocol_file(version.number), toml.encode())
    documents = {
        manifest.README: readme(sheet, output, norms, profiles.values(), internal),
        manifest.DATA_PACKAGE: data_package(sheet, output, synthetic),
    }
    for file, text in documents.items():
        output.write_file(file, text.encode(errors="replace"))


def _encoded_tasks(
    takes: Takes, records: Iterable[TakeRecord], encoder: Encoder, problems: list[str]
) -> Iterator[tuple[str, EncodedTake]]:
    """Each take with its task. One that is damaged is left out, and named in `problems`."""
    if takes.has_damaged_task():
        problems.append("The record of a task's take is damaged: run `sigcap repair`.")
    for record in records:
        assert record.signer
        assert record.task
        try:
            signature = takes.signature(record.id)
        except StorageError:
            raise
        except SigcapError as error:
            problems.append(str(error))
            continue
        take = Take(
            record.id, signature, record.session, device=record.device, source=record.source
        )
        (encoded,) = encoder.takes(record.signer, [take], [TASK])
        encoded.cells.update(uid=record.id, refiled=None)
        yield record.task, encoded


def _tasks_without_consent(study: Study, corpus: Corpus) -> int:
    takes = (take for code in corpus.unpublished for take in study.takes.intact_by(code))
    return sum(take.counts and take.role is Role.TASK for take in takes)


def _undamaged_capture(takes: Takes, take_id: str) -> Capture | None:
    """A damaged recording costs the export that take's raw samples alone."""
    try:
        return takes.capture(take_id)
    except StorageError:
        raise
    except SigcapError as error:
        notices.error(str(error))
        return None


def _count(result: Exported, output: ExportFolder, corpus: Corpus, internal: bool) -> None:
    """Put into `result` what was written, and raise if that is nothing."""
    counts, without_consent = output.counts, output.without_consent
    result.writers = sum(map(bool, counts.people.values()))
    result.takes, result.raw = counts.roles.total(), counts.raw_files
    result.unpublished, result.left_out = (without_consent, 0) if internal else (0, without_consent)
    result.problems += corpus.problems
    if result.left_out and not result.takes:
        raise SigcapError(
            "No take has consent to be published; "
            "an export for the lab's internal use (--internal) includes them."
        )
    if not result.takes:
        raise SigcapError(f"{corpus.name} has no takes to export.")
