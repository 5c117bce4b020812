"""Where scores come from: a built-in verifier under the 2016 paper's protocol, or a CSV file."""

import zlib
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from sigcap.analysis.error_rates import WriterScores, equal_error
from sigcap.corpus import ENROLMENT_K, Writer
from sigcap.engine.verifiers import Template
from sigcap.formats.parsing import file_error, quoted
from sigcap.formats.tables import read_table

DRAWS = 5  # Of references, for each writer.
GENUINE_PROBES = 10  # At most, for each draw.
FORGED_PROBES = 15

_COLUMN_SYNONYMS = {
    "writer": ("writer id", "signer", "target", "user", "subject", "client", "claimed id"),
    "label": ("kind", "type", "class", "truth"),
    "score": ("distance", "dissimilarity", "similarity"),
}
_GENUINE_LABELS = ("genuine", "g", "authentic", "target")
_FORGERY_LABELS = ("forgery", "f", "forged", "skilled", "impostor", "imposter", "nontarget")


def protocol_scores(writer: Writer, verifier: type[Template[Any]], seed: int) -> WriterScores:
    """Five draws of 5 references, each tested with up to 10 other genuine takes and 15 forgeries.

    The draws depend on the seed and the writer's id alone: every verifier gets the same ones,
    and adding a writer to a corpus changes nobody else's scores.
    """
    n_genuine, n_forged = len(writer.genuine_takes), len(writer.forged_takes)
    if n_genuine <= ENROLMENT_K:
        return WriterScores(np.empty(0), np.empty(0))
    signatures = writer.genuine + writer.forgeries
    features = cache(lambda index: verifier.describe(signatures[index]))
    random = np.random.default_rng([seed, zlib.crc32(writer.id.encode())])
    genuine, forged = [], []
    for _ in range(DRAWS):
        order = random.permutation(n_genuine)[: ENROLMENT_K + GENUINE_PROBES].tolist()
        forged_probes = (n_genuine + random.permutation(n_forged)[:FORGED_PROBES]).tolist()
        template = verifier([features(index) for index in order[:ENROLMENT_K]])
        genuine += [template.compare(features(index)) for index in order[ENROLMENT_K:]]
        forged += [template.compare(features(index)) for index in forged_probes]
    return WriterScores(np.array(genuine), np.array(forged))


def read_scores(
    path: Path, writers: Collection[str], *, higher_is_closer: bool = False
) -> dict[str, WriterScores]:
    """Another verifier's scores, from a table with the columns writer, label and score.

    Similarities (`higher_is_closer`) are negated, so that lower is closer here as everywhere.
    """
    table = read_table(path, _COLUMN_SYNONYMS)
    values = table.numbers("score") * (-1 if higher_is_closer else 1)
    spellings = _spellings(writers)
    rows: defaultdict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    pairs = zip(table.texts("writer"), table.texts("label"), strict=True)
    for row, (name, label) in enumerate(pairs):
        writer = spellings.get(name) or spellings.get(_normalised_id(name))
        if writer is None:
            hint = f"; its writers have ids such as {quoted(min(writers))}" if writers else ""
            raise table.error(row, f"the corpus has no writer {quoted(name)}{hint}.")
        if label.lower() not in _GENUINE_LABELS + _FORGERY_LABELS:
            raise table.error(row, f"the label must be genuine or forgery, not {quoted(label)}.")
        genuine_rows, forged_rows = rows[writer]
        if label.lower() in _FORGERY_LABELS:
            forged_rows.append(row)
        else:
            genuine_rows.append(row)

    genuine, forged = (values[[r for pair in rows.values() for r in pair[side]]] for side in (0, 1))
    if len(genuine) and len(forged) and equal_error(genuine, forged)[0] > 0.5:
        advice = "leave out" if higher_is_closer else "if these are similarities, add"
        cause = (
            f"the forgeries score closer than the genuine signatures; {advice} --higher-is-closer."
        )
        raise file_error(path, cause)
    return {name: WriterScores(values[own], values[rest]) for name, (own, rest) in rows.items()}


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
