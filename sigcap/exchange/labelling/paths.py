"""Labelling files by their paths: by a stated pattern, a public scheme, or the layout."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sigcap.exchange.labelling.clues import clues_in, clues_in_file
from sigcap.exchange.labelling.doubts import doubts_about
from sigcap.exchange.labelling.layout import InferredLayout
from sigcap.exchange.labelling.pattern import PathPattern
from sigcap.formats.labels import Label, natural_order
from sigcap.formats.names import NamedRole
from sigcap.formats.registry import by_name

HOW_TO_STATE = (
    "label the files in a manifest.csv, or with a pattern such as "
    "--pattern '{signer}/{role}_{take}.csv'."
)


@dataclass(slots=True)
class PathLabels:
    """`labels` is in the order in which each writer's takes were made. `unclear` has the rest."""

    labels: dict[str, Label] = field(default_factory=dict)
    unclear: dict[str, str] = field(default_factory=dict)  # The cause, for each file.
    named_by_folder: set[str] = field(default_factory=set)
    doubts: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)


def label_paths(
    files: Sequence[str], top_name: str, pattern: str | None, self_labelled: Collection[str] = ()
) -> PathLabels:
    """Label files, given by their paths from the top folder, which is called `top_name`.

    The `self_labelled` files name their own writers, so their paths need not.
    """
    result = PathLabels()
    files = sorted(files, key=lambda file: (natural_order(file), file))
    if pattern is not None:
        _by_pattern(result, files, top_name, pattern)
    else:
        others = _by_scheme(result, files)
        _by_layout(result, [file for file in others if file not in self_labelled], top_name)
    for file in files:
        if file in self_labelled and file not in result.labels:
            result.labels[file] = plain_words(file)
            result.unclear.pop(file, None)
    return result


def plain_words(file: str) -> Label:
    """The role and session that a path spells out, for a table that leaves them open."""
    clues = clues_in_file(file)
    return Label("", clues.role is NamedRole.FORGERY, 1 if clues.session is None else clues.session)


def _by_pattern(result: PathLabels, files: list[str], top_name: str, text: str) -> None:
    pattern = PathPattern(text)
    for file in files:
        if label := pattern.label(file, top_name):
            result.labels[file] = label
        else:
            result.unclear[file] = f"{file!r} does not fit the pattern {text!r}."
    if files:
        result.assumptions.append(f"Labels come from the pattern {text}.")


def _by_scheme(result: PathLabels, files: list[str]) -> list[str]:
    """Label the files that are named as in a public data set, and return the others."""
    named = {file: by_name(PurePosixPath(file)) for file in files}
    labels = {file: label for file, (_, label) in named.items() if label}
    folders = sorted({file.rpartition("/")[0] for file in labels})
    clues = dict(zip(folders, clues_in([f"{folder}/" for folder in folders]), strict=True))
    # A folder around a whole data set, such as `original`, says nothing of its takes.
    has_both_roles = len({label.forged for label in labels.values()}) > 1
    is_wrapped = has_both_roles and len({folder.role for folder in clues.values()}) == 1
    for file in sorted(labels, key=_numeric_order):
        label, folder = labels[file], clues[file.rpartition("/")[0]]
        opposite = NamedRole.GENUINE if label.forged else NamedRole.FORGERY
        if folder.role is opposite and not is_wrapped:
            cause = "its name and its folder disagree on whether it is forged"
            result.unclear[file] = f"{cause}; {HOW_TO_STATE}"
        else:
            session = label.session if folder.session is None else folder.session
            result.labels[file] = label._replace(session=session)
    schemes = sorted({format.name for format, label in named.values() if format and label})
    result.assumptions += [f"Labels come from file names, as in {name}." for name in schemes]
    return [file for file in files if file not in labels]


def _by_layout(result: PathLabels, files: list[str], top_name: str) -> None:
    layout = InferredLayout(files, top_name)
    result.labels |= {file: layout.labels[file] for file in files if file in layout.labels}
    result.unclear |= {file: f"{cause}; {HOW_TO_STATE}" for file, cause in layout.unclear.items()}
    result.named_by_folder = layout.labels.keys() - layout.named_by_file
    result.doubts += doubts_about(layout)
    result.assumptions += layout.assumptions
    if not layout.labels:
        return
    result.assumptions.append("Labels come from the names of folders and files.")
    if not any(label.forged for label in layout.labels.values()):
        result.assumptions.append("No name marks a forgery.")
    if forged := next((file for file, label in layout.labels.items() if label.forger), None):
        label = layout.labels[forged]
        result.assumptions.append(
            f"{forged} is taken to be a forgery of {label.writer!r} by {label.forger!r}."
        )
    if not any(clues.session is not None or clues.date for clues in layout.clues.values()):
        result.assumptions.append("No name gives a session.")


def _numeric_order(file: str) -> tuple[list[str | int], str]:
    """Sort by the numbers in a name, ignoring its folder and its letters: U1S20, then U1G21."""
    return natural_order(file.rpartition("/")[2])[1::2], file
