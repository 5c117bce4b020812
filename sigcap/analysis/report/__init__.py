"""One self-contained HTML file that describes a database and repeats both papers' analyses."""

import os
from contextlib import ExitStack
from pathlib import Path

from sigcap.analysis.report import database, menagerie, method, people, verifiers
from sigcap.analysis.report.document import Document
from sigcap.analysis.report.evidence import gather
from sigcap.corpus import Corpus
from sigcap.errors import SigcapError
from sigcap.files import atomic_file, atomic_folder
from sigcap.parallel import Progress, unreported
from sigcap.study.study import MEASURES_ONLY, Study


def write_report(
    source: Study | Corpus,
    out: str | os.PathLike[str],
    progress: Progress = unreported,
    *,
    signatures: bool = False,
    published_only: bool = False,
    cluster: bool = False,
    seed: int = 0,
    overwrite: bool = False,
) -> None:
    """Write `out` and its `tables_folder`, naming and showing nobody who refused publication.

    A Study adds its protocol, faults and redos, and records who was named or shown.
    """
    out = Path(out)
    tables = tables_folder(out)
    _require_room(out, overwrite)
    evidence = gather(source, progress, published_only, cluster, seed)
    examples = evidence.examples() if signatures else None
    document = Document(
        evidence.survey.name,
        database.headlines(evidence),
        database.caveats(evidence),
        [
            *database.sections(evidence),
            *menagerie.sections(evidence.survey, examples),
            menagerie.clusters_section(evidence.survey),
            *people.sections(evidence, examples),
            *verifiers.sections(evidence.evaluation),
            people.writers_section(evidence),
            method.section(evidence),
        ],
    )
    study, shown = evidence.study, examples.writers if examples else set()
    with (
        ExitStack() as afterwards,
        atomic_file(out, overwrite=overwrite) as page,
        atomic_folder(tables, overwrite=overwrite) as folder,
    ):
        if study:
            for temporary in (page, folder):
                afterwards.enter_context(study.unfinished_export(temporary, evidence.named))
        page.write_text(document.render(folder), encoding="utf-8")
        for kind, codes in (("report", shown), (MEASURES_ONLY, evidence.named - shown)):
            if study and codes:  # Before the renaming, so that a withdrawal can list what exists.
                study.log_export(out, kind, codes)


def tables_folder(out: Path) -> Path:
    return out.parent / f"{out.stem}-tables"


def _require_room(out: Path, overwrite: bool) -> None:
    # This also keeps a slip of the hand with --force from replacing a study.
    if out.suffix.lower() not in (".html", ".htm") or out.is_dir():
        raise SigcapError(f"A report is a file whose name ends in .html, which {out} is not.")
    if not (out.parent.is_dir() and os.access(out.parent, os.W_OK)):
        raise SigcapError(f"{out.parent} is not a folder in which a report can be written.")
    for path in (out, tables_folder(out)):
        if path.exists() and not overwrite:
            raise SigcapError(f"{path} exists already: choose another name, or add --force.")
