"""The review's long work. It runs in a background process, which opens the source for itself."""

from dataclasses import dataclass, field
from pathlib import Path

from sigcap.analysis.forgers import ForgerRank
from sigcap.analysis.population import Population
from sigcap.analysis.survey import Survey, survey
from sigcap.corpus import Corpus
from sigcap.engine.checks.technical import check_signature
from sigcap.exchange.dataset import DataSet
from sigcap.exchange.loading import open_corpus, open_source
from sigcap.files import write_atomically
from sigcap.flows.jobs import report_progress
from sigcap.flows.review.signers import SignerRow
from sigcap.formats.options import ReadOptions


@dataclass(frozen=True)
class Location:
    """Where a study or a data set is, in a form that can be sent to a job."""

    path: Path
    passphrase: str | None = field(default=None, repr=False)
    options: ReadOptions | None = None  # What was stated about a data set's files.


def read_folder(folder: Path, options: ReadOptions) -> tuple[DataSet, list[SignerRow]]:
    """Count each writer's takes and warnings. Their files are read again when they are selected."""
    data_set, rows = DataSet(folder, options), []
    for done, code in enumerate(data_set, 1):
        writer = data_set[code]
        genuine, forged = writer.genuine, writer.forgeries
        if genuine or forged:
            flagged = sum(bool(check_signature(signature)) for signature in genuine + forged)
            rows.append(SignerRow(code, len(genuine), len(forged), flagged, None))
        report_progress(done, len(data_set))
    if not rows:
        data_set.refuse_as_empty()
    return data_set, rows


def survey_of(location: Location) -> Survey:
    with _open_corpus(location) as corpus:
        return survey(corpus, report_progress)


def forgers_of(location: Location) -> list[ForgerRank]:
    return survey_of(location).forgers


def save_norms(location: Location, path: Path) -> int:
    """Save norms made by clustering the corpus, and return the number of writers in them."""
    with _open_corpus(location) as corpus:
        population = Population.of(corpus, report_progress)
    write_atomically(path, population.clustered().to_json().encode())
    return len(population.writers)


def report_on(location: Location, out: Path, signatures: bool, overwrite: bool) -> None:
    from sigcap.analysis.report import write_report

    with open_source(
        location.path, location.options, location.passphrase, report_progress
    ) as source:
        write_report(source, out, report_progress, signatures=signatures, overwrite=overwrite)


def _open_corpus(location: Location) -> Corpus:
    return open_corpus(location.path, location.options, location.passphrase, report_progress)
