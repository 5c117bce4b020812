"""Exporting a study or a data set as signature files, as far as its signers consented."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from sigcap.arguments import checks_arguments
from sigcap.capture.samples import Capture
from sigcap.corpus import Corpus
from sigcap.errors import SigcapError
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.layouts import Layout
from sigcap.exchange.loading import Stated
from sigcap.exchange.transfer import summary_sentence, transfer_source
from sigcap.exchange.writing import Encoder, ExportFolder
from sigcap.files import atomic_folder
from sigcap.log import notices
from sigcap.parallel import Progress, unreported
from sigcap.study.errors import StorageError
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
    """

    folder: Path
    writers: int = 0
    takes: int = 0
    raw: int = 0
    left_out: int = 0
    unpublished: int = 0
    problems: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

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
    source: Study | str | os.PathLike[str],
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

    The folder also gets `manifest.csv` and `signers.csv`, and appears only when it is complete.
    Adopted norms go with it, so that it gives the same animals. A study logs the export,
    so that a withdrawal can name it.

    Parameters
    ----------
    source : Study, str or path-like
        An open study, or the path of a study or a data set.
    folder : str or path-like
        A new or empty folder.
    format : {"csv", "svc2004", "svc", "inkml", "iso", "svg", "png"}
        Pictures (the last two) cannot be read back.
    raw : bool
        Add each take's samples as the tablet delivered them. Only a study has these.
    internal : bool
        Include the takes whose writer or forger did not consent to publication.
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
        If `folder` is not empty, or there is no take that may be written.

    Examples
    --------
    >>> from sigcap.exchange.exporting import export
    >>> result = export("demo.sigcap", "demo-iso", "iso")
    >>> result.writers, result.left_out
    (24, 0)
    >>> sorted(table.name for table in result.folder.glob("*.csv"))
    ['manifest.csv', 'signers.csv']
    """
    folder, format = Path(folder), format.lower()
    with transfer_source(source, source_format, passphrase) as opened:
        study = opened if isinstance(opened, Study) else None
        if raw and study is None:
            raise SigcapError("Only a study has raw samples: export this data set without them.")
        corpus = opened.corpus() if isinstance(opened, Study) else opened
        details = {signer.code: signer.details for signer in study.signers.all()} if study else {}
        captures = partial(_undamaged_capture, study.takes) if study and raw else None
        layout = Layout(format, list(corpus))
        encode = Encoder(layout.format, captures, corpus.unpublished, internal)

        # A study logs the temporary folder too, for as long as it exists: a kill would leave it.
        with ExitStack() as log_entry, atomic_folder(folder) as temporary:
            if study:
                included = details.keys() - (() if internal else corpus.unpublished)
                log_entry.enter_context(study.copies.unfinished(temporary, included))
            output = ExportFolder(temporary, layout, with_raw=raw)
            output.write_takes(corpus.map(encode, progress))
            result = _result(folder, output, corpus, internal)
            output.write_signers(corpus.unpublished, details, corpus.uids)
            if corpus.norms is not None:
                output.write_norms(corpus.norms)
            if study:
                study.copies.log(folder, format, output.take_counts, published=not internal)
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
    output.write_takes(map(Encoder(layout.format, captures.get), corpus.values()))
    output.write_signers(unpublished=output.take_counts, details={}, uids={})


def _undamaged_capture(takes: Takes, take_id: str) -> Capture | None:
    """A damaged recording costs the export that take's raw samples alone."""
    try:
        return takes.capture(take_id)
    except StorageError:
        raise
    except SigcapError as error:
        notices.error(str(error))
        return None


def _result(folder: Path, output: ExportFolder, corpus: Corpus, internal: bool) -> Exported:
    """Count what was written, and raise if that is nothing."""
    totals = [sum(counts) for counts in output.take_counts.values() if any(counts)]
    left_out = 0 if internal else output.without_consent
    if left_out and not totals:
        raise SigcapError(
            f"None of the {left_out:,} takes has consent to be published; "
            "an export for the lab's internal use (--internal) includes them."
        )
    if not totals:
        raise SigcapError(f"{corpus.name} has no takes to export.")
    return Exported(
        folder,
        writers=len(totals),
        takes=sum(totals),
        raw=output.raw_files,
        left_out=left_out,
        unpublished=output.without_consent if internal else 0,
        problems=list(corpus.problems),
        doubts=corpus.doubts if isinstance(corpus, DataSet) else [],
    )
