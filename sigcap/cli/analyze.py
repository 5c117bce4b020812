"""The commands that measure writers: analyze, reference, adopt and score."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from sigcap.cli.opening import opened_study
from sigcap.cli.options import (
    CorpusPath,
    JsonFlag,
    NormsOption,
    named_norms,
)
from sigcap.cli.output import print_json, print_tables, progress_bar, warn
from sigcap.cli.reading import DataSetReader, reads_data_sets
from sigcap.errors import SigcapError
from sigcap.words import counted

commands = typer.Typer()

_OWN_NORMS = "own"

MethodOption = Annotated[
    Literal["ward", "kmeans"] | None,
    typer.Option(help="Cluster the corpus on itself, by this method (default: ward)."),
]
RawReFlag = Annotated[
    bool, typer.Option("--raw-re", help="Cluster the corpus on itself, on RE instead of log RE.")
]


@commands.command()
@reads_data_sets()
def analyze(
    reader: DataSetReader,
    path: CorpusPath,
    as_json: JsonFlag = False,
    cluster: Annotated[
        bool,
        typer.Option(
            "--cluster",
            help="Label by plain clusters of all the writers, as the papers do.",
        ),
    ] = False,
    method: MethodOption = None,
    raw_re: RawReFlag = False,
    norms_name: NormsOption = None,
) -> None:
    """Measure and label every writer, and rank the forgers."""
    from sigcap.analysis.survey import survey
    from sigcap.engine.clustering import Method

    cluster = cluster or raw_re or method is not None
    if cluster and norms_name is not None:
        raise SigcapError("Labels come from --reference or from clustering: choose one.")
    norms = None if norms_name is None else named_norms(norms_name)
    with reader.corpus(path) as corpus, progress_bar("Measuring writers") as progress:
        result = survey(
            corpus,
            progress,
            norms=norms,
            cluster=cluster,
            method=Method(method or "ward"),
            raw_re=raw_re,
        )
    if as_json:
        print_json(result.as_json() | {"problems": corpus.problems})
    else:
        from sigcap.analysis.result_tables import survey_tables

        print_tables(*survey_tables(result))
        if result.notes:
            print("", *result.notes, sep="\n")


@commands.command("reference")
@reads_data_sets()
def save_norms(
    reader: DataSetReader,
    path: CorpusPath,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSON file to write.")],
    name: Annotated[str | None, typer.Option(help="A name for the norms.")] = None,
    method: MethodOption = None,
    raw_re: RawReFlag = False,
    keep_boundaries: Annotated[
        bool,
        typer.Option("--keep-boundaries", help="Do not cluster: keep the built-in boundaries."),
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """Save a corpus's norms, to label others by.

    Norms are category boundaries and percentiles, and hold no signature.
    """
    from sigcap.analysis.population import Population
    from sigcap.analysis.survey import SELF_CLUSTERING_WRITERS
    from sigcap.engine.clustering import Method
    from sigcap.files import require_writable, write_atomically

    if keep_boundaries and (method or raw_re):
        raise SigcapError(
            "--keep-boundaries does not cluster, so it takes no --method or --raw-re."
        )
    require_writable(out, overwrite=force, remedy="add --force")
    with reader.corpus(path) as corpus, progress_bar("Measuring writers") as progress:
        population = Population.of(corpus, progress)
    if keep_boundaries:
        norms = population.with_builtin_boundaries()
    else:
        norms = population.clustered(Method(method or "ward"), raw_re)
    if len(population.writers) < SELF_CLUSTERING_WRITERS:
        warn(f"Norms from only {counted(len(population.writers), 'writer')} are unreliable.")
    write_atomically(out, replace(norms, name=name or norms.name).to_json().encode())
    print(f"Saved {out}: {norms.origin}.")


@commands.command()
def adopt(
    study: Annotated[
        Path, typer.Argument(metavar="STUDY", help="The study whose labels are to change.")
    ],
    norms: Annotated[
        str,
        typer.Argument(
            metavar="NORMS", help='A file from `sigcap reference`, "built-in", or "own" to go back.'
        ),
    ],
) -> None:
    """Make a study label its signers by saved norms.

    Every screen and command then uses them.
    """
    adopted = None if norms == _OWN_NORMS else named_norms(norms)
    with opened_study(study) as opened:
        opened.adopt_norms(adopted.to_json() if adopted else None)
    if adopted:
        print(f"{study} now labels by {adopted.name}: {adopted.origin}.")
    else:
        print(f"{study} now labels by its own signers, once there are enough of them.")


@commands.command()
@reads_data_sets()
def score(
    reader: DataSetReader,
    path: CorpusPath,
    writer: Annotated[
        str, typer.Argument(metavar="WRITER", help="The writer whose signature is imitated.")
    ],
    sets: Annotated[
        list[Path],
        typer.Argument(
            metavar="SIGNATURES", help="Files, which form one set, and folders, a set each."
        ),
    ],
    as_json: JsonFlag = False,
) -> None:
    """Score sets of signatures against a writer's genuine ones.

    They may be a generator's output, or forgeries of different kinds. --format is that of
    SIGNATURES, and --pattern is for PATH.
    """
    from sigcap.analysis.result_tables import likeness_table
    from sigcap.engine.likeness import likeness

    format, reader.options = reader.options.format, replace(reader.options, format=None)
    with reader.corpus(path) as corpus:
        if writer not in corpus:
            raise SigcapError(f"{path} has no writer {writer!r}; `sigcap analyze` lists them.")
        genuine = corpus[writer].genuine
    candidates = {
        str(folder): reader.signatures(folder, format) for folder in sets if folder.is_dir()
    }
    if files := [s for file in sets if not file.is_dir() for s in reader.signatures(file, format)]:
        candidates["(files)"] = files
    scored = [(name, likeness(genuine, signatures)) for name, signatures in candidates.items()]
    scored.sort(key=lambda pair: pair[1].relative_entropy)
    if len({result.k for _, result in scored}) > 1:
        warn("RE grows as K shrinks: these sets differ in K, so compare their tuned scores.")
    for name in (name for name, result in scored if result.rescaled):
        warn(f"{name} is in other units than the writer's takes, and was scaled to their size.")
    if as_json:
        print_json({"writer": writer, "sets": [{"id": name, **asdict(r)} for name, r in scored]})
    else:
        print_tables(likeness_table(dict(scored)))
