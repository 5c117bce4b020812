"""CSV files of scores: writing an evaluation's, and reading those or another verifier's."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from sigcap.analysis.error_rates import WriterScores, equal_error
from sigcap.analysis.evaluation import Evaluation, Scores
from sigcap.analysis.sources import corpus_of
from sigcap.corpus import Corpus
from sigcap.files import atomic_file, require_writable
from sigcap.formats.parsing import file_error, quoted
from sigcap.formats.tables import read_table, write_csv
from sigcap.formats.thousands import without_thousands_marks
from sigcap.study.copies import MEASURES_ONLY
from sigcap.study.study import Study

_HEADER = "verifier", "writer", "draw", "label", "probe", "author", "score", "references"
_COLUMN_SYNONYMS = {
    "writer": ("writer id", "signer", "target", "user", "subject", "client", "claimed id"),
    "label": ("kind", "type", "class", "truth"),
    "score": ("distance", "dissimilarity", "similarity"),
}
# In the order of the fields of `WriterScores`. The first of each is the one that is written.
_LABELS = (
    ("genuine", "g", "authentic", "target"),
    ("skilled", "forgery", "f", "forged", "impostor", "imposter", "nontarget"),
    ("random", "zero-effort"),
)
_KIND_OF_LABEL = {label: kind for kind, labels in enumerate(_LABELS) for label in labels}


def write_scores(
    source: Study | Corpus, evaluation: Evaluation, out: str | os.PathLike[str]
) -> int:
    """Write every score of the built-in verifiers as CSV, a row for each comparison.

    A row is left out if its writer, or the author of its probe, did not agree to publication.

    Parameters
    ----------
    source : Study or Corpus
        What was evaluated. An open study logs who was named, for their withdrawal, so its file
        must be writable. A Corpus, even of a study, logs nothing.
    evaluation : Evaluation
    out : path
        A new file.

    Returns
    -------
    int
        How many scores were left out. If none, the file gives the evaluation's own rates.

    Raises
    ------
    SigcapError
        If `out` exists or cannot be written.

    Examples
    --------
    >>> import sigcap
    >>> from sigcap.analysis.evaluation import evaluate
    >>> from sigcap.analysis.score_files import write_scores
    >>> from sigcap.synthetic import synthetic_corpus
    >>> corpus = synthetic_corpus(3, genuine=6, forgeries=2)
    >>> write_scores(corpus, evaluate(corpus, verifiers=["local"]), "every-score.csv")
    0
    >>> Path("every-score.csv").read_text("utf-8-sig").splitlines()[0]
    'verifier,writer,draw,label,probe,author,score,references'
    """
    out = Path(out)
    require_writable(out)
    study = source if isinstance(source, Study) else None
    unnamed = corpus_of(source).unpublished
    named: set[str] = set()
    left_out = 0
    for people, _ in _rows(evaluation):
        if people.isdisjoint(unnamed):
            named |= people
        else:
            left_out += 1
    with ExitStack() as unfinished, atomic_file(out) as temporary:
        if study:
            unfinished.enter_context(study.copies.unfinished(temporary, named))
        write_csv(temporary, _HEADER, (row for people, row in _rows(evaluation) if people <= named))
        # Logged before the file gets its name, so that a withdrawal cannot miss it.
        if study and named:
            study.copies.log(out, MEASURES_ONLY, named, published=True)
    return left_out


def read_scores(
    path: Path, writers: Collection[str], *, higher_is_closer: bool = False
) -> dict[str, Scores]:
    """Each verifier's scores, from a table with the columns writer, label and score.

    They are named by the path, and by the column verifier if that names several. Similarities
    (`higher_is_closer`) are negated, so that lower is closer here as everywhere.
    """
    table = read_table(path, _COLUMN_SYNONYMS, {"verifier": ()})
    table = without_thousands_marks(table, [["score"]])
    values = table.numbers("score") * (-1 if higher_is_closer else 1)
    spellings = _spellings(writers)
    verifiers = table.texts("verifier") if "verifier" in table else [""] * len(table)
    rows: dict[str, defaultdict[str, list[list[int]]]] = {
        verifier: defaultdict(lambda: [[] for _ in _LABELS])
        for verifier in dict.fromkeys(verifiers)
    }
    cells = zip(verifiers, table.texts("writer"), table.texts("label"), strict=True)
    for row, (verifier, name, label) in enumerate(cells):
        writer = spellings.get(name) or spellings.get(_normalised_id(name))
        if writer is None:
            hint = f"; its writers have ids such as {quoted(min(writers))}" if writers else ""
            raise table.error(row, f"the corpus has no writer {quoted(name)}{hint}.")
        if label.lower() not in _KIND_OF_LABEL:
            cause = (
                f"the label must be genuine or forgery (skilled or random), not {quoted(label)}."
            )
            raise table.error(row, cause)
        rows[verifier][writer][_KIND_OF_LABEL[label.lower()]].append(row)

    found: dict[str, Scores] = {
        f"{path}:{verifier}" if len(rows) > 1 else str(path): {
            writer: WriterScores(*(values[kind] for kind in kinds))
            for writer, kinds in by_writer.items()
        }
        for verifier, by_writer in rows.items()
    }
    if all(map(_is_upside_down, found.values())):
        advice = "leave out" if higher_is_closer else "if these are similarities, add"
        cause = (
            f"the forgeries score closer than the genuine signatures; {advice} --higher-is-closer."
        )
        raise file_error(path, cause)
    return found


def _rows(evaluation: Evaluation) -> Iterator[tuple[set[str], tuple[object, ...]]]:
    """Each comparison's row, after the people whom it names."""
    for verifier in evaluation.built_in:
        for writer, draws in evaluation.draws.items():
            scores = evaluation.verifiers[verifier].scores[writer]
            kinds = [iter(kind.tolist()) for kind in (scores.genuine, scores.forged, scores.random)]
            for number, (references, *probes) in enumerate(draws, 1):
                template = "|".join(reference.id for reference in references)
                for (label, *_), takes, values in zip(_LABELS, probes, kinds, strict=True):
                    for take in takes:
                        row = verifier, writer, number, label, *take, next(values), template
                        yield {writer, take.author or writer}, row


def _is_upside_down(scores: Scores) -> bool:
    genuine = np.concatenate([writer.genuine for writer in scores.values()])
    forged = np.concatenate([np.append(w.forged, w.random) for w in scores.values()])
    return bool(len(genuine) and len(forged) and equal_error(genuine, forged)[0] > 0.5)


def _spellings(writers: Collection[str]) -> dict[str, str]:
    """Each id, and its normalised form wherever that can mean only one writer."""
    by_form = defaultdict(list)
    for writer in writers:
        by_form[_normalised_id(writer)].append(writer)
    normalised = {form: ids[0] for form, ids in by_form.items() if len(ids) == 1}
    return normalised | {writer: writer for writer in writers}


def _normalised_id(writer: str) -> str:
    """Spreadsheets drop leading zeros, and data frames turn 7 into 7.0."""
    return writer.casefold().removesuffix(".0").lstrip("0") or writer[:1]
