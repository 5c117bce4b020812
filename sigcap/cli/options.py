"""The arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from sigcap.engine.norms import Norms

BUILT_IN_NORMS = "built-in"
FORMAT_HELP = (
    "The files' format, where their names do not give it: "
    "svc2004, sigcomp2009, sigcomp2011, mcyt, deepsign, mobisig, txyp, svc, inkml, iso or csv."
)

CorpusPath = Annotated[Path, typer.Argument(metavar="PATH", help="A study or a data-set folder.")]
NormsOption = Annotated[
    str | None,
    typer.Option("--reference", metavar="FILE", help='Label by saved norms, or by "built-in".'),
]
SeedOption = Annotated[
    int, typer.Option(min=0, metavar="N", help="For the draws of references and the bootstrap.")
]
ReferencesOption = Annotated[
    int, typer.Option(min=1, metavar="N", help="How many references make a writer's template.")
]
FirstFlag = Annotated[
    bool,
    typer.Option("--first/--drawn", help="Each writer's first signatures as references, or drawn."),
]
RandomOption = Annotated[
    int,
    typer.Option("--random", min=0, metavar="N", help="How many random forgeries a writer meets."),
]
PublishedOnlyFlag = Annotated[
    bool, typer.Option("--published-only", help="Analyse only the takes that may be published.")
]


def named_norms(name: str) -> "Norms":
    """The built-in norms, or those in the file of that name."""
    from sigcap.engine.norms import Norms, builtin_norms

    return builtin_norms() if name == BUILT_IN_NORMS else Norms.read(Path(name))


LanguageOption = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="The signer's language, such as de: see `sigcap languages`."),
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
