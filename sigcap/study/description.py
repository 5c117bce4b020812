"""What a study says of itself when it is published: its title, its makers and its terms."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sigcap.arguments import conformed
from sigcap.errors import SigcapError

LABELS = {
    "title": "title",
    "authors": "authors",
    "institution": "institution",
    "licence": "licence",
    "ethics": "ethics reference",
    "citation": "citation",
}
_MAX_CHARACTERS = 2000


@dataclass(frozen=True, slots=True)
class Description:
    """What every export and report of a study opens with. What was not entered is empty.

    Attributes
    ----------
    title : str
    authors : sequence of str
        One name each, in the order in which they are credited.
    institution : str
    licence : str
        An identifier such as ``CC-BY-4.0``, the address of a licence, or the terms in words.
    ethics : str
        Who approved the study, and the approval's reference.
    citation : str
        What those who use the database should cite.

    Examples
    --------
    >>> Description("Pilot signatures", licence="CC-BY-4.0").missing
    ['authors', 'institution', 'ethics reference', 'citation']
    """

    title: str = ""
    authors: Sequence[str] = ()
    institution: str = ""
    licence: str = ""
    ethics: str = ""
    citation: str = ""

    def __post_init__(self) -> None:
        for name, label in LABELS.items():
            if name != "authors":
                object.__setattr__(self, name, _one_line(getattr(self, name), label))
        given = [self.authors] if isinstance(self.authors, str) else self.authors
        names = (_one_line(name, "author") for name in conformed(given, Iterable[str], "authors"))
        object.__setattr__(self, "authors", tuple(filter(None, names)))

    @property
    def entered(self) -> dict[str, Any]:
        """The values that are not empty, by attribute."""
        return {name: value for name, value in asdict(self).items() if value}

    @property
    def texts(self) -> dict[str, str]:
        """Every value by attribute, with semicolons between the authors."""
        return asdict(self) | {"authors": "; ".join(self.authors)}

    @property
    def missing(self) -> list[str]:
        """What has yet to be entered, in words."""
        return [label for name, label in LABELS.items() if not getattr(self, name)]


def _one_line(text: str, label: str) -> str:
    conformed(text, str, label)
    if len(text) > _MAX_CHARACTERS:
        raise SigcapError(f"The {label} is too long: use at most {_MAX_CHARACTERS:,} characters.")
    return " ".join(text.encode(errors="replace").decode().split())
