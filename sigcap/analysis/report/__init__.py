"""One self-contained HTML file that describes a corpus and repeats both papers' analyses.

Start at `write_report`. `data` computes what the report states, and `opening` its main results.
`database`, `menagerie`, `people`, `verifiers` and `method` each make some of its sections, with
charts from `menagerie_charts` and `plotting`. `document` renders them through `report.html`.
"""

import os
from contextlib import ExitStack
from pathlib import Path

from sigcap.analysis.report import database, menagerie, method, opening, people, verifiers
from sigcap.analysis.report.data import collect_data
from sigcap.analysis.report.document import TABLE_NAMES, Document
from sigcap.analysis.scores import DEFAULT_PLAN, ScoringPlan
from sigcap.arguments import checks_arguments
from sigcap.corpus import Corpus
from sigcap.errors import SigcapError
from sigcap.files import atomic_file, atomic_folder, require_writable
from sigcap.parallel import Progress, unreported
from sigcap.study.copies import MEASURES_ONLY
from sigcap.study.study import Study


@checks_arguments
def write_report(
    source: Study | Corpus,
    out: str | os.PathLike[str],
    progress: Progress = unreported,
    *,
    signatures: bool = False,
    published_only: bool = False,
    cluster: bool = False,
    seed: int = 0,
    plan: ScoringPlan = DEFAULT_PLAN,
    overwrite: bool = False,
) -> None:
    """Write an HTML report, and its tables as CSV in a folder beside it.

    People who did not agree to publication count in totals, but are never named or shown.

    Parameters
    ----------
    source : Study or Corpus
        An open study adds its protocol, faults and redos. It also logs who was named or shown,
        so it must be writable.
    out : path
        Ends in .html. The tables of "report.html" go into "report-tables".
    progress : callable, optional
        Called with the number of steps done and their total.
    signatures : bool
        Add pictures of typical signatures.
    published_only : bool
        Cover only the takes that may be published, and say nothing of anyone else.
    cluster : bool
        Label the writers by clustering the corpus on itself.
    seed : int
        For the draws of references and the bootstrap.
    plan : ScoringPlan, optional
        The references and probes of the error rates.
    overwrite : bool
        Replace an earlier report and its tables.

    Raises
    ------
    SigcapError
        If `out` exists, is no HTML file or cannot be written; or if `published_only` is set for
        a Corpus that holds takes which may not be published.

    Examples
    --------
    >>> from pathlib import Path
    >>> import sigcap
    >>> from sigcap.analysis.report import write_report
    >>> with sigcap.load("demo.sigcap") as corpus:
    ...     write_report(corpus.subset(list(corpus)[:2]), "report.html")
    >>> Path("report-tables/animals.csv").read_text("utf-8-sig").splitlines()[0]
    'Animal,Meaning,Writers,Share,MCYT-100 (2016)'
    """
    out = Path(out)
    tables = tables_folder(out)
    _check_destination(out, overwrite)
    data = collect_data(source, progress, published_only, cluster, seed, plan)
    examples = data.examples() if signatures else None
    document = Document(
        data.sheet,
        opening.headlines(data),
        opening.results(data),
        opening.caveats(data),
        [
            *database.sections(data),
            *menagerie.sections(data.survey, examples),
            *people.sections(data, examples),
            *verifiers.sections(data.evaluation),
            people.writers_section(data),
            method.section(data),
        ],
        method.REFERENCES,
        menagerie.clusters_section(data.survey),
    )
    study, shown = data.study, examples.writers if examples else set()
    with (
        ExitStack() as unfinished,
        atomic_file(out, overwrite=overwrite) as page,
        atomic_folder(tables, overwrite=overwrite) as folder,
    ):
        if study:
            for temporary in (page, folder):
                unfinished.enter_context(study.copies.unfinished(temporary, data.named))
        page.write_text(document.render(folder), encoding="utf-8")
        for kind, codes in (("report", shown), (MEASURES_ONLY, data.named - shown)):
            # Logged before the files get their names, so that a withdrawal misses no report.
            if study and codes:
                study.copies.log(out, kind, codes, published=published_only)
        for name in (f"{table}.csv" for table in TABLE_NAMES):
            if not (folder / name).exists():
                (tables / name).unlink(missing_ok=True)


def tables_folder(out: Path) -> Path:
    """The folder that holds the CSV files of the report at `out`.

    Examples
    --------
    >>> tables_folder(Path("pilot.html")).name
    'pilot-tables'
    """
    return out.parent / f"{out.stem}-tables"


def _check_destination(out: Path, overwrite: bool) -> None:
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise SigcapError(f"A report is a file whose name ends in .html, which {out} is not.")
    for path in (out, tables_folder(out)):
        require_writable(path, overwrite=overwrite, remedy="add --force")
