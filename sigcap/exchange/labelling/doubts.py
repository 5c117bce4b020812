"""Signs that labels inferred from paths are wrong. Each gives a sentence that the user is shown."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from sigcap.exchange.identity import Person
from sigcap.exchange.labelling.layout import InferredLayout, is_group
from sigcap.exchange.labelling.letters import without_random_ids
from sigcap.formats.labels import Label, natural_order
from sigcap.formats.names import WORD

_NUMBER = "#"
_SVC_NAME = re.compile(r"u\d+s(2[1-9]|[34]\d)", re.IGNORECASE)
_DAY = re.compile(r"(19|20)\d\d-?[01]\d-?[0-3]\d")
_JOINED_NUMBERS = re.compile(r"(?<!\d)(?!20[0-4]\d[01]|0000)\d{5,9}(?!\d)")  # No date or count.
_LIKE_A_SESSION = re.compile(r"[sd][ _-]?0?\d", re.IGNORECASE)


def doubts_about(layout: InferredLayout) -> list[str]:
    """The first example of each kind of doubt."""
    checks = (
        _mixed_names,
        _shared_folder,
        _unexplained_names,
        _paired_writers,
        _similar_writers,
        _uncertain_level,
    )
    return list(dict.fromkeys(filter(None, (next(check(layout), None) for check in checks))))


def forged_only(labels: Collection[Label]) -> list[str]:
    """A doubt if some forgeries have no genuine signature to go with, while others have."""
    genuine = {(label.part, label.writer) for label in labels if not label.forged}
    targets = {(label.part, label.writer) for label in labels} - genuine
    if not genuine or not targets:
        return []
    first = min((name for _, name in targets), key=natural_order)
    others = f" and {len(targets) - 1:,} more" if len(targets) > 1 else ""
    return [f"There are forgeries but no genuine signatures of {first!r}{others}."]


def _mixed_names(layout: InferredLayout) -> Iterator[str]:
    """Two series of names among a writer's files may be two roles, or two people."""
    series = defaultdict[Person, dict[tuple[str, ...], list[str]]](dict)
    for file, label in layout.labels.items():
        if not label.forged:
            clues = layout.clues[file]
            # Files that are called genuine are one series, unless their names must give the writer.
            is_settled = clues.role is not None and file not in layout.named_by_file
            shape = ("genuine",) if is_settled else _shape(clues.stem)
            series[label.part, label.writer].setdefault(shape, []).append(file)
    shared = Counter(shape for shapes in series.values() for shape in shapes)
    for (_, writer), shapes in series.items():
        kinds = [
            files[0]
            for shape, files in shapes.items()
            if len(files) > 1 or _has_word(shape) or (shared[shape] > 1 and _NUMBER in shape)
        ]
        if len(kinds) > 1:
            yield _both_genuine(kinds, writer)


def _shared_folder(layout: InferredLayout) -> Iterator[str]:
    """In `a/01_1`, `a/01_2`, `a/02_1` and `a/02_2`, the first number may be a writer or session."""
    series = defaultdict[Person, dict[str, list[str]]](dict)
    for file, label in layout.labels.items():
        name = layout.in_stem.get(layout.clues[file].stem)
        if name and not (label.forged or file in layout.named_by_file or _DAY.match(name)):
            series[label.part, label.writer].setdefault(name.casefold(), []).append(file)
    for (_, writer), names in series.items():
        firsts = [files[0] for files in names.values() if len(files) > 1]
        if len(firsts) > 1:
            yield _both_genuine(firsts, writer)


def _both_genuine(files: list[str], writer: str) -> str:
    return f"{files[0]} and {files[1]} are both taken to be genuine takes of {writer!r}."


def _unexplained_names(layout: InferredLayout) -> Iterator[str]:
    for file, label in layout.labels.items():
        clues = layout.clues[file]
        shape = _shape(clues.stem)
        if clues.role is None and (
            ("f" in shape and len(shape) > 1) or _SVC_NAME.match(clues.stem)
        ):
            yield f"{file} is taken to be genuine, though such a name may mark a forgery."
        rest = clues.stem.replace(label.writer, "", 1)
        has_more = _shape(rest).count(_NUMBER) > 1 or _JOINED_NUMBERS.search(rest)
        if file in layout.named_by_file and not label.forged and has_more:
            yield f"{file} is taken to be by {label.writer!r}; its numbers may say more."


def _paired_writers(layout: InferredLayout) -> Iterator[str]:
    """In `ann`, `ann_x`, `bo` and `bo_x`, the x may be a role or a session."""
    writers = {label.writer for label in layout.labels.values()}
    bases = defaultdict[str, list[str]](list)
    for writer in sorted(writers):
        if found := re.fullmatch(r"(.+)([ _-](?:[^\W\d_]+|[sS]?\d))|(.*\d)([^\W\d_]+)", writer):
            bases[found[2] or found[4]].append(found[1] or found[3])
    endings = Counter(base for names in bases.values() for base in names)
    for ending, names in bases.items():
        paired = [name for name in names if name in writers or endings[name] > 1]
        if len(paired) > 1:
            yield f"{paired[0] + ending!r} is taken to be a writer of their own."


def _similar_writers(layout: InferredLayout) -> Iterator[str]:
    seen: dict[Person, str] = {}
    for file, label in layout.labels.items():
        name = label.writer.casefold()
        if file in layout.named_by_file and not re.search(r"\d", name):
            name = name.partition("_")[0]
        if (other := seen.setdefault((label.part, name), label.writer)) != label.writer:
            yield f"{other!r} and {label.writer!r} are taken to be different writers."


def _uncertain_level(layout: InferredLayout) -> Iterator[str]:
    """The writers' names could be those of the folder above."""
    parts = {label.part for label in layout.labels.values()}
    writers = {label.writer for label in layout.labels.values()}
    are_few = len(writers) in (2, 3)
    for file, label in layout.labels.items():
        if not label.part or is_group(label.part[-1]):
            continue
        is_odd = file in layout.named_by_file or _LIKE_A_SESSION.fullmatch(label.writer)
        if len(parts) > 1 or (is_odd and are_few):
            yield f"The writer of {file} is taken to be {label.writer!r}, not {label.part[-1]!r}."


def _shape(stem: str) -> tuple[str, ...]:
    words = WORD.findall(without_random_ids(stem).lower())
    return tuple(_NUMBER if word.isdigit() else word for word in words)


def _has_word(shape: tuple[str, ...]) -> bool:
    return any(len(word) > 2 for word in shape)
